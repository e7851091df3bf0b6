#include "exec/global_memory.h"

#include "ir/instruction.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Huge pages are far quicker to get and to read, but one written byte makes a whole one resident. */
enum { DENSE_LEAST_BYTES = 128 << 10, DENSE_LIMIT_BYTES = 256 << 20 };

static size_t page_index(uint64_t address) {
    return (address - GLOBAL_BASE) >> PAGE_BITS;
}

static void unmap(memory_page *page) {
    if (page->bytes && !page->is_borrowed)
        munmap(page->bytes, PAGE_BYTES);
    *page = (memory_page){0};
}

void global_memory_release(global_memory *self) {
    for (size_t i = 0; i < self->pages.count; i++)
        unmap(&self->pages.items[i]);
    free(self->pages.items);
    allocations_release(&self->allocations);
}

static void leave_pages(global_memory *self, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        if (--self->pages.items[i].allocations == 0)
            unmap(&self->pages.items[i]);
}

static bool extend_table(global_memory *self, size_t last_index) {
    while (self->pages.count <= last_index)
        if (!WF_PUSH(self->pages, (memory_page){0}))
            return false;
    return true;
}

/* Pages that are new together get one mapping, so that their bytes follow each other. */
static bool map_pages(global_memory *self, size_t first, size_t end) {
    size_t count = 1;
    while (first + count < end && !self->pages.items[first + count].bytes)
        count++;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void *place = self->maps_to_host ? (void *)(GLOBAL_BASE + first * PAGE_BYTES) : NULL;
    uint8_t *bytes =
        mmap(place, count * PAGE_BYTES, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (place ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    for (size_t i = 0; bytes != MAP_FAILED && i < count; i++)
        self->pages.items[first + i].bytes = bytes + i * PAGE_BYTES;
    return bytes != MAP_FAILED;
}

static bool enter_page(global_memory *self, size_t index, size_t end, const wf_computed_memory *computed) {
    if (!extend_table(self, end - 1))
        return false;
    memory_page *page = &self->pages.items[index];
    if (computed) {
        page->computed = *computed;
        page->is_read_only = true;
    } else if (!page->bytes && !map_pages(self, index, end)) {
        return false;
    }
    page->allocations++;
    page->reachable_bytes = PAGE_BYTES;
    return true;
}

/* Those that lie wholly in an allocation. */
static void mark_extents(global_memory *self, used_range held, bool are_filled) {
    uint64_t end = (held.address + held.bytes) / EXTENT_BYTES * EXTENT_BYTES;
    for (uint64_t start = wf_round_up(held.address, EXTENT_BYTES), stop = 0; start < end; start = stop) {
        stop = WF_MIN(end, wf_round_up(start + 1, PAGE_BYTES));
        uint64_t *filled = &self->pages.items[page_index(start)].filled_extents,
                 extents = extents_between(start, stop - 1);
        *filled = are_filled ? *filled | extents : *filled & ~extents;
    }
}

bool global_memory_allocate(global_memory *self, uint64_t bytes, const wf_computed_memory *computed,
                            uint64_t *address, wf_error *error) {
    uint64_t held_bytes = wf_round_up(WF_MAX(bytes, 1), computed ? PAGE_BYTES : 1);
    *address = allocations_find_gap(&self->allocations, GLOBAL_BASE, held_bytes,
                                    held_bytes >= PAGE_BYTES ? PAGE_BYTES : ALLOCATION_ALIGNMENT_BYTES);
    if (bytes > self->capacity_bytes || *address - GLOBAL_BASE + held_bytes > self->capacity_bytes)
        return wf_fail(error, WF_OUT_OF_DEVICE_MEMORY,
                       "no room for %s in device memory: dram.size_mib is %" PRIu64,
                       wf_format_bytes((double)bytes).text, self->capacity_bytes >> 20);

    size_t first = page_index(*address), end = page_index(*address + held_bytes - 1) + 1, entered = first;
    while (entered < end && enter_page(self, entered, end, computed))
        entered++;
    if (entered < end || !allocations_insert(&self->allocations, (used_range){*address, held_bytes},
                                             ALLOCATION_ALIGNMENT_BYTES)) {
        leave_pages(self, first, entered);
        return wf_fail_memory(error);
    }
    self->allocated_bytes += held_bytes;
    mark_extents(self, (used_range){*address, held_bytes}, true);
    bool is_dense =
        !computed && held_bytes >= DENSE_LEAST_BYTES && self->allocated_bytes <= DENSE_LIMIT_BYTES;
    for (size_t i = first; is_dense && i < end; i++)
        madvise(self->pages.items[i].bytes, PAGE_BYTES, MADV_HUGEPAGE);
    return true;
}

void global_memory_expect_write(const global_memory *self, uint64_t address, uint64_t bytes) {
    for (uint64_t start = wf_round_up(address, PAGE_BYTES); start + PAGE_BYTES <= address + bytes;
         start += PAGE_BYTES) {
        const memory_page *page = global_memory_page(self, start);
        if (page && page->bytes && !page->is_borrowed)
            madvise(page->bytes, PAGE_BYTES, MADV_HUGEPAGE);
    }
}

bool global_memory_borrow(global_memory *self, uint64_t address, const void *on_host, uint64_t bytes,
                          bool is_read_only, wf_error *error) {
    if (!extend_table(self, page_index(address + bytes - 1)) ||
        !allocations_insert(&self->allocations, (used_range){address, bytes}, ALLOCATION_ALIGNMENT_BYTES))
        return wf_fail_memory(error);
    uint64_t skipped_bytes = address % PAGE_BYTES,
             whole_bytes = wf_round_up(skipped_bytes + bytes, (uint64_t)getpagesize());
    for (uint64_t done = 0; done < whole_bytes; done += PAGE_BYTES)
        self->pages.items[page_index(address + done)] =
            (memory_page){.bytes = (uint8_t *)on_host - skipped_bytes + done,
                          .allocations = 1,
                          .reachable_bytes = (uint32_t)WF_MIN(whole_bytes - done, PAGE_BYTES),
                          .is_read_only = is_read_only,
                          .is_borrowed = true};
    return true;
}

bool global_memory_free(global_memory *self, uint64_t address, wf_error *error) {
    const used_range *held = global_memory_allocation(self, address);
    if (!held || held->address != address)
        return wf_fail(error, WF_BAD_INPUT, "0x%" PRIx64 " is not the start of an allocation", address);
    self->allocated_bytes -= self->pages.items[page_index(address)].is_borrowed ? 0 : held->bytes;
    mark_extents(self, *held, false);
    leave_pages(self, page_index(address), page_index(address + held->bytes - 1) + 1);
    allocations_remove(&self->allocations, held);
    self->frees++;
    return true;
}

static bool follows_on_host(const memory_page *page) {
    return page->bytes == page[-1].bytes + PAGE_BYTES;
}

memory_span global_memory_span(const global_memory *self, uint64_t address, bool is_written) {
    enum { REACH_PAGES = 256 }; /* each way */
    const used_range *held = global_memory_allocation(self, address);
    const memory_page *pages = self->pages.items, *page = global_memory_page(self, address);
    if (!held || !page || !page->bytes || (is_written && page->is_read_only))
        return (memory_span){0};
    size_t own = page_index(address), first = own, last = own;
    while (first > page_index(held->address) && own - first < REACH_PAGES && follows_on_host(&pages[first]))
        first--;
    while (last < page_index(held->address + held->bytes - 1) && last - own < REACH_PAGES &&
           follows_on_host(&pages[last + 1]))
        last++;
    uint64_t start = WF_MAX(wf_round_up(held->address, LINE_BYTES), GLOBAL_BASE + first * PAGE_BYTES),
             end = WF_MIN(held->address + held->bytes, GLOBAL_BASE + (last + 1) * PAGE_BYTES);
    return start < end ? (memory_span){start, (uint32_t)(end - start), SPACE_GLOBAL,
                                       global_memory_line(self, line_of(start))}
                       : (memory_span){0};
}

void global_memory_read_line(const global_memory *self, line_number line, sector_mask sectors,
                             uint8_t *buffer) {
    uint64_t address = line_address(line);
    const memory_page *page = &self->pages.items[page_index(address)];
    if (page->bytes) {
        /* Which sectors are wanted cannot be guessed, so this copies whole halves, and perhaps one twice. */
        const uint8_t *bytes = page->bytes + address % PAGE_BYTES;
        memcpy(buffer + first_half_with(sectors), bytes + first_half_with(sectors), HALF_LINE_BYTES);
        memcpy(buffer + last_half_with(sectors), bytes + last_half_with(sectors), HALF_LINE_BYTES);
        return;
    }
    FOR_EACH_BIT (sector, sectors) {
        for (size_t offset = sector * SECTOR_BYTES; offset < (sector + 1) * SECTOR_BYTES;
             offset += sizeof(uint64_t)) {
            uint64_t word = page->computed.word_at(page->computed.context, address + offset);
            memcpy(buffer + offset, &word, sizeof word);
        }
    }
}

static bool check_range(const global_memory *self, uint64_t address, size_t bytes, wf_error *error) {
    const used_range *found = global_memory_allocation(self, address);
    return (found && bytes <= found->address + found->bytes - address &&
            self->pages.items[page_index(address)].bytes) ||
           wf_fail(error, WF_BAD_INPUT, "the %zu bytes at 0x%" PRIx64 " are not within one allocation", bytes,
                   address);
}

/* The host's copy of an address, and how many of `bytes` follow it in the same page. */
static uint8_t *piece_at(const global_memory *self, uint64_t address, size_t bytes, size_t *piece_bytes) {
    *piece_bytes = WF_MIN(bytes, PAGE_BYTES - address % PAGE_BYTES);
    return self->pages.items[page_index(address)].bytes + address % PAGE_BYTES;
}

bool global_memory_write(global_memory *self, uint64_t address, const void *from, size_t bytes,
                         wf_error *error) {
    if (!check_range(self, address, bytes, error))
        return false;
    global_memory_expect_write(self, address, bytes);
    for (size_t done = 0, step = 0; done < bytes; done += step) {
        uint8_t *piece = piece_at(self, address + done, bytes - done, &step);
        memcpy(piece, (const uint8_t *)from + done, step);
    }
    return true;
}

bool global_memory_read(const global_memory *self, uint64_t address, void *to, size_t bytes,
                        wf_error *error) {
    if (!check_range(self, address, bytes, error))
        return false;
    for (size_t done = 0, step = 0; done < bytes; done += step) {
        const uint8_t *piece = piece_at(self, address + done, bytes - done, &step);
        memcpy((uint8_t *)to + done, piece, step);
    }
    return true;
}
