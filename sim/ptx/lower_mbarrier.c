/* Barrier objects in shared memory, which cuda::barrier and cuda::pipeline use. An arrival is an atomic on
 * the object, and a wait is a load of it. */
#include "ptx/lowering.h"

static ir_instruction *emit_on_object(lowering *self, ir_opcode opcode, unsigned position) {
    ir_instruction *access = emit_access(self, opcode, address_at(self, position), TYPE_b64, 1);
    access->is_ordered = true;
    return access;
}

static void lower_init(lowering *self) {
    expect_operands(self, 2);
    operand state = computed(self, OP_MUL_WIDE_U32, source_of(self, term_at(self, 1), TYPE_u32),
                             literal(self, TYPE_u32, 1 + (1U << MBARRIER_COUNT_BITS)));
    emit_on_object(self, OP_STORE, 0)->source[1] = state;
}

static void lower_invalidate(lowering *self) {
    expect_operands(self, 1);
    emit_on_object(self, OP_STORE, 0);
}

static void emit_arrival(lowering *self, unsigned position, operand state, operand count) {
    operand dropped = span_is(self->mnemonic->words[1], "arrive_drop") ? count : NO_OPERAND;
    ir_instruction *arrival = emit_on_object(self, OP_ATOMIC, position);
    arrival->atomic = ATOMIC_ARRIVE;
    arrival->dest[0] = state;
    arrival->source[1] = count;
    arrival->source[2] = dropped;
}

static void lower_arrive(lowering *self) {
    bool has_count = operand_count(self) > 2;
    expect_operands(self, has_count ? 3 : 2);
    operand count = has_count ? source_of(self, term_at(self, 2), TYPE_u32) : literal(self, TYPE_u32, 1);
    count = computed_freely(self, OP_EXTEND_U32, count);
    operand state = dest_of(self, term_at(self, 0), WIDTH_64);
    emit_block_fence(self);
    emit_arrival(self, 1, state, count);
}

/* On a GPU the thread goes on, and its copies arrive when they end. Here it waits for them first. */
static void lower_copy_arrival(lowering *self) {
    expect_operands(self, 1);
    emit(self, OP_COMMIT_COPIES);
    emit(self, OP_AWAIT_COPIES);
    if (mnemonic_has(self->mnemonic, "noinc"))
        emit_arrival(self, 0, NO_OPERAND, literal(self, TYPE_u64, 1));
}

/* A phase is over once the object's top bit differs from its own. try_wait may return at once. */
static void lower_wait(lowering *self) {
    expect_operands(self, operand_count(self) > 3 ? 4 : 3);
    operand phase =
        mnemonic_has(self->mnemonic, "parity")
            ? computed_freely(self, OP_PACK_32, NO_OPERAND,
                              computed_freely(self, OP_SHL_32, source_of(self, term_at(self, 2), TYPE_b32),
                                              literal(self, TYPE_u32, 31)))
            : source_of(self, term_at(self, 2), TYPE_b64);
    operand state = new_register(self, WIDTH_64);
    emit_on_object(self, OP_LOAD, 1)->dest[0] = state;
    operand changed = computed_freely(self, OP_XOR_64, state, phase);
    emit_to(self, OP_LT_S64, dest_of(self, term_at(self, 0), WIDTH_PREDICATE), changed);
}

static void lower_pending_count(lowering *self) {
    expect_operands(self, 2);
    operand low = computed(self, OP_LOW_32, source_of(self, term_at(self, 1), TYPE_b64));
    emit_to(self, OP_AND_32, dest_of(self, term_at(self, 0), WIDTH_32), low,
            literal(self, TYPE_u32, (1U << MBARRIER_COUNT_BITS) - 1));
}

#define OBJECT "shared|shared::cta|shared::cluster?.b64"

const form mbarrier_forms[] = {
    {"mbarrier.init." OBJECT, lower_init, 8},
    {"mbarrier.inval." OBJECT, lower_invalidate, 8},
    {"mbarrier.arrive|arrive_drop.noComplete?.release|relaxed?.cta|cluster?." OBJECT, lower_arrive, 8},
    {"mbarrier.test_wait|try_wait.parity?.acquire|relaxed?.cta|cluster?." OBJECT, lower_wait, 8},
    {"mbarrier.pending_count.b64", lower_pending_count, 8},
    {"cp.async.mbarrier.arrive.noinc?." OBJECT, lower_copy_arrival, 8},
    {0},
};
