/* DRAM: channels with a data bus each, and banks whose rows stay open while there is work for them. */
#ifndef SIM_MEMORY_DRAM_H
#define SIM_MEMORY_DRAM_H

#include "exec/global_memory.h"
#include "memory/interleave.h"
#include "memory/port.h"

/* A request joins a row that is open or queued to open, as a first-ready scheduler would have it. */
enum { QUEUED_ROWS = 4 };

typedef struct {
    port activations;
    struct {
        uint32_t row;
        cycle opens, closes;
    } recent[QUEUED_ROWS];
    uint32_t oldest;
} dram_bank;

typedef struct {
    port bus;
    uint32_t lines_left, batches;
    ticks reading, writing; /* in this batch; the writes are still to be done */
} dram_channel;

typedef struct {
    interleave banks_of_channel;
    uint32_t lines_per_row; /* of all channels together */
    ticks sector_ticks, row_ticks;
    uint32_t channel_count, batch_lines;
    double turnaround, spread_cycles;
    bool is_fifo;
    dram_channel *channels;
    dram_bank *banks;
    cycle last_served; /* when the last transfer began */
} dram;

bool dram_init(dram *self, const wf_params *params);
void dram_release(dram *self);

/* Drops the writes that are held back, as at the start. */
void dram_restart(dram *self);

/* These move sectors of a line, and return when that starts: `now` if nothing is in the way. */
cycle dram_read(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                wf_counters *counters);
cycle dram_write(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                 wf_counters *counters);

/* What the place of a line adds to the mean latency. It averages zero. */
int32_t dram_latency_offset(const dram *self, line_number line);

#endif
