/* CUDA's error codes: which one a failure of the simulator is, the last one, and their names. */
#include "api/runtime.h"

static const struct {
    cuda_error code;
    const char *name, *text;
} errors[] = {
#define ERROR_CODE(name, value, text) {name, #name, text},
#include "api/abi/errors.def"
#undef ERROR_CODE
};

static const char UNRECOGNIZED[] = "unrecognized error code";

cuda_error code_for(wf_status status) {
    static const cuda_error codes[] = {
        [WF_BAD_INPUT] = cudaErrorInvalidValue,
        [WF_UNSUPPORTED] = cudaErrorNotSupported,
        [WF_SYSTEM] = cudaErrorMemoryAllocation,
        [WF_OUT_OF_DEVICE_MEMORY] = cudaErrorMemoryAllocation,
        [WF_BAD_SHAPE] = cudaErrorInvalidConfiguration,
        [WF_TOO_MUCH_SHARED_MEMORY] = cudaErrorInvalidValue,
        [WF_TOO_MANY_REGISTERS] = cudaErrorLaunchOutOfResources,
        [WF_ILLEGAL_ADDRESS] = cudaErrorIllegalAddress,
        [WF_MISALIGNED_ADDRESS] = cudaErrorMisalignedAddress,
        [WF_ILLEGAL_INSTRUCTION] = cudaErrorIllegalInstruction,
        [WF_TRAP] = cudaErrorLaunchFailure,
        [WF_ASSERTION] = cudaErrorAssert,
        [WF_DEADLOCK] = cudaErrorLaunchTimeout, /* which is how a watchdog ends one */
    };
    return status < WF_COUNT(codes) && codes[status] ? codes[status] : cudaErrorUnknown;
}

cuda_error refuse_for(const wf_error *error) {
    return REFUSE(code_for(error->status), "%s", error->message);
}

EXPORTED cuda_error cudaPeekAtLastError(void) {
    cuda_error fault = runtime.fault;
    return fault ? fault : this_thread.last_error;
}

EXPORTED cuda_error cudaGetLastError(void) {
    cuda_error last = cudaPeekAtLastError();
    this_thread.last_error = cudaSuccess;
    return last;
}

EXPORTED const char *cudaGetErrorName(cuda_error code) {
    for (size_t i = 0; i < WF_COUNT(errors); i++)
        if (errors[i].code == code)
            return errors[i].name;
    return UNRECOGNIZED;
}

EXPORTED const char *cudaGetErrorString(cuda_error code) {
    for (size_t i = 0; i < WF_COUNT(errors); i++)
        if (errors[i].code == code)
            return errors[i].text;
    return UNRECOGNIZED;
}
