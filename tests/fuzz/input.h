/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_INPUT_H
#define TESTS_FUZZ_INPUT_H

#include "warpfit/support.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size); // NOLINT(readability-identifier-naming)

/* The path of a file with these bytes. Each of the few slots is one file, which the next call rewrites. */
char *as_file(unsigned slot, const void *data, size_t size);

/* For what is written only to exercise the writer. */
FILE *nowhere(void);

/* Ends the process, which is how a finding is reported. */
void insist(bool holds, const char *what);

#endif
