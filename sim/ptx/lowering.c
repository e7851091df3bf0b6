#include "ptx/lowering.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

uint32_t current_line(const lowering *self) {
    uint32_t line = self->statement ? self->statement->line : self->source->line,
             all_lines = (uint32_t)self->kernel->lines->starts.count;
    return (self->source->lines_before + all_lines - self->kernel->lines_before) % all_lines + line;
}

ir_instruction *emit(lowering *self, instruction_kind kind, cost_class cost) {
    ir_instruction next = {
        .kind = kind,
        .cost = cost,
        .guard = self->guard,
        .flags = self->guard_negated ? FLAG_NEGATED_GUARD : 0,
        .line = current_line(self),
    };
    if (!WF_PUSH(self->kernel->code, next))
        lowering_fail(self, "out of memory");
    return self->failed ? &self->discarded : &self->kernel->code.items[self->kernel->code.count - 1];
}

static const opcode *look_up(lowering *self, span mnemonic) {
    static const opcode none = {.types = {TYPE_NONE, TYPE_NONE, TYPE_NONE}};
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

const opcode *opcode_like(lowering *self, const char *prefix, ptx_type type, const char *dropped) {
    char words[MNEMONIC_LENGTH] = "", *end = words;
    for (unsigned i = 0; i < self->opcode->word_count; i++) {
        span word = self->opcode->words[i];
        if (type_named(word) == TYPE_NONE && alternative_index(dropped, word) < 0)
            end = mempcpy(mempcpy(end, word.start, word.length), ".", 1);
    }
    return find_opcode(self, "%s%s%s", prefix, words, type_name(type));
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

static void add_float_modes(lowering *self, ir_instruction *instruction, const opcode *chosen) {
    const char *signature = chosen->operation->signature;
    for (unsigned i = 0; signature[i]; i++)
        instruction->f32_operands |= (uint8_t)((signature_type(chosen, signature[i]) == TYPE_f32) << i);
    instruction->plain_handler = instruction->handler;
    instruction->handler = self->opcodes->library->with_float_modes;
    if (instruction->cost == COST_FREE)
        instruction->cost = COST_FP32;
}

ir_instruction *emit_opcode(lowering *self, const opcode *chosen, operand dest, operand a, operand b,
                            operand c) {
    const operation *row = chosen->operation;
    if (!row) {
        lowering_refuse(self, "%s is not supported", self->opcode->text);
        return &self->discarded;
    }
    ir_instruction *instruction = emit(self, KIND_COMPUTE, row->cost);
    instruction->handler = row->handler;
    instruction->counted_as = chosen->counted_as;
    instruction->dest[0] = dest;
    instruction->source[0] = a;
    instruction->source[1] = b;
    instruction->source[2] = c;
    instruction->width = type_width(signature_type(chosen, row->signature[0]));
    instruction->type = chosen->types[0];
    instruction->source_type = chosen->types[1];
    instruction->rounding = chosen->rounding;
    instruction->flags |= chosen->flags | (row->cost == COST_CLOCK ? FLAG_ORDERED : 0);
    if (chosen->flags || chosen->rounding != ROUND_NEAREST)
        add_float_modes(self, instruction, chosen);
    return instruction;
}

ir_instruction *emit_named(lowering *self, const char *mnemonic, operand dest, operand a, operand b,
                           operand c) {
    return emit_opcode(self, look_up(self, span_of(mnemonic)), dest, a, b, c);
}

void emit_copy(lowering *self, operand dest, operand source, register_width width) {
    static const char *const copies[WIDTH_COUNT] = {"_copy.pred", "_copy.b32", "_copy.b64"};
    emit_named(self, copies[width], dest, source, NO_OPERAND, NO_OPERAND)->flags |= FLAG_COPY;
}

operand computed(lowering *self, const char *mnemonic, operand a, operand b, operand c) {
    ir_instruction *instruction = emit_named(self, mnemonic, NO_OPERAND, a, b, c);
    return instruction->dest[0] = new_register(self, instruction->width);
}

operand computed_freely(lowering *self, const char *mnemonic, operand a, operand b, operand c) {
    operand result = computed(self, mnemonic, a, b, c);
    if (!self->failed)
        self->kernel->code.items[self->kernel->code.count - 1].cost = COST_FREE;
    return result;
}

label new_label(lowering *self) {
    if (!WF_PUSH(self->labels, 0))
        lowering_fail(self, "out of memory");
    return (label)self->labels.count - 1;
}

void place_label(lowering *self, label placed) {
    if (!self->failed)
        self->labels.items[placed] = (uint32_t)self->kernel->code.count;
}

ir_instruction *emit_branch(lowering *self, label target, operand guard) {
    ir_instruction *branch = emit(self, KIND_BRANCH, COST_CONTROL);
    branch->target = target;
    branch->guard = guard ? guard : branch->guard;
    return branch;
}

label skip_unless_guard(lowering *self) {
    label after = new_label(self);
    if (self->guard)
        emit_branch(self, after, NO_OPERAND)->flags ^= FLAG_NEGATED_GUARD;
    self->guard = NO_OPERAND;
    self->guard_negated = false;
    return after;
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

    /* cvt may write to a register wider than its type, and then extends the result. */
    ptx_type type = signature_type(chosen, signature[0]);
    const term *result = term_at(self, 0);
    bool extends = converts && type_width(type) == WIDTH_32 && term_width(self, result, WIDTH_32) == WIDTH_64;
    operand dest = extends ? new_register(self, WIDTH_32) : dest_of(self, result, type_width(type));
    ir_instruction *instruction = emit_opcode(self, chosen, dest, sources[0], sources[1], sources[2]);
    instruction->source[3] = sources[3];
    if (span_is(chosen->words[0], "activemask"))
        instruction->flags |= FLAG_ORDERED;
    if (extends)
        emit_named(self, type_kind(type) == 's' ? "cvt.s64.s32" : "cvt.u64.u32",
                   dest_of(self, result, WIDTH_64), dest, NO_OPERAND, NO_OPERAND);
}

static void read_guard(lowering *self) {
    const statement *next = self->statement;
    if (next->term_count == 0 || self->source->terms.items[next->first_term].position != GUARD_POSITION)
        return;
    term guard = self->source->terms.items[next->first_term];
    bool negated = guard.negated;
    guard.negated = false;
    operand predicate = source_of(self, &guard, TYPE_pred);

    /* A statement may become several instructions, and one of them may overwrite the guard. */
    for (uint32_t i = 1; i < next->term_count; i++) {
        const term *other = &self->source->terms.items[next->first_term + i];
        if (other->position == 0 && other->kind == TERM_REGISTER && other->index == guard.index) {
            predicate = computed(self, "_copy.pred", predicate, NO_OPERAND, NO_OPERAND);
        }
    }
    self->guard = predicate;
    self->guard_negated = negated;
}

void require_capability(lowering *self, double capability) {
    wf_kernel *kernel = self->kernel;
    if (capability <= kernel->newest.capability)
        return;
    kernel->newest.capability = capability;
    kernel->newest.line = current_line(self);
    snprintf(kernel->newest.mnemonic, sizeof kernel->newest.mnemonic, "%.90s", self->opcode->text);
}

static void lower_statement(lowering *self, const statement *next) {
    size_t first = self->kernel->code.count;
    self->statement = next;
    self->opcode = look_up(self, next->mnemonic);
    if (span_is(next->mnemonic, "branchtargets"))
        return;
    read_guard(self);
    require_capability(self, self->opcode->capability);
    bool is_internal = strchr("_%", next->mnemonic.start[0]);
    if (self->opcode->form)
        self->opcode->form->lower(self);
    else if (self->opcode->operation && !is_internal)
        lower_operation(self);
    else
        lowering_refuse(self, "%.*s is not supported", SPAN_ARGUMENTS(next->mnemonic));
    if (!self->failed)
        self->kernel->code.items[first].weight = 1;
    self->guard = NO_OPERAND;
    self->guard_negated = false;
}

static void lower_routine(lowering *self, routine *own) {
    size_t count = own->source->statements.count;
    self->routine = own;
    self->source = own->source;
    self->statement = NULL;
    if (own->source->refusal && !self->failed) {
        *self->error = *own->source->refusal;
        self->failed = true;
    }
    emit_prologue(self);
    for (size_t i = 0; i < count && !self->failed; i++) {
        place_label(self, own->first_label + (label)i);
        lower_statement(self, &own->source->statements.items[i]);
    }
    place_label(self, own->first_label + (label)count);
    lower_return(self);
}

static void name_registers_and_labels(lowering *self, routine *own) {
    own->first_register = (operand)self->widths->count;
    for (size_t i = 0; i < own->source->registers.count; i++)
        new_register(self, type_width(own->source->registers.items[i]));
    own->return_site = new_register(self, WIDTH_32);
    own->entry = new_label(self);
    own->first_label = (label)self->labels.count;
    for (size_t i = 0; i < own->source->statements.count + 2; i++)
        new_label(self);
}

/* Finding where branches join takes a time that grows with the square of the depth of loops. */
static void resolve_labels(lowering *self) {
    enum { LOOP_LIMIT = 16384 };
    size_t loops = 0;
    for (size_t pc = 0; pc < self->kernel->code.count && !self->failed; pc++) {
        ir_instruction *instruction = &self->kernel->code.items[pc];
        if (instruction->kind != KIND_BRANCH)
            continue;
        instruction->target = self->labels.items[instruction->target];
        loops += instruction->target <= pc && !(instruction->flags & (FLAG_CALL | FLAG_RETURN));
    }
    if (loops > LOOP_LIMIT)
        lowering_fail(self, "it has more than the limit of %d backward branches", LOOP_LIMIT);
}

bool lower_function(const syntax *module, const function *source, opcode_table *opcodes, wf_kernel *kernel,
                    register_widths *widths, wf_error *error) {
    lowering self = {.module = module,
                     .source = source,
                     .opcodes = opcodes,
                     .kernel = kernel,
                     .widths = widths,
                     .error = error};
    new_register(&self, WIDTH_32); /* NO_OPERAND */
    self.frame = new_register(&self, WIDTH_64);
    self.carry = new_register(&self, WIDTH_32);
    self.matrix_token = new_register(&self, WIDTH_32);
    find_routines(&self, source);
    lay_out_variables(&self);
    for (size_t i = 0; i < self.routines.count; i++)
        name_registers_and_labels(&self, &self.routines.items[i]);
    for (size_t i = 0; i < self.routines.count && !self.failed; i++)
        lower_routine(&self, &self.routines.items[i]);
    for (size_t i = 1; i < self.routines.count; i++)
        emit_return_choice(&self, &self.routines.items[i]);
    resolve_labels(&self);

    for (size_t i = 0; i < self.routines.count; i++) {
        free(self.routines.items[i].return_sites.items);
        free(self.routines.items[i].callees.items);
    }
    free(self.routines.items);
    free(self.labels.items);
    free(self.variable_offsets);
    return !self.failed;
}
