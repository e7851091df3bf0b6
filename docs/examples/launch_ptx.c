#include "warpfit/config.h"
#include "warpfit/device.h"

#include <stdlib.h>

static bool square_numbers(wf_device *device, const wf_program *program, wf_error *error) {
    uint32_t results[32];
    uint64_t address = 0;
    const void *arguments[] = {&address};
    wf_launch launch = {.grid = {1, 1, 1}, .block = {32, 1, 1}, .arguments = arguments, .argument_count = 1};
    wf_counters counters;
    launch.module = wf_device_load(device, program, error);
    launch.kernel = launch.module ? wf_program_kernel(program, "square", error) : NULL;
    if (!launch.kernel || !wf_device_allocate(device, sizeof results, &address, error) ||
        !wf_device_launch(device, &launch, &counters, error) ||
        !wf_device_read(device, address, results, sizeof results, error))
        return false;
    printf("31 squared is %u, after %llu cycles\n", results[31], (unsigned long long)counters.cycles);
    return true;
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "square.ptx";
    wf_error error;
    wf_config config;
    char *text = wf_config_load(&config, "v100", &error) ? wf_read_text(path, WF_MIB(64), &error) : NULL;
    wf_program *program = text ? wf_program_parse(text, path, WF_LANES_FASTEST, &error) : NULL;
    wf_device *device = program ? wf_device_create(&config.params, &error) : NULL;
    bool ok = device && square_numbers(device, program, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    wf_device_free(device);
    wf_program_free(program);
    free(text);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
