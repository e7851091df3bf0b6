#include "calibrate/power/columns.h"

#include "calibrate/power/metrics.h"

#include <stdio.h>
#include <string.h>

enum { SECTOR_BYTES = 32, PROFILED_PIPES = 5 };

static double sm_cycles(const wf_params *gpu, const wf_activity *clocks) {
    return gpu->gpu_sm_count * clocks->core_mhz * 1e6;
}

#define PEAK(name, per_sm_cycle)                                                                             \
    static double name##_peak(const wf_params *gpu, const wf_activity *clocks) {                             \
        return sm_cycles(gpu, clocks) * (per_sm_cycle);                                                      \
    }
PEAK(int, gpu->int_lanes)
PEAK(fp32, gpu->fp32_lanes)
PEAK(fp64, gpu->fp64_lanes)
PEAK(sfu, gpu->sfu_lanes)
PEAK(pipe, PROFILED_PIPES)

static double l2_peak(const wf_params *gpu, const wf_activity *clocks) {
    return clocks->core_mhz * 1e6 * gpu->dram_channels * gpu->l2_slices_per_channel *
           gpu->l2_slice_bytes_per_cycle / SECTOR_BYTES;
}

static double dram_peak(const wf_params *gpu, const wf_activity *clocks) {
    return wf_dram_peak_bytes_per_us(clocks->memory_mhz, gpu->dram_bus_bits) * 1e6 / SECTOR_BYTES;
}

/* The shares are assumed. They say how a fitted group is split, and docs/power.md points here for them. */
// clang-format off
#define PART(event, share, known) {WF_E_##event, share, known}
#define ISSUE(instructions, known)                                                                           \
    PART(fetch, instructions, known), PART(schedule, instructions, known),                                   \
    PART(icache_hit, (instructions) / 8.0, known), PART(register_read, 55.0 * (instructions), known),        \
    PART(register_write, 25.0 * (instructions), known)
#define THREAD_ISSUE ISSUE(1 / 32.0, GUESSED), PART(pipe_cycle, 1 / 16.0, GUESSED)
#define INT   PART(int_add, 0.749, SPLIT), PART(int_multiply, 0.25, SPLIT), PART(int_divide, 0.001, SPLIT)
#define FP32  PART(fp32_add, 0.299, SPLIT), PART(fp32_multiply, 0.7, SPLIT), PART(fp32_divide, 0.001, SPLIT)
#define FP64  PART(fp64_add, 0.299, SPLIT), PART(fp64_multiply, 0.7, SPLIT), PART(fp64_divide, 0.001, SPLIT)
#define SFU   PART(square_root, 0.4, SPLIT), PART(logarithm, 0.2, SPLIT), PART(sine, 0.2, SPLIT), PART(exponent, 0.2, SPLIT)
#define SHARED PART(shared_read, 0.7, SPLIT), PART(shared_write, 0.3, SPLIT)
#define L2    PART(l2_read_hit, 0.4, SPLIT), PART(l2_read_miss, 0.35, SPLIT), PART(l2_write_hit, 0.25, SPLIT), \
              PART(crossbar_flit, 2, IMPLIED)
#define DRAM  PART(dram_read, 0.7, SPLIT), PART(dram_write, 0.3, SPLIT), PART(dram_precharge, 0.05, IMPLIED)
#define PLAIN(text, holds) {.names = (text), .kind = (holds)}
#define COUNT(text, ...) {.names = (text), .kind = HOLDS_COUNT, .parts = {__VA_ARGS__}}
#define UTILISATION(text, peak, ...) {text, HOLDS_UTILISATION, {__VA_ARGS__}, .peak_rate = (peak)}

