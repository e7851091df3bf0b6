// One warp reads a table of 4 KiB twice, and then 64 KiB of a stream, a hundred times over.
enum { LINE_WORDS = 32, TABLE_LINES = 32, STREAM_LINES = 512, ROUNDS = 100 };

__global__ void table_and_stream(const int *table, const int *stream, int *sums) {
    int sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
#pragma unroll 1
        for (int i = 0; i < 2 * TABLE_LINES; i++)
            sum += table[i % TABLE_LINES * LINE_WORDS + threadIdx.x];
#pragma unroll 1
        for (int i = 0; i < STREAM_LINES; i++)
            sum += stream[(round * STREAM_LINES + i) * LINE_WORDS + threadIdx.x];
    }
    sums[threadIdx.x] = sum;
}

int main() {
    int *table, *stream, *sums;
    cudaMalloc(&table, sizeof(int) * LINE_WORDS * TABLE_LINES);
    cudaMalloc(&stream, sizeof(int) * LINE_WORDS * STREAM_LINES * ROUNDS);
    cudaMalloc(&sums, sizeof(int) * LINE_WORDS);
    table_and_stream<<<1, LINE_WORDS>>>(table, stream, sums);
    return cudaDeviceSynchronize() != cudaSuccess;
}
