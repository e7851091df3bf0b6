#include "cuda/units.h"

#include <ctype.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static int find_segment_end(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    wf_bytes *readable = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)readable->start - object->dlpi_addr - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
            readable->count = segment->p_memsz - offset;
    }
    return readable->count > 0;
}

/* A fat binary comes with no length but its own word for it, so the segment that holds it is the bound. */
static wf_bytes readable_from(const void *start) {
    wf_bytes readable = {start, 0};
    dl_iterate_phdr(find_segment_end, &readable);
    return readable;
}

static bool add_unit(code_module *module, const void *fat_binary, wf_error *error) {
    code_unit unit = {0};
    if (!fat_binary_image(readable_from(fat_binary), IMAGE_PTX, runtime_architecture(), &unit.ptx, error))
        return false;
    if (!unit.ptx.contents || WF_PUSH(module->units, unit))
        return true;
    free(unit.ptx.contents);
    return wf_fail_memory(error);
}

static bool unpack(code_module *module, wf_error *error) {
    const fat_binary_wrapper *wrapper = module->wrapper;
    while (module->units.count > 0) /* left by a failure */
        free(module->units.items[--module->units.count].ptx.contents);
    if (wrapper->magic != WRAPPER_MAGIC)
        return wf_fail(error, WF_BAD_INPUT, "the fat binary's wrapper is damaged");
    if (!add_unit(module, wrapper->fat_binary, error))
        return false;
    for (size_t i = 0; wrapper->version == WRAPPER_LINKED && wrapper->units && wrapper->units[i]; i++)
        if (!add_unit(module, wrapper->units[i], error))
            return false;
    /* The cubin that says most of this PTX is the one made from it. */
    unsigned architecture = module->units.count ? module->units.items[0].ptx.architecture : 0;
    return fat_binary_image(readable_from(wrapper->fat_binary), IMAGE_CUBIN, architecture, &module->cubin,
                            error);
}

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$';
}

/* Looks at the text alone, so that units that are never used are never parsed. */
static bool defines(const char *ptx, const char *name, bool is_kernel) {
    for (const char *at = ptx; *name && (at = strstr(at, name)); at++) {
        if (at == ptx || is_in_name(at[-1]) || is_in_name(at[strlen(name)]))
            continue;
        const char *line = memrchr(ptx, '\n', (size_t)(at - ptx));
        line = line ? line + 1 : ptx;
        const char *word = is_kernel ? ".entry" : ".align";
        size_t length = (size_t)(at - line);
        if (memmem(line, length, word, strlen(word)) && !memmem(line, length, ".extern", 7) &&
            !memchr(line, '=', length))
            return true;
    }
    return false;
}

cuda_error unit_refuse(const code_unit *self, const wf_error *error) {
    return REFUSE(error->status == WF_BAD_INPUT ? cudaErrorInvalidPtx : code_for(error->status),
                  "%s (in the PTX for compute_%u)", error->message, self->ptx.architecture);
}

static cuda_error load(code_unit *self) {
    char file_name[64];
    snprintf(file_name, sizeof file_name, "%.48s.ptx", program_invocation_short_name);
    wf_error error;
    if (!self->program &&
        !(self->program = wf_program_parse(self->ptx.contents, file_name, WF_LANES_FASTEST, &error)))
        return unit_refuse(self, &error);
    if (!self->on_device && !(self->on_device = wf_device_load(runtime.device, self->program, &error)))
        return refuse_for(&error);
    return cudaSuccess;
}

cuda_error unit_load(code_module *module, const char *name, bool is_kernel, const code_unit **loaded) {
    wf_error error;
    if (!module->is_unpacked && !unpack(module, &error))
        return REFUSE(cudaErrorInvalidKernelImage, "%s: %s", name, error.message);
    module->is_unpacked = true;
    for (size_t i = 0; i < module->units.count; i++) {
        code_unit *unit = &module->units.items[i];
        *loaded = unit;
        if (module->units.count == 1 || defines(unit->ptx.contents, name, is_kernel))
            return load(unit);
    }
    unsigned architecture = module->cubin.contents ? module->cubin.architecture : 75;
    return REFUSE(
        cudaErrorNoKernelImageForDevice,
        "the program has no PTX for %s; add -gencode arch=compute_%u,code=compute_%u to its nvcc command",
        name, architecture, architecture);
}
