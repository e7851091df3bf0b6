/* From a command's options to the config that it works on. */
#include "calibrate/cli/cli.h"
#include "warpfit/power.h"

#include <strings.h>

bool load_gpu(wf_config *config, const char *name, wf_error *error) {
    if (!wf_config_load(config, name, error))
        return false;
    size_t unmodelled = wf_config_list_unmodelled(config, NULL);
    if (unmodelled) {
        fprintf(stderr,
                "warpfit: %s: %zu GPGPU-Sim options are not modelled, and only pass through to an export: ",
                name, unmodelled);
        wf_config_list_unmodelled(config, stderr);
        fputc('\n', stderr);
    }
    return true;
}

bool apply_sets(wf_config *config, const arguments *given, wf_error *error) {
    for (size_t i = 0; i < given->sets.count; i++)
        if (!wf_config_set(config, given->sets.items[i], "given with --set", error))
            return wf_fail_at(error, "--set: ");
    return wf_params_check(&config->params, error);
}

static bool is_builtin(const char *name) {
    for (size_t i = 0; wf_builtin_name(i); i++)
        if (strcasecmp(wf_builtin_name(i), name) == 0)
            return true;
    return false;
}

bool load_base(wf_config *base, const char *name, const device_facts *device, bool file_is_of_card,
               wf_error *error) {
    if (!name && device->is_stated[WF_P_gpu_compute_capability]) {
        name = wf_builtin_for(device->values.gpu_compute_capability);
    } else if (!name) {
        name = "v100";
        fputs("warpfit: no --base, and no compute_capability in a device.csv; starting from v100\n", stderr);
    }
    if (!load_gpu(base, name, error))
        return false;
    if (is_builtin(name))
        wf_config_copy_power(base, NULL); /* they are another card's */
    if (!*device->name && (is_builtin(name) || !file_is_of_card)) {
        char own_name[160];
        snprintf(own_name, sizeof own_name, "GPU fitted from %s", base->name);
        wf_config_set_name(base, own_name);
    }
    device_facts_apply(device, base);
    return true;
}

/* A gpgpusim.config cannot hold energies, so it gets those of the built-in GPU of its generation. */
bool find_energies(wf_config *config, const arguments *given, wf_error *error) {
    if (!given->energies && wf_has_energies(&config->params))
        return true;
    double capability = config->params.gpu_compute_capability;
    const char *name = given->energies ? given->energies : wf_builtin_for(capability);
    wf_config lender;
    if (!wf_config_load(&lender, name, error))
        return false;
    bool may_lend =
        given->energies || (*config->gpgpusim_options && lender.params.gpu_compute_capability == capability);
    if (!may_lend || !wf_has_energies(&lender.params))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s has no energies; fit them with `warpfit power fit`, or borrow another GPU's with "
                       "--energies GPU",
                       given->energies ? lender.name : config->name);
    fprintf(stderr, "warpfit: the energies are borrowed from %s\n", lender.name);
    wf_config_copy_power(config, &lender);
    return apply_sets(config, given, error);
}
