/* From PTX text to kernels that can run: each is lowered to IR, compiled, and given its handlers. */
#include "backend/compile.h"
#include "exec/lanes/library.h"
#include "ptx/lowering.h"
#include "ptx/variables.h"

#include <stdlib.h>

enum {
    KERNEL_ALIGNMENT = 32,       /* machine instructions */
    INSTRUCTION_LIMIT = 1 << 23, /* a function counts once for each kernel that calls it */
    TEXT_LIMIT_BYTES = 256 << 20,
};

static const lane_library *choose_library(wf_lanes lanes) {
#ifdef HAVE_LANES_AVX2
    if (lanes == WF_LANES_FASTEST && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &library_avx2;
#endif
    (void)lanes;
    return &library_portable;
}

static bool bind_handlers(wf_kernel *kernel, const lane_library *library) {
    kernel->library = library;
    kernel->handlers = calloc(kernel->code.count, sizeof *kernel->handlers);
    for (size_t pc = 0; kernel->handlers && pc < kernel->code.count; pc++) {
        const ir_instruction *instruction = &kernel->code.items[pc];
        float_modes modes = instruction->modes;
        kernel->handlers[pc] = modes.flushes || modes.saturates || modes.rounding != ROUND_NEAREST
                                   ? library->with_float_modes
                                   : library->handlers[instruction->opcode];
    }
    return kernel->handlers;
}

/* A kernel that cannot be built keeps the reason, and fails only when it is asked for. */
static bool add_kernel(wf_program *self, const syntax *module, const function *source,
                       mnemonic_table *mnemonics, wf_lanes lanes) {
    if (!WF_PUSH(self->kernels, (wf_kernel){.file_name = self->file_name,
                                            .lines = &self->lines,
                                            .first_code_index = self->machine_instructions}))
        return false;
    wf_kernel *kernel = &self->kernels.items[self->kernels.count - 1];
    kernel->name = strndup(source->name.start, source->name.length);
    if (!kernel->name)
        return false;

    ir_program program = {0};
    wf_error refusal;
    bool ok = lower_kernel(module, source, mnemonics, kernel, &program, &refusal) &&
              (compile_kernel(kernel, &program, &refusal) ||
               wf_fail_at(&refusal, "%s:%u: ", self->file_name, source->line));
    ir_program_release(&program);
    self->machine_instructions += (uint32_t)wf_round_up(kernel->machine_instructions, KERNEL_ALIGNMENT);
    if (ok)
        return bind_handlers(kernel, choose_library(lanes));
    if ((kernel->refusal = malloc(sizeof refusal)))
        *kernel->refusal = refusal;
    return kernel->refusal;
}

static bool add_kernels(wf_program *self, const syntax *module, wf_lanes lanes, wf_error *error) {
    mnemonic_table mnemonics = {0};
    bool ok = true;
    for (size_t i = 0, instructions = 0; ok && i < module->functions.count; i++) {
        const function *source = &module->functions.items[i];
        if (!source->is_kernel || !source->is_defined)
            continue;
        ok = add_kernel(self, module, source, &mnemonics, lanes) || wf_fail_memory(error);
        if (ok &&
            (instructions += self->kernels.items[self->kernels.count - 1].code.count) > INSTRUCTION_LIMIT)
            ok = wf_fail(error, WF_BAD_INPUT,
                         "%s:%u: the kernels so far have more than the limit of %d instructions",
                         self->file_name, source->line, INSTRUCTION_LIMIT);
    }
    mnemonics_release(&mnemonics);
    return ok;
}

wf_program *wf_program_parse(const char *text, const char *file_name, wf_lanes lanes, wf_error *error) {
    return wf_program_link(&text, 1, file_name, lanes, error);
}

wf_program *wf_program_link(const char *const *texts, size_t count, const char *file_name, wf_lanes lanes,
                            wf_error *error) {
    size_t text_bytes = 0;
    for (size_t i = 0; i < count; i++)
        text_bytes += strnlen(texts[i], TEXT_LIMIT_BYTES + 1);
    if (text_bytes > TEXT_LIMIT_BYTES) {
        wf_error_set(error, WF_BAD_INPUT, "%s: larger than the limit of %s", file_name,
                     wf_format_bytes(TEXT_LIMIT_BYTES).text);
        return NULL;
    }
    wf_program *self = calloc(1, sizeof *self);
    syntax module = {0};
    bool ok = (self && (self->file_name = strdup(file_name)) && ptx_lines_keep(&self->lines, texts, count)) ||
              wf_fail_memory(error);
    for (size_t i = 0; ok && i < count; i++)
        ok = syntax_parse(&module, texts[i], file_name, i ? self->lines.module_ends.items[i - 1] : 0, error);
    ok = ok && syntax_link(&module, error) && add_kernels(self, &module, lanes, error) &&
         program_add_variables(self, &module, error);
    syntax_release(&module);
    if (!ok)
        wf_program_free(self);
    return ok ? self : NULL;
}

void wf_program_free(wf_program *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->kernels.count; i++) {
        wf_kernel *kernel = &self->kernels.items[i];
        free(kernel->name);
        free(kernel->refusal);
        free(kernel->code.items);
        free(kernel->issue);
        free(kernel->handlers);
        free(kernel->constants.items);
        free(kernel->parameters.items);
    }
    for (size_t i = 0; i < self->variables.count; i++)
        free(self->variables.items[i].name);
    free(self->variables.items);
    free(self->kernels.items);
    free(self->initial_values.items);
    free(self->lines.text);
    free(self->lines.starts.items);
    free(self->lines.module_ends.items);
    free(self->file_name);
    free(self);
}

const wf_kernel *wf_program_kernel(const wf_program *self, const char *name, wf_error *error) {
    for (size_t i = 0; i < self->kernels.count; i++) {
        const wf_kernel *kernel = &self->kernels.items[i];
        if (strcmp(kernel->name, name) != 0)
            continue;
        if (kernel->refusal)
            *error = *kernel->refusal;
        return kernel->refusal ? NULL : kernel;
    }
    wf_error_set(error, WF_BAD_INPUT, "%s has no kernel named %s", self->file_name, name);
    return NULL;
}

wf_kernel_info wf_kernel_describe(const wf_kernel *self) {
    uint32_t required_threads = self->required_block[0] * self->required_block[1] * self->required_block[2];
    return (wf_kernel_info){self->name,
                            self->parameters.count,
                            self->static_shared_bytes,
                            self->local_bytes,
                            self->constant_bytes,
                            self->registers_per_thread,
                            required_threads ? required_threads : self->max_block_threads,
                            self->machine_instructions,
                            self->target};
}

uint32_t wf_kernel_parameter_bytes(const wf_kernel *self, size_t index) {
    return self->parameters.items[index].bytes;
}
