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

typedef uint32_t label;

/* The kernel, or a function that it may call. All are lowered into one stretch of code, each with registers
 * of its own, so that a call is a branch and a return is a choice among the call sites. */
typedef struct {
    const function *source;
    operand first_register;
    label first_label;    /* each statement has one; then come the end's and the return's */
    uint32_t frame_bytes; /* of its results, parameters and local variables */
    bool is_recursive;
    operand return_site;
    WF_ARRAY(label) return_sites;
    WF_ARRAY(uint32_t) callees; /* routines */
} routine;

struct lowering {
    const syntax *module;
    opcode_table *opcodes;
    wf_kernel *kernel;
    register_widths *widths;
    uint32_t *variable_offsets;                         /* in shared or parameter space, or in a frame */
    kernel_constant recent_constants[RECENT_CONSTANTS]; /* by hash */
    WF_ARRAY(uint32_t) labels;                          /* the instruction that each stands at */
    WF_ARRAY(routine) routines;                         /* the kernel first */
    operand frame; /* the local address of the running function's frame */
    operand carry, matrix_token;

    routine *routine; /* being lowered */
    const function *source;
    const statement *statement;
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

/* routines.c: finds the functions that the kernel may call. */
void find_routines(lowering *self, const function *kernel);
routine *routine_of(const lowering *self, const function *source);
bool is_call(const statement *next);
const term *callee_of(const function *caller, const statement *call);
/* Whether a call through a pointer could go to a function. */
bool may_call(const syntax *module, const function *caller, const statement *call, uint32_t function_index);

/* lay_out.c: gives each parameter, and each shared or local variable that a routine uses, its offset. */
void lay_out_variables(lowering *self);
bool is_in_frame(const lowering *self, uint32_t variable_index);

/* lower_calls.c */
void lower_call(lowering *self);
void lower_return(lowering *self);
void emit_return_choice(lowering *self, const routine *callee);

/* lower_operands.c */
void lowering_stop(lowering *self, wf_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define lowering_fail(self, ...) lowering_stop(self, WF_BAD_INPUT, __VA_ARGS__)
#define lowering_refuse(self, ...) lowering_stop(self, WF_UNSUPPORTED, __VA_ARGS__)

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
/* A new register that gets the result of a mnemonic. */
operand computed(lowering *self, const char *mnemonic, operand a, operand b, operand c);
/* The same for what a machine instruction does along the way. */
operand computed_freely(lowering *self, const char *mnemonic, operand a, operand b, operand c);

label new_label(lowering *self);
void place_label(lowering *self, label placed);
instruction *emit_branch(lowering *self, label target, operand guard);
/* For a statement that needs guards of its own: branches round it instead. Place the label after it. */
label skip_unless_guard(lowering *self);

/* lower_warp.c */
void emit_warp_sync(lowering *self, operand members);

/* lower_memory.c */
typedef struct {
    operand base;
    int64_t offset_bytes;
    ptx_space space;
    bool is_wide, is_in_registers;
} address;

address address_at(lowering *self, unsigned position);
instruction *emit_access(lowering *self, instruction_kind kind, address where, ptx_type type,
                         unsigned elements);
const opcode *find_opcode(lowering *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
