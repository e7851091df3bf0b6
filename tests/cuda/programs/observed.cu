/* Kernels whose addresses and stalls can be worked out by hand. */
#include <cuda_runtime.h>
#include <mma.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 32, ROW_HALVES = 64 };

__global__ void strided(int *data) {
    data[3 * threadIdx.x + 1000] = data[5 * threadIdx.x] + 0x70 + threadIdx.x;
}

__global__ void loads_a_tile(const half *matrix, float *out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> tile;
    load_matrix_sync(tile, matrix + 16, ROW_HALVES);
    out[threadIdx.x] = tile.x[0];
}

__global__ void fetches(cudaTextureObject_t texture, int *out) {
    out[threadIdx.x + 1000] = tex1Dfetch<int>(texture, 2 * threadIdx.x);
}

template <int padding> __global__ void sums_rows(int *data) {
    __shared__ int tile[SIDE][SIDE + padding];
    tile[threadIdx.y][threadIdx.x] = threadIdx.x;
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < SIDE; i++)
        sum += ((volatile int *)tile[threadIdx.x])[i];
    data[threadIdx.y * SIDE + threadIdx.x] = sum;
}

__device__ int load_through_l1(const int *from) {
    int value;
    asm volatile("ld.global.ca.u32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
    return value;
}

/* Block 1 has the message's old value in L1 when block 0 writes the new one. */
__global__ void passes_a_message(int *data, bool fences_widely) {
    volatile int *ready = data + 64, *sent = data + 128;
    if (blockIdx.x == 0) {
        while (!*ready)
            continue;
        data[0] = 42;
        __threadfence();
        *sent = 1;
        return;
    }
    *ready = load_through_l1(data) + 1;
    while (!*sent)
        continue;
    if (fences_widely)
        __threadfence();
    else
        __threadfence_block();
    data[256] = load_through_l1(data);
}

__global__ void deadlocks() {
    if (threadIdx.x < 32)
        asm volatile("bar.sync 1, 64;");
    else
        asm volatile("bar.sync 2, 64;");
}

__global__ void never_ends(volatile int *data) {
    while (!*data)
        continue;
}

static cudaTextureObject_t texture_of(int *data) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {data, cudaCreateChannelDesc<int>(), 1024};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, NULL);
    return texture;
}

int main(int, char **argv) {
    int *data;
    cudaMalloc(&data, 1 << 16);
    cudaMemset(data, 0, 1 << 16);
    printf("%llu\n", (unsigned long long)data);
    fflush(stdout);
    auto is = [&](const char *name) { return strcmp(argv[1], name) == 0; };
    if (is("addresses")) {
        strided<<<2, 32>>>(data);
        loads_a_tile<<<1, 32>>>((half *)data, (float *)data + 4096);
        fetches<<<1, 32>>>(texture_of(data), data);
    }
    if (is("conflicts") || is("padded"))
        (is("padded") ? sums_rows<1> : sums_rows<0>)<<<80, dim3(SIDE, SIDE)>>>(data);
    if (is("narrow") || is("wide"))
        passes_a_message<<<2, 1>>>(data, is("wide"));
    if (is("deadlock"))
        deadlocks<<<1, 64>>>();
    if (is("endless"))
        never_ends<<<1, 1>>>(data);
    return cudaDeviceSynchronize() != cudaSuccess;
}
