/* Reads a table as measurements, as points and as watts. */
#include "calibrate/power/table.h"
#include "calibrate/tables/measurements.h"
#include "input.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static wf_config config;
    char *path = as_file(0, data, size);
    wf_error error;
    wf_params_init(&config.params);

    measurements measured;
    measurements_read(&measured, &path, 1, &error);
    device_facts_apply(&measured.device, &config);
    measurements_use_cycles(&measured, 1000);
    measurements_release(&measured);

    table points = {0};
    if (table_read_points(&points, path, &latency_benchmark, &error))
        table_write(&points, nowhere());
    free(points.rows.items);

    power_table watts = {.gpu = &config.params};
    if (power_table_read(&watts, path, &error))
        FOR_EACH_POWER_ROW (row, &watts)
            power_row_estimate(row, &config.params);
    power_table_release(&watts);
    return 0;
}
