#include "ptx/program.h"

#include "ptx/passes.h"
#include "ptx/work.h"

#include <stdlib.h>

enum {
    KERNEL_ALIGNMENT = 32, /* machine instructions */
    OWN_REGISTERS = 2,     /* that ptxas keeps for the stack and addresses */
    MAX_THREAD_REGISTERS = 255,
    SLOT_LIMIT = 1 << 14,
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

static void list_awaited(ir_instruction *instruction) {
    for (unsigned i = 0; i < WF_COUNT(instruction->awaited); i++)
        instruction->awaited[i] =
            (uint16_t)(operand_is_register(instruction->operands[i]) ? instruction->operands[i] : NO_OPERAND);
    if (operand_is_register(instruction->source[3]) || operand_is_register(instruction->source[4]) ||
        instruction->dest[1] || orders_memory(instruction))
        instruction->flags |= FLAG_AWAITS_MORE;
}

static bool reads_shared_state(const ir_instruction *instruction) {
    bool reads = (instruction->kind == KIND_LOAD || instruction->kind == KIND_ATOMIC) &&
                 instruction->dest[0] != NO_OPERAND;
    return reads && instruction->flags & (FLAG_ORDERED | FLAG_AT_L2) && instruction->space != SPACE_LOCAL;
}

static void lay_out_code(wf_kernel *kernel, const flow_graph *graph) {
    kernel->code.count = graph->blocks[graph->block_count - 1].end;
    for (size_t pc = 0; pc < kernel->code.count; pc++) {
        ir_instruction *instruction = &kernel->code.items[pc];
        settle_work(instruction);
        list_awaited(instruction);
        instruction->flags |= reads_shared_state(instruction) ? FLAG_POLLS : 0;
        instruction->code_index = kernel->machine_instructions;
        kernel->machine_instructions += cost_of(instruction->cost).instructions;
        kernel->units_used |= 1U << cost_of(instruction->cost).unit;
        kernel->uses_host |= instruction->kind == KIND_SERVICE && instruction->detail >= SERVICE_PRINTF;
        if (instruction->kind == KIND_BRANCH) {
            instruction->target = graph->blocks[instruction->target].first;
            instruction->join =
                instruction->join == NO_BLOCK ? NO_PC : graph->blocks[instruction->join].first;
        }
    }
}

static bool run_passes(wf_kernel *kernel, const function *source, const register_widths *widths,
                       wf_error *error) {
    flow_graph graph;
    uint32_t live_registers = 0;
    bool ok = flow_build(&graph, kernel, widths) && find_joins(&graph) && fold_copies(&graph) &&
              count_live_registers(&graph, &live_registers) && hoist_loads(&graph) &&
              assign_slots(&graph, &kernel->register_slots);
    if (ok)
        lay_out_code(kernel, &graph);
    flow_release(&graph);
    uint32_t most = source->max_registers ? source->max_registers : MAX_THREAD_REGISTERS;
    kernel->registers_per_thread = WF_MIN(live_registers + OWN_REGISTERS, most);
    if (ok && kernel->register_slots > SLOT_LIMIT)
        return wf_fail(error, WF_BAD_INPUT,
                       "%s:%u: kernel %s has more than the limit of %d registers live at once",
                       kernel->file_name, source->line, kernel->name, SLOT_LIMIT);
    return ok || wf_fail_memory(error);
}

static bool add_kernel(wf_program *self, const syntax *module, const function *source,
                       opcode_table *opcodes) {
    const uint32_t *max_block = source->max_block;
    wf_kernel blank = {
        .file_name = self->file_name,
        .lines = &self->lines,
        .lines_before = source->lines_before,
        .library = opcodes->library,
        .target = module->target,
        .constant_bytes = (uint32_t)module->constant_bytes,
        .first_code_index = self->machine_instructions,
        .required_block = {source->required_block[0], source->required_block[1], source->required_block[2]},
        .max_block_threads = max_block[0] * max_block[1] * max_block[2],
    };
    if (!WF_PUSH(self->kernels, blank))
        return false;
    wf_kernel *kernel = &self->kernels.items[self->kernels.count - 1];
    kernel->name = strndup(source->name.start, source->name.length);
    if (!kernel->name)
        return false;

    register_widths widths = {0};
    wf_error refusal;
    bool ok = lower_function(module, source, opcodes, kernel, &widths, &refusal) &&
              run_passes(kernel, source, &widths, &refusal);
    free(widths.items);
    self->machine_instructions += (uint32_t)wf_round_up(kernel->machine_instructions, KERNEL_ALIGNMENT);
    if (!ok && (kernel->refusal = malloc(sizeof refusal)))
        *kernel->refusal = refusal;
    return ok || kernel->refusal;
}

static bool add_initial_value(wf_program *self, const syntax *module, const initializer *given,
                              wf_error *error) {
    const variable *owner = &module->variables.items[given->variable];
    if (owner->refusal)
        return true;
    initial_value next = {.offset = owner->offset + given->offset,
                          .bytes = (uint8_t)type_bytes(given->type),
                          .shift_bits = given->shift_bits};
    next.is_address = given->value.kind == TERM_VARIABLE;
    if (next.is_address)
        next.bits = module->variables.items[given->value.index].offset + given->value.value;
    else if (!term_as_bits(&given->value, given->type, &next.bits))
        return wf_fail(error, WF_BAD_INPUT, "%s: \"%.*s\" cannot be a variable's first value",
                       self->file_name, SPAN_ARGUMENTS(given->value.text));
    return WF_PUSH(self->initial_values, next) || wf_fail_memory(error);
}

static bool add_variable(wf_program *self, const variable *given) {
    if (!is_in_global_memory(given) || given->refusal)
        return true;
    named_variable next = {strndup(given->name.start, given->name.length), given->offset, given->bytes};
    if (next.name && WF_PUSH(self->variables, next))
        return true;
    free(next.name);
    return false;
}

static bool decode(wf_program *self, const syntax *module, wf_lanes lanes, wf_error *error) {
    opcode_table opcodes = {.library = choose_library(lanes)};
    bool ok = true;
    for (size_t i = 0, instructions = 0; ok && i < module->functions.count; i++) {
        const function *source = &module->functions.items[i];
        if (!source->is_kernel || !source->is_defined)
            continue;
        ok =
            (add_kernel(self, module, source, &opcodes) || wf_fail_memory(error)) &&
            ((instructions += self->kernels.items[self->kernels.count - 1].code.count) <= INSTRUCTION_LIMIT ||
             wf_fail(error, WF_BAD_INPUT,
                     "%s:%u: the kernels so far have more than the limit of %d instructions", self->file_name,
                     source->line, INSTRUCTION_LIMIT));
    }
    opcodes_release(&opcodes);
    self->variable_bytes = module->variable_bytes;
    self->variable_alignment = module->variable_alignment;
    for (size_t i = 0; ok && i < module->variables.count; i++)
        ok = add_variable(self, &module->variables.items[i]) || wf_fail_memory(error);
    for (size_t i = 0; ok && i < module->initializers.count; i++)
        ok = add_initial_value(self, module, &module->initializers.items[i], error);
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
    ok = ok && syntax_link(&module, error) && decode(self, &module, lanes, error);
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
