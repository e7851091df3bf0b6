#include "memory/icache.h"

#include "memory/replacement/access.h"

static double setting(const wf_params *params, unsigned level, wf_param of_icache0) {
    return wf_param_get(params, wf_icache_param(level, of_icache0));
}

int icache_scope(const wf_params *params, unsigned level) {
    return setting(params, level, WF_P_icache0_size_bytes) > 0
               ? (int)setting(params, level, WF_P_icache0_scope)
               : -1;
}

static unsigned outermost_level(const wf_params *params) {
    unsigned level = WF_ICACHE_LEVELS - 1;
    while (icache_scope(params, level) < 0)
        level--;
    return level;
}

uint64_t icache_outermost_bytes(const wf_params *params) {
    return (uint64_t)setting(params, outermost_level(params), WF_P_icache0_size_bytes);
}

bool icache_init(icache *self, const wf_params *params, unsigned level, arena *memory) {
    double line_bytes = setting(params, level, WF_P_icache0_line_bytes);
    *self = (icache){
        .level = level,
        .is_outermost = level == outermost_level(params),
        .line_bytes = (uint32_t)line_bytes,
        .latency = (uint32_t)setting(params, level, WF_P_icache0_latency),
        .prefetch_lines = (uint32_t)setting(params, level, WF_P_icache0_prefetch_lines),
        .line_ticks = ticks_of(line_bytes / setting(params, level, WF_P_icache0_fill_bytes_per_cycle)),
    };
    uint64_t lines = (uint64_t)(setting(params, level, WF_P_icache0_size_bytes) / line_bytes);
    uint32_t ways = (uint32_t)setting(params, level, WF_P_icache0_ways);
    void *room = arena_take(memory, cache_room_bytes(lines, ways));
    if (room)
        cache_init_in(&self->tags, room, lines, ways);
    self->tags.sets.turn = 0; /* code has no strides, and a loop may start anywhere */
    return room;
}

static void count(const fetch_path *path, const icache *self, wf_counter of_icache0) {
    path->counters->by_index[of_icache0 + self->level * (WF_C_icache1_reads - WF_C_icache0_reads)]++;
}

static bool is_preloaded(const fetch_path *path, const icache *self, uint64_t address) {
    return self->is_outermost && address < path->preloaded_end;
}

/* A kernel's warps go over the same lines again and again, so most searches are saved. */
static inline bool has_line(icache *self, line_number line) {
    if (line >= self->held_first && line < self->held_end)
        return true;
    if (!cache_find(&self->tags, line))
        return false;
    bool follows = line == self->held_end, precedes = line + 1 == self->held_first;
    self->held_first = follows ? self->held_first : line;
    self->held_end = precedes ? self->held_end : line + 1;
    return true;
}

enum { MARKED_LINES = 64 };

static bool is_marked(const icache *self, line_number line) {
    return line - self->marked_first < MARKED_LINES && self->marks >> (line - self->marked_first) & 1;
}

static void mark(icache *self, line_number line) {
    if (line - self->marked_first >= MARKED_LINES) {
        self->marked_first = line - line % (MARKED_LINES / 2);
        self->marks = 0;
    }
    self->marks |= (uint64_t)1 << (line - self->marked_first);
}

static void unmark_set_of(icache *self, line_number line) {
    uint32_t sets = self->tags.sets.count;
    for (uint32_t bit = (line + sets - self->marked_first % sets) % sets; bit < MARKED_LINES; bit += sets)
        self->marks &= ~((uint64_t)1 << bit);
}

static inline cache_line *use_line(icache *self, line_number line) {
    enum { LINES_AHEAD = 2 };
    unmark_set_of(self, line);
    self->lookups++;
    cache_host_prefetch(&self->tags, line + LINES_AHEAD);
    eviction victim;
    cache_line *entry = ACCESS_UNDER(lru, &self->tags, line, (access_source){0}, &victim);
    if (victim.was_miss && victim.line >= self->held_first && victim.line < self->held_end)
        self->held_first = victim.line + 1;
    return entry;
}

