/* Products of small whole numbers, which every element type holds exactly. */
#include "exec/half.h"
#include "kernel.h"

#include <string.h>

enum { A_AT = 0, B_AT = 4096, C_AT = 8192, D_AT = 12288, STRIDE = 32 };

static int element(unsigned matrix, unsigned row, unsigned column) {
    return (int)((row * 7 + column * 3 + row * column + matrix * 5) % 9) - 4;
}

static int expected(unsigned row, unsigned column, unsigned depth) {
    int sum = element(2, row, column);
    for (unsigned k = 0; k < depth; k++)
        sum += element(0, row, k) * element(1, k, column);
    return sum;
}

static size_t bytes_of(const char *type) {
    return strstr(type, "16") ? 2 : strstr(type, "64") ? 8 : strchr(type, '8') ? 1 : 4;
}

static uint64_t bits_of(const char *type, int value) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {0};
    if (bytes_of(type) == 2)
        return half_from(*type == 'b' ? HALF_BF16 : HALF_F16, value);
    if (*type == 's')
        return (uint32_t)value & (bytes_of(type) == 1 ? UINT8_MAX : UINT32_MAX);
    if (bytes_of(type) == 8)
        number.wide = value;
    else
        number.narrow = (float)value;
    return number.bits;
}

static void put(uint32_t *memory, size_t at, const char *type, size_t index, int value) {
    memcpy((char *)memory + at + index * bytes_of(type), &(uint64_t){bits_of(type, value)}, bytes_of(type));
}

static void check_element(const kernel_result *result, const char *type, size_t at, int value,
                          const char *what) {
    uint64_t got = 0;
    memcpy(&got, (const char *)result->memory + at, bytes_of(type));
    check_equal(got, bits_of(type, value), what, __FILE__, __LINE__);
}

typedef struct {
    char text[96];
} names;

static names registers(const char *stem, size_t count) {
    names list = {"{"};
    for (size_t i = 0; i < count; i++)
        snprintf(list.text + strlen(list.text), sizeof list.text - strlen(list.text), "%s%zu%s", stem, i,
                 i + 1 < count ? "," : "}");
    return list;
}

static void check_wmma(unsigned m, unsigned n, unsigned k, const char *input, const char *sum,
                       unsigned column_major) {
    static uint32_t memory[MEMORY_WORDS];
    const unsigned rows[] = {m, k, m}, columns[] = {k, n, n};
    const char *layouts[3];
    for (unsigned matrix = 0; matrix < 3; matrix++) {
        bool by_columns = column_major >> matrix & 1;
        layouts[matrix] = by_columns ? "col" : "row";
        for (unsigned i = 0; i < rows[matrix] * columns[matrix]; i++) {
            unsigned row = i / columns[matrix], column = i % columns[matrix];
            put(memory, (size_t)matrix * B_AT, matrix < 2 ? input : sum,
                by_columns ? column * STRIDE + row : row * STRIDE + column, element(matrix, row, column));
        }
    }
    size_t unit = 32 * WF_MAX(bytes_of(input), 4);
    bool is_f16 = strcmp(input, "f16") == 0;
    names a = registers("a", is_f16 ? 8 : bytes_of(input) * m * k / unit),
          b = registers("b", is_f16 ? 8 : bytes_of(input) * k * n / unit);
    names c = registers("c", bytes_of(sum) * m * n / unit);
    char shape[16], inputs[16] = "", body[2048];
    snprintf(shape, sizeof shape, "m%un%uk%u", m, n, k);
    if (!is_f16)
        snprintf(inputs, sizeof inputs, ".%s.%s", input, input);
    snprintf(body, sizeof body,
             ".reg .b%zu a<8>, b<8>, c<8>; wmma.load.a.sync.aligned.%s.%s.global.%s %s, [mem], 32; "
             "wmma.load.b.sync.aligned.%s.%s.%s %s, [mem+4096], 32;"
             "wmma.load.c.sync.aligned.%s.%s.%s %s, [mem+8192], 32; wmma.mma.sync.aligned.%s.%s.%s.%s%s.%s "
             "%s, %s, %s, %s;"
             "wmma.store.d.sync.aligned.%s.%s.%s [mem+12288], %s;",
             unit / 4, layouts[0], shape, input, a.text, layouts[1], shape, input, b.text, layouts[2], shape,
             sum, c.text, layouts[0], layouts[1], shape, sum, inputs, sum, c.text, a.text, b.text, c.text,
             layouts[2], shape, sum, c.text);
    const kernel_result *result =
        run_in_both_modes((kernel_test){.gpu = "a100", .body = body, .input = memory});
    for (unsigned i = 0; i < m * n; i++)
        check_element(result, sum, D_AT + bytes_of(sum) * (column_major & 4 ? i % n * m + i / n : i),
                      expected(i / n, i % n, k), shape);
}

