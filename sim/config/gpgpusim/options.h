/* A set of GPGPU-Sim options, each of them known and well formed. */
#ifndef SIM_CONFIG_GPGPUSIM_OPTIONS_H
#define SIM_CONFIG_GPGPUSIM_OPTIONS_H

#include "config/gpgpusim/values.h"
#include "warpfit/config.h"

typedef enum {
#define OPTION(id, ...) OPT_##id,
#include "config/gpgpusim/option_table.h"
#undef OPTION
    OPTION_COUNT
} option_id;

typedef enum {
    ROLE_MODELLED, /* sets a parameter, or acts in `warpfit run` */
    ROLE_PASSED,   /* only carried to the export; departures.c names those that matter */
    ROLE_RETIRED,  /* still in stock configs, but GPGPU-Sim 4.2 refuses it */
} option_role;

typedef struct {
    const char *name;
    option_role role;
    value_kind kind;
    unsigned least_values;
    const char *their_default, *our_value;
} option_info;

extern const option_info gpgpusim_option_table[OPTION_COUNT];

/* Zero it to start. */
typedef struct {
    struct {
        bool given;
        unsigned line;
        value_text value;
    } at[OPTION_COUNT];
} option_set;

/* Finds a name that has no dash; the error suggests the nearest. */
bool option_find(const char *name, option_id *match, wf_error *error);

/* Says what is wrong with a value as users type it, if anything is. */
bool option_accepts(option_id id, const char *value, wf_error *error);

/* Puts the option's place and name before the message, and is false. */
bool options_blame(const option_set *self, option_id id, const char *file_name, wf_error *error);

/* These give GPGPU-Sim's default for an option that was left out. */
const char *options_text(const option_set *self, option_id id);
uint32_t options_whole(const option_set *self, option_id id);
number_list options_list(const option_set *self, option_id id);
scheduler_spec options_scheduler(const option_set *self);
cache_spec options_cache(const option_set *self, option_id id);
dram_timing options_timing(const option_set *self);
address_map options_address_map(const option_set *self);

void options_put(option_set *self, option_id id, const char *value);
/* Stores the nearest whole number that is not negative. */
void options_put_whole(option_set *self, option_id id, double value);
void options_put_list(option_set *self, option_id id, const number_list *list);
void options_put_cache(option_set *self, option_id id, const cache_spec *cache);

/* The text of a gpgpusim.config. */
bool options_read(option_set *self, const char *text, const char *file_name, wf_error *error);
void options_write(const option_set *self, FILE *out);

/* Adds the options that a config keeps. */
void options_add_kept(option_set *self, const wf_config *config);

#endif
