#include "check.h"

#include <stdlib.h>
#include <string.h>

static const char *refusal_of(const char *text) {
    static wf_error error;
    wf_config config;
    REQUIRE(!wf_config_parse(&config, text, "gpu.ini", &error));
    CHECK_EQUAL(error.status, WF_BAD_INPUT);
    return error.message;
}

static wf_config written_and_read(const wf_config *config) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out);
    wf_config_write_ini(config, out);
    fclose(out);
    wf_config read;
    wf_error error;
    bool ok = wf_config_parse(&read, text, "gpu.ini", &error);
    free(text);
    REQUIRE_OK(ok, error);
    return read;
}

TEST(every_built_in_gpu_survives_a_write_and_a_read) {
    size_t count = 0;
    for (; wf_builtin_name(count); count++) {
        wf_config config = gpu_with(wf_builtin_name(count), ""), read = written_and_read(&config);
        CU_ASSERT_STRING_EQUAL(read.name, config.name);
        for (wf_param param = 0; param < WF_PARAM_COUNT; param++) {
            CU_ASSERT_STRING_EQUAL(wf_param_format(&read.params, param).text,
                                   wf_param_format(&config.params, param).text);
            CU_ASSERT_STRING_EQUAL(read.origin[param], config.origin[param]);
        }
    }
    CHECK_EQUAL(count, 7);
}

TEST(a_name_stays_text) {
    wf_config config = gpu_with("v100", "");
    wf_config_set_name(&config, "a ; b \"c\" `d` <script>\n[l1d]\nlatency = 99");
    wf_config read = written_and_read(&config);
    CU_ASSERT_STRING_EQUAL(read.name, "a ; b \"c\" `d` <script> [l1d] latency = 99");
    CHECK_EQUAL(read.params.l1d_latency, config.params.l1d_latency);
}

TEST(a_file_typed_by_hand_is_read) {
    wf_config config;
    wf_error error;
    REQUIRE_OK(wf_config_parse(&config,
                               "# mine\r\n\r\n[L1D]\r\n  Size_Bytes = 96 KiB ; why\r\n\tlatency: "
                               "31\r\n[sm]\r\nscheduling=Round_Robin",
                               "gpu.ini", &error),
               error);
    CHECK_EQUAL(config.params.l1d_size_bytes, 98304);
    CHECK_EQUAL(config.params.l1d_latency, 31);
    CHECK_EQUAL(config.params.sm_scheduling, WF_SCHEDULING_ROUND_ROBIN);
    CU_ASSERT_STRING_EQUAL(config.origin[WF_P_l1d_size_bytes], "why");
}

TEST(a_bad_line_gets_file_line_and_cause) {
    CHECK_CONTAINS(refusal_of("[l1d]\nlatncy = 3\n"),
                   "gpu.ini:2: unknown key \"l1d.latncy\"; did you mean \"l1d.latency\"?");
    CHECK_CONTAINS(refusal_of("[l1d]\n\nlatency = 2O\n"),
                   "gpu.ini:3: l1d.latency is \"2O\", which is not a number");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency =\n"), "gpu.ini:2: l1d.latency has no value");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency = 2.5\n"), "not a whole number");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency = 0\n"), "outside 1 to 1000 cycles");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency\n"), "gpu.ini:2: expected [section] or key = value");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency = 20\nlatency = 21\n"),
                   "gpu.ini:3: l1d.latency is 21 here but 20 on line 2");
    CHECK_CONTAINS(refusal_of("[gpu]\nformat = 2\n"), "reads format 1");
    CHECK_CONTAINS(refusal_of("; nothing\n"), "holds no settings");
}

TEST(a_clash_names_both_values) {
    CHECK_CONTAINS(refusal_of("[shmem]\nper_sm_bytes = 65536\ncarveouts_kib = 0, 96\n"),
                   "96 KiB, which is more than shmem.per_sm_bytes, 65536");
    CHECK_CONTAINS(refusal_of("[l1d]\nlatency = 300\n[l2]\nlatency = 200\n"),
                   "l1d.latency is 300, which is more than l2.latency, 200");
}

TEST(a_compute_capability_picks_its_own_generation) {
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(7.0), "v100");
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(7.5), "t4");
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(8.7), "a40");
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(8.9), "rtx4060");
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(12.0), "h100");
    CU_ASSERT_STRING_EQUAL(wf_builtin_for(6.1), "v100");
}
