/* A kernel, which the PTX front end, the back end and exec fill in, in that order. It depends on no device,
 * and nothing changes it afterwards, so threads may share it. */
#ifndef SIM_IR_KERNEL_H
#define SIM_IR_KERNEL_H

#include "ir/program.h"
#include "warpfit/program.h"

/* A value that is the same for all threads of a launch. */
typedef enum {
    CONSTANT_VALUE,
    CONSTANT_PARAMETER,
    CONSTANT_GLOBAL_ADDRESS,
    CONSTANT_BLOCK_SIZE,
    CONSTANT_GRID_SIZE,
    CONSTANT_LAUNCH_SERIAL,
    CONSTANT_GRID_WORKSPACE, /* shifted down by `value` bits */
} constant_kind;

typedef struct {
    constant_kind kind;
    register_width width;
    ptx_type type;  /* of a parameter */
    uint64_t value; /* the bits, an offset, or an axis */
    uint32_t slot;
} kernel_constant;

typedef struct {
    uint32_t offset, bytes;
} kernel_parameter;

/* The texts of a program's modules, one after another. */
typedef struct {
    char *text;
    WF_ARRAY(uint32_t) starts;      /* of each line */
    WF_ARRAY(uint32_t) module_ends; /* the lines up to the end of each */
    bool has_places;                /* in the source */
} ptx_lines;

struct lane_operands;
typedef void (*lane_handler)(const struct lane_operands *operands);

struct wf_kernel {
    /* From the front end. */
    char *name;
    const char *file_name;
    const ptx_lines *lines;
    uint32_t lines_before; /* those of earlier modules, which its own numbering puts last */
    uint32_t target;       /* 75 for sm_75 */
    wf_error *refusal;     /* why it cannot be launched, or NULL */
    WF_ARRAY(kernel_constant) constants;
    WF_ARRAY(kernel_parameter) parameters;
    uint32_t constant_slots;
    uint32_t constant_bytes, parameter_bytes, static_shared_bytes, local_bytes;
    uint32_t reserved_shared_bytes; /* before its own, if it asks where the system's are */
    /* With recursion or alloca, the most bytes that one of a GPU's stack may take here; else 0. */
    uint32_t stack_scale;
    uint32_t required_block[3]; /* .reqntid, or zeros */
    uint32_t max_block_threads; /* .maxntid, or 0 */
    uint32_t max_registers;     /* .maxnreg, or 0 */
    bool reads_constants, reads_textures;
    bool uses_host; /* for printf or the heap, which take one warp at a time */
    struct {
        double capability;
        uint32_t line;
        char mnemonic[96];
    } newest; /* the instruction that needs the newest GPU */

    /* From the back end. */
    instruction_list code;
    struct issue_info *issue; /* for each instruction */
    uint32_t register_slots;
    uint32_t registers_per_thread;                   /* an estimate of what ptxas would allocate */
    uint32_t first_code_index, machine_instructions; /* its place in the program's code */
    uint32_t units_used;                             /* a bit for each execution_unit */

    /* From exec. */
    const struct lane_library *library;
    lane_handler *handlers; /* for each instruction that has one */
};

#endif
