/* The rest of the launch is cut into the lone SM's intervals. Each takes about the longer of that SM's own
 * time and of the time that all SMs' demands keep the busiest shared part busy. A stretch that both courses
 * hold calibrates this. The weights of the uncertainty are empirical. */
#include "chip/estimate/projection.h"

#include <math.h>

/* A part of the crowded course, as shares of its instructions. */
typedef struct {
    double start, end;
} stretch;

static const stretch CALIBRATING = {0.3, 1}, CHECKING[] = {{0.2, 0.5}, {0.45, 0.75}, {0.7, 1}};

typedef struct {
    const wf_params *params;
    const evidence *known;
    const course *crowded;
    amounts done;      /* by the whole GPU */
    amounts lone_rest; /* what the lone SM does from there on */
    double scale;      /* from that to what the whole GPU has left */
} projector;

/* What a stretch says of the rest. The ratios are DRAM's sectors to L2's. */
typedef struct {
    double slowdown; /* beyond what the model explains */
    double read_ratio, lone_read_ratio, write_ratio;
    double coming_write_ratio; /* more, once L2 holds all the written lines that it may */
} calibration;

typedef struct {
    double cycles, busy_cycles, dram_reads, dram_writes;
} remainder_cost;

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

/* Of DRAM, L2 or the dispatcher, whichever has the most to do. */
static double busy_cycles(const wf_params *params, const amounts *demand) {
    enum { MIXED_FROM_ONE_IN = 10 };
    double bus_bytes_per_cycle =
        wf_dram_peak_bytes_per_us(params->dram_clock_mhz, params->dram_bus_bits) / params->gpu_core_clock_mhz;
    double l2_bytes_per_cycle =
        params->dram_channels * params->l2_slices_per_channel * params->l2_slice_bytes_per_cycle *
        (params->l2_clock_mhz > 0 ? params->l2_clock_mhz / params->gpu_core_clock_mhz : 1);
    double sectors = demand->dram_reads + demand->dram_writes;
    double mixed_share =
        fmin(MIXED_FROM_ONE_IN * ratio(fmin(demand->dram_reads, demand->dram_writes), sectors), 1);
    double dram = sectors * SECTOR_BYTES * (1 + mixed_share * params->dram_turnaround) /
                  params->dram_efficiency / bus_bytes_per_cycle;
    double l2 = (demand->l2_reads + demand->l2_writes) * SECTOR_BYTES / l2_bytes_per_cycle;
    return fmax(fmax(dram, l2), demand->blocks * params->launch_dispatch_cycles);
}

/* A soft maximum, since queues form before anything is fully busy. */
static double combined_cycles(double lone, double busy) {
    return sqrt(hypot(lone * lone, busy * busy));
}

/* Warps that keep in step make the rate swing, so each end of a stretch is a mean over a good part of it. */
static amounts done_in(const course *recorded, stretch part, double instructions) {
    enum { POINTS = 8 };
    double blur = 0.4 * (part.end - part.start);
    amounts sum = {0};
    for (unsigned i = 0; i < POINTS; i++) {
        double offset = blur * (i + 0.5) / POINTS;
        sum = amounts_plus(sum, 1.0 / POINTS,
                           amounts_minus(course_at(recorded, (part.end - offset) * instructions),
                                         course_at(recorded, (part.start + offset) * instructions)));
    }
    return sum;
}

/* Until L2 begins to write back, a kernel's writes cost DRAM nothing. At most, each sector goes there once.
 */
static double final_write_ratio(const projector *self, stretch part) {
    double dirty_sectors = self->params->l2_dirty_share * self->params->l2_size_bytes / SECTOR_BYTES;
    amounts before = course_at(self->crowded, part.start * self->done.warp_instructions);
    if (before.dram_writes >= dirty_sectors / 20 || before.l2_writes >= 8 * dirty_sectors)
        return 0;
    double later = self->scale * self->lone_rest.l2_writes;
    double written = fmin(self->done.l2_writes + later, self->known->allocated_bytes / SECTOR_BYTES);
    return fmin(ratio(written - dirty_sectors - self->done.dram_writes, later), 1);
}

/* Requests count when they arrive, so a stretch may hold more work than it had time for. */
static calibration calibrate(const projector *self, stretch part) {
    amounts crowded = done_in(self->crowded, part, self->done.warp_instructions);
    amounts lone = done_in(&self->known->alone, part, self->done.warp_instructions / self->known->pace);
    double busy = busy_cycles(self->params, &crowded),
           write_ratio = ratio(crowded.dram_writes, crowded.l2_writes);
    return (calibration){fmax(crowded.cycles, busy) / combined_cycles(lone.cycles, busy),
                         ratio(crowded.dram_reads, crowded.l2_reads), ratio(lone.dram_reads, lone.l2_reads),
                         write_ratio, fmax(final_write_ratio(self, part) - write_ratio, 0)};
}

