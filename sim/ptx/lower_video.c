/* The video instructions, whose operands carry selectors: r.b2 is a byte, r.h1 a half, and r.h10 two halves.
 */
#include "ptx/lowering.h"

/* `digits` has the first in its highest nibble. With no selector `count` is 0. */
typedef struct {
    unsigned part_bits, count, digits;
} selector;

static selector selector_of(lowering *self, const term *name) {
    const char *text = name->text.start + name->text.length - name->selector_length;
    if (!name->selector_length)
        return (selector){32, 0, 0};
    selector found = {text[0] == 'b' ? 8 : 16, name->selector_length - 1U, 0};
    for (unsigned i = 1; i <= found.count; i++) {
        if (!strchr("bh", text[0]) || text[i] < '0' || text[i] - '0' >= 64 / (int)found.part_bits)
            lowering_fail(self, "%.*s selects no bytes or halves", SPAN_ARGUMENTS(name->text));
        found.digits = found.digits << 4 | (text[i] & 7);
    }
    return found;
}

static term without_decoration(const term *name) {
    term plain = *name;
    plain.selector_length = 0;
    plain.has_minus = false;
    return plain;
}

static void check_selector(lowering *self, const term *name, bool is_valid) {
    if (!is_valid)
        lowering_fail(self, "%s cannot take %.*s", self->mnemonic->text, SPAN_ARGUMENTS(name->text));
}

/* `parts` is 1 for a scalar instruction, in which a selector counts within its own register. */
static video_source source_form(lowering *self, unsigned index, unsigned parts, ptx_type type) {
    const term *name = term_at(self, 1 + index);
    selector chosen = selector_of(self, name);
    video_source video = {.bits = (uint8_t)(parts == 1 ? chosen.part_bits : 32 / parts),
                          .is_signed = type == TYPE_s32};
    unsigned first_part = index * 32 / video.bits;
    check_selector(self, name,
                   !chosen.count || (chosen.count == parts && chosen.part_bits == video.bits &&
                                     (parts > 1 || chosen.digits < 32U / video.bits)));
    video.selectors = (uint16_t)(parts == 1     ? 0x1111 * (first_part + chosen.digits)
                                 : chosen.count ? chosen.digits
                                                : 0x1111 * first_part + 0x3210);
    return video;
}

static void read_result_parts(lowering *self, unsigned parts, video_form *video) {
    const term *name = term_at(self, 0);
    selector chosen = selector_of(self, name);
    video->result_bits = (uint8_t)(parts == 1 ? chosen.part_bits : 32 / parts);
    video->result_parts = (uint8_t)(chosen.count ? 0 : (1U << parts) - 1);
    for (unsigned i = 0; i < chosen.count; i++)
        video->result_parts |= (uint8_t)(1U << (chosen.digits >> 4 * i & 7));
    check_selector(self, name,
                   chosen.count <= parts && (!chosen.count || chosen.part_bits == video->result_bits) &&
                       video->result_parts >> 32 / video->result_bits == 0);
}

static void read_multiply_modes(lowering *self, video_form *video) {
    video->adds_one = mnemonic_has(self->mnemonic, "po");
    video->negates_product = term_at(self, 1)->has_minus != term_at(self, 2)->has_minus;
    video->negates_c = term_at(self, 3)->has_minus;
    video->shift_bits = mnemonic_has(self->mnemonic, "shr7")    ? 7
                        : mnemonic_has(self->mnemonic, "shr15") ? 15
                                                                : 0;
    video->is_signed = video->sources[0].is_signed || video->sources[1].is_signed || video->negates_product ||
                       video->negates_c;
}

static void lower_video(lowering *self) {
    static const video_operation with_c[] = {VIDEO_NONE, VIDEO_ADD, VIDEO_MIN, VIDEO_MAX};
    const ptx_mnemonic *mnemonic = self->mnemonic;
    span name = {mnemonic->text, (uint32_t)strcspn(mnemonic->text, ".24")};
    unsigned parts = name.start[name.length] == '.' ? 1 : (unsigned)(name.start[name.length] - '0');
    bool compares = span_is(name, "vset"); /* and has no type for its result */
    video_form video = {.sources = {source_form(self, 0, parts, mnemonic->types[!compares]),
                                    source_form(self, 1, parts, mnemonic->types[1 + !compares])},
                        .operation = (video_operation)(compares ? mnemonic_choice(mnemonic, VIDEO_NAMES)
                                                                : alternative_index(VIDEO_NAMES, name)),
                        .with_c = with_c[1 + mnemonic_choice(mnemonic, "add|min|max")],
                        .is_signed = !compares && mnemonic->types[0] == TYPE_s32,
                        .wraps = mnemonic_has(mnemonic, "wrap")};
    read_result_parts(self, parts, &video);
    if (video.operation == VIDEO_MULTIPLY)
        read_multiply_modes(self, &video);
    bool has_c = video.result_bits < 32 || video.with_c != VIDEO_NONE || video.operation == VIDEO_MULTIPLY;
    expect_operands(self, has_c ? 4 : 3);
    operand sources[3] = {0};
    for (unsigned i = 0; i < 2U + has_c; i++) {
        term plain = without_decoration(term_at(self, 1 + i));
        check_selector(self, term_at(self, 1 + i),
                       video.operation == VIDEO_MULTIPLY || !term_at(self, 1 + i)->has_minus);
        sources[i] = source_of(self, &plain, TYPE_u32);
    }
    term result = without_decoration(term_at(self, 0));
    typed_operation operation = {.opcode = OP_VIDEO, .modes = mnemonic->modes};
    emit_typed(self, operation, dest_of(self, &result, WIDTH_32), SOURCES(sources[0], sources[1], sources[2]))
        ->video = video;
}

#define RELATIONS "eq|ne|lt|le|gt|ge"
#define TYPES "u32|s32.u32|s32"

const form video_forms[] = {
    {"vadd|vsub|vabsdiff|vmin|vmax.u32|s32." TYPES ".sat?.add|min|max?", lower_video, 0},
    {"vshl|vshr." TYPES ".u32.sat?.clamp|wrap.add|min|max?", lower_video, 0},
    {"vmad.u32|s32." TYPES ".po?.sat?.shr7|shr15?", lower_video, 0},
    {"vset." TYPES "." RELATIONS ".add|min|max?", lower_video, 0},
    {"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2.u32|s32." TYPES ".sat|add?", lower_video, 0},
    {"vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4.u32|s32." TYPES ".sat|add?", lower_video, 0},
    {"vset2|vset4." TYPES "." RELATIONS ".add?", lower_video, 0},
    {0},
};
