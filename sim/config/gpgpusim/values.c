#include "config/gpgpusim/values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ADDRESS_BITS = 64 };

bool scheduler_spec_parse(scheduler_spec *self, const char *text) {
    wf_short_text name;
    size_t name_length = strcspn(text, ":");
    snprintf(name.text, sizeof name.text, "%.*s", (int)name_length, text);
    *self = (scheduler_spec){.policy = WF_SCHEDULER_greedy};
    if (wf_choice_index("lrr|rrr", name.text) >= 0) {
        self->policy = WF_SCHEDULER_round_robin;
    } else if (wf_choice_index("two_level_active", name.text) >= 0) {
        number_list fields;
        self->policy = WF_SCHEDULER_two_level;
        if (text[name_length] && number_list_parse(&fields, KIND_COLONS, text + name_length + 1))
            self->active_warps = (unsigned)fields.items[0];
    } else {
        return wf_choice_index("gto|old|oldest|warp_limiting", name.text) >= 0;
    }
    return true;
}

value_text scheduler_spec_format(const scheduler_spec *self) {
    value_text result;
    /* The last two fields ask for the only orders that GPGPU-Sim implements: round robin at both levels. */
    if (self->policy == WF_SCHEDULER_two_level)
        snprintf(result.text, sizeof result.text, "two_level_active:%u:0:1", self->active_warps);
    else
        snprintf(result.text, sizeof result.text, self->policy == WF_SCHEDULER_round_robin ? "lrr" : "gto");
    return result;
}

static char separator(value_kind kind) {
    return kind == KIND_COMMAS ? ',' : ':';
}

/* Moves past a number that is not negative and fits 32 bits. */
static bool take_number(const char **text, bool whole, double *value) {
    char *end = NULL;
    *value = strtod(*text, &end);
    bool ok = end != *text && *value >= 0 && *value <= UINT32_MAX && (!whole || *value == floor(*value));
    *text = end;
    return ok;
}

bool number_list_parse(number_list *self, value_kind kind, const char *text) {
    *self = (number_list){0};
    do {
        double value = 0;
        if (self->count == NUMBER_LIST_LIMIT || !take_number(&text, kind != KIND_CLOCKS, &value) ||
            (kind == KIND_CLOCKS && value < 1e-3))
            return false;
        self->items[self->count++] = value;
    } while (*text++ == separator(kind));
    return text[-1] == '\0';
}

value_text number_list_format(const number_list *self, value_kind kind) {
    value_text result = {""};
    size_t used = 0;
    for (unsigned i = 0; i < self->count; i++) {
        if (i > 0)
            result.text[used++] = separator(kind);
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%.10g", self->items[i]);
    }
    return result;
}

static bool is_one_of(char letter, const char *letters) {
    return letter != '\0' && strchr(letters, letter);
}

bool cache_spec_parse(cache_spec *self, const char *text) {
    *self = (cache_spec){0};
    if (strcmp(text, "none") == 0)
        return true;
    int fields =
        sscanf(text, "%c:%9u:%9u:%9u,%c:%c:%c:%c:%c,%c:%9u:%9u,%9u:%9u,%9u", &self->type, &self->sets,
               &self->line_bytes, &self->ways, &self->replacement, &self->write, &self->allocation,
               &self->write_allocation, &self->set_index, &self->miss_type, &self->miss_entries,
               &self->merges, &self->miss_queue, &self->result_queue, &self->port_bytes);
    self->fields = fields < 12 ? 0 : (unsigned)fields;
    /* Writing it back shows up whatever sscanf stopped at or let through. */
    return strcmp(text, cache_spec_format(self).text) == 0 && cache_bytes(self) > 0 &&
           is_one_of(self->type, "NS") && is_one_of(self->replacement, "LF") &&
           is_one_of(self->write, "RBTEL") && is_one_of(self->allocation, "mfs") &&
           is_one_of(self->write_allocation, "NWFL") && is_one_of(self->set_index, "LXPHC") &&
           is_one_of(self->miss_type, "ASFT");
}

value_text cache_spec_format(const cache_spec *self) {
    value_text result = {"none"};
    if (self->fields == 0)
        return result;
    snprintf(result.text, sizeof result.text, "%c:%u:%u:%u,%c:%c:%c:%c:%c,%c:%u:%u,%u:%u,%u", self->type,
             self->sets, self->line_bytes, self->ways, self->replacement, self->write, self->allocation,
             self->write_allocation, self->set_index, self->miss_type, self->miss_entries, self->merges,
             self->miss_queue, self->result_queue, self->port_bytes);
    char *end = result.text + strlen(result.text);
    for (unsigned fields = 15; fields > self->fields; fields--) {
        while (isdigit((unsigned char)*--end))
            continue;
        *end = '\0';
    }
    return result;
}

static const char dram_field_names[] = "nbk|CCD|RRD|RCD|RAS|RP|RC|CL|WL|CDLR|WR|nbkgrp|CCDL|RTPL";

/* Returns a bit for each field that was given, or 0 if the text is wrong. */
static unsigned parse_named_timing(dram_timing *self, const char *text) {
    unsigned given = 0;
    while (*(text += strspn(text, ":; ")) != '\0') {
        wf_short_text name;
        size_t length = strcspn(text, "= ");
        snprintf(name.text, sizeof name.text, "%.*s", (int)length, text);
        text += length + strspn(text + length, "= ");
        int field = wf_choice_index(dram_field_names, name.text);
        if (field < 0 || !take_number(&text, true, &self->at[field]))
            return 0;
        given |= 1U << field;
    }
    return given;
}

