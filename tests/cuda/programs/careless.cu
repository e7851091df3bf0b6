/* Checks no errors, and exits with 0 whatever becomes of its second launch. */
#include <string.h>
#include <unistd.h>

__global__ void first(int *sum) {
    *sum = 0;
}

__global__ void second(volatile int *sum, int turns) {
    for (int i = 0; i != turns; i++)
        *sum = *sum + 1;
}

int main(int argc, char **argv) {
    auto is = [=](const char *name) { return argc > 1 && strcmp(argv[1], name) == 0; };
    int *sum;
    cudaMalloc(&sum, sizeof *sum);
    first<<<1, 1>>>(sum);
    cudaDeviceSynchronize();
    second<<<1, is("wide") ? 2048 : 256>>>(is("fault") || is("reset") ? nullptr : sum,
                                           is("endless") ? -1 : 50);
    if (is("quit"))
        _exit(0);
    if (is("reset")) {
        cudaDeviceSynchronize();
        cudaDeviceReset();
        cudaMalloc(&sum, sizeof *sum);
        first<<<1, 1>>>(sum);
    }
}
