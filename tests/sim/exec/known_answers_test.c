/* Answers worked out from the PTX manual, on both builds of the lane library. */
#include "kernel.h"

typedef struct {
    const char *ptx; /* leaves its result in r0, or in d0 if the answer needs it */
    uint64_t answer;
} known;

static void check_all(const known *cases, size_t count) {
    for (size_t i = 0; i < 2 * count; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "mov.b32 r0, 0; mov.b64 d0, 0; %s; cvt.u64.u32 d1, r0; or.b64 d0, d0, d1; st.global.u64 "
                 "[mem], d0;",
                 cases[i / 2].ptx);
        const kernel_result *result = run_kernel((kernel_test){
            .body = body, .gpu = "h100", .lanes = i % 2 ? WF_LANES_PORTABLE : WF_LANES_FASTEST});
        check_equal((uint64_t)result->memory[1] << 32 | result->memory[0], cases[i / 2].answer,
                    cases[i / 2].ptx, __FILE__, __LINE__);
    }
}

TEST(integer_arithmetic) {
    static const known cases[] = {
        {"mad.hi.u32 r0, 0xffffffff, 0xffffffff, 1", 0xffffffff},
        {"mul.hi.s32 r0, -2, 0x40000000", 0xffffffff},
        {"mul.hi.u64 d0, 0xffffffffffffffff, 0xffffffffffffffff", 0xfffffffffffffffe},
        {"mul.wide.s32 d0, -3, 0x7fffffff", 0xfffffffe80000003},
        {"mul.wide.s16 r0, -2, 0x7fff", 0xffff0002},
        {"mul24.lo.s32 r0, 0xffffff, 5", 0xfffffffb},
        {"add.sat.s32 r0, 0x7fffffff, 1", 0x7fffffff},
        {"div.s32 r0, -7, 2", 0xfffffffd},
        {"rem.s32 r0, -7, 2", 0xffffffff},
        {"div.s64 d0, 0x8000000000000000, -1", 0x8000000000000000},
        {"div.u32 r0, 0xffffffff, 2", 0x7fffffff},
        {"abs.s32 r0, 0x80000000", 0x80000000},
        {"min.s16 h0, 0x8000, 1; cvt.u32.u16 r0, h0", 0x8000},
        {"add.u16 h0, 0xffff, 2; cvt.u32.u16 r0, h0", 1},
        {"sad.s32 r0, -3, 4, 10", 17},
        {"add.cc.u32 r1, 0xffffffff, 1; addc.cc.u32 r2, 0xffffffff, 0; addc.u32 r0, 5, 0", 6},
        {"sub.cc.u64 d2, 0, 1; subc.u64 d0, 7, 2", 4},
        {"mad.lo.cc.u32 r1, 0xffffffff, 0xffffffff, 0xffffffff; madc.hi.u32 r0, 0xffffffff, 0xffffffff, 0",
         0xffffffff},
        {"dp4a.s32.u32 r0, 0xff02ff01, 0x800310ff, 1000", 1000 + 255 - 16 + 6 - 128},
        {"dp2a.hi.u32.s32 r0, 0x00020003, 0xff050000, 0", 13},
        {"vabsdiff4.u32.u32.u32.add r0, 0x01ff0010, 0x03000008, 1", 266},
        {"vabsdiff2.u32.u32.u32.add r0, 0x0001ffff, 0x00050000, 1", 65540},
        {"add.s16x2 r0, 0x7fffffff, 0x00010002", 0x80000001},
        {"min.u16x2 r0, 0x8000ffff, 0xffff0002", 0x80000002},
        {"max.s16x2 r0, 0x8000ffff, 0xffff0002", 0xffff0002},
        {"min.s16x2 r0, 0x0003ffff, 0x00030002", 0x0003ffff},
        {"min.relu.s16x2 r0, 0x0003ffff, 0x00070002", 0x00030000},
    };
    check_all(cases, WF_COUNT(cases));
}

TEST(bits_and_shifts) {
    static const known cases[] = {
        {"shf.l.wrap.b32 r0, 0x01234567, 0x89abcdef, 40", 0xabcdef01},
        {"shf.r.clamp.b32 r0, 0x01234567, 0x89abcdef, 40", 0x89abcdef},
        {"shf.r.wrap.b32 r0, 0x01234567, 0x89abcdef, 32", 0x01234567},
        {"bfe.u32 r0, 0xffffffff, 32, 8", 0},
        {"bfe.s32 r0, 0xffffffff, 32, 8", 0xffffffff},
        {"bfe.s32 r0, 0x00000f00, 8, 4", 0xffffffff},
        {"bfe.s32 r0, 0xffffffff, 4, 0", 0},
        {"bfi.b32 r0, 0xff, 0x11111111, 28, 8", 0xf1111111},
        {"shl.b32 r0, 1, 32", 0},
        {"shr.s32 r0, 0x80000000, 99", 0xffffffff},
        {"clz.b32 r0, 0", 32},
        {"bfind.s32 r0, -2", 0},
        {"bfind.shiftamt.u32 r0, 0", 0xffffffff},
        {"brev.b32 r0, 0x00000003", 0xc0000000},
        {"popc.b64 r0, 0xff000000000000f0", 12},
        {"prmt.b32 r0, 0x03020180, 0x07060504, 0x8741", 0xff070401},
        {"prmt.b32.b4e r0, 0x03020100, 0x07060504, 1", 0x06070001},
        {"bmsk.wrap.b32 r0, 30, 4", 0xc0000000},
        {"szext.clamp.s32 r0, 0x1f0, 8", 0xfffffff0},
        {"fns.b32 r0, 0xaaaaaaaa, 3, -2", 1},
        {"mov.b16 h1, 0x1234; mov.b16 h0, {h1, 0x56}; cvt.u32.u16 r0, h0", 0x5634},
        {"lop3.b32 r0, 0xf0, 0xcc, 0xaa, 0x96", 0x96},
        {"mov.b64 {r1, r2}, 0x1122334455667788; mov.b64 d0, {r2, r1}", 0x5566778811223344},
        {"mov.b64 {h0, h1, h2, h3}, 0x1122334455667788; mov.b32 r0, {h3, h0}", 0x77881122},
    };
    check_all(cases, WF_COUNT(cases));
}

