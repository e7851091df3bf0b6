/* A thread's stack, which grows upwards in its local memory: frames, and what alloca adds to them. */
#include "ptx/lowering.h"

address in_frame(lowering *self, uint64_t offset) {
    return (address){is_in_kernel(self) ? NO_OPERAND : self->frame, (int64_t)offset, SPACE_LOCAL, true, true};
}

address stack_top(lowering *self) {
    return self->routine->stack_pointer ? (address){self->routine->stack_pointer, 0, SPACE_LOCAL, true, true}
                                        : in_frame(self, self->routine->frame_bytes);
}

static operand value_of(lowering *self, address place) {
    return computed_freely(self, OP_ADD_64, place.base,
                           literal(self, TYPE_u64, (uint64_t)place.offset_bytes));
}

void emit_prologue(lowering *self) {
    place_label(self, self->routine->entry);
    if (self->routine->stack_pointer)
        emit_copy(self, self->routine->stack_pointer,
                  value_of(self, in_frame(self, self->routine->frame_bytes)), WIDTH_64);
}

void emit_stack_growth(lowering *self, address end) {
    if (!self->kernel->stack_scale)
        return;
    operand needed_bytes = value_of(self, end);
    emit_to(self, OP_GROW_STACK, NO_OPERAND, needed_bytes);
}

static operand rounded_up(lowering *self, operand value, uint64_t alignment) {
    operand sum = computed_freely(self, OP_ADD_64, value, literal(self, TYPE_u64, alignment - 1));
    return computed_freely(self, OP_AND_64, sum, literal(self, TYPE_u64, -alignment));
}

static operand wide_source_at(lowering *self, unsigned position) {
    ptx_type type = self->mnemonic->types[0];
    operand value = source_of(self, term_at(self, position), type);
    return type == TYPE_u64 ? value : computed(self, OP_EXTEND_U32, value);
}

static void give_pointer(lowering *self, operand pointer) {
    register_width width = type_width(self->mnemonic->types[0]);
    if (width == WIDTH_32)
        pointer = computed(self, OP_LOW_32, pointer);
    give_result(self, pointer, width);
}

static void lower_alloca(lowering *self) {
    bool has_alignment = operand_count(self) > 2;
    expect_operands(self, has_alignment ? 3 : 2);
    uint64_t alignment = has_alignment ? WF_MAX(term_at(self, 2)->value, 1) : 1;
    if (has_alignment && (term_at(self, 2)->kind != TERM_INTEGER || alignment & (alignment - 1)))
        lowering_fail(self, "the alignment of %s must be a power of two", self->mnemonic->text);
    operand top = self->routine->stack_pointer, start = rounded_up(self, top, alignment);
    operand end = computed(self, OP_ADD_64, start, wide_source_at(self, 1));
    emit_copy(self, top, rounded_up(self, end, self->frame_alignment), WIDTH_64);
    emit_stack_growth(self, stack_top(self));
    give_pointer(self, start);
}

static void lower_stack_save(lowering *self) {
    expect_operands(self, 1);
    give_pointer(self, self->routine->stack_pointer);
}

static void lower_stack_restore(lowering *self) {
    expect_operands(self, 1);
    emit_copy(self, self->routine->stack_pointer, wide_source_at(self, 0), WIDTH_64);
}

const form stack_forms[] = {
    {"alloca.u32|u64", lower_alloca, 0},
    {"stacksave.u32|u64", lower_stack_save, 0},
    {"stackrestore.u32|u64", lower_stack_restore, 0},
    {0},
};
