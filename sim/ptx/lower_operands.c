#include "ptx/lowering.h"

#include <stdarg.h>
#include <stdio.h>

void lowering_stop(lowering *self, wf_status status, const char *format, ...) {
    if (self->failed)
        return;
    self->failed = true;
    self->error->status = status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->error->message, sizeof self->error->message, format, arguments);
    va_end(arguments);
    wf_error_prefix(self->error, "%s:%u: kernel %s: ", self->kernel->file_name,
                    self->statement ? self->statement->line : self->source->line, self->kernel->name);
}

unsigned operand_count(const lowering *self) {
    if (self->statement->term_count == 0)
        return 0;
    unsigned last =
        self->source->terms.items[self->statement->first_term + self->statement->term_count - 1].position;
    return last == GUARD_POSITION ? 0 : last + 1;
}

void expect_operands(lowering *self, unsigned count) {
    if (operand_count(self) != count)
        lowering_fail(self, "%s takes %u operands, not %u", self->opcode->text, count, operand_count(self));
}

term_list terms_at(lowering *self, unsigned position, unsigned least, unsigned most) {
#define BLANK                                                                                                \
    {                                                                                                        \
        .text = { "", 0 }                                                                                    \
    }
    static const term placeholders[] = {BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK};
#undef BLANK
    term_list found = {placeholders, 0};
    for (uint32_t i = 0; i < self->statement->term_count; i++) {
        const term *next = &self->source->terms.items[self->statement->first_term + i];
        if (next->position == position && found.count++ == 0)
            found.terms = next;
    }
    if (found.count >= least && found.count <= most)
        return found;
    lowering_fail(self, "operand %u of %s is missing or has the wrong number of elements", position + 1,
                  self->opcode->text);
    return (term_list){placeholders, least};
}

const term *term_at(lowering *self, unsigned position) {
    return terms_at(self, position, 1, 1).terms;
}

operand new_register(lowering *self, register_width width) {
    if (!WF_PUSH(*self->widths, width))
        lowering_fail(self, "out of memory");
    return self->failed ? NO_OPERAND : (operand)self->widths->count - 1;
}

operand constant(lowering *self, constant_kind kind, ptx_type type, uint64_t value) {
    wf_kernel *kernel = self->kernel;
    kernel_constant wanted = {kind, type_width(type), type, value, kernel->constant_slots};
    kernel_constant *recent =
        &self->recent_constants[((value + kind) * 0x9e3779b97f4a7c15 + type) % RECENT_CONSTANTS];
    bool is_used = recent->width != WIDTH_PREDICATE;
    if (is_used && recent->kind == kind && recent->type == type && recent->value == value)
        return CONSTANT_BIT | recent->slot;
    if (!WF_PUSH(kernel->constants, wanted))
        lowering_fail(self, "out of memory");
    *recent = wanted;
    kernel->constant_slots += wanted.width == WIDTH_64 ? 2 : 1;
    return CONSTANT_BIT | wanted.slot;
}

operand literal(lowering *self, ptx_type type, uint64_t bits) {
    return constant(self, CONSTANT_VALUE, type, bits);
}

register_width term_width(const lowering *self, const term *value, register_width otherwise) {
    return value->kind == TERM_REGISTER ? type_width(self->source->registers.items[value->index]) : otherwise;
}

static operand register_of(lowering *self, const term *value, register_width width) {
    if (value->kind != TERM_REGISTER)
        lowering_fail(self, "\"%.*s\" is not a declared register", SPAN_ARGUMENTS(value->text));
    else if (term_width(self, value, width) != width)
        lowering_fail(self, "register %.*s has the wrong size for %s", SPAN_ARGUMENTS(value->text),
                      self->opcode->text);
    return self->failed ? NO_OPERAND : self->routine->first_register + value->index;
}

