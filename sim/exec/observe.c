#include "exec/observe.h"

#include <inttypes.h>

static const char *const space_names[] = {"global", "shared", "local", "const", "param"};
static const char *const unit_names[UNIT_COUNT] = {"control", "integer", "fp32",   "fp64",  "special",
                                                   "fp16",    "tensor",  "memory", "memory"};

wf_place place_of(const warp *one, const instruction *next) {
    const block *owner = one->block;
    const launch *running = owner->launch;
    uint64_t number =
        ((uint64_t)owner->index[2] * running->grid[1] + owner->index[1]) * running->grid[0] + owner->index[0];
    return (wf_place){
        running->kernel, running->serial, *owner->clock, number,
        owner->sm_index, one->slot,       one->index,    (uint32_t)(next - running->kernel->code.items),
        next->line};
}

/* Returns the space of the first lane. An address that faults is left to the access itself. */
static const char *observe_addresses(const warp *one, const instruction *access, lane_mask lanes,
                                     wf_place at) {
    static const char *const kinds[] = {
        [KIND_LOAD] = "load", [KIND_STORE] = "store", [KIND_ATOMIC] = "atomic", [KIND_COPY] = "copy"};
    const wf_observer *observer = observer_of(one);
    const char *first_space = "";
    address_group group;
    ptx_space space = SPACE_GLOBAL;
    wf_error unused;
    for (; lanes && access_group(one, access, lanes, &group, &space, &unused); lanes &= ~group.lanes) {
        wf_access_event event = {
            at, group.lanes, access_bytes(access), kinds[access->kind], space_names[space], {0}};
        FOR_EACH_BIT (lane, group.lanes)
            event.addresses[lane] =
                (space == SPACE_GLOBAL || space == SPACE_CONST ? (uint64_t)group.high << 32 : 0) |
                group.low[lane];
        if (observer->access)
            observer->access(observer->context, &event);
        first_space = *first_space ? first_space : event.space;
    }
    return first_space;
}

wf_instruction_event observe_start(const warp *one, const instruction *next, lane_mask lanes) {
    wf_instruction_event event = {.at = place_of(one, next),
                                  .lanes = lanes,
                                  .ptx_instructions = next->weight,
                                  .unit = next->cost == COST_FREE ? "folded"
                                                                  : unit_names[cost_of(next->cost).unit],
                                  .space = next->kind == KIND_TEXTURE ? "texture" : "",
                                  .has_diverged = next->kind == KIND_BRANCH && lanes && lanes != one->active};
    if (next->kind >= KIND_LOAD && next->kind <= KIND_COPY && next->cost != COST_FREE)
        event.space = observe_addresses(one, next, lanes, event.at);
    return event;
}

void observe_end(const warp *one, const instruction *next, wf_instruction_event *event, bool has_results) {
    const wf_observer *observer = observer_of(one);
    event->result_bits = next->width == WIDTH_PREDICATE ? 1 : next->width == WIDTH_64 ? 64 : 32;
    has_results &=
        next->kind == KIND_WARP_SYNC ? !(one->synchronizing & event->lanes) : next->kind <= KIND_TEXTURE;
    for (unsigned i = 0; has_results && i < MAX_DESTS && next->dest[i] != NO_OPERAND; i++)
        event->results[event->result_count++] = warp_register(one, next->dest[i]);
    if (observer->instruction)
        observer->instruction(observer->context, event);
}

void observe_texels(const warp *one, const instruction *fetch, lane_mask lanes,
                    const texture_footprint *read) {
    const wf_observer *observer = observer_of(one);
    if (!observer->access || !lanes)
        return;
    wf_access_event event = {place_of(one, fetch), 0, read->texel_bytes, "texture", "texture", {0}};
    FOR_EACH_BIT (lane, lanes)
        event.lanes |= (lane_mask)((event.addresses[lane] = read->texels[lane]) != 0) << lane;
    observer->access(observer->context, &event);
}

uint64_t observe_poll(const device_state *device, wf_poll state, wf_error *error) {
    const wf_observer *observer = &device->options.observer;
    state.warp_instructions += device->ended_instructions;
    uint64_t next_cycle = observer->poll ? observer->poll(observer->context, &state) : WF_FOREVER;
    if (next_cycle == 0)
        wf_error_set(error, WF_STOPPED, "stopped at its limit, after %" PRIu64 " warp instructions",
                     state.warp_instructions);
    return next_cycle;
}
