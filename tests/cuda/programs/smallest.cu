/* Prints the error and the result of one launch. Tests build it in many ways. */
#include <stdio.h>

__device__ int answer;

__global__ void child(int value) {
    answer = value;
}

__global__ void parent(int value) {
#ifdef NESTED
    child<<<1, 1>>>(value);
#else
    answer = value;
#endif
}

int main() {
    int value = 0;
    parent<<<1, 1>>>(42);
    cudaError_t launched = cudaGetLastError();
    if (launched == cudaSuccess)
        cudaMemcpyFromSymbol(&value, answer, sizeof value);
    printf("%s %d\n", cudaGetErrorName(launched), value);
}
