/* The parts of report.html that say where each value came from. */
#include "calibrate/report/report.h"
#include "warpfit/power.h"

#include <math.h>
#include <string.h>

/* As in gpu.ini, a power model is listed only if there is one. */
static wf_param end_of_listed(const report *self) {
    return wf_has_energies(&self->tuned->params) ? WF_PARAM_COUNT : WF_FIRST_POWER_PARAM;
}

void html_write_base(FILE *out, const report *self) {
    size_t counts[WF_INHERITED + 1] = {0};
    for (wf_param param = 0; param < end_of_listed(self); param++)
        counts[wf_config_origin(self->tuned, param).kind]++;
    fputs("<p>The base is <b>", out);
    html_write_text(out, self->tuned->base);
    fprintf(out,
            "</b>. Of <a href=\"#parameters\">the config's values</a>, %zu are fitted, %zu stated, %zu fixed "
            "by the architecture, %zu inherited and %zu assumed.</p>\n",
            counts[WF_FITTED], counts[WF_STATED] + counts[WF_CITED], counts[WF_ARCHITECTURE],
            counts[WF_INHERITED], counts[WF_ASSUMED]);
}

static wf_short_text amount(const wf_param_info *info, double value) {
    wf_short_text plain;
    snprintf(plain.text, sizeof plain.text, "%.4g", value);
    return wf_param_is_size(info) ? wf_format_bytes(value) : plain;
}

static void write_value(FILE *out, const wf_config *config, wf_param param) {
    const wf_param_info *info = &wf_param_table[param];
    fputs(wf_param_is_size(info) ? amount(info, wf_param_get(&config->params, param)).text
                                 : wf_param_format(&config->params, param).text,
          out);
}

static void write_range(FILE *out, const wf_param_info *info, const finding *result) {
    if (result->status == FINDING_FIXED || (isinf(result->low) && isinf(result->high)))
        fputs("<td>", out);
    else if (isinf(result->high))
        fprintf(out, "<td>%s or more", amount(info, result->low).text);
    else if (isinf(result->low))
        fprintf(out, "<td>%s or less", amount(info, result->high).text);
    else if (strcmp(amount(info, result->low).text, amount(info, result->high).text) == 0)
        fprintf(out, "<td>%s", amount(info, result->low).text);
    else
        fprintf(out, "<td>%s to %s", amount(info, result->low).text, amount(info, result->high).text);
}

static void write_finding(FILE *out, const report *self, wf_param param) {
    const finding *result = &self->found->of[param];
    write_range(out, &wf_param_table[param], result);
    fputs("<td>", out);
    write_value(out, self->base, param);
    fprintf(out, "<td class=\"words%s\">%s", result->status <= FINDING_FIXED ? "" : " warning",
            finding_name(result->status));
    if (result->status == FINDING_INSEPARABLE)
        fprintf(out, " from <code>%s</code>", wf_param_table[result->other].key);
}

static void write_row(FILE *out, const report *self, wf_param param) {
    wf_origin origin = wf_config_origin(self->tuned, param);
    bool has_finding = self->found->of[param].status != FINDING_NONE;
    fprintf(out, "<tr><td><code>%s</code><td><b>", wf_param_table[param].key);
    write_value(out, self->tuned, param);
    fputs("</b>", out);
    if (has_finding) {
        write_finding(out, self, param);
        origin.remark = WF_NO_REMARK; /* the cell before has it */
    }
    fputs("<td class=\"words origin\">", out);
    if (origin.kind == WF_FITTED && is_bounded(&self->found->of[param])) {
        fputs("fitted to ", out);
        html_write_text(out, origin.source);
    } else {
        html_write_text(out, wf_origin_format(&origin).text);
    }
    fputc('\n', out);
}

void html_write_parameters(FILE *out, const report *self) {
    fputs("<h2 id=parameters>Parameters</h2>\n<p class=note>The range holds the values that fit the training "
          "points about as well. A parameter that is not determined keeps its base value.</p>\n"
          "<table class=parameters><tr><th>Key<th>Value<th>Range<th>Base<th class=words>Finding<th "
          "class=words>Origin\n",
          out);
    for (wf_param param = 0; param < WF_PARAM_COUNT; param++)
        if (self->found->of[param].status != FINDING_NONE)
            write_row(out, self, param);
    fputs("</table>\n<details><summary>The values that no curve is about</summary>\n"
          "<table class=parameters><tr><th>Key<th>Value<th class=words>Origin\n",
          out);
    for (wf_param param = 0; param < end_of_listed(self); param++)
        if (self->found->of[param].status == FINDING_NONE)
            write_row(out, self, param);
    fputs("</table>\n</details>\n", out);
}
