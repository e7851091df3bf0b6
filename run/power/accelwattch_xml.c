#include "run/power/meter.h"

#include <expat.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    wf_param param;
} watt_params[] = {
    {"constant_power", WF_P_power_constant_watts},
    {"idle_core_power", WF_P_power_idle_sm_watts},
#define MIX(name, xml, ...)                                                                                  \
    {"static_" xml "_flane", WF_P_static_##name##_watts},                                                    \
        {"static_" xml "_addlane", WF_P_static_##name##_lane_watts},
#include "warpfit/mixes.def"
#undef MIX
};

typedef struct {
    XML_Parser parser;
    wf_params read;
    bool is_given[WF_PARAM_COUNT], has_failed;
    wf_error *error;
} xml_reading;

static const char *attribute(const char **pairs, const char *name) {
    for (; *pairs; pairs += 2)
        if (strcmp(pairs[0], name) == 0)
            return pairs[1];
    return "";
}

static void take_element(void *state, const char *element, const char **attributes) {
    xml_reading *self = state;
    for (size_t i = 0; i < WF_COUNT(watt_params) && strcmp(element, "param") == 0; i++) {
        if (strcmp(attribute(attributes, "name"), watt_params[i].name) != 0)
            continue;
        self->is_given[watt_params[i].param] = true;
        if (!wf_param_parse(&self->read, watt_params[i].param, attribute(attributes, "value"), self->error)) {
            self->has_failed = true;
            XML_StopParser(self->parser, false);
        }
    }
}

/* The file's watts replace every term that is not an event's energy. They hold at the config's clock. */
static void apply(const xml_reading *self, wf_config *config, const char *path) {
    double voltage = wf_voltage_ratio(&config->params, config->params.gpu_core_clock_mhz, 0);
    for (wf_param param = WF_FIRST_TERM; param < wf_event_param(0); param++) {
        double watts = self->is_given[param] ? wf_param_get(&self->read, param) : 0;
        wf_param_put(&config->params, param, param == WF_P_power_constant_watts ? watts : watts / voltage);
        wf_config_set_origin(config, param, "from %.100s", path);
    }
    fprintf(stderr,
            "warpfit: %s gives the constant, static and idle watts; its McPAT multipliers are not used\n",
            path);
}

bool read_accelwattch_xml(wf_config *config, const char *path, wf_error *error) {
    char *text = wf_read_text(path, WF_MIB(4), error);
    xml_reading self = {.parser = XML_ParserCreate(NULL), .error = error};
    bool ok = text && (self.parser || wf_fail_memory(error));
    if (ok) {
        XML_SetUserData(self.parser, &self);
        XML_SetStartElementHandler(self.parser, take_element);
        ok = XML_Parse(self.parser, text, (int)strlen(text), true) == XML_STATUS_OK;
        if (!ok && !self.has_failed)
            wf_error_set(error, WF_BAD_INPUT, "%s", XML_ErrorString(XML_GetErrorCode(self.parser)));
        if (!ok)
            wf_error_prefix(error, "%s:%lu: ", path, XML_GetCurrentLineNumber(self.parser));
    }
    ok = ok &&
         (self.is_given[WF_P_power_constant_watts] ||
          wf_fail(error, WF_BAD_INPUT, "%s:1: it has no constant_power, so it is not AccelWattch's", path));
    if (ok)
        apply(&self, config, path);
    XML_ParserFree(self.parser);
    free(text);
    return ok;
}
