/* Which calls wait, and programs that poll. Each case ends on a card; a wrong wait shows as a hang. */
#include "streams.h"

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>
#include <unistd.h>

typedef volatile int *flag;

__device__ int variable;
__managed__ int managed_variable;

__global__ void await(flag watched, int value = 1) {
    while (*watched < value)
        continue;
}

__global__ void set(flag target, int value = 1, int rounds = 0) {
    for (int i = 0; i < rounds; i++)
        target[1] = target[1] + 1;
    *target = value;
}

__global__ void echo(flag words, int rounds) {
    for (int i = 1; i <= rounds; i++) {
        while (words[0] < i)
            continue;
        words[1] = i;
        __threadfence_system();
    }
}

enum kind { PAGEABLE, REGISTERED, PINNED, MANAGED, DEVICE };

static int *zeros(kind wanted) {
    enum { BYTES = 4096 };
    int *words = NULL;
    if (wanted == DEVICE) {
        words = on_device<int>(BYTES / sizeof(int));
        OK(cudaMemset(words, 0, BYTES));
        OK(cudaStreamSynchronize(0));
        return words;
    }
    if (wanted == PINNED || wanted == MANAGED)
        OK(wanted == PINNED ? cudaMallocHost(&words, BYTES) : cudaMallocManaged(&words, BYTES));
    else
        words = (int *)aligned_alloc(BYTES, BYTES);
    if (wanted == REGISTERED)
        OK(cudaHostRegister(words, BYTES, 0));
    return (int *)memset(words, 0, BYTES);
}

static cudaStream_t independent_stream() {
    return new_stream(cudaStreamNonBlocking);
}

static void write_from_another_stream(int *target, int value = 1) {
    OK(cudaMemcpyAsync(target, &value, sizeof value, cudaMemcpyHostToDevice, independent_stream()));
}

CASE(a_copy_within_the_host_is_done_when_its_call_returns) {
    cudaStream_t stream = independent_stream();
    for (kind from_kind : {PAGEABLE, REGISTERED, PINNED})
        for (kind to_kind : {PAGEABLE, REGISTERED, PINNED})
            for (cudaMemcpyKind direction : {cudaMemcpyHostToHost, cudaMemcpyDefault}) {
                int *from = zeros(from_kind), *to = zeros(to_kind);
                from[0] = 1, from[4] = 2;
                OK(cudaMemcpyAsync(to, from, 4, direction, stream));
                EXPECT_EQUAL(to[0], 1);
                OK(cudaMemcpy2DAsync(to + 1, 4, from, 16, 4, 2, direction, stream));
                EXPECT_EQUAL(to[2], 2);
                cudaMemcpy3DParms box = {.srcPtr = {from, 8, 8, 2},
                                         .dstPtr = {to + 3, 4, 4, 1},
                                         .extent = {4, 1, 2},
                                         .kind = direction};
                OK(cudaMemcpy3DAsync(&box, stream));
                EXPECT_EQUAL(to[4], 2);
            }
    int *written = zeros(PINNED), *copied = zeros(PINNED);
    set<<<1, 1, 0, stream>>>(written, 7, 100);
    OK(cudaMemcpyAsync(copied, written, 4, cudaMemcpyHostToHost, stream));
    EXPECT_EQUAL(*copied, 7);
}

CASE(a_call_without_a_stream_is_done_wherever_the_host_can_look) {
    int *device = zeros(DEVICE);
    for (kind visible : {PINNED, MANAGED}) {
        int *words = zeros(visible);
        OK(cudaMemset(words, 1, 1));
        EXPECT_EQUAL(*words, 1);
        OK(cudaMemcpy(device, words, 4, cudaMemcpyDefault));
        *words = 2;
        OK(cudaMemcpy(words + 1, device, 4, cudaMemcpyDefault));
        EXPECT_EQUAL(words[1], 1);
    }
    OK(cudaMemcpyToSymbol(managed_variable, device, 4, 0, cudaMemcpyDeviceToDevice));
    EXPECT_EQUAL(managed_variable, 1);
}

