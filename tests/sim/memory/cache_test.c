#include "check.h"
#include "memory/cache.h"

#include <gsl/gsl_rng.h>
#include <string.h>

static bool hits(cache *self, line_number line) {
    cache_line *found = cache_access(self, line, NULL);
    bool was_there = found->valid;
    found->valid = 1;
    return was_there;
}

/* Of a second lap over `arrays` runs of lines, each `gap` lines after the one before. */
static double miss_ratio(uint32_t lines, uint32_t ways, uint32_t arrays, uint32_t length, uint32_t gap) {
    cache self;
    REQUIRE(cache_init(&self, lines, ways));
    unsigned misses = 0;
    for (unsigned lap = 0; lap < 2; lap++)
        for (uint32_t i = 0; i < arrays * length; i++)
            misses += !hits(&self, i / length * gap + i % length) && lap == 1;
    cache_release(&self);
    return (double)misses / (arrays * length);
}

TEST(replacement_is_least_recently_used) {
    enum { WAYS = 5 };
    cache self;
    line_number by_age[WAYS] = {0}; /* counted from 1 */
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    REQUIRE(cache_init(&self, WAYS, WAYS));
    for (unsigned step = 0; step < 2000; step++) {
        line_number line = (line_number)gsl_rng_uniform_int(random, 8);
        size_t place = 0;
        while (place < WAYS - 1 && by_age[place] != line + 1)
            place++;
        CHECK(hits(&self, line) == (by_age[place] == line + 1));
        memmove(by_age + 1, by_age, place * sizeof *by_age);
        by_age[0] = line + 1;
    }
    cache_release(&self);
    gsl_rng_free(random);
}

TEST(ramp_runs_from_the_capacity_to_one_way_past_it) {
    CHECK(miss_ratio(960, 3, 1, 960, 0) == 0);
    CHECK_WITHIN_PERCENT(miss_ratio(960, 3, 1, 1120, 0), 4.0 * 160 / 1120, 0.01);
    CHECK(miss_ratio(960, 3, 1, 1280, 0) == 1);
}

TEST(a_40_mib_cache_holds_exactly_40_mib) {
    enum { LINES = 40 * 8192 };
    CHECK(miss_ratio(LINES, 16, 1, LINES, 0) == 0);
    CHECK(miss_ratio(LINES, 16, 1, LINES + 1, 0) > 0);
}

/* A random hash would miss on 19% of these lines with three ways, and on 26% with two. */
TEST(strides_at_half_capacity_rarely_miss) {
    static const uint32_t shapes[][2] = {{960, 3}, {1024, 2}, {832, 2}, {1227, 3}, {1704, 2}};
    double total = 0, worst = 0, cases = 0;
    for (size_t i = 0; i < WF_COUNT(shapes); i++) {
        for (uint32_t stride = 2; stride <= 4096; stride *= 2, cases++) {
            double ratio = miss_ratio(shapes[i][0], shapes[i][1], shapes[i][0] / 2, 1, stride);
            total += ratio;
            worst = WF_MAX(worst, ratio);
        }
    }
    check_that(total / cases < 0.05 && worst < 0.5, __FILE__, __LINE__, "mean %g, worst %g", total / cases,
               worst);
}

TEST(several_arrays_at_half_capacity_rarely_miss) {
    double total = 0, cases = 0;
    for (uint32_t arrays = 2; arrays <= 8; arrays++) {
        CHECK(miss_ratio(960, 3, arrays, 480 / arrays, 480 / arrays + 4) == 0);
        for (uint32_t gap = 512; gap <= 1 << 20; gap *= 2, cases++)
            total += miss_ratio(960, 3, arrays, 480 / arrays, gap);
    }
    check_that(total / cases < 0.05, __FILE__, __LINE__, "mean %g", total / cases);
}

TEST(a_stream_loads_any_number_of_channels_evenly) {
    static const uint32_t channel_counts[] = {5, 10, 12, 24, 40, 80};
    for (size_t i = 0; i < WF_COUNT(channel_counts); i++) {
        uint32_t channels = channel_counts[i], loads[80] = {0};
        interleave slices = interleave_over(2 * channels);
        for (line_number line = 0; line < 200 * channels; line++)
            loads[interleave_place(slices, line) % channels]++;
        for (uint32_t channel = 0; channel < channels; channel++)
            CHECK_EQUAL(loads[channel], 200);
    }
}

TEST(division_by_an_inverse_is_exact) {
    for (uint32_t divisor = 1; divisor < 1U << 31; divisor += 1 + divisor / 7)
        for (uint32_t multiple = UINT32_MAX / divisor * divisor; multiple;
             multiple = multiple / 3 / divisor * divisor) {
            CHECK_EQUAL(divide_by_inverse(multiple, UINT64_MAX / divisor), multiple / divisor);
            CHECK_EQUAL(divide_by_inverse(multiple - 1, UINT64_MAX / divisor), multiple / divisor - 1);
        }
}
