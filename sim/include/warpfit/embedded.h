/* Text files compiled into the program by cmake/embed.cmake. */
#ifndef WARPFIT_EMBEDDED_H
#define WARPFIT_EMBEDDED_H

/* An array of these ends with a NULL name. */
typedef struct {
    const char *name; /* the file's, without folder or extension */
    const char *text;
} wf_embedded_file;

/* The text of the named file, or NULL. */
const char *wf_embedded_find(const wf_embedded_file *files, const char *name);

#endif
