/* The load/store unit. On-chip accesses and L1 hits move their bytes at issue; everything else at L2, and
 * into registers when the answer is back. */
#include "core/sm.h"
#include "memory/banks.h"

#include <string.h>

/* One instruction on its way through the unit. */
typedef struct {
    timed_warp *warp;
    const instruction *access;
    address_group group;
    cycle ready;
    uint32_t awaited; /* answers */
} issued_access;

static void access_chip(sm *self, issued_access *current, ptx_space space) {
    const instruction *access = current->access;
    unsigned passes = space == SPACE_SHARED  ? bank_passes(access, &current->group)
                      : space == SPACE_LOCAL ? (access_bytes(access) + 3) / 4
                                             : 1;
    uint32_t latency = space == SPACE_SHARED  ? self->params->shmem_latency
                       : space == SPACE_LOCAL ? self->params->l1d_latency
                                              : self->params->constant_latency;
    self->counters.shared_accesses += space == SPACE_SHARED;
    self->counters.shared_conflicts += space == SPACE_SHARED ? passes - 1 : 0;
    self->counters.local_accesses += space == SPACE_LOCAL;
    self->counters.constant_accesses += space == SPACE_PARAM;
    access_on_chip(&current->warp->state, access, &current->group, space);
    cycle start = port_take(&self->load_store, self->now, passes * self->line_ticks);
    current->ready = WF_MAX(current->ready, start + (passes - 1) * self->line_ticks / CYCLE_TICKS + latency);
}

/* No kernel writes constants, so their bytes can be read at any time. */
static void read_constants(sm *self, issued_access *current, line_access part, cycle start) {
    uint8_t bytes[LINE_BYTES];
    global_memory_read_line(self->plan->launch.memory, part.line, part.sectors, bytes);
    access_load(&current->warp->state, current->access, bytes, current->group.low, LINE_BYTES - 1,
                part.lanes);
    current->ready = WF_MAX(current->ready, start + self->params->constant_latency);
    self->counters.constant_accesses++;
}

static request *new_request(sm *self, request_kind kind, line_number line, sector_mask sectors) {
    request *item = sm_new_request(self, kind);
    if (item) {
        item->line = line;
        item->sectors = (uint8_t)sectors;
        self->counters.crossbar_requests++;
    }
    return item;
}

static bool await(sm *self, issued_access *current, request *awaited, lane_mask lanes) {
    waiter *added = sm_take(self, &self->waiters, sizeof *added);
    if (!added)
        return false;
    added->next = awaited->waiters;
    added->access = current->access;
    added->warp_slot = current->warp->state.slot;
    added->lanes = lanes;
    memcpy(added->low, current->group.low, sizeof added->low);
    awaited->waiters = added;
    current->awaited++;
    current->warp->open_requests++;
    return true;
}

static lane_mask lanes_in_sectors(const issued_access *current, line_access part, sector_mask sectors) {
    if ((part.sectors & ~sectors) == 0)
        return part.lanes;
    lane_mask found = 0;
    FOR_EACH_BIT (lane, part.lanes)
        found |= (sectors >> current->group.low[lane] / SECTOR_BYTES % LINE_SECTORS & 1) << lane;
    return found;
}

static void read_through_l1(sm *self, issued_access *current, line_access part, cycle start) {
    cache_line *line = cache_access(&self->l1.tags, part.line, NULL);
    l1_contents *contents = l1_contents_of(&self->l1, line);
    sector_mask absent = 15U & ~(line->valid | line->pending);
    sector_mask hits = part.sectors & line->valid, misses = part.sectors & absent;
    self->counters.l1d_reads += sector_count(part.sectors);
    self->counters.l1d_hits += sector_count(hits);
    self->counters.l1d_misses += sector_count(misses);
    self->counters.l1d_merges += sector_count(part.sectors & line->pending);
    if (hits) {
        access_load(&current->warp->state, current->access, contents->bytes, current->group.low,
                    LINE_BYTES - 1, lanes_in_sectors(current, part, hits));
        current->ready = WF_MAX(current->ready, WF_MAX(start + self->params->l1d_latency, line->ready));
    }
    if (misses) {
        request *read = new_request(self, REQUEST_READ, part.line,
                                    sectors_to_fill(misses, self->params->l1d_fill_bytes) & absent);
        if (!read)
            return;
        l1_expect(&self->l1, line, read);
        crossbar_send(&self->crossbar, read, start);
    }
    for (sector_mask left = part.sectors & ~hits; left;) {
        request *fill = contents->fills[__builtin_ctz(left)];
        sector_mask brought = 0;
        FOR_EACH_BIT (sector, left)
            brought |= (sector_mask)(contents->fills[sector] == fill) << sector;
        await(self, current, fill, lanes_in_sectors(current, part, brought));
        left &= ~brought;
    }
}

static void read_at_l2(sm *self, issued_access *current, line_access part, cycle start) {
    request *read = new_request(self, REQUEST_READ, part.line, part.sectors);
    if (!read || !await(self, current, read, part.lanes))
        return;
    /* A thread that has seen a value may not see an older one afterwards. */
    l1_drop(&self->l1, part.line, part.sectors);
    crossbar_send(&self->crossbar, read, start);
}

