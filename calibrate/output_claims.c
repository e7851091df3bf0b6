#include "calibrate/output_claims.h"

#include <libgen.h>

static bool add_place(output_claims *self, const output_place *place, wf_error *error) {
    for (size_t i = 0; i < self->places.count; i++)
        if (places_clash(place, &self->places.items[i]))
            return wf_fail(error, WF_BAD_INPUT,
                           "%s and %s are given for two outputs, but would share a file; choose another name",
                           self->places.items[i].typed.text, place->typed.text);
    return WF_PUSH(self->places, *place) || wf_fail_memory(error);
}

static bool is_named(const char *path, wf_error *error) {
    return *path || wf_fail(error, WF_BAD_INPUT, "the name of an output is empty");
}

bool claim_file(output_claims *self, const char *path, output_kind kind, wf_error *error) {
    if (!path)
        return true;
    output_place place = output_place_of(path);
    return is_named(path, error) && add_place(self, &place, error) &&
           (place.is_stream || is_standard_output(path) ||
            (place_check(&place, kind, self->inputs, self->input_count, error) &&
             folder_check(dirname(place.is_link ? place.resolved.text : place.typed.text), error)));
}

bool claim_folder_of(output_claims *self, const char *folder, folder_kind kind, wf_error *error) {
    if (!folder)
        return true;
    bool ok = is_named(folder, error) && folder_check(folder, error);
    for (output_kind member = 0; ok && member < FILE_KIND_COUNT; member++) {
        if (output_kinds[member].folder != kind)
            continue;
        output_place place = output_place_of(path_join(folder, output_kinds[member].name).text);
        ok = add_place(self, &place, error) &&
             place_check(&place, member, self->inputs, self->input_count, error);
    }
    return ok;
}
