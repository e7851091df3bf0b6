#include "workloads.h"

#include "warpfit/embedded.h"

#include <stdlib.h>

extern const wf_embedded_file workload_kernels[];

/* Both kernels take two input arrays, an output and a size. The inputs are small whole numbers, so sums are
 * exact. */
typedef struct {
    const char *name;
    size_t elements;
    uint32_t size;
    wf_dim3 grid, block;
    float (*expected)(const float *a, const float *b, uint32_t size, size_t index);
} problem;

static bool run_on(wf_device *device, const problem *posed, const wf_program *program, float *arrays,
                   wf_counters *counters, wf_error *error) {
    size_t bytes = posed->elements * sizeof *arrays;
    uint64_t addresses[3] = {0};
    const void *arguments[] = {&addresses[0], &addresses[1], &addresses[2], &posed->size};
    wf_launch launch = {.grid = posed->grid,
                        .block = posed->block,
                        .arguments = arguments,
                        .argument_count = WF_COUNT(arguments)};
    for (size_t i = 0; i < 3; i++)
        if (!wf_device_allocate(device, bytes, &addresses[i], error) ||
            (i < 2 && !wf_device_write(device, addresses[i], arrays + i * posed->elements, bytes, error)))
            return false;
    return (launch.kernel = wf_program_kernel(program, posed->name, error)) &&
           (launch.module = wf_device_load(device, program, error)) &&
           wf_device_launch(device, &launch, counters, error) &&
           wf_device_read(device, addresses[2], arrays + 2 * posed->elements, bytes, error);
}

static bool solve(wf_device *device, const problem *posed, wf_lanes lanes, wf_counters *counters,
                  wf_error *error) {
    float *a = calloc(3 * posed->elements, sizeof *a);
    if (!a)
        return wf_fail_memory(error);
    float *b = a + posed->elements, *result = b + posed->elements;
    for (size_t i = 0; i < posed->elements; i++) {
        a[i] = (float)(i % 13) - 6;
        b[i] = (float)(i % 29) - 14;
    }
    wf_program *program =
        wf_program_parse(wf_embedded_find(workload_kernels, posed->name), posed->name, lanes, error);
    bool ok = program && run_on(device, posed, program, a, counters, error);
    for (size_t i = 0; ok && i < posed->elements; i++)
        ok = result[i] == posed->expected(a, b, posed->size, i) ||
             wf_fail(error, WF_WRONG_RESULT, "%s: element %zu is wrong", posed->name, i);
    wf_program_free(program);
    free(a);
    return ok;
}

static float sum_at(const float *a, const float *b, uint32_t size, size_t index) {
    (void)size;
    return a[index] + b[index];
}

static float product_at(const float *a, const float *b, uint32_t side, size_t index) {
    float total = 0;
    for (size_t k = 0; k < side; k++)
        total += a[index / side * side + k] * b[k * side + index % side];
    return total;
}

bool vector_add(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters,
                wf_error *error) {
    problem posed = {"vector_add", elements, elements, {(uint32_t)wf_divide_up(elements, 256), 1, 1},
                     {256, 1, 1},  sum_at};
    return solve(device, &posed, lanes, counters, error);
}

bool matrix_product(wf_device *device, uint32_t side, wf_lanes lanes, wf_counters *counters,
                    wf_error *error) {
    problem posed = {"matrix_product",          (size_t)side * side, side,
                     {side / 16, side / 16, 1}, {16, 16, 1},         product_at};
    return solve(device, &posed, lanes, counters, error);
}
