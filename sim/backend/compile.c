#include "backend/compile.h"

#include "backend/passes.h"

enum {
    STACK_AND_ADDRESS_REGISTERS = 2, /* that ptxas keeps for itself */
    MAX_THREAD_REGISTERS = 255,
    SLOT_LIMIT = 1 << 14,
};

bool compile_kernel(wf_kernel *kernel, ir_program *program, wf_error *error) {
    uint32_t live_registers = 0;
    if (!find_joins(program) || !fold_copies(program) || !count_live_registers(program, &live_registers) ||
        !hoist_loads(program) || !assign_slots(program, &kernel->register_slots))
        return wf_fail_memory(error);
    if (kernel->register_slots > SLOT_LIMIT)
        return wf_fail(error, WF_BAD_INPUT, "kernel %s has more than the limit of %d registers live at once",
                       kernel->name, SLOT_LIMIT);
    kernel->registers_per_thread =
        WF_MIN(live_registers + STACK_AND_ADDRESS_REGISTERS,
               kernel->max_registers ? kernel->max_registers : MAX_THREAD_REGISTERS);
    return lay_out_code(program, kernel) || wf_fail_memory(error);
}
