/* config->gpgpusim_options: the options that a config came from, one "name value" a line. */
#include "config/formats.h"
#include "config/gpgpusim/options.h"

#include <string.h>

static size_t line_bytes(const char *line) {
    size_t length = strcspn(line, "\n");
    return length + (line[length] != '\0');
}

/* The offset of an option's line, or of the end where it has none. */
static size_t find_line(const char *lines, option_id id) {
    const char *name = gpgpusim_option_table[id].name, *line = lines;
    size_t length = strlen(name);
    while (*line && !(strncmp(line, name, length) == 0 && line[length] == ' '))
        line += line_bytes(line);
    return (size_t)(line - lines);
}

bool gpgpusim_keep_option(wf_config *config, const char *option, const char *value, wf_error *error) {
    value_text name;
    snprintf(name.text, sizeof name.text, "%s", option);
    name.text[strcspn(name.text, ".")] = strchr(name.text, '.') ? ':' : '\0'; /* gpu.ini's spelling */
    option_id id = 0;
    if (!option_find(name.text, &id, error) || !option_accepts(id, value, error))
        return false;

    char *lines = config->gpgpusim_options, *old = lines + find_line(lines, id);
    size_t old_bytes = line_bytes(old), used = strlen(lines) - old_bytes;
    size_t room = sizeof config->gpgpusim_options - used;
    if (strlen(name.text) + strlen(value) + sizeof " \n" > room)
        return wf_fail(error, WF_BAD_INPUT, "-%s takes the options past their limit of %zu bytes", name.text,
                       sizeof config->gpgpusim_options);
    memmove(old, old + old_bytes, strlen(old + old_bytes) + 1);
    snprintf(lines + used, room, "%s %s\n", gpgpusim_option_table[id].name, value);
    return true;
}

void options_add_kept(option_set *self, const wf_config *config) {
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        const char *line = config->gpgpusim_options + find_line(config->gpgpusim_options, id);
        if (*line == '\0')
            continue;
        const char *start = line + strlen(gpgpusim_option_table[id].name) + 1;
        value_text value;
        snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(start, "\n"), start);
        options_put(self, id, value.text);
    }
}

wf_option_text wf_config_option(const wf_config *self, const char *name, const char *otherwise) {
    option_id id = 0;
    const char *line = option_find(name, &id, &(wf_error){0})
                           ? self->gpgpusim_options + find_line(self->gpgpusim_options, id)
                           : "";
    const char *start = *line ? strchr(line, ' ') + 1 : otherwise;
    wf_option_text value;
    snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(start, "\n"), start);
    return value;
}