TEST(wmma_in_every_shape_type_and_layout) {
    static const unsigned sides[][2] = {{16, 16}, {8, 32}, {32, 8}};
    for (unsigned layouts = 0; layouts < 8; layouts++) {
        for (size_t i = 0; i < WF_COUNT(sides); i++) {
            check_wmma(sides[i][0], sides[i][1], 16, "f16", "f16", layouts);
            check_wmma(sides[i][0], sides[i][1], 16, "f16", "f32", layouts);
            check_wmma(sides[i][0], sides[i][1], 16, "bf16", "f32", layouts);
            check_wmma(sides[i][0], sides[i][1], 16, "s8", "s32", layouts);
        }
        check_wmma(16, 16, 8, "tf32", "f32", layouts);
        check_wmma(8, 8, 4, "f64", "f64", layouts);
    }
}

/* Fragments as the PTX manual's figures give them for m16n8k16, with 16 bytes of each matrix a lane. */
TEST(mma_takes_the_manual_s_fragments) {
    static uint32_t memory[MEMORY_WORDS];
    for (unsigned lane = 0; lane < 32; lane++) {
        unsigned group = lane >> 2, pair = lane % 4 * 2;
        for (unsigned i = 0; i < 8; i++)
            put(memory, A_AT, "f16", lane * 8 + i,
                element(0, i < 2 || (i >= 4 && i < 6) ? group : group + 8, pair + (i & 1) + (i < 4 ? 0 : 8)));
        for (unsigned i = 0; i < 4; i++) {
            put(memory, B_AT, "f16", lane * 8 + i, element(1, pair + (i & 1) + (i < 2 ? 0 : 8), group));
            put(memory, C_AT, "f32", lane * 4 + i, element(2, i < 2 ? group : group + 8, pair + (i & 1)));
        }
    }
    const kernel_result *result =
        run_in_both_modes((kernel_test){.gpu = "a100",
                                        .input = memory,
                                        .body = "mad.wide.u32 d0, tid, 16, mem; ld.global.v4.b32 {r0, r1, "
                                                "r2, r3}, [d0]; ld.global.v2.b32 {r4, r5}, [d0+4096];"
                                                "ld.global.v4.b32 {r6, r7, r8, r9}, [d0+8192];"
                                                "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {r6, r7, "
                                                "r8, r9}, {r0, r1, r2, r3}, {r4, r5}, {r6, r7, r8, r9};"
                                                "st.global.v4.b32 [d0+12288], {r6, r7, r8, r9};"});
    for (unsigned i = 0; i < 128; i++)
        check_element(result, "f32", D_AT + 4 * i,
                      expected(i / 16 + (i % 4 < 2 ? 0 : 8), i / 4 % 4 * 2 + (i & 1), 16), "mma");
}

TEST(ldmatrix_deals_rows_or_columns_to_the_lanes) {
    static uint32_t memory[MEMORY_WORDS];
    for (uint32_t i = 0; i < 128; i++)
        memory[i] = 2 * i | (2 * i + 1) << 16; /* each half holds its own number */
    const kernel_result *result = run_in_both_modes(
        (kernel_test){.gpu = "t4",
                      .input = memory,
                      .shared_bytes = 512,
                      .body = "mad.wide.u32 d0, tid, 16, mem; ld.global.v4.b32 {r0, r1, r2, r3}, [d0]; "
                              "shl.b32 r4, tid, 4; st.shared.v4.b32 [r4], {r0, r1, r2, r3};"
                              "setp.lt.u32 p0, tid, 16; selp.u32 r5, r4, 99999, p0; "
                              "ldmatrix.sync.aligned.m8n8.x2.shared.b16 {r0, r1}, [r5];"
                              "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {r6, r7, r8, r9}, [r4]; "
                              "st.global.u32 [own+1024], r1; st.global.u32 [own+2048], r9;"});
    for (unsigned lane = 0; lane < 32; lane++) {
        unsigned along = 64 + lane / 4 * 8 + lane % 4 * 2, down = 192 + lane % 4 * 16 + lane / 4;
        CHECK_EQUAL(result->memory[256 + lane], along | (along + 1) << 16);
        CHECK_EQUAL(result->memory[512 + lane], down | (down + 8) << 16);
    }
}

