#include "input.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void insist(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "this does not hold: %s\n", what);
    abort();
}

char *as_file(unsigned slot, const void *data, size_t size) {
    static struct {
        int file;
        char path[32];
    } slots[3];
    if (!slots[slot].file) {
        slots[slot].file = memfd_create("input", 0);
        snprintf(slots[slot].path, sizeof slots[slot].path, "/proc/self/fd/%d", slots[slot].file);
    }
    insist(pwrite(slots[slot].file, data, size, 0) == (ssize_t)size &&
               ftruncate(slots[slot].file, (off_t)size) == 0,
           "the input can be written");
    return slots[slot].path;
}

FILE *nowhere(void) {
    static FILE *sink;
    return sink ? sink : (sink = fopen("/dev/null", "w"));
}
