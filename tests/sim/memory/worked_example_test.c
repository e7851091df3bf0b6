/* The replacement policy that docs/policies.md adds. */
#include "../../../docs/examples/no_reuse.h"
#include "memory/replacement/access.h"
#include "program.h"

enum { WAYS = 8, TABLE_LINES = 2, STREAM_LINES = 64, ROUNDS = 10, TABLE_PC = 5, STREAM_PC = 9 };

static bool misses(cache *tags, bool is_example, line_number line, uint32_t pc) {
    access_source source = {pc, ACCESS_READ};
    cache_line *entry = is_example ? ACCESS_UNDER(no_reuse, tags, line, source, NULL)
                                   : ACCESS_UNDER(srrip, tags, line, source, NULL);
    bool was_absent = !entry->valid;
    entry->valid = ALL_SECTORS;
    return was_absent;
}

/* Each round reads a table twice, and then new lines of a stream, through a cache of one set. */
static unsigned table_misses(bool is_example) {
    cache tags;
    REQUIRE(cache_init(&tags, WAYS, WAYS));
    unsigned count = 0;
    line_number streamed = TABLE_LINES;
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (line_number i = 0; i < 2 * TABLE_LINES; i++)
            count += misses(&tags, is_example, i % TABLE_LINES, TABLE_PC);
        for (unsigned i = 0; i < STREAM_LINES; i++)
            CHECK(misses(&tags, is_example, streamed++, STREAM_PC));
    }
    cache_release(&tags);
    return count;
}

TEST(the_example_keeps_a_table_that_srrip_loses_to_a_stream) {
    CHECK_EQUAL(table_misses(false), TABLE_LINES * ROUNDS);
    CHECK_EQUAL(table_misses(true), TABLE_LINES);
}

TEST(the_page_shows_the_code_that_is_tested) {
    CHECK_CONTAINS(file_text(SOURCE_DIR "/docs/policies.md"),
                   file_text(SOURCE_DIR "/docs/examples/no_reuse.h"));
}