TEST(an_incomplete_warp_is_an_error) {
    for (int is_functional = 0; is_functional < 2; is_functional++) {
        const kernel_result *result = try_kernel(
            (kernel_test){.threads = 48,
                          .is_functional = is_functional,
                          .body = "wmma.load.c.sync.aligned.row.m16n16k16.f16 {r0, r1, r2, r3}, [mem];"});
        CHECK_EQUAL(result->error.status, WF_ILLEGAL_INSTRUCTION);
        CHECK_CONTAINS(result->error.message, "thread (32,0,0): a matrix instruction needs all 32 lanes");
    }
}

TEST(stmatrix_and_movmatrix_undo_what_ldmatrix_does) {
    static uint32_t memory[MEMORY_WORDS];
    for (uint32_t i = 0; i < 128; i++)
        memory[i] = 2 * i | (2 * i + 1) << 16;
    const kernel_result *result = run_in_both_modes((kernel_test){
        .gpu = "h100",
        .input = memory,
        .shared_bytes = 1024,
        .body = "mad.wide.u32 d0, tid, 16, mem; ld.global.v4.b32 {r0, r1, r2, r3}, [d0]; shl.b32 r4, tid, 4;"
                "st.shared.v4.b32 [r4], {r0, r1, r2, r3}; ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 "
                "{r0, r1, r2, r3}, [r4];"
                "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [r4+512], {r0, r1, r2, r3}; "
                "movmatrix.sync.aligned.m8n8.trans.b16 r0, r0;"
                "stmatrix.sync.aligned.m8n8.x1.shared.b16 [r4+512], {r0}; ld.shared.v4.b32 {r0, r1, r2, r3}, "
                "[r4+512];"
                "st.global.v4.b32 [d0+512], {r0, r1, r2, r3};"});
    CHECK(memcmp(&result->memory[128], memory, 512) == 0);
}

static void put_bits(uint32_t *words, unsigned index, unsigned bits, uint32_t value) {
    words[index * bits / 32] |= (value & (UINT32_MAX >> (32 - bits))) << index * bits % 32;
}

/* Rows of A and columns of B are 256 bits apart. */
static void check_packed_wmma(const char *type, const char *shape, const char *product, unsigned bits) {
    static uint32_t memory[MEMORY_WORDS];
    int sums[64] = {0};
    memset(memory, 0, sizeof memory);
    for (unsigned k = 0; k < 128 / bits; k++) {
        for (unsigned i = 0; i < 64; i++) {
            int a = element(0, i / 8, k), b = element(1, k, i % 8);
            put_bits(&memory[i / 8 * 8], k, bits, (uint32_t)a);
            put_bits(&memory[B_AT / 4 + i % 8 * 8], k, bits, (uint32_t)b);
            sums[i] += bits == 4 ? a * b : (strstr(product, "xor") ? a ^ b : a & b) & 1;
        }
    }
    char body[1024];
    snprintf(body, sizeof body,
             "wmma.load.a.sync.aligned.row.%1$s.%2$s {r0}, [mem], %3$u; "
             "wmma.load.b.sync.aligned.col.%1$s.%2$s {r1}, [mem+4096], %3$u;"
             "wmma.mma%4$s.sync.aligned.row.col.%1$s.s32.%2$s.%2$s.s32 {r2, r3}, {r0}, {r1}, {0, 0};"
             "wmma.store.d.sync.aligned.row.%1$s.s32 [mem+12288], {r2, r3};",
             shape, type, 256 / bits, product);
    const kernel_result *result =
        run_in_both_modes((kernel_test){.gpu = "a100", .body = body, .input = memory});
    check_that(memcmp(&result->memory[D_AT / 4], sums, sizeof sums) == 0, __FILE__, __LINE__, "%s%s", type,
               product);
}

TEST(wmma_takes_nibbles_and_single_bits) {
    check_packed_wmma("s4", "m8n8k32", "", 4);
    check_packed_wmma("b1", "m8n8k128", ".xor.popc", 1);
    check_packed_wmma("b1", "m8n8k128", ".and.popc", 1);
}

