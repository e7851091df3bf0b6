#include "check.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEST_LIMIT = 256, SKIPPED = 77 };

static struct {
    const char *name;
    void (*run)(void);
} tests[TEST_LIMIT];
static size_t test_count;

void check_register(const char *name, void (*test)(void)) {
    if (test_count == TEST_LIMIT)
        abort();
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

void check_that(bool holds, const char *file, unsigned line, const char *format, ...) {
    char message[2048] = "";
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}

void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, unsigned line) {
    check_that(actual == expected, file, line,
               "%s is %" PRIu64 " (0x%" PRIx64 "), not %" PRIu64 " (0x%" PRIx64 ")", what, actual, actual,
               expected, expected);
}

void check_near(double actual, double expected, double percent, const char *what, const char *file,
                unsigned line) {
    check_that(fabs(actual - expected) <= fabs(expected) * percent / 100, file, line,
               "%s is %g, not within %g%% of %g", what, actual, percent, expected);
}

void check_contains(const char *text, const char *part, const char *file, unsigned line) {
    check_that(text && strstr(text, part), file, line, "\"%s\" is not in \"%s\"", part,
               text ? text : "(null)");
}

void check_give_up(const char *why, const char *file, unsigned line) {
    CU_assertImplementation(CU_FALSE, line, why, file, "", CU_TRUE);
    abort();
}

void skip_all(const char *why) {
    printf("skipped: %s\n", why);
    fflush(stdout);
    _exit(CU_get_number_of_failures() ? EXIT_FAILURE : SKIPPED);
}

const char *shared_data(const char *relative_path) {
    static char path[PATH_MAX];
    const char *folder = getenv("WARPFIT_DATA");
    snprintf(path, sizeof path, "%s/%s", folder ? folder : SOURCE_DIR "/../shared/data", relative_path);
    if (access(path, R_OK) != 0)
        skip_all("no real measurements here; WARPFIT_DATA names their folder");
    return path;
}

wf_config gpu_with(const char *name, const char *assignments) {
    wf_config config;
    wf_error error;
    char cited[512];
    snprintf(cited, sizeof cited, SOURCE_DIR "/results/%s/cited.ini", name);
    bool is_cited = access(cited, F_OK) == 0;
    REQUIRE_OK(wf_config_load(&config, is_cited ? cited : name, &error), error);
    config.params.dram_latency_spread *= !is_cited;
    char copy[8192], *rest = copy;
    snprintf(copy, sizeof copy, "%s", assignments);
    for (const char *assignment; (assignment = strtok_r(rest, " ", &rest));)
        REQUIRE_OK(wf_config_set(&config, assignment, "test", &error), error);
    REQUIRE_OK(wf_params_check(&config.params, &error), error);
    return config;
}

int main(int argc, char **argv) {
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (size_t i = 0; i < test_count; i++)
        if (argc < 2 || strcmp(argv[1], tests[i].name) == 0)
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_asserts() > 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
