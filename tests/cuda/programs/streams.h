/* For the cases that use streams and events. */
#include "cases.h"

static cudaStream_t new_stream(unsigned flags = 0) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static cudaEvent_t recorded_in(cudaStream_t stream) {
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    OK(cudaEventRecord(event, stream));
    return event;
}
