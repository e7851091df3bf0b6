#include "bench.h"

#include "calibrate/tables/table.h"

#include <string.h>

bench_point point_of(const benchmark *owner, double x, const char *settings) {
    bench_point point = benchmark_defaults(owner);
    wf_error error;
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", settings);
    point.values[0] = x;
    for (const char *assignment; (assignment = strtok_r(rest, " ", &rest));)
        REQUIRE_OK(point_set(owner, &point, assignment, &error), error);
    return point;
}

static double run(const benchmark *owner, const wf_config *config, bench_point point, bool in_full) {
    wf_error error;
    double result = 0;
    target *where = simulated_target(&config->params, &error);
    REQUIRE_OK(where, error);
    where->short_cuts = in_full ? NULL : where->short_cuts;
    bool ok = owner->run(where, &point, &result, &error);
    where->close(where);
    REQUIRE_OK(ok, error);
    return result;
}

double simulated(const benchmark *owner, const wf_config *config, double x, const char *settings) {
    return run(owner, config, point_of(owner, x, settings), false);
}

double simulated_in_full(const benchmark *owner, const wf_config *config, double x, const char *settings) {
    return run(owner, config, point_of(owner, x, settings), true);
}

double simulated_on_v100(const benchmark *owner, const char *sets, double x, const char *settings) {
    wf_config config = gpu_with("v100", sets);
    return simulated(owner, &config, x, settings);
}
