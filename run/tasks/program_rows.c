#include "run/tasks/program_rows.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool same_command(const program_row *first, const program_row *second) {
    return first->path == second->path && strcmp(first->command, second->command) == 0;
}

/* Splits in place at spaces outside quotes. No shell sees the text, so nothing in it is expanded. */
static bool add_words(packed_command *command, char *text, wf_error *error) {
    while (*(text += strspn(text, " \t"))) {
        char *word = text, *end = text, quote = 0;
        for (; *text && (quote || !strchr(" \t", *text)); text++) {
            if (quote ? *text == quote : strchr("'\"", *text) != NULL)
                quote = (char)(quote ^ *text);
            else if (!quote && strchr("|;<>&`", *text))
                return wf_fail(error, WF_BAD_INPUT,
                               "the command has %c, but no shell runs it; put it in a script", *text);
            else
                *end++ = *text;
        }
        if (quote)
            return wf_fail(error, WF_BAD_INPUT, "the command lacks a closing %c", quote);
        text += *text != '\0';
        *end = '\0';
        if (!command_add(command, word, error))
            return false;
    }
    return true;
}

bool command_of_row(packed_command *command, const program_row *row, wf_error *error) {
    char path[PATH_MAX], *text = strdup(row->command);
    snprintf(path, sizeof path, "%s", row->path);
    command->bytes = 0;
    bool ok = (text || wf_fail_memory(error)) && command_add(command, dirname(path), error) &&
              command_add(command, "--", error) && add_words(command, text, error);
    free(text);
    return ok || wf_fail_at(error, "%s:%u: ", row->path, row->line);
}

/* A name may leave out the return type, the template's arguments and the parameters. */
static bool is_named(const char *wanted, const char *ptx_name, const char *readable_name) {
    readable_name += strncmp(readable_name, "void ", 5) == 0 && strncmp(wanted, "void ", 5) != 0 ? 5 : 0;
    size_t length = strlen(wanted);
    return length == 0 || strcmp(wanted, ptx_name) == 0 ||
           (strncmp(wanted, readable_name, length) == 0 && strchr("(<", readable_name[length]));
}

bool program_cycles(const program_row *row, const sheet *launches, double *cycles, wf_error *error) {
    size_t ptx_names = sheet_column(launches, "kernel"),
           readable_names = sheet_column(launches, "readable_name");
    wf_suggestion suggestion = {.typed = row->kernel};
    unsigned count = 0;
    *cycles = 0;
    for (const sheet_row *launch = launches->rows.items; launch < launches->rows.items + launches->rows.count;
         launch++) {
        if (!is_named(row->kernel, sheet_cell(launch, ptx_names), sheet_cell(launch, readable_names)))
            wf_suggestion_offer(&suggestion, sheet_cell(launch, readable_names));
        else if (++count == row->launch || row->launch == 0)
            *cycles += strtod(sheet_cell(launch, sheet_column(launches, "cycles")), NULL);
    }
    if (count == 0 && suggestion.nearest)
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: the command launched no kernel \"%s\"; did you mean \"%s\"?", row->path,
                       row->line, row->kernel, suggestion.nearest);
    if (count < WF_MAX(row->launch, 1))
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: the command made %u such launches, so there is no launch %u", row->path,
                       row->line, count, WF_MAX(row->launch, 1));
    *cycles /= *row->kernel && row->launch == 0 ? count : 1;
    return *cycles > 0 ||
           wf_fail(error, WF_BAD_INPUT, "%s:%u: the launch took no cycles", row->path, row->line);
}
