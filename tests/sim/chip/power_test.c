/* The counters that power comes from, their samples, and the model's arithmetic. */
#include "kernel.h"
#include "warpfit/power.h"
#include "workloads.h"

#include <string.h>

TEST(each_operation_is_counted_once_a_thread_under_its_kind) {
    static const struct {
        const char *line;
        wf_counter counter;
        uint64_t each;
    } cases[] = {
        {"add.u32 r1, r1, tid;", WF_C_int_adds, 1},
        {"add.u64 d1, d1, own;", WF_C_int_adds, 2},
        {"mad.lo.u32 r1, r1, tid, tid;", WF_C_int_multiplies, 1},
        {"rem.u32 r1, r1, tid;", WF_C_int_divides, 1},
        {"add.f32 r1, r1, r1;", WF_C_fp32_adds, 1},
        {"fma.rn.f32 r1, r1, r1, r1;", WF_C_fp32_multiplies, 1},
        {"div.rn.f32 r1, r1, r1;", WF_C_fp32_divides, 1},
        {"sub.f64 d1, d1, d1;", WF_C_fp64_adds, 1},
        {"mul.f64 d1, d1, d1;", WF_C_fp64_multiplies, 1},
        {"div.rn.f64 d1, d1, d1;", WF_C_fp64_divides, 1},
        {"add.f16x2 r1, r1, r1;", WF_C_fp16_ops, 1},
        {"sqrt.approx.f32 r1, r1;", WF_C_square_roots, 1},
        {"lg2.approx.f32 r1, r1;", WF_C_logarithms, 1},
        {"cos.approx.f32 r1, r1;", WF_C_sines, 1},
        {"ex2.approx.f32 r1, r1;", WF_C_exponents, 1},
        {"cvt.rn.f32.u32 r1, r1;", WF_C_conversions, 1},
    };
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        uint64_t counts[2];
        for (unsigned k = 0; k < 2; k++) {
            const char *body = repeated("", cases[i].line, 1 + 10 * k,
                                        "st.global.u32 [own], r1; st.global.u64 [mem+512], d1;");
            counts[k] = run_kernel((kernel_test){body, .threads = 20})->counters.by_index[cases[i].counter];
        }
        check_equal(counts[1] - counts[0], cases[i].each * 10 * 20, cases[i].line, __FILE__, __LINE__);
    }
}

TEST(lanes_that_are_off_are_gated_and_sms_without_a_block_are_idle) {
    const char *body = repeated("", "fma.rn.f32 r1, r1, r1, r1;", 1000, "st.global.u32 [own], r1;");
    wf_counters counted =
        run_kernel((kernel_test){body, .threads = 8, .blocks = 20, .sets = "launch.kernel_cycles=0"})
            ->counters;
    wf_config gpu = gpu_with("v100", "");
    wf_activity done = wf_activity_of(&gpu.params, &counted);
    CHECK_EQUAL(counted.gated_lanes, 24 * counted.issue_slots);
    CHECK_WITHIN_PERCENT(done.lanes, 8, 1e-9);
    CHECK_WITHIN_PERCENT(done.active_share, 20.0 / 80, 10);
    CHECK_EQUAL(done.mix, WF_MIX_fp32);
}

TEST(every_mix_can_be_reached) {
    static const wf_event used[WF_MIX_COUNT][2] = {
        [WF_MIX_other] = {WF_E_fp64_add, WF_E_sine},
        [WF_MIX_int_add] = {WF_E_int_add, WF_E_l1_read_hit},
        [WF_MIX_int_multiply] = {WF_E_int_multiply},
        [WF_MIX_int] = {WF_E_int_add, WF_E_int_multiply},
        [WF_MIX_fp32] = {WF_E_int_add, WF_E_fp32_add},
        [WF_MIX_fp64] = {WF_E_fp32_add, WF_E_fp64_add},
        [WF_MIX_sfu] = {WF_E_fp32_add, WF_E_sine},
        [WF_MIX_texture] = {WF_E_int_add, WF_E_texture_fetch},
        [WF_MIX_tensor] = {WF_E_int_add, WF_E_tensor},
        [WF_MIX_l1] = {WF_E_l1_read_hit, WF_E_shared_read},
        [WF_MIX_shared] = {WF_E_shared_read, WF_E_l2_read_hit},
        [WF_MIX_l2] = {WF_E_l2_read_hit},
    };
    for (wf_mix mix = 0; mix < WF_MIX_COUNT; mix++) {
        wf_activity done = {0};
        done.events[used[mix][0]] = done.events[used[mix][1]] = 100;
        wf_activity_classify(&done);
        CHECK_EQUAL(done.mix, mix);
    }
}

TEST(dynamic_power_goes_with_the_square_of_the_voltage_static_with_it_and_constant_with_neither) {
    wf_config gpu =
        gpu_with("v100", "power.constant_watts=30 power.idle_sm_watts=0.5 static.other_watts=20 "
                         "static.other_lane_watts=2 energy.fp32_add_pj=2 energy.dram_read_pj=1000 "
                         "power.knee_mhz=1000 power.rise_per_ghz=0.5 power.memory_rise_per_ghz=1");
    wf_activity done = {.seconds = 1e-3,
                        .core_mhz = 1400,
                        .memory_mhz = 500,
                        .chip_share = 1,
                        .active_share = 0.75,
                        .lanes = 11};
    done.events[WF_E_fp32_add] = 5e9;
    done.events[WF_E_dram_read] = 4e6;
    wf_power drawn = wf_power_of(&gpu.params, &done);
    CHECK_WITHIN_PERCENT(drawn.by_component[WF_STATIC], 0.75 * 40 * 1.2, 1e-9);
    CHECK_WITHIN_PERCENT(drawn.watts, 30 + (20 * 0.5 + 0.75 * 40) * 1.2 + 10 * 1.2 * 1.2 + 4 * 1.5 * 1.5,
                         1e-9);
    done.volts = 2;
    CHECK_WITHIN_PERCENT(wf_power_of(&gpu.params, &done).watts, 30 + 40 * 2 + 10 * 4 + 9, 1e-9);
}

typedef struct {
    wf_counters sum;
    uint64_t samples, end_cycle;
} sampled;

static void add_sample(void *state, const wf_sample *taken) {
    sampled *self = state;
    CHECK_EQUAL(taken->start_cycle, self->end_cycle);
    self->end_cycle += taken->counters.cycles;
    self->samples++;
    wf_counters_add(&self->sum, &taken->counters);
}

TEST(samples_change_no_counter_and_add_up_to_all_of_them) {
    static const uint64_t periods[] = {0, 37, 1000, 1000000000};
    wf_config gpu = gpu_with("v100", "gpu.sm_count=6");
    wf_counters plain = {0}, counted;
    wf_error error;
    for (size_t i = 0; i < WF_COUNT(periods); i++) {
        sampled seen = {0};
        wf_device_options options = {.context = &seen, .sample = add_sample, .sample_cycles = periods[i]};
        wf_device *device = wf_device_create_with(&gpu.params, &options, &error);
        REQUIRE_OK(device && matrix_product(device, 96, WF_LANES_FASTEST, i ? &counted : &plain, &error),
                   error);
        wf_device_free(device);
        if (i == 0)
            continue;
        CHECK(memcmp(counted.by_index, plain.by_index, sizeof plain.by_index) == 0);
        CHECK(memcmp(seen.sum.by_index, plain.by_index, sizeof plain.by_index) == 0);
        CHECK(seen.samples <= wf_divide_up(plain.cycles, periods[i]) &&
              (seen.samples + 30) * periods[i] > plain.cycles);
    }
}
