#include "ptx/lowering.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

instruction *emit(lowering *self, instruction_kind kind, cost_class cost) {
    instruction next = {
        .kind = kind,
        .cost = cost,
        .guard = self->guard,
        .flags = self->guard_negated ? FLAG_NEGATED_GUARD : 0,
        .line = self->statement ? self->statement->line : self->source->line,
    };
    if (!WF_PUSH(self->kernel->code, next))
        lowering_fail(self, "out of memory");
    return self->failed ? &self->discarded : &self->kernel->code.items[self->kernel->code.count - 1];
}

static const opcode *look_up(lowering *self, span mnemonic) {
    static const opcode none = {.types = {TYPE_NONE, TYPE_NONE}};
    const opcode *found = opcodes_find(self->opcodes, mnemonic);
    if (!found)
        lowering_fail(self, "out of memory");
    return found ? found : &none;
}

const opcode *find_opcode(lowering *self, const char *format, ...) {
    char mnemonic[MNEMONIC_LENGTH];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(mnemonic, sizeof mnemonic, format, arguments);
    va_end(arguments);
    return look_up(self, span_of(mnemonic));
}

static ptx_type signature_type(const opcode *chosen, char letter) {
    switch (letter) {
    case 'T':
        return chosen->types[0];
    case 'U':
        return chosen->types[1];
    case 'W':
        return chosen->types[0] + 1; /* each kind's types are declared in order of size */
    case 'u':
        return TYPE_u32;
    case 'l':
        return TYPE_u64;
    default:
        return TYPE_pred;
    }
}

static void add_float_modes(lowering *self, instruction *next, const opcode *chosen) {
    const char *signature = chosen->operation->signature;
    for (unsigned i = 0; signature[i]; i++)
        next->f32_operands |= (uint8_t)((signature_type(chosen, signature[i]) == TYPE_f32) << i);
    next->plain_handler = next->handler;
    next->handler = self->opcodes->library->with_float_modes;
    if (next->cost == COST_FREE)
        next->cost = COST_FP32;
}

instruction *emit_opcode(lowering *self, const opcode *chosen, operand dest, operand a, operand b,
                         operand c) {
    const operation *row = chosen->operation;
    if (!row) {
        lowering_fail(self, "%s is not supported", self->opcode->text);
        return &self->discarded;
    }
    instruction *next = emit(self, KIND_COMPUTE, row->cost);
    next->handler = row->handler;
    next->dest[0] = dest;
    next->source[0] = a;
    next->source[1] = b;
    next->source[2] = c;
    next->width = type_width(signature_type(chosen, row->signature[0]));
    next->type = chosen->types[0];
    next->source_type = chosen->types[1];
    next->rounding = chosen->rounding;
    next->flags |= chosen->flags | (row->cost == COST_CLOCK ? FLAG_ORDERED : 0);
    if (chosen->flags || chosen->rounding != ROUND_NEAREST)
        add_float_modes(self, next, chosen);
    return next;
}

instruction *emit_named(lowering *self, const char *mnemonic, operand dest, operand a, operand b, operand c) {
    return emit_opcode(self, look_up(self, span_of(mnemonic)), dest, a, b, c);
}

void emit_copy(lowering *self, operand dest, operand source, register_width width) {
    static const char *const copies[WIDTH_COUNT] = {"_copy.pred", "_copy.b32", "_copy.b64"};
    emit_named(self, copies[width], dest, source, NO_OPERAND, NO_OPERAND)->flags |= FLAG_COPY;
}

void emit_warp_sync(lowering *self, operand members) {
    emit(self, KIND_WARP_SYNC, COST_FREE)->source[0] = members;
}

