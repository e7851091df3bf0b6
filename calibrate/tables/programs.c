#include "calibrate/tables/programs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PROGRAM_ROW_LIMIT = 10000 };

static const field fields[] = {
    {"row", FIELD_POINT, NULL, NAN, 0, PROGRAM_ROW_LIMIT, false, "measured cycles"}};

const benchmark kernels_benchmark = {
    .name = "kernels",
    .help = "Cycles of your own kernels",
    .result = "cycles",
    .fields = fields,
    .field_count = WF_COUNT(fields),
};

bool is_program_column(const char *name) {
    return strcmp(name, "command") == 0;
}

bool lists_programs(const sheet *cells) {
    for (size_t i = 0; i < cells->header.cells.count; i++)
        if (is_benchmark_column(cells->header.cells.items[i]) && sheet_column(cells, "cycles") == NO_COLUMN)
            return false;
    return sheet_column(cells, "command") != NO_COLUMN;
}

static bool read_launch(const sheet *cells, const sheet_row *row, unsigned *launch, wf_error *error) {
    size_t column = sheet_column(cells, "launch");
    double number = 0;
    if (*sheet_cell(row, column) && !sheet_read_amount(cells, row, column, false, &number, error))
        return false;
    *launch = (unsigned)fmin(number, UINT32_MAX);
    return *launch == number ||
           wf_fail(error, WF_BAD_INPUT, "launch is %g, which is not a whole number from 1", number);
}

static bool read_row(program_list *self, table *rows, const sheet *cells, const sheet_row *row,
                     wf_error *error) {
    const char *command = sheet_cell(row, sheet_column(cells, "command"));
    table_row next = {.point = {{(double)self->count}}, .stddev = NAN, .line = row->line};
    program_row added = {.path = cells->path, .line = row->line};
    if (!sheet_check_width(cells, row, error) || !read_launch(cells, row, &added.launch, error) ||
        !sheet_read_amount(cells, row, sheet_column(cells, "cycles"), false, &next.result, error))
        return false;
    if (*command == '\0')
        return wf_fail(error, WF_BAD_INPUT, "command has no value");
    if (self->count == PROGRAM_ROW_LIMIT)
        return wf_fail(error, WF_BAD_INPUT, "there are more kernels than the limit of %d", PROGRAM_ROW_LIMIT);
    if (!WF_PUSH(*self, added))
        return wf_fail_memory(error);
    program_row *kept = &self->items[self->count - 1];
    kept->command = strdup(command);
    kept->kernel = strdup(sheet_cell(row, sheet_column(cells, "kernel")));
    return (kept->command && kept->kernel && WF_PUSH(rows->rows, next)) || wf_fail_memory(error);
}

bool programs_from_sheet(program_list *self, table *rows, const sheet *cells, wf_error *error) {
    *rows = (table){.benchmark = &kernels_benchmark, .has_results = true};
    if (sheet_column(cells, "kernel") == NO_COLUMN || sheet_column(cells, "cycles") == NO_COLUMN)
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: a table of kernels needs the columns command, kernel and cycles", cells->path,
                       cells->header.line);
    if (!sheet_check_single(cells, "command|kernel|cycles|launch", error))
        return false;
    snprintf(rows->source, sizeof rows->source, "%s", sheet_note_of(cells, "source"));
    for (const sheet_row *row = cells->rows.items; row < cells->rows.items + cells->rows.count; row++)
        if (!read_row(self, rows, cells, row, error))
            return wf_fail_at(error, "%s:%u: ", cells->path, row->line);
    return rows->rows.count > 0 || wf_fail(error, WF_BAD_INPUT, "%s:%u: there is a header, but no rows",
                                           cells->path, cells->header.line);
}

void programs_release(program_list *self) {
    for (size_t i = 0; i < self->count; i++) {
        free(self->items[i].command);
        free(self->items[i].kernel);
    }
    free(self->items);
}
