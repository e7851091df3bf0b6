/* The tags of a set-associative cache of sectored lines: the one type behind every level. */
#ifndef SIM_MEMORY_CACHE_H
#define SIM_MEMORY_CACHE_H

#include "exec/global_memory.h"
#include "memory/host_prefetch.h"
#include "memory/interleave.h"
#include "memory/port.h"
#include "warpfit/parameters.h"

#include <wchar.h>

enum { ALL_SECTORS = (1 << LINE_SECTORS) - 1, REPLACEMENT_TABLE_ENTRIES = 256 };

typedef struct {
    cycle ready;              /* of the last fill */
    uint16_t policy_state[2]; /* the replacement policy's */
    /* Masks of sectors. A prefetched one keeps that mark until it is first read. */
    uint8_t valid, pending, prefetched, dirty : LINE_SECTORS;
    bool is_rewritten : 1; /* since L2 listed it as dirty */
} cache_line;

typedef struct {
    uint32_t policy_state;
    uint32_t filled_ways; /* they fill from way 0 up, and are only emptied all together */
} cache_set;

typedef struct {
    interleave sets;
    uint32_t ways, pooled_sets, seed;
    wf_replacement replacement;
    bool has_lines;
    line_number *tags;
    cache_line *lines;
    cache_set *set_states;
    uint8_t *policy_table;
} cache;

typedef enum __attribute__((packed)) {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC,
    ACCESS_PREFETCH,
    ACCESS_FETCH,   /* of instructions */
    ACCESS_UNTIMED, /* a copy from the host, or the warming of a cache */
} access_kind;

/* What a replacement policy is told of an access. */
typedef struct __attribute__((packed)) {
    uint32_t pc; /* the instruction's number in its kernel, as in the traces; 0 for the last two kinds */
    access_kind kind;
} access_source;

#define UNTIMED_ACCESS ((access_source){.kind = ACCESS_UNTIMED})

/* No sectors are marked if no line was evicted. */
typedef struct {
    line_number line;
    uint8_t dirty, prefetched;
    bool was_miss; /* the line that was asked for is new, whether or not it has replaced one */
} eviction;

/* An LRU cache. The capacity is rounded down to whole sets. */
bool cache_init(cache *self, uint64_t lines, uint32_t ways);
void cache_release(cache *self);
/* The same in memory of the caller's, which is not to be released. */
size_t cache_room_bytes(uint64_t lines, uint32_t ways);
void cache_init_in(cache *self, void *room, uint64_t lines, uint32_t ways);
void cache_invalidate(cache *self);

/* Only an empty cache may be given another policy. Caches with different `number`s draw different victims
 * from one seed. */
void cache_set_replacement(cache *self, wf_replacement replacement, uint32_t seed, uint32_t number);

/* Lets each run of so many neighbouring sets share their ways. The cache must be empty. */
void cache_pool_sets(cache *self, uint32_t pooled_sets);

uint32_t cache_count_valid(const cache *self);

static inline uint32_t cache_capacity(const cache *self) {
    return self->sets.count * self->ways;
}

/* The ways that may hold a line, which begin with those of `set`. */
typedef struct {
    size_t set;
    uint32_t ways;
} cache_place;

/* An array overflows pools one after another. Each page starts a pool further on, which spreads strides. */
static inline cache_place cache_place_of(const cache *self, line_number line) {
    if (__builtin_expect(self->pooled_sets == 1, true))
        return (cache_place){interleave_place(self->sets, line), self->ways};
    uint32_t page = line / (PAGE_BYTES / LINE_BYTES);
    uint32_t set = (line + page * self->pooled_sets) % self->sets.count,
             first = set - set % self->pooled_sets;
    return (cache_place){first, self->ways * WF_MIN(self->pooled_sets, self->sets.count - first)};
}

/* The line, or NULL. It does not count as a use. */
cache_line *cache_find(const cache *self, line_number line);

/* Uses a line. If it was absent it takes a victim's place, with no sector valid; `evicted` may be NULL. */
cache_line *cache_access_by(cache *self, line_number line, access_source source, eviction *evicted);

/* For the caches that are always LRU, which ignores the source. */
static inline cache_line *cache_access(cache *self, line_number line, eviction *evicted) {
    return cache_access_by(self, line, (access_source){0}, evicted);
}

/* Takes the prefetch marks off the sectors that a read wants, and returns how many there were. */
static inline unsigned take_prefetched(cache_line *line, sector_mask sectors) {
    sector_mask useful = line->prefetched & sectors;
    line->prefetched &= (uint8_t)~sectors;
    return sector_count(useful);
}