static void write_line(sm *self, issued_access *current, line_access part, cycle start) {
    request *write = new_request(self, REQUEST_WRITE, part.line, part.sectors);
    if (!write)
        return;
    uint32_t element = UINT32_MAX >> (SECTOR_BYTES - access_bytes(current->access));
    memset(write->written_bytes, 0, sizeof write->written_bytes);
    FOR_EACH_BIT (lane, part.lanes) {
        uint32_t offset = current->group.low[lane] % LINE_BYTES;
        write->written_bytes[offset / SECTOR_BYTES] |= element << offset % SECTOR_BYTES;
    }
    access_store(&current->warp->state, current->access, write->bytes, current->group.low, LINE_BYTES - 1,
                 part.lanes);
    write->slot = current->warp->state.slot;
    current->warp->open_requests++;
    self->counters.l1d_writes += sector_count(part.sectors);
    l1_write_through(&self->l1, write);
    crossbar_send(&self->crossbar, write, start);
}

static void update_line(sm *self, issued_access *current, line_access part, cycle start) {
    request *update = new_request(self, REQUEST_ATOMIC, part.line, part.sectors);
    if (!update || !(update->operands = sm_take(self, &self->atomics, sizeof *update->operands)) ||
        !await(self, current, update, part.lanes))
        return;
    atomic_read_operands(&current->warp->state, current->access, part.lanes, update->operands);
    l1_drop(&self->l1, part.line, part.sectors);
    crossbar_send(&self->crossbar, update, start);
}

static bool access_lines(sm *self, issued_access *current, ptx_space space) {
    const instruction *access = current->access;
    while (current->group.lanes) {
        line_access part;
        if (!access_take_line(&current->warp->state, access, &current->group, &part, &self->error))
            return false;
        ticks moving = self->line_ticks * sector_count(part.sectors) / LINE_SECTORS;
        cycle start = port_take(&self->load_store, self->now, WF_MAX(moving, CYCLE_TICKS));
        if (space == SPACE_CONST)
            read_constants(self, current, part, start);
        else if (access->kind == KIND_STORE)
            write_line(self, current, part, start);
        else if (access->kind == KIND_ATOMIC)
            update_line(self, current, part, start);
        else if (access->flags & FLAG_AT_L2 || self->params->l1d_bypass)
            read_at_l2(self, current, part, start);
        else
            read_through_l1(self, current, part, start);
    }
    return true;
}

static void set_ready(timed_warp *one, const instruction *access, cycle ready) {
    for (unsigned i = 0; i < MAX_DESTS && access->dest[i] != NO_OPERAND; i++)
        one->ready[access->dest[i]] = ready;
}

void load_store_issue(sm *self, timed_warp *one, const instruction *access, lane_mask lanes) {
    issued_access current;
    current.warp = one;
    current.access = access;
    current.ready = self->now + 1;
    current.awaited = 0;
    one->state.polled |= (access->flags & (FLAG_ORDERED | FLAG_AT_L2)) != 0;
    while (lanes && !self->failed) {
        ptx_space space = SPACE_GLOBAL;
        self->failed = !access_group(&one->state, access, lanes, &current.group, &space, &self->error);
        lanes &= ~current.group.lanes;
        if (self->failed)
            return;
        if (space != SPACE_GLOBAL && space != SPACE_CONST)
            access_chip(self, &current, space);
        else if (!access_lines(self, &current, space))
            self->failed = true;
    }
    set_ready(one, access, current.awaited ? PENDING + current.awaited : current.ready);
}

static void close_request(sm *self, timed_warp *one, bool may_go_on) {
    may_go_on |= --one->open_requests == 0;
    if (may_go_on && self->awaiting_answer & warp_bit(one)) {
        self->awaiting_answer &= ~warp_bit(one);
        schedule_warp(self, one);
    } else {
        sm_retire_if_done(self, one);
    }
}

static void answer_waiter(sm *self, const request *answer, const waiter *waiting) {
    timed_warp *one = &self->warps[waiting->warp_slot];
    const instruction *access = waiting->access;
    if (answer->kind == REQUEST_ATOMIC)
        atomic_write_result(&one->state, access, waiting->lanes, answer->operands);
    else
        access_load(&one->state, access, answer->bytes, waiting->low, LINE_BYTES - 1, waiting->lanes);
    bool is_last = one->ready[access->dest[0]] == PENDING + 1;
    set_ready(one, access, is_last ? answer->time : one->ready[access->dest[0]] - 1);
    close_request(self, one, is_last);
}

void load_store_receive(sm *self, request *answer) {
    if (answer->kind == REQUEST_READ)
        l1_fill(&self->l1, answer);
    if (answer->kind == REQUEST_WRITE)
        close_request(self, &self->warps[answer->slot], false);
    for (waiter *waiting = answer->waiters, *next = NULL; waiting; waiting = next) {
        next = waiting->next;
        answer_waiter(self, answer, waiting);
        pool_give_back(&self->waiters, waiting);
    }
    if (answer->kind == REQUEST_ATOMIC)
        pool_give_back(&self->atomics, answer->operands);
    if (self->awaiting_credit && !self->crossbar.backlog.first) {
        wheel_add(&self->wheel, self->awaiting_credit, self->now, self->now);
        self->awaiting_credit = 0;
    }
}
