/* cudaDeviceProp, as the CUDA of CUDART_MAJOR lays it out. */
#ifndef SIM_API_ABI_PROPERTIES_H
#define SIM_API_ABI_PROPERTIES_H

#include "api/abi/types.h"

#if CUDART_MAJOR == 12
#define ONLY_12(entry) entry
#else
#define ONLY_12(entry)
#endif

typedef struct {
    char name[256], uuid[16], luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem;
#define PROPERTY(type, field, attribute) type field;
#define PAIR(field, ...) int field[2];
#define TRIPLE(field, ...) int field[3];
#define ZEROS(field, ints) int field[ints];
#include "api/abi/properties.def"
#undef PROPERTY
#undef PAIR
#undef TRIPLE
#undef ZEROS
    int reserved[63];
} device_properties;

#endif