static cycle read_level(const fetch_path *path, unsigned depth, uint64_t address, cycle now, bool is_retry);

/* Only the last level keeps lines whose arrival is unknown, so an answer has one line to update. Their
 * `ready` is PENDING plus the soonest that the fill rate allows. NULL if the line could not be started. */
static const cache_line *fill_level(const fetch_path *path, unsigned depth, line_number line, cycle now,
                                    bool is_retry) {
    icache *self = path->levels[depth];
    uint64_t address = (uint64_t)line * self->line_bytes;
    bool is_last = depth + 1 == path->count;
    cycle available = is_last ? path->behind(path->owner, address, self->line_bytes, now)
                              : read_level(path, depth + 1, address, now, is_retry);
    if (available >= PENDING && !is_last)
        return NULL;
    port_take(&self->fill, now, self->line_ticks);
    cycle soonest = port_free_at(&self->fill);
    cache_line *filled = use_line(self, line);
    filled->ready = available >= PENDING ? PENDING + soonest : WF_MAX(available, soonest);
    return filled;
}

static void prefetch_after(const fetch_path *path, unsigned depth, line_number line, cycle now) {
    icache *self = path->levels[depth];
    bool same_run = line - self->last_read <= 1 && self->prefetched_end > line;
    line_number ahead = same_run ? self->prefetched_end : line + 1;
    line_number end = line + 1 + self->prefetch_lines;
    if (ahead >= self->held_first && end <= self->held_end)
        ahead = WF_MAX(ahead, end);
    for (; ahead < end; ahead++) {
        if (has_line(self, ahead))
            continue;
        if (!fill_level(path, depth, ahead, now, false))
            break;
        count(path, self, WF_C_icache0_prefetches);
    }
    self->last_read = line;
    self->prefetched_end = ahead;
}

static cycle read_level(const fetch_path *path, unsigned depth, uint64_t address, cycle now, bool is_retry) {
    icache *self = path->levels[depth];
    if (is_preloaded(path, self, address)) {
        if (!is_retry) {
            count(path, self, WF_C_icache0_reads);
            count(path, self, WF_C_icache0_hits);
        }
        return now + self->latency;
    }
    line_number line = (line_number)(address / self->line_bytes);
    bool present = has_line(self, line);
    const cache_line *entry = present ? use_line(self, line) : fill_level(path, depth, line, now, is_retry);
    cycle as_hit = now + self->latency, ready = entry ? WF_MAX(entry->ready, as_hit) : PENDING;
    if (!is_retry) {
        count(path, self, WF_C_icache0_reads);
        count(path, self,
              !present         ? WF_C_icache0_misses
              : ready > as_hit ? WF_C_icache0_merges
                               : WF_C_icache0_hits);
    }
    if (ready == as_hit)
        mark(self, line);
    prefetch_after(path, depth, line, now);
    return ready;
}

/* The usual fetch changes nothing in the first level's tags, and the lines that it would prefetch are there.
 */
cycle icache_fetch(const fetch_path *path, uint64_t address, cycle now, bool is_retry) {
    icache *self = path->levels[0];
    line_number line = (line_number)(address / self->line_bytes);
    if (is_retry || !is_marked(self, line) || line < self->held_first ||
        line + self->prefetch_lines >= self->held_end || is_preloaded(path, self, address))
        return read_level(path, 0, address, now, is_retry);
    count(path, self, WF_C_icache0_reads);
    count(path, self, WF_C_icache0_hits);
    self->last_read = line;
    self->prefetched_end = line + 1 + self->prefetch_lines;
    return now + self->latency;
}

void icache_fill(icache *last_level, uint64_t address, cycle now) {
    cache_line *line = use_line(last_level, (line_number)(address / last_level->line_bytes));
    line->ready = WF_MAX(line->ready % PENDING, now);
}