/* Tags count lines from 1, so that a cache of zeros is empty. */
enum { NO_TAG = 0 };

static inline line_number tag_of(line_number line) {
    return line + 1;
}

static inline line_number line_of_tag(line_number tag) {
    return tag - 1;
}

#define NO_WAY UINT32_MAX

/* Which way has a tag cannot be guessed, so up to some tens of ways are searched without a branch. Among a
 * few, a vector load would wait for a tag that has just been stored. */
static inline uint32_t find_among_few(const line_number *tags, uint32_t ways, line_number tag) {
    uint32_t found = 0;
    for (uint32_t way = 0; way < ways; way++)
        found |= -(uint32_t)(tags[way] == tag) & (way + 1);
    return found - 1;
}

static inline uint32_t find_among_tens(const line_number *tags, uint32_t ways, line_number tag) {
    typedef uint32_t four_tags __attribute__((vector_size(4 * sizeof tag), aligned(sizeof tag)));
    const four_tags *groups = (const four_tags *)tags, *last = (const four_tags *)(tags + ways) - 1;
    four_tags numbers = {1, 2, 3, 4}, found = (four_tags)(*last == tag) & (numbers + (ways - 4));
    for (; groups < last; groups++, numbers += 4)
        found |= (four_tags)(*groups == tag) & numbers;
    return (found[0] | found[1] | found[2] | found[3]) - 1;
}

/* The way that has a line, or NO_WAY. The C library's vector search keeps hundreds of ways fast. */
static inline uint32_t cache_find_way(const cache *self, cache_place place, line_number line) {
    enum { FEW_WAYS = 8, TENS_OF_WAYS = 32 };
    _Static_assert(sizeof(wchar_t) == sizeof(line_number), "tags are searched as wide characters");
    const line_number *tags = &self->tags[place.set * self->ways];
    if (place.ways <= FEW_WAYS)
        return find_among_few(tags, place.ways, tag_of(line));
    if (place.ways <= TENS_OF_WAYS)
        return find_among_tens(tags, place.ways, tag_of(line));
    const line_number *found = (const line_number *)wmemchr((const wchar_t *)tags, (wchar_t)tag_of(line),
                                                            self->set_states[place.set].filled_ways);
    return found ? (uint32_t)(found - tags) : NO_WAY;
}

HOST_PREFETCHER void cache_host_prefetch(const cache *self, line_number line) {
    enum { MOST_WAYS = 24 };
    size_t set = cache_place_of(self, line).set, first = set * self->ways,
           ways = WF_MIN(self->ways, MOST_WAYS);
    __builtin_prefetch(&self->set_states[set]);
    host_prefetch(&self->tags[first], ways * sizeof *self->tags);
    __builtin_prefetch(&self->tags[first + ways - 1]);
    host_prefetch(&self->lines[first], ways * sizeof *self->lines);
    __builtin_prefetch(&self->lines[first + ways - 1]);
}

HOST_PREFETCHER void cache_host_prefetch_all(const cache *self) {
    uint32_t step = WF_MAX(self->pooled_sets, WF_HOST_LINE_BYTES / sizeof(cache_set));
    for (uint32_t set = 0; set < self->sets.count; set += step)
        __builtin_prefetch(&self->set_states[set]);
    host_prefetch(self->tags, cache_capacity(self) * sizeof *self->tags);
    host_prefetch(self->lines, cache_capacity(self) * sizeof *self->lines);
}

/* Fetching so many lines in a row takes about as long as one lookup would wait. */
static inline bool cache_is_worth_fetching(const cache *self, uint64_t lookups) {
    enum { LINES_WORTH_A_LOOKUP = 24 };
    return lookups * LINES_WORTH_A_LOOKUP > cache_capacity(self);
}

/* Widens sectors to the aligned pieces of `fill_bytes` that hold them. */
static inline sector_mask sectors_to_fill(sector_mask sectors, uint32_t fill_bytes) {
    enum { EVEN_SECTORS = 0x5, ODD_SECTORS = 0xa };
    if (fill_bytes >= 2 * SECTOR_BYTES)
        sectors |= (sectors & EVEN_SECTORS) << 1 | (sectors & ODD_SECTORS) >> 1;
    return fill_bytes == LINE_BYTES && sectors ? ALL_SECTORS : sectors;
}

#endif
