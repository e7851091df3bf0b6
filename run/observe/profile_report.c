#include "run/observe/profile_report.h"

#include "calibrate/outputs.h"
#include "calibrate/tables/sheet.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

uint64_t cycles_of(const wf_line_tally *tally) {
    uint64_t sum = 0;
    for (wf_cycle_use use = 0; use < WF_USE_COUNT; use++)
        sum += tally->cycles[use];
    return sum;
}

static int compare_costs(const void *left, const void *right) {
    const wf_line_tally *first = &((const wf_profile_line *)left)->tally,
                        *second = &((const wf_profile_line *)right)->tally;
    uint64_t keys[][2] = {{cycles_of(first), cycles_of(second)},
                          {first->counts[WF_LINE_EXECUTIONS], second->counts[WF_LINE_EXECUTIONS]},
                          {second->line, first->line}};
    for (size_t i = 0; i < WF_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? 1 : -1;
    return 0;
}

static bool add_to_group(line_list *groups, const char *name, size_t length, const wf_line_tally *tally) {
    wf_profile_line added = {0};
    snprintf(added.text.text, sizeof added.text.text, "%.*s", (int)length, name);
    size_t index = groups->count;
    while (index > 0 && strcmp(groups->items[index - 1].text.text, added.text.text) != 0)
        index--;
    if (length == 0 || (index == 0 && !(index = WF_PUSH(*groups, added) ? groups->count : 0)))
        return length == 0;
    wf_tally_add(&groups->items[index - 1].tally, tally);
    return true;
}

typedef struct {
    profile_report report;
    bool has_failed;
} report_builder;

static void add_line_to_report(void *state, const wf_profile_line *line) {
    report_builder *self = state;
    const wf_line_tally *tally = &line->tally;
    const char *opcode = wf_opcode_in(line->text.text),
               *names[GROUPINGS] = {tally->unit, opcode, tally->space, line->source.text};
    wf_tally_add(&self->report.total, tally);
    if (!tally->line)
        return;
    self->has_failed |= !WF_PUSH(self->report.lines, *line);
    for (grouping by = 0; by < GROUPINGS; by++)
        self->has_failed |= !add_to_group(&self->report.groups[by], names[by],
                                          strcspn(names[by], by == BY_OPCODE ? " ;" : ""), tally);
}

static void write_tally_names(FILE *out) {
    for (wf_line_count kind = 0; kind < WF_LINE_COUNT_KINDS; kind++)
        fprintf(out, ",%s", wf_choice_name(WF_LINE_COUNT_NAMES, kind).text);
    for (wf_cycle_use use = 0; use < WF_USE_IDLE; use++)
        fprintf(out, ",%s", wf_choice_name(WF_USE_NAMES, use).text);
    fputc('\n', out);
}

static void write_tally(FILE *out, const wf_line_tally *tally) {
    for (wf_line_count kind = 0; kind < WF_LINE_COUNT_KINDS; kind++)
        fprintf(out, ",%" PRIu64, tally->counts[kind]);
    for (wf_cycle_use use = 0; use < WF_USE_IDLE; use++)
        fprintf(out, ",%" PRIu64, tally->cycles[use]);
    fputc('\n', out);
}

static bool write_cycles(FILE *out, const void *report, wf_error *error) {
    (void)error;
    const wf_line_tally *total = &((const profile_report *)report)->total;
    fputs("use,scheduler_cycles,percent\n", out);
    for (wf_cycle_use use = 0; use < WF_USE_COUNT; use++)
        fprintf(out, "%s,%" PRIu64 ",%.3f\n", wf_choice_name(WF_USE_NAMES, use).text, total->cycles[use],
                100.0 * (double)total->cycles[use] / (double)WF_MAX(cycles_of(total), 1));
    return true;
}

static bool write_lines(FILE *out, const void *report, wf_error *error) {
    (void)error;
    const line_list *lines = &((const profile_report *)report)->lines;
    fputs("line,kernel,file,source,text", out);
    write_tally_names(out);
    for (const wf_profile_line *line = lines->items; line < lines->items + lines->count; line++) {
        const char *texts[] = {line->kernel, line->file.text, line->source.text, line->text.text};
        fprintf(out, "%u", line->tally.line);
        for (size_t i = 0; i < WF_COUNT(texts); i++) {
            fputc(',', out);
            sheet_write_text(out, texts[i]);
        }
        write_tally(out, &line->tally);
    }
    return true;
}

static void write_groups(FILE *out, const char *before, const line_list *groups) {
    for (size_t i = 0; i < groups->count; i++) {
        fputs(before, out);
        sheet_write_text(out, groups->items[i].text.text);
        write_tally(out, &groups->items[i].tally);
    }
}

static bool write_source_lines(FILE *out, const void *report, wf_error *error) {
    (void)error;
    fputs("source", out);
    write_tally_names(out);
    write_groups(out, "", &((const profile_report *)report)->groups[BY_SOURCE]);
    return true;
}

static bool write_instructions(FILE *out, const void *report, wf_error *error) {
    (void)error;
    static const char *const names[BY_SOURCE] = {"class,", "opcode,", "space,"};
    fputs("by,name", out);
    write_tally_names(out);
    for (grouping by = 0; by < BY_SOURCE; by++)
        write_groups(out, names[by], &((const profile_report *)report)->groups[by]);
    return true;
}

static bool read_report(report_builder *self, const char *lines_path) {
    FILE *in = fopen(lines_path, "rb");
    wf_profile merged = {0};
    bool ok = in;
    for (wf_profile_line line; ok && fread(&line, sizeof line, 1, in) == 1;)
        ok = wf_profile_add(&merged, &line);
    if (in)
        fclose(in);
    wf_profile_visit(&merged, add_line_to_report, self);
    wf_profile_release(&merged);
    return ok && !self->has_failed;
}

bool write_profile(const char *lines_path, const char *folder, const char *gpu_name, char *const *inputs,
                   size_t input_count, wf_error *error) {
    report_builder self = {.report.gpu_name = gpu_name};
    profile_report *report = &self.report;
    bool ok = read_report(&self, lines_path) || wf_fail_memory(error);
    line_list *lists[] = {&report->lines, report->groups, report->groups + 1, report->groups + 2,
                          report->groups + 3};
    for (size_t i = 0; i < WF_COUNT(lists); i++)
        if (lists[i]->count)
            qsort(lists[i]->items, lists[i]->count, sizeof(wf_profile_line), compare_costs);
    const planned_output files[] = {
        {"cycles.csv", write_cycles, report, true},
        {"ptx-lines.csv", write_lines, report, true},
        {"source-lines.csv", write_source_lines, report, true},
        {"instructions.csv", write_instructions, report, true},
        {"profile.html", write_profile_page, report, true},
    };
    ok = ok && output_folder(folder, files, WF_COUNT(files), inputs, input_count, error);
    for (size_t i = 0; i < WF_COUNT(lists); i++)
        free(lists[i]->items);
    return ok;
}
