#include "streams.h"

#include <atomic>
#include <math.h>
#include <signal.h>
#include <thread>
#include <unistd.h>

enum { LONG_CYCLES = 138000 }; /* 0.1 ms on the v100 */

__global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

/* Appends a decimal digit after some work, so that the number shows the order in which kernels ended. */
__global__ void append(volatile int *number, int digit, int rounds) {
    for (int i = 0; i < rounds; i++)
        number[1] = number[1] + 1;
    *number = *number * 10 + digit;
}

static int *zeroed_number() {
    int *number = on_device<int>(2);
    OK(cudaMemset(number, 0, 8));
    OK(cudaDeviceSynchronize());
    return number;
}

static float milliseconds_since(cudaEvent_t start) {
    cudaEvent_t end = recorded_in(cudaStreamLegacy);
    float milliseconds;
    OK(cudaEventSynchronize(end));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    return milliseconds;
}

/* In tenths of a millisecond. */
static double time_of_two_spins(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t start = recorded_in(cudaStreamLegacy);
    spin<<<1, 1, 0, first>>>(LONG_CYCLES);
    spin<<<1, 1, 0, second>>>(LONG_CYCLES);
    return round(10 * milliseconds_since(start));
}

CASE(kernels_overlap_only_where_their_streams_allow) {
    cudaStream_t one = new_stream(), other = new_stream();
    EXPECT_EQUAL(time_of_two_spins(one, other), 1);
    EXPECT_EQUAL(time_of_two_spins(one, one), 2);
    EXPECT_EQUAL(time_of_two_spins(one, cudaStreamLegacy), 2);
    EXPECT_EQUAL(time_of_two_spins(cudaStreamLegacy, one), 2);
    EXPECT_EQUAL(time_of_two_spins(cudaStreamLegacy, new_stream(cudaStreamNonBlocking)), 1);
    EXPECT_EQUAL(time_of_two_spins(one, cudaStreamPerThread), 1);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    EXPECT_EQUAL(time_of_two_spins(one, 0), 1);
#else
    EXPECT_EQUAL(time_of_two_spins(one, 0), 2);
#endif
}

/* The test sets 10 GB/s, so a megabyte takes 0.1 ms. */
CASE(copies_overlap_kernels_and_copies_the_other_way) {
    enum { BYTES = 1000000 };
    char *host, *device = on_device<char>(2 * BYTES);
    OK(cudaMallocHost(&host, 2 * BYTES));
    for (int is_opposite = 0; is_opposite < 2; is_opposite++) {
        cudaEvent_t start = recorded_in(0);
        spin<<<1, 1, 0, new_stream()>>>(LONG_CYCLES / 2);
        OK(cudaMemcpyAsync(device, host, BYTES, cudaMemcpyDefault, new_stream()));
        OK(cudaMemcpyAsync((is_opposite ? host : device) + BYTES, (is_opposite ? device : host) + BYTES,
                           BYTES, cudaMemcpyDefault, new_stream()));
        EXPECT_EQUAL(round(1000 * milliseconds_since(start)), is_opposite ? 100 : 200);
    }
}

CASE(a_stream_waits_for_the_record_before_the_wait) {
    int *number = zeroed_number();
    cudaStream_t slow = new_stream(), quick = new_stream();
    append<<<1, 1, 0, slow>>>(number, 1, 100);
    cudaEvent_t event = recorded_in(slow);
    OK(cudaStreamWaitEvent(quick, event));
    append<<<1, 1, 0, quick>>>(number, 2, 0);
    OK(cudaEventRecord(event, quick));
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(quick));
    EXPECT_EQUAL(fetch(number), 12);
    EXPECT_EQUAL(cudaStreamSynchronize(quick), cudaErrorInvalidResourceHandle);
    EXPECT_EQUAL(cudaEventQuery(event), cudaErrorInvalidResourceHandle);
}

CASE(polling_ends) {
    cudaStream_t stream = new_stream();
    spin<<<1, 1, 0, stream>>>(LONG_CYCLES);
    cudaEvent_t event = recorded_in(stream);
    EXPECT_EQUAL(cudaEventQuery(event), cudaErrorNotReady);
    EXPECT_EQUAL(cudaStreamQuery(0), cudaErrorNotReady);
    OK(cudaGetLastError());
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        continue;
    OK(cudaEventQuery(event));
}

static std::atomic<int> seen;

CASE(a_callback_runs_in_order_even_if_the_program_waits_by_itself) {
    int *number;
    OK(cudaMallocHost(&number, 8));
    *number = 0;
    append<<<1, 1>>>(number, 1, 10);
    OK(cudaLaunchHostFunc(
        0, [](void *value) { *(int *)value += 1; }, number));
    append<<<1, 1>>>(number, 3, 10);
    auto note = [](cudaStream_t, cudaError_t status, void *value) {
        OK(status);
        EXPECT_EQUAL(cudaDeviceSynchronize(), cudaErrorNotPermitted);
        seen = *(int *)value;
    };
    OK(cudaStreamAddCallback(0, note, number, 0));
    while (!seen)
        std::this_thread::yield();
    EXPECT_EQUAL(seen, 23);
}

CASE(threads_share_the_device) {
    std::thread threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = std::thread([i] {
            for (int round = 0; round < 20; round++) {
                int *number = zeroed_number();
                append<<<1, 1, 0, cudaStreamPerThread>>>(number, i + 1, 1);
                OK(cudaLaunchHostFunc(
                    cudaStreamPerThread, [](void *) { seen++; }, NULL));
                append<<<1, 1, 0, cudaStreamPerThread>>>(number, 7, 1);
                EXPECT_EQUAL(fetch(number), (i + 1) * 10 + 7);
                OK(cudaFree(number));
            }
        });
    for (std::thread &thread : threads)
        thread.join();
    EXPECT_EQUAL(seen, 80);
}

CASE(launches_are_left_queued) {
    int *number = zeroed_number();
    for (int i = 0; i < 3000; i++)
        append<<<1, 1>>>(number, 0, 0);
}

CASE(a_signal_handler_may_exit_during_a_wait) {
    signal(SIGALRM, [](int) { exit(0); });
    spin<<<1, 1>>>(1LL << 60);
    ualarm(100000, 0);
    cudaDeviceSynchronize();
    abort();
}

CASE(the_program_crashes) {
    append<<<1, 1>>>(zeroed_number(), 1, 0);
    OK(cudaDeviceSynchronize());
    abort();
}