/* Any instruction that is one row of the lane library. */
static void lower_operation(lowering *self) {
    const opcode *chosen = self->opcode;
    const char *signature = chosen->operation->signature;
    bool converts = span_is(chosen->words[0], "cvt");
    unsigned count = (unsigned)strlen(signature);
    operand sources[4] = {0};
    expect_operands(self, count);
    for (unsigned i = 1; i < count; i++)
        sources[i - 1] = (converts ? narrowed_source_of : source_of)(self, term_at(self, i),
                                                                     signature_type(chosen, signature[i]));
    if (count > 1 && opcode_has(chosen, "sync"))
        emit_warp_sync(self, sources[count - 2]);

    /* cvt may write to a register wider than its type, and then extends the result. */
    ptx_type type = signature_type(chosen, signature[0]);
    const term *result = term_at(self, 0);
    bool extends = converts && type_width(type) == WIDTH_32 && term_width(self, result, WIDTH_32) == WIDTH_64;
    operand dest = extends ? new_register(self, WIDTH_32) : dest_of(self, result, type_width(type));
    instruction *next = emit_opcode(self, chosen, dest, sources[0], sources[1], sources[2]);
    next->source[3] = sources[3];
    if (span_is(chosen->words[0], "activemask"))
        next->flags |= FLAG_ORDERED;
    if (extends)
        emit_named(self, type_kind(type) == 's' ? "cvt.s64.s32" : "cvt.u64.u32",
                   dest_of(self, result, WIDTH_64), dest, NO_OPERAND, NO_OPERAND);
}

static void read_guard(lowering *self) {
    const statement *next = self->statement;
    self->guard = NO_OPERAND;
    self->guard_negated = false;
    if (next->term_count == 0 || self->source->terms.items[next->first_term].position != GUARD_POSITION)
        return;
    term guard = self->source->terms.items[next->first_term];
    bool negated = guard.negated;
    guard.negated = false;
    operand predicate = source_of(self, &guard, TYPE_pred);

    /* A statement may become several instructions, and one of them may overwrite the guard. */
    for (uint32_t i = 1; i < next->term_count; i++) {
        const term *other = &self->source->terms.items[next->first_term + i];
        if (other->position == 0 && other->kind == TERM_REGISTER && other->index + 1 == predicate) {
            predicate = new_register(self, WIDTH_PREDICATE);
            emit_named(self, "_copy.pred", predicate, guard.index + 1, NO_OPERAND, NO_OPERAND);
        }
    }
    self->guard = predicate;
    self->guard_negated = negated;
}

static void lower_statement(lowering *self, const statement *next) {
    self->statement = next;
    self->opcode = look_up(self, next->mnemonic);
    read_guard(self);
    bool is_internal = strchr("_%", next->mnemonic.start[0]);
    if (self->opcode->form)
        self->opcode->form->lower(self);
    else if (self->opcode->operation && !is_internal)
        lower_operation(self);
    else
        lowering_fail(self, "%.*s is not supported", SPAN_ARGUMENTS(next->mnemonic));
    if (!self->failed)
        self->kernel->code.items[self->kernel->code.count - 1].weight = 1;
}

/* Until now a branch's target has been a statement. */
static void lower_statements(lowering *self, uint32_t *first_instruction_of) {
    size_t count = self->source->statements.count;
    for (size_t i = 0; i < count && !self->failed; i++) {
        first_instruction_of[i] = (uint32_t)self->kernel->code.count;
        lower_statement(self, &self->source->statements.items[i]);
    }
    first_instruction_of[count] = (uint32_t)self->kernel->code.count;
    self->guard = NO_OPERAND;
    emit(self, KIND_EXIT, COST_CONTROL);
    for (size_t i = 0; i < self->kernel->code.count && !self->failed; i++) {
        instruction *next = &self->kernel->code.items[i];
        if (next->kind == KIND_BRANCH)
            next->target = first_instruction_of[next->target];
    }
}

bool lower_function(const syntax *module, const function *source, opcode_table *opcodes, wf_kernel *kernel,
                    register_widths *widths, wf_error *error) {
    lowering self = {.module = module,
                     .source = source,
                     .opcodes = opcodes,
                     .kernel = kernel,
                     .widths = widths,
                     .error = error};
    uint32_t *first_instruction_of = calloc(source->statements.count + 1, sizeof *first_instruction_of);
    if (!first_instruction_of)
        return wf_fail_memory(error);
    new_register(&self, WIDTH_32);
    for (size_t i = 0; i < source->registers.count; i++)
        new_register(&self, type_width(source->registers.items[i]));
    lay_out_variables(&self);
    lower_statements(&self, first_instruction_of);
    free(first_instruction_of);
    free(self.variable_offsets);
    return !self.failed;
}
