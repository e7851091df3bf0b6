/* How many blocks fit on an SM, and what they leave of L1. */
#include "core/plan.h"
#include "exec/global_memory.h"

static uint64_t shared_bytes_held(const wf_params *params, uint32_t asked_bytes) {
    return wf_round_up((uint64_t)asked_bytes + params->shmem_reserved_bytes, params->shmem_granularity_bytes);
}

static bool within(const wf_params *params, uint64_t needed, const char *what, wf_param limit,
                   wf_error *error) {
    if ((double)needed <= wf_param_get(params, limit))
        return true;
    if (error)
        wf_error_set(error, WF_LAUNCH_REFUSED, "a block needs %llu %s, but %s is %s",
                     (unsigned long long)needed, what, wf_param_table[limit].key,
                     wf_param_format(params, limit).text);
    return false;
}

uint32_t wf_blocks_per_sm(const wf_params *params, wf_block_needs needs, wf_error *error) {
    uint64_t warps = wf_divide_up(WF_MAX(needs.threads, 1), WARP_LANES);
    uint64_t warp_registers =
        wf_round_up((uint64_t)needs.registers_per_thread * WARP_LANES, params->sm_register_granularity);
    uint64_t shared_bytes = shared_bytes_held(params, needs.shared_bytes);
    wf_param shared_limit = needs.opt_in ? WF_P_shmem_per_block_opt_in_bytes : WF_P_shmem_per_block_bytes;
    /* Each scheduler has its own part of the register file. */
    uint64_t spread_registers = wf_round_up(warps, params->sm_schedulers) * warp_registers;
    if (!within(params, needs.threads, "threads", WF_P_sm_max_block_threads, error) ||
        !within(params, warps * WARP_LANES, "threads", WF_P_sm_max_threads, error) ||
        !within(params, warps * warp_registers, "registers", WF_P_sm_registers_per_block, error) ||
        !within(params, spread_registers, "registers", WF_P_sm_registers, error) ||
        !within(params, needs.shared_bytes, "bytes of shared memory", shared_limit, error) ||
        !within(params, shared_bytes, "bytes of shared memory", WF_P_shmem_per_sm_bytes, error))
        return 0;

    uint64_t blocks = WF_MIN(params->sm_max_blocks, params->sm_max_threads / WARP_LANES / warps);
    if (warp_registers)
        blocks = WF_MIN(blocks, params->sm_registers / params->sm_schedulers / warp_registers *
                                    params->sm_schedulers / warps);
    if (shared_bytes)
        blocks = WF_MIN(blocks, params->shmem_per_sm_bytes / shared_bytes);
    return (uint32_t)blocks;
}

/* The smallest carve-out that holds so many bytes. */
static uint64_t carveout_for(const wf_params *params, uint64_t bytes) {
    static const wf_list usual_kib = {10, {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}};
    const wf_list *sizes_kib = params->shmem_carveouts_kib.count ? &params->shmem_carveouts_kib : &usual_kib;
    uint64_t smallest = params->shmem_per_sm_bytes;
    for (uint32_t i = 0; i < sizes_kib->count; i++)
        if (WF_KIB(sizes_kib->items[i]) >= bytes)
            smallest = WF_MIN(smallest, WF_KIB(sizes_kib->items[i]));
    return smallest;
}

uint32_t l1_bytes_beside(const wf_params *params, const wf_launch *request, wf_block_needs needs,
                         uint32_t blocks) {
    if (!params->l1d_unified)
        return params->l1d_size_bytes;
    /* The driver carves out enough for full occupancy, which counts the bytes reserved for each block. */
    uint64_t block_bytes = shared_bytes_held(params, needs.shared_bytes), wanted_bytes = blocks * block_bytes;
    if (request->prefers_carveout)
        wanted_bytes =
            WF_MAX(block_bytes, (uint64_t)params->shmem_per_sm_bytes * request->carveout_percent / 100);
    uint64_t whole_bytes =
        params->l1d_size_bytes + carveout_for(params, params->sm_max_blocks * shared_bytes_held(params, 0));
    uint64_t carved_bytes = carveout_for(params, wanted_bytes),
             least_bytes = WF_MIN(params->l1d_size_bytes, WF_KIB(4));
    return (uint32_t)(WF_MAX(whole_bytes, carved_bytes + least_bytes) - carved_bytes);
}
