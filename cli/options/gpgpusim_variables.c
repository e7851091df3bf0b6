#include "cli/options/gpgpusim.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EMBEDDED_PTX "the PTX that is in the program runs, never that of a file"

static const struct {
    const char *name;
    const char *commands; /* in which it acts */
    long least_value;     /* that acts */
    const char *instead;
} variables[] = {
    {"PTX_SIM_MODE_FUNC", "run", 0, "only `warpfit run` has a functional mode"},
    {"PTX_SIM_DEBUG", "run|bench", DEBUG_INSTRUCTIONS, "`warpfit run` and `bench` trace from level 5 on"},
    {"PTX_SIM_DEBUG_THREAD_UID", "run|bench", 0, "only `warpfit run` and `bench` trace"},
    {"PTX_SIM_DEBUG_PC", "run|bench", 0, "only `warpfit run` and `bench` trace"},
    {"PTX_SIM_USE_PTX_FILE", NULL, 0, EMBEDDED_PTX},
    {"PTX_SIM_KERNELFILE", NULL, 0, EMBEDDED_PTX},
    {"CUOBJDUMP_SIM_FILE", NULL, 0, EMBEDDED_PTX},
    {"PTX_JIT_PATH", NULL, 0, EMBEDDED_PTX},
    {"GPGPUSIM_DEBUG", NULL, 0, "there is no debugger, but `warpfit run --dump-at` shows the state"},
};

/* NULL if the variable acts, is off, or is not GPGPU-Sim's. */
static const char *why_ignored(const char *name, const char *value, const char *command_name) {
    for (size_t i = 0; i < WF_COUNT(variables); i++) {
        if (strcmp(name, variables[i].name) != 0)
            continue;
        bool is_followed =
            variables[i].commands &&
            (strcmp(value, "0") == 0 || (wf_choice_index(variables[i].commands, command_name) >= 0 &&
                                         labs(strtol(value, NULL, 10)) >= variables[i].least_value));
        return is_followed ? NULL : variables[i].instead;
    }
    return strncmp(name, "PTX_SIM_", strlen("PTX_SIM_")) == 0 ? "no such variable is known" : NULL;
}

void note_gpgpusim_variables(const char *command_name, FILE *out) {
    for (char **entry = environ; out && *entry; entry++) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*entry, "="), *entry);
        const char *value = getenv(name),
                   *why = value && *value ? why_ignored(name, value, command_name) : NULL;
        if (why)
            fprintf(out, "warpfit: %s has no effect: %s\n", *entry, why);
    }
    for (size_t i = 0; i < WF_COUNT(variables); i++)
        if (variables[i].commands && wf_choice_index(variables[i].commands, command_name) < 0)
            unsetenv(variables[i].name);
}
