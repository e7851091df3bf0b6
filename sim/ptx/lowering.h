/* Turns a function's statements into instructions on virtual registers.
 *
 * After a failure the functions here go on returning harmless values, so a form need not check each call. */
#ifndef SIM_PTX_LOWERING_H
#define SIM_PTX_LOWERING_H

#include "exec/kernel.h"
#include "ptx/opcodes.h"
#include "ptx/syntax.h"

typedef WF_ARRAY(register_width) register_widths; /* by virtual register; 0 is NO_OPERAND */

enum { RECENT_CONSTANTS = 251 };

struct lowering {
    const syntax *module;
    const function *source;
    opcode_table *opcodes;
    wf_kernel *kernel;
    register_widths *widths;
    uint32_t *variable_offsets; /* in this kernel's shared, local or parameter space */
    kernel_constant recent_constants[RECENT_CONSTANTS]; /* by hash */

    const statement *statement; /* being lowered */
    const opcode *opcode;
    operand guard;
    bool guard_negated;

    instruction discarded;
    wf_error *error;
    bool failed;
};

/* Fills in the kernel's code, constants and memory layout. Branch targets are instruction numbers. */
bool lower_function(const syntax *module, const function *source, opcode_table *opcodes, wf_kernel *kernel,
                    register_widths *widths, wf_error *error);

/* lay_out.c: gives each parameter, and each shared or local variable that the function uses, its offset. */
void lay_out_variables(lowering *self);

/* lower_operands.c */
void lowering_fail(lowering *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
    const term *terms;
    unsigned count;
} term_list;

unsigned operand_count(const lowering *self);
void expect_operands(lowering *self, unsigned count);
/* The terms of an operand, of which there must be `least` to `most`. */
term_list terms_at(lowering *self, unsigned position, unsigned least, unsigned most);
const term *term_at(lowering *self, unsigned position);

operand new_register(lowering *self, register_width width);
operand constant(lowering *self, constant_kind kind, ptx_type type, uint64_t value);
operand literal(lowering *self, ptx_type type, uint64_t bits);
/* The width of a register, or `otherwise` for any other term. */
register_width term_width(const lowering *self, const term *value, register_width otherwise);
operand source_of(lowering *self, const term *value, ptx_type type);
operand dest_of(lowering *self, const term *value, register_width width);
/* The low bits of a register that may be wider than the type, as cvt and st allow. */
operand narrowed_source_of(lowering *self, const term *value, ptx_type type);

/* lowering.c: the new instruction has the statement's guard, and lasts until the next is emitted. */
instruction *emit(lowering *self, instruction_kind kind, cost_class cost);
instruction *emit_opcode(lowering *self, const opcode *chosen, operand dest, operand a, operand b, operand c);
instruction *emit_named(lowering *self, const char *mnemonic, operand dest, operand a, operand b, operand c);
void emit_copy(lowering *self, operand dest, operand source, register_width width);
void emit_warp_sync(lowering *self, operand members);
const opcode *find_opcode(lowering *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
