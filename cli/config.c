#include "calibrate/outputs.h"
#include "cli/gpgpusim.h"
#include "warpfit/power.h"
#include "warpfit/program.h"

#include <string.h>

static bool write_list(FILE *out, const void *unused, wf_error *error) {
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

static bool write_keys(FILE *out, const void *unused, wf_error *error) {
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

static bool write_counters(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    fputs("| Counter | Unit | Meaning |\n|---|---|---|\n", out);
    for (wf_counter counter = 0; counter < WF_COUNTER_COUNT; counter++) {
        const wf_counter_info *info = &wf_counter_table[counter];
        fprintf(out, "| `%s` | %s | %s |\n", info->name, info->unit, info->help);
    }
    return true;
}

static bool write_opcodes(FILE *out, const void *unused, wf_error *error) {
    (void)unused, (void)error;
    wf_write_opcodes(out);
    return true;
}

static bool write_difference(FILE *out, const void *configs, wf_error *error) {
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

static const struct {
    const char *name;
    size_t gpus;
    output_writer write;
    output_kind kind;
} actions[] = {
    {"list", 0, write_list, FILE_OTHER},
    {"keys", 0, write_keys, FILE_OTHER},
    {"show", 1, write_ini, FILE_INI},
    {"export", 1, write_export, FILE_EXPORT},
    {"diff", 2, write_difference, FILE_DIFFERENCE},
    {"counters", 0, write_counters, FILE_OTHER},
    {"opcodes", 0, write_opcodes, FILE_OTHER},
};

static bool run(const arguments *given, wf_error *error) {
    size_t chosen = 0;
    while (chosen < WF_COUNT(actions) && (given->words.count != 1 + actions[chosen].gpus ||
                                          strcmp(given->words.items[0], actions[chosen].name) != 0))
        chosen++;
    if (chosen == WF_COUNT(actions))
        return fail_usage(&config_command, "give an action and its GPUs", error);
    wf_config configs[2];
    size_t gpus = actions[chosen].gpus;
    for (size_t i = 0; i < gpus; i++) {
        const char *name = given->words.items[1 + i];
        if (!wf_config_load(&configs[i], name, error))
            return false;
        if (actions[chosen].kind != FILE_EXPORT) /* which keeps every option */
            note_gpgpusim_options(&configs[i], name,
                                  actions[chosen].kind == FILE_INI ? NOTES_WITH_LIST : NOTES_FOR_OTHERS);
    }
    return (gpus == 0 || apply_sets(&configs[gpus - 1], given, error)) &&
           output_file_as(given->output, actions[chosen].kind, given->words.items + 1, gpus,
                          actions[chosen].write, configs, error);
}

const command config_command = {
    "config",
    "list | keys | counters | opcodes | show GPU | diff GPU GPU | export GPU",
    "list names the built-in GPUs. keys, counters and opcodes describe the parameters, the counters and\n"
    "the PTX that is covered. show prints a gpu.ini, which says where each value came from, and export a\n"
    "gpgpusim.config. diff prints the values that differ; --set changes its second GPU.",
    "os",
    .run = run,
    .first_words = "list show diff export keys counters opcodes",
};
