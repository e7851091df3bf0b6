#include "ubench/warm_start.h"

#include <stdlib.h>
#include <string.h>

/* A latency of 0 may switch a part off, so that much of it is kept. */
warm_start warm_start_of(const benchmark *owner, const bench_point *point, const wf_params *params) {
    warm_start self = {.benchmark = owner, .point = *point, .params = *params};
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        if (strcmp(wf_param_table[param].unit, "cycles") == 0)
            wf_param_put(&self.params, param, wf_param_get(params, param) != 0);
    return self;
}

void warm_start_release(warm_start *self) {
    for (size_t i = 0; i < self->snapshots.count; i++)
        wf_snapshot_free(self->snapshots.items[i]);
    free(self->snapshots.items);
}

static bool have_same_value(const wf_params *a, const wf_params *b, wf_param param) {
    return wf_param_table[param].type == WF_TYPE_LIST
               ? strcmp(wf_param_format(a, param).text, wf_param_format(b, param).text) == 0
               : wf_param_get(a, param) == wf_param_get(b, param);
}

bool warm_start_stands_for(const warm_start *self, const warm_start *other) {
    bool is_same = self->benchmark == other->benchmark;
    for (size_t i = 0; i < WF_COUNT(self->point.values); i++)
        is_same &= self->point.values[i] == other->point.values[i];
    for (wf_param param = 0; is_same && param < WF_PARAM_COUNT; param++)
        is_same = have_same_value(&self->params, &other->params, param);
    return is_same;
}

void warm_start_warm(warm_start *self, wf_device *device, const wf_walk *walk) {
    if (self->state != WARM_START_RECORDED)
        wf_device_warm(device, walk);
}

void warm_start_announce(warm_start *self, wf_device *device, const wf_walk *loads,
                         uint64_t written_address) {
    if (self->state == WARM_START_RECORDED) {
        wf_device_restore_snapshot(device, self->snapshots.items[self->replayed++]);
        return;
    }
    wf_snapshot *taken = wf_device_take_snapshot(device, loads, written_address);
    if (taken && WF_PUSH(self->snapshots, taken)) {
        self->bytes += wf_snapshot_bytes(taken);
    } else {
        wf_snapshot_free(taken);
        self->state = WARM_START_INCOMPLETE;
    }
}

bool warm_start_finish(warm_start *self) {
    if (self->state == WARM_START_INCOMPLETE || self->snapshots.count == 0)
        return false;
    self->state = WARM_START_RECORDED;
    self->replayed = 0;
    return true;
}
