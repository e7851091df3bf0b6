#include "warpfit/embedded.h"

#include <strings.h>

const char *wf_embedded_find(const wf_embedded_file *files, const char *name) {
    for (; files->name; files++)
        if (strcasecmp(files->name, name) == 0)
            break;
    return files->text;
}
