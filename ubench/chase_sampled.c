/* A long chase has few kinds of lap: the first, those that reach a new sector of each node, and the steady
 * rest. The kernel runs a sample of each, and the loads in between only warm the caches. */
#include "ubench/chase.h"

#include <math.h>

enum { SECTOR_WORDS = 4, SAMPLE_LOADS = 4096, SEQUENTIAL_SAMPLES = 256, SEQUENTIAL_SAMPLE_LOADS = 64 };

/* Warming a smaller ring takes less time than a snapshot of the caches does. */
enum { LEAST_ANNOUNCED_NODES = 8 * SAMPLE_LOADS };

typedef struct {
    chase *chase;
    double launch_overhead_cycles;
    uint64_t position; /* loads before this have been run or warmed, or need not be */
    double cycles;
} sampler;

static wf_walk walk_of(const chase *self, uint64_t first_load, uint64_t loads) {
    return (wf_walk){
        ring_addresses, &self->ring, first_load, loads, (uint32_t)wf_divide_up(128, self->ring.stride_bytes),
        self->skips_l1};
}

static void warm(const chase *self, uint64_t first_load, uint64_t end, bool skips_l1) {
    wf_walk walk = walk_of(self, first_load, end - first_load);
    walk.skips_l1 |= skips_l1;
    if (end > first_load)
        self->where->short_cuts->warm(self->where, &walk);
}

static bool reaches_new_sector(const ring *nodes, uint64_t lap) {
    return lap < nodes->words && lap % SECTOR_WORDS == 0;
}

/* What outlasts a launch is L2: each sector that was read, and the order of the last lap and a bit. */
static void warm_up_launch(const chase *self) {
    uint64_t nodes = self->ring.nodes, loads = self->untimed_loads + self->timed_loads,
             whole_laps = loads / nodes;
    for (uint64_t lap = 0; lap < whole_laps && lap < self->ring.words; lap += SECTOR_WORDS)
        warm(self, lap * nodes, (lap + 1) * nodes, true);
    if (whole_laps > self->ring.words && self->ring.words > SECTOR_WORDS)
        warm(self, (whole_laps - 1) * nodes, whole_laps * nodes, true);
    warm(self, whole_laps * nodes, loads, true);
}

/* Short runs on one word bring the code in, and show what a launch adds to its loads' time. */
static bool measure_overhead(sampler *self) {
    chase *owner = self->chase;
    uint64_t word = owner->readings + CHASE_SELF_POINTER_OFFSET;
    double once = 0, twice = 0;
    if (!owner->where->write(owner->where, word, &word, sizeof word, owner->error) ||
        !chase_launch(owner, word, CHASE_UNROLL + 1, CHASE_UNROLL, word, &once) ||
        !chase_launch(owner, word, CHASE_UNROLL + 1, 2 * CHASE_UNROLL, word, &twice))
        return false;
    self->launch_overhead_cycles = 2 * once - twice;
    return true;
}

static bool run_sample(sampler *self, uint64_t first_load, uint64_t loads, double share) {
    chase *owner = self->chase;
    double cycles = 0;
    wf_walk sample = walk_of(owner, first_load, loads);
    warm(owner, self->position, first_load, false);
    /* A sequential ring has too many samples to keep a snapshot for each. */
    if (owner->ring.is_random && owner->ring.nodes >= LEAST_ANNOUNCED_NODES)
        owner->where->short_cuts->announce(owner->where, &sample, owner->readings);
    if (!chase_launch(owner, ring_address(&owner->ring, first_load), 0, loads,
                      ring_address(&owner->ring, first_load + loads), &cycles))
        return false;
    owner->launch.keeps_l1 = true;
    self->position = first_load + loads;
    self->cycles += (cycles - self->launch_overhead_cycles) / (double)loads * share;
    return true;
}

/* Samples loads that are alike, and counts them as `share` loads of the whole. In a sequential ring the lines
 * that miss lie together, so many small samples are spread over it at uneven distances. */
static bool sample_stretch(sampler *self, uint64_t first_load, uint64_t loads, uint64_t share) {
    if (loads == 0)
        return true;
    if (self->chase->ring.is_random || loads <= SEQUENTIAL_SAMPLES * SEQUENTIAL_SAMPLE_LOADS)
        return run_sample(self, first_load, self->chase->ring.is_random ? WF_MIN(loads, SAMPLE_LOADS) : loads,
                          (double)share);
    uint64_t spacing = loads / SEQUENTIAL_SAMPLES;
    for (uint64_t i = 0; i < SEQUENTIAL_SAMPLES; i++) {
        uint64_t jitter =
            (uint64_t)(fmod((double)i * M_SQRT2, 1) * (double)(spacing - SEQUENTIAL_SAMPLE_LOADS));
        if (!run_sample(self, first_load + i * spacing + jitter, SEQUENTIAL_SAMPLE_LOADS,
                        (double)share / SEQUENTIAL_SAMPLES))
            return false;
    }
    return true;
}

/* The lap before is finished, and any between the two are left out: they would change nothing. */
static void skip_to_lap(sampler *self, uint64_t lap) {
    uint64_t nodes = self->chase->ring.nodes;
    warm(self->chase, self->position, wf_round_up(self->position, nodes), false);
    self->position = lap * nodes;
}

static bool sample_timed_launch(sampler *self) {
    const chase *owner = self->chase;
    uint64_t nodes = owner->ring.nodes, words = owner->ring.words, loads = owner->timed_loads;
    /* The nodes at which the warm-up ended were read more recently than the rest. */
    uint64_t recent = owner->warmup_launches ? loads % nodes : 0, steady_loads = loads;
    if (!sample_stretch(self, 0, recent, recent) ||
        !sample_stretch(self, recent, nodes - recent, nodes - recent))
        return false;
    for (uint64_t lap = 0; lap < words && lap * nodes < loads; lap += SECTOR_WORDS)
        steady_loads -= WF_MIN(nodes, loads - lap * nodes);

    uint64_t steady_lap = loads >= (words + 1) * nodes || words == 1 ? words : 1;
    for (uint64_t lap = 1; lap <= words && lap * nodes < loads; lap++) {
        uint64_t left = loads - lap * nodes, in_lap = WF_MIN(nodes, left);
        if (lap != steady_lap && !reaches_new_sector(&owner->ring, lap))
            continue;
        skip_to_lap(self, lap);
        if (lap == words)
            in_lap = WF_MIN(left, nodes * WF_MAX(SAMPLE_LOADS / 4 / nodes, 1));
        if (!sample_stretch(self, lap * nodes, in_lap, lap == steady_lap ? steady_loads : in_lap))
            return false;
    }
    return true;
}

static bool sample_steady_state(sampler *self) {
    const chase *owner = self->chase;
    uint64_t nodes = owner->ring.nodes;
    for (uint64_t lap = 0; lap < owner->ring.words; lap += SECTOR_WORDS)
        warm(owner, lap * nodes, (lap + 1) * nodes, false);
    self->chase->launch.keeps_l1 = true;
    self->position = owner->untimed_loads;
    return sample_stretch(self, owner->untimed_loads, nodes * WF_MAX(SAMPLE_LOADS / 4 / nodes, 1),
                          owner->timed_loads);
}

bool chase_sampled(chase *self, double *cycles) {
    sampler state = {.chase = self};
    if (!measure_overhead(&state))
        return false;
    if (self->warmup_launches && self->untimed_loads == 0)
        warm_up_launch(self);
    bool ok = self->untimed_loads ? sample_steady_state(&state) : sample_timed_launch(&state);
    *cycles = state.cycles + state.launch_overhead_cycles;
    return ok;
}
