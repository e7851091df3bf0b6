#include "warpfit/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void wf_error_set(wf_error *error, wf_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void wf_error_prefix(wf_error *error, const char *format, ...) {
    wf_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    size_t used = strlen(error->message), room = sizeof error->message - used;
    snprintf(error->message + used, room, "%.*s", (int)room - 1, cause.message);
}
