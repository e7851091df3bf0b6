/* Splits a memory instruction by space and by line, and sends each part its way. */
#include "memory/banks.h"
#include "sm/observe.h"

enum { WORD_BYTES = 4, CONSTANT_FILL_BYTES = 64 };

static cycle take_unit_for(sm *self, sector_mask sectors) {
    ticks moving = self->line_ticks * sector_count(sectors) / LINE_SECTORS;
    return port_take(&self->load_store, self->now, WF_MAX(moving, self->access_ticks));
}

static cache_route data_route(sm *self) {
    return (cache_route){&self->l1, self->params->l1d_latency, self->params->l1d_fill_bytes, WF_C_l1d_reads};
}

/* An atomic reads its banks and then writes them. One that is a loop also loads them first, and in each round
 * only one lane gets through each bank. */
static void time_shared(sm *self, issued_access *current) {
    const ir_instruction *access = current->access;
    const wf_params *params = self->params;
    bool is_atomic = access->kind == KIND_ATOMIC, is_loop = is_atomic && loops_in_shared_memory(access);
    bank_passes wavefronts = current->warp->state.library->passes_of(access, &current->group, true);
    cycle start = WF_MAX(self->now, port_free_at(&self->load_store));
    wavefronts.count *= (uint16_t)(1 + is_atomic + is_loop);
    cycle ready = pass_through_banks(self, current->warp, access, wavefronts);
    if (is_loop) {
        uint32_t round_cycles = 2 * params->shmem_latency + params->fp32_latency + params->int_latency +
                                params->fetch_branch_cycles;
        ready = WF_MAX(ready, start + wavefronts.deepest * round_cycles - params->fetch_branch_cycles);
    }
    current->ready = WF_MAX(current->ready, ready);
    if (is_atomic && access->atomic == ATOMIC_ARRIVE)
        wake_block(self, self->blocks[current->warp->block_slot]);
}

/* Takes the lanes that have the first one's address out of `lanes`, and returns them. */
static lane_mask take_same_address(const address_group *group, lane_mask *lanes) {
    lane_mask same = *lanes;
    if (group->lowest != group->highest)
        FOR_EACH_BIT (lane, *lanes)
            same &= ~((lane_mask)(group->low[lane] != group->low[__builtin_ctz(*lanes)]) << lane);
    *lanes &= ~same;
    return same;
}

/* A GPU interleaves the threads' local memories by words, so a word that the whole warp uses is one line. */
static void time_local(sm *self, issued_access *current) {
    const timed_warp *warp = current->warp;
    uint32_t warp_number = self->crossbar.sm_index * (uint32_t)MAX_WARPS + warp->state.slot;
    uint32_t first_line = warp_number * (warp->kernel->launch.stack_limit_bytes / WORD_BYTES);
    warp->counters->local_accesses++;
    current->route = data_route(self);
    for (lane_mask left = current->group.lanes; left;) {
        uint32_t word = current->group.low[__builtin_ctz(left)] / WORD_BYTES;
        lane_mask same = take_same_address(&current->group, &left);
        line_access part = {0};
        for (unsigned sector = 0; sector < LINE_SECTORS; sector++)
            part.sectors |= (sector_mask)((same >> 8 * sector & 0xff) != 0) << sector;
        for (uint32_t i = 0; i < wf_divide_up(access_bytes(current->access), WORD_BYTES); i++) {
            part.line = FIRST_LOCAL_LINE + (first_line + word + i) % (UINT32_MAX - FIRST_LOCAL_LINE);
            if (current->access->kind == KIND_LOAD)
                read_cached(self, current, part, take_unit_for(self, part.sectors));
            else
                write_local_line(self, current, part, take_unit_for(self, part.sectors));
        }
    }
}