static operand address_of(lowering *self, const term *name, ptx_type type) {
    const variable *target = &self->module->variables.items[name->index];
    if (is_in_frame(self, name->index) && self->routine != self->routines.items) {
        operand sum = computed_freely(
            self, "add.u64", self->frame,
            literal(self, TYPE_u64, self->variable_offsets[name->index] + name->value), NO_OPERAND);
        return type_width(type) == WIDTH_64 ? sum : computed(self, "_low.b64", sum, NO_OPERAND, NO_OPERAND);
    }
    if (target->space != SPACE_GLOBAL && target->space != SPACE_CONST)
        return literal(self, type, self->variable_offsets[name->index] + name->value);
    if (target->is_extern || type_width(type) != WIDTH_64)
        lowering_refuse(self, "%.*s %s", SPAN_ARGUMENTS(name->text),
                        target->is_extern ? "is defined in another module" : "has a 64-bit address");
    return constant(self, CONSTANT_GLOBAL_ADDRESS, type, target->offset + name->value);
}

static operand special_register(lowering *self, const term *name, ptx_type type) {
    static const char *const sizes[] = {"%ntid.x",   "%ntid.y",   "%ntid.z",
                                        "%nctaid.x", "%nctaid.y", "%nctaid.z"};
    for (size_t i = 0; i < WF_COUNT(sizes); i++)
        if (span_is(name->text, sizes[i]))
            return constant(self, i < 3 ? CONSTANT_BLOCK_SIZE : CONSTANT_GRID_SIZE, type, i % 3);
    if (span_is(name->text, "%envreg1") || span_is(name->text, "%envreg2"))
        return constant(self, CONSTANT_GRID_WORKSPACE, type, span_is(name->text, "%envreg1") ? 32 : 0);
    if (name->text.length > 7 && strncmp(name->text.start, "%envreg", 7) == 0)
        return literal(self, type, 0);
    if (span_is(name->text, "WARP_SZ"))
        return literal(self, type, WARP_LANES);

    const opcode *reader = find_opcode(self, "%.*s", SPAN_ARGUMENTS(name->text));
    if (!reader->operation || name->text.start[0] != '%') {
        lowering_stop(self, name->text.start[0] == '%' ? WF_UNSUPPORTED : WF_BAD_INPUT,
                      "\"%.*s\" is neither declared nor a supported special register",
                      SPAN_ARGUMENTS(name->text));
        return NO_OPERAND;
    }
    operand value = new_register(self, type_width(type));
    if (emit_opcode(self, reader, value, NO_OPERAND, NO_OPERAND, NO_OPERAND)->width != type_width(type))
        lowering_fail(self, "%.*s has the wrong size for %s", SPAN_ARGUMENTS(name->text), self->opcode->text);
    return value;
}

operand source_of(lowering *self, const term *value, ptx_type type) {
    uint64_t bits = 0;
    if (self->failed)
        return NO_OPERAND;
    if (term_as_bits(value, type, &bits))
        return literal(self, type, value->negated ? ~bits : bits);
    if (value->kind == TERM_VARIABLE)
        return address_of(self, value, type);
    if (value->kind == TERM_NAME)
        return special_register(self, value, type);
    operand named = register_of(self, value, type_width(type));
    if ((value->value && !value->in_brackets) || (value->negated && type != TYPE_pred))
        lowering_fail(self, "an expression on register %.*s is not supported", SPAN_ARGUMENTS(value->text));
    if (!value->negated)
        return named;
    return computed(self, "not.pred", named, NO_OPERAND, NO_OPERAND);
}

operand dest_of(lowering *self, const term *value, register_width width) {
    return span_is(value->text, "_") ? new_register(self, width) : register_of(self, value, width);
}

operand narrowed_source_of(lowering *self, const term *value, ptx_type type) {
    if (type_width(type) != WIDTH_32 || term_width(self, value, WIDTH_32) != WIDTH_64)
        return source_of(self, value, type);
    return computed(self, "_low.b64", source_of(self, value, TYPE_b64), NO_OPERAND, NO_OPERAND);
}
