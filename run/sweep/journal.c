#include "run/sweep/journal.h"

#include "run/tasks/digest.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static uint64_t check_of(const journal_record *record, const char *text) {
    return digest_bytes(digest_bytes(1, record, offsetof(journal_record, check)), text, record->text_bytes);
}

/* NULL if it is cut short or damaged. */
static char *read_text(const journal *self, const journal_entry *entry) {
    size_t bytes = entry->record.text_bytes;
    char *text = bytes <= SHEET_LIMIT_BYTES ? calloc(bytes + 1, 1) : NULL;
    if (text && pread(fileno(self->file), text, bytes, entry->text_offset) == (ssize_t)bytes &&
        check_of(&entry->record, text) == entry->record.check)
        return text;
    free(text);
    return NULL;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t first = ((const journal_entry *)left)->record.key,
             second = ((const journal_entry *)right)->record.key;
    return (first > second) - (first < second);
}

/* Returns where the last whole record ends. */
static off_t read_entries(journal *self) {
    off_t end = 0;
    for (journal_entry entry;
         pread(fileno(self->file), &entry.record, sizeof entry.record, end) == sizeof entry.record;) {
        entry.text_offset = end + (off_t)sizeof entry.record;
        char *text = read_text(self, &entry);
        bool is_whole = text;
        free(text);
        if (!is_whole || !WF_PUSH(self->earlier, entry))
            break;
        end = entry.text_offset + (off_t)entry.record.text_bytes;
    }
    if (self->earlier.count)
        qsort(self->earlier.items, self->earlier.count, sizeof *self->earlier.items, compare_keys);
    return end;
}

static bool fail_on_file(const journal *self, wf_error *error) {
    return wf_fail(error, WF_SYSTEM, "%s: %s", self->path.text, strerror(errno));
}

bool journal_open(journal *self, const char *path, wf_error *error) {
    snprintf(self->path.text, sizeof self->path.text, "%s", path);
    if (!(self->file = fopen(path, "a+e")))
        return fail_on_file(self, error);
    /* Some cluster file systems have no locks, and there it goes without. */
    if (flock(fileno(self->file), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fclose(self->file);
        self->file = NULL;
        return wf_fail(error, WF_BAD_INPUT, "another sweep is using %s; choose another output", path);
    }
    return ftruncate(fileno(self->file), read_entries(self)) == 0 || fail_on_file(self, error);
}

void journal_close(journal *self, bool is_spent) {
    struct stat status;
    if (self->file && (is_spent || (fstat(fileno(self->file), &status) == 0 && status.st_size == 0)))
        unlink(self->path.text);
    if (self->file)
        fclose(self->file);
    free(self->earlier.items);
}

bool journal_find(const journal *self, uint64_t key, double *result, char **launches) {
    const journal_entry wanted = {.record.key = key},
                        *entry = self->earlier.count
                                     ? bsearch(&wanted, self->earlier.items, self->earlier.count,
                                               sizeof wanted, compare_keys)
                                     : NULL;
    if (!entry || !(*launches = read_text(self, entry)))
        return false;
    *result = entry->record.result;
    return true;
}

bool journal_add(journal *self, uint64_t key, const task_result *result, wf_error *error) {
    const char *text = result->launches ? result->launches : "";
    journal_record record = {key, result->value, strlen(text), 0};
    record.check = check_of(&record, text);
    return !self->file ||
           (fwrite(&record, sizeof record, 1, self->file) == 1 && fputs(text, self->file) != EOF &&
            fflush(self->file) == 0) ||
           fail_on_file(self, error);
}
