/* Barrier objects in shared memory, which cuda::barrier and cuda::pipeline use. An arrival is an atomic on
 * the object, and a wait is a load of it. */
#include "ptx/lowering.h"

static ir_instruction *emit_on_object(lowering *self, instruction_kind kind, unsigned position) {
    ir_instruction *access = emit_access(self, kind, address_at(self, position), TYPE_b64, 1);
    access->flags |= FLAG_ORDERED;
    return access;
}

static void lower_init(lowering *self) {
    expect_operands(self, 2);
    operand state = computed(self, "mul.wide.u32", source_of(self, term_at(self, 1), TYPE_u32),
                             literal(self, TYPE_u32, 1 + (1U << MBARRIER_COUNT_BITS)), NO_OPERAND);
    emit_on_object(self, KIND_STORE, 0)->source[1] = state;
}

static void lower_invalidate(lowering *self) {
    expect_operands(self, 1);
    emit_on_object(self, KIND_STORE, 0);
}

static void emit_arrival(lowering *self, unsigned position, operand state, operand count) {
    operand dropped = span_is(self->opcode->words[1], "arrive_drop") ? count : NO_OPERAND;
    ir_instruction *arrival = emit_on_object(self, KIND_ATOMIC, position);
    arrival->atomic = ATOMIC_ARRIVE;
    arrival->dest[0] = state;
    arrival->source[1] = count;
    arrival->source[2] = dropped;
}

static void lower_arrive(lowering *self) {
    bool has_count = operand_count(self) > 2;
    expect_operands(self, has_count ? 3 : 2);
    operand count = has_count ? source_of(self, term_at(self, 2), TYPE_u32) : literal(self, TYPE_u32, 1);
    count = computed_freely(self, "cvt.u64.u32", count, NO_OPERAND, NO_OPERAND);
    operand state = dest_of(self, term_at(self, 0), WIDTH_64);
    emit(self, KIND_FENCE, COST_CONTROL)->flags |= FLAG_BLOCK_SCOPE;
    emit_arrival(self, 1, state, count);
}

/* On a GPU the thread goes on, and its copies arrive when they end. Here it waits for them first. */
static void lower_copy_arrival(lowering *self) {
    expect_operands(self, 1);
    emit(self, KIND_COMMIT_COPIES, COST_CONTROL);
    emit(self, KIND_AWAIT_COPIES, COST_CONTROL);
    if (opcode_has(self->opcode, "noinc"))
        emit_arrival(self, 0, NO_OPERAND, literal(self, TYPE_u64, 1));
}

/* A phase is over once the object's top bit differs from its own. try_wait may return at once. */
static void lower_wait(lowering *self) {
    expect_operands(self, operand_count(self) > 3 ? 4 : 3);
    operand phase =
        opcode_has(self->opcode, "parity")
            ? computed_freely(self, "_pack.b32", NO_OPERAND,
                              computed_freely(self, "shl.b32", source_of(self, term_at(self, 2), TYPE_b32),
                                              literal(self, TYPE_u32, 31), NO_OPERAND),
                              NO_OPERAND)
            : source_of(self, term_at(self, 2), TYPE_b64);
    operand state = new_register(self, WIDTH_64);
    emit_on_object(self, KIND_LOAD, 1)->dest[0] = state;
    operand changed = computed_freely(self, "xor.b64", state, phase, NO_OPERAND);
    emit_named(self, "_lt.s64", dest_of(self, term_at(self, 0), WIDTH_PREDICATE), changed, NO_OPERAND,
               NO_OPERAND);
}

static void lower_pending_count(lowering *self) {
    expect_operands(self, 2);
    operand low =
        computed(self, "_low.b64", source_of(self, term_at(self, 1), TYPE_b64), NO_OPERAND, NO_OPERAND);
    emit_named(self, "and.b32", dest_of(self, term_at(self, 0), WIDTH_32), low,
               literal(self, TYPE_u32, (1U << MBARRIER_COUNT_BITS) - 1), NO_OPERAND);
}

#define OBJECT "shared|shared::cta|shared::cluster?.b64"

const form mbarrier_forms[] = {
    {"mbarrier.init." OBJECT, lower_init},
    {"mbarrier.inval." OBJECT, lower_invalidate},
    {"mbarrier.arrive|arrive_drop.noComplete?.release|relaxed?.cta|cluster?." OBJECT, lower_arrive},
    {"mbarrier.test_wait|try_wait.parity?.acquire|relaxed?.cta|cluster?." OBJECT, lower_wait},
    {"mbarrier.pending_count.b64", lower_pending_count},
    {"cp.async.mbarrier.arrive.noinc?." OBJECT, lower_copy_arrival},
    {0},
};
