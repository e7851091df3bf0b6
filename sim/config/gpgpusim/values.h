/* The forms that an option's value takes, most of them several fields packed into one string. */
#ifndef SIM_CONFIG_GPGPUSIM_VALUES_H
#define SIM_CONFIG_GPGPUSIM_VALUES_H

#include "warpfit/parameters.h"

typedef enum {
    KIND_TEXT,
    KIND_FLAG,
    KIND_WHOLE,
    KIND_SIGNED,
    KIND_COMMAS, /* whole numbers */
    KIND_COLONS, /* whole numbers */
    KIND_CLOCKS, /* MHz, between colons */
    KIND_SCHEDULER,
    KIND_CACHE,
    KIND_TIMING,
    KIND_MAPPING,
} value_kind;

typedef struct {
    char text[256];
} value_text;

/* The error continues the sentence `X is "value", which `. */
bool value_check(value_kind kind, unsigned least_values, const char *text, wf_error *error);

/* -gpgpu_scheduler. Either way, a scheduler that the other side lacks becomes the nearest that it has. */
typedef struct {
    wf_scheduler policy;
    unsigned active_warps; /* of two_level_active; 0 if it does not say */
} scheduler_spec;

bool scheduler_spec_parse(scheduler_spec *self, const char *text);
value_text scheduler_spec_format(const scheduler_spec *self);

enum { NUMBER_LIST_LIMIT = 16 };
typedef struct {
    unsigned count;
    double items[NUMBER_LIST_LIMIT];
} number_list;

/* Places in -gpgpu_clock_domains, and in the lists of latencies and initiation intervals. */
enum { CLOCK_CORE, CLOCK_INTERCONNECT, CLOCK_L2, CLOCK_DRAM };
enum { OPCODE_ADD, OPCODE_MAX, OPCODE_MUL, OPCODE_MAD, OPCODE_DIV, OPCODE_SHUFFLE, OPCODE_COUNT };

/* Places in -gpgpu_pipeline_widths. The five stages after STAGE_MEMORY lead from the operand collectors. */
enum {
    STAGE_FP32,
    STAGE_FP64,
    STAGE_INT,
    STAGE_SFU,
    STAGE_MEMORY,
    STAGE_WRITE_BACK = 10,
    STAGE_TENSOR,
    STAGE_COUNT = 13
};

bool number_list_parse(number_list *self, value_kind kind, const char *text);
value_text number_list_format(const number_list *self, value_kind kind);

/* The letters are GPGPU-Sim's. */
typedef struct {
    unsigned fields; /* 12 to 15, and 0 for "none" */
    char type, replacement, write, allocation, write_allocation, set_index, miss_type;
    unsigned sets, line_bytes, ways, miss_entries, merges, miss_queue, result_queue, port_bytes;
} cache_spec;

bool cache_spec_parse(cache_spec *self, const char *text);
value_text cache_spec_format(const cache_spec *self);

static inline bool cache_is_sectored(const cache_spec *self) {
    return self->type == 'S';
}

static inline wf_replacement cache_replacement(const cache_spec *self) {
    return self->replacement == 'F' ? WF_REPLACEMENT_fifo : WF_REPLACEMENT_lru;
}

static inline double cache_bytes(const cache_spec *self) {
    return (double)self->sets * self->ways * self->line_bytes;
}

/* In DRAM command clocks, in the order of the form that has no names. */
typedef enum {
    DRAM_BANKS,
    DRAM_CCD,
    DRAM_RRD,
    DRAM_RCD,
    DRAM_RAS,
    DRAM_RP,
    DRAM_RC,
    DRAM_CL,
    DRAM_WL,
    DRAM_CDLR,
    DRAM_WR,
    DRAM_BANK_GROUPS,
    DRAM_CCDL,
    DRAM_RTPL,
    DRAM_FIELD_COUNT
} dram_field;

typedef struct {
    double at[DRAM_FIELD_COUNT];
} dram_timing;

bool dram_timing_parse(dram_timing *self, const char *text);
value_text dram_timing_format(const dram_timing *self);

typedef struct {
    bool any_channel_count; /* the channel is a remainder, not a field of bits */
    unsigned bank_bits, column_bits;
} address_map;

bool address_map_parse(address_map *self, const char *text);

/* The lowest `slice_bits` bank bits pick the L2 slice, so they go just above a cache line. */
value_text address_map_format(const address_map *self, unsigned slice_bits);

/* 'L' writes local memory back, and evicts on a global write. */
static inline bool cache_evicts_on_write(const cache_spec *cache) {
    return cache->write == 'E' || cache->write == 'L';
}

#endif
