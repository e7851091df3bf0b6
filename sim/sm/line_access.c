#include "memory/banks.h"
#include "memory/replacement/access.h"
#include "sm/observe.h"

#include <string.h>

static access_source source_of(const issued_access *current, access_kind kind) {
    return (access_source){(uint32_t)(current->access - current->warp->code), kind};
}

static inline request *new_request(sm *self, const issued_access *current, access_kind cause,
                                   line_number line, sector_mask sectors) {
    request_kind kind = cause == ACCESS_WRITE    ? REQUEST_WRITE
                        : cause == ACCESS_ATOMIC ? REQUEST_ATOMIC
                                                 : REQUEST_READ;
    request *item = crossbar_new_request(&self->crossbar, kind);
    if (!item) {
        self->failed = !wf_fail_memory(&self->error);
    } else {
        item->kernel = current->warp->kernel;
        item->line = line;
        item->sectors = (uint8_t)sectors;
        item->slot = current->warp->state.slot;
        item->source = source_of(current, cause);
        current->warp->counters->crossbar_requests++;
        if (IS_OBSERVED(self))
            observe_request(self, current, item);
    }
    return item;
}

static size_t kept_bytes(const ir_instruction *access) {
    return access->kind == KIND_COPY ? sizeof(copy_lanes)
                                     : access->elements * sizeof((atomic_lanes){0}.elements[0]);
}

static bool keep_open(sm *self, issued_access *current) {
    open_access *open = sm_take(self, &self->open_accesses, wf_round_up(sizeof *open, WF_HOST_LINE_BYTES));
    void *operands = current->operands ? sm_take(self, &self->operands, sizeof *current->operands) : NULL;
    if (!open || (current->operands && !operands))
        return false;
    open->access = current->access;
    open->operands = operands ? memcpy(operands, current->operands, kept_bytes(current->access)) : NULL;
    open->copy_group = current->warp->copy_group % COPY_GROUPS;
    open->issued_lanes = current->lanes;
    open->waiter_count = 0;
    memcpy(open->low, current->group.low, sizeof open->low);
    current->open = open;
    return true;
}

/* NULL when memory runs out. */
static waiter *place_in_ring(sm *self, request *awaited) {
    waiter_group *last = awaited->last_group;
    if (!last || last->count == GROUP_WAITERS) {
        waiter_group *added = sm_take(self, &self->waiters, sizeof *added);
        if (!added)
            return NULL;
        added->count = 0;
        added->next = last ? last->next : added;
        if (last)
            last->next = added;
        last = awaited->last_group = added;
    }
    return &last->waiters[last->count++];
}

static inline waiter *place_for_waiter(sm *self, request *awaited) {
    if (awaited->waiter_count == GROUP_WAITERS)
        return place_in_ring(self, awaited);
    awaited->last_group = NULL;
    return &awaited->waiters[awaited->waiter_count++];
}

static inline bool await(sm *self, issued_access *current, request *awaited, lane_mask lanes) {
    waiter *added = current->open || keep_open(self, current) ? place_for_waiter(self, awaited) : NULL;
    if (!added)
        return false;
    *added = (waiter){current->open, lanes, current->warp->state.slot};
    current->open->waiter_count++;
    current->awaited++;
    current->warp->open_requests++;
    if (current->access->kind == KIND_COPY)
        current->warp->open_copies[current->open->copy_group]++;
    return true;
}

static lane_mask lanes_in_sectors(const issued_access *current, line_access part, sector_mask sectors) {
    if ((part.sectors & ~sectors) == 0)
        return part.lanes;
    lane_mask lanes = 0;
    FOR_EACH_BIT (lane, part.lanes)
        lanes |= (sectors >> current->group.low[lane] / SECTOR_BYTES % LINE_SECTORS & 1) << lane;
    return lanes;
}

static void dispose_of_victim(sm *self, const issued_access *current, eviction victim, cycle start) {
    current->warp->counters->l1d_useless_prefetches += sector_count(victim.prefetched);
    /* Only local memory is ever dirty in L1, and its bytes are kept elsewhere. */
    request *write =
        victim.dirty ? new_request(self, current, ACCESS_WRITE, victim.line, victim.dirty) : NULL;
    if (write) {
        write->slot = NO_WARP;
        crossbar_send(&self->crossbar, write, start);
    }
}