/* A lone SM also misses on what others would have fetched. So where it misses less than before, that tells
 * only below the crowd's ratio; where it misses more, all of that may be new data. */
static double dram_reads_in(const projector *self, const calibration *found, const amounts *lone) {
    double lone_ratio = ratio(lone->dram_reads, lone->l2_reads),
           crowding = fmax(found->read_ratio - found->lone_read_ratio, 0);
    return self->scale * lone->l2_reads *
           (fmin(found->read_ratio, lone_ratio + crowding) + fmax(lone_ratio - found->lone_read_ratio, 0));
}

/* How much more work the grid's blocks have than the lone SM's. */
static double work_ratio(const evidence *known) {
    return known->surveyed.warp_instructions / known->blocks * known->lone_blocks /
           (double)course_end(&known->alone)->warp_instructions;
}

static remainder_cost cost_of_rest(const projector *self, const calibration *found) {
    const evidence *known = self->known;
    remainder_cost cost = {0};
    /* Memory that fits in L2 is read once. */
    double most_reads = known->allocated_bytes > self->params->l2_size_bytes
                            ? INFINITY
                            : fmax(known->allocated_bytes / SECTOR_BYTES - self->done.dram_reads, 0);
    amounts before = amounts_minus(amounts_of(course_end(&known->alone)), self->lone_rest);
    for (uint32_t i = 0; i < known->alone.count; i++) {
        amounts lone = amounts_minus(amounts_of(&known->alone.marks[i]), before);
        if (lone.cycles <= 0)
            continue;
        before = amounts_of(&known->alone.marks[i]);
        amounts demand = amounts_times(self->scale, lone);
        demand.dram_reads = fmin(dram_reads_in(self, found, &lone),
                                 most_reads * ratio(lone.l2_reads, self->lone_rest.l2_reads));
        demand.dram_writes = demand.l2_writes * (found->write_ratio + found->coming_write_ratio);
        double busy = busy_cycles(self->params, &demand);
        cost.cycles += found->slowdown * combined_cycles(lone.cycles * work_ratio(known), busy);
        cost.busy_cycles += busy;
        cost.dram_reads += demand.dram_reads;
        cost.dram_writes += demand.dram_writes;
    }
    cost.cycles = fmax(cost.cycles, cost.busy_cycles);
    return cost;
}

/* SMs that happen to have room together take more than their share of the last blocks, and end about a
 * quarter of a wave late. That costs nothing where they all wait for a shared part. */
static double late_share(const evidence *known, const remainder_cost *cost) {
    double waves = waves_of(known);
    if (known->blocks_per_sm == 1)
        return 0;
    return (1 - pow(ratio(cost->busy_cycles, cost->cycles), 2)) * (1 - 1 / waves) / (4 * waves);
}

static double total_cycles(const projector *self, calibration found) {
    remainder_cost cost = cost_of_rest(self, &found);
    double so_far = fmax(self->done.cycles,
                         (double)self->crowded->marks[0].cycles + busy_cycles(self->params, &self->done));
    return (so_far + cost.cycles) * (1 + late_share(self->known, &cost));
}

/* The SMs that get a block less than the lone one are idle for the end. */
static double mean_active_sms(const evidence *known) {
    const wf_counters *first = known->alone.marks, *end = course_end(&known->alone), *lighter_end = first;
    while ((double)lighter_end->blocks < (double)end->blocks * (1 - 1 / known->lone_blocks))
        lighter_end++;
    double span = (double)(end->cycles - first->cycles),
           lighter_sms = known->lone_blocks * known->sms - known->blocks;
    double by_ends = known->sms - lighter_sms * (double)(end->cycles - lighter_end->cycles) / span;
    double by_work = fmin(known->blocks, known->sms) * known->blocks / known->lone_blocks / known->pace;
    return fmin(by_ends, by_work) * (double)end->active_sm_cycles / span;
}

