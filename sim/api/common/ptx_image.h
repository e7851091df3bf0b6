/* What the stand-in for libcuda has in place of a cubin: an ELF file with the PTX, and a blank code section
 * of the size that the cost table gives the first kernel. */
#ifndef SIM_API_COMMON_PTX_IMAGE_H
#define SIM_API_COMMON_PTX_IMAGE_H

#include "api/common/process.h"

/* The image is to be freed. */
EXPORTED cuda_error wf_cuda_image_of_ptx(const char *ptx, void **image, size_t *image_bytes);

/* Refuses anything but such an image. */
EXPORTED cuda_error wf_cuda_load_image(const void *image, wf_handle *module);

#endif
