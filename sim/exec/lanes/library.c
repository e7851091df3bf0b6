#include "exec/lanes/lanewise.h"

#define OPERATION(opcode, handler, ...) STEP_HANDLER(handler);
#include "ir/operations/with_handlers.def"
#undef OPERATION

const lane_library VARIANT(library) = {
    .handlers =
        {
#define OPERATION(opcode, handler, ...) [OP_##opcode] = HANDLER_NAME(handler),
#include "ir/operations/with_handlers.def"
#undef OPERATION
        },
    .with_float_modes = HANDLER_NAME(with_float_modes),
    .with_rounding = HANDLER_NAME(with_rounding),
    .untimed_access = VARIANT(untimed_access),
    .timed_shared_access = VARIANT(timed_shared_access),
    .keep = VARIANT(keep),
    .load = VARIANT(load),
    .load_from_line = VARIANT(load_from_line),
    .store = VARIANT(store),
    .group_addresses = VARIANT(group_addresses),
    .split_into_lines = VARIANT(split_into_lines),
    .fetch_texture = VARIANT(fetch_texture),
    .lanes_in_line = VARIANT(lanes_in_line),
    .passes_of = VARIANT(passes_of),
    .multiply_factors = VARIANT(multiply_factors),
};
