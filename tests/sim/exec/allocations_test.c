#include "check.h"
#include "exec/global_memory.h"

#include <gsl/gsl_rng.h>
#include <string.h>

enum { BASE = 1024, LEAST_ALIGNMENT = 16 };

TEST(every_allocation_takes_the_first_gap_that_holds_it) {
    enum { TURNS = 5000 };
    static used_range sorted[TURNS];
    size_t count = 0;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    allocation_list list = {0};
    for (unsigned turn = 0; turn < TURNS; turn++) {
        if (count > 0 && gsl_rng_uniform_int(random, 20) < 9) {
            used_range *chosen = &sorted[gsl_rng_uniform_int(random, count)];
            const used_range *held = allocations_find(&list, chosen->address + chosen->bytes - 1);
            REQUIRE(held && held->address == chosen->address);
            allocations_remove(&list, held);
            CHECK(!allocations_find(&list, chosen->address));
            memmove(chosen, chosen + 1, (size_t)(&sorted[--count] - chosen) * sizeof *chosen);
            continue;
        }
        uint64_t bytes = 1 + 20 * gsl_rng_uniform_int(random, 6), first = BASE;
        uint64_t alignment = bytes > 64 ? 64 : LEAST_ALIGNMENT;
        size_t place = 0;
        for (; place < count && first + bytes > sorted[place].address; place++)
            first = wf_round_up(sorted[place].address + sorted[place].bytes, alignment);
        CHECK_EQUAL(allocations_find_gap(&list, BASE, bytes, alignment), first);
        REQUIRE(allocations_insert(&list, (used_range){first, bytes}, LEAST_ALIGNMENT));
        memmove(&sorted[place + 1], &sorted[place], (count++ - place) * sizeof *sorted);
        sorted[place] = (used_range){first, bytes};
    }
    allocations_release(&list);
    gsl_rng_free(random);
}

TEST(a_search_from_the_middle_passes_over_earlier_gaps) {
    allocation_list list = {0};
    for (uint64_t address = 0; address < 100 * 64; address += 64)
        REQUIRE(allocations_insert(&list, (used_range){address, 32}, LEAST_ALIGNMENT));
    CHECK_EQUAL(allocations_find_gap(&list, 50 * 64, 32, LEAST_ALIGNMENT), 50 * 64 + 32);
    CHECK_EQUAL(allocations_find_gap(&list, 50 * 64, 33, LEAST_ALIGNMENT), 99 * 64 + 32);
    CHECK_EQUAL(allocations_find_gap(&list, 200 * 64, 33, LEAST_ALIGNMENT), 200 * 64);
    allocations_release(&list);
}

static bool is_marked_filled(const global_memory *memory, uint64_t address) {
    const memory_page *page = global_memory_page(memory, address);
    return page && page->filled_extents & extents_between(address, address);
}

TEST(an_extent_counts_as_filled_just_while_one_allocation_covers_it) {
    enum { PLACES = 8, MOST_BYTES = 3 * PAGE_BYTES };
    global_memory memory = {.capacity_bytes = WF_MIB(1024)};
    uint64_t addresses[PLACES] = {0};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    wf_error error;
    for (unsigned turn = 0; turn < 300; turn++) {
        uint64_t *chosen = &addresses[gsl_rng_uniform_int(random, PLACES)],
                 bytes = gsl_rng_uniform_int(random, MOST_BYTES >> turn % 8);
        REQUIRE(!*chosen || global_memory_free(&memory, *chosen, &error));
        REQUIRE(global_memory_allocate(&memory, bytes, NULL, chosen, &error));
        for (uint64_t start = GLOBAL_BASE; start < GLOBAL_BASE + memory.pages.count * PAGE_BYTES;
             start += EXTENT_BYTES) {
            const used_range *held = global_memory_allocation(&memory, start);
            REQUIRE(is_marked_filled(&memory, start) ==
                    (held && start + EXTENT_BYTES <= held->address + held->bytes));
        }
    }
    global_memory_release(&memory);
    gsl_rng_free(random);
}
