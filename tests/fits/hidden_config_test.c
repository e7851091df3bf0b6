/* Curves simulated from a random config, with 1% noise, are fitted from another base. */
#include "program.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double between(gsl_rng *random, double least, double most) {
    return least * pow(most / least, gsl_rng_uniform(random));
}

static void draw_geometry(gsl_rng *random, wf_params *params, wf_param size, wf_param ways, double bytes,
                          double most_ways) {
    wf_param_put(params, ways, between(random, 2, most_ways));
    double set_bytes = 512 * wf_param_get(params, ways);
    wf_param_put(params, size, round(bytes / set_bytes) * set_bytes);
}

static wf_config draw_config(gsl_rng *random, bool has_far_half) {
    wf_config hidden = gpu_with("v100", "gpu.sm_count=4");
    wf_params *params = &hidden.params;
    draw_geometry(random, params, WF_P_l1d_size_bytes, WF_P_l1d_ways, between(random, 24e3, 200e3), 8);
    draw_geometry(random, params, WF_P_l2_size_bytes, WF_P_l2_ways, between(random, 1.5e6, 6e6), 16);
    if (has_far_half)
        draw_geometry(random, params, WF_P_l2_near_bytes, WF_P_l2_near_ways, params->l2_size_bytes / 2.0, 8);
    draw_geometry(random, params, WF_P_icache0_size_bytes, WF_P_icache0_ways, between(random, 6e3, 24e3), 4);
    draw_geometry(random, params, WF_P_icache1_size_bytes, WF_P_icache1_ways, between(random, 48e3, 160e3),
                  8);
    wf_param_put(params, WF_P_l1d_latency, between(random, 20, 60));
    wf_param_put(params, WF_P_l2_latency, between(random, 150, 300));
    wf_param_put(params, WF_P_l2_far_latency, params->l2_latency * between(random, 1.4, 1.9));
    wf_param_put(params, WF_P_dram_latency, params->l2_far_latency * between(random, 1.25, 1.6));
    wf_param_put(params, WF_P_icache0_fill_bytes_per_cycle, between(random, 5, 9));
    wf_param_put(params, WF_P_icache1_fill_bytes_per_cycle, between(random, 2, 3.5));
    params->shmem_per_sm_bytes = 1024 * (uint32_t)between(random, 64, 200);
    params->shmem_reserved_bytes = 512 * (uint32_t)gsl_rng_uniform_int(random, 3);
    params->shmem_granularity_bytes = 128U << gsl_rng_uniform_int(random, 3);
    params->shmem_per_block_bytes = 1024 * (uint32_t)between(random, 24, 56);
    params->shmem_per_block_opt_in_bytes = params->shmem_per_sm_bytes - 2048;
    params->sm_max_blocks = (uint32_t)between(random, 12, 32);
    return hidden;
}

static void write_noisy(gsl_rng *random, const char *text, double largest_x, const char *path) {
    FILE *out = fopen(path, "w");
    REQUIRE(out);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1) {
        char *comma = NULL;
        double x = strtod(line, &comma);
        if (comma == line)
            fprintf(out, "%.*s\n", (int)strcspn(line, "\n"), line);
        else if (x <= largest_x)
            fprintf(out, "%.0f,%g\n", x, strtod(comma + 1, NULL) * (1 + gsl_ran_gaussian(random, 0.01)));
    }
    fclose(out);
}

static void recover(unsigned long seed) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(random, seed);
    wf_config hidden = draw_config(random, seed % 2);
    MUST_RUN("mkdir -p curves");
    FILE *out = fopen("hidden.ini", "w");
    REQUIRE(out);
    wf_config_write_ini(&hidden, out);
    fclose(out);
    write_noisy(random, MUST_RUN("warpfit bench latency --config hidden.ini").out, 64e6,
                "curves/latency.csv");
    write_noisy(random, MUST_RUN("warpfit bench icache --config hidden.ini").out, 400e3, "curves/icache.csv");
    gsl_rng_free(random);
    MUST_RUN("warpfit bench shmem --config hidden.ini -o curves/shmem.csv && warpfit fit curves --base v100 "
             "--set gpu.sm_count=4 -o found");

    static const struct {
        wf_param param;
        double percent;
    } targets[] = {
        {WF_P_l1d_size_bytes, 3},
        {WF_P_l2_size_bytes, 3},
        {WF_P_l2_near_bytes, 3},
        {WF_P_icache0_size_bytes, 3},
        {WF_P_icache1_size_bytes, 3},
        {WF_P_l1d_latency, 2},
        {WF_P_l2_latency, 2},
        {WF_P_dram_latency, 2},
        {WF_P_icache0_fill_bytes_per_cycle, 2},
        {WF_P_icache1_fill_bytes_per_cycle, 2},
        {WF_P_shmem_per_sm_bytes, 0},
        {WF_P_shmem_per_block_bytes, 0},
        {WF_P_shmem_per_block_opt_in_bytes, 0},
        {WF_P_shmem_reserved_bytes, 0},
        {WF_P_shmem_granularity_bytes, 0},
        {WF_P_sm_max_blocks, 0},
        {WF_P_l2_far_latency, 2},
    };
    wf_config found = gpu_with("found/gpu.ini", "");
    printf("\n    seed %lu, errors in percent:", seed);
    for (size_t i = 0; i < WF_COUNT(targets) - !hidden.params.l2_near_bytes; i++) {
        double got = wf_param_get(&found.params, targets[i].param),
               wanted = wf_param_get(&hidden.params, targets[i].param);
        check_near(got, wanted, targets[i].percent, wf_param_table[targets[i].param].key, __FILE__, __LINE__);
        if (got != wanted)
            printf(" %s %+.2f", wf_param_table[targets[i].param].key, 100 * (got / wanted - 1));
    }
}

/* WARPFIT_SEEDS asks for more than the two that every run tries. */
TEST(sizes_within_3_percent_and_latencies_within_2) {
    const char *asked = getenv("WARPFIT_SEEDS");
    for (unsigned long seed = 1; seed <= (asked ? strtoul(asked, NULL, 10) : 2); seed++)
        recover(seed);
}
