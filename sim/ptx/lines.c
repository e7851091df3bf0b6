/* The text of a program, kept for those who look into a run. */
#include "ptx/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool keep_module(ptx_lines *self, const char *text) {
    self->has_places |= strstr(text, ".file") != NULL;
    for (const char *at = text; at; at = at ? at + 1 : NULL) {
        if (!WF_PUSH(self->starts, (uint32_t)(at - self->text)))
            return false;
        at = strchr(at, '\n');
    }
    return WF_PUSH(self->module_ends, (uint32_t)self->starts.count);
}

bool ptx_lines_keep(ptx_lines *self, const char *const *texts, size_t count) {
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(texts[i]) + 1;
    char *end = self->text = malloc(bytes);
    for (size_t i = 0; end && i < count; i++) {
        char *start = end;
        end = stpcpy(start, texts[i]) + 1;
        if (!keep_module(self, start))
            return false;
    }
    return self->text;
}

static size_t index_of(const wf_kernel *self, uint32_t line) {
    return (line - 1 + self->lines_before) % self->lines->starts.count;
}

const char *wf_kernel_file_name(const wf_kernel *self) {
    return self->file_name;
}

wf_line_text wf_kernel_line(const wf_kernel *self, uint32_t line) {
    wf_line_text result = {""};
    if (line - 1 >= self->lines->starts.count)
        return result;
    size_t length = 0;
    for (const char *at = self->lines->text + self->lines->starts.items[index_of(self, line)];
         *at && *at != '\n' && length + 1 < sizeof result.text; at++) {
        if (!isspace((unsigned char)*at))
            result.text[length++] = *at;
        else if (length && result.text[length - 1] != ' ')
            result.text[length++] = ' ';
    }
    result.text[length - (length && result.text[length - 1] == ' ')] = '\0';
    return result;
}

/* What follows a directive that starts the line, or NULL. */
static const char *after_directive(const ptx_lines *lines, size_t index, const char *directive) {
    const char *start = lines->text + lines->starts.items[index];
    start += strspn(start, " \t");
    size_t length = strlen(directive);
    return strncmp(start, directive, length) == 0 && isspace((unsigned char)start[length]) ? start + length
                                                                                           : NULL;
}

wf_line_text wf_kernel_source_of(const wf_kernel *self, uint32_t line) {
    const ptx_lines *lines = self->lines;
    wf_line_text place = {""};
    const char *numbers = NULL;
    if (!lines->has_places || line - 1 >= lines->starts.count)
        return place;
    for (size_t index = index_of(self, line) + 1;
         !numbers && index-- > 0 && lines->text[lines->starts.items[index]] != '}';)
        numbers = after_directive(lines, index, ".loc");
    if (!numbers)
        return place;
    char *rest = NULL;
    unsigned long file = strtoul(numbers, &rest, 10), source_line = strtoul(rest, NULL, 10);
    const uint32_t *module_end = lines->module_ends.items;
    while (*module_end <= index_of(self, line))
        module_end++;
    for (size_t index = *module_end; index-- > 0;) {
        const char *entry = after_directive(lines, index, ".file");
        if (!entry || strtoul(entry, &rest, 10) != file)
            continue;
        rest += strspn(rest, " \t\"");
        size_t length = strcspn(rest, "\"\n");
        const char *slash = memrchr(rest, '/', length), *name = slash ? slash + 1 : rest;
        snprintf(place.text, sizeof place.text, "%.*s:%lu", (int)(rest + length - name), name, source_line);
        break;
    }
    return place;
}
