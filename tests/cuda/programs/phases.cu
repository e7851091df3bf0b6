/* Kernels whose events are easy to count, for the tests of power. */
#include <cuda_runtime.h>
#include <string.h>

enum { BLOCKS = 8, THREADS = 256, ROUNDS = 100, WORDS = 1 << 21 };

__constant__ int table[64];

__global__ void uses_shared(int *out) {
    volatile __shared__ int words[THREADS];
    for (int i = 0; i < ROUNDS; i++)
        words[threadIdx.x] = i;
    out[threadIdx.x] = 1;
}

__global__ void uses_constants(int *out, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; i++)
        sum += table[(sum + i) % 64];
    out[threadIdx.x] = sum;
}

__global__ void computes_then_reads(int *data) {
    float value = threadIdx.x;
#pragma unroll 256
    for (int i = 0; i < 16384; i++)
        value = value * 0.5F + 1;
    int sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < WORDS; i += BLOCKS * THREADS)
        sum += data[i];
    data[threadIdx.x] = sum + (int)value;
}

int main(int argc, char **argv) {
    int *data;
    cudaStream_t streams[2] = {0, 0};
    cudaMalloc(&data, WORDS * sizeof *data);
    for (int i = 0; i < 2 && argc > 1 && strcmp(argv[1], "overlapping") == 0; i++)
        cudaStreamCreate(&streams[i]);
    if (argc > 1 && strcmp(argv[1], "phases") == 0) {
        computes_then_reads<<<BLOCKS, THREADS>>>(data);
    } else {
        uses_shared<<<BLOCKS, THREADS, 0, streams[0]>>>(data);
        uses_constants<<<BLOCKS, THREADS, 0, streams[1]>>>(data, ROUNDS);
    }
    return cudaDeviceSynchronize();
}
