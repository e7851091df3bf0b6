/* What must hold between parameters for a GPU to be simulated. */
#include "warpfit/parameters.h"

#include <math.h>
#include <string.h>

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

/* The minor versions of each major one that is complete. Any may yet come of a later one. */
static const char *const minors_of[] = {"", "0123", "01", "0257", "", "023", "012", "025", "06789"};

static bool is_capability(double value) {
    const wf_param_info *info = &wf_param_table[WF_P_gpu_compute_capability];
    if (!(value >= info->min && value <= info->max) || fabs(value * 10 - round(value * 10)) > 1e-6)
        return false;
    size_t tenths = (size_t)lround(value * 10);
    return tenths / 10 >= WF_COUNT(minors_of) || strchr(minors_of[tenths / 10], '0' + (int)(tenths % 10));
}

bool wf_capability_check(double capability, wf_error *error) {
    if (is_capability(capability))
        return true;
    /* nvcc writes 8.9 as 89, and __CUDA_ARCH__ as 890. */
    double meant = is_capability(capability / 10) ? capability / 10 : capability / 100;
    if (is_capability(meant))
        return wf_fail(error, WF_BAD_INPUT, "there is no compute capability %g; did you mean %.1f?",
                       capability, meant);
    return wf_fail(error, WF_BAD_INPUT,
                   "there is no compute capability %g; give the card's as major.minor, such as 8.6",
                   capability);
}

bool wf_params_check(const wf_params *self, wf_error *error) {
    return wf_capability_check(self->gpu_compute_capability, error) && check_data_caches(self, error) &&
           check_instruction_caches(self, error) && check_carveouts(self, error);
}
