/* The scheduling and replacement policies to GPGPU-Sim's. A base keeps a policy that nobody has chosen
 * another for: a gpu.ini of release 0.1 could hold two_level_active and FIFO only among its kept options. */
#include "config/gpgpusim/translate.h"

#include <string.h>

static void export_scheduler(option_set *options, const wf_config *config) {
    const wf_params *params = &config->params;
    scheduler_spec base = options_scheduler(options),
                   wanted = {params->sm_scheduling, params->sm_group_warps};
    bool is_two_level = base.policy == WF_SCHEDULER_two_level;
    bool stands_for_base = is_two_level && wanted.policy == WF_SCHEDULER_round_robin &&
                           strstr(config->origin[WF_P_sm_scheduling], "-gpgpu_scheduler");
    bool is_same =
        base.policy == wanted.policy && (!is_two_level || base.active_warps == wanted.active_warps);
    if (!is_same && !stands_for_base)
        options_put(options, OPT_gpgpu_scheduler, scheduler_spec_format(&wanted).text);
}

static void export_replacement(option_set *options, option_id id, const wf_config *config, wf_param param) {
    wf_replacement wanted = (wf_replacement)wf_param_get(&config->params, param);
    if (wanted == WF_REPLACEMENT_lru && wf_config_origin(config, param).kind == WF_ASSUMED)
        return;
    cache_spec cache = options_cache(options, id);
    cache.replacement = wanted == WF_REPLACEMENT_fifo ? 'F' : 'L';
    options_put_cache(options, id, &cache);
}

void gpgpusim_export_policies(option_set *options, const wf_config *config) {
    export_scheduler(options, config);
    export_replacement(options, OPT_dl1, config, WF_P_l1d_replacement);
    export_replacement(options, OPT_dl2, config, WF_P_l2_replacement);
}
