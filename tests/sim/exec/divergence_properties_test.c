/* Random divergent programs, against a reference that runs one thread at a time and has no warps, joins or
 * turns. WARPFIT_RANDOM_TRIALS sets how many. */
#include "kernel.h"

#include <gsl/gsl_rng.h>
#include <stdlib.h>

enum { THREADS = 56, LANES = 32, STEP_LIMIT = 8192, DEPTH_LIMIT = 4, TOTAL_WORD = 128 };

/* A thread has a value x, and a counter for each depth of loop. */
typedef enum {
    MIX,
    JUMP,
    JUMP_IF_X_HAS_BIT,
    JUMP_IF_LANE_HAS_BIT,
    COUNT_FROM_X,
    COUNT_TWO,
    COUNT_DOWN, /* and jump, unless the count was 0 */
    EXIT_RARELY,
    ADD_UNDER_LOCK,
    BARRIER,
    SHUFFLE, /* this and the rest wait for the lanes that agree with this one in `group_bits` */
    BALLOT,
    MATCH_64,
    SUM,
    STEP_KINDS
} step_kind;

typedef struct {
    step_kind kind;
    unsigned number; /* a factor, a bit, a counter or a distance between lanes */
    unsigned group_bits, target;
    bool is_guarded; /* it is written twice, under a guard and its opposite */
} step;

static step program[STEP_LIMIT];
static unsigned step_count;
static gsl_rng *random_source;

static unsigned below(unsigned count) {
    return (unsigned)gsl_rng_uniform_int(random_source, count);
}

static step *add(step next) {
    REQUIRE(step_count < STEP_LIMIT);
    program[step_count] = next;
    return &program[step_count++];
}

/* Where lanes branch on their own values, they cannot count on their group to come along. */
typedef struct {
    unsigned depth, group_bits;
    bool is_with_group;
} scope;

static void add_statements(scope within);

/* The lanes of a group reach copies of the step in different branches. */
static void add_meeting(step meeting, unsigned depth) {
    if (depth == DEPTH_LIMIT || below(3) == 0) {
        meeting.is_guarded = below(4) == 0;
        add(meeting);
        return;
    }
    step *leaving = add((step){JUMP_IF_X_HAS_BIT, .number = below(32)});
    for (unsigned arm = 0; arm < 2; arm++) {
        add_statements((scope){.depth = DEPTH_LIMIT - 1});
        add_meeting(meeting, depth + 1);
        step *next_leaving = arm == 0 ? add((step){.kind = JUMP}) : NULL;
        leaving->target = step_count;
        leaving = next_leaving;
    }
}

static void add_choice(step condition, scope inner) {
    step *to_second = add(condition);
    add_statements(inner);
    step *to_end = add((step){.kind = JUMP});
    to_second->target = step_count;
    if (below(2))
        add_statements(inner);
    to_end->target = step_count;
}

static void add_loop(bool counts_from_x, scope inner) {
    add((step){counts_from_x ? COUNT_FROM_X : COUNT_TWO, .number = inner.depth});
    unsigned start = step_count;
    add_statements(inner);
    step *leaving = counts_from_x && below(2) ? add((step){JUMP_IF_X_HAS_BIT, .number = below(32)}) : NULL;
    add((step){COUNT_DOWN, inner.depth, .target = start});
    if (leaving)
        leaving->target = step_count;
}

static void add_statement(scope within) {
    scope alone = {.depth = within.depth + 1},
          together = {alone.depth, within.group_bits, within.is_with_group};
    unsigned bit = below(5), choice = below(within.is_with_group ? 12 : 7);
    if (choice < 4 && within.depth == DEPTH_LIMIT)
        choice = 4;
    if (choice == 0)
        add_choice((step){JUMP_IF_X_HAS_BIT, .number = below(32)}, alone);
    else if (choice == 1)
        add_choice((step){JUMP_IF_LANE_HAS_BIT, .number = bit},
                   (scope){alone.depth, within.group_bits | 1U << bit, within.is_with_group});
    else if (choice < 4)
        add_loop(choice == 2, choice == 2 ? alone : together);
    else if (choice < 7)
        add((step){choice < 6 ? MIX
                   : below(3) ? EXIT_RARELY
                              : ADD_UNDER_LOCK,
                   .number = 2 * below(1000) + 3});
    else if (choice == 7 && within.group_bits == 0)
        add_meeting((step){.kind = BARRIER}, within.depth);
    else
        add_meeting((step){SHUFFLE + below(STEP_KINDS - SHUFFLE), below(LANES) & ~within.group_bits,
                           .group_bits = within.group_bits},
                    within.depth);
}

