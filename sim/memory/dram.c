#include "memory/dram.h"

#include <stdlib.h>

/* A stream fills all channels alike, and they are not to write at the same moment. */
void dram_restart(dram *self) {
    for (uint32_t i = 0; i < self->channel_count; i++)
        self->channels[i] =
            (dram_channel){.bus = self->channels[i].bus,
                           .batches = i << 20,
                           .lines_left = 1 + (uint32_t)(fmod(i * M_SQRT2, 1) * self->batch_lines)};
}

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
        .turnaround = params->dram_turnaround,
        .channel_count = params->dram_channels,
        .batch_lines = params->dram_batch_lines,
        .spread_cycles = params->dram_latency_spread,
        .channels = calloc(params->dram_channels, sizeof *self->channels),
        .banks = calloc((size_t)params->dram_channels * params->dram_banks, sizeof *self->banks),
    };
    if (self->channels)
        dram_restart(self);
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
    return self->last_served = WF_MAX(on_bus, bank->recent[slot].opens);
}

/* The line that completes a batch takes the bus for all of its writes. Batches vary evenly about their mean
 * length, or blocks would fall into step with them. */
static ticks close_batch(const dram *self, dram_channel *own) {
    if (--own->lines_left > 0)
        return 0;
    ticks taken = own->writing;
    if (own->reading && own->writing)
        taken += (ticks)(self->turnaround * (double)(own->reading + own->writing));
    own->reading = own->writing = 0;
    own->lines_left = 1 + scramble(++own->batches) % (2 * self->batch_lines - 1);
    return taken;
}

cycle dram_read(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                wf_counters *counters) {
    ticks moving = sectors * self->sector_ticks;
    counters->dram_reads += sectors;
    self->channels[channel].reading += moving;
    return transfer(self, channel, line, moving + close_batch(self, &self->channels[channel]), now, counters);
}

cycle dram_write(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
                 wf_counters *counters) {
    dram_channel *own = &self->channels[channel];
    ticks moving = sectors * self->sector_ticks;
    counters->dram_writes += sectors;
    /* With no read to give way to, it goes at once. */
    own->writing += own->reading ? moving : 0;
    moving = own->reading ? 0 : moving;
    return transfer(self, channel, line, moving + close_batch(self, own), now, counters);
}

/* Evenly spread between two bounds, by a hash of the piece. */
int32_t dram_latency_offset(const dram *self, line_number line) {
    enum { PIECE_LINES = 32 };
    return (int32_t)((int32_t)scramble(line / PIECE_LINES) * (sqrt(3) / 0x1p31) * self->spread_cycles);
}
