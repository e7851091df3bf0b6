#include "calibrate/power/design.h"

#include <math.h>
#include <stdlib.h>

enum { KNEES = 5 };
static const double RISES_PER_GHZ[] = {0.2, 0.4, 0.55, 0.7, 1, 1.5};
static const double MEMORY_RISES[] = {0, 0.1, 0.2, 0.3}; /* over the table's whole range */
static const double LEAST_CLOCK_RANGE = 1.1;

static void find_ranges(power_design *self) {
    wf_params *gpu = &self->gpu;
    double least_volts = INFINITY;
    gpu->power_least_mhz = gpu->power_least_memory_mhz = INFINITY;
    FOR_EACH_POWER_ROW (row, self->table) {
        gpu->power_least_mhz = fmin(gpu->power_least_mhz, row->done.core_mhz);
        gpu->power_most_mhz = fmax(gpu->power_most_mhz, row->done.core_mhz);
        gpu->power_least_memory_mhz = fmin(gpu->power_least_memory_mhz, row->done.memory_mhz);
        gpu->power_most_memory_mhz = fmax(gpu->power_most_memory_mhz, row->done.memory_mhz);
        least_volts = fmin(least_volts, row->done.volts);
    }
    if (self->table->has.volts)
        wf_param_put(gpu, WF_P_power_flat_volts, least_volts);
}

/* Two clocks show a slope, but not how much of it is the voltage's. */
static bool has_three_clocks(const power_table *table, bool of_memory, double least_mhz, double most_mhz) {
    double margin_mhz = (most_mhz - least_mhz) / 20;
    FOR_EACH_POWER_ROW (row, table) {
        double mhz = of_memory ? row->done.memory_mhz : row->done.core_mhz;
        if (mhz > least_mhz + margin_mhz && mhz < most_mhz - margin_mhz)
            return most_mhz > LEAST_CLOCK_RANGE * least_mhz;
    }
    return false;
}

/* Where volts are given, the curve only has to follow them, for simulations. */
static voltage_curves curve_through_volts(const power_design *self) {
    voltage_curves best = {0};
    double least = INFINITY, range_mhz = self->gpu.power_most_mhz - self->gpu.power_least_mhz;
    for (unsigned knee = 0; knee < 4 * KNEES && range_mhz > 0; knee++) {
        double knee_mhz = self->gpu.power_least_mhz + range_mhz * knee / (4 * KNEES), across = 0, squares = 0;
        FOR_EACH_POWER_ROW (row, self->table) {
            double above_ghz = fmax(row->done.core_mhz - knee_mhz, 0) / 1000;
            across += above_ghz * (row->done.volts / self->gpu.power_flat_volts - 1);
            squares += above_ghz * above_ghz;
        }
        if (-across * across / squares < least)
            best = (voltage_curves){.knee_mhz = knee_mhz, .rise_per_ghz = across / squares};
        least = fmin(least, -across * across / squares);
    }
    return best;
}

static void list_curves(power_design *self) {
    const wf_params *gpu = &self->gpu;
    bool is_given = self->table->has.volts;
    self->has_core_curve =
        is_given ? gpu->power_most_mhz > gpu->power_least_mhz
                 : has_three_clocks(self->table, false, gpu->power_least_mhz, gpu->power_most_mhz);
    self->has_memory_curve =
        has_three_clocks(self->table, true, gpu->power_least_memory_mhz, gpu->power_most_memory_mhz);
    voltage_curves first = is_given ? curve_through_volts(self) : (voltage_curves){0};
    for (size_t m = 0; m < (self->has_memory_curve ? WF_COUNT(MEMORY_RISES) : 1); m++) {
        first.memory_rise_per_ghz =
            m ? MEMORY_RISES[m] * 1000 / (gpu->power_most_memory_mhz - gpu->power_least_memory_mhz) : 0;
        self->curves[self->curve_count++] = first;
        for (unsigned knee = 0; knee < KNEES && self->has_core_curve && !is_given; knee++)
            for (size_t r = 0; r < WF_COUNT(RISES_PER_GHZ); r++)
                self->curves[self->curve_count++] = (voltage_curves){
                    round(gpu->power_least_mhz + (gpu->power_most_mhz - gpu->power_least_mhz) * knee / KNEES),
                    RISES_PER_GHZ[r], first.memory_rise_per_ghz};
    }
}

