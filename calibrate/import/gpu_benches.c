/* github.com/RRZE-HPC/gpu-benches. The shape of a row tells which program printed it. */
#include "calibrate/import/import.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The first row of the table that is being read, or NULL. */
static const double *first_point(const import *self) {
    const imported_table *last = self->tables.count ? &self->tables.items[self->tables.count - 1] : NULL;
    return last && last->input == self->input ? last->rows.rows.items[0].point.values : NULL;
}

static bool add_latency(import *self, const double *row) {
    enum { LOADS, CLOCK_MHZ, FOOTPRINT_KIB, MILLISECONDS, MEAN_CYCLES };
    /* It prints rounded KiB. The first row has the least loads that any launch did. */
    const double *first = first_point(self);
    self->source = "gpu-latency of RRZE-HPC/gpu-benches";
    return import_point(self, "latency.csv", &latency_benchmark, round(row[FOOTPRINT_KIB] * 8) * 128,
                        row[MEAN_CYCLES], "words_per_line=16 loads=%.0f",
                        first ? first[LATENCY_LOADS] : row[LOADS]) &&
           import_clock(self, "latency.csv", row[CLOCK_MHZ]);
}

/* The revision that sums doubles on 256 threads starts at 2 KiB. The later one starts at 1 KiB, and has the
 * largest block that divides half of the buffer. */
static bool add_cache(import *self, const double *row) {
    enum { FOOTPRINT_KIB, GB_PER_S };
    const double *first = first_point(self);
    bool has_doubles = first ? first[BANDWIDTH_ELEMENT] != 0 : row[FOOTPRINT_KIB] == 2;
    unsigned threads = has_doubles ? 256 : 512;
    while (threads > 32 && fmod(row[FOOTPRINT_KIB] * 1024, threads * (has_doubles ? 16 : 8)) != 0)
        threads /= 2;
    self->source = "gpu-cache of RRZE-HPC/gpu-benches";
    return import_point(self, "bandwidth-l1.csv", &bandwidth_benchmark, row[FOOTPRINT_KIB] * 1024,
                        row[GB_PER_S], "element_bytes=%d threads_per_block=%u", has_doubles ? 8 : 4, threads);
}

static bool add_l2_cache(import *self, const double *row) {
    enum { BLOCK_KIB, FOOTPRINT_KIB, GB_PER_S };
    self->source = "gpu-l2-cache of RRZE-HPC/gpu-benches";
    return import_point(self, "bandwidth-l2.csv", &bandwidth_benchmark, row[FOOTPRINT_KIB] * 1024,
                        row[GB_PER_S], "sharing=none element_bytes=8 threads_per_block=1024");
}

static bool add_stream(import *self, const double *row) {
    enum { BLOCK_THREADS, GPU_THREADS, BLOCKS_PER_SM, OCCUPANCY, FIRST_KERNEL }; /* its header swaps two */
    const field *kernels = &stream_benchmark.fields[STREAM_KERNEL];
    self->source = "gpu-stream of RRZE-HPC/gpu-benches";
    for (unsigned kernel = 0; kernel <= (unsigned)kernels->max; kernel++)
        if (!import_point(self, "stream.csv", &stream_benchmark, row[BLOCK_THREADS],
                          row[FIRST_KERNEL + kernel], "blocks_per_sm=%g kernel=%s", row[BLOCKS_PER_SM],
                          field_format(kernels, kernel).text))
            return false;
    return true;
}

static bool add_strides(import *self, const double *row) {
    enum { FIRST_ARGUMENT, SECOND_ARGUMENT, CYCLES };
    int element_bytes = strstr(self->row, "double") ? 8 : 4;
    self->source = "gpu-strides of RRZE-HPC/gpu-benches";
    return strstr(self->row, "block")
               ? import_point(self, "rows.csv", &rows_benchmark, row[FIRST_ARGUMENT], row[CYCLES],
                              "pitch_elements=%g element_bytes=%d", row[SECOND_ARGUMENT], element_bytes)
               : import_point(self, "banks.csv", &banks_benchmark, row[FIRST_ARGUMENT], row[CYCLES],
                              "space=global element_bytes=%d", element_bytes);
}

static bool add_small_kernels(import *self, const double *row) {
    enum { ELEMENTS, KIB, FIRST_BLOCK, BLOCK_SIZES = 6, ELEMENT_BYTES = 16 };
    self->source = "gpu-small-kernels of RRZE-HPC/gpu-benches";
    for (unsigned i = 0; i < BLOCK_SIZES; i++)
        if (!import_point(self, "launch.csv", &launch_benchmark, row[ELEMENTS],
                          row[ELEMENTS] * ELEMENT_BYTES / row[FIRST_BLOCK + i] / 1e3,
                          "threads_per_block=%u launches=2000", 32U << i))
            return false;
    return true;
}

static const row_form forms[] = {
    {"%lf kb %lf kb %*fms %*f%% %lf gb/%1[s]", 4, true, add_l2_cache},
    {"%lf kb %*fms %*f%% %lf gb/%1[s]", 3, true, add_cache},
    {"%lf %lf %lf %lf%% | gb/s: %lf %lf %lf %lf %lf %lf", 10, false, add_stream},
    {"%lf %lfkb %lf %lf %lf %lf %lf %lf", 8, false, add_small_kernels},
    {"%lf %lf %lf %lf %lf %lf %lf %lf", 8, false, add_latency},
    {"%*[a-z] %*[a-z] %lf %lf %lf %lf", 4, true, add_strides},
};

/* The others are headers, and the list of clocks seen during the warm-up. */
static bool is_row(const char *line) {
    return isdigit((unsigned char)*line) || strncmp(line, "float", 5) == 0 || strncmp(line, "double", 6) == 0;
}

static bool read_text(import *self, char *text) {
    return import_rows(self, text, forms, WF_COUNT(forms), is_row);
}

const import_format gpu_benches_format = {
    "gpu-benches",
    "what gpu-latency, gpu-cache, gpu-l2-cache, gpu-stream, gpu-strides or gpu-small-kernels printed",
    read_text};