TEST(floating_point_modes) {
    static const known cases[] = {
        {"add.rn.f32 r0, 0f3F800000, 0f33800000", 0x3f800000}, /* 1 + 2^-24 is a tie */
        {"add.rp.f32 r0, 0f3F800000, 0f33800000", 0x3f800001},
        {"sub.rm.f32 r0, 1.0, 1.0", 0x80000000},
        {"div.rz.f32 r0, 1.0, 3.0", 0x3eaaaaaa},
        {"div.rn.f64 d0, 1.0, 3.0", 0x3fd5555555555555},
        {"fma.rn.f32 r0, 0f3F800001, 0f3F800001, 0fBF800002", 0x28800000}, /* 2^-46 survives only if fused */
        {"mul.ftz.f32 r0, 0f80800000, 0.5", 0x80000000},
        {"mul.f32 r0, 0f00800000, 0.5", 0x00400000},
        {"add.sat.f32 r0, 0f7FC00000, 1.0", 0},
        {"add.sat.f32 r0, 0.75, 0.75", 0x3f800000},
        {"sqrt.rn.f32 r0, -1.0", 0x7fffffff},
        {"min.f32 r0, 0f7FC00000, 2.0", 0x40000000},
        {"min.f32 r0, 0f00000000, 0f80000000", 0x80000000},
        {"ex2.approx.f32 r0, 3.0", 0x41000000},
        {"setp.ltu.f32 p0, 0f7FC00000, 0.0; selp.u32 r0, 1, 2, p0", 1},
        {"setp.ne.f32 p0, 0f7FC00000, 0.0; selp.u32 r0, 1, 2, p0", 2},
        {"setp.eq.u32 p1, 0, 0; set.gt.and.f32.s32 r0, 1, -1, p1", 0x3f800000},
        {"testp.subnormal.f32 p0, 0f00000001; selp.u32 r0, 1, 2, p0", 1},
        {"set.lt.f16x2.f16x2 r0, 0x3c004000, 0x40003c00", 0x3c000000},
        {"setp.gtu.f16x2 p0|p1, 0x7e003c00, 0x00004000; selp.u32 r1, 1, 0, p0; selp.u32 r0, 2, r1, p1", 2},
        {"slct.u32.f32 r0, 5, 6, 0f80000000", 5},
    };
    check_all(cases, WF_COUNT(cases));
}

TEST(conversions) {
    static const known cases[] = {
        {"cvt.rn.satfinite.e4m3x2.f32 h0, -1000.0, 1.1875; cvt.u32.u16 r0, h0", 0xfe3a}, /* -448, and a tie */
        {"cvt.rn.satfinite.relu.e5m2x2.f16x2 h0, 0x7c00bc00; cvt.u32.u16 r0, h0", 0x7b00},
        {"cvt.rn.f16x2.e4m3x2 r0, 0x017e", 0x18005f00}, /* 2^-9 and 448 */
        {"cvt.rn.f16x2.e5m2x2 r0, 0xfc01", 0xfc000100},
        {"cvt.rni.s32.f32 r0, 2.5", 2},
        {"cvt.rmi.s32.f32 r0, -2.1", 0xfffffffd},
        {"cvt.rpi.f32.f32 r0, -0.5", 0x80000000},
        {"cvt.rzi.s32.f32 r0, 1e20", 0x7fffffff},
        {"cvt.rzi.u32.f32 r0, -1.0", 0},
        {"cvt.rzi.s32.f32 r0, 0f7FC00000", 0},
        {"cvt.rz.f32.u32 r0, 0xffffffff", 0x4f7fffff},
        {"cvt.rn.f32.u64 r0, 0xffffffffffffffff", 0x5f800000},
        {"cvt.rm.f32.f64 r0, 0dBFF0000000000001", 0xbf800001},
        {"cvt.sat.u8.s32 r0, 300", 255},
        {"cvt.sat.s8.u32 r0, 0xffffffff", 127},
        {"cvt.s32.s8 r0, 0x80", 0xffffff80},
        {"mov.b64 d2, 0x1ffffffff; cvt.s64.s32 d0, d2", 0xffffffffffffffff},
    };
    check_all(cases, WF_COUNT(cases));
}
