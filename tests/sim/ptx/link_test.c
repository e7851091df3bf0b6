/* Modules that use each other's functions and variables. */
#include "check.h"
#include "warpfit/device.h"

static const char first[] =
    ".weak .global .u32 count = 5;\n"
    ".extern .global .u32 step;\n"
    ".global .u32 own = 100;\n"
    ".extern .func bump(.reg .u64 at);\n"
    ".weak .func (.reg .u32 x) version() { mov.u32 x, 1; }\n"
    ".visible .entry run(.param .u64 results) { .reg .u64 at; .reg .u32 r<4>;\n"
    "ld.param.u64 at, [results]; call bump, (at); ld.global.u32 r0, [count]; ld.global.u32 r1, [step];\n"
    "ld.global.u32 r2, [own]; call (r3), version; st.global.v4.u32 [at], {r0, r1, r2, r3}; }\n";
static const char second[] = ".weak .global .u32 count = 5;\n"
                             ".visible .global .u32 step = 3;\n"
                             ".global .u32 own = 200;\n"
                             ".visible .func (.reg .u32 x) version() { mov.u32 x, 2; }\n"
                             ".visible .func bump(.reg .u64 at) { .reg .u32 x; ld.global.u32 x, [step]; "
                             "red.global.add.u32 [count], x;\n"
                             "ld.global.u32 x, [own]; st.global.u32 [at+16], x; }\n";

static bool run_linked(const char *const texts[2], bool has_memory, uint32_t results[5], wf_error *error) {
    wf_config config = gpu_with("v100", "");
    wf_program *program = wf_program_link(texts, 2, "linked.ptx", WF_LANES_FASTEST, error);
    wf_device *device = wf_device_create(&config.params, error);
    uint64_t address = 0;
    wf_launch launch = {
        .grid = {1, 1, 1}, .block = {1, 1, 1}, .arguments = (const void *[]){&address}, .argument_count = 1};
    bool ok = program && device && (launch.kernel = wf_program_kernel(program, "run", error)) &&
              (launch.module = wf_device_load(device, program, error)) &&
              (!has_memory || wf_device_allocate(device, 20, &address, error)) &&
              wf_device_launch(device, &launch, NULL, error) &&
              wf_device_read(device, address, results, 20, error);
    if (launch.kernel)
        CHECK_CONTAINS(wf_kernel_line(launch.kernel, 6).text, ".entry run");
    wf_device_free(device);
    wf_program_free(program);
    return ok;
}

TEST(shared_names_are_one_object_and_private_ones_are_not) {
    const char *const orders[] = {first, second, first};
    for (size_t i = 0; i < 2; i++) {
        uint32_t results[5] = {0};
        wf_error error;
        REQUIRE_OK(run_linked(&orders[i], true, results, &error), error);
        CHECK(results[0] == 8 && results[1] == 3 && results[2] == 100 && results[3] == 2 &&
              results[4] == 200);
    }
}

/* The kernel's module has nine lines, the last of them empty. */
TEST(lines_are_counted_from_the_kernel_s_own_module_on) {
    const char *const orders[] = {first, second, first};
    for (size_t i = 0; i < 2; i++) {
        wf_error error;
        CHECK(!run_linked(&orders[i], false, (uint32_t[5]){0}, &error));
        CHECK_CONTAINS(error.message, "linked.ptx:15: kernel run");
    }
}
