/* Which curves set which parameters, besides the limits and the two ladders. */
#include "calibrate/fit/stage.h"
#include "calibrate/fit/staircase.h"

#include <math.h>

#define MOVES(key, ...)                                                                                      \
    { .param = WF_P_##key, .is_used = true, __VA_ARGS__ }

enum { OUTER_TLB_WAYS = 16 };

static void guess_constant_caches(fitter *self, const curve *source, const evidence *points) {
    static const struct {
        wf_param size, latency;
        double set_bytes;
    } levels[] = {{WF_P_constant_size_bytes, WF_P_constant_latency, 512},
                  {WF_P_constant_outer_size_bytes, WF_P_constant_outer_latency, 1024}};
    staircase stairs = staircase_of(source);
    wf_params candidate = self->params;
    for (size_t k = 0; k < WF_COUNT(levels) && k <= stairs.count; k++)
        assign(self, &candidate, levels[k].latency, stairs.plateaus[k]);
    keep_if_clearly_better(self, &candidate, points);
    for (size_t k = 0; k < WF_COUNT(levels); k++) {
        double bytes = k < stairs.count ? stairs.steps[k].start_bytes
                                        : fmax(stairs.last_bytes, value_of(self, levels[k].size));
        assign(self, &candidate, levels[k].size, round(bytes / levels[k].set_bytes) * levels[k].set_bytes);
    }
    keep_if_clearly_better(self, &candidate, points);
}

/* A curve's steps mean other entries and costs for each size of page. Nodes that share a page share its miss.
 */
static void guess_tlbs(fitter *self, const curve *source, const evidence *points) {
    static const wf_param entries[] = {WF_P_tlb_entries, WF_P_tlb_outer_entries},
                          costs[] = {WF_P_tlb_miss_cycles, WF_P_tlb_outer_miss_cycles};
    staircase stairs = staircase_of(source);
    double stride = source->samples.items[0].point.values[LATENCY_STRIDE];
    /* The page that the config has comes first, so that another needs evidence. */
    for (uint64_t page = WF_KIB(32); page <= WF_MIB(256) && stairs.last_bytes > 0; page *= 2) {
        wf_params candidate = self->params;
        if (page > WF_KIB(32))
            assign(self, &candidate, WF_P_tlb_page_bytes, (double)page);
        assign(self, &candidate, WF_P_l2_latency, stairs.plateaus[0]);
        double entry_bytes = fmax(candidate.tlb_page_bytes, stride);
        for (size_t k = 0; k < WF_COUNT(entries) && k < stairs.count; k++) {
            double grain = k ? OUTER_TLB_WAYS : 1;
            assign(self, &candidate, entries[k],
                   grain * round(stairs.steps[k].start_bytes / entry_bytes / grain));
            assign(self, &candidate, costs[k],
                   (stairs.plateaus[k + 1] - stairs.plateaus[k]) * entry_bytes / stride);
        }
        keep_if_clearly_better(self, &candidate, points);
    }
}

/* The rate falls in one step, which gives a search no slope. It falls where the buffer outgrows the share. */
static void try_dirty_share_at_fall(fitter *self, const evidence *points) {
    wf_param moving[] = {WF_P_l2_dirty_share, WF_P_l2_write_slowdown};
    size_t steepest = 0;
    double largest_fall = 1;
    for (size_t i = 1; i < points->count; i++) {
        double fall = points->samples[i - 1]->measured / points->samples[i]->measured;
        steepest = fall > largest_fall ? i : steepest;
        largest_fall = fmax(largest_fall, fall);
    }
    if (steepest == 0)
        return;
    wf_params candidate = self->params;
    double bytes = sqrt(sample_x(points->samples[steepest - 1]) * sample_x(points->samples[steepest]));
    assign(self, &candidate, WF_P_l2_dirty_share, bytes / candidate.l2_size_bytes);
    if (keep_if_clearly_better(self, &candidate, points))
        fit_continuous(self, moving, WF_COUNT(moving), points);
}

/* Longer batches and dearer turns both slow a copy, and slopes are too noisy to follow the valley between
 * them. */
static void trade_batches_for_turns(fitter *self, const evidence *points) {
    static const int steps[] = {-1, 1, 2, 3};
    const wf_params start = self->params;
    for (size_t i = 0; i < WF_COUNT(steps); i++) {
        wf_params candidate = start;
        assign(self, &candidate, WF_P_dram_batch_lines, start.dram_batch_lines * pow(0.85, steps[i]));
        assign(self, &candidate, WF_P_dram_turnaround, start.dram_turnaround + 0.06 * steps[i]);
        if (fits_better(self, &candidate, &self->params, points))
            self->params = candidate;
    }
}

/* The dispatcher has no slope until it is slower than the SMs, which on a small GPU is far from any base. */
static void try_slower_dispatch(fitter *self, const evidence *points) {
    enum { DOUBLINGS = 8 };
    wf_param moving[] = {WF_P_launch_gap_cycles, WF_P_launch_dispatch_cycles};
    wf_params candidate = self->params;
    bool has_moved = false;
    for (unsigned step = 0; step < DOUBLINGS && is_free(self, moving[1]); step++) {
        assign(self, &candidate, moving[1], 2 * fmax(candidate.launch_dispatch_cycles, 0.5));
        if (fits_clearly_worse(self, &candidate, points))
            break;
        has_moved |= keep_if_clearly_better(self, &candidate, points);
    }
    if (has_moved)
        fit_continuous(self, moving, WF_COUNT(moving), points);
}

static bool hits_as_a_texture(const wf_params *params, const sample *own) {
    return sample_x(own) <=
           (params->texture_size_bytes ? params->texture_size_bytes : params->l1d_size_bytes) / 2.0;
}

static bool is_within_a_line(const wf_params *params, const sample *own) {
    (void)params;
    return sample_x(own) <= 128;
}

static bool is_well_within_l1(const wf_params *params, const sample *own) {
    return sample_x(own) >= WF_KIB(16) && sample_x(own) <= params->l1d_size_bytes / 2.0;
}

static bool is_well_within_l2(const wf_params *params, const sample *own) {
    bool skips_l1 = own->point.values[BANDWIDTH_SHARING] != 0;
    return (skips_l1 || sample_x(own) >= 8.0 * params->l1d_size_bytes) &&
           sample_x(own) <= 0.8 * (params->l2_near_bytes ? params->l2_near_bytes : params->l2_size_bytes);
}

static bool hits_in_near_l2(const wf_params *params, const sample *own) {
    return sample_x(own) <= (params->l2_near_bytes ? params->l2_near_bytes : params->l2_size_bytes) / 2.0;
}

static bool is_well_past_l2(const wf_params *params, const sample *own) {
    return sample_x(own) >= 2.0 * params->l2_size_bytes;
}

/* Some cards write more slowly than they read. The efficiency that suits their writes then leaves no way to
 * reach the rate of their reads, which most programs depend on more. */
static bool outruns_dram(const wf_params *params, const sample *own) {
    double peak_gb_per_s = wf_dram_peak_bytes_per_us(params->dram_clock_mhz, params->dram_bus_bits) / 1e3;
    return is_well_past_l2(params, own) && own->measured > 1.05 * params->dram_efficiency * peak_gb_per_s;
}

/* Larger launches only measure DRAM. */
static bool stays_in_l2(const wf_params *params, const sample *own) {
    return sample_x(own) * 2 * sizeof(double) <= params->l2_size_bytes / 2.0;
}

/* Launches back to back show only the sum of a kernel's start and the gap before it, and it takes a profiler
 * to part them. So the start stays the base's, unless that alone is too long. */
static bool leaves_no_gap(const wf_params *params, const sample *own) {
    return params->launch_gap_cycles == 0 && stays_in_l2(params, own);
}

#define UNIT(unit, words)                                                                                    \
    { words, &units_benchmark, #unit, {MOVES(unit##_lanes), MOVES(unit##_latency)}, 8, .scans = true }

const stage early_stages[] = {
    UNIT(int, "integer unit"),
    UNIT(fp32, "FP32 unit"),
    UNIT(fp64, "FP64 unit"),
    UNIT(fp16, "FP16 unit"),
    UNIT(sfu, "special-function unit"),
    UNIT(tensor, "tensor unit"),
    {"tensor unit's narrow sums",
     &units_benchmark,
     "narrow_tensor",
     {MOVES(tensor_narrow_speedup)},
     8,
     .scans = true},
    /* The ladder sets l2.latency again, from all of L2. */
    {"TLBs",
     &latency_benchmark,
     "tlb",
     {MOVES(l2_latency), MOVES(tlb_entries), MOVES(tlb_miss_cycles),
      MOVES(tlb_outer_entries, .grain = OUTER_TLB_WAYS), MOVES(tlb_outer_miss_cycles), MOVES(tlb_page_bytes)},
     64,
     .guess = guess_tlbs},
    {0},
};

const stage late_stages[] = {
    {"L1's sectors", &line_benchmark, "l1", {MOVES(l1d_fill_bytes)}, 8, .takes = is_within_a_line},
    {"L2's sectors", &line_benchmark, "l2", {MOVES(l2_fill_bytes)}, 8, .takes = is_within_a_line},
    {"shared memory", &latency_benchmark, "shared", {MOVES(shmem_latency)}, 6, .scans = true},
    {"textures",
     &latency_benchmark,
     "texture",
     {MOVES(texture_latency)},
     6,
     .scans = true,
     .takes = hits_as_a_texture},
    {"constant caches",
     &latency_benchmark,
     "constant",
     {MOVES(constant_latency), MOVES(constant_outer_latency), MOVES(constant_size_bytes, .grain = 512),
      MOVES(constant_outer_size_bytes, .grain = 1024)},
     64,
     .guess = guess_constant_caches},
    {"clock", &sync_benchmark, "clock", {MOVES(sm_clock_read_cycles)}, 4, .scans = true},
    {"barriers",
     &sync_benchmark,
     "barrier",
     {MOVES(sm_barrier_cycles), MOVES(sm_barrier_warp_cycles)},
     8,
     .scans = true},
    {"atomics",
     &sync_benchmark,
     "atomic",
     {MOVES(l2_atomic_latency), MOVES(l2_atomic_cycles)},
     8,
     .scans = true},
    {"fences", &sync_benchmark, "fence", {MOVES(sm_fence_cycles)}, 4, .scans = true},
    {"banks",
     &banks_benchmark,
     NULL,
     {MOVES(l1d_tag_banks), MOVES(l1d_access_cycles), MOVES(l1d_bytes_per_cycle)},
     24,
     .scans = true},
    {"L1's bandwidth",
     &bandwidth_benchmark,
     "l1",
     {MOVES(l1d_bytes_per_cycle, .yields = true)},
     3,
     .scans = true,
     .takes = is_well_within_l1},
    {"an SM's port",
     &bandwidth_benchmark,
     "port",
     {MOVES(crossbar_bytes_per_cycle)},
     4,
     .scans = true,
     .takes = is_well_within_l2},
    {"L2's bandwidth",
     &bandwidth_benchmark,
     "l1|l2",
     {MOVES(l2_slice_bytes_per_cycle)},
     4,
     .scans = true,
     .is_noisy = true,
     .takes = is_well_within_l2},
    {"DRAM's bandwidth",
     &bandwidth_benchmark,
     "l2",
     {MOVES(dram_efficiency)},
     3,
     .is_noisy = true,
     .takes = is_well_past_l2},
    {"L2's written lines",
     &rewrite_benchmark,
     NULL,
     {MOVES(l2_dirty_share), MOVES(l2_write_slowdown)},
     16,
     .polish = try_dirty_share_at_fall,
     .scans = true,
     .is_noisy = true},
    {"wgmma", &wgmma_benchmark, NULL, {MOVES(wgmma_latency), MOVES(wgmma_least_cycles)}, 32, .scans = true},
    {"TMA's latency",
     &latency_benchmark,
     "bulk",
     {MOVES(tma_latency)},
     6,
     .scans = true,
     .takes = hits_in_near_l2},
    {"TMA's rates",
     &tma_benchmark,
     NULL,
     {MOVES(tma_copy_cycles), MOVES(tma_bytes_per_cycle)},
     10,
     .scans = true},
    {"clusters", &peer_benchmark, NULL, {MOVES(gpc_latency), MOVES(gpc_bytes_per_cycle)}, 8, .scans = true},
    {"launches",
     &launch_benchmark,
     NULL,
     {MOVES(launch_gap_cycles, .start = 500), MOVES(launch_dispatch_cycles, .start = 1)},
     16,
     .is_noisy = true,
     .takes = stays_in_l2,
     .polish = try_slower_dispatch},
    {"quick launches",
     &launch_benchmark,
     NULL,
     {MOVES(launch_kernel_cycles), MOVES(launch_dispatch_cycles)},
     16,
     .is_noisy = true,
     .takes = leaves_no_gap},
    {"starting blocks",
     &stream_benchmark,
     "init",
     {MOVES(launch_block_cycles, .start = 60), MOVES(launch_warp_cycles, .start = 4), MOVES(dram_efficiency)},
     10,
     .is_noisy = true,
     .takes_any_variant = true},
    {"DRAM's reads",
     &bandwidth_benchmark,
     "l2",
     {MOVES(dram_efficiency)},
     3,
     .is_noisy = true,
     .takes = outruns_dram},
    {"DRAM's writes",
     &stream_benchmark,
     "scale",
     {MOVES(dram_batch_lines, .start = 128), MOVES(dram_turnaround, .start = 0.05)},
     10,
     .scans = true,
     .is_noisy = true,
     .noise = 0.03,
     .polish = trade_batches_for_turns},
    {0},
};
