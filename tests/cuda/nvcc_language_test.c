#include "toolkit.h"

BOTH_MODES_CASE(language, integers_of_128_bits_divide)
BOTH_MODES_CASE(language, a_variadic_function_uses_alloca)
BOTH_MODES_CASE(language, the_stack_has_the_size_that_was_set)

/* From sm_80 on, a tile's scratch is in the shared memory that the system reserves. */
TEST(a_tile_spans_warps_and_leaves_shared_memory_alone) {
    require_nvcc();
    MUST_RUN("nvcc --cudart=shared -arch=sm_80 '" OWN_PROGRAMS
             "/language.cu' -o ampere && warpfit run --config a100 ./ampere %s",
             __func__);
}

TEST(separately_compiled_files_share_functions_variables_and_classes) {
    require_nvcc();
    put_file("shared.h", "inline __device__ int count;\n"
                         "extern __constant__ int step;\n"
                         "struct shape { __device__ virtual int sides() const; };\n"
                         "__device__ const shape *bump();\n");
    put_file("other.cu", "#include \"shared.h\"\n"
                         "__constant__ int step = 10;\n"
                         "static __device__ int own = 100;\n"
                         "__device__ int shape::sides() const { return 3000; }\n"
                         "__device__ const shape *bump() { count += own++; return new shape; }\n");
    put_file("main.cu",
             "#include \"shared.h\"\n#include <stdio.h>\n"
             "static __device__ int own = 1;\n"
             "__global__ void run() { int sides = bump()->sides(); count += sides + step + own++; }\n"
             "int main() { int got = 20; cudaMemcpyToSymbol(step, &got, 4); run<<<1, 1>>>();\n"
             "cudaMemcpyFromSymbol(&got, count, 4); printf(\"count %d\\n\", got); }\n");
    CHECK_CONTAINS(
        MUST_RUN(NVCC
                 " -std=c++17 -rdc=true main.cu other.cu -o linked && warpfit run --config v100 ./linked")
            .out,
        "count 3121\n");
}
