/* A label such as "btree_k2" names a benchmark loosely, and a kernel only by a number that no file explains.
 */
#include "calibrate/import/accelwattch.h"

#include "calibrate/power/table.h"
#include "calibrate/tables/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LABEL_LIMIT = 2000 };

static bool is_known_column(const char *name) {
    return wf_choice_index("benchmark|mean_hw_power|label", name) >= 0;
}

static const char *cell_of(const sheet *cells, const sheet_row *row, const char *column) {
    return sheet_cell(row, sheet_column(cells, column));
}

static const char *label_of(const sheet_row *labelled) {
    return sheet_cell(labelled, 0);
}

/* The length of a name without any "_k2" at its end. */
static size_t stem_length(const char *name) {
    const char *suffix = strrchr(name, '_');
    bool is_numbered = suffix && tolower((unsigned char)suffix[1]) == 'k' && suffix[2] &&
                       !suffix[2 + strspn(suffix + 2, "0123456789")];
    return is_numbered ? (size_t)(suffix - name) : strlen(name);
}

static bool is_significant(char byte) {
    return isalnum((unsigned char)byte) || byte & 0x80;
}

/* Only letters and digits count, and the benchmark's name may go on. */
static bool names_benchmark(const char *label, const char *name) {
    const char *label_end = label + stem_length(label), *number = name + stem_length(name);
    if (*number && strcasecmp(number, label_end) != 0)
        return false;
    for (; label < label_end; label++) {
        while (*name && !is_significant(*name))
            name++;
        if (is_significant(*label) &&
            (!*name || tolower((unsigned char)*label) != tolower((unsigned char)*name++)))
            return false;
    }
    return true;
}

static bool may_join(const accelwattch_import *self, const char *label, const sheet_row *counted) {
    const char *name = cell_of(&self->counters, counted, "benchmark");
    for (size_t i = 0; i < self->join.rows.count; i++) {
        const sheet_row *told = &self->join.rows.items[i];
        const char *told_name = cell_of(&self->join, told, "benchmark");
        if (strcasecmp(cell_of(&self->join, told, "label"), label) == 0)
            return (*told_name ? strcasecmp(told_name, name) == 0 : names_benchmark(label, name)) &&
                   strstr(cell_of(&self->counters, counted, "kernel"), cell_of(&self->join, told, "kernel"));
    }
    return names_benchmark(label, name);
}

static bool fail_ambiguous(const accelwattch_import *self, const char *label, const sheet_row *first,
                           const sheet_row *second, wf_error *error) {
    return wf_fail(error, WF_BAD_INPUT,
                   "%s could be %.200s (%s:%u) or %.200s (line %u); give --join a table with the columns "
                   "label and kernel, where a part of the name will do",
                   label, cell_of(&self->counters, first, "kernel"), self->counters.path, first->line,
                   cell_of(&self->counters, second, "kernel"), second->line);
}

static bool join_row(accelwattch_import *self, const sheet_row *labelled, FILE *warnings, wf_error *error) {
    const char *label = label_of(labelled);
    joined_row next = {.labelled = labelled};
    if (!sheet_read_amount(&self->watts, labelled, sheet_column(&self->watts, "mean_hw_power"), false,
                           &next.watts, error))
        return false;
    if (*label == '\0')
        return wf_fail(error, WF_BAD_INPUT, "the row has no label");
    for (const sheet_row *row = self->counters.rows.items;
         row < self->counters.rows.items + self->counters.rows.count; row++) {
        if (!may_join(self, label, row))
            continue;
        if (next.counted)
            return fail_ambiguous(self, label, next.counted, row, error);
        next.counted = row;
    }
    for (size_t i = 0; next.counted && i < self->rows.count; i++)
        if (self->rows.items[i].counted == next.counted)
            return wf_fail(error, WF_BAD_INPUT, "%s and %s could both be %s:%u; say which with --join",
                           label_of(self->rows.items[i].labelled), label, self->counters.path,
                           next.counted->line);
    if (!next.counted)
        fprintf(warnings, "warpfit: %s:%u: %s has no counters, and was left out\n", self->watts.path,
                labelled->line, label);
    return !next.counted || WF_PUSH(self->rows, next) || wf_fail_memory(error);
}

