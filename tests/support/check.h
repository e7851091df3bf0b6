/* Tests on top of CUnit. A test file is a list of TEST(one_behaviour) { ... }; check.c supplies main.
 * Give the program a test's name to run that one alone. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "warpfit/config.h"

#include <CUnit/CUnit.h>

void check_register(const char *name, void (*test)(void));

#define TEST(name)                                                                                           \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        check_register(#name, name);                                                                         \
    }                                                                                                        \
    static void name(void)

void check_that(bool holds, const char *file, unsigned line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, unsigned line);
void check_near(double actual, double expected, double percent, const char *what, const char *file,
                unsigned line);
void check_contains(const char *text, const char *part, const char *file, unsigned line);
_Noreturn void check_give_up(const char *why, const char *file, unsigned line);

#define CHECK(condition) check_that(condition, __FILE__, __LINE__, "%s", #condition)
#define CHECK_EQUAL(actual, expected) check_equal(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_WITHIN_PERCENT(actual, expected, percent)                                                      \
    check_near(actual, expected, percent, #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) check_contains(text, part, __FILE__, __LINE__)
/* These end the test when they fail. The second prints a wf_error. */
#define REQUIRE(condition) ((condition) ? (void)0 : check_give_up(#condition, __FILE__, __LINE__))
#define REQUIRE_OK(call, error) ((call) ? (void)0 : check_give_up((error).message, __FILE__, __LINE__))

/* Ends the program with the status that CTest reports as skipped. Keep such tests in a file of their own. */
_Noreturn void skip_all(const char *why);

/* The path of a file of real measurements, in a static buffer; skips where there are none. */
const char *shared_data(const char *relative_path);

/* A GPU, changed by space-separated KEY=VALUE pairs. A built-in one has its cited figures and one DRAM
 * latency, so that a new fit changes no expected value. */
wf_config gpu_with(const char *name, const char *assignments);

#endif
