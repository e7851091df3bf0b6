/* What nvcc makes of C++ that needs more than plain arithmetic. The host's results are the expected ones. */
#include "cases.h"

#include <alloca.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <stdarg.h>

template <class T> T *managed(T value) {
    T *address;
    OK(cudaMallocManaged(&address, sizeof value));
    return &(*address = value);
}

__host__ __device__ unsigned __int128 wide_digest(unsigned long long seed) {
    unsigned __int128 digest = 0, a = seed;
    for (int i = 0; i < 100; i++) {
        a = a * 0x9e3779b97f4a7c15ULL + 1;
        unsigned __int128 b = (a * a >> i) | 1;
        digest += a / b + 3 * (a % b) + (unsigned __int128)((__int128)a / (__int128)b);
    }
    return digest;
}

__global__ void divide_widely(unsigned __int128 *value) {
    *value = wide_digest((unsigned long long)*value);
}

CASE(integers_of_128_bits_divide) {
    unsigned __int128 *value = managed<unsigned __int128>(12345);
    divide_widely<<<1, 1>>>(value);
    OK(cudaDeviceSynchronize());
    EXPECT(*value == wide_digest(12345));
}

__device__ __noinline__ double weigh(int pairs, ...) {
    va_list rest;
    va_start(rest, pairs);
    double sum = 0, *terms = (double *)alloca(pairs * sizeof(double));
    for (int i = 0; i < pairs; i++) {
        int factor = va_arg(rest, int);
        terms[i] = factor * va_arg(rest, double);
    }
    va_end(rest);
    while (pairs--)
        sum += terms[pairs];
    return sum;
}

__global__ void call_with_many(double *value) {
    *value = weigh((int)*value, 2, 0.25, 3, 100.0) + weigh(1, 7, 1000.0);
}

CASE(a_variadic_function_uses_alloca) {
    double *value = managed(2.0);
    call_with_many<<<1, 1>>>(value);
    OK(cudaDeviceSynchronize());
    EXPECT_EQUAL(*value, 7300.5);
}

__device__ __noinline__ int depth_of(int levels) {
    volatile int one = 1;
    return levels ? depth_of(levels - 1) + one : 0;
}

__global__ void recurse(int *levels) {
    *levels = depth_of(*levels);
}

CASE(the_stack_has_the_size_that_was_set) {
    int *levels = managed(5000);
    EXPECT_EQUAL(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 20), cudaErrorInvalidValue);
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 256 << 10));
    recurse<<<1, 1>>>(levels);
    OK(cudaDeviceSynchronize());
    EXPECT_EQUAL(*levels, 5000);
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 1 << 10));
    recurse<<<1, 1>>>(levels);
    EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

__global__ void sum_in_tiles(int *total) {
    __shared__ volatile int own[256];
    own[threadIdx.x] = threadIdx.x;
    auto tile = cooperative_groups::tiled_partition<128>(cooperative_groups::this_thread_block());
    int sum = cooperative_groups::reduce(tile, 1, cooperative_groups::plus<int>());
    atomicAdd(total, sum + own[threadIdx.x]);
}

CASE(a_tile_spans_warps_and_leaves_shared_memory_alone) {
    int *total = managed(0);
    sum_in_tiles<<<3, 256>>>(total);
    OK(cudaDeviceSynchronize());
    EXPECT_EQUAL(*total, 3 * (256 * 128 + 255 * 128));
}