static inline bool has_room(sm *self, l1_cache *in, const cache_line *line) {
    if (l1_make_room(in, line))
        return true;
    self->failed = !wf_fail_memory(&self->error);
    return false;
}

/* NULL when memory runs out. */
__attribute__((always_inline)) static inline cache_line *take_line(sm *self, const issued_access *current,
                                                                   access_kind cause, l1_cache *from,
                                                                   line_number line, cycle start) {
    eviction victim;
    from->lookups++;
    cache_line *entry = cache_access_inline(&from->tags, line, source_of(current, cause), &victim);
    if (victim.dirty | victim.prefetched)
        dispose_of_victim(self, current, victim, start);
    return has_room(self, from, entry) ? entry : NULL;
}

/* The sectors that are neither there nor on their way. */
static sector_mask absent_from(const cache_line *line) {
    return ALL_SECTORS & ~(sector_mask)(line->valid | line->pending);
}

/* A prefetch is a read that no warp waits for. It is dropped where it would have to queue. */
static void prefetch_line(sm *self, const issued_access *current, line_number line, sector_mask sectors,
                          cycle start) {
    const cache_line *held = cache_find(&self->l1.tags, line);
    if ((held && !(sectors & absent_from(held))) || !crossbar_has_room_for_read(&self->crossbar))
        return;
    cache_line *entry = take_line(self, current, ACCESS_PREFETCH, &self->l1, line, start);
    if (!entry)
        return;
    sector_mask fetched = sectors_to_fill(sectors, self->params->l1d_fill_bytes) & absent_from(entry);
    request *read = new_request(self, current, ACCESS_PREFETCH, line, fetched);
    if (!read)
        return;
    entry->prefetched |= (uint8_t)fetched;
    current->warp->counters->l1d_prefetches += sector_count(fetched);
    l1_expect(&self->l1, entry, read);
    crossbar_send(&self->crossbar, read, start);
}

__attribute__((noinline)) static void prefetch_after(sm *self, const issued_access *current, line_access part,
                                                     bool is_miss, bool used_prefetch, cycle start) {
    prefetch_list wanted = prefetcher_predict(
        &self->l1_prefetcher,
        &(demand_read){part.line, source_of(current, ACCESS_READ).pc, self->crossbar.sm_index,
                       current->warp->state.slot, is_miss, used_prefetch});
    for (uint32_t i = 0; i < wanted.count; i++)
        prefetch_line(self, current, wanted.lines[i], part.sectors, start);
}

/* Waits for sectors that are already on their way. */
static void join_fills(sm *self, issued_access *current, const l1_fills *fills, line_access part,
                       sector_mask left) {
    while (left) {
        request *fill = fills->by_sector[__builtin_ctz(left)];
        sector_mask brought = 0;
        for (unsigned sector = 0; sector < LINE_SECTORS; sector++)
            brought |= (sector_mask)(fills->by_sector[sector] == fill) << sector;
        await(self, current, fill, lanes_in_sectors(current, part, brought & left));
        left &= ~brought;
    }
}

static inline void note_hit(issued_access *current, const uint8_t *line_bytes, lane_mask lanes) {
    if (!lanes)
        return;
    host_prefetch(line_bytes, LINE_BYTES);
    current->hits[current->hit_count++] = (line_hit){line_bytes, lanes};
}

