#include "exec/access.h"

#include "exec/fault.h"

#include <inttypes.h>
#include <string.h>

enum { UNDERRUN_BYTES = 64 << 10 };

static bool fail_at_address(const warp_state *self, const ir_instruction *access, const address_group *group,
                            lane_mask lanes, wf_status status, const char *why, wf_error *error) {
    static const char *const verbs[] = {
        [KIND_LOAD] = "load", [KIND_STORE] = "store", [KIND_ATOMIC] = "atomic", [KIND_COPY] = "copy"};
    uint64_t address = (uint64_t)group->high << 32 | group->low[__builtin_ctz(lanes)];
    wf_error_set(error, status, "%s of %u bytes at %s address 0x%" PRIx64 ", %s", verbs[access->kind],
                 access_bytes(access), wf_choice_name(SPACE_NAMES "|generic", access->space).text, address,
                 why);
    return fault_locate(error, self, access, lanes);
}

static ptx_space space_of(const ir_instruction *access, uint32_t high) {
    if (access->space != SPACE_GENERIC)
        return access->space;
    return high == WINDOW_SHARED  ? SPACE_SHARED
           : high == WINDOW_LOCAL ? SPACE_LOCAL
           : high == WINDOW_PARAM ? SPACE_PARAM
                                  : SPACE_GLOBAL;
}

static lane_mask lanes_with_bits(const address_group *group, uint32_t bits) {
    lane_mask found = 0;
    FOR_EACH_BIT (lane, group->lanes)
        found |= (lane_mask)((group->low[lane] & bits) != 0) << lane;
    return found;
}

static lane_mask lanes_at(const address_group *group, uint32_t low) {
    lane_mask found = 0;
    FOR_EACH_BIT (lane, group->lanes)
        found |= (lane_mask)(group->low[lane] == low) << lane;
    return found;
}

/* A GPU checks pages, not allocations, so a program may overrun one unnoticed. Here it hears of the first. */
static bool awaits_overrun(const block *owner) {
    return block_warning(owner, WARNING_OVERRUN);
}

static void warn_of_overrun(const warp_state *self, const ir_instruction *access, const address_group *group,
                            lane_mask lanes) {
    if (awaits_overrun(self->block))
        fail_at_address(self, access, group, lanes, WF_ILLEGAL_ADDRESS,
                        "which is just outside its allocation; a GPU would let it pass too, and later ones "
                        "are not reported",
                        block_warning(self->block, WARNING_OVERRUN));
}

static bool is_within_one_allocation(const global_memory *memory, uint64_t first, uint64_t last) {
    const memory_page *page = global_memory_page(memory, first);
    if (!page ||
        (first >> PAGE_BITS == last >> PAGE_BITS && !(extents_between(first, last) & ~page->filled_extents)))
        return true; /* without a page it is a fault, not an overrun */
    const used_range *held = global_memory_allocation(memory, first);
    return held && last < held->address + held->bytes;
}

static void check_overrun(const warp_state *self, const ir_instruction *access, const address_group *group) {
    const launch *owner = self->block->launch;
    uint64_t high = (uint64_t)group->high << 32,
             last = access->kind == KIND_COPY ? 0 : access_bytes(access) - 1;
    if (!awaits_overrun(self->block) ||
        is_within_one_allocation(owner->memory, high | group->lowest, (high | group->highest) + last))
        return;
    FOR_EACH_BIT (lane, group->lanes)
        if (!is_within_one_allocation(owner->memory, high | group->low[lane],
                                      (high | group->low[lane]) + last))
            warn_of_overrun(self, access, group, (lane_mask)1 << lane);
}

/* Keeps the lanes that go to one block of the cluster, and leaves their offsets. */
static bool narrow_to_one_block(const warp_state *self, const ir_instruction *access, address_group *group,
                                ptx_space *space, wf_error *error) {
    uint32_t rank = group->low[__builtin_ctz(group->lanes)] >> PEER_SHIFT;
    if ((group->lowest ^ group->highest) >> PEER_SHIFT) {
        lane_mask lanes = 0;
        FOR_EACH_BIT (lane, group->lanes)
            lanes |= (lane_mask)(group->low[lane] >> PEER_SHIFT == rank) << lane;
        self->library->group_addresses(group, access, warp_source(self, access->source[0]), lanes);
    }
    if (rank >= self->block->launch->cluster_blocks)
        return fail_at_address(self, access, group, group->lanes, WF_ILLEGAL_ADDRESS,
                               "which belongs to no block of the cluster", error);
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        group->low[lane] &= SHARED_OFFSET_MASK;
    group->lowest &= SHARED_OFFSET_MASK;
    group->highest &= SHARED_OFFSET_MASK;
    group->rank = rank;
    *space = access->reaches_peers && rank != self->block->rank ? SPACE_PEER : SPACE_SHARED;
    return true;
}

bool access_group(const warp_state *self, const ir_instruction *access, lane_mask lanes, address_group *group,
                  ptx_space *space, wf_error *error) {
    const launch *owner = self->block->launch;
    self->library->group_addresses(group, access, warp_source(self, access->source[0]), lanes);
    *space = space_of(access, group->high);
    uint32_t bytes = access_bytes(access);
    /* What a GPU passes in registers has no address, and so no alignment. */
    if (group->any_bits & (bytes - 1) && !access->is_fused)
        return fail_at_address(self, access, group, lanes_with_bits(group, bytes - 1), WF_MISALIGNED_ADDRESS,
                               "which is misaligned", error);
    if (*space == SPACE_GLOBAL || *space == SPACE_CONST) {
        check_overrun(self, access, group);
        return true;
    }
    bool is_shared = *space == SPACE_SHARED;
    if (is_shared && owner->has_ranks_in_addresses && !narrow_to_one_block(self, access, group, space, error))
        return false;
    uint64_t end = (uint64_t)group->highest + bytes;
    uint32_t size = is_shared                   ? owner->shared_window_bytes
                    : *space == SPACE_LOCAL     ? self->local_bytes
                    : access->kind == KIND_LOAD ? owner->kernel->parameter_bytes
                                                : 0;
    if (end > size)
        return fail_at_address(self, access, group, lanes_at(group, group->highest), WF_ILLEGAL_ADDRESS,
                               *space == SPACE_LOCAL ? "which is past the end of the stack"
                                                     : "which is past the end of that space",
                               error);
    if (is_shared && end > owner->shared_bytes)
        warn_of_overrun(self, access, group, lanes_at(group, group->highest));
    return true;
}

