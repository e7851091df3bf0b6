#include "memory/dram.h"

#include "memory/host_prefetch.h"

#include <stdlib.h>

/* A stream fills all channels alike, and they are not to write at the same moment. So each starts elsewhere
 * in its first batch, and in the sequence that batches' lengths are drawn from. */
void dram_restart(dram_channel *self) {
    enum { BATCHES_BETWEEN_CHANNELS = 1 << 20 };
    self->batch_number = self->index * BATCHES_BETWEEN_CHANNELS;
    self->batch_lines_left = 1 + (uint32_t)(fmod(self->index * M_SQRT2, 1) * self->params->dram_batch_lines);
    self->batch_reading = self->batch_writing = 0;
}

bool dram_init(dram_channel *self, const wf_params *params, uint32_t index) {
    double bytes_per_microsecond =
        wf_dram_peak_bytes_per_us(params->dram_clock_mhz, params->dram_bus_bits) * params->dram_efficiency;
    double channel_bytes_per_cycle =
        bytes_per_microsecond / params->gpu_core_clock_mhz / params->dram_channels;
    wf_params at_clock = *params;
    wf_params_settle_dram_latency(&at_clock);
    *self = (dram_channel){
        .params = params,
        .index = index,
        .latency = at_clock.dram_latency,
        .latency_spread = at_clock.dram_latency_spread,
        .lines_per_row = params->dram_row_bytes / LINE_BYTES * params->dram_channels,
        .sector_ticks = ticks_of(SECTOR_BYTES / channel_bytes_per_cycle),
        .row_ticks = ticks_of(params->dram_row_cycle_ns * params->gpu_core_clock_mhz / 1000),
        .bank_of_row = interleave_over(params->dram_banks),
        .banks = calloc(params->dram_banks, sizeof *self->banks),
    };
    dram_restart(self);
    return self->banks;
}

void dram_release(dram_channel *self) {
    free(self->banks);
}

void dram_host_prefetch(dram_channel *self) {
    enum { BANKS_WORTH_A_TRANSFER = 4 };
    if (self->transfers * BANKS_WORTH_A_TRANSFER >= self->bank_of_row.count)
        host_prefetch(self->banks, self->bank_of_row.count * sizeof *self->banks);
    self->transfers = 0;
}

static dram_transfer transfer(dram_channel *self, line_number line, ticks bus_ticks, cycle now) {
    bool is_fifo = self->params->dram_scheduling == WF_DRAM_FIFO;
    uint32_t row_number = line / self->lines_per_row;
    dram_bank *bank = &self->banks[interleave_place(self->bank_of_row, row_number)];
    self->transfers++;
    unsigned open_slots = 1U << QUEUED_ROWS; /* which one has the row cannot be guessed */
    for (unsigned i = 0; i < QUEUED_ROWS; i++)
        open_slots |= (unsigned)((bank->recent[i].number == row_number) & (bank->recent[i].closes > now))
                      << i;
    unsigned slot = (unsigned)__builtin_ctz(open_slots);
    bool opens_row = slot == QUEUED_ROWS || (is_fifo && slot != (bank->oldest - 1) % QUEUED_ROWS);
    dram_row *row = &bank->recent[opens_row ? bank->oldest++ % QUEUED_ROWS : slot];
    if (opens_row) {
        row->number = row_number;
        row->opens = port_take(&bank->activations, now, self->row_ticks);
        row->closes = port_free_at(&bank->activations);
    }
    /* Unless requests keep their order, other banks use the bus while this one waits to open its row. */
    cycle on_bus = port_take(&self->bus, is_fifo ? WF_MAX(now, row->opens) : now, bus_ticks);
    row->closes = WF_MAX(row->closes, on_bus);
    return (dram_transfer){WF_MAX(on_bus, row->opens), opens_row};
}

/* The line that completes a batch takes the bus for all of its writes. Batches vary evenly about their mean
 * length, or blocks would fall into step with them. */
static ticks close_batch(dram_channel *self) {
    if (--self->batch_lines_left > 0)
        return 0;
    ticks bus_ticks = self->batch_writing;
    if (self->batch_reading && self->batch_writing)
        bus_ticks +=
            (ticks)(self->params->dram_turnaround * (double)(self->batch_reading + self->batch_writing));
    self->batch_reading = self->batch_writing = 0;
    self->batch_lines_left = 1 + scramble(++self->batch_number) % (2 * self->params->dram_batch_lines - 1);
    return bus_ticks;
}

dram_transfer dram_read(dram_channel *self, line_number line, sector_mask sectors, cycle now) {
    ticks bus_ticks = sector_count(sectors) * self->sector_ticks;
    self->batch_reading += bus_ticks;
    return transfer(self, line, bus_ticks + close_batch(self), now);
}

/* A write is held back only if its batch has reads to give way to. */
dram_transfer dram_write(dram_channel *self, line_number line, sector_mask sectors, cycle now) {
    ticks bus_ticks = sector_count(sectors) * self->sector_ticks;
    if (self->batch_reading) {
        self->batch_writing += bus_ticks;
        bus_ticks = 0;
    }
    return transfer(self, line, bus_ticks + close_batch(self), now);
}
