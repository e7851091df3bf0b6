#include "ir/operation.h"

const operation_info operation_table[OPCODE_COUNT] = {
#define OPERATION(opcode, handler, cost, counter, ...) {.signature = __VA_ARGS__},
#include "ir/operations.def"
#undef OPERATION
};

ptx_type operand_type(typed_operation operation, unsigned position) {
    switch (operation_table[operation.opcode].signature[position]) {
    case 'T':
        return operation.type;
    case 'U':
        return operation.source_type;
    case 'l':
        return TYPE_u64;
    case 'f':
        return TYPE_f32;
    case 'p':
        return TYPE_pred;
    default:
        return TYPE_u32;
    }
}
