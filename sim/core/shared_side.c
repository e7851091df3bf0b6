#include "core/shared_side.h"

#include "memory/l1.h"

#include <stdlib.h>

static uint32_t sms_sharing(const wf_params *params, unsigned level) {
    return icache_scope(params, level) == WF_SCOPE_CLUSTER ? params->gpu_sms_per_cluster
                                                           : params->gpu_sm_count;
}

static size_t copies_of(const wf_params *params, unsigned level) {
    bool is_shared = icache_scope(params, level) >= WF_SCOPE_CLUSTER;
    return is_shared ? wf_divide_up(params->gpu_sm_count, sms_sharing(params, level)) : 0;
}

bool shared_side_init(shared_side *self, const wf_params *params) {
    self->params = params;
    self->memory.capacity_bytes = WF_MIB(params->dram_size_mib);
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
        size_t copies = copies_of(params, level);
        if (copies && !(self->icaches[level] = calloc(copies, sizeof(icache))))
            return false;
        for (size_t i = 0; i < copies; i++)
            if (!icache_init(&self->icaches[level][i], params, level))
                return false;
    }
    return l2_init(&self->l2, params, &self->counters);
}

void shared_side_release(shared_side *self) {
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
        for (size_t i = 0; self->icaches[level] && i < copies_of(self->params, level); i++)
            icache_release(&self->icaches[level][i]);
        free(self->icaches[level]);
    }
    l2_release(&self->l2);
    global_memory_release(&self->memory);
}

cycle shared_side_lookahead(const shared_side *self) {
    cycle least = self->params->l2_latency;
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++)
        if (self->icaches[level])
            least = WF_MIN(least, WF_MAX(self->icaches[level]->latency, 1));
    return least;
}

static cycle read_code_from_l2(void *owner, uint64_t address, uint32_t bytes, cycle now) {
    shared_side *self = owner;
    cycle back = now;
    for (uint64_t line = address / LINE_BYTES; line * LINE_BYTES < address + bytes; line++) {
        cycle line_back = l2_read(&self->l2, self->fetching_sm, FIRST_CODE_LINE + (line_number)line, 15, now);
        back = WF_MAX(back, line_back);
    }
    return back;
}

static cycle read_code(shared_side *self, const request *item) {
    fetch_path path = {.behind = read_code_from_l2, .owner = self, .counters = &self->counters};
    self->fetching_sm = item->sm_index;
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++)
        if (self->icaches[level])
            path.levels[path.count++] =
                &self->icaches[level][item->sm_index / sms_sharing(self->params, level)];
    cycle back = path.count ? icache_fetch(&path, item->code_address, item->time, false)
                            : read_code_from_l2(self, item->code_address, item->code_bytes, item->time);
    return WF_MAX(back, item->time + 1);
}

static unsigned most_at_one_address(const waiter *lanes) {
    uint8_t updates[LINE_BYTES] = {0};
    unsigned most = 0;
    FOR_EACH_BIT (lane, lanes->lanes) {
        unsigned here = ++updates[lanes->low[lane] % LINE_BYTES];
        most = WF_MAX(most, here);
    }
    return most;
}

static cycle update(shared_side *self, const request *item) {
    const waiter *lanes = item->waiters;
    atomic_update(lanes->access, global_memory_line(&self->memory, item->line), lanes->low, LINE_BYTES - 1,
                  lanes->lanes, item->operands);
    self->counters.l2_atomics += (uint64_t)__builtin_popcount(lanes->lanes);
    return l2_update(&self->l2, item->line, item->sectors, most_at_one_address(lanes), item->time);
}

bool shared_side_serve(shared_side *self, request *item) {
    switch (item->kind) {
    case REQUEST_READ:
        global_memory_read_line(&self->memory, item->line, item->sectors, item->bytes);
        item->time = l2_read(&self->l2, item->sm_index, item->line, item->sectors, item->time);
        return true;
    case REQUEST_WRITE:
        apply_write(item, global_memory_line(&self->memory, item->line));
        item->time = l2_write(&self->l2, item->sm_index, item->line, item->sectors, item->time);
        return true;
    case REQUEST_ATOMIC:
        item->time = update(self, item);
        return true;
    case REQUEST_INSTRUCTIONS:
        item->time = read_code(self, item);
        return true;
    default:
        item->block_number = self->next_block++;
        item->time += self->params->l2_latency + self->params->launch_block_cycles;
        return item->block_number < self->block_count;
    }
}
