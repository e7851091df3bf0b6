/* gpu.ini, read through inih. */
#include "config/formats.h"

#include <ini.h>
#include <string.h>
#include <strings.h>

enum { FORMAT_VERSION = 1 };

/* A comment and not a key, so that every reader of format 1 takes the file. */
#define BASE_LINE "; Base of the fit: "

typedef struct {
    wf_config *config;
    const char *rest; /* of the text */
    char line[1024];
    unsigned line_number;
    char *value; /* of this line, whole: inih's own copy is cut at 200 bytes and at a semicolon */
    unsigned line_of[WF_PARAM_COUNT], name_line;
    wf_error *error;
    bool failed;
} ini_file;

static void drop_quotes(ini_file *self) {
    size_t length = strlen(self->value);
    if (length >= 2 && strchr("\"'", self->value[0]) && self->value[length - 1] == self->value[0]) {
        self->value[length - 1] = '\0';
        self->value++;
    }
}

/* Only parameters have comments. A name or a GPGPU-Sim option is free text, semicolons and all. */
static const char *split_off_comment(ini_file *self) {
    char *mark = self->value + strcspn(self->value, ";#");
    char *comment = mark + (*mark != '\0');
    *mark = '\0';
    self->value = wf_trim(self->value);
    drop_quotes(self);
    return wf_trim(comment);
}

/* Hands inih one line at a time, which gives each value its line number and comment. */
static char *next_line(char *buffer, int buffer_bytes, void *user) {
    ini_file *self = user;
    if (self->failed || *self->rest == '\0')
        return NULL;
    size_t length = strcspn(self->rest, "\r\n");
    snprintf(self->line, sizeof self->line, "%.*s", (int)length, self->rest);
    self->rest += length;
    self->rest += strncmp(self->rest, "\r\n", 2) == 0 ? 2 : *self->rest != '\0';
    self->line_number++;

    char *line = wf_trim(self->line); /* inih would take an indented line for a continuation */
    if (strncmp(line, BASE_LINE, strlen(BASE_LINE)) == 0)
        wf_config_set_base(self->config, line + strlen(BASE_LINE));
    snprintf(buffer, (size_t)buffer_bytes, "%.*s", buffer_bytes - 3, line);
    self->value = line + strcspn(line, "=:");
    self->value += *self->value != '\0';
    self->value = wf_trim(self->value);
    return buffer;
}

static bool check_format(ini_file *self) {
    split_off_comment(self);
    double version = 0;
    if (wf_parse_number(self->value, &version) && version == FORMAT_VERSION)
        return true;
    return wf_fail(self->error, WF_BAD_INPUT, "gpu.format is \"%s\", but this release reads format %d",
                   self->value, FORMAT_VERSION);
}

/* A value that lies outside its fitted range has been edited since. Ranges may have as few as three digits.
 */
static wf_origin origin_of(const char *comment, double value) {
    wf_origin origin = wf_origin_parse(comment);
    bool was_edited = origin.kind == WF_FITTED && (value < origin.low * 0.995 || value > origin.high * 1.005);
    return was_edited ? wf_origin_parse("") : origin;
}

static bool take_parameter(ini_file *self, const char *key) {
    const char *comment = split_off_comment(self);
    wf_param param = 0;
    if (!wf_param_find(key, &param, self->error))
        return false;
    wf_value_text before = wf_param_format(&self->config->params, param);
    if (!wf_param_parse(&self->config->params, param, self->value, self->error))
        return false;
    if (self->line_of[param] && strcmp(before.text, wf_param_format(&self->config->params, param).text) != 0)
        return wf_fail(self->error, WF_BAD_INPUT, "%s is %s here but %s on line %u", key, self->value,
                       before.text, self->line_of[param]);
    self->line_of[param] = self->line_number;
    wf_config_put_origin(self->config, param, origin_of(comment, wf_param_get(&self->config->params, param)));
    return true;
}