static void add_statements(scope within) {
    for (unsigned count = 1 + below(within.depth ? 3 : 6); count > 0; count--)
        add_statement(within);
}

static uint32_t members_of(unsigned lane, unsigned group_bits) {
    uint32_t members = 0;
    for (unsigned other = 0; other < LANES; other++)
        members |= (uint32_t)(((other ^ lane) & group_bits) == 0) << other;
    return members;
}

/* x is r0, the lane r1 and a group's mask r2; r8 to r12 are the counters. */
static void write_meeting(FILE *out, const step *next, const char *guard) {
    static const char *const texts[] = {[BARRIER] = "barrier.sync 0",
                                        [SHUFFLE] = "shfl.sync.bfly.b32 r3, r0, r4, 31, r2",
                                        [BALLOT] = "vote.sync.ballot.b32 r3, p1, r2",
                                        [MATCH_64] = "match.any.sync.b64 r3, d0, r2",
                                        [SUM] = "redux.sync.add.u32 r3, r0, r2"};
    fprintf(out, "%s %s;", guard, texts[next->kind]);
}

static void write_step(FILE *out, const step *next, unsigned index) {
    switch (next->kind) {
    case MIX:
        fprintf(out, "mad.lo.u32 r0, r0, %u, tid; shr.u32 r3, r0, 7; xor.b32 r0, r0, r3;", next->number);
        break;
    case JUMP:
        fprintf(out, "bra S%u;", next->target);
        break;
    case JUMP_IF_X_HAS_BIT:
    case JUMP_IF_LANE_HAS_BIT:
        fprintf(out, "and.b32 r3, r%d, %u; setp.ne.u32 p0, r3, 0; @p0 bra S%u;",
                next->kind == JUMP_IF_LANE_HAS_BIT, 1U << next->number, next->target);
        break;
    case COUNT_FROM_X:
    case COUNT_TWO:
        fprintf(out, "and.b32 r%u, %s, 3;", 8 + next->number, next->kind == COUNT_TWO ? "1" : "r0");
        break;
    case COUNT_DOWN:
        fprintf(out, "setp.ne.u32 p0, r%1$u, 0; sub.u32 r%1$u, r%1$u, 1; @p0 bra S%2$u;", 8 + next->number,
                next->target);
        break;
    case EXIT_RARELY:
        fputs("st.global.u32 [own], r0; and.b32 r3, r0, 0x1f00; setp.eq.u32 p0, r3, 0; @p0 exit;", out);
        break;
    case ADD_UNDER_LOCK:
        fprintf(out,
                "TRY%1$u: atom.shared.cas.b32 r3, [0], 0, 1; setp.eq.u32 p0, r3, 0; @p0 bra HELD%1$u;"
                "and.b32 r3, r0, 3; PAUSE%1$u: setp.ne.u32 p0, r3, 0; sub.u32 r3, r3, 1; @p0 bra PAUSE%1$u;"
                "bra TRY%1$u; HELD%1$u: ld.volatile.global.u32 r3, [mem+%2$d]; add.u32 r3, r3, r0;"
                "st.volatile.global.u32 [mem+%2$d], r3; membar.cta; st.volatile.shared.u32 [0], 0;",
                index, 4 * TOTAL_WORD);
        break;
    default:
        fprintf(out,
                "and.b32 r2, r1, %u; shl.b32 r2, %u, r2; mov.u32 r4, %u; and.b32 r3, r0, 1; setp.ne.u32 p1, "
                "r3, 0;"
                "mov.b64 d0, {7, r3}; and.b32 r5, r0, 2; setp.ne.u32 p2, r5, 0;",
                next->group_bits, members_of(0, next->group_bits), next->number);
        write_meeting(out, next, next->is_guarded ? "@p2" : "");
        if (next->is_guarded)
            write_meeting(out, next, "@!p2");
        fputs("add.u32 r0, r0, r3;", out);
    }
}

static char *program_text(void) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    REQUIRE(out);
    fputs("mad.lo.u32 r0, tid, 0x9e3779b1, 12345; and.b32 r1, tid, 31; st.shared.u32 [0], 0; bar.sync 0;",
          out);
    for (unsigned i = 0; i < step_count; i++) {
        fprintf(out, "\nS%u: ", i);
        write_step(out, &program[i], i);
    }
    fprintf(out, "\nS%u: st.global.u32 [own], r0;", step_count);
    REQUIRE(fclose(out) == 0);
    return text;
}

typedef struct {
    unsigned pc;
    uint32_t x, counters[DEPTH_LIMIT + 1];
} thread;

static thread threads[THREADS];
static uint32_t total;

