#include "memory/memory_system.h"

#include "memory/banks.h"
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

bool memory_system_init(memory_system *self, const wf_params *params, global_memory *memory) {
    self->params = params;
    self->memory = memory;
    self->icache_room = EMPTY_ARENA;
    self->cluster_ports = calloc(params->gpu_sm_count, sizeof *self->cluster_ports);
    if (params->crossbar_cluster_bytes_per_cycle > 0)
        self->cluster_sector_ticks =
            ticks_in_clock(SECTOR_BYTES / fmax(params->crossbar_cluster_bytes_per_cycle, 1),
                           params->crossbar_clock_mhz, params->gpu_core_clock_mhz);
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
        size_t copies = copies_of(params, level);
        if (copies && !(self->icaches[level] = calloc(copies, sizeof(icache))))
            return false;
        for (size_t i = 0; i < copies; i++)
            if (!icache_init(&self->icaches[level][i], params, level, &self->icache_room))
                return false;
    }
    return self->cluster_ports && tlbs_init(&self->tlbs, params) && l2_init(&self->l2, params);
}

void memory_system_release(memory_system *self) {
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++)
        free(self->icaches[level]);
    arena_release(&self->icache_room);
    l2_release(&self->l2);
    tlbs_release(&self->tlbs);
    free(self->cluster_ports);
}

cycle memory_system_lookahead(const memory_system *self) {
    cycle least =
        self->params->crossbar_perfect_memory ? self->params->l1d_latency : self->params->l2_latency;
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++)
        if (self->icaches[level])
            least = WF_MIN(least, WF_MAX(self->icaches[level]->latency, 1));
    return least;
}

/* An instruction fetch that has missed the SM's caches. */
typedef struct {
    memory_system *memory;
    uint32_t sm_index;
    wf_counters *counters;
} code_fetch;

static cycle read_code_from_l2(void *owner, uint64_t address, uint32_t bytes, cycle now) {
    const code_fetch *fetch = owner;
    l2_request read = {.sectors = ALL_SECTORS,
                       .sm_index = fetch->sm_index,
                       .source.kind = ACCESS_FETCH,
                       .time = now,
                       .counters = fetch->counters};
    cycle back = now;
    for (uint64_t line = address / LINE_BYTES; line * LINE_BYTES < address + bytes; line++) {
        read.line = FIRST_CODE_LINE + (line_number)line;
        memory_outcome outcome = {0};
        l2_read(&fetch->memory->l2, &read, &outcome);
        fetch->memory->fetched_code_lines = WF_MAX(fetch->memory->fetched_code_lines, (uint32_t)line + 1);
        back = WF_MAX(back, outcome.back_cycle);
    }
    return back;
}

static cycle read_code(memory_system *self, const request *item, wf_counters *counters) {
    code_fetch fetch = {self, item->sm_index, counters};
    fetch_path path = {.behind = read_code_from_l2,
                       .owner = &fetch,
                       .counters = counters,
                       .preloaded_end = item->preloaded_end};
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++)
        if (self->icaches[level])
            path.levels[path.count++] =
                &self->icaches[level][item->sm_index / sms_sharing(self->params, level)];
    cycle back = path.count ? icache_fetch(&path, item->code_address, item->time, false)
                            : read_code_from_l2(&fetch, item->code_address, item->code_bytes, item->time);
    return WF_MAX(back, item->time + 1);
}

static bool is_bulk_store(const request *item) {
    return item->route == ROUTE_BULK && item->kind == REQUEST_WRITE;
}

void memory_system_move_bytes(const memory_system *self, request *item) {
    /* Local memory has no page, and the host may have freed one under a running kernel. */
    if (item->kind == REQUEST_INSTRUCTIONS || !global_memory_page(self->memory, line_address(item->line)))
        return;
    if (item->kind == REQUEST_READ)
        global_memory_read_line(self->memory, item->line, item->sectors, item->bytes);
    else if (is_bulk_store(item))
        bulk_write(&item->cargo.piece, item->bytes, global_memory_line(self->memory, item->line));
    else if (item->kind == REQUEST_WRITE)
        apply_write(item, global_memory_line(self->memory, item->line));
    else
        apply_atomic(item, global_memory_line(self->memory, item->line));
}

static void update_l2(l2_cache *l2, const l2_request *access, const request *item, memory_outcome *outcome) {
    const waiter *atomic = item->waiters;
    if (is_bulk_store(item))
        l2_update(l2, access, item->cargo.piece.bytes / type_bytes(item->cargo.piece.type), 1, outcome);
    else if (is_aggregated(atomic->of->access, atomic->lanes))
        l2_update(l2, access, 1, 1, outcome);
    else
        l2_update(l2, access, (unsigned)__builtin_popcount(atomic->lanes),
                  sector_turns(atomic->of->low, atomic->lanes), outcome);
}

static cycle pass_cluster_port(memory_system *self, const request *item) {
    if (!self->cluster_sector_ticks)
        return item->time;
    port *cluster = &self->cluster_ports[item->sm_index / self->params->gpu_sms_per_cluster];
    return port_take(cluster, item->time, sector_count(item->sectors) * self->cluster_sector_ticks);
}

static void access_data(memory_system *self, const request *item, wf_counters *counters,
                        memory_outcome *outcome) {
    l2_request access = {item->line, item->sectors, item->sm_index,
                         item->slot, item->source,  pass_cluster_port(self, item),
                         counters};
    if (item->kind == REQUEST_READ)
        l2_read(&self->l2, &access, outcome);
    else if (item->kind == REQUEST_ATOMIC || (is_bulk_store(item) && item->cargo.piece.form.reduces))
        update_l2(&self->l2, &access, item, outcome);
    else
        l2_write(&self->l2, &access, outcome);
    /* The delay goes on the answer, so that the slices still see requests in order of time. */
    outcome->tlb_cycles = tlbs_translate(&self->tlbs, item->sm_index, item->line, item->time, counters);
    outcome->back_cycle += outcome->tlb_cycles;
}

void memory_system_time(memory_system *self, const request *item, wf_counters *counters,
                        memory_outcome *outcome) {
    *outcome = (memory_outcome){0};
    if (self->params->crossbar_perfect_memory)
        outcome->back_cycle = item->time + self->params->l1d_latency;
    else if (item->kind == REQUEST_INSTRUCTIONS)
        outcome->back_cycle = read_code(self, item, counters);
    else
        access_data(self, item, counters, outcome);
}