wf_params design_gpu_with(const power_design *self, size_t curve) {
    wf_params gpu = self->gpu;
    const voltage_curves *own = &self->curves[curve];
    wf_param_put(&gpu, WF_P_power_knee_mhz, own->knee_mhz);
    wf_param_put(&gpu, WF_P_power_rise_per_ghz, own->rise_per_ghz);
    wf_param_put(&gpu, WF_P_power_memory_knee_mhz,
                 own->memory_rise_per_ghz > 0 ? gpu.power_least_memory_mhz : 0);
    wf_param_put(&gpu, WF_P_power_memory_rise_per_ghz, own->memory_rise_per_ghz);
    return gpu;
}

static void features_of(const power_design *self, const wf_params *gpu, const power_row *row,
                        double *features) {
    double per_term[WF_TERM_COUNT];
    wf_watts_per_term(gpu, &row->done, per_term);
    for (size_t i = 0; i <= NO_FEATURE; i++)
        features[i] = 0;
    for (size_t term = 0; term < WF_TERM_COUNT; term++)
        features[self->feature_of[term]] += per_term[term] * wf_term_table[term].nominal;
}

/* One feature a component. Idle SMs and all mixes keep their ratios, since a table has few workloads of each.
 */
static void group_by_component(power_design *self) {
    bool lanes_vary = false;
    FOR_EACH_POWER_ROW (row, self->table)
        lanes_vary |= fabs(row->done.lanes - self->table->rows.items[0].done.lanes) > 8;
    for (size_t term = 0; term < WF_TERM_COUNT; term++) {
        wf_component component = wf_term_table[term].component;
        bool is_of_lanes = component == WF_STATIC && (WF_FIRST_TERM + term - wf_mix_param(0)) % 2;
        self->feature_of[term] =
            component == WF_STATIC && !(is_of_lanes && lanes_vary) ? WF_IDLE_SMS : component;
    }
}

/* Features that are proportional in every row become one, and those that are always zero none. */
static void merge_inseparable(power_design *self) {
    wf_params gpu = design_gpu_with(self, self->curve_count - 1);
    double products[WF_COMPONENT_COUNT][WF_COMPONENT_COUNT] = {0}, features[NO_FEATURE + 1];
    FOR_EACH_POWER_ROW (row, self->table) {
        features_of(self, &gpu, row, features);
        for (size_t i = 0; i < WF_COMPONENT_COUNT; i++)
            for (size_t k = 0; k <= i; k++)
                products[i][k] += features[i] * features[k];
    }
    size_t merged[WF_COMPONENT_COUNT];
    for (size_t i = 0; i < WF_COMPONENT_COUNT; i++) {
        size_t twin = 0;
        while (twin < i &&
               !(products[i][twin] > (1 - 1e-10) * sqrt(products[i][i]) * sqrt(products[twin][twin])))
            twin++;
        merged[i] = products[i][i] == 0 ? NO_FEATURE : twin < i ? merged[twin] : self->features++;
        self->fixed = i < WF_FIRST_EVENT ? self->features : self->fixed;
    }
    for (size_t term = 0; term < WF_TERM_COUNT; term++)
        self->feature_of[term] = merged[self->feature_of[term]];
}

power_design design_of(const power_table *table) {
    power_design self = {
        .table = table, .gpu = *table->gpu, .units = WF_MIN(table->workloads.count, TRAINING_LIMIT)};
    for (wf_param param = WF_FIRST_POWER_PARAM; param < WF_PARAM_COUNT; param++)
        wf_param_put(&self.gpu, param, wf_param_table[param].initial);
    find_ranges(&self);
    list_curves(&self);
    group_by_component(&self);
    merge_inseparable(&self);
    return self;
}

double *design_equations(const power_design *self, size_t curve) {
    size_t count = self->features, size = equation_size(count);
    double *equations = calloc(self->units * size, sizeof *equations), rows[TRAINING_LIMIT] = {0};
    if (!equations)
        return NULL;
    wf_params gpu = design_gpu_with(self, curve);
    FOR_EACH_POWER_ROW (row, self->table)
        rows[unit_of(row)]++;
    FOR_EACH_POWER_ROW (row, self->table) {
        double features[NO_FEATURE + 1], *own = equations + unit_of(row) * size;
        features_of(self, &gpu, row, features);
        features[count] = row->watts;
        for (size_t i = 0; i <= count; i++) {
            double factor = features[i] / (row->watts * row->watts * rows[unit_of(row)]);
            for (size_t k = 0; k < count; k++)
                own[i * count + k] += factor * features[k];
        }
    }
    return equations;
}
