/* What `warpfit measure` assumes of NVIDIA's driver, checked against the toolkit. */
#include "toolkit.h"
#include "ubench/benchmark.h"
#include "warpfit/driver.h"
#include "warpfit/elf_file.h"

#include <stdio.h>

TEST(our_prototypes_and_constants_are_those_of_cuda_h) {
    require_nvcc();
    put_file("prototypes.c",
             "#include <cuda.h>\n"
             "#define FUNCTION(name, parameters) "
             "_Static_assert(__builtin_types_compatible_p(__typeof__(name), CUresult parameters), #name);\n"
             "#define CONSTANT(name, value) _Static_assert(name == value, #name);\n"
             "#include \"warpfit/driver.def\"\n");
    MUST_RUN("nvcc -c prototypes.c -I '%s/sim/cuda/include'", SOURCE_DIR);
}

static unsigned architecture;

static bool assemble(target *self, const char *ptx, const char *kernel, wf_error *error) {
    (void)error;
    static unsigned char cubin[1 << 20];
    put_file("benchmark.ptx", ptx);
    MUST_RUN("ptxas -arch=sm_%u benchmark.ptx -o benchmark.cubin", architecture);
    FILE *in = fopen("benchmark.cubin", "rb");
    REQUIRE(in);
    wf_bytes file = {cubin, fread(cubin, 1, sizeof cubin, in)};
    fclose(in);
    wf_elf_section code;
    REQUIRE(wf_elf_find_section(file, ".text.", kernel, &code));
    self->code_bytes = code.contents.count;
    return true;
}

static bool stop(target *self, uint64_t bytes, uint64_t *address, wf_error *error) {
    (void)self, (void)bytes;
    *address = 0;
    return wf_fail(error, WF_UNSUPPORTED, "the kernel was accepted");
}

/* The icache benchmark refuses a kernel whose machine code is not of the size that it asked for. */
TEST(every_benchmark_assembles_and_code_keeps_its_size) {
    require_nvcc();
    static const unsigned architectures[] = {75, 90, 120};
    bool knows_120 = shell("ptxas --help | grep -q sm_120").status == 0;
    target where = {
        .sm_count = 1, .instruction_bytes = CUBIN_INSTRUCTION_BYTES, .load = assemble, .allocate = stop};
    wf_error error;
    double unused = 0;
    for (size_t i = 0; i < WF_COUNT(architectures) - !knows_120; i++) {
        architecture = architectures[i];
        for (const benchmark *const *next = all_benchmarks; *next; next++) {
            bench_point point = benchmark_defaults(*next);
            point.values[0] = WF_KIB(32);
            CHECK(!benchmark_run(*next, &where, &point, &unused, &error));
            CHECK_CONTAINS(error.message, "the kernel was accepted");
        }
        CHECK(!observe_clock(&where, &unused, &error));
        CHECK_CONTAINS(error.message, "the kernel was accepted");
    }
}
