#include "run/sweep/grid.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool parse_value(wf_param param, char *text, double *value, wf_error *error) {
    wf_params holder = {0};
    bool ok = wf_param_parse(&holder, param, wf_trim(text), error);
    *value = wf_param_get(&holder, param);
    return ok;
}

static bool fail_too_large(wf_error *error) {
    return wf_fail(error, WF_BAD_INPUT, "the grid has more than the limit of %d configs", SWEEP_RUN_LIMIT);
}

/* A value that rounds to the one before it is dropped. */
static bool add_value(grid_axis *axis, double value, wf_error *error) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.10g",
             wf_param_table[axis->param].type == WF_TYPE_REAL ? value : round(value));
    value = strtod(digits, NULL);
    if (axis->values.count == SWEEP_RUN_LIMIT)
        return fail_too_large(error);
    return (axis->values.count && axis->values.items[axis->values.count - 1] == value) ||
           WF_PUSH(axis->values, value) || wf_fail_memory(error);
}

static bool add_item(grid_axis *axis, char *text, wf_error *error) {
    char *first_text = strsep(&text, ":"), *last_text = strsep(&text, ":");
    const char *step_text = text ? wf_trim(text) : "1";
    double first = 0, last = 0, step = 0;
    if (!parse_value(axis->param, first_text, &first, error) ||
        !parse_value(axis->param, last_text ? last_text : first_text, &last, error))
        return false;
    bool multiplies = tolower((unsigned char)*step_text) == 'x';
    if (!wf_parse_bytes(step_text + multiplies, &step) || step <= multiplies || last < first ||
        (multiplies && first == 0))
        return wf_fail(error, WF_BAD_INPUT,
                       "a range of %s does not rise from its first value to its last; write it as 10:40, "
                       "10:40:5 or 10:40:x2",
                       wf_param_table[axis->param].key);
    double steps = floor((multiplies ? log(last / first) / log(step) : (last - first) / step) + 1e-9);
    if (steps >= SWEEP_RUN_LIMIT)
        return fail_too_large(error);
    for (unsigned i = 0; i <= (unsigned)steps; i++)
        if (!add_value(axis, fmin(multiplies ? first * pow(step, i) : first + step * i, last), error))
            return false;
    return true;
}

static bool add_axis(grid *self, char *key, char *values, wf_error *error) {
    wf_param param = 0;
    if (!wf_param_find(wf_trim(key), &param, error))
        return false;
    if (wf_param_table[param].type == WF_TYPE_LIST)
        return wf_param_parse(&self->base, param, wf_trim(values), error);
    for (size_t i = 0; i < self->axes.count; i++)
        if (self->axes.items[i].param == param)
            return wf_fail(error, WF_BAD_INPUT, "%s is given twice; put commas between its values",
                           wf_param_table[param].key);
    if (!WF_PUSH(self->axes, (grid_axis){.param = param}))
        return wf_fail_memory(error);
    while (values)
        if (!add_item(&self->axes.items[self->axes.count - 1], strsep(&values, ","), error))
            return false;
    return grid_size(self) <= SWEEP_RUN_LIMIT || fail_too_large(error);
}

bool grid_add(grid *self, const char *assignment, wf_error *error) {
    char *copy = strdup(assignment), *values = copy, *key = strsep(&values, "=");
    bool ok = (copy || wf_fail_memory(error)) &&
              (values ||
               wf_fail(error, WF_BAD_INPUT, "\"%.200s\" is not of the form KEY=VALUE,VALUE", assignment)) &&
              add_axis(self, key, values, error);
    free(copy);
    return ok;
}

void grid_release(grid *self) {
    for (size_t i = 0; i < self->axes.count; i++)
        free(self->axes.items[i].values.items);
    free(self->axes.items);
}

size_t grid_size(const grid *self) {
    size_t size = 1;
    for (size_t i = 0; i < self->axes.count; i++)
        size *= self->axes.items[i].values.count;
    return size;
}

static size_t place_on_axis(const grid *self, size_t config, size_t axis) {
    for (size_t later = axis + 1; later < self->axes.count; later++)
        config /= self->axes.items[later].values.count;
    return config % self->axes.items[axis].values.count;
}

wf_params grid_params(const grid *self, size_t config) {
    wf_params params = self->base;
    for (size_t i = 0; i < self->axes.count; i++)
        wf_param_put(&params, self->axes.items[i].param,
                     self->axes.items[i].values.items[place_on_axis(self, config, i)]);
    return params;
}

grid_text grid_describe(const grid *self, size_t config, const grid_axis *left_out) {
    grid_text described = {""};
    wf_params params = grid_params(self, config);
    for (const grid_axis *axis = self->axes.items; axis < self->axes.items + self->axes.count; axis++) {
        const wf_param_info *info = &wf_param_table[axis->param];
        size_t used = strlen(described.text);
        if (axis != left_out && axis->values.count > 1)
            snprintf(described.text + used, sizeof described.text - used, "%s%s=%s", used ? ", " : "",
                     info->key,
                     wf_param_is_size(info) ? wf_format_bytes(wf_param_get(&params, axis->param)).text
                                            : wf_param_format(&params, axis->param).text);
    }
    return described;
}

bool grid_check(const grid *self, wf_error *error) {
    for (size_t config = 0; config < grid_size(self); config++) {
        wf_params params = grid_params(self, config);
        if (!wf_params_check(&params, error))
            return false;
    }
    return true;
}
