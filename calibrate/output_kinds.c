#include "calibrate/output_kinds.h"

#include <fnmatch.h>
#include <regex.h>
#include <string.h>
#include <zlib.h>

const output_kind_info output_kinds[FILE_KIND_COUNT] = {
    [FILE_OTHER] = {IN_NONE, "", "the same kind of file", NULL},
#define OUTPUT_KIND(id, folder, name, description, pattern) {IN_##folder, name, description, pattern},
#include "calibrate/output_kinds.def"
#undef OUTPUT_KIND
};

output_kind output_kind_named(const char *name) {
    for (output_kind kind = 0; kind < FILE_KIND_COUNT; kind++)
        if (fnmatch(output_kinds[kind].name, name, 0) == 0)
            return kind;
    return FILE_OTHER;
}

/* It has room for the longest header, which names every key of a sweep and every counter. */
typedef struct {
    char text[16384];
    bool is_empty;
} file_start;

static file_start start_of(const char *path) {
    file_start start = {"", false};
    gzFile file = gzopen(path, "re");
    int bytes = file ? gzread(file, start.text, sizeof start.text - 1) : -1;
    start.is_empty = gzclose(file) == Z_OK && bytes == 0;
    return start;
}

bool is_file_of_kind(const char *path, output_kind kind) {
    file_start start = start_of(path);
    regex_t compiled;
    if (start.is_empty || regcomp(&compiled, output_kinds[kind].pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return start.is_empty;
    bool matches = regexec(&compiled, start.text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}

bool has_first_line_of(const char *path, const char *model_path) {
    file_start start = start_of(path), model = start_of(model_path);
    return start.is_empty ||
           (*model.text && strncmp(start.text, model.text, strcspn(model.text, "\n") + 1) == 0);
}
