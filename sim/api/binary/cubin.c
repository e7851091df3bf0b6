#include "api/binary/fat_binary.h"

#include <string.h>

/* The section .nv.info is a list of these. In one format `value` counts the bytes that follow. */
typedef struct {
    uint8_t format, attribute;
    uint16_t value;
} info_header;

enum { FORMAT_SIZED = 4, ATTRIBUTE_REGISTERS = 0x2F, REGISTER_LIMIT = 255 };

static uint32_t registers_of(wf_bytes file, const wf_elf_section *symbols, const char *kernel) {
    wf_elf_section info;
    if (!wf_elf_find_section(file, ".nv.info", "", &info))
        return 0;
    info_header header;
    for (uint64_t offset = 0; wf_bytes_read(info.contents, offset, &header, sizeof header);) {
        offset += sizeof header;
        if (header.format != FORMAT_SIZED)
            continue;
        struct {
            uint32_t symbol, registers;
        } entry;
        wf_elf_symbol symbol;
        if (header.attribute == ATTRIBUTE_REGISTERS &&
            wf_bytes_read(info.contents, offset, &entry, sizeof entry) &&
            wf_elf_symbol_at(symbols, entry.symbol, &symbol) && strcmp(symbol.name, kernel) == 0)
            return entry.registers <= REGISTER_LIMIT ? entry.registers : 0;
        offset += header.value;
    }
    return 0;
}

/* ptxas puts what a kernel calls after it, in the same section. */
static uint64_t bytes_before_callees(const wf_elf_section *code, const wf_elf_section *symbols) {
    uint64_t bytes = code->contents.count;
    wf_elf_symbol symbol;
    for (size_t i = 0; wf_elf_symbol_at(symbols, i, &symbol); i++)
        if (symbol.is_function && symbol.section == code->index && symbol.value > 0)
            bytes = WF_MIN(bytes, symbol.value);
    return bytes;
}

cubin_kernel cubin_describe(const image *cubin, const char *kernel) {
    wf_bytes file = {(const unsigned char *)cubin->contents, cubin->bytes};
    wf_elf_section code, symbols;
    if (!wf_elf_find_section(file, ".text.", kernel, &code) ||
        !wf_elf_find_section(file, ".symtab", "", &symbols))
        return (cubin_kernel){0};
    return (cubin_kernel){registers_of(file, &symbols, kernel), code.contents.count,
                          bytes_before_callees(&code, &symbols)};
}
