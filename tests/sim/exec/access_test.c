#include "exec/global_memory.h"
#include "kernel.h"

#include <stdio.h>
#include <string.h>

TEST(narrow_loads_extend_as_their_type_says) {
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.threads = 1,
                      .body = "st.global.u16 [mem+66], 0x80f0; ld.global.s8 r0, [mem+66]; "
                              "ld.global.u8 r1, [mem+66]; ld.global.s16 d0, [mem+66];"
                              "st.global.v2.u32 [mem], {r0, r1}; st.global.u64 [mem+8], d0;"});
    CHECK_EQUAL(result->memory[0], 0xfffffff0);
    CHECK_EQUAL(result->memory[1], 0xf0);
    CHECK_EQUAL(result->memory[2], 0xffff80f0);
    CHECK_EQUAL(result->memory[3], 0xffffffff);
    CHECK_EQUAL(result->memory[16], 0x80f00000);
}

TEST(one_generic_access_may_reach_three_spaces) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .threads = 3,
        .body = ".shared .u32 box; .local .u32 mine; cvta.shared.u64 d0, box; cvta.local.u64 d1, mine;"
                "setp.eq.u32 p0, tid, 0; setp.eq.u32 p1, tid, 1; selp.u64 d2, d1, own, p1; selp.u64 d2, d0, "
                "d2, p0;"
                "add.u32 r0, tid, 10; st.u32 [d2], r0; ld.shared.u32 r1, [box]; ld.local.u32 r2, [mine]; "
                "ld.u32 r3, [d2];"
                "mad.lo.u32 r1, r1, 100, r2; mad.lo.u32 r1, r1, 100, r3; st.global.u32 [own+64], r1;"});
    CHECK_EQUAL(result->memory[16], 100010);
    CHECK_EQUAL(result->memory[17], 101111);
    CHECK_EQUAL(result->memory[18], 100012);
    CHECK_EQUAL(result->memory[2], 12);
}

TEST(atomics_of_the_whole_chip_all_count) {
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.threads = 96,
                      .blocks = 200,
                      .body = "atom.global.add.u32 r0, [mem], 1; red.global.max.s32 [mem+4], r0; "
                              "red.global.add.f32 [mem+8], 0.5;"
                              "atom.global.inc.u32 r1, [mem+12], 99; red.global.min.s32 [mem+16], -5;"});
    CHECK_EQUAL(result->memory[0], 19200);
    CHECK_EQUAL(result->memory[1], 19199);
    CHECK_EQUAL(result->memory[2], 0x46160000); /* 9600 */
    CHECK_EQUAL(result->memory[3], 0);
    CHECK_EQUAL(result->memory[4], 0xfffffffb);
}

TEST(a_bad_address_names_kernel_line_thread_and_address) {
    const kernel_result *result = try_kernel(
        (kernel_test){.body = "setp.eq.u32 p0, tid, 5; selp.u64 d0, 64, own, p0;\nld.global.u32 r0, [d0];"});
    CHECK_EQUAL(result->error.status, WF_ILLEGAL_ADDRESS);
    CHECK_CONTAINS(
        result->error.message,
        "test.ptx:11: kernel test, block (0,0,0), thread (5,0,0): load of 4 bytes at global address 0x40");

    result = try_kernel((kernel_test){.body = "st.global.u64 [own], d0;"});
    CHECK_EQUAL(result->error.status, WF_MISALIGNED_ADDRESS);
    CHECK_CONTAINS(result->error.message, "thread (1,0,0)");

    result = try_kernel((kernel_test){.body = ".shared .u32 box[4]; st.shared.u32 [box+100000], tid;"});
    CHECK_EQUAL(result->error.status, WF_ILLEGAL_ADDRESS);
    CHECK_EQUAL(try_kernel((kernel_test){.body = "trap;"})->error.status, WF_TRAP);
}

TEST(a_small_overrun_runs_on_with_one_warning) {
    const kernel_result *result = run_kernel(
        (kernel_test){.body = "st.global.u32 [own+32760], tid; bar.sync 0;\nld.global.u32 r0, [own+32768];"});
    CHECK_CONTAINS(result->warned,
                   "test.ptx:10: kernel test, block (0,0,0), thread (2,0,0): store of 4 bytes");
    CHECK(strchr(result->warned, '\n') == strrchr(result->warned, '\n'));
    CHECK_CONTAINS(
        run_kernel((kernel_test){.body = ".shared .u32 box[4]; st.shared.u32 [box+16], tid;"})->warned,
        "just outside");
    CHECK_CONTAINS(
        run_kernel((kernel_test){.body = "ld.global.u32 r0, [own+-512]; st.global.u32 [own], r0;"})->warned,
        "just outside");
    CU_ASSERT_STRING_EQUAL(run_kernel((kernel_test){.body = "st.global.u32 [own+32640], tid;"})->warned, "");
}