/* All of them are queued behind a kernel that waits for the host. */
CASE(other_transfers_do_not_wait_for_their_stream) {
    int *gate = zeros(PINNED), *pinned = zeros(PINNED), *managed = zeros(MANAGED), *device = zeros(DEVICE);
    int pageable[3] = {5, 0, 6};
    await<<<1, 1>>>(gate);
    OK(cudaMemset(device, 1, 1));
    OK(cudaMemcpy(device + 1, device, 4, cudaMemcpyDeviceToDevice));
    OK(cudaMemsetAsync(pinned, 2, 1));
    OK(cudaMemsetAsync(managed, 3, 1));
    OK(cudaMemcpyAsync(device + 2, pinned, 4, cudaMemcpyDefault));
    OK(cudaMemcpyAsync(device + 3, managed, 4, cudaMemcpyDefault));
    OK(cudaMemcpyToSymbolAsync(variable, pageable, 4));
    OK(cudaMemcpy2DAsync(device + 5, 4, pageable, 8, 4, 2, cudaMemcpyHostToDevice));
    pageable[0] = pageable[2] = 0;
    OK(cudaMemcpyFromSymbolAsync(device + 4, variable, 4, 0, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyAsync(pinned + 1, device, 28, cudaMemcpyDeviceToHost));
    *(flag)gate = 1;
    OK(cudaDeviceSynchronize());
    EXPECT(memcmp(pinned + 1, (const int[]){1, 1, 2, 3, 5, 5, 6}, 28) == 0);
}

CASE(no_waiting_call_keeps_another_thread_out) {
    int *device = zeros(DEVICE), host;
    cudaEvent_t start = recorded_in(0);
    const std::function<void()> waits[] = {
        [] { OK(cudaDeviceSynchronize()); },
        [] { OK(cudaStreamSynchronize(0)); },
        [] { OK(cudaEventSynchronize(recorded_in(0))); },
        [&] { OK(cudaMemcpy(&host, device, 4, cudaMemcpyDeviceToHost)); },
        [] { OK(cudaFree(on_device<int>(1))); },
        [] { OK(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 20)); },
        [&] {
            for (int i = 0; i < 3000; i++)
                OK(cudaEventRecord(start));
        },
        [] {
            while (cudaStreamQuery(0) == cudaErrorNotReady)
                continue;
        },
    };
    int round = 0;
    for (const auto &wait : waits) {
        await<<<1, 1>>>(device, ++round);
        std::thread waiter(wait);
        usleep(10000);
        cudaStream_t own = independent_stream();
        for (int i = 0; i < 2; i++) {
            set<<<1, 1, 0, own>>>(device + 2);
            OK(cudaStreamSynchronize(own));
        }
        write_from_another_stream(device, round);
        waiter.join();
    }
}

CASE(a_wait_for_the_device_leaves_out_what_is_queued_later) {
    int *first = zeros(DEVICE), *second = zeros(DEVICE);
    await<<<1, 1, 0, independent_stream()>>>(first);
    std::atomic<bool> has_returned(false);
    std::thread waiter([&] { has_returned = cudaDeviceSynchronize() == cudaSuccess; });
    usleep(300000);
    await<<<1, 1, 0, independent_stream()>>>(second);
    write_from_another_stream(first);
    waiter.join();
    write_from_another_stream(second);
    EXPECT(has_returned);
}

CASE(what_a_thread_waits_for_may_be_destroyed_meanwhile) {
    int *device = zeros(DEVICE), *freed = NULL, host = 0;
    cudaStream_t stream = independent_stream(), other = independent_stream();
    OK(cudaMallocAsync(&freed, 64 << 20, other));
    await<<<1, 1, 0, stream>>>(device);
    cudaEvent_t event = recorded_in(stream);
    std::thread waiters[] = {
        std::thread([=] { cudaStreamSynchronize(stream); }),
        std::thread([=] { cudaEventSynchronize(event); }), std::thread([=] {
            float milliseconds;
            cudaEventElapsedTime(&milliseconds, event, event);
        }),
        std::thread([&] { cudaMemcpyAsync(&host, freed + (8 << 20), 4, cudaMemcpyDeviceToHost, stream); })};
    usleep(50000);
    OK(cudaEventDestroy(event));
    OK(cudaStreamDestroy(stream));
    OK(cudaFreeAsync(freed, other));
    OK(cudaStreamSynchronize(other));
    write_from_another_stream(device);
    OK(cudaDeviceReset());
    for (std::thread &waiter : waiters)
        waiter.join();
    EXPECT_EQUAL(fetch(zeros(DEVICE)), 0);
}

CASE(a_kernel_polls_for_work_in_another_stream) {
    int *device = zeros(DEVICE);
    cudaStream_t polling = independent_stream(), other = independent_stream();
    for (int round = 1; round <= 5; round++) {
        await<<<2, 64, 0, polling>>>(device, round);
        if (round == 1)
            OK(cudaMemsetAsync(device, round, 1, other));
        else if (round == 2)
            write_from_another_stream(device, round);
        else
            set<<<1, 1, 0, other>>>(device + (round == 3 ? 2 : 0), round, 100);
        if (round == 3)
            OK(cudaMemcpyAsync(device, device + 2, 4, cudaMemcpyDeviceToDevice, other));
        cudaEvent_t done = recorded_in(polling);
        while (round == 5 && cudaEventQuery(done) == cudaErrorNotReady)
            continue;
        OK(cudaStreamSynchronize(polling));
    }
}

