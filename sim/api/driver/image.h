/* What the stand-in for libcuda has in place of a cubin: an ELF file with the PTX, and a blank code section
 * of the size that the cost table gives the first kernel. */
#ifndef CUDA_DRIVER_IMAGE_H
#define CUDA_DRIVER_IMAGE_H

#include "warpfit/support.h"

/* To be freed; NULL on failure. */
void *image_of_ptx(const char *ptx, uint32_t instruction_bytes, size_t *image_bytes, wf_error *error);

/* NULL for anything but such an image. */
const char *image_ptx(const void *image);

#endif
