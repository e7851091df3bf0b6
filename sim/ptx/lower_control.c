/* Branches, barriers and the ends of threads. */
#include "ptx/lowering.h"

static label label_of(lowering *self, const term *name) {
    if (name->kind != TERM_LABEL)
        lowering_fail(self, "\"%.*s\" is not a label", SPAN_ARGUMENTS(name->text));
    return self->routine->first_label + name->index;
}

static void lower_branch(lowering *self) {
    expect_operands(self, 1);
    emit_branch(self, label_of(self, term_at(self, 0)), NO_OPERAND);
}

/* Lanes that want different targets part one target at a time. */
static void lower_indexed_branch(lowering *self) {
    expect_operands(self, 2);
    label after = skip_unless_guard(self),
          table = label_of(self, term_at(self, 1)) - self->routine->first_label;
    operand index = source_of(self, term_at(self, 0), TYPE_u32);
    if (self->failed || table == self->source->statements.count ||
        !span_is(self->source->statements.items[table].mnemonic, "branchtargets")) {
        lowering_fail(self, "%s needs a table of .branchtargets", self->opcode->text);
        return;
    }
    const statement *targets = &self->source->statements.items[table];
    for (uint32_t i = 0; i < targets->term_count; i++) {
        operand is_chosen = computed_freely(self, "_eq.b32", index, literal(self, TYPE_u32, i), NO_OPERAND);
        emit_branch(self, label_of(self, &self->source->terms.items[targets->first_term + i]), is_chosen);
    }
    emit(self, KIND_SERVICE, COST_CONTROL)->detail = SERVICE_TRAP;
    place_label(self, after);
}

static void lower_exit(lowering *self) {
    expect_operands(self, 0);
    emit(self, KIND_EXIT, COST_CONTROL);
}

static void lower_trap(lowering *self) {
    expect_operands(self, 0);
    emit(self, KIND_SERVICE, COST_CONTROL)->detail = SERVICE_TRAP;
}

static void lower_barrier(lowering *self) {
    bool only_arrives = opcode_has(self->opcode, "arrive"),
         has_count = only_arrives || operand_count(self) > 1;
    expect_operands(self, has_count ? 2 : 1);
    operand index = source_of(self, term_at(self, 0), TYPE_u32);
    operand threads = has_count ? source_of(self, term_at(self, 1), TYPE_u32) : NO_OPERAND;
    ir_instruction *barrier = emit(self, KIND_BARRIER, COST_CONTROL);
    barrier->source[0] = index;
    barrier->source[1] = threads;
    barrier->flags |= only_arrives ? FLAG_NO_WAIT : 0;
}

static void lower_reducing_barrier(lowering *self) {
    unsigned count = operand_count(self) > 3 ? 4 : 3;
    expect_operands(self, count);
    operand index = source_of(self, term_at(self, 1), TYPE_u32),
            vote = source_of(self, term_at(self, count - 1), TYPE_pred);
    operand threads = count == 4 ? source_of(self, term_at(self, 2), TYPE_u32) : NO_OPERAND;
    memcpy(emit(self, KIND_BARRIER, COST_CONTROL)->source, (operand[]){index, threads, vote},
           3 * sizeof(operand));

    bool is_count = opcode_has(self->opcode, "popc"), needs_all = opcode_has(self->opcode, "and");
    operand votes = is_count ? dest_of(self, term_at(self, 0), WIDTH_32) : new_register(self, WIDTH_32);
    ir_instruction *counting = emit_named(self, "_votes.u32", votes, index, NO_OPERAND, NO_OPERAND);
    counting->detail = needs_all;
    counting->flags |= FLAG_ORDERED;
    if (!is_count)
        emit_named(self, needs_all ? "_eq.b32" : "_ne.b32", dest_of(self, term_at(self, 0), WIDTH_PREDICATE),
                   votes, NO_OPERAND, NO_OPERAND);
}

static void lower_sleep(lowering *self) {
    expect_operands(self, 1);
    operand nanoseconds = source_of(self, term_at(self, 0), TYPE_u32);
    ir_instruction *sleep = emit(self, KIND_SLEEP, COST_CONTROL);
    sleep->source[0] = nanoseconds;
    sleep->flags |= FLAG_POLLS;
}

const form control_forms[] = {
    {"bra.uni?", lower_branch},
    {"brx.idx.uni?", lower_indexed_branch},
    {"call.uni?", lower_call},
    {"ret.uni?", lower_return},
    {"exit", lower_exit},
    {"trap|brkpt", lower_trap},
    {"bar|barrier.cta?.sync|arrive.aligned?", lower_barrier},
    {"bar|barrier.cta?.red.popc.aligned?.u32", lower_reducing_barrier},
    {"bar|barrier.cta?.red.and|or.aligned?.pred", lower_reducing_barrier},
    {"nanosleep.u32", lower_sleep},
    {0},
};