/* Runs it until it has to wait, or to its end. */
static void run_thread(unsigned id) {
    thread *self = &threads[id];
    while (self->pc < step_count && program[self->pc].kind < BARRIER) {
        const step *next = &program[self->pc++];
        if (next->kind == MIX) {
            self->x = self->x * next->number + id;
            self->x ^= self->x >> 7;
        } else if (next->kind == COUNT_FROM_X || next->kind == COUNT_TWO) {
            self->counters[next->number] = next->kind == COUNT_TWO ? 1 : self->x & 3;
        } else if (next->kind == EXIT_RARELY) {
            self->pc = self->x & 0x1f00 ? self->pc : step_count;
        } else if (next->kind == ADD_UNDER_LOCK) {
            total += self->x;
        } else if (next->kind == COUNT_DOWN
                       ? self->counters[next->number]-- != 0
                       : next->kind == JUMP ||
                             (next->kind == JUMP_IF_X_HAS_BIT ? self->x : id) >> next->number & 1) {
            self->pc = next->target;
        }
    }
}

static bool is_awaited(unsigned id, unsigned other) {
    const step *meeting = &program[threads[id].pc];
    return threads[other].pc < step_count &&
           (meeting->kind == BARRIER || ((id ^ other) & (LANES | meeting->group_bits)) == 0);
}

static uint32_t result_of_meeting(unsigned id) {
    const step *meeting = &program[threads[id].pc];
    uint32_t result = meeting->kind == BARRIER ? threads[id].x & 1 : 0;
    for (unsigned other = 0; other < THREADS && meeting->kind != BARRIER; other++) {
        uint32_t x = threads[other].x, bit = 1U << other % LANES;
        const uint32_t shares[] = {[SHUFFLE] = other == (id ^ meeting->number) ? x : 0,
                                   [BALLOT] = x & 1 ? bit : 0,
                                   [MATCH_64] = (x ^ threads[id].x) & 1 ? 0 : bit,
                                   [SUM] = x};
        result += is_awaited(id, other) ? shares[meeting->kind] : 0;
    }
    return result;
}

/* Lets a waiting thread's group go on, if all of it waits at the same kind of step. */
static bool release(unsigned id) {
    const step *meeting = &program[threads[id].pc];
    uint32_t results[THREADS] = {0};
    bool is_member[THREADS];
    for (unsigned other = 0; other < THREADS; other++) {
        const step *theirs = &program[threads[other].pc];
        if (!(is_member[other] = is_awaited(id, other)))
            continue;
        if (theirs->kind != meeting->kind || theirs->group_bits != meeting->group_bits)
            return false;
        results[other] = result_of_meeting(other);
    }
    for (unsigned other = 0; other < THREADS; other++) {
        threads[other].x += is_member[other] ? results[other] : 0;
        threads[other].pc += is_member[other];
    }
    return true;
}

static void run_reference(void) {
    total = 0;
    for (unsigned id = 0; id < THREADS; id++)
        threads[id] = (thread){.x = id * 0x9e3779b1 + 12345};
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (unsigned id = 0; id < THREADS; id++)
            run_thread(id);
        for (unsigned id = 0; id < THREADS && !has_moved; id++)
            has_moved = threads[id].pc < step_count && release(id);
    }
}

static bool agrees_with_reference(const kernel_result *result) {
    bool agrees = result->ok && result->memory[TOTAL_WORD] == total;
    for (unsigned id = 0; id < THREADS; id++)
        agrees &= threads[id].pc == step_count && result->memory[id] == threads[id].x;
    return agrees;
}

TEST(every_thread_gets_the_result_that_it_would_alone) {
    const char *asked = getenv("WARPFIT_RANDOM_TRIALS");
    unsigned long trials = asked ? strtoul(asked, NULL, 10) : 150;
    random_source = gsl_rng_alloc(gsl_rng_mt19937);
    for (unsigned long seed = 1; seed <= trials; seed++) {
        gsl_rng_set(random_source, seed);
        step_count = 0;
        add_statements((scope){.is_with_group = true});
        run_reference();
        char *text = program_text();
        for (unsigned is_timed = 0; is_timed < 2; is_timed++) {
            const kernel_result *result = try_kernel((kernel_test){.body = text,
                                                                   .gpu = "a100",
                                                                   .sets = "gpu.sm_count=2",
                                                                   .threads = THREADS,
                                                                   .shared_bytes = 4,
                                                                   .is_functional = !is_timed});
            check_that(agrees_with_reference(result), __FILE__, __LINE__, "seed %lu, %s timing: %s", seed,
                       is_timed ? "with" : "without", result->error.message);
        }
        free(text);
    }
    gsl_rng_free(random_source);
}
