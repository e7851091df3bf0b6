/* Copies of the few cache sets that a short walk will look at. */
#include "chip/device.h"

#include <stdlib.h>
#include <string.h>

typedef enum { IN_L1, IN_OUTER_TLB, IN_NEAR_L2, IN_WHOLE_L2, CACHE_KINDS } cache_kind;

/* Each is followed by its ways' lines, and then by their tags. */
typedef struct {
    _Alignas(cache_line) cache_kind kind;
    uint32_t set;
    cache_set state;
} saved_set;

struct wf_snapshot {
    size_t bytes;
    saved_set *sets, *sets_end;
    tlb_entry inner_tlb[];
};

/* As SM 0 sees them. NULL for one that the GPU lacks. */
static cache *cache_of(wf_device *self, cache_kind kind) {
    l2_cache *l2 = &self->memory_system.l2;
    cache *caches[CACHE_KINDS] = {&self->blocks.sms[0]->l1.tags, &self->memory_system.tlbs.outer,
                                  l2_near_cache(l2, 0), &l2->whole};
    return caches[kind];
}

static size_t saved_set_bytes(const cache *from) {
    return from ? wf_round_up(sizeof(saved_set) + from->ways * (sizeof *from->lines + sizeof *from->tags),
                              _Alignof(saved_set))
                : 0;
}

static saved_set *set_after(const saved_set *saved, const cache *from) {
    return (saved_set *)((char *)saved + saved_set_bytes(from));
}

/* Every line of an idle device has arrived, and another device's clock would not agree with the times. */
static void save_set(wf_snapshot *self, const cache *from, cache_kind kind, size_t set) {
    saved_set *saved = self->sets_end;
    cache_line *lines = (cache_line *)(saved + 1);
    *saved = (saved_set){kind, (uint32_t)set, from->set_states[set]};
    for (size_t way = 0; way < from->ways; way++) {
        lines[way] = from->lines[set * from->ways + way];
        lines[way].ready = lines[way].pending = 0;
    }
    memcpy(lines + from->ways, &from->tags[set * from->ways], from->ways * sizeof *from->tags);
    self->sets_end = set_after(saved, from);
}

static void save_l2_sets_of(wf_snapshot *self, wf_device *device, line_number line) {
    for (cache_kind kind = IN_NEAR_L2; kind <= IN_WHOLE_L2; kind++) {
        const cache *from = cache_of(device, kind);
        if (from)
            save_set(self, from, kind, cache_place_of(from, line).set);
    }
}

static wf_snapshot *allocate_snapshot(wf_device *device, uint64_t l2_lines) {
    uint32_t tlb_entries = device->state.params.tlb_entries;
    size_t bytes = sizeof(wf_snapshot) + tlb_entries * sizeof(tlb_entry);
    for (cache_kind kind = 0; kind < CACHE_KINDS; kind++) {
        const cache *from = cache_of(device, kind);
        bytes += (kind < IN_NEAR_L2 ? from->sets.count : l2_lines) * saved_set_bytes(from);
    }
    wf_snapshot *self = malloc(bytes);
    if (self) {
        self->bytes = bytes;
        self->sets = self->sets_end = (saved_set *)&self->inner_tlb[tlb_entries];
    }
    return self;
}

wf_snapshot *wf_device_take_snapshot(wf_device *self, const wf_walk *next, uint64_t written_address) {
    uint32_t code_lines = self->memory_system.fetched_code_lines;
    wf_snapshot *taken = self->blocks.sms && self->blocks.sms[0]
                             ? allocate_snapshot(self, next->loads + code_lines + 1)
                             : NULL;
    if (!taken)
        return NULL;
    for (uint32_t i = 0; i < self->state.params.tlb_entries; i++)
        taken->inner_tlb[i] = (tlb_entry){.tag = self->memory_system.tlbs.of_sm[0][i].tag};
    for (cache_kind kind = 0; kind < IN_NEAR_L2; kind++)
        for (uint32_t set = 0; set < cache_of(self, kind)->sets.count; set++)
            save_set(taken, cache_of(self, kind), kind, set);
    for (uint64_t load = 0, address = 0; load < next->loads; load++) {
        next->addresses(next->context, next->first_load + load, 1, &address);
        save_l2_sets_of(taken, self, line_of(address));
    }
    for (uint32_t i = 0; i < code_lines; i++)
        save_l2_sets_of(taken, self, FIRST_CODE_LINE + i);
    save_l2_sets_of(taken, self, line_of(written_address));
    return taken;
}

void wf_device_restore_snapshot(wf_device *self, const wf_snapshot *snapshot) {
    memcpy(self->memory_system.tlbs.of_sm[0], snapshot->inner_tlb,
           self->state.params.tlb_entries * sizeof(tlb_entry));
    for (const saved_set *saved = snapshot->sets; saved < snapshot->sets_end;) {
        cache *to = cache_of(self, saved->kind);
        const cache_line *lines = (const cache_line *)(saved + 1);
        size_t first = (size_t)saved->set * to->ways;
        memcpy(&to->lines[first], lines, to->ways * sizeof *to->lines);
        memcpy(&to->tags[first], lines + to->ways, to->ways * sizeof *to->tags);
        to->set_states[saved->set] = saved->state;
        to->has_lines = true;
        saved = set_after(saved, to);
    }
    l1_refresh(&self->blocks.sms[0]->l1, &self->state.memory);
}

size_t wf_snapshot_bytes(const wf_snapshot *self) {
    return self->bytes;
}

void wf_snapshot_free(wf_snapshot *self) {
    free(self);
}
