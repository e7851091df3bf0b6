/* A program is a list of CASE(name) { ... }, and runs the one that its argument names. */
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect_equal(!!(condition), 1, #condition, __LINE__)
#define EXPECT_EQUAL(actual, expected) expect_equal(actual, expected, #actual, __LINE__)
#define OK(call) expect_equal(call, cudaSuccess, #call, __LINE__)

static void expect_equal(double actual, double expected, const char *what, int line) {
    if (actual == expected)
        return;
    fprintf(stderr, "line %d: %s is %.17g, not %.17g\n", line, what, actual, expected);
    exit(1);
}

static struct {
    const char *name;
    void (*run)();
} cases[64];
static int case_count;

#define CASE(name)                                                                                           \
    static void name();                                                                                      \
    static int registered_##name = (cases[case_count++] = {#name, name}, 0);                                 \
    static void name()

template <class T> T *on_device(size_t count) {
    T *address;
    OK(cudaMalloc(&address, count * sizeof(T)));
    return address;
}

template <class T> T fetch(const T *address) {
    T value;
    OK(cudaMemcpy(&value, address, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

int main(int argc, char **argv) {
    for (int i = 0; argc == 2 && i < case_count; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return cases[i].run(), 0;
    return 2;
}
