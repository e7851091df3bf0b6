#include "cuda/binary/fat_binary.h"

#include <string.h>

/* The section .nv.info is a list of these. In one format `value` counts the bytes that follow. */
typedef struct {
    uint8_t format, attribute;
    uint16_t value;
} info_header;

enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTERS = 0x2F, REGISTER_LIMIT = 255 };

static uint32_t registers_of(wf_bytes file, const char *kernel) {
    wf_elf_section info, symbols;
    if (!wf_elf_find_section(file, ".nv.info", "", &info) ||
        !wf_elf_find_section(file, ".symtab", "", &symbols))
        return 0;
    info_header header;
    for (uint64_t offset = 0; wf_bytes_read(info.contents, offset, &header, sizeof header);) {
        offset += sizeof header;
        if (header.format != FORMAT_SIZED)
            continue;
        struct {
            uint32_t symbol, registers;
        } entry;
        const char *name = NULL;
        bool is_defined = false;
        if (header.attribute == ATTRIBUTE_REGISTERS &&
            wf_bytes_read(info.contents, offset, &entry, sizeof entry) &&
            wf_elf_symbol_at(&symbols, entry.symbol, &name, &is_defined) && strcmp(name, kernel) == 0)
            return entry.registers <= REGISTER_LIMIT ? entry.registers : 0;
        offset += header.value;
    }
    return 0;
}

cubin_kernel cubin_describe(const image *cubin, const char *kernel) {
    wf_bytes file = {(const unsigned char *)cubin->contents, cubin->bytes};
    wf_elf_section code;
    return (cubin_kernel){registers_of(file, kernel),
                          wf_elf_find_section(file, ".text.", kernel, &code) ? code.contents.count : 0};
}
