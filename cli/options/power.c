#include "cli/options/power.h"

#include "cli/options/gpu.h"
#include "cli/options/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* The values of AccelWattch's -power_simulation_mode. */
enum { SIMULATED_MODE, HARDWARE_MODE, HYBRID_MODE };

/* Each has an option -accelwattch_hybrid_perfsim_NAME. */
static char *const hybrid_columns[] = {
    "L1_RH",      "L1_RM",   "L1_WH",   "L1_WM", "L2_RH",     "L2_RM",       "L2_WH",  "L2_WM",  "CC_ACC",
    "SHARED_ACC", "DRAM_RD", "DRAM_WR", "NOC",   "PIPE_DUTY", "NUM_SM_IDLE", "CYCLES", "VOLTAGE"};

static long option_number(const wf_config *config, const char *name, const char *otherwise) {
    return strtol(wf_config_option(config, name, otherwise).text, NULL, 10);
}

static bool read_steady(power_plan *self, const char *text, wf_error *error) {
    char watts[64];
    snprintf(watts, sizeof watts, "%.*s", (int)strcspn(text, ":"), text);
    const char *colon = strchr(text, ':');
    return (colon && wf_parse_number(watts, &self->steady_watts) &&
            wf_parse_number(colon + 1, &self->steady_samples) && self->steady_watts >= 0 &&
            self->steady_samples >= 0) ||
           wf_fail(error, WF_BAD_INPUT, "--steady is \"%s\", which is not WATTS:SAMPLES, such as 8:4", text);
}

static bool read_outputs(power_plan *self, const wf_config *config, const power_options *options,
                         bool is_in_config, wf_error *error) {
    wf_option_text period = wf_config_option(config, "gpgpu_runtime_stat", "1000"),
                   level = wf_config_option(config, "power_trace_zlevel", "6"),
                   steady = wf_config_option(config, "steady_state_definition", "8:4");
    period.text[strcspn(period.text, ":")] = '\0';
    self->folder = options->report_folder ? options->report_folder : is_in_config ? "warpfit-power" : NULL;
    self->aggregates = options->aggregates || option_number(config, "aggregate_power_stats", "0");
    self->writes_traces = options->report_folder || option_number(config, "power_trace_enabled", "0") ||
                          option_number(config, "power_per_cycle_dump", "0");
    self->writes_steady_levels =
        options->report_folder || option_number(config, "steady_power_levels_enabled", "0");
    return parse_whole("power-period", options->period ? options->period : period.text, 10, 1e12,
                       &self->sample_cycles, error) &&
           parse_whole("trace-level", options->trace_level ? options->trace_level : level.text, 0, 9,
                       &self->trace_level, error) &&
           read_steady(self, options->steady ? options->steady : steady.text, error);
}

static bool list_simulated(power_plan *self, const wf_config *config, const power_options *options,
                           long mode) {
    bool ok = true;
    for (size_t i = 0; i < options->simulated.count; i++)
        ok = ok && WF_PUSH(self->simulated_columns, options->simulated.items[i]);
    for (size_t i = 0; i < WF_COUNT(hybrid_columns); i++) {
        char name[64];
        snprintf(name, sizeof name, "accelwattch_hybrid_perfsim_%s", hybrid_columns[i]);
        bool ignores_volts = strcmp(hybrid_columns[i], "VOLTAGE") == 0 && mode != SIMULATED_MODE &&
                             !option_number(config, "dvfs_enabled", "0");
        if (ignores_volts || (mode == HYBRID_MODE && option_number(config, name, "0")))
            ok = ok && WF_PUSH(self->simulated_columns, hybrid_columns[i]);
    }
    return ok;
}

