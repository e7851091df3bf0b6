#include "calibrate/fit/fit.h"

size_t landmarks_of(const curve *source, const wf_params *params, landmark *found) {
    /* An entry covers a page, or a node if those are further apart. */
    double entry_bytes =
        WF_MAX(params->tlb_page_bytes, source->samples.items[0].point.values[LATENCY_STRIDE]);
    const landmark l1 = {"L1", params->l1d_size_bytes}, near = {"near L2", params->l2_near_bytes},
                   l2 = {"L2", params->l2_size_bytes};
    const struct {
        const benchmark *benchmark;
        const char *variants;
        landmark marks[LANDMARK_LIMIT];
    } shown[] = {
        {&latency_benchmark, "", {l1, near, l2}},
        {&latency_benchmark,
         "texture",
         {params->texture_size_bytes ? (landmark){"texture cache", params->texture_size_bytes} : l1}},
        {&latency_benchmark,
         "constant",
         {{"first level", params->constant_size_bytes}, {"second level", params->constant_outer_size_bytes}}},
        {&latency_benchmark,
         "tlb",
         {{"an SM's TLB", params->tlb_entries * entry_bytes},
          {"shared TLB", params->tlb_outer_entries * entry_bytes}}},
        {&bandwidth_benchmark, "l1", {l1, l2}},
        {&bandwidth_benchmark, "l2", {l2}},
        {&icache_benchmark,
         NULL,
         {{"icache0", params->icache0_size_bytes},
          {"icache1", params->icache1_size_bytes},
          {"icache2", params->icache2_size_bytes}}},
        {&shmem_benchmark,
         NULL,
         {{"a block", params->shmem_per_block_bytes}, {"with opt-in", params->shmem_per_block_opt_in_bytes}}},
    };
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT(shown); i++)
        for (size_t k = 0; k < LANDMARK_LIMIT && curve_is_of(source, shown[i].benchmark, shown[i].variants);
             k++)
            if (shown[i].marks[k].bytes > 0)
                found[count++] = shown[i].marks[k];
    return count;
}
