/* Reads a gpu.ini or a gpgpusim.config. What is accepted must survive being written and read again. */
#include "warpfit/config.h"
#include "input.h"

#include <stdlib.h>
#include <string.h>

static void check_round_trip(const wf_config *config) {
    static wf_config again;
    char *text = NULL;
    size_t length = 0;
    wf_error error = {0};
    FILE *out = open_memstream(&text, &length);
    wf_config_write_ini(config, out);
    fclose(out);
    insist(wf_config_parse(&again, text, "written", &error), error.message);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        insist(strcmp(wf_param_format(&config->params, param).text,
                      wf_param_format(&again.params, param).text) == 0,
               wf_param_table[param].key);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static wf_config config;
    wf_error error;
    if (!wf_config_load(&config, as_file(0, data, size), &error))
        return 0;
    check_round_trip(&config);
    wf_config_list_unmodelled(&config, nowhere());
    wf_config_write_gpgpusim(&config, nowhere(), &error);
    return 0;
}
