/* Runs the warpfit program, as a user would, in a scratch folder that is the working directory from first
 * use. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "check.h"

typedef struct {
    int status;
    const char *out, *err; /* these last as long as the test program */
} outcome;

/* A shell command, in which `warpfit` is the one just built. */
outcome shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define MUST_RUN(...) require_success(shell(__VA_ARGS__), __FILE__, __LINE__)
outcome require_success(outcome result, const char *file, unsigned line);

void put_file(const char *path, const char *text);
const char *file_text(const char *path);
bool file_exists(const char *path);

/* The cell of a plain CSV text in the row that starts with `row_start` and the named column. */
wf_short_text csv_cell(const char *text, const char *row_start, const char *column);
double csv_number(const char *text, const char *row_start, const char *column);

#endif
