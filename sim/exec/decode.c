#include "exec/decode.h"

#include "exec/warp.h"

#include <stdlib.h>

library_list host_libraries(void) {
    library_list found = {{&library_portable}, 1};
#ifdef HAVE_X86_LANES
    /* Every processor with these also has the rest of what sim/CMakeLists.txt asks for. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        found.items[found.count++] = &library_avx2;
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq"))
        found.items[found.count++] = &library_avx512;
#endif
    return found;
}

static bool do_nothing(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    (void)warp, (void)current, (void)lanes;
    return true;
}

static bool count_untimed(warp_state *warp, const decoded_step *current, lane_mask lanes) {
    count_guarded(warp->block->untimed_counters, current->instruction, lanes);
    return true;
}

static step_handler handler_of(const ir_instruction *instruction, const lane_library *library) {
    if (ir_has_address(instruction))
        return library->untimed_access(instruction);
    if (instruction->kind == KIND_NOTHING || instruction->kind == KIND_COUNT_GUARDED)
        return instruction->kind == KIND_NOTHING ? do_nothing : count_untimed;
    float_modes modes = instruction->modes;
    step_handler plain = library->handlers[instruction->opcode];
    if (instruction->kind == KIND_MATRIX && modes.rounding != ROUND_NEAREST)
        return library->with_rounding;
    bool has_modes = modes.flushes || modes.saturates || modes.rounding != ROUND_NEAREST;
    return instruction->kind == KIND_COMPUTE && has_modes ? library->with_float_modes : plain;
}

decoded_step decode_step(const ir_instruction *instruction, const lane_library *library) {
    const operand named[STEP_OPERANDS] = {instruction->dest[0], instruction->source[0],
                                          instruction->source[1], instruction->source[2], instruction->guard};
    decoded_step decoded = {.run = handler_of(instruction, library),
                            .run_timed = library->timed_shared_access(instruction),
                            .instruction = instruction,
                            .is_guarded = instruction->guard != NO_OPERAND,
                            .guard_flip = instruction->is_guard_negated ? ALL_LANES : 0};
    for (unsigned i = 0; i < STEP_OPERANDS; i++) {
        decoded.storage[i] = i == STEP_D ? IN_REGISTERS : storage_of(named[i]);
        decoded.offset_bytes[i] = (named[i] & ~CONSTANT_BIT) * SLOT_BYTES;
    }
    return decoded;
}

/* A read of the clock must see the instructions before it counted. */
static bool needs_only_its_handler(const decoded_step *candidate) {
    const ir_instruction *instruction = candidate->instruction;
    return candidate->run && instruction->kind != KIND_WARP_SYNC && instruction->kind != KIND_MATRIX &&
           !(instruction->kind == KIND_COMPUTE && instruction->is_ordered);
}

bool decode_steps(machine_code *code, wf_lanes lanes) {
    library_list libraries = host_libraries();
    size_t count = code->instructions.count;
    decoded_step *steps = code->steps = calloc(count + 1, sizeof *steps);
    if (!steps)
        return false;
    code->library = libraries.items[lanes == WF_LANES_FASTEST ? libraries.count - 1 : 0];
    uint32_t weight = 0;
    for (size_t pc = 0; pc < count; pc++) {
        const ir_instruction *instruction = &code->instructions.items[pc];
        steps[pc] = decode_step(instruction, code->library);
        steps[pc].weight_before = weight;
        steps[pc].access_index = code->access_count;
        weight += instruction->weight;
        code->access_count += ir_has_address(instruction);
    }
    steps[count].weight_before = weight;
    for (size_t pc = count; pc-- > 0;)
        steps[pc].run_length = needs_only_its_handler(&steps[pc]) ? steps[pc + 1].run_length + 1 : 0;
    return true;
}