/* A block-scope atomic that missed is taken up again when its sectors have arrived. */
void read_cached(sm *self, issued_access *current, line_access part, cycle start) {
    const cache_route *route = &current->route;
    bool is_atomic = current->access->kind == KIND_ATOMIC;
    cache_line *line =
        take_line(self, current, is_atomic ? ACCESS_ATOMIC : ACCESS_READ, route->cache, part.line, start);
    if (!line)
        return;
    sector_mask absent = absent_from(line);
    sector_mask hits = part.sectors & line->valid, misses = part.sectors & absent;
    uint64_t *counts = &current->warp->counters->by_index[route->reads];
    unsigned read_count = sector_count(part.sectors), hit_count = sector_count(hits),
             miss_count = sector_count(misses);
    counts[0] += read_count;
    counts[WF_C_l1d_hits - WF_C_l1d_reads] += hit_count;
    counts[WF_C_l1d_misses - WF_C_l1d_reads] += miss_count;
    counts[WF_C_l1d_merges - WF_C_l1d_reads] += read_count - hit_count - miss_count;
    bool uses_prefetch = line->prefetched & part.sectors;
    if (uses_prefetch)
        current->warp->counters->l1d_useful_prefetches += take_prefetched(line, part.sectors);
    current->unit_cycle = start;
    if (IS_OBSERVED(self))
        observe_l1_read(self, current, part, hits, misses, start);
    if (hits && is_atomic) {
        update_in_l1(self, current, (line_access){part.line, hits, lanes_in_sectors(current, part, hits)},
                     start);
    } else if (hits) {
        note_hit(current, l1_contents_of(route->cache, line)->bytes, lanes_in_sectors(current, part, hits));
        current->ready = WF_MAX(current->ready, WF_MAX(start + route->latency, line->ready));
    }
    if (misses) {
        request *read = new_request(self, current, ACCESS_READ, part.line,
                                    sectors_to_fill(misses, route->fill_bytes) & absent);
        if (!read)
            return;
        l1_expect(route->cache, line, read);
        await(self, current, read, lanes_in_sectors(current, part, misses));
        crossbar_send(&self->crossbar, read, start);
    }
    if (part.sectors & ~hits & ~misses)
        join_fills(self, current, l1_fills_of(route->cache, line), part, part.sectors & ~hits & ~misses);
    if (prefetcher_is_on(&self->l1_prefetcher) && route->reads == WF_C_l1d_reads && !is_atomic)
        prefetch_after(self, current, part, misses, uses_prefetch, start);
}

/* A thread that has seen a value at L2 may not see an older one in L1 afterwards. */
static void send_past_l1(sm *self, issued_access *current, access_kind cause, line_access part, cycle start) {
    request *item = new_request(self, current, cause, part.line, part.sectors);
    if (!item || !await(self, current, item, part.lanes))
        return;
    l1_drop(&self->l1, part.line, part.sectors);
    crossbar_send(&self->crossbar, item, start);
}

void read_at_l2(sm *self, issued_access *current, line_access part, cycle start) {
    send_past_l1(self, current, ACCESS_READ, part, start);
}

void update_at_l2(sm *self, issued_access *current, line_access part, cycle start) {
    send_past_l1(self, current, ACCESS_ATOMIC, part, start);
}

static void count_write(const issued_access *current, line_access part, bool is_hit) {
    wf_counters *counters = current->warp->counters;
    counters->l1d_writes += sector_count(part.sectors);
    counters->by_index[is_hit ? WF_C_l1d_write_hits : WF_C_l1d_write_misses] += sector_count(part.sectors);
}

/* The usual store: each lane writes just after the one before, and enough of them are in this line to fill
 * it. */
static bool fills_line(const uint32_t *addresses, lane_mask lanes, uint32_t bytes) {
    if ((uint32_t)__builtin_popcount(lanes) * bytes != LINE_BYTES)
        return false;
    uint32_t strays = 0;
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        strays |= addresses[lane] ^ (addresses[0] + lane * bytes);
    return strays == 0;
}

static void mark_written_bytes(request *write, const issued_access *current, lane_mask lanes) {
    uint32_t bytes = access_bytes(current->access);
    if (fills_line(current->group.low, lanes, bytes)) {
        memset(write->written_bytes, UINT8_MAX, sizeof write->written_bytes);
        return;
    }
    uint64_t element = UINT32_MAX >> (SECTOR_BYTES - bytes), halves[2] = {0};
    FOR_EACH_BIT (lane, lanes) {
        uint32_t offset = current->group.low[lane] % LINE_BYTES;
        uint64_t marked = element << offset % HALF_LINE_BYTES;
        halves[0] |= offset < HALF_LINE_BYTES ? marked : 0;
        halves[1] |= offset < HALF_LINE_BYTES ? 0 : marked;
    }
    memcpy(write->written_bytes, halves, sizeof halves);
}

/* The caller fills in the bytes, and sends it. */
static request *new_write(sm *self, issued_access *current, line_access part) {
    request *write = new_request(self, current, ACCESS_WRITE, part.line, part.sectors);
    if (!write)
        return NULL;
    mark_written_bytes(write, current, part.lanes);
    current->warp->open_requests++;
    current->warp->open_writes++;
    return write;
}

