#include "core/sm.h"

#include <stdlib.h>
#include <string.h>

sm *sm_create(const wf_params *params, uint32_t index) {
    sm *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->params = params;
    self->line_ticks = ticks_of(LINE_BYTES / params->l1d_bytes_per_cycle);
    wheel_init(&self->wheel);
    crossbar_init(&self->crossbar, params, index);
    for (unsigned slot = 0; slot < MAX_WARPS; slot++) {
        self->scheduler_of[slot] = (uint8_t)(slot % params->sm_schedulers);
        self->schedulers[self->scheduler_of[slot]].warps |= (warp_mask)1 << slot;
    }
    self->warps = malloc(MAX_WARPS * sizeof *self->warps);
    self->blocks = malloc(MAX_BLOCKS * sizeof *self->blocks);
    if (self->warps && self->blocks && fetch_init(self))
        return self;
    sm_free(self);
    return NULL;
}

void sm_free(sm *self) {
    if (!self)
        return;
    for (unsigned i = 0; i < self->icache_count; i++)
        icache_release(&self->icaches[i]);
    l1_release(&self->l1);
    crossbar_release(&self->crossbar);
    pool_release(&self->waiters);
    pool_release(&self->atomics);
    free(self->warps);
    free(self->blocks);
    free(self->warp_storage);
    free(self->shared_storage);
    free(self);
}

static bool make_room(sm *self, uint32_t blocks) {
    const launch *running = &self->plan->launch;
    size_t scoreboard_bytes = wf_round_up(running->kernel->register_slots * sizeof(cycle), SLOT_BYTES);
    self->warp_bytes = scoreboard_bytes + warp_storage_bytes(running->kernel);
    self->shared_bytes = wf_round_up(running->shared_bytes + 1, SLOT_BYTES);
    if (self->warp_capacity_bytes < self->warp_bytes * running->block_warps * blocks) {
        free(self->warp_storage);
        self->warp_capacity_bytes = self->warp_bytes * running->block_warps * blocks;
        self->warp_storage = aligned_alloc(SLOT_BYTES, self->warp_capacity_bytes);
    }
    /* As on a GPU, a block finds what the last one left in shared memory. */
    if (self->shared_capacity_bytes < self->shared_bytes * blocks) {
        free(self->shared_storage);
        self->shared_capacity_bytes = self->shared_bytes * blocks;
        self->shared_storage = calloc(self->shared_capacity_bytes, 1);
    }
    return self->warp_storage && self->shared_storage;
}

bool sm_begin_launch(sm *self, const launch_plan *plan, uint32_t blocks, bool keeps_l1, cycle now) {
    self->plan = plan;
    self->code = plan->launch.kernel->code.items;
    self->now = self->last_block_end = now;
    self->counters = (wf_counters){0};
    for (uint32_t slot = 0; slot < blocks; slot++)
        self->blocks[slot].busy_warps = 0;
    return make_room(self, blocks) &&
           ((keeps_l1 && self->l1.contents) || l1_reset(&self->l1, plan->l1_bytes, self->params->l1d_ways));
}

void sm_start_block(sm *self, uint32_t slot, uint64_t number) {
    const launch *running = &self->plan->launch;
    timed_block *owner = &self->blocks[slot];
    owner->state.shared = self->shared_storage + slot * self->shared_bytes;
    owner->state.clock = &self->now;
    owner->state.sm_index = self->crossbar.sm_index;
    owner->busy_warps = running->block_warps;
    owner->age = self->counters.blocks++;
    block_start(&owner->state, running, number);
    self->resident_blocks++;

    size_t scoreboard_bytes = self->warp_bytes - warp_storage_bytes(running->kernel);
    for (uint32_t index = 0; index < running->block_warps; index++) {
        uint32_t warp_slot = slot * running->block_warps + index;
        timed_warp *one = &self->warps[warp_slot];
        uint8_t *storage = self->warp_storage + warp_slot * self->warp_bytes;
        memset(one, 0, offsetof(timed_warp, state));
        one->ready = memset(storage, 0, scoreboard_bytes);
        one->not_before = self->now + 1;
        one->block_slot = slot;
        one->state.slot = warp_slot;
        warp_start(&one->state, &owner->state, index, storage + scoreboard_bytes);
        schedule_warp(self, one);
    }
}

void sm_retire_if_done(sm *self, timed_warp *one) {
    if (one->state.live || one->open_requests || --self->blocks[one->block_slot].busy_warps)
        return;
    self->resident_blocks--;
    self->last_block_end = self->now + 1;
    request *notice = sm_new_request(self, REQUEST_BLOCK);
    if (notice) {
        notice->slot = one->block_slot;
        crossbar_send(&self->crossbar, notice, self->now);
    }
}

void sm_receive(sm *self) {
    request *answer = crossbar_receive(&self->crossbar);
    if (answer->kind == REQUEST_BLOCK)
        sm_start_block(self, answer->slot, answer->block_number);
    else if (answer->kind == REQUEST_INSTRUCTIONS)
        fetch_receive(self, answer);
    else
        load_store_receive(self, answer);
    crossbar_finish(&self->crossbar, answer);
}

static void *checked(sm *self, void *allocated) {
    if (!allocated)
        self->failed = !wf_fail_memory(&self->error);
    return allocated;
}

request *sm_new_request(sm *self, request_kind kind) {
    return checked(self, crossbar_new_request(&self->crossbar, kind));
}

void *sm_take(sm *self, pool *from, size_t bytes) {
    return checked(self, pool_take(from, bytes));
}
