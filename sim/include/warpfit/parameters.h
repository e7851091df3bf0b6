/* The numbers that describe a GPU. parameters.def declares them; this is how code reaches them. */
#ifndef WARPFIT_PARAMETERS_H
#define WARPFIT_PARAMETERS_H

#include "warpfit/error.h"
#include "warpfit/support.h"

enum { WF_LIST_LIMIT = 15, WF_ICACHE_LEVELS = 3 };

typedef struct {
    uint32_t count;
    uint32_t items[WF_LIST_LIMIT];
} wf_list;

typedef enum { WF_TYPE_WHOLE, WF_TYPE_REAL, WF_TYPE_CHOICE, WF_TYPE_LIST } wf_param_type;
#define WF_FIELD_WHOLE uint32_t
#define WF_FIELD_REAL double
#define WF_FIELD_CHOICE uint32_t
#define WF_FIELD_LIST wf_list

typedef enum {
    WF_SEARCH_STATED,     /* no benchmark sets it */
    WF_SEARCH_CONTINUOUS, /* least squares */
    WF_SEARCH_GEOMETRY,   /* simplex, since it moves a curve in jumps */
    WF_SEARCH_DISCRETE,   /* chosen from candidates */
} wf_param_search;

/* The values of the CHOICE parameters, in the order of their words. */
enum { WF_L1_WRITE_THROUGH, WF_L1_WRITE_EVICT };
enum { WF_L2_WRITE_BACK, WF_L2_WRITE_THROUGH };
enum { WF_DRAM_FIFO, WF_DRAM_FIRST_READY };
enum { WF_SCOPE_SCHEDULER, WF_SCOPE_SM, WF_SCOPE_CLUSTER, WF_SCOPE_GPU };

/* The values of the parameters that choose a policy, such as WF_SCHEDULER_greedy. */
typedef enum {
#define SCHEDULER(name, help) WF_SCHEDULER_##name,
#include "warpfit/schedulers.def"
#undef SCHEDULER
    WF_SCHEDULER_COUNT
} wf_scheduler;

typedef enum {
#define REPLACEMENT(name, help) WF_REPLACEMENT_##name,
#include "warpfit/replacement.def"
#undef REPLACEMENT
    WF_REPLACEMENT_COUNT
} wf_replacement;

typedef enum {
#define PREFETCHER(name, help) WF_PREFETCHER_##name,
#include "warpfit/prefetchers.def"
#undef PREFETCHER
    WF_PREFETCHER_COUNT
} wf_prefetcher;

/* The key l1d.latency is the field l1d_latency and has the id WF_P_l1d_latency. */
typedef struct {
#define PARAM(section, name, type, ...) WF_FIELD_##type section##_##name;
#include "warpfit/parameters.def"
#undef PARAM
} wf_params;

typedef enum {
#define PARAM(section, name, ...) WF_P_##section##_##name,
#include "warpfit/parameters.def"
#undef PARAM
    WF_PARAM_COUNT
} wf_param;

typedef struct {
    const char *key, *section, *name;
    wf_param_type type;
    wf_param_search search;
    const char *unit;
    double initial, min, max;
    const char *help;
    size_t offset;
} wf_param_info;

extern const wf_param_info wf_param_table[WF_PARAM_COUNT];

/* Whether it is in bytes, and so may be written in KiB or MiB. */
bool wf_param_is_size(const wf_param_info *info);

/* The power model's parameters come last. */
#define WF_FIRST_POWER_PARAM WF_P_power_knee_mhz

/* The parameter of another instruction-cache level that matches one of icache0. */
static inline wf_param wf_icache_param(unsigned level, wf_param of_icache0) {
    return of_icache0 + level * (WF_P_icache1_size_bytes - WF_P_icache0_size_bytes);
}

void wf_params_init(wf_params *self);

/* The most that DRAM's bus can move, which it does twice a clock. */
static inline double wf_dram_peak_bytes_per_us(double clock_mhz, double bus_bits) {
    return 2 * clock_mhz * bus_bits / 8;
}

/* These find a key in any letter case. For any other the first gives WF_PARAM_COUNT, and the second suggests
 * the nearest. */
wf_param wf_param_named(const char *key);
bool wf_param_find(const char *key, wf_param *found, wf_error *error);

/* A LIST reads as its length and cannot be put. */
double wf_param_get(const wf_params *self, wf_param param);

/* Stores the nearest value that the parameter's type and range allow. */
void wf_param_put(wf_params *self, wf_param param, double value);

/* Stores a value as users type it, or says what is wrong with it. */
bool wf_param_parse(wf_params *self, wf_param param, const char *text, wf_error *error);

typedef struct {
    char text[96];
} wf_value_text;
wf_value_text wf_param_format(const wf_params *self, wf_param param);

/* Fails for a number that is no compute capability, and could not become one. */
bool wf_capability_check(double capability, wf_error *error);

/* Checks the rules that span parameters; the error names both values. */
bool wf_params_check(const wf_params *self, wf_error *error);

/* Whether L1 and L2 are LRU and prefetch nothing, so that they hold just what was used last. Short cuts that
 * leave accesses out rely on that. */
bool wf_caches_are_plain_lru(const wf_params *self);

/* shmem.carveouts_kib, or the usual ones where that is empty. */
const wf_list *wf_carveouts_kib(const wf_params *self);

/* Restates DRAM's latency and its spread in cycles of the present core clock, which changes no time. */
void wf_params_settle_dram_latency(wf_params *self);

#endif