static const power_column columns[] = {
    PLAIN("workload|benchmark", HOLDS_WORKLOAD),
    PLAIN("kernel", HOLDS_KERNEL),
    PLAIN("watts|power_w|mean_hw_power|power_draw|power_draw_w", HOLDS_WATTS),
    PLAIN("core_mhz|core_clock_mhz", HOLDS_CORE_MHZ),
    PLAIN("memory_mhz|memory_clock_mhz", HOLDS_MEMORY_MHZ),
    PLAIN("seconds", HOLDS_SECONDS),
    PLAIN("cycles|elapsed_cycles", HOLDS_CYCLES),
    PLAIN("volts|chip_voltage|voltage", HOLDS_VOLTS),
    PLAIN("throttled", HOLDS_THROTTLED),
    PLAIN("sm_active_util", HOLDS_ACTIVE_SHARE),
    PLAIN("num_idle_sms|num_sm_idle", HOLDS_IDLE_SMS),
    PLAIN("active_sm_cycles", HOLDS_ACTIVE_CYCLES),
    PLAIN("note|notes|comment|comments|remark|remarks|stddev|st_dev|celsius|settled|lanes|sms", HOLDS_NOTHING),
    PLAIN("profile|launches_counted|readings", HOLDS_NOTHING),
    PLAIN("estimated|least_cycles|most_cycles|full_timing_reason", HOLDS_NOTHING),
    PLAIN("stream|start_cycle|threads_per_block|registers_per_thread|shmem_per_block_bytes|readable_name", HOLDS_NOTHING),
    PLAIN("grid|block|code_bytes|cubin_code_bytes", HOLDS_NOTHING),

    COUNT("warp_instructions", ISSUE(1, IMPLIED), PART(pipe_cycle, 1.5, IMPLIED), PART(control, 2, IMPLIED)),
    COUNT("int_ops", INT),
    COUNT("fp32_ops", FP32),
    COUNT("fp64_ops", FP64),
    COUNT("sfu_ops", SFU),
    COUNT("shared_accesses|shrd_acc|shared_acc", SHARED),
    COUNT("l1_accesses", PART(l1_read_hit, 1.5, SPLIT), PART(l1_read_miss, 1.5, SPLIT),
          PART(l1_write_hit, 0.2, IMPLIED), PART(l1_write_miss, 0.5, IMPLIED)),
    COUNT("l2_sectors", L2),
    COUNT("dram_sectors", DRAM),

    COUNT("l1_read_sectors", PART(l1_read_hit, 0.5, PAIRED), PART(l1_read_miss, 0.5, PAIRED)),
    COUNT("l1_write_sectors", PART(l1_write_hit, 0.3, PAIRED), PART(l1_write_miss, 0.7, PAIRED)),
    COUNT("l2_read_sectors", PART(l2_read_hit, 0.53, PAIRED), PART(l2_read_miss, 0.47, PAIRED), PART(crossbar_flit, 2, SPLIT)),
    COUNT("l2_write_sectors", PART(l2_write_hit, 1, PAIRED), PART(crossbar_flit, 2, SPLIT)),

    /* AccelWattch's hw_perf.csv */
    COUNT("l1_rh", PART(l1_read_hit, 1, COUNTED)),
    COUNT("l1_rm", PART(l1_read_miss, 1, COUNTED)),
    COUNT("l1_wh", PART(l1_write_hit, 1, COUNTED)),
    COUNT("l1_wm", PART(l1_write_miss, 1, COUNTED)),
    COUNT("l2_rh", PART(l2_read_hit, 1, COUNTED)),
    COUNT("l2_rm", PART(l2_read_miss, 1, COUNTED)),
    COUNT("l2_wh", PART(l2_write_hit, 1, COUNTED)),
    COUNT("l2_wm", PART(l2_write_miss, 1, COUNTED)),
    COUNT("cc_acc", PART(constant_hit, 1, COUNTED)),
    COUNT("dram_rd", PART(dram_read, 1, COUNTED), PART(dram_precharge, 0.05, IMPLIED)),
    COUNT("dram_wr", PART(dram_write, 1, COUNTED)),
    COUNT("noc", PART(crossbar_flit, 1, COUNTED)),
    UTILISATION("pipeline_duty|pipe_duty", pipe_peak, PART(pipe_cycle, 1, COUNTED), ISSUE(0.6, GUESSED),
                PART(control, 1, GUESSED), PART(int_add, 6, GUESSED), PART(int_multiply, 2, GUESSED),
                PART(fp32_add, 2, GUESSED), PART(fp32_multiply, 4, GUESSED)),

    UTILISATION("int_util", int_peak, INT, THREAD_ISSUE),
    UTILISATION("fp32_util", fp32_peak, FP32, THREAD_ISSUE),
    UTILISATION("fp64_util", fp64_peak, FP64, THREAD_ISSUE),
    UTILISATION("sfu_util", sfu_peak, SFU, THREAD_ISSUE),
    UTILISATION("branch_util", int_peak, PART(control, 1, COUNTED)),
    UTILISATION("shared_util", sm_cycles, SHARED),
    UTILISATION("l2_util", l2_peak, L2),
    UTILISATION("dram_util", dram_peak, DRAM),
};
// clang-format on

