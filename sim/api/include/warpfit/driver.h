/* The types and constants of driver.def, so that nothing needs CUDA's headers. */
#ifndef WARPFIT_DRIVER_H
#define WARPFIT_DRIVER_H

#include <stddef.h>

typedef unsigned CUresult, CUdevice_attribute, CUfunction_attribute, CUjit_option, CUjitInputType;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr, CUtexObject;
typedef struct CUctx_st *CUcontext;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;

/* Only the fields of a texture in linear memory are named. The rest must be zeros. */
typedef struct {
    unsigned resType;
    union {
        struct {
            CUdeviceptr devPtr;
            unsigned format, numChannels;
            size_t sizeInBytes;
        } linear;
        int others[32];
    } res;
    unsigned flags;
} CUDA_RESOURCE_DESC;

typedef struct {
    unsigned of_addressing[4], flags, of_filtering[21];
} CUDA_TEXTURE_DESC;

typedef struct CUDA_RESOURCE_VIEW_DESC_st CUDA_RESOURCE_VIEW_DESC;

enum {
#define FUNCTION(name, parameters)
#define CONSTANT(name, value) name = (value),
#include "warpfit/driver.def"
#undef CONSTANT
#undef FUNCTION
};

/* The size of a machine instruction from Volta on. */
enum { CUBIN_INSTRUCTION_BYTES = 16 };

#endif
