#include "sm/observe.h"
#include "sm/tally.h"

#include <string.h>

sm *sm_create(const wf_params *params, uint32_t index, arena *memory) {
    sm *self = arena_take(memory, sizeof *self);
    if (!self)
        return NULL;
    self->params = params;
    self->memory = self->tma.transfers.source = memory;
    self->open_accesses.source = self->waiters.source = self->operands.source = memory;
    self->line_ticks = ticks_of(LINE_BYTES / params->l1d_bytes_per_cycle);
    self->access_ticks = (ticks)params->l1d_access_cycles * CYCLE_TICKS;
    self->warp_start_ticks = ticks_of(params->launch_warp_cycles);
    self->peer_sector_ticks = ticks_of(SECTOR_BYTES / params->gpc_bytes_per_cycle);
    self->tma.sector_ticks = ticks_of(SECTOR_BYTES / params->tma_bytes_per_cycle);
    wheel_init(&self->wheel);
    crossbar_init(&self->crossbar, params, index, memory);
    if (fetch_init(self) && prefetcher_init(&self->l1_prefetcher, params->l1d_prefetch))
        return self;
    sm_release(self);
    return NULL;
}

void sm_release(sm *self) {
    if (!self)
        return;
    FOR_EACH_BIT (slot, self->started)
        warp_release(&self->warps[slot].state);
    cache_release(&self->inner_constant_cache);
    prefetcher_release(&self->l1_prefetcher);
    crossbar_release(&self->crossbar);
    observe_release(self);
}

/* A block of another kernel than the last empties the caches, so that it reads nothing stale. Only an idle SM
 * can move the border between L1 and shared memory. */
static bool prepare_caches(sm *self, const running_kernel *kernel) {
    enum { SMALL_WAYS = 4, LARGE_WAYS = 8 };
    const wf_params *params = self->params;
    const wf_kernel *code = kernel->launch.kernel;
    if (kernel->launch.serial == self->last_kernel)
        return true;
    self->last_kernel = kernel->launch.serial;
    bool is_reshaped = self->resident_blocks == 0 && kernel->l1_bytes != self->l1_bytes;
    self->l1_bytes = is_reshaped ? kernel->l1_bytes : self->l1_bytes;
    if ((is_reshaped || !kernel->keeps_l1) &&
        !l1_reset(&self->l1, self->l1_bytes, params->l1d_ways, self->memory))
        return false;
    cache_set_replacement(&self->l1.tags, params->l1d_replacement, params->gpu_seed, self->crossbar.sm_index);
    cache_pool_sets(&self->l1.tags, params->l1d_pooled_sets);
    if (code->reads_textures && params->texture_size_bytes &&
        !l1_reset(&self->texture_cache, WF_MAX(params->texture_size_bytes, LINE_BYTES), LARGE_WAYS,
                  self->memory))
        return false;
    if (!code->reads_constants)
        return true;
    cache_release(&self->inner_constant_cache);
    return cache_init(&self->inner_constant_cache, params->constant_size_bytes / LINE_BYTES, SMALL_WAYS) &&
           l1_reset(&self->constant_cache, params->constant_outer_size_bytes, LARGE_WAYS, self->memory);
}

static size_t scoreboard_bytes(const machine_code *code) {
    return wf_round_up(code->register_slots * sizeof(cycle), SLOT_BYTES);
}

static wf_counters *counters_for(const sm *self, running_kernel *kernel) {
    return kernel->tallies ? &kernel->tallies[self->crossbar.sm_index].counters : &kernel->counters;
}

static void start_warp(sm *self, const request *order, uint32_t index, uint8_t *storage, work_count *work) {
    const machine_code *code = order->kernel->launch.code;
    timed_warp *warp = &self->warps[order->first_warp + index];
    memset(warp, 0, offsetof(timed_warp, state));
    warp->ready = memset(storage, 0, scoreboard_bytes(code));
    warp->not_before = port_take(&self->warp_starter, self->now, self->warp_start_ticks) + 1;
    warp->first_sequence = self->crossbar.sequence;
    warp->kernel = order->kernel;
    warp->counters = counters_for(self, order->kernel);
    warp->work = work;
    warp->timing = order->kernel->timing;
    warp->code = code->instructions.items;
    warp->next = warp->issue = code->issue;
    warp->block_slot = (uint8_t)order->slot;
    warp->state.slot = order->first_warp + index;
    warp_start(&warp->state, &self->blocks[order->slot]->state, index, storage + scoreboard_bytes(code));
    warp->registers = warp_register(&warp->state, 0);
    if (IS_OBSERVED(self) && !observe_warp_start(self, warp))
        self->failed = !wf_fail_memory(&self->error);
    else
        resume_warp(self, warp);
}

void sm_count_active_cycles(sm *self, cycle until) {
    timed_block *const *first = self->blocks;
    while (self->resident_blocks && !(*first && (*first)->kernel))
        first++;
    if (self->resident_blocks && until > self->counted_until)
        counters_for(self, (*first)->kernel)->active_sm_cycles += until - self->counted_until;
    self->counted_until = WF_MAX(self->counted_until, until);
}

/* Each block's warps are dealt to the schedulers from one place further on. Otherwise the first warps of all
 * blocks, which often have the most to do, would share one. */
