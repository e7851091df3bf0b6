/* From a mnemonic to its row in the opcode tables: the lane library's operations, and the decoder's forms. */
#ifndef SIM_PTX_OPCODES_H
#define SIM_PTX_OPCODES_H

#include "exec/lanes/library.h"
#include "ptx/names.h"

enum { MNEMONIC_WORDS = 16, MNEMONIC_LENGTH = 160 };

typedef struct lowering lowering;

/* An instruction that needs more than a handler. Its pattern is written as an operation's is. */
typedef struct {
    const char *pattern;
    void (*lower)(lowering *self);
} form;

/* Each ends with a NULL pattern. */
extern const form compute_forms[], float_forms[], video_forms[], comparison_forms[], warp_forms[],
    address_forms[], memory_forms[], atomic_forms[], texture_forms[], mbarrier_forms[], matrix_forms[],
    stack_forms[], cluster_forms[], control_forms[];

typedef struct {
    char spelling[MNEMONIC_LENGTH], text[MNEMONIC_LENGTH]; /* as written, and without blanks */
    span words[MNEMONIC_WORDS];
    unsigned word_count;
    ptx_type types[3];
    uint16_t flags;    /* those that a floating-point modifier sets */
    double capability; /* the least that has it; 0 for Volta and before */
    rounding_mode rounding;
    uint8_t counted_as;         /* see work.h */
    const operation *operation; /* at most one of these two; neither if it is not supported */
    const form *form;
} opcode;

/* Remembers each mnemonic that it has looked up. Zero it and set `library` to start. */
typedef struct {
    const lane_library *library;
    name_table known;
    WF_ARRAY(opcode *) opcodes;
} opcode_table;

void opcodes_release(opcode_table *self);

/* NULL only when memory runs out. */
const opcode *opcodes_find(opcode_table *self, span mnemonic);

/* The index of a word among alternatives, "a|b|c", that end at a dot, a question mark or the end; or -1. */
int alternative_index(const char *alternatives, span word);

/* The index in "a|b|c" of the first that is among the words after the opcode's name, or -1. */
int opcode_choice(const opcode *self, const char *choices);

static inline bool opcode_has(const opcode *self, const char *choices) {
    return opcode_choice(self, choices) >= 0;
}

#endif
