/* What must hold between parameters for a GPU to be simulated. */
#include "warpfit/parameters.h"

static bool at_most(const wf_params *self, wf_param lesser, wf_param greater, wf_error *error) {
    if (wf_param_get(self, lesser) <= wf_param_get(self, greater))
        return true;
    return wf_fail(error, WF_BAD_INPUT, "%s is %s, which is more than %s, %s", wf_param_table[lesser].key,
                   wf_param_format(self, lesser).text, wf_param_table[greater].key,
                   wf_param_format(self, greater).text);
}

static bool holds_one_set(const wf_params *self, wf_param size, wf_param ways, double line_bytes,
                          wf_error *error) {
    if (wf_param_get(self, size) >= wf_param_get(self, ways) * line_bytes)
        return true;
    return wf_fail(error, WF_BAD_INPUT, "%s is %s, too small for %s, %s, with lines of %g bytes",
                   wf_param_table[size].key, wf_param_format(self, size).text, wf_param_table[ways].key,
                   wf_param_format(self, ways).text, line_bytes);
}

static bool is_whole_sectors(const wf_params *self, wf_param fill, wf_error *error) {
    double bytes = wf_param_get(self, fill);
    return bytes == 32 || bytes == 64 || bytes == 128 ||
           wf_fail(error, WF_BAD_INPUT, "%s is %g, which is not 32, 64 or 128", wf_param_table[fill].key,
                   bytes);
}

static bool check_data_caches(const wf_params *self, wf_error *error) {
    if (self->l2_near_bytes && !(at_most(self, WF_P_l2_near_bytes, WF_P_l2_size_bytes, error) &&
                                 holds_one_set(self, WF_P_l2_near_bytes, WF_P_l2_near_ways, 128, error) &&
                                 at_most(self, WF_P_l2_latency, WF_P_l2_far_latency, error) &&
                                 at_most(self, WF_P_l2_far_latency, WF_P_dram_latency, error)))
        return false;
    return holds_one_set(self, WF_P_l1d_size_bytes, WF_P_l1d_ways, 128, error) &&
           holds_one_set(self, WF_P_l2_size_bytes, WF_P_l2_ways, 128, error) &&
           is_whole_sectors(self, WF_P_l1d_fill_bytes, error) &&
           is_whole_sectors(self, WF_P_l2_fill_bytes, error) &&
           at_most(self, WF_P_l1d_latency, WF_P_l2_latency, error) &&
           at_most(self, WF_P_l2_latency, WF_P_dram_latency, error);
}

static bool check_instruction_caches(const wf_params *self, wf_error *error) {
    if (self->icache0_scope > WF_SCOPE_SM)
        return wf_fail(error, WF_BAD_INPUT,
                       "icache0.scope is %s; the first level belongs to a scheduler or an SM",
                       wf_param_format(self, WF_P_icache0_scope).text);
    static const wf_param never_shrinking[] = {WF_P_icache0_line_bytes, WF_P_icache0_latency,
                                               WF_P_icache0_scope};
    unsigned inner = 0;
    for (unsigned level = 0; level < WF_ICACHE_LEVELS; level++) {
        wf_param size = wf_icache_param(level, WF_P_icache0_size_bytes);
        if (wf_param_get(self, size) == 0)
            continue;
        double line_bytes = wf_param_get(self, wf_icache_param(level, WF_P_icache0_line_bytes));
        if (!holds_one_set(self, size, wf_icache_param(level, WF_P_icache0_ways), line_bytes, error))
            return false;
        for (size_t i = 0; i < WF_COUNT(never_shrinking); i++)
            if (!at_most(self, wf_icache_param(inner, never_shrinking[i]),
                         wf_icache_param(level, never_shrinking[i]), error))
                return false;
        inner = level;
    }
    return true;
}

static bool check_carveouts(const wf_params *self, wf_error *error) {
    const wf_list *carveouts = &self->shmem_carveouts_kib;
    for (uint32_t i = 0; i < carveouts->count; i++)
        if (WF_KIB(carveouts->items[i]) > self->shmem_per_sm_bytes)
            return wf_fail(error, WF_BAD_INPUT,
                           "shmem.carveouts_kib holds %u KiB, which is more than shmem.per_sm_bytes, %u",
                           carveouts->items[i], self->shmem_per_sm_bytes);
    return true;
}

bool wf_params_check(const wf_params *self, wf_error *error) {
    return check_data_caches(self, error) && check_instruction_caches(self, error) &&
           check_carveouts(self, error);
}
