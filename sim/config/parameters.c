#include "warpfit/parameters.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* What parameters.def needs of each table of policies: its words, each after a bar, and its help. */
// clang-format off
#define SCHEDULER ROW
#define REPLACEMENT ROW
#define PREFETCHER ROW

#define ROW(name, help) "|" #name
static const char WORDS_OF_SCHEDULER[] =
#include "warpfit/schedulers.def"
    ;
static const char WORDS_OF_REPLACEMENT[] =
#include "warpfit/replacement.def"
    ;
static const char WORDS_OF_PREFETCHER[] =
#include "warpfit/prefetchers.def"
    ;
#undef ROW

#define ROW(name, help) ". `" #name "`: " help
static const char HELP_OF_SCHEDULER[] = "Which ready warp issues"
#include "warpfit/schedulers.def"
    ;
static const char HELP_OF_REPLACEMENT[] = "Which line of a full set is evicted"
#include "warpfit/replacement.def"
    ;
static const char HELP_OF_PREFETCHER[] = "What is fetched ahead of the loads"
#include "warpfit/prefetchers.def"
    ;
#undef ROW

#undef SCHEDULER
#undef REPLACEMENT
#undef PREFETCHER
// clang-format on

const wf_param_info wf_param_table[WF_PARAM_COUNT] = {
#define PARAM(section, name, type, unit, initial, min, max, search, help)                                    \
    {#section "." #name,                                                                                     \
     #section,                                                                                               \
     #name,                                                                                                  \
     WF_TYPE_##type,                                                                                         \
     WF_SEARCH_##search,                                                                                     \
     unit,                                                                                                   \
     initial,                                                                                                \
     min,                                                                                                    \
     max,                                                                                                    \
     help,                                                                                                   \
     offsetof(wf_params, section##_##name)},
#include "warpfit/parameters.def"
#undef PARAM
};

static void *field(wf_params *self, wf_param param) {
    return (char *)self + wf_param_table[param].offset;
}

static const void *read_only_field(const wf_params *self, wf_param param) {
    return (const char *)self + wf_param_table[param].offset;
}

void wf_params_init(wf_params *self) {
    memset(self, 0, sizeof *self);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        wf_param_put(self, param, wf_param_table[param].initial);
}

wf_param wf_param_named(const char *key) {
    wf_param param = 0;
    while (param < WF_PARAM_COUNT && strcasecmp(key, wf_param_table[param].key) != 0)
        param++;
    return param;
}

bool wf_param_find(const char *key, wf_param *found, wf_error *error) {
    wf_param named = wf_param_named(key);
    if (named != WF_PARAM_COUNT) {
        *found = named;
        return true;
    }
    wf_suggestion suggestion = {.typed = key};
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        wf_suggestion_offer(&suggestion, wf_param_table[param].key);
    return wf_fail(error, WF_BAD_INPUT, "unknown key \"%s\"; did you mean \"%s\"?", key, suggestion.nearest);
}

double wf_param_get(const wf_params *self, wf_param param) {
    if (wf_param_table[param].type == WF_TYPE_REAL)
        return *(const double *)read_only_field(self, param);
    return *(const uint32_t *)read_only_field(self, param);
}

void wf_param_put(wf_params *self, wf_param param, double value) {
    const wf_param_info *info = &wf_param_table[param];
    value = fmin(fmax(value, info->min), info->max);
    if (info->type == WF_TYPE_REAL)
        *(double *)field(self, param) = value;
    else if (info->type != WF_TYPE_LIST)
        *(uint32_t *)field(self, param) = (uint32_t)lround(value);
}

bool wf_param_is_size(const wf_param_info *info) {
    return strcmp(info->unit, "bytes") == 0;
}

static bool parse_number(const wf_param_info *info, const char *text, double *value, wf_error *error) {
    bool is_size = wf_param_is_size(info);
    if (!(is_size ? wf_parse_bytes(text, value) : wf_parse_number(text, value)))
        return wf_fail(error, WF_BAD_INPUT, "%s is \"%s\", which is not a number%s", info->key, text,
                       is_size ? " of bytes, KiB or MiB" : "");
    if (info->type != WF_TYPE_REAL && *value != floor(*value))
        return wf_fail(error, WF_BAD_INPUT, "%s is %s, which is not a whole number", info->key, text);
    if (info == &wf_param_table[WF_P_gpu_compute_capability] && !wf_capability_check(*value, error))
        return false;
    if (*value < info->min || *value > info->max)
        return wf_fail(error, WF_BAD_INPUT, "%s is %s, which is outside %.10g to %.10g %s", info->key, text,
                       info->min, info->max, info->unit);
    return true;
}

static bool parse_list(const wf_param_info *info, const char *text, wf_list *list, wf_error *error) {
    wf_list parsed = {0};
    bool more = strcasecmp(text, "auto") != 0;
    while (more) {
        size_t length = strcspn(text, ",");
        wf_short_text item;
        double value = 0;
        snprintf(item.text, sizeof item.text, "%.*s", (int)length, text);
        if (parsed.count == WF_LIST_LIMIT)
            return wf_fail(error, WF_BAD_INPUT, "%s has more than %d values", info->key, WF_LIST_LIMIT);
        if (!parse_number(info, wf_trim(item.text), &value, error))
            return false;
        parsed.items[parsed.count++] = (uint32_t)value;
        more = text[length] == ',';
        text += length + more;
    }
    *list = parsed;
    return true;
}

bool wf_param_parse(wf_params *self, wf_param param, const char *text, wf_error *error) {
    const wf_param_info *info = &wf_param_table[param];
    if (*text == '\0')
        return wf_fail(error, WF_BAD_INPUT, "%s has no value", info->key);
    if (info->type == WF_TYPE_LIST)
        return parse_list(info, text, field(self, param), error);
    double value = 0;
    if (info->type == WF_TYPE_CHOICE) {
        value = wf_choice_index(info->unit, text);
        if (value < 0)
            return wf_fail(error, WF_BAD_INPUT, "%s is \"%s\", which is not one of %s", info->key, text,
                           info->unit);
    } else if (!parse_number(info, text, &value, error)) {
        return false;
    }
    wf_param_put(self, param, value);
    return true;
}

wf_value_text wf_param_format(const wf_params *self, wf_param param) {
    const wf_param_info *info = &wf_param_table[param];
    wf_value_text result = {"auto"};
    double value = wf_param_get(self, param);
    if (info->type == WF_TYPE_CHOICE) {
        snprintf(result.text, sizeof result.text, "%s", wf_choice_name(info->unit, (unsigned)value).text);
    } else if (info->type == WF_TYPE_LIST) {
        const wf_list *list = read_only_field(self, param);
        size_t used = 0;
        for (uint32_t i = 0; i < list->count; i++)
            used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%u", i ? "," : "",
                                     list->items[i]);
    } else {
        snprintf(result.text, sizeof result.text, "%.10g", value);
    }
    return result;
}

bool wf_caches_are_plain_lru(const wf_params *self) {
    return self->l1d_replacement == WF_REPLACEMENT_lru && self->l2_replacement == WF_REPLACEMENT_lru &&
           self->l1d_prefetch == WF_PREFETCHER_none && self->l2_prefetch == WF_PREFETCHER_none;
}

const wf_list *wf_carveouts_kib(const wf_params *self) {
    static const wf_list usual_kib = {10, {0, 8, 16, 32, 64, 100, 132, 164, 196, 228}};
    return self->shmem_carveouts_kib.count ? &self->shmem_carveouts_kib : &usual_kib;
}

void wf_params_settle_dram_latency(wf_params *self) {
    double scale =
        self->dram_latency_clock_mhz > 0 ? self->gpu_core_clock_mhz / self->dram_latency_clock_mhz : 1;
    double l2_cycles = self->l2_near_bytes ? self->l2_far_latency : self->l2_latency;
    self->dram_latency = (uint32_t)fmin(round(l2_cycles + (self->dram_latency - l2_cycles) * scale),
                                        wf_param_table[WF_P_dram_latency].max);
    self->dram_latency_spread = (uint32_t)fmin(round(self->dram_latency_spread * scale),
                                               wf_param_table[WF_P_dram_latency_spread].max);
    self->dram_latency_clock_mhz = self->gpu_core_clock_mhz;
}
