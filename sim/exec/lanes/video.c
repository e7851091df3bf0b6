/* The video instructions, scalar and SIMD. */
#include "exec/lanes/lanewise.h"
#include "warpfit/support.h"

__extension__ typedef __int128 s128;

static s64 part_of(u64 bits, unsigned index, unsigned part_bits, bool is_signed) {
    u64 at_top = bits >> index * part_bits << (64 - part_bits);
    return is_signed ? (s64)at_top >> (64 - part_bits) : (s64)(at_top >> (64 - part_bits));
}

static s128 apply(video_operation how, s128 a, s128 b) {
    switch (how) {
    case VIDEO_ADD:
        return a + b;
    case VIDEO_SUBTRACT:
        return a - b;
    case VIDEO_AVERAGE: /* a half rounds away from zero */
        return (a + b + (a + b >= 0)) >> 1;
    case VIDEO_DISTANCE:
        return a < b ? b - a : a - b;
    case VIDEO_MIN:
        return WF_MIN(a, b);
    case VIDEO_MAX:
        return WF_MAX(a, b);
    case VIDEO_SHIFT_LEFT:
        return a * ((s128)1 << WF_MIN(b, 32));
    case VIDEO_SHIFT_RIGHT:
        return a >> WF_MIN(b, 32);
    case VIDEO_MULTIPLY:
        return a * b;
    case VIDEO_EQUAL:
        return a == b;
    case VIDEO_UNEQUAL:
        return a != b;
    case VIDEO_LESS:
        return a < b;
    case VIDEO_AT_MOST:
        return a <= b;
    case VIDEO_GREATER:
        return a > b;
    default:
        return a >= b;
    }
}

static s128 saturated(const video_form *form, s128 value) {
    s128 count = (s128)1 << form->result_bits, least = form->is_signed ? -count / 2 : 0;
    return WF_MIN(WF_MAX(value, least), least + count - 1);
}

static s128 add_to_product(const video_form *form, s128 product, u32 c) {
    s128 term =
        part_of(form->negates_c ? ~c : c, 0, 32, form->is_signed) + (form->negates_c || form->adds_one);
    return ((form->negates_product ? -product : product) + term) >> form->shift_bits;
}

static u32 video_result(const ir_instruction *video, u64 b_and_a, u32 c) {
    const video_form *form = &video->video;
    u32 result = c;
    FOR_EACH_BIT (part, form->result_parts) {
        s64 values[2];
        for (unsigned i = 0; i < WF_COUNT(values); i++)
            values[i] = part_of(b_and_a, form->sources[i].selectors >> 4 * part & 7, form->sources[i].bits,
                                form->sources[i].is_signed);
        s128 value = apply(form->operation, values[0], form->wraps ? values[1] & 31 : values[1]);
        if (form->operation == VIDEO_MULTIPLY)
            value = add_to_product(form, value, c);
        if (video->modes.saturates)
            value = saturated(form, value);
        u32 field = UINT32_MAX >> (32 - form->result_bits) << part * form->result_bits;
        result = form->with_c == VIDEO_NONE
                     ? (result & ~field) | ((u32)value << part * form->result_bits & field)
                     : (u32)apply(form->with_c, value, part_of(result, 0, 32, form->is_signed));
    }
    return result;
}

HANDLER(video) {
    FOR_EACH_BIT (lane, in->lanes)
        ((u32 *)in->d)[lane] =
            video_result(in->instruction, (u64)LANE(u32, in->b) << 32 | LANE(u32, in->a), LANE(u32, in->c));
}
