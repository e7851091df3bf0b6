#include "calibrate/tables/table.h"

#include <ctype.h>
#include <string.h>

wf_short_text field_format(const field *which, double value) {
    if (which->choices)
        return wf_choice_name(which->choices, (unsigned)value);
    wf_short_text result;
    snprintf(result.text, sizeof result.text, "%.15g", value);
    return result;
}

bool field_varies(const table *self, size_t index) {
    for (size_t i = 1; i < self->rows.count; i++)
        if (self->rows.items[i].point.values[index] != self->rows.items[0].point.values[index])
            return true;
    return false;
}

void table_mark_simulated(table *self, const char *gpu_name) {
    snprintf(self->source, sizeof self->source, "simulated by WarpFit on %s (not measured)", gpu_name);
}

bool is_measured_source(const char *source) {
    return !strcasestr(source, "not measured") && !strcasestr(source, "simulated") &&
           !strcasestr(source, "computed");
}

/* With no separator in it, the line stays one cell in a spreadsheet, and no part of it starts a formula. */
void write_source_line(const char *source, FILE *out) {
    fputs("# source: ", out);
    for (; *source; source++)
        fputc(iscntrl((unsigned char)*source) || strchr(",;|", *source) ? ' ' : *source, out);
    fputc('\n', out);
}

void table_write(const table *self, FILE *out) {
    const benchmark *owner = self->benchmark;
    bool in_columns[FIELD_LIMIT] = {0};
    if (*self->source)
        write_source_line(self->source, out);
    if (self->repeats)
        fprintf(out, "# repeats: %u\n", self->repeats);
    if (self->clock_mhz > 0)
        fprintf(out, "# core_clock_mhz: %.0f\n", self->clock_mhz);
    for (size_t i = 0; i < owner->field_count; i++) {
        in_columns[i] = owner->fields[i].role == FIELD_POINT || field_varies(self, i);
        if (!in_columns[i] && self->rows.count > 0)
            fprintf(out, "# %s: %s\n", owner->fields[i].name,
                    field_format(&owner->fields[i], self->rows.items[0].point.values[i]).text);
    }
    for (size_t i = 0; i < owner->field_count; i++)
        if (in_columns[i])
            fprintf(out, "%s,", owner->fields[i].name);
    fprintf(out, "%s%s\n", owner->result, self->repeats > 1 ? ",stddev,min,max" : "");
    for (const table_row *row = self->rows.items; row < self->rows.items + self->rows.count; row++) {
        for (size_t i = 0; i < owner->field_count; i++)
            if (in_columns[i])
                fprintf(out, "%s,", field_format(&owner->fields[i], row->point.values[i]).text);
        fprintf(out, "%.6g", row->result);
        if (self->repeats > 1)
            fprintf(out, ",%.3g,%.6g,%.6g", row->stddev, row->least, row->most);
        fputc('\n', out);
    }
}
