#include "memory/dram.h"

#include <stdlib.h>

bool dram_init(dram *self, const wf_params *params) {
    double bytes_per_microsecond =
        2 * params->dram_clock_mhz * params->dram_bus_bits / 8 * params->dram_efficiency;
    double channel_bytes_per_cycle =
        bytes_per_microsecond / params->gpu_core_clock_mhz / params->dram_channels;
    *self = (dram){
        .banks_of_channel = interleave_over(params->dram_banks),
        .lines_per_row = params->dram_row_bytes / LINE_BYTES * params->dram_channels,
        .sector_ticks = ticks_of(SECTOR_BYTES / channel_bytes_per_cycle),
        .row_ticks = ticks_of(params->dram_row_cycle_ns * params->gpu_core_clock_mhz / 1000),
        .is_fifo = params->dram_scheduling == WF_DRAM_FIFO,
        .turnaround_ticks = ticks_of(params->dram_turnaround_ns * params->gpu_core_clock_mhz / 1000),
        .batch_lines = params->dram_write_batch_lines,
        .spread_cycles = params->dram_latency_spread,
        .channels = calloc(params->dram_channels, sizeof *self->channels),
        .banks = calloc((size_t)params->dram_channels * params->dram_banks, sizeof *self->banks),
    };
    /* A stream fills all channels alike, and they are not to write at the same moment. */
    for (uint32_t i = 0; self->channels && i < params->dram_channels; i++)
        self->channels[i].waiting_lines = (uint32_t)(fmod(i * M_SQRT2, 1) * self->batch_lines);
    return self->channels && self->banks;
}

void dram_release(dram *self) {
    free(self->channels);
    free(self->banks);
}

static cycle transfer(dram *self, uint32_t channel, line_number line, ticks on_bus_ticks, cycle now,
                      wf_counters *counters) {
    uint32_t row = line / self->lines_per_row;
    dram_bank *bank =
        &self->banks[channel * self->banks_of_channel.count + interleave_place(self->banks_of_channel, row)];
    unsigned slot = 0;
    while (slot < QUEUED_ROWS && !(bank->recent[slot].row == row && bank->recent[slot].closes > now))
        slot++;
    if (slot == QUEUED_ROWS || (self->is_fifo && slot != (bank->oldest - 1) % QUEUED_ROWS)) {
        slot = bank->oldest++ % QUEUED_ROWS;
        bank->recent[slot].row = row;
        bank->recent[slot].opens = port_take(&bank->activations, now, self->row_ticks);
        bank->recent[slot].closes = port_free_at(&bank->activations);
        counters->dram_activations++;
    }
    /* Unless requests keep their order, other banks use the bus while this one waits to open its row. */
    cycle on_bus = port_take(&self->channels[channel].bus,
                             self->is_fifo ? WF_MAX(now, bank->recent[slot].opens) : now, on_bus_ticks);
    bank->recent[slot].closes = WF_MAX(bank->recent[slot].closes, on_bus);
    return WF_MAX(on_bus, bank->recent[slot].opens);
}

cycle dram_read(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                wf_counters *counters) {
    counters->dram_reads += sectors;
    self->channels[channel].has_read = true;
    return transfer(self, channel, line, sectors * self->sector_ticks, now, counters);
}

/* The write that completes a batch takes the bus for all of it. */
cycle dram_write(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                 wf_counters *counters) {
    dram_channel *own = &self->channels[channel];
    ticks batch_ticks = 0;
    counters->dram_writes += sectors;
    own->waiting_ticks += sectors * self->sector_ticks;
    if (++own->waiting_lines == self->batch_lines) {
        batch_ticks = own->waiting_ticks + (own->has_read ? self->turnaround_ticks : 0);
        *own = (dram_channel){.bus = own->bus};
    }
    return transfer(self, channel, line, batch_ticks, now, counters);
}

/* Evenly spread between two bounds, by a hash of the piece. */
int32_t dram_latency_offset(const dram *self, line_number line) {
    enum { PIECE_LINES = 32 };
    uint32_t hash = line / PIECE_LINES * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    return (int32_t)((int32_t)hash * (sqrt(3) / 0x1p31) * self->spread_cycles);
}
