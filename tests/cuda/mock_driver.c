/* Goes in front of the stand-in for libcuda, and makes it pass for the card that MOCK_NAME names. MOCK_MPS
 * says whether that is shared; without it the question is refused, as by an old driver. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { MPS_ENABLED = 133, INVALID_VALUE = 1 };

int cuDeviceGetName(char *name, int bytes, int device) {
    snprintf(name, (size_t)bytes, "%s", getenv("MOCK_NAME"));
    return device;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    int (*stand_in)(int *, int, int) = dlsym(RTLD_NEXT, __func__);
    const char *uses_mps = getenv("MOCK_MPS");
    if (attribute != MPS_ENABLED)
        return stand_in(value, attribute, device);
    if (uses_mps)
        *value = *uses_mps == '1';
    return uses_mps ? 0 : INVALID_VALUE;
}
