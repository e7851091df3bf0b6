#include "calibrate/report/listings.h"

#include "calibrate/tables/table.h"
#include "warpfit/config.h"
#include "warpfit/power.h"
#include "warpfit/program.h"

#include <string.h>

bool write_builtin_gpus(FILE *out, const void *unused, wf_error *error) {
    (void)unused;
    fprintf(out, "%-9s %-20s %-10s %4s  %s\n", "name", "card", "capability", "SMs", "values");
    for (size_t i = 0; wf_builtin_name(i); i++) {
        wf_config config;
        if (!wf_config_load(&config, wf_builtin_name(i), error))
            return false;
        unsigned counts[WF_INHERITED + 1] = {0};
        for (wf_param param = 0; param < WF_FIRST_POWER_PARAM; param++)
            counts[wf_config_origin(&config, param).kind]++;
        fprintf(out, "%-9s %-20s %-10.1f %4u  %u fitted, %u cited, %u inherited, %u assumed; %s energies\n",
                wf_builtin_name(i), config.name, config.params.gpu_compute_capability,
                config.params.gpu_sm_count, counts[WF_FITTED],
                counts[WF_STATED] + counts[WF_CITED] + counts[WF_ARCHITECTURE], counts[WF_INHERITED],
                counts[WF_ASSUMED], wf_has_energies(&config.params) ? "has" : "no");
    }
    return true;
}

bool write_parameter_reference(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    wf_params defaults;
    wf_params_init(&defaults);
    fputs("| Key | Default | Values | Fitted | Meaning |\n|---|---|---|---|---|\n", out);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++) {
        const wf_param_info *info = &wf_param_table[param];
        fprintf(out, "| `%s` | %s | ", info->key, wf_param_format(&defaults, param).text);
        for (unsigned i = 0; info->type == WF_TYPE_CHOICE && i <= (unsigned)info->max; i++)
            fprintf(out, "%s%s", i ? ", " : "", wf_choice_name(info->unit, i).text);
        if (info->type != WF_TYPE_CHOICE)
            fprintf(out, "%.10g to %.10g%s%s", info->min, info->max, *info->unit ? " " : "", info->unit);
        fprintf(out, " | %s | %s |\n", info->search == WF_SEARCH_STATED ? "" : "yes", info->help);
    }
    return true;
}

bool write_counter_reference(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    fputs("| Counter | Unit | Meaning |\n|---|---|---|\n", out);
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++) {
        const wf_counter_info *info = &wf_counter_table[counter];
        fprintf(out, "| `%s` | %s | %s |\n", info->name, info->unit, info->help);
    }
    return true;
}

bool write_opcode_reference(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    wf_write_opcodes(out);
    return true;
}

bool write_config_difference(FILE *out, const void *configs, wf_error *error) {
    (void)error;
    const wf_config *pair = configs;
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++) {
        wf_value_text first = wf_param_format(&pair[0].params, param),
                      second = wf_param_format(&pair[1].params, param);
        if (strcmp(first.text, second.text) != 0)
            fprintf(out, "%-30s %12s %12s\n", wf_param_table[param].key, first.text, second.text);
    }
    return true;
}

static void write_benchmark(FILE *out, const benchmark *bench) {
    fprintf(out, "## %s\n\n%s. The result is `%s`.\n\n", bench->name, bench->help, bench->result);
    fputs("| Column or setting | Default | Meaning |\n|---|---|---|\n", out);
    for (const field *column = bench->fields; column < bench->fields + bench->field_count; column++) {
        fprintf(out, "| `%s` | %s | %s", column->name,
                column == bench->fields ? "" : field_format(column, column->initial).text, column->help);
        for (unsigned i = 0; column->choices && i <= (unsigned)column->max; i++)
            fprintf(out, "%s`%s`", i ? ", " : ": ", field_format(column, i).text);
        fputs(" |\n", out);
    }
    fputc('\n', out);
    for (size_t i = 0; i < bench->sweep_count; i++)
        fprintf(out, "- `--sweep %s`: %s%s\n", bench->sweeps[i].name, bench->sweeps[i].help,
                bench->sweeps[i].is_measured ? "" : " (`measure` leaves it out)");
}

bool write_benchmark_reference(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    for (const benchmark *const *bench = all_benchmarks; *bench; bench++) {
        fputs(bench == all_benchmarks ? "" : "\n", out);
        write_benchmark(out, *bench);
    }
    return true;
}