/* Functional mode remembers where an access went. Here its last thread then strays by the given bytes. */
static const kernel_result *stray_in_second_block(const char *base, const char *access, long long bytes) {
    char body[512];
    snprintf(
        body, sizeof body,
        ".shared .u32 box[32]; .local .u32 mine; %s; setp.eq.u32 p0, tid, 31; setp.eq.and.u32 p0, bid, 1, p0;"
        "@p0 add.u64 d0, d0, %lld; %s;",
        base, bytes, access);
    return try_kernel((kernel_test){.body = body, .blocks = 2, .is_functional = true});
}

TEST(an_access_that_has_gone_well_is_still_checked) {
    static const char *const accesses[] = {"ld.u32 r0, [d0]", "st.u32 [d0], tid", "red.add.u32 [d0], 1"};
    static const char *const last_words[] = {"add.u64 d0, mem, 32764",
                                             "cvta.shared.u64 d0, box; add.u64 d0, d0, 124"};
    for (size_t i = 0; i < WF_COUNT(accesses) * WF_COUNT(last_words); i++) {
        const char *base = last_words[i % 2], *access = accesses[i / 2];
        const kernel_result *within = stray_in_second_block(base, access, -4);
        CHECK(within->ok && !*within->warned);
        CHECK_CONTAINS(stray_in_second_block(base, access, 4)->warned, "block (1,0,0), thread (31,0,0)");
        CHECK_EQUAL(stray_in_second_block(base, access, -2)->error.status, WF_MISALIGNED_ADDRESS);
        CHECK_EQUAL(stray_in_second_block(base, access, 1LL << 31)->error.status, WF_ILLEGAL_ADDRESS);
        CHECK_EQUAL(stray_in_second_block(base, access, 1LL << 36)->error.status, WF_ILLEGAL_ADDRESS);
    }
    CHECK_EQUAL(stray_in_second_block("cvta.local.u64 d0, mine", "st.u32 [d0], tid", 64)->error.status,
                WF_ILLEGAL_ADDRESS);
}

static const kernel_result *stray_in_shared_memory(const char *access, int bytes) {
    char body[256];
    snprintf(body, sizeof body,
             ".shared .align 16 .u32 box[32]; mov.u32 r0, box; add.u32 r0, r0, 112; setp.eq.u32 p0, tid, 31;"
             "@p0 add.u32 r0, r0, %d; %s;",
             bytes, access);
    return try_kernel((kernel_test){.body = body});
}

TEST(the_short_way_to_shared_memory_lets_no_lane_stray) {
    static const char *const accesses[] = {"ld.shared.u32 r1, [r0]", "ld.shared.u64 d0, [r0]",
                                           "ld.shared.v4.u32 {r1, r2, r3, r4}, [r0]",
                                           "st.shared.u32 [r0], tid", "st.shared.u64 [r0], own"};
    for (size_t i = 0; i < WF_COUNT(accesses); i++) {
        const kernel_result *within = stray_in_shared_memory(accesses[i], -112);
        CHECK(within->ok && !*within->warned);
        CHECK_CONTAINS(stray_in_shared_memory(accesses[i], 16)->warned, "thread (31,0,0)");
        CHECK_EQUAL(stray_in_shared_memory(accesses[i], -2)->error.status, WF_MISALIGNED_ADDRESS);
        CHECK_EQUAL(stray_in_shared_memory(accesses[i], -128)->error.status, WF_ILLEGAL_ADDRESS);
    }
}

TEST(a_span_covers_its_allocation_across_pages_and_no_more) {
    global_memory memory = {.capacity_bytes = WF_MIB(64)};
    uint64_t small = 0, large = 0;
    wf_error error;
    REQUIRE(global_memory_allocate(&memory, 100, NULL, &small, &error) &&
            global_memory_allocate(&memory, WF_MIB(5), NULL, &large, &error));
    memory_span span = global_memory_span(&memory, large + WF_MIB(3), true);
    CHECK(span.address == large && span.bytes == WF_MIB(5));
    CHECK(span.on_host + WF_MIB(4) == global_memory_line(&memory, line_of(large + WF_MIB(4))));
    CHECK_EQUAL(global_memory_span(&memory, small + 99, true).bytes, 100);
    CHECK_EQUAL(global_memory_span(&memory, small + 100, true).bytes, 0);
    global_memory_release(&memory);
}

