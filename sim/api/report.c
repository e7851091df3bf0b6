#include "api/report.h"

#include "api/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { REFUSALS_SHOWN = 32, MESSAGE_BYTES = 2048, PROGRESS_SECONDS = 5 };

static int run_file = -1;
static wf_run_settings *shared;
static recorder *observing;
static uint64_t launches;
static time_t quiet_since_seconds; /* 0 until a kernel runs */

bool report_attach(wf_run_settings *settings) {
    const char *path = getenv(WF_RUN_FILE_VARIABLE);
    if (path && run_file < 0)
        run_file = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    if (run_file < 0 || pread(run_file, settings, sizeof *settings, 0) != sizeof *settings ||
        settings->settings_bytes != sizeof *settings || settings->record_bytes != sizeof(wf_launch_record))
        return false;
    void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, run_file, 0);
    shared = mapped == MAP_FAILED ? NULL : mapped;
    return shared != NULL;
}

wf_observer report_observer(void) {
    if (!observing)
        observing = recorder_open(&shared->recorded);
    return observing ? recorder_observer(observing) : (wf_observer){0};
}

void report_failed_launch(const char *cause) {
    if (shared && !atomic_exchange(&shared->failures.has_failed, true))
        snprintf(shared->failures.first_cause, sizeof shared->failures.first_cause, "%.*s",
                 (int)strcspn(cause, "\n"), cause);
}

void report_flush(void) {
    if (observing)
        recorder_flush(observing);
}

void report_message(const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "warpfit: %s\n", text);
    quiet_since_seconds = 0;
    if (runtime.fault) /* the first message after a fault describes it */
        report_failed_launch(text);
}

/* A call that fails in a loop is reported once, and only so many in all. */
void report_refusal(const char *format, ...) {
    static char shown[REFUSALS_SHOWN][MESSAGE_BYTES];
    static size_t count;
    char text[MESSAGE_BYTES];
    int length = snprintf(text, sizeof text, "%s: ", this_thread.call);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, (size_t)(MESSAGE_BYTES - length), format, arguments);
    va_end(arguments);
    if (this_thread.call && strstr(this_thread.call, "Launch")) /* of a kernel or a graph, by any API */
        report_failed_launch(text);
    if (count == REFUSALS_SHOWN)
        return;
    for (size_t i = 0; i < count; i++)
        if (strcmp(shown[i], text) == 0)
            return;
    memcpy(shown[count], text, sizeof text);
    report_message("%s", text);
    if (++count == REFUSALS_SHOWN)
        report_message("later calls that fail are not shown");
}

static void summarise(const wf_launch_record *record, const char *name) {
    const wf_counters *counted = &record->counters;
    char timing[128] = "";
    if (!runtime.settings.is_functional)
        snprintf(timing, sizeof timing, "%" PRIu64 " cycles (%.1f us), ", counted->cycles,
                 (double)counted->cycles / runtime.settings.params.gpu_core_clock_mhz);
    report_message("%.100s<<<%" PRIu64 ", %u>>>: %s%" PRIu64 " warp instructions", name,
                   (uint64_t)record->grid.x * record->grid.y * record->grid.z,
                   record->block.x * record->block.y * record->block.z, timing, counted->warp_instructions);
}

wf_launch_record record_of_launch(const wf_launch *launch) {
    shared->failures.unfinished_launches++;
    wf_kernel_info info = wf_kernel_describe(launch->kernel);
    return (wf_launch_record){.registers_per_thread = launch->registers_per_thread
                                                          ? launch->registers_per_thread
                                                          : info.estimated_registers,
                              .shared_bytes = info.static_shared_bytes + launch->dynamic_shared_bytes,
                              .grid = launch->grid,
                              .block = launch->block,
                              .device_id = runtime.device_id};
}

void report_launch(wf_launch_record record, const char *ptx_name, const char *readable_name) {
    if (++launches <= WF_LAUNCHES_SHOWN)
        summarise(&record, readable_name);
    else if (launches == WF_LAUNCHES_SHOWN + 1)
        report_message("later launches are shown only in the totals");
    /* One write, since several processes may share the file. */
    struct iovec parts[] = {{&record, sizeof record},
                            {(char *)ptx_name, strlen(ptx_name) + 1},
                            {(char *)readable_name, strlen(readable_name) + 1}};
    record.names_bytes = (uint32_t)(parts[1].iov_len + parts[2].iov_len);
    if (writev(run_file, parts, WF_COUNT(parts)) < 0)
        report_message("a launch of %s is missing from the statistics: %s", readable_name, strerror(errno));
    else
        shared->failures.unfinished_launches--;
}

/* Cuts "void scale<float>(float*)" down to the name. */
static void drop_types(char *name) {
    size_t length = strlen(name);
    for (size_t at = length, depth = 0; length && name[length - 1] == ')' && at-- > 0;) {
        depth += name[at] == ')';
        if (name[at] == '(' && --depth == 0) {
            name[at] = '\0';
            break;
        }
    }
    if (strncmp(name, "void ", 5) == 0)
        memmove(name, name + 5, strlen(name + 5) + 1);
}

/* A function outside any namespace is _Z, the length of its name, and the name. */
static char *plain_name_of(const char *ptx_name) {
    char *rest = NULL;
    size_t length = strncmp(ptx_name, "_Z", 2) == 0 ? strtoul(ptx_name + 2, &rest, 10) : 0;
    return length ? strndup(rest, length) : strdup(ptx_name);
}

char *readable_name_of(const char *ptx_name) {
    /* Most programs have the C++ library loaded, so it need not be a dependency here. */
    char *(*demangle)(const char *, char *, size_t *, int *) = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    int status = 0;
    char *name = demangle && strncmp(ptx_name, "_Z", 2) == 0 ? demangle(ptx_name, NULL, NULL, &status) : NULL;
    if (!name)
        return plain_name_of(ptx_name);
    drop_types(name);
    return name;
}

void report_printed(void *unused, const char *text, size_t length) {
    (void)unused;
    fwrite(text, 1, length, stdout);
}

void report_sample(void *unused, const wf_sample *sample) {
    (void)unused;
    wf_sample_record record;
    memset(&record, 0, sizeof record);
    record.device_id = runtime.device_id;
    record.sample = *sample;
    if (write(run_file, &record, sizeof record) != sizeof record)
        report_refusal("a sample of power is missing, since the temporary folder is full");
}

void report_warning(void *unused, const char *message) {
    (void)unused;
    report_message("warning: %s", message);
}

void report_progress(void *unused, const char *kernel, uint64_t blocks_done, uint64_t blocks,
                     uint64_t warp_instructions) {
    (void)unused;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (!quiet_since_seconds)
        quiet_since_seconds = now.tv_sec;
    if (now.tv_sec - quiet_since_seconds < PROGRESS_SECONDS)
        return;
    char *name = readable_name_of(kernel);
    report_message("launch %" PRIu64 ", %.100s: %" PRIu64 " of %" PRIu64 " blocks done, %" PRIu64
                   " warp instructions so far",
                   launches + 1, name ? name : kernel, blocks_done, blocks, warp_instructions);
    free(name);
}
