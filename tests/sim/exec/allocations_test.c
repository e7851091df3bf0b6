#include "check.h"
#include "exec/allocations.h"

#include <gsl/gsl_rng.h>
#include <stdlib.h>

TEST(every_allocation_takes_the_first_gap_that_holds_it) {
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    allocation_list list = {0};
    for (unsigned turn = 0; turn < 5000; turn++) {
        if (list.count > 0 && gsl_rng_uniform_int(random, 20) < 9) {
            allocations_remove(&list, &list.items[gsl_rng_uniform_int(random, list.count)]);
            continue;
        }
        uint64_t bytes = 1 + 20 * gsl_rng_uniform_int(random, 6), address = 0, first = 1024;
        uint64_t alignment = bytes > 64 ? 64 : 16;
        for (size_t i = 0; i < list.count && first + bytes > list.items[i].address; i++)
            first = wf_round_up(list.items[i].address + list.items[i].bytes, alignment);
        size_t place = allocations_find_gap(&list, 1024, bytes, alignment, &address);
        CHECK_EQUAL(address, first);
        REQUIRE(allocations_insert(&list, place, (allocation){address, bytes}));
    }
    free(list.items);
    gsl_rng_free(random);
}