static bool take_name(ini_file *self) {
    char before[sizeof self->config->name];
    memcpy(before, self->config->name, sizeof before);
    wf_config_set_name(self->config, self->value);
    if (self->name_line && strcmp(before, self->config->name) != 0)
        return wf_fail(self->error, WF_BAD_INPUT, "gpu.name is \"%s\" here but \"%s\" on line %u",
                       self->config->name, before, self->name_line);
    self->name_line = self->line_number;
    return true;
}

/* That section comes last, so a parameter that is added at the file's end lands in it. */
static bool take_gpgpusim_option(ini_file *self, const char *name) {
    if (wf_param_named(name) != WF_PARAM_COUNT)
        return wf_fail(self->error, WF_BAD_INPUT, "%s is a parameter, and does not belong under [gpgpusim]",
                       name);
    if (*self->value == '"') /* single quotes are part of a value to GPGPU-Sim */
        drop_quotes(self);
    return gpgpusim_keep_option(self->config, name, self->value, self->error);
}

static int take_value(void *user, const char *section, const char *name, const char *cut_value) {
    (void)cut_value;
    ini_file *self = user;
    char key[256];
    snprintf(key, sizeof key, "%s%s%s", section, *section ? "." : "", name);
    if (strcasecmp(section, "gpgpusim") == 0)
        self->failed = !take_gpgpusim_option(self, name);
    else if (strcasecmp(key, "gpu.name") == 0)
        self->failed = !take_name(self);
    else if (strcasecmp(key, "gpu.format") == 0)
        self->failed = !check_format(self);
    else
        self->failed = !take_parameter(self, key);
    return !self->failed;
}

bool ini_read(wf_config *config, const char *text, const char *file_name, wf_error *error) {
    ini_file file = {.config = config, .rest = text, .error = error};
    int bad_line = ini_parse_stream(next_line, &file, take_value, &file);
    if (bad_line == 0)
        return true;
    if (!file.failed || (unsigned)bad_line != file.line_number)
        wf_error_set(error, WF_BAD_INPUT, "expected [section] or key = value");
    return wf_fail_at(error, "%s:%d: ", file_name, bad_line);
}

static void write_gpgpusim_options(const char *options, FILE *out) {
    if (*options)
        fputs("\n; An export starts from these. Only the mode, limits and power of a run act; see "
              "docs/gpgpusim.md.\n[gpgpusim]\n",
              out);
    while (*options) {
        int name_length = (int)strcspn(options, " "), line_length = (int)strcspn(options, "\n");
        /* inih ends a key at a colon. */
        for (int i = 0; i < name_length; i++)
            fputc(options[i] == ':' ? '.' : options[i], out);
        fprintf(out, " =%.*s\n", line_length - name_length, options + name_length);
        options += line_length + 1;
    }
}

static bool has_power_model(const wf_config *self) {
    for (wf_param param = WF_FIRST_POWER_PARAM; param < WF_PARAM_COUNT; param++)
        if (wf_param_get(&self->params, param) != wf_param_table[param].initial)
            return true;
    return false;
}

void wf_config_write_ini(const wf_config *self, FILE *out) {
    fputs("; WarpFit config. docs/parameters.md explains each key.\n", out);
    if (*self->base)
        fprintf(out, BASE_LINE "%s\n", self->base);
    fprintf(out, "[gpu]\nformat = %d\nname = %s\n", FORMAT_VERSION, self->name);
    const char *section = "gpu";
    wf_param end = has_power_model(self) ? WF_PARAM_COUNT : WF_FIRST_POWER_PARAM;
    for (wf_param param = 0; param < end; param++) {
        const wf_param_info *info = &wf_param_table[param];
        if (strcmp(section, info->section) != 0) {
            section = info->section;
            fprintf(out, "\n[%s]\n", section);
        }
        int width = fprintf(out, "%s = %s", info->name, wf_param_format(&self->params, param).text);
        wf_origin origin = wf_config_origin(self, param);
        fprintf(out, "%*s ; %s\n", WF_MAX(0, 32 - width), "", wf_origin_format(&origin).text);
    }
    write_gpgpusim_options(self->gpgpusim_options, out);
}
