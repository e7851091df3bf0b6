#include "kernel.h"

#include "warpfit/embedded.h"

#include <gsl/gsl_rng.h>
#include <stdlib.h>
#include <string.h>

extern const wf_embedded_file workload_kernels[];

static const char *refusal_of(const char *body) {
    const kernel_result *result = try_kernel((kernel_test){.body = body});
    CHECK(!result->ok);
    return result->error.message;
}

TEST(debug_and_tuning_directives_change_nothing) {
    const kernel_result *result =
        run_kernel((kernel_test){.prelude = ".file 1 \"a.cu\"\n.section .debug_str { $L__name: .b8 95, 0 }",
                                 .attributes = ".maxnreg 32 .reqntid 32, 1, 1 .minnctapersm 2",
                                 .body = ".loc 1 7 3, function_name $L__name, inlined_at 1 9 5\n/* "
                                         "a\ncomment */ st.global.u32 [own], tid; // another"});
    CHECK_EQUAL(result->memory[31], 31);
}

TEST(a_required_block_shape_is_enforced) {
    const kernel_result *result = try_kernel((kernel_test){.attributes = ".reqntid 64", .body = ""});
    CHECK_EQUAL(result->error.status, WF_BAD_SHAPE);
    CHECK_CONTAINS(result->error.message, "the block is (32,1,1), but .reqntid asks for (64,1,1)");
}

TEST(an_unsupported_instruction_fails_only_its_own_kernel) {
    const char *other = ".entry other() { wgmma.fence.sync.aligned; }";
    CHECK(try_kernel((kernel_test){.prelude = other, .body = ""})->ok);
    CHECK_CONTAINS(refusal_of("\nwgmma.fence.sync.aligned;"),
                   "test.ptx:11: kernel test: wgmma.fence.sync.aligned is not supported");
}

TEST(a_mistake_gets_its_line_and_cause) {
    CHECK_CONTAINS(refusal_of("add.u32 r0, r1;"),
                   "test.ptx:10: kernel test: add.u32 takes 3 operands, not 2");
    CHECK_CONTAINS(refusal_of("add.u32 r0, r1, r99;"), "\"r99\" is neither declared");
    CHECK_CONTAINS(refusal_of("add.u64 d0, d1, r1;"), "register r1 has the wrong size for add.u64");
    CHECK_CONTAINS(refusal_of("bra NOWHERE;"), "\"NOWHERE\" is not a label");
    CHECK_CONTAINS(refusal_of("add.u32 r0, r1, 1O;"), "test.ptx:10: expected a number, not \"1O\"");
    CHECK_CONTAINS(refusal_of("add.u32 r0, r1, r2"), "test.ptx:11: expected \";\", not \"ret\"");
}

TEST(braces_give_registers_and_labels_a_scope) {
    const kernel_result *result = run_kernel((kernel_test){
        .body = "mov.u32 r0, 5;"
                "{ .reg.u32 r0; mov.u32 r0, 7; bra SKIP; mov.u32 r0, 0; SKIP: mov.u32 r1, r0; }"
                "{ bra SKIP; mov.u32 r1, 0; SKIP: mad.lo.u32 r2, r0, 10, r1; } st.global.u32 [own], r2;"});
    CHECK_EQUAL(result->memory[0], 57);
}

TEST(variables_start_with_their_values) {
    const kernel_result *result =
        run_kernel((kernel_test){.prelude = ".const .u32 table[] = {3, -1, 0x10}; .global .f32 half = 0.5; "
                                            ".global .u64 pointer = generic(table)+8;",
                                 .body = "ld.const.u32 r0, [table+4]; ld.global.b32 r1, [half]; "
                                         "ld.global.u64 d0, [pointer]; ld.u32 r2, [d0];"
                                         "st.global.v4.u32 [mem], {r0, r1, r2, 9};"});
    CHECK_EQUAL(result->memory[0], 0xffffffff);
    CHECK_EQUAL(result->memory[1], 0x3f000000);
    CHECK_EQUAL(result->memory[2], 16);
}

TEST(damaged_text_is_refused_with_a_place_or_decoded) {
    const char *whole = wf_embedded_find(workload_kernels, "matrix_product");
    size_t length = strlen(whole), refused = 0;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (unsigned trial = 0; trial < 3000; trial++) {
        char *text = strdup(whole);
        REQUIRE(text);
        for (unsigned edit = 0; edit <= trial % 3; edit++)
            text[gsl_rng_uniform_int(random, length)] = whole[gsl_rng_uniform_int(random, length + 1)];
        wf_error error;
        wf_program *program = wf_program_parse(text, "damaged", WF_LANES_FASTEST, &error);
        if (!program || !wf_program_kernel(program, "matrix_product", &error)) {
            CHECK_CONTAINS(error.message, "damaged");
            refused++;
        }
        wf_program_free(program);
        free(text);
    }
    gsl_rng_free(random);
    CHECK(refused > 1000);
}
