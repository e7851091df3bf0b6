/* Expected values are worked from the programming guide's chapter on texture fetching. */
#include "kernel.h"

#include <string.h>

/* A 4 x 3 texture whose texel (x, y) is 10 y + x. */
static float fetched(wf_texture texture, const char *geometry, const char *coordinates) {
    static uint32_t input[MEMORY_WORDS];
    for (unsigned i = 0; i < 12; i++)
        memcpy(&input[128 + i], &(float){(float)(10 * (i >> 2) + i % 4)}, sizeof(float));
    texture.address = 512;
    texture.size[0] = 4;
    texture.size[1] = 3;
    texture.row_bytes = 16;
    texture.channels = 1;
    texture.channel_bits = 32;
    texture.kind = WF_TEXEL_FLOAT;
    char body[256];
    snprintf(body, sizeof body,
             "mov.u64 d0, 1; tex.%s.v4.f32.f32 {r0, r1, r2, r3}, [d0, {%s}]; st.global.u32 [mem], r0;",
             geometry, coordinates);
    float value = 0;
    memcpy(&value,
           run_in_both_modes((kernel_test){.body = body, .input = input, .texture = &texture})->memory,
           sizeof value);
    return value;
}

TEST(the_nearest_texel_is_the_one_that_holds_the_point) {
    wf_texture clamped = {.addressing = {WF_CLAMP, WF_CLAMP}};
    CHECK(fetched(clamped, "2d", "2.9, 1.0") == 12);
    CHECK(fetched(clamped, "2d", "-5.0, 9.0") == 20);
    CHECK(fetched(clamped, "a1d", "2, 3.5") == 23);
}

TEST(linear_filtering_weighs_texel_centres_in_256_steps) {
    wf_texture smooth = {.addressing = {WF_CLAMP, WF_CLAMP}, .filters_linearly = true};
    CHECK(fetched(smooth, "2d", "1.5, 0.5") == 1);
    CHECK(fetched(smooth, "2d", "1.75, 1.0") == 6.25);
    CHECK(fetched(smooth, "2d", "0.6, 0.5") == 26.0 / 256);
}

TEST(normalised_coordinates_wrap_mirror_or_meet_the_border) {
    wf_texture texture = {
        .addressing = {WF_WRAP, WF_MIRROR}, .has_normalized_coordinates = true, .border = {77}};
    CHECK(fetched(texture, "2d", "1.3, 1.1") == 21);
    CHECK(fetched(texture, "2d", "-0.1, -0.1") == 3);
    texture.addressing[0] = WF_BORDER;
    CHECK(fetched(texture, "2d", "1.1, 0.5") == 77);
}

TEST(bytes_are_read_as_integers_or_as_fractions_through_the_cache) {
    static const uint32_t input[MEMORY_WORDS] = {[128] = 0x7f0080ff};
    wf_texture bytes = {.address = 512,
                        .size = {1},
                        .channels = 4,
                        .channel_bits = 8,
                        .kind = WF_TEXEL_SIGNED,
                        .is_linear_memory = true};
    kernel_test fetch = {.input = input,
                         .texture = &bytes,
                         .threads = 2,
                         .body = "mov.u64 d0, 1; tex.1d.v4.s32.s32 {r0, r1, r2, r3}, [d0, {tid}]; "
                                 "mad.wide.u32 d1, tid, 16, mem; st.global.v4.u32 [d1], {r0, r1, r2, r3};"};
    const kernel_result *result = run_in_both_modes(fetch);
    CHECK(memcmp(result->memory, (int32_t[]){-1, -128, 0, 127, 0, 0, 0, 0}, 32) == 0);
    CHECK_EQUAL(result->counters.texture_misses, 1);
    bytes.reads_normalized_floats = true;
    result = run_in_both_modes(fetch);
    CHECK(result->memory[1] == 0xbf800000 && result->memory[3] == 0x3f800000);
}

