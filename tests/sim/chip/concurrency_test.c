#include "check.h"
#include "warpfit/device.h"

/* Sleeps for its argument's nanoseconds, which are cycles on this GPU. */
static const char sleeper[] = ".entry sleeper(.param .u32 nanoseconds) { .reg .u32 t; ld.param.u32 t, "
                              "[nanoseconds]; nanosleep.u32 t; }";

typedef struct {
    wf_program *program;
    wf_device *device;
    wf_launch launch;
    wf_error error;
} rig;

static rig open_rig(void) {
    wf_config config = gpu_with(
        "v100", "gpu.sm_count=2 gpu.core_clock_mhz=1000 launch.kernel_cycles=1000 fetch.perfect=yes");
    rig self = {.launch = {.block = {1024, 1, 1}, .argument_count = 1}};
    REQUIRE_OK((self.program = wf_program_parse(sleeper, "sleeper.ptx", WF_LANES_FASTEST, &self.error)) &&
                   (self.device = wf_device_create(&config.params, &self.error)) &&
                   (self.launch.module = wf_device_load(self.device, self.program, &self.error)) &&
                   (self.launch.kernel = wf_program_kernel(self.program, "sleeper", &self.error)),
               self.error);
    return self;
}

static void start(rig *self, uint32_t blocks, uint32_t cycles, char *tag) {
    wf_launch launch = self->launch;
    launch.grid = (wf_dim3){blocks, 1, 1};
    launch.arguments = (const void *[]){&cycles};
    REQUIRE_OK(wf_device_start(self->device, &launch, tag, &self->error), self->error);
}

static wf_completion check_next(rig *self, uint64_t until, const char *tag, double cycle) {
    wf_completion next;
    REQUIRE_OK(wf_device_advance(self->device, until, &next, &self->error), self->error);
    CU_ASSERT_STRING_EQUAL(next.has_finished ? (const char *)next.tag : "", tag);
    CHECK_WITHIN_PERCENT((double)wf_device_cycle(self->device), cycle, 1);
    return next;
}

static void close_rig(rig *self) {
    wf_device_free(self->device);
    wf_program_free(self->program);
}

TEST(kernels_that_fit_together_overlap_and_keep_their_own_counters) {
    rig self = open_rig();
    start(&self, 1, 90000, "long");
    start(&self, 3, 40000, "short");
    CHECK_EQUAL(check_next(&self, WF_FOREVER, "short", 41000).counters.warp_instructions, 3 * 32 * 2);
    start(&self, 2, 10000, "late");
    CHECK_EQUAL(check_next(&self, WF_FOREVER, "late", 52000).counters.blocks, 2);
    CHECK_EQUAL(check_next(&self, WF_FOREVER, "long", 91000).counters.warp_instructions, 32 * 2);
    close_rig(&self);
}

TEST(a_kernel_waits_for_room) {
    rig self = open_rig();
    start(&self, 4, 50000, "full");
    start(&self, 1, 30000, "waiting");
    check_next(&self, WF_FOREVER, "full", 51000);
    check_next(&self, WF_FOREVER, "waiting", 81000);
    close_rig(&self);
}

TEST(time_stops_where_it_is_asked_to) {
    rig self = open_rig();
    check_next(&self, 5000, "", 5000);
    start(&self, 1, 50000, "first");
    check_next(&self, 20000, "", 20000);
    start(&self, 1, 10000, "second");
    check_next(&self, 40000, "second", 31000);
    check_next(&self, 40000, "", 40000);
    check_next(&self, WF_FOREVER, "first", 56000);
    close_rig(&self);
}
