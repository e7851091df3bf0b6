#include "calibrate/power/rates.h"

enum { SECTOR_BYTES = 32, WARP_THREADS = 32 };

/* Four schedulers issue at most one instruction each a cycle, and two each on Kepler and Maxwell. */
enum { SM_INSTRUCTIONS = 8, SM_THREAD_OPERATIONS = SM_INSTRUCTIONS * WARP_THREADS };

/* Counts and times often come from different runs, and a profiler counts somewhat more than a unit did. */
static const double MARGIN = 1.5;

/* Work may be counted a little before or after the time that it took. */
static const double SLACK_SECONDS = 1e-6;

/* The most that one SM does, or asks of L2, in a cycle. */
static double most_per_sm_cycle(wf_event event, const ceilings *most) {
    switch (event) {
    case WF_E_fetch:
    case WF_E_schedule:
    case WF_E_shared_read:
    case WF_E_shared_write:
    case WF_E_l2_read_hit:
    case WF_E_l2_read_miss:
    case WF_E_l2_write_hit:
    case WF_E_l2_write_miss:
        return SM_INSTRUCTIONS;
    case WF_E_fp64_add:
    case WF_E_fp64_multiply:
        return most->fp64_lanes;
    case WF_E_square_root:
    case WF_E_logarithm:
    case WF_E_sine:
    case WF_E_exponent:
        return most->sfu_lanes;
    case WF_E_register_read:
        return 4 * SM_THREAD_OPERATIONS;
    case WF_E_tensor:
        return wf_param_table[WF_P_tensor_lanes].max;
    default:
        return SM_THREAD_OPERATIONS;
    }
}

bool check_rate(wf_event event, double count, double seconds, const ceilings *most, wf_error *error) {
    bool is_of_dram = wf_component_table[WF_FIRST_EVENT + event].area == WF_AREA_DRAM;
    double peak_per_s = is_of_dram ? dram_peak_bytes_per_s(most) / SECTOR_BYTES
                                   : most_per_sm_cycle(event, most) * most->sm_count * most->core_mhz * 1e6;
    return count <= MARGIN * peak_per_s * (seconds + SLACK_SECONDS) ||
           wf_fail(
               error, WF_BAD_INPUT,
               "is %g in %g s, or %.3g a second, but the card's peak is at most %.3g; check the units of the "
               "time and the clocks, and that the config is of this card",
               count, seconds, count / seconds, peak_per_s);
}
