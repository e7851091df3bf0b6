#include "check.h"
#include "ubench/benchmark.h"

#include <string.h>

static bool observe_on(bool (*read)(target *, uint64_t, void *, size_t, wf_error *), double *clock_mhz,
                       wf_error *error) {
    wf_config gpu = gpu_with("v100", "gpu.core_clock_mhz=123");
    target *where = simulated_target(&gpu.params, error);
    REQUIRE(where);
    where->read = read ? read : where->read;
    bool ok = observe_clock(where, clock_mhz, error);
    where->close(where);
    return ok;
}

TEST(the_observed_clock_is_the_config_s) {
    double clock_mhz = 0;
    wf_error error;
    REQUIRE_OK(observe_on(NULL, &clock_mhz, &error), error);
    CHECK_WITHIN_PERCENT(clock_mhz, 123, 0.1);
}

static bool read_half_lost(target *self, uint64_t address, void *to, size_t bytes, wf_error *error) {
    (void)self, (void)address, (void)error;
    memcpy(to, (uint64_t[]){14000000, 10000000, 5000000}, bytes);
    return true;
}

TEST(a_card_that_takes_turns_with_another_program_is_refused) {
    double clock_mhz = 0;
    wf_error error;
    CHECK(!observe_on(read_half_lost, &clock_mhz, &error));
    CHECK_CONTAINS(error.message, "busy: other programs had it for 50%");
}
