/* The configs that ship with GPGPU-Sim. */
#include "check.h"

#include <stdlib.h>
#include <string.h>

static const char *const stock_gpus[] = {"SM2_GTX480", "SM6_TITANX",   "SM7_GV100",
                                         "SM7_QV100",  "SM75_RTX2060", "SM86_RTX3070"};

static const char *stock_path(const char *gpu) {
    char relative[128];
    snprintf(relative, sizeof relative, "raw/gpgpusim-configs/%s/gpgpusim.config", gpu);
    return shared_data(relative);
}

static wf_config stock(const char *gpu) {
    return gpu_with(stock_path(gpu), "");
}

static wf_config written_and_read(const wf_config *config, bool as_ini) {
    char text[32768] = "";
    wf_error error;
    FILE *out = fmemopen(text, sizeof text, "w");
    REQUIRE(out);
    if (as_ini)
        wf_config_write_ini(config, out);
    else
        REQUIRE_OK(wf_config_write_gpgpusim(config, out, &error), error);
    fclose(out);
    wf_config back;
    REQUIRE_OK(wf_config_parse(&back, text, "copy", &error), error);
    return back;
}

TEST(every_stock_config_loads_under_its_name) {
    for (size_t i = 0; i < WF_COUNT(stock_gpus); i++) {
        wf_config config = stock(stock_gpus[i]);
        CHECK(strcmp(config.name, stock_gpus[i]) == 0);
        CHECK(wf_config_list_unmodelled(&config, NULL) > 0);
    }
}

TEST(qv100_has_the_plateaus_of_gpgpusims_own_chase) {
    wf_params params = stock("SM7_QV100").params;
    CHECK_EQUAL(params.l1d_latency, 24);
    CHECK_EQUAL(params.l2_latency, 193);
    CHECK_EQUAL(params.dram_latency, 345);
}

TEST(qv100_has_the_cards_sizes_and_rates) {
    wf_params params = stock("SM7_QV100").params;
    CHECK_EQUAL(params.gpu_sm_count, 80);
    CHECK_EQUAL(params.fp32_lanes, 64);
    CHECK_EQUAL(params.fp64_lanes, 32);
    CHECK_EQUAL(params.l1d_size_bytes, WF_KIB(128));
    CHECK_EQUAL(params.l2_size_bytes, WF_MIB(6));
    CHECK_EQUAL(params.icache0_size_bytes, WF_KIB(128));
    CHECK(params.fetch_perfect);
    CHECK_WITHIN_PERCENT(params.dram_clock_mhz * 2 * params.dram_bus_bits / 8, 870e3, 0.1);
}

TEST(gtx480_has_whole_line_fills_and_a_quad_rate_bus) {
    wf_params params = stock("SM2_GTX480").params;
    CHECK_EQUAL(params.l1d_size_bytes, WF_KIB(16));
    CHECK_EQUAL(params.l1d_fill_bytes, 128);
    CHECK_EQUAL(params.dram_bus_bits, 384);
    CHECK_WITHIN_PERCENT(params.dram_clock_mhz * 2 * params.dram_bus_bits / 8, 177.4e3, 0.1);
}

TEST(parameters_survive_gpu_ini_and_export) {
    for (size_t i = 0; i < WF_COUNT(stock_gpus); i++) {
        wf_config first = stock(stock_gpus[i]), ini = written_and_read(&first, true);
        wf_config last = written_and_read(&ini, false);
        CHECK(strcmp(ini.gpgpusim_options, first.gpgpusim_options) == 0);
        for (wf_param param = 0; param < WF_PARAM_COUNT; param++) {
            wf_value_text before = wf_param_format(&first.params, param),
                          after = wf_param_format(&last.params, param);
            check_that(strcmp(before.text, after.text) == 0, __FILE__, __LINE__, "%s: %s went from %s to %s",
                       stock_gpus[i], wf_param_table[param].key, before.text, after.text);
        }
    }
}

TEST(network_file_is_dropped_when_the_node_count_changes) {
    wf_config config = stock("SM6_TITANX");
    CHECK_CONTAINS(written_and_read(&config, false).gpgpusim_options, "network_mode 1\n");
    config.params.gpu_sm_count++;
    CHECK_CONTAINS(written_and_read(&config, false).gpgpusim_options, "network_mode 2\n");
}

TEST(check_accepts_qv100_as_it_ships) {
    wf_error error;
    char *text = wf_read_text(stock_path("SM7_QV100"), WF_MIB(1), &error);
    REQUIRE_OK(text, error);
    CHECK(wf_gpgpusim_check(text, "gpgpusim.config", &error));
    free(text);
}
