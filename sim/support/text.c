#include "warpfit/support.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool check_text(const char *path, FILE *file, const char *text, size_t length, size_t limit_bytes,
                       wf_error *error) {
    if (ferror(file))
        return wf_fail(error, WF_BAD_INPUT, "%s: %s", path, strerror(errno));
    if (length > limit_bytes)
        return wf_fail(error, WF_BAD_INPUT, "%s: larger than the limit of %s", path,
                       wf_format_bytes((double)limit_bytes).text);
    if (memchr(text, '\0', length))
        return wf_fail(error, WF_BAD_INPUT, "%s:1: this is binary or UTF-16; save it as UTF-8 text", path);
    return true;
}

/* Editors and spreadsheets leave byte-order marks and no-break spaces in what they save. */
static void drop_invisible_characters(char *text) {
    char *kept = text;
    for (const char *from = text; *from;) {
        if (strncmp(from, "\xEF\xBB\xBF", 3) == 0) {
            from += 3;
        } else if (strncmp(from, "\xC2\xA0", 2) == 0) {
            *kept++ = ' ';
            from += 2;
        } else {
            *kept++ = *from++;
        }
    }
    *kept = '\0';
}

char *wf_read_text(const char *path, size_t limit_bytes, wf_error *error) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        wf_error_set(error, WF_BAD_INPUT, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct stat status; /* a pipe has no size */
    size_t bytes =
        fstat(fileno(file), &status) == 0 && status.st_size > 0 ? (size_t)status.st_size : limit_bytes;
    char *text = malloc(WF_MIN(bytes, limit_bytes) + 2);
    size_t length = text ? fread(text, 1, WF_MIN(bytes, limit_bytes) + 1, file) : 0;
    bool ok = text ? check_text(path, file, text, length, limit_bytes, error) : wf_fail_memory(error);
    fclose(file);
    if (!ok) {
        free(text);
        return NULL;
    }
    text[length] = '\0';
    drop_invisible_characters(text);
    return text;
}

char *wf_trim(char *text) {
    while (isspace((unsigned char)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((unsigned char)end[-1]);)
        *--end = '\0';
    return text;
}

/* Returns what follows the number, or NULL. */
static const char *leading_number(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    bool decimal = strspn(text, "0123456789+-.eE") >= (size_t)(end - text);
    return end != text && decimal && isfinite(*value) ? end : NULL;
}

bool wf_parse_number(const char *text, double *value) {
    const char *rest = leading_number(text, value);
    return rest && *rest == '\0';
}

static const char size_units[] = "B|KiB|MiB|GiB";

bool wf_parse_bytes(const char *text, double *bytes) {
    const char *rest = leading_number(text, bytes);
    if (!rest)
        return false;
    int power = *rest ? wf_choice_index(size_units, rest + strspn(rest, " ")) : 0;
    *bytes = ldexp(*bytes, 10 * power);
    return power >= 0;
}

wf_short_text wf_format_bytes(double bytes) {
    unsigned power = 0;
    for (; power < 3 && bytes >= 1024; power++)
        bytes /= 1024;
    wf_short_text result;
    snprintf(result.text, sizeof result.text, "%.4g %.3s", bytes, wf_choice_name(size_units, power).text);
    return result;
}

int wf_choice_index(const char *choices, const char *word) {
    size_t word_length = strlen(word);
    for (int index = 0;; index++) {
        size_t length = strcspn(choices, "|");
        if (length == word_length && strncasecmp(choices, word, length) == 0)
            return index;
        if (choices[length] == '\0')
            return -1;
        choices += length + 1;
    }
}

wf_short_text wf_choice_name(const char *choices, unsigned index) {
    for (const char *bar; index > 0 && (bar = strchr(choices, '|')); index--)
        choices = bar + 1;
    wf_short_text result;
    snprintf(result.text, sizeof result.text, "%.*s", (int)strcspn(choices, "|"), choices);
    return result;
}

static size_t edit_distance(const char *from, const char *to) {
    enum { LONGEST = 80 };
    size_t from_length = strnlen(from, LONGEST), to_length = strnlen(to, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= to_length; j++)
        row[j] = j;
    for (size_t i = 1; i <= from_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= to_length; j++) {
            bool same = tolower((unsigned char)from[i - 1]) == tolower((unsigned char)to[j - 1]);
            size_t replaced = diagonal + !same, shifted = WF_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = WF_MIN(replaced, shifted);
        }
    }
    return row[to_length];
}

void wf_suggestion_offer(wf_suggestion *self, const char *name) {
    size_t edits = edit_distance(self->typed, name);
    if (!self->nearest || edits < self->edits) {
        self->nearest = name;
        self->edits = edits;
    }
}
