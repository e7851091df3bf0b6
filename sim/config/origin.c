#include "warpfit/origin.h"

#include "config/formats.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *opening;
} kinds[] = {
    [WF_ASSUMED] = {"assumed", "assumed: "},
    [WF_STATED] = {"stated", "stated "},
    [WF_CITED] = {"stated", "stated: "},
    [WF_FITTED] = {"fitted", "fitted to "},
    [WF_ARCHITECTURE] = {"architecture", "fixed by the architecture: "},
    [WF_INHERITED] = {"inherited", "inherited from "},
};

static const char *const remarks[] = {
    [WF_NO_REMARK] = "",
    [WF_REMARK_KEPT] = "; not determined; base value kept",
    [WF_REMARK_ROUGH] = "; not determined closely",
    [WF_REMARK_INSEPARABLE] = "; inseparable",
    [WF_REMARK_UNSEEN] = "; not determined",
};

/* What the readers of other formats note, and what stored files of release 0.1 say. The source is what
 * follows the opening, after `source_start`. */
static const struct {
    const char *opening, *source_start;
    wf_origin_kind kind;
    wf_origin_remark remark;
} other_forms[] = {
    {"given in ", "in ", WF_STATED, WF_NO_REMARK},
    {"given with ", "with ", WF_STATED, WF_NO_REMARK},
    {"from -", "with -", WF_STATED, WF_NO_REMARK},
    {"GPGPU-Sim's default ", "GPGPU-Sim's default ", WF_ASSUMED, WF_NO_REMARK},
    {"built into GPGPU-Sim", "built into GPGPU-Sim", WF_ASSUMED, WF_NO_REMARK},
    {"changed to agree ", "changed to agree ", WF_ASSUMED, WF_NO_REMARK},
    {"the base's, scaled ", "the base's, scaled ", WF_ASSUMED, WF_NO_REMARK},
    {"not determined; ", "", WF_ASSUMED, WF_REMARK_UNSEEN},
};

const char *wf_origin_name(wf_origin_kind kind) {
    return kinds[kind].name;
}

wf_origin wf_origin_make(wf_origin_kind kind, const char *source_format, ...) {
    wf_origin self = {.kind = kind};
    va_list arguments;
    va_start(arguments, source_format);
    vsnprintf(self.source, sizeof self.source, source_format, arguments);
    va_end(arguments);
    keep_on_one_line(self.source, sizeof self.source);
    return self;
}

wf_origin_text wf_origin_format(const wf_origin *self) {
    char range[64] = "";
    if (self->kind == WF_FITTED)
        snprintf(range, sizeof range, "; %.9g to %.9g fit about as well", self->low, self->high);
    wf_origin_text result;
    snprintf(result.text, sizeof result.text, "%s%s%s%s",
             *self->source ? kinds[self->kind].opening : kinds[self->kind].name, self->source, range,
             remarks[self->remark]);
    return result;
}

/* What follows `opening`, or NULL. */
static const char *after(const char *text, const char *opening) {
    return strncmp(text, opening, strlen(opening)) == 0 ? text + strlen(opening) : NULL;
}

static bool cut_ending(char *text, const char *ending) {
    size_t length = strlen(text), ending_length = strlen(ending);
    if (length < ending_length || strcmp(text + length - ending_length, ending) != 0)
        return false;
    text[length - ending_length] = '\0';
    return true;
}

static bool read_range(const char *text, wf_origin *self) {
    wf_short_text low, high;
    return sscanf(text, "%31s to %31s", low.text, high.text) == 2 && wf_parse_number(low.text, &self->low) &&
           wf_parse_number(high.text, &self->high);
}

/* Without a range nothing says that the data bound the value, so it is only assumed. */
static wf_origin parse_fitted(const char *text, const char *curve) {
    static const struct {
        const char *before_range;
        wf_origin_remark remark;
    } forms[] = {{", but not determined closely: ", WF_REMARK_ROUGH},
                 {"; the data allow ", WF_NO_REMARK},
                 {"; ", WF_NO_REMARK}};
    for (size_t i = 0; i < WF_COUNT(forms); i++) {
        const char *end = strstr(curve, forms[i].before_range);
        wf_origin self = wf_origin_make(WF_FITTED, "%.*s", end ? (int)(end - curve) : 0, curve);
        self.remark = forms[i].remark;
        if (end && read_range(end + strlen(forms[i].before_range), &self))
            return self;
    }
    wf_origin self = wf_origin_make(WF_ASSUMED, "%s", text);
    self.remark = strstr(curve, ", but inseparable from ") ? WF_REMARK_INSEPARABLE : WF_NO_REMARK;
    return self;
}

static wf_origin parse_without_remark(const char *text) {
    const char *rest = after(text, kinds[WF_FITTED].opening);
    if (rest)
        return parse_fitted(text, rest);
    if (*text == '\0')
        return wf_origin_make(WF_STATED, "in the file");
    if (strcmp(text, WF_DEFAULT_SOURCE) == 0 || strcmp(text, kinds[WF_ASSUMED].name) == 0)
        return wf_origin_make(WF_ASSUMED, "%s", strcmp(text, WF_DEFAULT_SOURCE) == 0 ? text : "");
    for (size_t kind = 0; kind < WF_COUNT(kinds); kind++)
        if ((rest = after(text, kinds[kind].opening)) && *rest)
            return wf_origin_make((wf_origin_kind)kind, "%s", rest);
    for (size_t i = 0; i < WF_COUNT(other_forms); i++) {
        if (!(rest = after(text, other_forms[i].opening)))
            continue;
        wf_origin self = wf_origin_make(other_forms[i].kind, "%s%s", other_forms[i].source_start, rest);
        self.remark = other_forms[i].remark;
        return self;
    }
    return wf_origin_make(WF_CITED, "%s", text);
}

wf_origin wf_origin_parse(const char *comment) {
    wf_origin_text copy;
    snprintf(copy.text, sizeof copy.text, "%s", comment);
    wf_origin_remark remark = WF_NO_REMARK;
    const char *kept = after(copy.text, "not determined; base value kept ("); /* as release 0.1 put it */
    if (kept) {
        cut_ending(copy.text, ")");
        remark = WF_REMARK_KEPT;
    }
    for (size_t i = WF_NO_REMARK + 1; remark == WF_NO_REMARK && i < WF_COUNT(remarks); i++)
        remark = cut_ending(copy.text, remarks[i]) ? (wf_origin_remark)i : WF_NO_REMARK;
    wf_origin self = parse_without_remark(kept ? kept : copy.text);
    self.remark = self.remark == WF_NO_REMARK ? remark : self.remark;
    return self;
}