/* Its counts are then known to be sound. */
static bool is_power_table(const char *path, wf_error *error) {
    wf_params any_gpu;
    wf_params_init(&any_gpu);
    any_gpu.gpu_sm_count = (uint32_t)wf_param_table[WF_P_gpu_sm_count].max;
    power_table trial = {.gpu = &any_gpu};
    bool ok = power_table_read(&trial, path, error);
    power_table_release(&trial);
    return ok;
}

static bool has_column(const sheet *cells, const char *name, const char *what, wf_error *error) {
    return (sheet_column(cells, name) != NO_COLUMN ||
            wf_fail(error, WF_BAD_INPUT, "%s:%u: %s needs the column %s", cells->path,
                    WF_MAX(cells->header.line, 1), what, name)) &&
           (cells->rows.count <= LABEL_LIMIT ||
            wf_fail(error, WF_BAD_INPUT, "%s: there are more rows than the limit of %d", cells->path,
                    LABEL_LIMIT));
}

bool accelwattch_read(accelwattch_import *self, char *const paths[2], const char *join_path, FILE *warnings,
                      wf_error *error) {
    if (!sheet_read(&self->counters, paths[0], is_known_column, error) ||
        !sheet_read(&self->watts, paths[1], is_known_column, error))
        return false;
    if (sheet_column(&self->counters, "mean_hw_power") != NO_COLUMN) {
        sheet swapped = self->watts;
        self->watts = self->counters;
        self->counters = swapped;
    }
    if (!has_column(&self->counters, "benchmark", "AccelWattch's hw_perf.csv", error) ||
        !has_column(&self->watts, "mean_hw_power", "AccelWattch's file of watts", error) ||
        !is_power_table(self->counters.path, error) ||
        (join_path && !(sheet_read(&self->join, join_path, is_known_column, error) &&
                        has_column(&self->join, "label", "--join", error) &&
                        has_column(&self->join, "kernel", "--join", error))))
        return false;
    for (const sheet_row *row = self->watts.rows.items; row < self->watts.rows.items + self->watts.rows.count;
         row++)
        if (!join_row(self, row, warnings, error))
            return wf_fail_at(error, "%s:%u: ", self->watts.path, row->line);
    return self->rows.count > 0 || wf_fail(error, WF_BAD_INPUT, "no label of %s names a benchmark of %s",
                                           self->watts.path, self->counters.path);
}

void accelwattch_release(accelwattch_import *self) {
    sheet_release(&self->counters);
    sheet_release(&self->watts);
    sheet_release(&self->join);
    free(self->rows.items);
}

static bool is_copied(const char *name) {
    power_column found;
    return *name && power_column_find(name, &found, NULL) && found.kind > HOLDS_WATTS;
}

bool write_accelwattch_table(FILE *out, const void *subject, wf_error *error) {
    const accelwattch_import *self = subject;
    const sheet_row *header = &self->counters.header;
    write_source_line(ACCELWATTCH_SOURCE, out);
    fputs("workload,kernel,watts", out);
    for (size_t column = 0; column < header->cells.count; column++)
        if (is_copied(sheet_cell(header, column)))
            fprintf(out, ",%s", sheet_cell(header, column));
    for (const joined_row *next = self->rows.items; next < self->rows.items + self->rows.count; next++) {
        const char *label = label_of(next->labelled);
        char workload[256];
        snprintf(workload, sizeof workload, "%.*s", (int)stem_length(label), label);
        fputc('\n', out);
        sheet_write_text(out, workload);
        fputc(',', out);
        sheet_write_text(out, label);
        fprintf(out, ",%.10g", next->watts);
        for (size_t column = 0; column < header->cells.count; column++) {
            double value = 0;
            if (!is_copied(sheet_cell(header, column)))
                continue;
            if (!sheet_read_number(&self->counters, next->counted, column, &value, error))
                return false;
            fprintf(out, ",%.12g", value);
        }
    }
    fputc('\n', out);
    return true;
}