/* Numbers a part's line from GLOBAL_BASE. */
static bool place_line(const warp_state *self, const ir_instruction *access, const address_group *group,
                       line_access *part, wf_error *error) {
    const launch *owner = self->block->launch;
    uint64_t address = (uint64_t)group->high << 32 | (uint64_t)part->line * LINE_BYTES;
    /* On a GPU the driver's own memory may lie before the first allocation, so a load there gives any value.
     */
    if (GLOBAL_BASE - address - 1 < UNDERRUN_BYTES && access->kind == KIND_LOAD) {
        warn_of_overrun(self, access, group, part->lanes);
        address = GLOBAL_BASE;
    }
    const memory_page *page = global_memory_page(owner->memory, address);
    if (!page || (page->is_read_only && access->kind != KIND_LOAD && access->kind != KIND_COPY))
        return fail_at_address(self, access, group, part->lanes, WF_ILLEGAL_ADDRESS,
                               page ? "which is read-only" : "where nothing is allocated", error);
    part->line = line_of(address);
    return true;
}

unsigned access_split_lines(const warp_state *self, const ir_instruction *access, const address_group *group,
                            line_access *parts, wf_error *error) {
    unsigned count = 1;
    if (group->lowest == group->highest)
        *parts = (line_access){group->lowest / LINE_BYTES, 1U << group->lowest / SECTOR_BYTES % LINE_SECTORS,
                               group->lanes};
    else
        count = self->library->split_into_lines(group->low, group->lanes, parts);
    for (unsigned i = 0; i < count; i++)
        if (!place_line(self, access, group, &parts[i], error))
            return 0;
    return count;
}

memory_span access_span(const warp_state *self, const ir_instruction *access, const address_group *group,
                        ptx_space space) {
    const launch *owner = self->block->launch;
    uint64_t high = (uint64_t)group->high << 32;
    if (space == SPACE_LOCAL) /* a stack never shrinks below this */
        return (memory_span){high, owner->code->local_bytes, SPACE_LOCAL, NULL};
    if (space == SPACE_SHARED && !owner->has_ranks_in_addresses)
        return (memory_span){high, owner->shared_bytes, SPACE_SHARED, NULL};
    if ((space != SPACE_GLOBAL && space != SPACE_CONST) || !access->has_wide_address ||
        owner->device->touch_line)
        return (memory_span){0};
    return global_memory_span(owner->memory, high | group->lowest, access->kind != KIND_LOAD);
}

void access_in_place(const warp_state *self, const ir_instruction *access, uint8_t *memory,
                     const uint32_t *low, uint32_t offset_mask, lane_mask lanes) {
    if (access->kind == KIND_LOAD) {
        self->library->load(self, access, memory, low, offset_mask, lanes);
    } else if (access->kind == KIND_STORE) {
        access_store(self, access, memory, low, offset_mask, lanes);
    } else {
        atomic_lanes operands;
        atomic_read_operands(self, access, &operands);
        atomic_update(access, memory, low, offset_mask, lanes, &operands);
        atomic_write_result(self, access, lanes, &operands);
    }
}

/* Such an access may cross from one piece of a lane's local memory to the next, so it works on a copy. */
static void access_misaligned_local(const warp_state *self, const ir_instruction *access,
                                    const address_group *group) {
    uint8_t copies[WARP_LANES][SECTOR_BYTES];
    uint32_t offsets[WARP_LANES];
    for (uint32_t lane = 0; lane < WARP_LANES; lane++) {
        offsets[lane] = lane * SECTOR_BYTES;
        for (uint32_t i = 0; i < access_bytes(access); i++)
            copies[lane][i] = self->local[local_offset(lane, group->low[lane] + i)];
    }
    access_in_place(self, access, (uint8_t *)copies, offsets, UINT32_MAX, group->lanes);
    FOR_EACH_BIT (lane, group->lanes)
        for (uint32_t i = 0; i < access_bytes(access); i++)
            self->local[local_offset((uint32_t)lane, group->low[lane] + i)] = copies[lane][i];
}

/* Out of line, so that the far commoner accesses to shared memory do not pay for its frame. */
__attribute__((noinline)) static void access_local(const warp_state *self, const ir_instruction *access,
                                                   const address_group *group) {
    if (group->any_bits & (access_bytes(access) - 1)) {
        access_misaligned_local(self, access, group);
        return;
    }
    uint32_t offsets[WARP_LANES];
    for (uint32_t lane = 0; lane < WARP_LANES; lane++)
        offsets[lane] = local_offset(lane, group->low[lane]);
    access_in_place(self, access, self->local, offsets, UINT32_MAX, group->lanes);
}

void access_on_chip(const warp_state *self, const ir_instruction *access, const address_group *group,
                    ptx_space space) {
    if (space == SPACE_LOCAL)
        access_local(self, access, group);
    else
        access_in_place(self, access,
                        space == SPACE_SHARED ? self->block->shared : self->block->launch->parameters,
                        group->low, UINT32_MAX, group->lanes);
}