static void deal_to_schedulers(sm *self, uint32_t first_slot, uint32_t warps) {
    for (uint32_t index = 0; index < warps; index++) {
        uint32_t slot = first_slot + index, place = first_slot + (index + self->blocks_dealt) % warps;
        if (self->scheduler_of[slot])
            self->scheduler_of[slot]->warps &= ~((warp_mask)1 << slot);
        self->scheduler_of[slot] = &self->schedulers[place % self->params->sm_schedulers];
        self->scheduler_of[slot]->warps |= (warp_mask)1 << slot;
    }
    self->blocks_dealt++;
}

/* As on a GPU, a block finds what the last one left in shared and local memory. */
static bool start_block(sm *self, const request *order) {
    const launch *running = &order->kernel->launch;
    timed_block *owner = self->blocks[order->slot];
    if (!owner && !(owner = self->blocks[order->slot] = arena_take(self->memory, sizeof *owner)))
        return false;
    size_t warp_bytes = scoreboard_bytes(running->code) + warp_storage_bytes(running->code);
    size_t bytes = running->block_warps * warp_bytes + running->shared_window_bytes + SLOT_BYTES;
    if (owner->storage_bytes < bytes) {
        /* What it outgrew is not given back, so it at least doubles. */
        owner->storage_bytes = WF_MAX(bytes, 2 * owner->storage_bytes);
        owner->storage = arena_take(self->memory, owner->storage_bytes);
    }
    work_count *work = tally_work(order->kernel, self->crossbar.sm_index);
    if (!owner->storage || !work || !prepare_caches(self, order->kernel))
        return false;
    sm_count_active_cycles(self, self->now);
    owner->kernel = order->kernel;
    owner->first_warp = order->first_warp;
    owner->cluster = order->places;
    self->resident_blocks++;
    warp_mask warps = UINT64_MAX >> (MAX_WARPS - running->block_warps) << order->first_warp;
    self->started |= warps;
    self->resident |= warps;
    note_new_warps(self, warps);

    uint8_t *storage = aligned_to_slot(owner->storage);
    owner->state.shared = storage + running->block_warps * warp_bytes;
    owner->state.clock = &self->now;
    owner->state.warnings = &self->warnings;
    owner->state.sm_index = self->crossbar.sm_index;
    owner->busy_warps = running->block_warps;
    block_start(&owner->state, running, order->block_number);
    deal_to_schedulers(self, order->first_warp, running->block_warps);
    for (uint32_t index = 0; index < running->block_warps; index++)
        start_warp(self, order, index, storage + index * warp_bytes, work);
    return true;
}

/* A block makes room while its stores are still on their way. */
void sm_retire_if_done(sm *self, timed_warp *warp) {
    if (warp->state.live || !(self->resident & warp_bit(warp)) || warp->open_requests > warp->open_writes ||
        warp->needed_transfers)
        return;
    self->resident &= ~warp_bit(warp);
    if (--self->blocks[warp->block_slot]->busy_warps)
        return;
    sm_count_active_cycles(self, self->now);
    if (IS_OBSERVED(self))
        observe_block_end(self, warp);
    self->blocks[warp->block_slot]->kernel = NULL;
    self->resident_blocks--;
    request *notice = sm_new_request(self, REQUEST_BLOCK_END, warp->kernel);
    if (notice) {
        notice->slot = warp->block_slot;
        notice->first_warp = warp->state.slot - warp->state.index;
        crossbar_send(&self->crossbar, notice, self->now);
    }
}

/* False if it has left the request to the caller. */
static bool receive_off_usual_route(sm *self, request *item) {
    if (item->route == ROUTE_TO_PEER) {
        serve_peer(self, item);
        return true;
    }
    if (!is_data_request(item) || (item->route == ROUTE_FROM_PEER && !item->cargo.transfer))
        return false;
    tma_receive(self, item);
    use_returned_credit(self);
    return true;
}

static void receive_signal(sm *self, const request *item) {
    if (item->kind == REQUEST_CLUSTER_ARRIVAL) {
        hear_of_cluster_arrival(self, item);
        return;
    }
    self->tma.has_alarm = false;
    tma_run(self);
}

void sm_receive(sm *self) {
    request *answer = crossbar_receive(&self->crossbar);
    if (answer->route != ROUTE_USUAL && receive_off_usual_route(self, answer))
        return;
    if (is_data_request(answer))
        load_store_receive(self, answer);
    else if (answer->kind == REQUEST_INSTRUCTIONS)
        fetch_receive(self, answer);
    else if (answer->kind != REQUEST_BLOCK_START)
        receive_signal(self, answer);
    else if (!start_block(self, answer))
        self->failed = !wf_fail_memory(&self->error);
    crossbar_finish(&self->crossbar, answer);
}

static void *checked(sm *self, void *allocated) {
    if (!allocated)
        self->failed = !wf_fail_memory(&self->error);
    return allocated;
}

request *sm_new_request(sm *self, request_kind kind, running_kernel *kernel) {
    request *item = checked(self, crossbar_new_request(&self->crossbar, kind));
    if (item)
        item->kernel = kernel;
    return item;
}

void *sm_take(sm *self, pool *from, size_t bytes) {
    return checked(self, pool_take(from, bytes));
}