static power_column column_of_counter(wf_counter counter) {
    power_column own = {.names = wf_counter_table[counter].name, .scale = 1};
    size_t count = 0;
    for (wf_event event = 0; event < WF_EVENT_COUNT; event++) {
        const wf_counter *counters = wf_component_table[WF_FIRST_EVENT + event].counters;
        if (counters[0] == counter || counters[1] == counter)
            own.parts[count++] = (column_part){event, 1, COUNTED};
    }
    own.kind = count ? HOLDS_COUNT : HOLDS_NOTHING;
    return own;
}

static bool find_own_name(const char *name, power_column *found, wf_error *error) {
    wf_short_text first_names[WF_COUNT(columns)];
    wf_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < WF_COUNT(columns); i++) {
        if (wf_choice_index(columns[i].names, name) >= 0) {
            *found = columns[i];
            found->scale = 1;
            return true;
        }
        first_names[i] = wf_choice_name(columns[i].names, 0);
        if (error)
            wf_suggestion_offer(&suggestion, first_names[i].text);
    }
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++) {
        if (strcmp(wf_counter_table[counter].name, name) == 0) {
            *found = column_of_counter(counter);
            return true;
        }
        if (error)
            wf_suggestion_offer(&suggestion, wf_counter_table[counter].name);
    }
    return error && wf_fail(error, WF_BAD_INPUT, "unknown column \"%.100s\"; did you mean \"%s\"?", name,
                            suggestion.nearest);
}

bool power_column_find(const char *name, power_column *found, wf_error *error) {
    const profiler_metric *metric = profiler_metric_find(name);
    if (!metric || metric->gives >= QUANTITY_COLUMN_COUNT)
        return find_own_name(name, found, error);
    if (!metric->unit)
        return error &&
               wf_fail(error, WF_BAD_INPUT,
                       "the unit of %s is not stated; give %s, or let `warpfit import` convert the profile",
                       name, quantity_columns[metric->gives]);
    bool is_found = find_own_name(quantity_columns[metric->gives], found, error);
    found->scale = metric->factor * profiler_unit_scale(metric->unit);
    return is_found;
}

static bool would_add(const power_column *self, wf_event event, const bool *counted) {
    bool has_event = false;
    for (const column_part *part = self->parts; part->share > 0; part++) {
        if (part->known == self->parts[0].known && part->known >= SPLIT && counted[part->event])
            return false;
        has_event |= part->event == event && part->known >= IMPLIED;
    }
    return has_event;
}

wf_short_text power_column_for(wf_event event, bool counted[WF_EVENT_COUNT]) {
    const power_column *next = columns;
    while (next < columns + WF_COUNT(columns) && !would_add(next, event, counted))
        next++;
    power_column chosen = next < columns + WF_COUNT(columns)
                              ? *next
                              : column_of_counter(wf_component_table[WF_FIRST_EVENT + event].counters[0]);
    for (const column_part *part = chosen.parts; part->share > 0; part++)
        counted[part->event] |= part->known >= IMPLIED;
    return wf_choice_name(chosen.names, 0);
}
