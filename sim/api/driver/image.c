#include "api/driver/image.h"

#include "warpfit/program.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 128, SECTION_NAMES = 0, SECTION_CODE, SECTIONS };

#define MAGIC ELFMAG "\2\1\1\xff" /* 64 bits, little-endian, and of no system's ABI */

typedef struct {
    Elf64_Ehdr start;
    Elf64_Shdr sections[SECTIONS];
    char names[1 + sizeof ".text." + NAME_BYTES];
    char ptx[]; /* and then the code */
} ptx_image;

static bool describe_first_kernel(const char *ptx, char *name, wf_kernel_info *info, wf_error *error) {
    const char *entry = strstr(ptx, ".entry");
    if (!entry || sscanf(entry, ".entry %127[^( \t\n]", name) != 1)
        return wf_fail(error, WF_BAD_INPUT, "the PTX has no kernel");
    wf_program *program = wf_program_parse(ptx, "module.ptx", WF_LANES_FASTEST, error);
    const wf_kernel *kernel = program ? wf_program_kernel(program, name, error) : NULL;
    if (kernel)
        *info = wf_kernel_describe(kernel);
    wf_program_free(program);
    return kernel;
}

void *image_of_ptx(const char *ptx, uint32_t instruction_bytes, size_t *image_bytes, wf_error *error) {
    char name[NAME_BYTES];
    wf_kernel_info info = {0};
    if (!describe_first_kernel(ptx, name, &info, error))
        return NULL;
    size_t ptx_bytes = strlen(ptx) + 1, code_bytes = (size_t)info.machine_instructions * instruction_bytes;
    *image_bytes = sizeof(ptx_image) + ptx_bytes + code_bytes;
    ptx_image *self = calloc(1, *image_bytes);
    if (!self) {
        wf_error_set(error, WF_SYSTEM, "out of memory");
        return NULL;
    }
    self->start = (Elf64_Ehdr){.e_ident = MAGIC,
                               .e_shoff = offsetof(ptx_image, sections),
                               .e_shnum = SECTIONS,
                               .e_shstrndx = SECTION_NAMES};
    self->sections[SECTION_NAMES] =
        (Elf64_Shdr){.sh_offset = offsetof(ptx_image, names), .sh_size = sizeof self->names};
    self->sections[SECTION_CODE] =
        (Elf64_Shdr){.sh_name = 1, .sh_offset = *image_bytes - code_bytes, .sh_size = code_bytes};
    snprintf(self->names + 1, sizeof self->names - 1, ".text.%s", name);
    memcpy(self->ptx, ptx, ptx_bytes);
    return self;
}

const char *image_ptx(const void *image) {
    return image && strncmp(image, MAGIC, strlen(MAGIC)) == 0 ? ((const ptx_image *)image)->ptx : NULL;
}