/* What an SM counts is the lone one's, scaled. What becomes of its requests follows the crowded course. */
static wf_counters total_counters(const projector *self, const remainder_cost *cost, double cycles) {
    const evidence *known = self->known;
    const amounts *done = &self->done, *typical = done->dram_reads > 0 ? done : &self->lone_rest;
    amounts all = amounts_plus(*done, self->scale, self->lone_rest);
    double reads = all.l2_reads - done->l2_reads;
    double misses = fmin(cost->dram_reads * ratio(typical->l2_misses, typical->dram_reads), reads);
    all.cycles = cycles;
    all.active_sm_cycles = mean_active_sms(known) * (cycles - (double)self->crowded->marks[0].cycles) /
                           (1 + late_share(known, cost));
    all.dram_reads = done->dram_reads + cost->dram_reads;
    all.dram_writes = done->dram_writes + cost->dram_writes;
    all.dram_activations = (all.dram_reads + all.dram_writes) *
                           ratio(typical->dram_activations, typical->dram_reads + typical->dram_writes);
    all.l2_misses = done->l2_misses + misses;
    all.l2_merges =
        done->l2_merges + fmin(misses * ratio(typical->l2_merges, typical->l2_misses), reads - misses);
    all.l2_far_reads = all.l2_reads * ratio(typical->l2_far_reads, typical->l2_reads);
    wf_counters rounded = amounts_rounded(&all);
    rounded.l2_reads = WF_MAX(rounded.l2_reads, rounded.l2_misses + rounded.l2_merges);
    rounded.l2_hits = rounded.l2_reads - rounded.l2_misses - rounded.l2_merges;
    return rounded;
}

/* The last is for a long block that starts late. */
double uncertainty_of_work(const evidence *known) {
    const survey *surveyed = &known->surveyed;
    return hypot(hypot(2 * surveyed->standard_error, (work_ratio(known) - 1) / 2),
                 (surveyed->greatest_length / surveyed->mean_length - 1) / waves_of(known) / 2);
}

/* The model is often off by a few percent. Beyond that something else slows the SMs, which need not last. */
static double unusual_slowdown(const calibration *found) {
    return fmax(fabs(found->slowdown - 1) - 0.08, 0);
}

/* The first wave finds the caches cold and its warps in step, so a large slowdown may not last beyond it. */
static double doubt_of_first_wave(const projector *self, const calibration *found) {
    const evidence *known = self->known;
    double waves_done = waves_of(known) * self->done.warp_instructions / known->surveyed.warp_instructions;
    double share_of_first = fmin(fmax(1 / waves_done - CALIBRATING.start, 0) / (1 - CALIBRATING.start), 1);
    return share_of_first * unusual_slowdown(found) * (1 - 1 / waves_of(known));
}

/* How far other stretches disagree, and how much hangs on writes that have not reached DRAM yet. */
static double unsteadiness_of(const projector *self, calibration found, double cycles) {
    double widest = 0;
    for (size_t i = 0; i < WF_COUNT(CHECKING); i++)
        widest = fmax(widest, fabs(total_cycles(self, calibrate(self, CHECKING[i])) - cycles));
    found.coming_write_ratio = 0;
    double doubt = hypot(0.6 * widest, 0.7 * (cycles - total_cycles(self, found))) / cycles;
    return hypot(doubt, doubt_of_first_wave(self, &found));
}

projection project_launch(const wf_params *params, const evidence *known, const course *crowded) {
    static const double LEAST_UNCERTAINTY = 0.02;
    projector self = {params, known, crowded, .done = amounts_of(course_end(crowded))};
    self.lone_rest = amounts_minus(amounts_of(course_end(&known->alone)),
                                   course_at(&known->alone, self.done.warp_instructions / known->pace));
    self.scale = ratio(known->surveyed.warp_instructions - self.done.warp_instructions,
                       self.lone_rest.warp_instructions);
    calibration found = calibrate(&self, CALIBRATING);
    remainder_cost cost = cost_of_rest(&self, &found);
    double cycles = total_cycles(&self, found), unsteadiness = unsteadiness_of(&self, found, cycles);
    const double doubts[] = {
        unsteadiness,
        uncertainty_of_work(known),
        0.3 * fabs(found.slowdown - 1) + 0.5 * unusual_slowdown(&found),
        0.05 * fmin(fmax(found.lone_read_ratio - found.read_ratio, 0), 1), /* SMs fetch for each other */
        late_share(known, &cost),
        0.02 / waves_of(known), /* the slowest SM ends the kernel */
    };
    double doubt = 0;
    for (size_t i = 0; i < WF_COUNT(doubts); i++)
        doubt = hypot(doubt, doubts[i]);
    return (projection){total_counters(&self, &cost, cycles), LEAST_UNCERTAINTY + doubt, unsteadiness};
}
