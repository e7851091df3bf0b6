/* The text of a program, kept for those who look into a run. */
#include "ptx/program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool ptx_lines_keep(ptx_lines *self, const char *text) {
    if (!(self->text = strdup(text)))
        return false;
    self->has_places = strstr(text, ".file");
    for (const char *at = text; at; at = at ? at + 1 : NULL) {
        if (!WF_PUSH(self->starts, (uint32_t)(at - text)))
            return false;
        at = strchr(at, '\n');
    }
    return true;
}

const char *wf_kernel_file_name(const wf_kernel *self) {
    return self->file_name;
}

wf_line_text wf_kernel_line(const wf_kernel *self, uint32_t line) {
    wf_line_text own = {""};
    if (line - 1 >= self->lines->starts.count)
        return own;
    size_t length = 0;
    for (const char *at = self->lines->text + self->lines->starts.items[line - 1];
         *at && *at != '\n' && length + 1 < sizeof own.text; at++) {
        if (!isspace((unsigned char)*at))
            own.text[length++] = *at;
        else if (length && own.text[length - 1] != ' ')
            own.text[length++] = ' ';
    }
    own.text[length - (length && own.text[length - 1] == ' ')] = '\0';
    return own;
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
    if (!lines->has_places)
        return place;
    for (size_t index = WF_MIN(line, lines->starts.count);
         !numbers && index-- > 0 && lines->text[lines->starts.items[index]] != '}';)
        numbers = after_directive(lines, index, ".loc");
    if (!numbers)
        return place;
    char *rest = NULL;
    unsigned long file = strtoul(numbers, &rest, 10), source_line = strtoul(rest, NULL, 10);
    for (size_t index = lines->starts.count; index-- > 0;) {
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
