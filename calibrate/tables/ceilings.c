#include "calibrate/tables/ceilings.h"

static const double ANY_DRAM_BYTES_PER_S = 40e12;

static double known_or(const wf_config *card, wf_param param, double otherwise) {
    return card && wf_origin_is_of_card(wf_config_origin(card, param).kind)
               ? wf_param_get(&card->params, param)
               : otherwise;
}

ceilings ceilings_of(const wf_config *card) {
    return (ceilings){.sm_count = known_or(card, WF_P_gpu_sm_count, 512),
                      .core_mhz = known_or(card, WF_P_gpu_core_clock_mhz, 4000),
                      .l2_bytes = known_or(card, WF_P_l2_size_bytes, WF_MIB(160)),
                      .fp64_lanes = known_or(card, WF_P_fp64_lanes, 128),
                      .sfu_lanes = known_or(card, WF_P_sfu_lanes, 128),
                      .memory_mhz = known_or(card, WF_P_dram_clock_mhz, 0),
                      .bus_bits = known_or(card, WF_P_dram_bus_bits, 0)};
}

bool knows_dram_peak(const ceilings *self) {
    return self->memory_mhz > 0 && self->bus_bits > 0;
}

double dram_peak_bytes_per_s(const ceilings *self) {
    return knows_dram_peak(self) ? wf_dram_peak_bytes_per_us(self->memory_mhz, self->bus_bits) * 1e6
                                 : ANY_DRAM_BYTES_PER_S;
}