static void access_peer_lines(sm *self, issued_access *current) {
    const warp_state *state = &current->warp->state;
    const address_group *group = &current->group;
    if (current->access->kind == KIND_ATOMIC)
        atomic_read_operands(state, current->access, &current->operands->atomic);
    port_take(&self->load_store, self->now, self->access_ticks);
    for (lane_mask left = group->lanes; left;) {
        uint32_t start = group->low[__builtin_ctz(left)] & ~(LINE_BYTES - 1U);
        line_access part = {.line = start / LINE_BYTES};
        part.lanes = state->library->lanes_in_line(group->low, left, start, &part.sectors);
        left &= ~part.lanes;
        access_peer(self, current, part, group->rank);
    }
}

static void access_chip(sm *self, issued_access *current, ptx_space space) {
    if (space == SPACE_PEER) {
        access_peer_lines(self, current);
        return;
    }
    access_on_chip(&current->warp->state, current->access, &current->group, space);
    if (space == SPACE_SHARED)
        time_shared(self, current);
    else if (space == SPACE_LOCAL)
        time_local(self, current);
    else
        current->ready = WF_MAX(current->ready, self->now + self->params->constant_latency);
}

/* The constant cache gives one address a cycle. Its first level is only a filter in front of the second. What
 * lies at a fixed address is read as an operand, which passes the unit by and takes no time on a hit. */
static void read_constants(sm *self, issued_access *current, line_access part) {
    cache_line *inner = cache_access(&self->inner_constant_cache, part.line, NULL);
    bool is_near = (part.sectors & ~inner->valid) == 0 || self->params->fetch_perfect;
    current->route =
        (cache_route){&self->constant_cache,
                      is_near ? self->params->constant_latency : self->params->constant_outer_latency,
                      CONSTANT_FILL_BYTES, WF_C_constant_reads};
    inner->valid |= (uint8_t)sectors_to_fill(part.sectors, CONSTANT_FILL_BYTES);
    cycle start = self->now;
    bool is_operand = !operand_is_register(current->access->source[0]);
    if (is_operand)
        current->route.latency -= WF_MIN(current->route.latency, self->params->constant_latency);
    for (lane_mask left = is_operand ? 0 : part.lanes; left; take_same_address(&current->group, &left))
        start = port_take(&self->load_store, self->now, CYCLE_TICKS);
    read_cached(self, current, part, start);
}

static inline void access_global_line(sm *self, issued_access *current, line_access part, cycle start) {
    const ir_instruction *access = current->access;
    bool skips_l1 = access->bypasses_l1 || self->params->l1d_bypass;
    current->unit_cycle = start;
    if (access->kind == KIND_STORE)
        write_line(self, current, part, start);
    else if (!skips_l1)
        read_cached(self, current, part, start);
    else if (access->kind == KIND_ATOMIC)
        update_at_l2(self, current, part, start);
    else
        read_at_l2(self, current, part, start);
}

/* An access to several lines takes as long as its busiest bank of tags, or of data. */
static void access_global_lines(sm *self, issued_access *current, const line_access *parts, unsigned count) {
    current->route = data_route(self);
    l1_host_prefetch_sets(&self->l1, parts, count);
    if (count == 1) {
        access_global_line(self, current, *parts, take_unit_for(self, parts->sectors));
        return;
    }
    ticks looking_up = tag_passes(parts, count, self->params->l1d_tag_banks) * CYCLE_TICKS, moving = 0;
    for (unsigned i = 0; i < count; i++)
        moving += self->line_ticks * sector_count(parts[i].sectors) / LINE_SECTORS;
    if (count * self->line_ticks > looking_up) {
        bool is_dense = count * LINE_BYTES == access_bytes(current->access) * WARP_LANES &&
                        moving == count * self->line_ticks;
        moving =
            is_dense
                ? moving
                : current->warp->state.library->passes_of(current->access, &current->group, false).count *
                      self->line_ticks;
    }
    ticks holding = WF_MAX(WF_MAX(looking_up, moving), self->access_ticks);
    cycle start = port_take(&self->load_store, self->now, holding);
    for (unsigned i = 0; i < count; i++)
        access_global_line(self, current, parts[i], start + i * holding / CYCLE_TICKS / count);
}

