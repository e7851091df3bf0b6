/* The stand-in for libcuda has only what driver.def lists. Its calls work in the default stream, and leave
 * out last parameters that change nothing here. */
#ifndef SIM_API_DRIVER_CALLS_H
#define SIM_API_DRIVER_CALLS_H

#include "api/common/process.h"
#include "warpfit/driver.h"

#define DEFINE_CALL(name, outlives_faults, parameters, result)                                               \
    EXPORTED cuda_error name parameters {                                                                    \
        cuda_error outcome = wf_cuda_enter(#name, outlives_faults);                                          \
        outcome = outcome ? outcome : (result);                                                              \
        wf_cuda_leave();                                                                                     \
        return outcome;                                                                                      \
    }

/* Each defines a function of the API whose result is an expression of its parameters. */
#define CALL(name, parameters, result) DEFINE_CALL(name, false, parameters, result)
#define CALL_DESPITE_FAULT(name, parameters, result) DEFINE_CALL(name, true, parameters, result)

#endif
