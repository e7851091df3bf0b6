#include "workloads.h"

#include "warpfit/embedded.h"

#include <stdlib.h>

extern const wf_embedded_file workload_kernels[];

/* The kernels take two input arrays, an output and a size. The inputs are small whole numbers, so sums are
 * exact. */
typedef struct {
    const char *name;
    size_t elements;
    uint32_t size;
    wf_dim3 grid, block;
    float (*expected)(const float *a, const float *b, uint32_t size, size_t index);
    uint32_t more_launches;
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
    bool ok = (launch.kernel = wf_program_kernel(program, posed->name, error)) &&
              (launch.module = wf_device_load(device, program, error));
    wf_counters own;
    *counters = (wf_counters){0};
    for (uint32_t i = 0; ok && i <= posed->more_launches; i++)
        if ((ok = wf_device_launch(device, &launch, &own, error)))
            wf_counters_add(counters, &own);
    return ok && wf_device_read(device, addresses[2], arrays + 2 * posed->elements, bytes, error);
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

static float gathered_at(const float *a, const float *b, uint32_t size, size_t index) {
    return sum_at(a, b, size, (uint32_t)index * 2654435761U % size);
}

static float tensor_sum_at(const float *a, const float *b, uint32_t size, size_t index) {
    (void)size;
    return 64 * 16 * a[index / 32 * 32] * b[index / 32 * 32];
}

bool vector_add(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters,
                wf_error *error) {
    problem posed = {"vector_add", elements, elements, {(uint32_t)wf_divide_up(elements, 256), 1, 1},
                     {256, 1, 1},  sum_at,   0};
    return solve(device, &posed, lanes, counters, error);
}

bool matrix_product(wf_device *device, uint32_t side, wf_lanes lanes, wf_counters *counters,
                    wf_error *error) {
    problem posed = {"matrix_product", (size_t)side * side, side, {side / 16, side / 16, 1},
                     {16, 16, 1},      product_at,          0};
    return solve(device, &posed, lanes, counters, error);
}

bool gather(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters, wf_error *error) {
    problem posed = {"gather", elements, elements, {elements / 256, 1, 1}, {256, 1, 1}, gathered_at, 0};
    return solve(device, &posed, lanes, counters, error);
}

bool tensor_sums(wf_device *device, uint32_t elements, wf_lanes lanes, wf_counters *counters,
                 wf_error *error) {
    problem posed = {"tensor_sums", elements,      elements, {elements / 256, 1, 1},
                     {256, 1, 1},   tensor_sum_at, 0};
    return solve(device, &posed, lanes, counters, error);
}

bool one_warp_launches(wf_device *device, uint32_t launches, wf_lanes lanes, wf_counters *counters,
                       wf_error *error) {
    problem posed = {"vector_add", 32, 32, {1, 1, 1}, {32, 1, 1}, sum_at, launches - 1};
    return solve(device, &posed, lanes, counters, error);
}
