/* .ci/layers, on small trees. */
#include "program.h"

/* Checks a tree in which `file` has the one line `#include included`. */
static outcome check_tree(const char *file, const char *included) {
    MUST_RUN("rm -rf tree && mkdir tree && cd tree && mkdir -p sim/include/warpfit sim/api/include/warpfit "
             "sim/exec sim/sm sim/new calibrate run &&"
             "touch sim/include/warpfit/device.h sim/api/include/warpfit/driver.h sim/exec/warp.h "
             "sim/sm/sm.h calibrate/fit.h run/task.h");
    return shell("echo '#include %s' >tree/%s && '" SOURCE_DIR "/.ci/layers' tree", included, file);
}

TEST(includes_that_point_down_or_to_public_headers_pass) {
    static const char *const cases[][2] = {
        {"sim/sm/a.c", "\"exec/warp.h\""},        {"sim/sm/a.c", "\"sm.h\""},
        {"sim/exec/a.c", "\"warpfit/device.h\""}, {"run/a.c", "\"calibrate/fit.h\""},
        {"run/a.c", "\"warpfit/driver.h\""},      {"run/a.c", "<stdio.h>"},
    };
    for (size_t i = 0; i < WF_COUNT(cases); i++)
        CHECK(check_tree(cases[i][0], cases[i][1]).status == 0);
}

TEST(an_include_that_breaks_a_rule_fails_with_its_place) {
    static const char *const cases[][3] = {
        {"sim/exec/a.c", "\"sm/sm.h\"",
         "sim/exec/a.c:1: sim/exec includes sim/sm/sm.h, but sim/sm is a higher layer"},
        {"sim/exec/a.def", "\"../sm/sm.h\"", "sim/sm is a higher layer"},
        {"sim/sm/a.h", "\"warpfit/driver.h\"", "sim/api is a higher layer"},
        {"sim/include/warpfit/a.h", "\"exec/warp.h\"", "sim/exec is a higher layer"},
        {"calibrate/a.c", "<run/task.h>", "run is a higher layer"},
        {"run/a.c", "\"sm/sm.h\"", "run/a.c:1: sim/sm/sm.h is private to sim/"},
        {"run/a.c", "\"sim/sm/sm.h\"", "private to sim/"},
        {"sim/new/a.c", "\"exec/warp.h\"", "in no layer"},
    };
    for (size_t i = 0; i < WF_COUNT(cases); i++) {
        outcome result = check_tree(cases[i][0], cases[i][1]);
        CHECK(result.status == 1);
        CHECK_CONTAINS(result.err, cases[i][2]);
    }
}
