// Self-checking workloads for comparing simulators: `kinds gather|tensor|launches SIZE`.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mma.h>
#include <vector>

template <class T> static T *on_device(const std::vector<T> &values) {
    T *copy = nullptr;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

template <class T> static bool holds(const T *device, const std::vector<T> &expected) {
    std::vector<T> found(expected.size());
    return cudaMemcpy(found.data(), device, found.size() * sizeof(T), cudaMemcpyDeviceToHost) ==
               cudaSuccess &&
           found == expected;
}

enum { BLOCK_THREADS = 256, HOPS = 4, TILE = 16 };

__global__ void gather(const unsigned *next, unsigned *ends) {
    unsigned start = blockIdx.x * blockDim.x + threadIdx.x, at = start;
    for (int hop = 0; hop < HOPS; hop++)
        at = next[at];
    ends[start] = at;
}

static bool run_gather(unsigned blocks) {
    std::vector<unsigned> next(blocks * BLOCK_THREADS), ends(next.size());
    for (unsigned i = 0; i < next.size(); i++)
        next[i] = (i * 2654435761U >> 7) % next.size();
    unsigned *device_ends = on_device(ends);
    gather<<<blocks, BLOCK_THREADS>>>(on_device(next), device_ends);
    for (unsigned i = 0; i < next.size(); i++) {
        ends[i] = i;
        for (int hop = 0; hop < HOPS; hop++)
            ends[i] = next[ends[i]];
    }
    return holds(device_ends, ends);
}

__global__ void multiply(const half *a, const half *b, float *c, int side) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, TILE, TILE, TILE, half, row_major> left;
    fragment<matrix_b, TILE, TILE, TILE, half, row_major> right;
    fragment<accumulator, TILE, TILE, TILE, float> sum;
    fill_fragment(sum, 0);
    for (int k = 0; k < side; k += TILE) {
        load_matrix_sync(left, a + blockIdx.y * TILE * side + k, side);
        load_matrix_sync(right, b + k * side + blockIdx.x * TILE, side);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + (blockIdx.y * side + blockIdx.x) * TILE, sum, side, mem_row_major);
}

static bool run_tensor(int tiles) {
    int side = tiles * TILE;
    std::vector<half> a(side * side), b(a.size());
    std::vector<float> c(a.size());
    for (int i = 0; i < side * side; i++) {
        a[i] = __float2half(i / side % 7 - 3);
        b[i] = __float2half(i % side % 5 - 2);
    }
    float *device_c = on_device(c);
    multiply<<<dim3(tiles, tiles), 32>>>(on_device(a), on_device(b), device_c, side);
    for (int i = 0; i < side * side; i++)
        c[i] = side * (i / side % 7 - 3) * (i % side % 5 - 2);
    return holds(device_c, c);
}

__global__ void count_up(unsigned *counts) {
    counts[blockIdx.x * blockDim.x + threadIdx.x]++;
}

static bool run_launches(unsigned launches) {
    enum { BLOCKS = 4 };
    unsigned *counts = on_device(std::vector<unsigned>(BLOCKS * BLOCK_THREADS));
    for (unsigned i = 0; i < launches; i++)
        count_up<<<BLOCKS, BLOCK_THREADS>>>(counts);
    return holds(counts, std::vector<unsigned>(BLOCKS * BLOCK_THREADS, launches));
}

int main(int argc, char **argv) {
    int size = argc == 3 ? atoi(argv[2]) : 0;
    bool passes = size > 0 && (strcmp(argv[1], "gather") == 0   ? run_gather(size)
                               : strcmp(argv[1], "tensor") == 0 ? run_tensor(size)
                                                                : run_launches(size));
    puts(passes ? "PASS" : "FAIL");
    return !passes;
}
