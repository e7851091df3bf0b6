#include "exec/lanes/lanewise.h"

static const operation *const families[] = {
    VARIANT(integer_operations), VARIANT(bit_operations),
    VARIANT(move_operations),    VARIANT(comparison_operations),
    VARIANT(float_operations),   VARIANT(conversion_operations),
    VARIANT(half_operations),    VARIANT(narrow_float_operations),
    VARIANT(video_operations),   VARIANT(texture_operations),
    VARIANT(matrix_operations),  VARIANT(warp_operations),
    VARIANT(special_operations), NULL,
};

const lane_library VARIANT(library) = {
    .families = families,
    .with_float_modes = VARIANT(with_float_modes),
    .keep_32 = VARIANT(keep_32),
    .keep_64 = VARIANT(keep_64),
    .load_words = VARIANT(load_words),
    .store_words = VARIANT(store_words),
    .group_addresses = VARIANT(group_addresses),
    .lanes_in_line = VARIANT(lanes_in_line),
};