TEST(a_handle_that_is_no_texture_is_a_fault) {
    CHECK_CONTAINS(
        try_kernel((kernel_test){.body = "tex.1d.v4.s32.s32 {r0, r1, r2, r3}, [mem, {tid}];"})->error.message,
        "is not a texture object");
}

/* A texture of 2 x 2 x 6 words, each holding its own number. */
static const uint32_t *on_numbered_texels(const char *body) {
    static uint32_t input[MEMORY_WORDS];
    for (uint32_t i = 0; i < 24; i++)
        input[128 + i] = i;
    wf_texture texture = {.address = 512,
                          .size = {2, 2, 6},
                          .row_bytes = 8,
                          .channels = 1,
                          .channel_bits = 32,
                          .kind = WF_TEXEL_UNSIGNED,
                          .addressing = {WF_CLAMP, WF_BORDER},
                          .layers = 6};
    const char *whole = repeated("mov.u64 d0, 1;", body, 1, "st.global.v4.u32 [mem], {r0, r1, r2, r3};");
    return run_in_both_modes((kernel_test){.body = whole, .input = input, .texture = &texture})->memory;
}

TEST(a_gather_gives_the_four_texels_round_a_point) {
    const uint32_t *got =
        on_numbered_texels("tld4.r.a2d.v4.u32.f32 {r0, r1, r2, r3}, [d0, {2, 1.0, 1.2, 0.0}];");
    CHECK(memcmp(got, (uint32_t[]){10, 11, 9, 8}, 16) == 0);
}

TEST(offsets_move_the_point_by_whole_texels) {
    const uint32_t *got = on_numbered_texels(
        "tex.3d.v4.u32.s32 {r0, r1, r2, r3}|p0, [d0, {0, 1, 2, 0}], {1, -1, 3, 0}; selp.u32 r1, 7, 8, p0;");
    CHECK(got[0] == 21 && got[1] == 7);
}

TEST(a_direction_picks_a_cube_s_face_and_a_place_on_it) {
    const uint32_t *got =
        on_numbered_texels("tex.cube.v4.u32.f32 {r0, _, _, _}, [d0, {1.0, 0.5, 0.5, 0.0}];"
                           "tex.cube.v4.u32.f32 {r1, _, _, _}, [d0, {-1.0, -0.5, 0.5, 0.0}];"
                           "tex.cube.v4.u32.f32 {r2, _, _, _}, [d0, {0.5, -2.0, 0.5, 0.0}];"
                           "tex.acube.v4.u32.f32 {r3, _, _, _}, [d0, {0, 0.5, -0.5, -1.0}];");
    CHECK(memcmp(got, (uint32_t[]){0, 4 + 3, 12 + 1, 20 + 2}, 16) == 0);
}

TEST(a_kernel_can_ask_about_a_texture) {
    const uint32_t *got = on_numbered_texels(
        "txq.width.b32 r0, [d0]; txq.array_size.b32 r1, [d0]; txq.addr_mode_1.b32 r2, [d0];"
        "istypep.texref p0, d0; istypep.texref p1, mem; selp.u32 r3, 1, 0, p0; selp.u32 r3, 9, r3, p1;");
    CHECK(memcmp(got, (uint32_t[]){2, 6, 4, 1}, 16) == 0);
}

TEST(texels_may_come_as_halves) {
    static const uint32_t input[MEMORY_WORDS] = {[128] = 0x3f800000, 0xc0000000};
    wf_texture pairs = {.address = 512,
                        .size = {1},
                        .channels = 2,
                        .channel_bits = 32,
                        .kind = WF_TEXEL_FLOAT,
                        .is_linear_memory = true};
    const kernel_result *result = run_in_both_modes((kernel_test){
        .input = input,
        .texture = &pairs,
        .body = "mov.u64 d0, 1; tex.1d.v2.f16x2.s32 {r0, r1}, [d0, {0}]; st.global.u32 [mem], r0;"});
    CHECK_EQUAL(result->memory[0], 0xc0003c00);
}