TEST(an_asynchronous_copy_arrives_by_its_wait_and_fills_with_zeros) {
    static uint32_t input[MEMORY_WORDS];
    for (uint32_t i = 0; i < 128; i++)
        input[i] = 0x01010101 * i;
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.gpu = "a100",
                      .input = input,
                      .shared_bytes = 1024,
                      .body = "shl.b32 r0, tid, 4; mad.wide.u32 d0, tid, 16, mem; st.shared.v4.u32 [r0], "
                              "{-1, -1, -1, -1}; setp.eq.u32 p0, tid, 31;"
                              "selp.u64 d0, 0, d0, p0; selp.u32 r1, 0, 6, p0; cp.async.cg.shared.global "
                              "[r0], [d0], 16, r1; cp.async.commit_group;"
                              "cp.async.ca.shared.global [r0+512], [own], 4; cp.async.commit_group; "
                              "cp.async.wait_group 1; ld.shared.v4.u32 {r4, r5, r6, r7}, [r0];"
                              "cp.async.wait_all; ld.shared.u32 r7, [r0+512]; mad.wide.u32 d1, tid, 16, mem; "
                              "st.global.v4.u32 [d1+1024], {r4, r5, r6, r7};"});
    CHECK_EQUAL(result->memory[256 + 8], 0x08080808);
    CHECK_EQUAL(result->memory[256 + 9], 0x00000909);
    CHECK_EQUAL(result->memory[256 + 10], 0);
    CHECK_EQUAL(result->memory[256 + 11], 0x02020202);
    CHECK_EQUAL(result->memory[256 + 124], 0);
}

TEST(an_instruction_that_the_gpu_lacks_is_refused_by_name) {
    const kernel_result *result = try_kernel((kernel_test){.body = "cp.async.wait_all;"});
    CHECK_EQUAL(result->error.status, WF_UNSUPPORTED);
    CHECK_CONTAINS(result->error.message,
                   "cp.async.wait_all needs compute capability 8.0, but gpu.compute_capability is 7.0");
}

TEST(a_vector_atomic_updates_each_element_and_may_overwrite_its_sources) {
    static const uint32_t input[MEMORY_WORDS] = {0x3f800000, 0x40000000}; /* 1 and 2 */
    const kernel_result *result = run_in_both_modes((kernel_test){
        .gpu = "h100",
        .threads = 1,
        .input = input,
        .body = "mov.f32 r0, 3.0; mov.f32 r1, 6.0; atom.global.add.v2.f32 {r1, r0}, [mem], {r0, r1};"
                "st.global.v2.u32 [mem+8], {r1, r0};"});
    CHECK_EQUAL(result->memory[0], 0x40800000);
    CHECK_EQUAL(result->memory[1], 0x41000000);
    CHECK_EQUAL(result->memory[2], input[0]);
    CHECK_EQUAL(result->memory[3], input[1]);
}

TEST(a_cache_policy_changes_no_value) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .gpu = "a100",
        .body =
            "createpolicy.fractional.L2::evict_last.b64 d0, 0.5; st.global.L2::cache_hint.u32 [own], tid, d0;"
            "ld.global.L2::cache_hint.u32 r0, [own], d0; red.global.add.L2::cache_hint.u32 [own], r0, d0;"});
    CHECK_EQUAL(result->memory[21], 42);
}

#define BLACKWELL .gpu = "h100", .sets = "gpu.compute_capability=12"

TEST(an_access_of_32_bytes_moves_them_all) {
    static uint32_t input[MEMORY_WORDS];
    for (uint32_t i = 0; i < 256; i++)
        input[i] = i + 1;
    const kernel_result *result = run_in_both_modes((kernel_test){
        BLACKWELL, .input = input,
        .body =
            "mad.wide.u32 d0, tid, 32, mem; ld.global.v8.f32 {r0, r1, r2, r3, r4, r5, r6, r7}, [d0];"
            "st.global.v8.b32 [d0+1024], {r7, r6, r5, r4, r3, r2, r1, r0}; ld.v4.u64 {d1, d2, _, d4}, [d0];"
            "st.v4.b64 [d0+2048], {d4, _, d2, d1};"});
    CHECK(memcmp(&result->memory[256 + 248], (uint32_t[]){256, 255, 254, 253, 252, 251, 250, 249}, 32) == 0);
    CHECK(memcmp(&result->memory[512], (uint32_t[]){7, 8, 0, 0, 3, 4, 1, 2}, 32) == 0);
    CHECK_CONTAINS(
        try_kernel((kernel_test){BLACKWELL, .body = "ld.global.v4.b64 {d0, d1, d2, d3}, [mem+16];"})
            ->error.message,
        "misaligned");
}