static bool access_spaces(sm *self, issued_access *current, lane_mask lanes) {
    const warp_state *state = &current->warp->state;
    while (lanes) {
        ptx_space space = SPACE_GLOBAL;
        if (!access_group(state, current->access, lanes, &current->group, &space, &self->error))
            return false;
        lanes &= ~current->group.lanes;
        current->open = NULL;
        if (space != SPACE_GLOBAL && space != SPACE_CONST) {
            access_chip(self, current, space);
            continue;
        }
        line_access parts[WARP_LANES];
        unsigned count = access_split_lines(state, current->access, &current->group, parts, &self->error);
        if (!count)
            return false;
        for (unsigned i = 0; space == SPACE_CONST && i < count; i++)
            read_constants(self, current, parts[i]);
        if (space == SPACE_GLOBAL)
            access_global_lines(self, current, parts, count);
        for (const line_hit *hit = current->hits; current->hit_count; hit++, current->hit_count--)
            deliver_bytes(state, current->access, hit->line_bytes, current->group.low, hit->lanes,
                          current->operands);
    }
    return true;
}

/* The texture unit filters four lanes a cycle. */
static bool fetch_texels(sm *self, issued_access *current, lane_mask lanes) {
    enum { FILTERING_CYCLES = WARP_LANES / 4 };
    texture_footprint read;
    if (!texture_fetch(&current->warp->state, current->access, lanes, &read, &self->error))
        return false;
    if (IS_OBSERVED(self))
        observe_texels(&current->warp->state, current->access, lanes, &read);
    current->route =
        (cache_route){self->params->texture_size_bytes ? &self->texture_cache : &self->l1,
                      self->params->texture_latency, self->params->l1d_fill_bytes, WF_C_texture_reads};
    cycle start = port_take(&self->load_store, self->now, WF_MAX(read.count, FILTERING_CYCLES) * CYCLE_TICKS);
    current->ready = start + current->route.latency;
    for (unsigned i = 0; i < read.count; i++)
        read_cached(self, current, read.lines[i], start + i);
    return true;
}

void load_store_issue(sm *self, timed_warp *warp, const ir_instruction *access, lane_mask lanes) {
    warp_note_polling(&warp->state, access);
    if (!lanes && access->kind != KIND_TEXTURE) {
        set_ready(warp, access, self->now + 1);
        return;
    }
    lane_operands_kept operands;
    issued_access current;
    current.warp = warp;
    current.access = access;
    current.operands = access->kind == KIND_ATOMIC || access->kind == KIND_COPY ? &operands : NULL;
    current.open = NULL;
    current.lanes = lanes;
    current.unit_cycle = self->now;
    current.ready = self->now + 1;
    current.awaited = current.hit_count = 0;
    if (access->kind == KIND_ATOMIC && access->space != SPACE_SHARED)
        atomic_read_operands(&warp->state, access, &operands.atomic);
    bool ok =
        access->kind != KIND_COPY || copy_begin(&warp->state, access, &lanes, &operands.copy, &self->error);
    self->failed |=
        !(ok && (access->kind == KIND_TEXTURE ? fetch_texels : access_spaces)(self, &current, lanes));
    set_ready(warp, access, current.awaited ? PENDING + current.awaited : current.ready);
}

void pass_in_registers(sm *self, timed_warp *warp, const ir_instruction *access, lane_mask lanes,
                       cycle ready) {
    if (access->space == SPACE_CONST) { /* an operand there can still miss */
        load_store_issue(self, warp, access, lanes);
        return;
    }
    address_group group;
    ptx_space space = SPACE_LOCAL;
    if (lanes && !access_group(&warp->state, access, lanes, &group, &space, &self->error))
        self->failed = true;
    else if (lanes)
        access_on_chip(&warp->state, access, &group, space);
    set_ready(warp, access, ready);
}