static bool find_workload(power_plan *self, const char *name, wf_error *error) {
    wf_suggestion suggestion = {.typed = name};
    size_t count = self->hw_counters.workloads.count;
    for (self->workload = 0; self->workload < count; self->workload++) {
        if (strcasecmp(self->hw_counters.workloads.items[self->workload], name) == 0 ||
            (!*name && count == 1))
            return true;
        wf_suggestion_offer(&suggestion, self->hw_counters.workloads.items[self->workload]);
    }
    return *name ? wf_fail(error, WF_BAD_INPUT, "%s has no benchmark \"%s\"; did you mean \"%s\"?",
                           self->hw_counters.path, name, suggestion.nearest)
                 : wf_fail(error, WF_BAD_INPUT, "%s has %zu benchmarks; name one with --hw-benchmark",
                           self->hw_counters.path, count);
}

static bool read_hw_counters(power_plan *self, const wf_config *config, const power_options *options,
                             long mode, wf_error *error) {
    if (mode > HYBRID_MODE)
        return wf_fail(error, WF_BAD_INPUT, "-power_simulation_mode is %ld; use 0, 1 or 2", mode);
    if (!options->hw_counters && mode == SIMULATED_MODE)
        return !(options->hw_benchmark || options->simulated.count) ||
               wf_fail(error, WF_BAD_INPUT, "--hw-benchmark and --simulate need --hw-counters");
    if (!list_simulated(self, config, options, mode))
        return wf_fail_memory(error);
    self->hw_counters_path = wf_config_option(config, "hw_perf_file_name", "hw_perf.csv");
    self->hw_counters = (power_table){.gpu = &config->params,
                                      .joins_simulation = true,
                                      .simulated_columns = self->simulated_columns.items,
                                      .simulated_count = self->simulated_columns.count};
    wf_option_text name = wf_config_option(config, "hw_perf_bench_name", "");
    return power_table_read(&self->hw_counters,
                            options->hw_counters ? options->hw_counters : self->hw_counters_path.text,
                            error) &&
           find_workload(self, options->hw_benchmark ? options->hw_benchmark : name.text, error);
}

/* AccelWattch's XML file gives the static watts, unless the config has a power model already. */
static bool find_model(wf_config *config, const power_options *options, const word_list *sets,
                       wf_error *error) {
    bool has_model = wf_has_energies(&config->params);
    wf_option_text xml = wf_config_option(config, "accelwattch_xml_file", "accelwattch_sass_sim.xml");
    if (!find_energies(config, options->energies, sets, error))
        return false;
    if (has_model || !option_number(config, "power_simulation_enabled", "0"))
        return true;
    if (access(xml.text, F_OK) == 0)
        return read_accelwattch_xml(config, xml.text, error) && apply_sets(config, sets, error);
    fprintf(stderr, "warpfit: there is no %s here, so the static watts are borrowed too\n", xml.text);
    return true;
}

bool plan_power(power_plan *self, wf_config *config, const power_options *options, const word_list *sets,
                bool is_functional, wf_error *error) {
    bool is_asked = options->is_asked || options->report_folder || options->hw_counters ||
                    options->hw_benchmark || options->energies || options->aggregates || options->period ||
                    options->simulated.count,
         is_in_config = option_number(config, "power_simulation_enabled", "0");
    *self = (power_plan){0};
    if ((options->steady || options->trace_level) && !options->report_folder && !is_in_config)
        return wf_fail(error, WF_BAD_INPUT, "--steady and --trace-level need --power-report");
    if (is_functional)
        return !is_asked ||
               wf_fail(error, WF_BAD_INPUT, "power needs timing, so it cannot go with functional mode");
    if (!is_asked && !is_in_config)
        return true;
    if (!find_model(config, options, sets, error)) {
        if (is_asked || wf_has_energies(&config->params))
            return false;
        fprintf(stderr, "warpfit: running without power: %s\n", error->message);
        return true;
    }
    self->is_on = true;
    return read_outputs(self, config, options, is_in_config, error) &&
           read_hw_counters(
               self, config, options,
               is_in_config ? option_number(config, "power_simulation_mode", "0") : SIMULATED_MODE, error);
}

void power_plan_release(power_plan *self) {
    power_table_release(&self->hw_counters);
    free(self->simulated_columns.items);
}