CASE(a_kernel_and_the_host_take_turns_through_memory) {
    for (kind shared : {PINNED, MANAGED}) {
        flag words = zeros(shared);
        echo<<<1, 1>>>(words, 50);
        for (int i = 1; i <= 50; i++)
            for (words[0] = i; words[1] < i;)
                std::this_thread::yield();
    }
}

/* Were each round to take the first one's quarter of a second, this would outlast the test's time limit. */
CASE(the_host_polls_for_each_of_many_kernels) {
    flag word = zeros(PINNED);
    for (int round = 1; round <= 300; round++)
        for (set<<<1, 1>>>(word, round); *word < round;)
            std::this_thread::yield();
}

CASE(the_host_polls_memory_between_other_calls) {
    flag word = zeros(PINNED);
    int *device = zeros(DEVICE), round = 0, number;
    cudaStream_t busy = independent_stream(), other = independent_stream();
    cudaEvent_t event = recorded_in(other);
    const std::function<void()> calls[] = {
        [&] { OK(cudaGetDevice(&number)); },
        [&] { OK(cudaStreamQuery(other)); },
        [&] { OK(cudaStreamSynchronize(other)); },
        [&] { OK(cudaEventRecord(event, other)); },
        [&] { OK(cudaEventRecord(event, other)), usleep(10000); },
        [&] { set<<<1, 1, 0, other>>>(device); },
    };
    for (const auto &call : calls) {
        for (set<<<1, 1, 0, busy>>>(word, ++round, 100); *word < round;)
            call();
        OK(cudaDeviceSynchronize());
    }
}

CASE(the_host_polls_device_memory_with_copies) {
    int *device = zeros(DEVICE), seen = 0;
    cudaStream_t other = independent_stream();
    for (set<<<1, 1, 0, independent_stream()>>>(device, 1, 3000); !seen; usleep(100)) {
        OK(cudaMemcpyAsync(&seen, device, 4, cudaMemcpyDeviceToHost, other));
        OK(cudaStreamSynchronize(other));
    }
}

CASE(a_callback_and_a_kernel_poll_for_each_other) {
    int *words = zeros(PINNED);
    auto converse = [](void *shared) {
        for (((flag)shared)[0] = 1; !((flag)shared)[1];)
            std::this_thread::yield();
    };
    OK(cudaLaunchHostFunc(independent_stream(), converse, words));
    echo<<<1, 1, 0, independent_stream()>>>(words, 1);
    OK(cudaDeviceSynchronize());
}

CASE(a_blocked_callback_holds_up_only_its_own_stream) {
    static std::mutex held;
    int *device = zeros(DEVICE);
    cudaStream_t blocked = independent_stream(), other = independent_stream();
    held.lock();
    OK(cudaLaunchHostFunc(
        blocked, [](void *) { std::lock_guard<std::mutex> guard(held); }, NULL));
    set<<<1, 1, 0, blocked>>>(device, 2);
    set<<<1, 1, 0, other>>>(device, 1);
    OK(cudaStreamSynchronize(other));
    EXPECT_EQUAL(cudaStreamQuery(blocked), cudaErrorNotReady);
    held.unlock();
    OK(cudaStreamSynchronize(blocked));
    EXPECT_EQUAL(fetch(device), 2);
}

CASE(the_time_of_a_kernel_that_waits_for_the_host_is_not_ready) {
    int *device = zeros(DEVICE);
    float milliseconds;
    cudaEvent_t start = recorded_in(0);
    await<<<1, 1>>>(device);
    cudaEvent_t end = recorded_in(0);
    EXPECT_EQUAL(cudaEventElapsedTime(&milliseconds, start, end), cudaErrorNotReady);
    write_from_another_stream(device);
    OK(cudaEventElapsedTime(&milliseconds, start, end));
}

CASE(the_program_ends_while_a_kernel_polls) {
    await<<<1, 1>>>(zeros(DEVICE));
}

/* The test varies PAUSE_US. */
CASE(the_host_pauses) {
    auto pause = [](void *) { usleep(atoi(getenv("PAUSE_US"))); };
    int *words = zeros(PINNED);
    cudaStream_t one = independent_stream(), other = independent_stream();
    set<<<1, 1, 0, one>>>(words, 1, 300);
    set<<<1, 1, 0, other>>>(words + 64, 1, 30);
    OK(cudaLaunchHostFunc(other, pause, NULL));
    OK(cudaStreamSynchronize(other));
    for (int i = 0; i < 3; i++) {
        set<<<1, 1, 0, other>>>(words + 64, 1, 10);
        while (cudaStreamQuery(other) == cudaErrorNotReady)
            usleep(atoi(getenv("PAUSE_US")) / 100);
    }
}