bool dram_timing_parse(dram_timing *self, const char *text) {
    *self = (dram_timing){.at[DRAM_BANK_GROUPS] = 1};
    unsigned given = 0, required = (1U << DRAM_BANK_GROUPS) - 1;
    number_list list;
    if (strchr(text, '=')) {
        given = parse_named_timing(self, text);
    } else if (number_list_parse(&list, KIND_COLONS, text) && list.count <= DRAM_FIELD_COUNT) {
        memcpy(self->at, list.items, list.count * sizeof list.items[0]);
        given = (1U << list.count) - 1;
    }
    return (given & required) == required;
}

value_text dram_timing_format(const dram_timing *self) {
    value_text result;
    size_t used = 0;
    for (dram_field field = 0; field < DRAM_FIELD_COUNT; field++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%s=%.0f", field ? ":" : "",
                                 wf_choice_name(dram_field_names, field).text, self->at[field]);
    return result;
}

bool address_map_parse(address_map *self, const char *text) {
    *self = (address_map){.any_channel_count = strncmp(text, "dramid@", 7) == 0};
    if (self->any_channel_count) {
        double lowest_channel_bit = 0;
        text += 7;
        if (!take_number(&text, true, &lowest_channel_bit) || *text++ != ';')
            return false;
    }
    unsigned bits = 0;
    for (; *text; text++) {
        if (is_one_of(*text, ".| "))
            continue;
        if (!is_one_of(*text, self->any_channel_count ? "0BbRrCcSs" : "0BbRrCcSsDd"))
            return false;
        self->bank_bits += is_one_of(*text, "Bb");
        self->column_bits += is_one_of(*text, "CcSs");
        bits++;
    }
    return bits == ADDRESS_BITS;
}

value_text address_map_format(const address_map *self, unsigned slice_bits) {
    enum { SECTOR_BITS = 5, LINE_BITS = 7, ROW_BITS = 16 };
    const struct {
        char letter;
        unsigned bits;
    } from_lowest[] = {{'S', SECTOR_BITS},
                       {'C', LINE_BITS - SECTOR_BITS},
                       {'B', slice_bits},
                       {'C', self->column_bits - LINE_BITS},
                       {'B', self->bank_bits - slice_bits},
                       {'R', ROW_BITS}};
    char letters[ADDRESS_BITS];
    memset(letters, '0', sizeof letters);
    char *field = letters + ADDRESS_BITS;
    for (size_t i = 0; i < WF_COUNT(from_lowest); i++) {
        field -= from_lowest[i].bits;
        memset(field, from_lowest[i].letter, from_lowest[i].bits);
    }
    value_text result;
    snprintf(result.text, sizeof result.text, "dramid@8;%.*s", ADDRESS_BITS, letters);
    return result;
}

/* GPGPU-Sim reads 0x as hexadecimal and a leading 0 as octal. */
static bool is_integer_within(const char *text, long long least, long long most) {
    char *end = NULL;
    errno = 0;
    long long value = strtoll(text, &end, 0);
    return *end == '\0' && errno == 0 && value >= least && value <= most;
}

static bool check_list(value_kind kind, unsigned least_values, const char *text, wf_error *error) {
    number_list list;
    if (!number_list_parse(&list, kind, text))
        return wf_fail(error, WF_BAD_INPUT, "is not a list of %u to %d %s numbers separated by \"%c\"",
                       least_values, NUMBER_LIST_LIMIT, kind == KIND_CLOCKS ? "positive" : "whole",
                       separator(kind));
    return list.count >= least_values ||
           wf_fail(error, WF_BAD_INPUT, "has %u of the %u values that it needs", list.count, least_values);
}

bool value_check(value_kind kind, unsigned least_values, const char *text, wf_error *error) {
    cache_spec cache;
    dram_timing timing;
    address_map map;
    switch (kind) {
    case KIND_TEXT:
        return !strpbrk(text, "#\"\r\n") ||
               wf_fail(error, WF_BAD_INPUT, "holds a #, a quote or a line break, as no value may");
    case KIND_FLAG:
        return is_integer_within(text, 0, 1) || wf_fail(error, WF_BAD_INPUT, "is not 0 or 1");
    case KIND_WHOLE:
    case KIND_SIGNED:
        if (!is_integer_within(text, INT64_MIN, INT64_MAX))
            return wf_fail(error, WF_BAD_INPUT, "is not %s",
                           wf_parse_number(text, &(double){0}) ? "a whole number" : "a number");
        return kind == KIND_SIGNED || is_integer_within(text, 0, UINT32_MAX) ||
               wf_fail(error, WF_BAD_INPUT, "is outside 0 to %u", UINT32_MAX);
    case KIND_SCHEDULER:
        return scheduler_spec_parse(&(scheduler_spec){0}, text) ||
               wf_fail(error, WF_BAD_INPUT, "is not lrr, rrr, gto, old, two_level_active or warp_limiting");
    case KIND_CACHE:
        return cache_spec_parse(&cache, text) ||
               wf_fail(error, WF_BAD_INPUT,
                       "is neither none nor of the form [NS]:SETS:LINE:WAYS,"
                       "[LF]:[RBTEL]:[mfs]:[NWFL]:[LXPHC],[ASFT]:ENTRIES:MERGES,QUEUE");
    case KIND_TIMING:
        return dram_timing_parse(&timing, text) ||
               wf_fail(error, WF_BAD_INPUT,
                       "does not give a whole number for each of nbk, CCD, RRD, RCD, RAS, "
                       "RP, RC, CL, WL, CDLR and WR, and optionally nbkgrp, CCDL and RTPL");
    case KIND_MAPPING:
        return address_map_parse(&map, text) ||
               wf_fail(error, WF_BAD_INPUT,
                       "is not dramid@BIT; and then one of 0, R, B, C and S for each of 64 bits");
    default:
        return check_list(kind, least_values, text, error);
    }
}
