/* A hash table from names to numbers, in which a newer entry hides an older one until it is dropped. */
#ifndef SIM_PTX_NAMES_H
#define SIM_PTX_NAMES_H

#include "ptx/lexer.h"
#include "warpfit/support.h"

typedef struct {
    span name;
    uint32_t kind, index, count;
    uint32_t elements; /* of a vector register */
    uint32_t older;    /* in the same bucket, counted from 1 */
} name_entry;

enum { NAME_BUCKETS = 4096 };

/* Zero it to start, and free `entries.items` at the end. */
typedef struct {
    WF_ARRAY(name_entry) entries;
    uint32_t newest[NAME_BUCKETS];
} name_table;

bool names_add(name_table *self, name_entry entry);
const name_entry *names_find(const name_table *self, span name);

/* Drops all but the oldest `count` entries. */
void names_truncate(name_table *self, size_t count);

#endif
