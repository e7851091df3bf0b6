#include "calibrate/measure/power_survey.h"
#include "calibrate/measure/survey.h"
#include "calibrate/outputs.h"
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static path_text path_in(const char *folder, const char *name) {
    path_text path;
    snprintf(path.text, sizeof path.text, "%s/%s.csv", folder, name);
    return path;
}

static bool is_there(const char *folder, const char *name) {
    return access(path_in(folder, name).text, F_OK) == 0;
}

static bool is_same_card(const char *path, const card_facts *facts, wf_error *error) {
    char expected[1024] = "", *found = wf_read_text(path, WF_MIB(1), error);
    FILE *out = found ? fmemopen(expected, sizeof expected, "w") : NULL;
    if (out) {
        write_card_facts(out, facts, error);
        fclose(out);
    }
    bool ok = found &&
              (strcmp(found, expected) == 0 ||
               wf_fail(error, WF_BAD_INPUT, "%s is not what the driver reports for %s; choose another folder",
                       path, facts->name));
    free(found);
    return ok;
}

/* Tables that are there are kept, so they must be of this card. */
static bool claim_folder(const char *folder, const card_facts *facts, wf_error *error) {
    if (is_there(folder, "device"))
        return is_same_card(path_in(folder, "device").text, facts, error);
    for (const benchmark *const *next = all_benchmarks; *next; next++)
        if (is_there(folder, (*next)->name))
            return wf_fail(error, WF_BAD_INPUT,
                           "%s has no device.csv to say which card it is of; choose another folder",
                           path_in(folder, (*next)->name).text);
    return output_file(path_in(folder, "device").text, NULL, 0, write_card_facts, facts, error);
}

static bool is_kept(const char *folder, const char *name) {
    bool there = is_there(folder, name);
    if (there)
        fprintf(stderr, "warpfit: keeping %s; delete it to measure again\n", path_in(folder, name).text);
    return there;
}

static bool measure_power(card *measured, double stretch_seconds, const char *folder, wf_error *error) {
    path_text path = path_in(folder, "power");
    if (is_kept(folder, "power"))
        return true;
    power_survey survey = {0};
    bool ok = survey_card_power(&survey, measured, stretch_seconds, stderr, error) &&
              output_file(path.text, NULL, 0, write_power_survey, &survey, error);
    size_t throttled = 0, unsettled = 0;
    for (size_t i = 0; i < survey.loads.count; i++) {
        throttled += survey.loads.items[i].mean.is_throttled;
        unsettled += !survey.loads.items[i].has_settled;
    }
    if (ok)
        fprintf(stderr, "warpfit: wrote %s, %zu loads; %zu were throttled and %zu did not settle\n",
                path.text, survey.loads.count, throttled, unsettled);
    free(survey.loads.items);
    return ok;
}

static bool measure_table(card *measured, const benchmark *chosen, const char *folder, wf_error *error) {
    path_text path = path_in(folder, chosen->name);
    if (is_kept(folder, chosen->name))
        return true;
    table rows;
    bool ok = survey_card(&rows, chosen, measured, stderr, error) &&
              output_file(path.text, NULL, 0, write_table, &rows, error);
    if (ok)
        fprintf(stderr, "warpfit: wrote %s, %zu points\n", path.text, rows.rows.count);
    free(rows.rows.items);
    return ok;
}

static bool is_wanted(const benchmark *candidate, const word_list *names) {
    for (size_t i = 0; i < names->count; i++)
        if (strcasecmp(names->items[i], candidate->name) == 0)
            return true;
    return names->count == 0;
}

static void warn_if_shared(const card_facts *facts) {
    if (facts->is_mig_slice)
        fprintf(stderr,
                "warpfit: %s is a MIG slice. The tables will describe its share of the SMs, L2 and DRAM, not "
                "the whole card; watts are those of the whole card.\n",
                facts->name);
    if (facts->uses_mps)
        fprintf(stderr,
                "warpfit: %s is shared through MPS. Other programs can slow the benchmarks unnoticed, and "
                "some SMs may be withheld; stop MPS to measure the card alone.\n",
                facts->name);
}

static bool run(const arguments *given, wf_error *error) {
    if (!given->output)
        return fail_usage(&measure_command, "give -o", error);
    bool wants_power = false;
    for (size_t i = 0; i < given->words.count; i++) {
        if (strcasecmp(given->words.items[i], "power") == 0)
            wants_power = true;
        else if (!benchmark_find(given->words.items[i], error))
            return false;
    }
    double stretch_seconds = 1;
    if (given->settle &&
        !(wf_parse_number(given->settle, &stretch_seconds) && stretch_seconds >= 0 && stretch_seconds <= 60))
        return wf_fail(error, WF_BAD_INPUT, "--settle is \"%s\", which is not 0 to 60 seconds",
                       given->settle);
    card measured;
    bool ok =
        card_open(&measured, given->device, error) && claim_folder(given->output, &measured.facts, error);
    if (ok)
        warn_if_shared(&measured.facts);
    for (const benchmark *const *next = all_benchmarks; ok && *next; next++)
        ok = !is_wanted(*next, &given->words) || measure_table(&measured, *next, given->output, error);
    ok = ok && (!wants_power || measure_power(&measured, stretch_seconds, given->output, error));
    card_close(&measured);
    return ok;
}

const command measure_command = {
    "measure",
    "-o DIR [NAME...] [--device N]",
    "Runs the benchmarks, or those named, on a real GPU, and writes tables for `warpfit fit`.\n"
    "It needs only the driver, and changes no setting of the card. Tables that are in DIR are kept.\n"
    "The name power measures watts for `warpfit power fit`; it is left out unless it is named.",
    "odT",
    .run = run,
    .first_words = "power",
    .takes_benchmarks = true,
};