/* The same element everywhere in A, and another in B. */
TEST(mma_takes_fp8_and_single_bits_and_rounds_fp64_as_asked) {
    static const struct {
        const char *product;
        uint32_t low_word;
    } cases[] = {
        {"mov.b32 r0, 0x3c3c3c3c; mov.b32 r1, 0xc0c0c0c0; "
         "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {r2, r3, r4, r5}, {r0, r0, r0, r0}, {r1, r1}, "
         "{0, 0, 0, 0};",
         0xc2c00000}, /* 32 x 1.5 x -2 */
        {"mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.xor.popc {r2, r3, r4, r5}, {7, 7, 7, 7}, {1, 1}, "
         "{1, 1, 1, 1};",
         8 * 2 + 1},
        {"mov.f64 d0, 1e-30; mov.f64 d1, 1.0; mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64.rp {d2, d3, "
         "d4, d5},"
         "{d0, d0, d0, d0, d0, d0, d0, d0}, {d1, d1, d1, d1}, {d1, d1, d1, d1}; cvt.u32.u64 r5, d5;",
         16},
    };
    for (size_t i = 0; i < WF_COUNT(cases); i++)
        CHECK_EQUAL(run_in_both_modes(
                        (kernel_test){.gpu = "h100",
                                      .body = repeated("", cases[i].product, 1, "st.global.u32 [own], r5;")})
                        ->memory[21],
                    cases[i].low_word);
}

/* Which two of each four columns of a row are stored, as the four bits of its metadata. */
static unsigned kept_of(unsigned row, unsigned chunk) {
    static const unsigned choices[] = {0x4, 0x8, 0x9, 0xc, 0xd, 0xe};
    return choices[(row * 5 + chunk * 7 + row * chunk) % WF_COUNT(choices)];
}

/* Both shapes have four registers of A and of B. The metadata lie as the manual's figures and CUTLASS have
 * them. */
static void check_sparse_mma(const char *type, const char *sum, const char *product, unsigned selector) {
    static uint32_t memory[MEMORY_WORDS];
    unsigned packed = 4 / (unsigned)bytes_of(type), chunks = 4 * packed;
    int sums[16][8] = {{0}};
    memset(memory, 0, sizeof memory);
    for (unsigned i = 0; i < 16 * 2 * chunks; i++) {
        unsigned row = i % 16, stored = i / 16, chunk = stored / 2, word = stored / packed, group = row % 8;
        unsigned k = 4 * chunk + (kept_of(row, chunk) >> stored % 2 * 2 & 3);
        put(memory, A_AT, type,
            ((4 * group + word % 4) * 4 + word / 4 * 2 + row / 8) * packed + stored % packed,
            element(0, row, k));
        uint32_t *metadata = &memory[C_AT / 4 + 4 * group];
        if (packed == 2)
            put_bits(&metadata[2 * selector + chunk / 4], chunk % 4 + row / 8 * 4, 4, kept_of(row, chunk));
        else
            put_bits(&metadata[chunk / 8 * 2 + row / 8], chunk % 8, 4, kept_of(row, chunk));
        for (unsigned column = 0; column < 8; column++) {
            put(memory, B_AT, type,
                ((4 * column + k / packed % 4) * 4 + k / packed / 4) * packed + k % packed,
                element(1, k, column));
            sums[row][column] += element(0, row, k) * element(1, k, column);
        }
    }
    char body[1024];
    snprintf(body, sizeof body,
             "mad.wide.u32 d0, tid, 16, mem; ld.global.v4.b32 {r0, r1, r2, r3}, [d0]; ld.global.v4.b32 {r4, "
             "r5, r6, r7}, [d0+4096];"
             "ld.global.b32 r8, [own+8192]; %s {r0, r1, r2, r3}, {r0, r1, r2, r3}, {r4, r5, r6, r7}, {0, 0, "
             "0, 0}, r8, %u;"
             "st.global.v4.b32 [d0+12288], {r0, r1, r2, r3};",
             product, selector);
    const kernel_result *result =
        run_in_both_modes((kernel_test){.gpu = "a100", .body = body, .input = memory});
    for (unsigned i = 0; i < 128; i++)
        check_element(result, sum, D_AT + 4 * i, sums[i / 16 + i % 4 / 2 * 8][i / 4 % 4 * 2 + i % 2],
                      product);
}

TEST(sparse_mma_places_each_element_by_its_metadata) {
    check_sparse_mma("f16", "f32", "mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", 0);
    check_sparse_mma("bf16", "f32",
                     "mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.bf16.bf16.f32", 1);
    check_sparse_mma("s8", "s32", "mma.sp.sync.aligned.m16n8k64.row.col.s32.s8.s8.s32", 0);
}
