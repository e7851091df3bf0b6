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
        .buses = calloc(params->dram_channels, sizeof *self->buses),
        .banks = calloc((size_t)params->dram_channels * params->dram_banks, sizeof *self->banks),
    };
    return self->buses && self->banks;
}

void dram_release(dram *self) {
    free(self->buses);
    free(self->banks);
}

cycle dram_transfer(dram *self, uint32_t channel, line_number line, unsigned sectors, cycle now,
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
    cycle on_bus =
        port_take(&self->buses[channel], self->is_fifo ? WF_MAX(now, bank->recent[slot].opens) : now,
                  sectors * self->sector_ticks);
    bank->recent[slot].closes = WF_MAX(bank->recent[slot].closes, on_bus);
    return WF_MAX(on_bus, bank->recent[slot].opens);
}
