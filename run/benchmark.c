#include "run/benchmark.h"

#include "calibrate/measure/power_survey.h"
#include "calibrate/signals.h"
#include "calibrate/tables/measurements.h"
#include "calibrate/writers.h"
#include "run/tasks/jobs.h"

#include <stdlib.h>

static bool simulate(table *rows, const wf_config *config, unsigned threads, wf_error *error) {
    progress shown = progress_start(stderr, (double)rows->rows.count);
    ranks alone = ranks_alone(threads);
    simulation *simulator = simulation_create(job_runner_of(&alone), NULL, &shown);
    job *jobs = calloc(rows->rows.count + 1, sizeof *jobs);
    bool ok = (simulator && jobs) || wf_fail_memory(error);
    progress_stage(&shown, (double)rows->rows.count, "%zu points of %s", rows->rows.count,
                   rows->benchmark->name);
    for (size_t i = 0; ok && i < rows->rows.count; i++)
        jobs[i] = (job){rows->benchmark, &rows->rows.items[i].point, &config->params, 0};
    ok = ok && simulation_run(simulator, jobs, rows->rows.count, error);
    for (size_t i = 0; ok && i < rows->rows.count; i++)
        rows->rows.items[i].result = jobs[i].result;
    progress_finish(&shown);
    free(jobs);
    simulation_free(simulator);
    return ok;
}

/* An observed sweep runs one point after another. */
static bool observe_rows(table *rows, const wf_params *params, wf_observation *observation, wf_error *error) {
    wf_observation_writer *writer = wf_observation_writer_open(observation);
    if (!writer)
        return wf_fail_memory(error);
    wf_observation_writer_stop_on(writer, signals_held());
    bool ok = true;
    size_t done = 0;
    while (ok && done < rows->rows.count) {
        table_row *row = &rows->rows.items[done];
        target *gpu = observed_target(params, wf_observation_writer_observer(writer), error);
        ok = gpu && benchmark_run(rows->benchmark, gpu, &row->point, &row->result, error);
        done += ok;
        if (gpu)
            gpu->close(gpu);
    }
    rows->rows.count = done;
    wf_observation_writer_close(writer);
    return ok || observation->has_stopped;
}

/* Ctrl-C stops the simulation, but ends this process only once the traces are closed. */
static bool simulate_observed(table *rows, const wf_params *params, wf_observation *observation,
                              wf_error *error) {
    signal_hold hold = signals_hold();
    wf_observation_begin(observation);
    bool ok = observe_rows(rows, params, observation, error);
    if (!ok || *signals_held())
        wf_observation_end(observation);
    signals_release(&hold);
    return ok;
}

static bool claim_outputs(const benchmark_request *request, wf_error *error) {
    output_claims claims = {.inputs = request->inputs.items, .input_count = request->inputs.count};
    bool ok = claim_file(&claims, request->output ? request->output : "-", FILE_SIMULATED_TABLE, error) &&
              (!request->observed || observation_claim_files(request->observed, &claims, error));
    free(claims.places.items);
    return ok;
}

bool run_benchmark(const benchmark_request *request, table *rows, wf_error *error) {
    const wf_config *config = request->config;
    observation_plan *plan = request->observed;
    /* A fit needs the clock to turn these results into cycles. */
    if (is_in_real_time(rows->benchmark))
        rows->clock_mhz = config->params.gpu_core_clock_mhz;
    table_mark_simulated(rows, config->name);
    return claim_outputs(request, error) &&
           (plan ? simulate_observed(rows, &config->params, &plan->observation, error)
                 : simulate(rows, config, request->threads, error)) &&
           output_file_as(request->output, FILE_SIMULATED_TABLE, NULL, 0, write_table, rows, error) &&
           (!plan || observation_finish(&plan->observation, plan->paths[WF_OBSERVE_PROFILE], config->name,
                                        &request->inputs, error));
}

bool run_power_benchmarks(const benchmark_request *request, wf_error *error) {
    power_survey survey = {0};
    bool ok =
        claim_outputs(request, error) &&
        survey_simulated_power(&survey, request->config, request->threads, stderr, error) &&
        output_file_as(request->output, FILE_SIMULATED_TABLE, NULL, 0, write_power_survey, &survey, error);
    free(survey.loads.items);
    return ok;
}
