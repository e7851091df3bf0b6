#include "program.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch[] = BINARY_DIR "/tests/scratch-XXXXXX";
static WF_ARRAY(char *) texts;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void clean_up(void) {
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    for (size_t i = 0; i < texts.count; i++)
        free(texts.items[i]);
    free(texts.items);
}

static void enter_scratch(void) {
    static bool entered;
    if (entered)
        return;
    entered = true;
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
    atexit(clean_up);
}

void put_file(const char *path, const char *text) {
    enter_scratch();
    FILE *file = fopen(path, "w");
    REQUIRE(file);
    fputs(text, file);
    REQUIRE(fclose(file) == 0);
}

const char *file_text(const char *path) {
    enter_scratch();
    wf_error error;
    char *text = wf_read_text(path, WF_MIB(4), &error);
    REQUIRE_OK(text, error);
    REQUIRE(WF_PUSH(texts, text));
    return text;
}

bool file_exists(const char *path) {
    enter_scratch();
    return access(path, F_OK) == 0;
}

outcome shell(const char *format, ...) {
    enter_scratch();
    char command[4096], wrapped[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);
    snprintf(wrapped, sizeof wrapped, "PATH='" BINARY_DIR "':$PATH; { %s\n} >.out 2>.err", command);
    int status = system(wrapped);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, file_text(".out"), file_text(".err")};
}

outcome require_success(outcome result, const char *file, unsigned line) {
    if (result.status != 0)
        check_give_up(result.err + WF_MAX(strlen(result.err), 1000) - 1000, file, line);
    return result;
}

static wf_short_text cell_at(const char *line, size_t column) {
    wf_short_text cell = {""};
    for (; column > 0 && line[strcspn(line, ",\n")] == ','; column--)
        line += strcspn(line, ",") + 1;
    if (column == 0)
        snprintf(cell.text, sizeof cell.text, "%.*s", (int)strcspn(line, ",\n"), line);
    return cell;
}

static const char *next_line(const char *line) {
    const char *end = strchr(line, '\n');
    REQUIRE(end);
    return end + 1;
}

wf_short_text csv_cell(const char *text, const char *row_start, const char *column) {
    while (*text == '#')
        text = next_line(text);
    size_t index = 0;
    for (; strcmp(cell_at(text, index).text, column) != 0; index++)
        REQUIRE(index < 256);
    while (strncmp(text, row_start, strlen(row_start)) != 0)
        text = next_line(text);
    return cell_at(text, index);
}

double csv_number(const char *text, const char *row_start, const char *column) {
    double value = 0;
    REQUIRE(wf_parse_number(csv_cell(text, row_start, column).text, &value));
    return value;
}
