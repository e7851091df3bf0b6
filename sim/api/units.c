#include "api/units.h"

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
    image ptx;
    if (!fat_binary_image(readable_from(fat_binary), IMAGE_PTX, runtime_architecture(), &ptx, error))
        return false;
    if (module->ptx_texts.count == 0)
        module->ptx_architecture = ptx.architecture;
    if (!ptx.contents || WF_PUSH(module->ptx_texts, ptx.contents))
        return true;
    free(ptx.contents);
    return wf_fail_memory(error);
}

static bool unpack(code_module *module, wf_error *error) {
    const fat_binary_wrapper *wrapper = module->wrapper;
    while (module->ptx_texts.count > 0) /* left by a failure */
        free(module->ptx_texts.items[--module->ptx_texts.count]);
    if (wrapper->magic != WRAPPER_MAGIC)
        return wf_fail(error, WF_BAD_INPUT, "the fat binary's wrapper is damaged");
    if (!add_unit(module, wrapper->fat_binary, error))
        return false;
    for (size_t i = 0; wrapper->version == WRAPPER_LINKED && wrapper->units && wrapper->units[i]; i++)
        if (!add_unit(module, wrapper->units[i], error))
            return false;
    /* The cubin that says most of this PTX is the one made from it. */
    return fat_binary_image(readable_from(wrapper->fat_binary), IMAGE_CUBIN, module->ptx_architecture,
                            &module->cubin, error);
}

static cuda_error refuse_ptx(const code_module *module, const wf_error *error) {
    return REFUSE(error->status == WF_BAD_INPUT ? cudaErrorInvalidPtx : code_for(error->status),
                  "%s (in the PTX for compute_%u)", error->message, module->ptx_architecture);
}

static cuda_error refuse_without_ptx(const code_module *module, const char *name) {
    unsigned architecture = module->cubin.contents ? module->cubin.architecture : 75;
    return REFUSE(
        cudaErrorNoKernelImageForDevice,
        "the program has no PTX for %s; add -gencode arch=compute_%u,code=compute_%u to its nvcc command",
        name, architecture, architecture);
}

cuda_error module_load(code_module *module, const char *name) {
    wf_error error;
    if (!module->is_unpacked && !unpack(module, &error))
        return REFUSE(cudaErrorInvalidKernelImage, "%s: %s", name, error.message);
    module->is_unpacked = true;
    if (module->ptx_texts.count == 0)
        return refuse_without_ptx(module, name);
    char file_name[64];
    snprintf(file_name, sizeof file_name, "%.48s.ptx", program_invocation_short_name);
    if (!module->program &&
        !(module->program = wf_program_link((const char *const *)module->ptx_texts.items,
                                            module->ptx_texts.count, file_name, WF_LANES_FASTEST, &error)))
        return refuse_ptx(module, &error);
    if (!module->on_device && !(module->on_device = wf_device_load(runtime.device, module->program, &error)))
        return refuse_for(&error);
    return cudaSuccess;
}

cuda_error module_find_kernel(const code_module *module, const char *name, const wf_kernel **found) {
    wf_error error;
    if ((*found = wf_program_kernel(module->program, name, &error)))
        return cudaSuccess;
    for (size_t i = 0; i < module->ptx_texts.count; i++)
        if (strstr(module->ptx_texts.items[i], name))
            return refuse_ptx(module, &error);
    return refuse_without_ptx(module, name);
}
