#include "calibrate/progress.h"

#include <math.h>
#include <omp.h>
#include <stdarg.h>
#include <unistd.h>

static const double REDRAW_SECONDS = 0.2, LOG_SECONDS = 2;

progress progress_start(FILE *out, double planned_points) {
    double now = omp_get_wtime();
    return (progress){.out = out,
                      .redraws = isatty(fileno(out)),
                      .start_seconds = now,
                      .drawn_seconds = now,
                      .planned = planned_points};
}

static void draw(progress *self) {
    double now = omp_get_wtime(), fraction = fmin(self->done / self->planned, 1);
    self->drawn_seconds = now;
    fprintf(self->out, "%s%3.0f%%  %s", self->redraws ? "\r\033[K" : "", 100 * fraction, self->stage);
    if (fraction > 0)
        fprintf(self->out, ", about %.0f s left",
                ceil((now - self->start_seconds) * (1 - fraction) / fraction));
    fputs(self->redraws ? "" : "\n", self->out);
    fflush(self->out);
}

void progress_stage(progress *self, double planned_points, const char *format, ...) {
    if (!self)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->stage, sizeof self->stage, format, arguments);
    va_end(arguments);
    self->done = self->stage_end;
    self->stage_end += planned_points;
    draw(self);
}

void progress_tick(progress *self) {
    if (!self)
        return;
    self->done = fmin(self->done + 1, self->stage_end);
    if (omp_get_wtime() - self->drawn_seconds >= (self->redraws ? REDRAW_SECONDS : LOG_SECONDS))
        draw(self);
}

void progress_drop(progress *self, double planned_points) {
    if (self)
        self->planned -= planned_points;
}

double progress_finish(progress *self) {
    if (self && self->redraws)
        fputs("\r\033[K", self->out);
    return self ? omp_get_wtime() - self->start_seconds : 0;
}