TEST(eight_narrow_elements_are_extended_and_packed) {
    static uint32_t input[MEMORY_WORDS] = {0x04830201, 0x880706f5};
    const kernel_result *result = run_in_both_modes((kernel_test){
        .threads = 1,
        .input = input,
        .body = "ld.global.v8.s8 {r0, r1, r2, r3, r4, r5, r6, r7}, [mem];"
                "mov.v8.b32 {r1, r2, r3, r4, r5, r6, r7, r0}, {r0, r1, r2, r3, r4, r5, r6, r7};"
                "st.global.v8.b16 [mem+16], {r0, r1, r2, r3, r4, r5, r6, r7};"
                "ld.global.v8.u16 {r0, r1, r2, r3, r4, r5, r6, r7}, [mem+16];"
                "st.global.v8.u8 [mem+32], {r0, r1, r2, r3, r4, r5, r6, r7}; st.global.u32 [mem+40], r3;"});
    const uint32_t expected[] = {0x0001ff88, 0xff830002, 0xfff50004, 0x00070006,
                                 0x83020188, 0x0706f504, 0xff83};
    CHECK(memcmp(&result->memory[4], expected, sizeof expected) == 0);
}

TEST(a_swap_of_128_bits_compares_both_halves) {
    static const uint32_t input[MEMORY_WORDS] = {1, 0, 2, 0};
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.gpu = "h100",
                      .input = input,
                      .body = ".reg .b128 wanted, given, old; cvt.u64.u32 d0, tid; mov.b128 wanted, {1, d0}; "
                              "mov.b128 given, {d0, 77};"
                              "atom.global.cas.b128 old, [mem], wanted, given; mad.wide.u32 d1, tid, 16, "
                              "mem; st.global.b128 [d1+16], old;"});
    CHECK(memcmp(result->memory, (uint32_t[]){2, 0, 77, 0}, 16) == 0);
    CHECK(memcmp(&result->memory[4 + 4 * 2], input, 16) == 0);
}

TEST(a_vector_atomic_takes_the_greater_of_each_half) {
    static const uint32_t input[MEMORY_WORDS] = {0x4000bc00, 0x3c007e00};
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.gpu = "h100",
                      .input = input,
                      .body = "red.global.max.noftz.v2.f16x2 [mem], {0x3c003c00, 0x42003800};"});
    CHECK(result->memory[0] == 0x40003c00 && result->memory[1] == 0x42003800);
}

TEST(a_bulk_store_zeroes_its_bytes_and_no_more) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        BLACKWELL, .shared_bytes = 128,
        .body =
            "shl.b32 r0, tid, 2; st.shared.u32 [r0], 9; bar.sync 0; setp.eq.u32 p0, tid, 0; mov.u32 r2, 8;"
            "@p0 st.bulk.shared::cta [r2], 24, 0; bar.sync 0; ld.shared.u32 r1, [r0]; st.global.u32 [own], "
            "r1;"});
    CHECK(memcmp(result->memory, (uint32_t[]){9, 9, 0, 0, 0, 0, 0, 0, 9}, 36) == 0);
}

TEST(a_constant_is_told_from_a_global_and_takes_a_short_address) {
    const kernel_result *result = run_in_both_modes((kernel_test){
        .prelude = ".global .u32 plain; .const .u32 fixed[2] = {3, 4};",
        .body = "cvta.const.u64 d0, fixed; cvta.global.u64 d1, plain; isspacep.const p0, d0; isspacep.global "
                "p1, d0;"
                "isspacep.const p2, d1; isspacep.global p3, d1; selp.u32 r0, 1, 0, p0; selp.u32 r1, 1, 0, p1;"
                "selp.u32 r2, 1, 0, p2; selp.u32 r3, 1, 0, p3; st.global.v4.u32 [mem], {r0, r1, r2, r3};"
                "mov.u32 r4, fixed; ld.const.u32 r5, [r4+4]; st.global.u32 [mem+16], r5;"});
    CHECK(memcmp(result->memory, (uint32_t[]){1, 0, 0, 1, 4}, 20) == 0);
}
