/* The one coherent memory behind L2: sparse, in 2 MiB pages, at addresses that never depend on the host. */
#ifndef SIM_EXEC_GLOBAL_MEMORY_H
#define SIM_EXEC_GLOBAL_MEMORY_H

#include "exec/allocations.h"
#include "ir/types.h"
#include "warpfit/device.h"

#define GLOBAL_BASE ((uint64_t)0x2000 << 32) /* where a host process has nothing of its own */
enum { PAGE_BITS = 21, PAGE_BYTES = 1 << PAGE_BITS, LINE_BYTES = 128, SECTOR_BYTES = 32, LINE_SECTORS = 4 };

enum { ALLOCATION_ALIGNMENT_BYTES = 512 };

/* Lines are numbered from GLOBAL_BASE. */
typedef uint32_t line_number;
typedef unsigned sector_mask;

static inline line_number line_of(uint64_t address) {
    return (line_number)((address - GLOBAL_BASE) / LINE_BYTES);
}

static inline uint64_t line_address(line_number line) {
    return GLOBAL_BASE + (uint64_t)line * LINE_BYTES;
}

static inline unsigned sector_count(sector_mask sectors) {
    return 0x4332322132212110 >> 4 * sectors & 0xf;
}

/* The offsets of the halves of a line that hold the first and the last of some sectors. */
enum { HALF_LINE_BYTES = LINE_BYTES / 2 };

static inline size_t first_half_with(sector_mask sectors) {
    return sectors & 0x3 ? 0 : HALF_LINE_BYTES;
}

static inline size_t last_half_with(sector_mask sectors) {
    return sectors & 0xc ? HALF_LINE_BYTES : 0;
}

enum { PAGE_EXTENTS = 64, EXTENT_BYTES = PAGE_BYTES / PAGE_EXTENTS };

/* A bit for each extent from one address to another in the same page. */
static inline uint64_t extents_between(uint64_t first, uint64_t last) {
    return ((uint64_t)2 << last / EXTENT_BYTES % PAGE_EXTENTS) -
           ((uint64_t)1 << first / EXTENT_BYTES % PAGE_EXTENTS);
}

typedef struct {
    uint8_t *bytes; /* NULL if the page is computed */
    wf_computed_memory computed;
    uint64_t filled_extents; /* a bit for each that is wholly allocated, which saves a search */
    uint32_t allocations;
    uint32_t reachable_bytes; /* from its start: all of an allocated page, unless it is borrowed */
    bool is_read_only;
    bool is_borrowed; /* its bytes are someone else's */
} memory_page;

typedef struct global_memory {
    uint64_t capacity_bytes, allocated_bytes;
    uint64_t frees; /* so far; each may end a span */
    bool maps_to_host;
    WF_ARRAY(memory_page) pages;
    allocation_list allocations;
} global_memory;

void global_memory_release(global_memory *self);

/* `computed` is NULL for ordinary memory. */
bool global_memory_allocate(global_memory *self, uint64_t bytes, const wf_computed_memory *computed,
                            uint64_t *address, wf_error *error);
bool global_memory_free(global_memory *self, uint64_t address, wf_error *error);

/* Asks for huge pages where all the bytes of one are about to be written. */
void global_memory_expect_write(const global_memory *self, uint64_t address, uint64_t bytes);

/* Makes the host's bytes appear at an address in free pages, which is as far into its page as they are into
 * the host's. The rest of the host's first and last page come with them. Freeing it gives them back. */
bool global_memory_borrow(global_memory *self, uint64_t address, const void *on_host, uint64_t bytes,
                          bool is_read_only, wf_error *error);

/* The allocation that holds an address, or NULL. */
static inline const used_range *global_memory_allocation(const global_memory *self, uint64_t address) {
    return allocations_find(&self->allocations, address);
}

/* The page of an address, or NULL if nothing is allocated there. */
static inline const memory_page *global_memory_page(const global_memory *self, uint64_t address) {
    uint64_t index = (address - GLOBAL_BASE) >> PAGE_BITS;
    return index < self->pages.count && address % PAGE_BYTES < self->pages.items[index].reachable_bytes
               ? &self->pages.items[index]
               : NULL;
}

/* Addresses that an access may use without a fault or a warning, and whose bytes follow each other on the
 * host. It starts at a multiple of a line, and has less than 2 GiB. */
typedef struct {
    uint64_t address;
    uint32_t bytes;
    ptx_space space;
    uint8_t *on_host; /* only of global memory */
} memory_span;

/* Around an address, in its allocation. It has no bytes if there is no such span. */
memory_span global_memory_span(const global_memory *self, uint64_t address, bool is_written);

/* The bytes of a line in ordinary memory. */
static inline uint8_t *global_memory_line(const global_memory *self, line_number line) {
    enum { PAGE_LINES = PAGE_BYTES / LINE_BYTES };
    return self->pages.items[line / PAGE_LINES].bytes + (size_t)(line % PAGE_LINES) * LINE_BYTES;
}

/* Copies sectors of an allocated line to their places in a line-sized buffer. Others may come along. */
void global_memory_read_line(const global_memory *self, line_number line, sector_mask sectors,
                             uint8_t *buffer);

/* Copies for the host. The range must lie in one allocation of ordinary memory. */
bool global_memory_write(global_memory *self, uint64_t address, const void *from, size_t bytes,
                         wf_error *error);
bool global_memory_read(const global_memory *self, uint64_t address, void *to, size_t bytes, wf_error *error);

#endif