/* Returns whether the line was there. */
static bool pass_through_l1(sm *self, const issued_access *current, const request *write) {
    l1_cache *l1 = &self->l1;
    bool allocates = self->params->l1d_write_allocate;
    l1->lookups++;
    if (self->params->l1d_write_policy == WF_L1_WRITE_EVICT)
        return l1_drop(l1, write->line, write->sectors);
    eviction victim = {0};
    cache_line *line =
        allocates ? cache_access_inline(&l1->tags, write->line, source_of(current, ACCESS_WRITE), &victim)
                  : cache_find(&l1->tags, write->line);
    if (!line || !has_room(self, l1, line))
        return false;
    current->warp->counters->l1d_useless_prefetches += sector_count(victim.prefetched);
    l1_write_through(l1, line, write, allocates);
    return !victim.was_miss;
}

void write_line(sm *self, issued_access *current, line_access part, cycle start) {
    request *write = new_write(self, current, part);
    if (!write)
        return;
    access_store(&current->warp->state, current->access, write->bytes, current->group.low, LINE_BYTES - 1,
                 part.lanes);
    count_write(current, part, pass_through_l1(self, current, write));
    crossbar_send(&self->crossbar, write, start);
}

void write_local_line(sm *self, issued_access *current, line_access part, cycle start) {
    count_write(current, part, cache_find(&self->l1.tags, part.line));
    cache_line *line = take_line(self, current, ACCESS_WRITE, &self->l1, part.line, start);
    if (!line)
        return;
    line->valid |= (uint8_t)part.sectors;
    line->dirty |= part.sectors & ALL_SECTORS;
    line->pending &= (uint8_t)~part.sectors;
}

bool update_in_l1(sm *self, issued_access *current, line_access part, cycle start) {
    const cache_line *line = cache_find(&self->l1.tags, part.line);
    request *write = line && (part.sectors & ~line->valid) == 0 ? new_write(self, current, part) : NULL;
    if (!write)
        return false;
    count_write(current, part, true);
    uint8_t *bytes = l1_contents_of(&self->l1, line)->bytes;
    atomic_update(current->access, bytes, current->group.low, LINE_BYTES - 1, part.lanes,
                  &current->operands->atomic);
    atomic_write_result(&current->warp->state, current->access, part.lanes, &current->operands->atomic);
    memcpy(write->bytes, bytes, LINE_BYTES);
    current->warp->counters->l1d_atomics += (uint64_t)__builtin_popcount(part.lanes);
    crossbar_send(&self->crossbar, write, start);
    unsigned turns =
        is_aggregated(current->access, part.lanes) ? 1 : most_at_one_address(current->group.low, part.lanes);
    port_take(&self->load_store, start, (turns - 1) * CYCLE_TICKS);
    current->ready = WF_MAX(current->ready, start + turns - 1 + self->params->l1d_latency);
    return true;
}

void access_peer(sm *self, issued_access *current, line_access part, uint32_t rank) {
    enum { QUEUE_CYCLES = 32 }; /* how far behind the way may be before the warp has to wait */
    timed_warp *warp = current->warp;
    operation_kind kind = current->access->kind;
    request *item = sm_new_request(self,
                                   kind == KIND_STORE    ? REQUEST_WRITE
                                   : kind == KIND_ATOMIC ? REQUEST_ATOMIC
                                                         : REQUEST_READ,
                                   warp->kernel);
    if (!item || (kind != KIND_STORE && !await(self, current, item, part.lanes)))
        return;
    item->route = ROUTE_TO_PEER;
    item->line = part.line;
    item->sectors = (uint8_t)part.sectors;
    item->slot = warp->state.slot;
    item->source = source_of(current, ACCESS_READ);
    item->cargo.transfer = NULL;
    address_to_peers(item, warp, 1U << rank);
    if (kind == KIND_STORE) {
        mark_written_bytes(item, current, part.lanes);
        access_store(&warp->state, current->access, item->bytes, current->group.low, LINE_BYTES - 1,
                     part.lanes);
        warp->open_requests++;
    }
    cycle start = take_way_to_peers(self, warp, part.sectors);
    warp->not_before = WF_MAX(warp->not_before + QUEUE_CYCLES, start) - QUEUE_CYCLES;
    crossbar_send(&self->crossbar, item, start);
}
