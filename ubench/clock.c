/* One thread reads the timer in a loop. A long gap between two reads is another program's turn. */
#include "ubench/benchmark.h"

static const double MOST_SHARE_LOST = 0.2;

typedef struct {
    uint64_t cycles, nanoseconds, lost_nanoseconds;
} readings;

/* It spins for 10 ms, which is several time slices, and counts gaps of over 100 us. */
static const char kernel[] =
    PTX_HEADER ".visible .entry spin(.param .u64 readings) {\n"
               ".reg .u64 out, first_cycle, cycles, first, last, now, gap, spent, lost;\n"
               ".reg .pred p;\n"
               "    mov.u64 lost, 0;\n"
               "    mov.u64 first, %globaltimer;\n"
               "    mov.u64 first_cycle, %clock64;\n"
               "    mov.u64 last, first;\n"
               "AGAIN:\n"
               "    mov.u64 now, %globaltimer;\n"
               "    sub.u64 gap, now, last;\n"
               "    setp.gt.u64 p, gap, 100000;\n"
               "    @p add.u64 lost, lost, gap;\n"
               "    mov.u64 last, now;\n"
               "    sub.u64 spent, now, first;\n"
               "    setp.lt.u64 p, spent, 10000000;\n"
               "    @p bra AGAIN;\n"
               "    mov.u64 cycles, %clock64;\n"
               "    sub.u64 cycles, cycles, first_cycle;\n"
               "    ld.param.u64 out, [readings];\n"
               "    st.global.v2.u64 [out], {cycles, spent};\n"
               "    st.global.u64 [out+16], lost;\n"
               "    ret;\n"
               "}\n";

bool observe_clock(target *where, double *clock_mhz, wf_error *error) {
    uint64_t address = 0;
    readings got;
    target_launch launch = {
        .blocks = 1, .threads = 1, .arguments = (const void *[]){&address}, .argument_count = 1};
    if (!where->load(where, kernel, "spin", error) || !where->allocate(where, sizeof got, &address, error) ||
        !target_run(where, &launch, NULL, error) || !where->read(where, address, &got, sizeof got, error))
        return false;
    double share_lost = (double)got.lost_nanoseconds / (double)got.nanoseconds;
    *clock_mhz = 1000 * (double)got.cycles / (double)got.nanoseconds;
    return share_lost <= MOST_SHARE_LOST ||
           wf_fail(error, WF_SYSTEM, "the card is busy: other programs had it for %.0f%% of the time",
                   100 * share_lost);
}
