#include "ptx/opcodes.h"

#include "ptx/syntax.h"
#include "ptx/work.h"
#include "warpfit/program.h"

#include <ctype.h>
#include <stdlib.h>

int alternative_index(const char *alternatives, span word) {
    for (int index = 0;; index++) {
        span next = {alternatives, (uint32_t)strcspn(alternatives, "|.?")};
        if (span_equal(next, word))
            return index;
        if (alternatives[next.length] != '|')
            return -1;
        alternatives += next.length + 1;
    }
}

int opcode_choice(const opcode *self, const char *choices) {
    for (unsigned i = 1; i < self->word_count; i++) {
        int index = alternative_index(choices, self->words[i]);
        if (index >= 0)
            return index;
    }
    return -1;
}

/* `type_words` has a bit for each word that is a type: of those left, only the first may be taken. */
static bool matches(const opcode *self, unsigned type_words, const char *pattern) {
    if (alternative_index(pattern, self->words[0]) < 0)
        return false;
    unsigned left = (1U << self->word_count) - 2;
    for (const char *part = strchr(pattern, '.'); part; part = strchr(part, '.')) {
        part++;
        unsigned types_left = left & type_words, taken = 0;
        FOR_EACH_BIT (i, left & ~(types_left & (types_left - 1))) {
            if (!taken && alternative_index(part, self->words[i]) >= 0)
                taken = 1U << i;
        }
        if (!taken && part[strcspn(part, ".?")] != '?')
            return false;
        left &= ~taken;
    }
    return left == 0;
}

static const form *const form_tables[] = {compute_forms, float_forms,    video_forms,  comparison_forms,
                                          warp_forms,    address_forms,  memory_forms, atomic_forms,
                                          texture_forms, mbarrier_forms, matrix_forms, stack_forms,
                                          cluster_forms, control_forms};

static double capability_needed(const opcode *self) {
    static const struct {
        const char *names, *words; /* NULL for any */
        double capability;
    } rules[] = {
        {"wmma", "s8|u8", 7.2},
        {"cvt", "pack", 7.2},
        {"cvt", "u4|s4|u2|s2", 7.5},
        {"ldmatrix|movmatrix|tanh", NULL, 7.5},
        {"mma|wmma", "m16n8k8|m8n8k16|m8n8k32|m8n8k128", 7.5},
        {"cp|redux|mbarrier|createpolicy|applypriority|discard", NULL, 8},
        {"mma|wmma", "f64|and|sp|sp::ordered_metadata", 8},
        {"mma", "m16n8k4|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256", 8},
        {"min|max", "f16|f16x2", 8},
        {"cvt", "f16x2", 8},
        {NULL, "bf16|bf16x2|tf32|NaN|relu", 8},
        {NULL, "xorsign", 8.6},
        {"cvt|mma", "e4m3x2|e5m2x2|e4m3|e5m2", 8.9},
        {"add|sub|mul|set|setp|ex2|tanh|atom|red", "bf16|bf16x2", 9},
        {"min|max", "relu", 9},
        {"elect|stmatrix|mapa|getctarank", NULL, 9},
        {"atom|red", "v2|v4|v8|b128", 9},
        {NULL, "s16x2|u16x2|try_wait|cluster|shared::cluster", 9},
        {"redux", "f32", 10},
        {"st", "bulk", 10},
        {NULL, "f32x2|e2m1x2|e2m3x2|e3m2x2|ue8m0x2|rs", 10},
    };
    double capability = 0;
    for (size_t i = 0; i < WF_COUNT(rules); i++)
        if ((!rules[i].names || alternative_index(rules[i].names, self->words[0]) >= 0) &&
            (!rules[i].words || opcode_has(self, rules[i].words)))
            capability = rules[i].capability;
    return capability;
}

static void find_row(opcode *self, unsigned type_words, const lane_library *library) {
    for (size_t i = 0; i < WF_COUNT(form_tables); i++)
        for (const form *row = form_tables[i]; row->pattern && !self->form; row++)
            self->form = matches(self, type_words, row->pattern) ? row : NULL;
    for (const operation *const *family = library->families; *family && !self->form; family++)
        for (const operation *row = *family; row->pattern && !self->operation; row++)
            self->operation = matches(self, type_words, row->pattern) ? row : NULL;
}

static void analyse(opcode *self, const lane_library *library) {
    unsigned type_words = 0, type_count = 0;
    self->types[0] = self->types[1] = self->types[2] = TYPE_NONE;
    for (const char *rest = self->text;; rest++) {
        if (self->word_count == MNEMONIC_WORDS)
            return;
        span word = {rest, (uint32_t)strcspn(rest, ".")};
        ptx_type type = self->word_count ? type_named(word) : TYPE_NONE;
        if (type != TYPE_NONE && type_count < WF_COUNT(self->types))
            self->types[type_count++] = type;
        type_words |= (unsigned)(type != TYPE_NONE) << self->word_count;
        self->words[self->word_count++] = word;
        rest += word.length;
        if (*rest == '\0')
            break;
    }
    int rounding = WF_MAX(opcode_choice(self, ROUNDING_NAMES), opcode_choice(self, INTEGER_ROUNDING_NAMES));
    self->rounding = rounding < 0 ? ROUND_NEAREST : (rounding_mode)rounding;
    self->flags = (opcode_has(self, "ftz") ? FLAG_FLUSH : 0) | (opcode_has(self, "sat") ? FLAG_SATURATE : 0) |
                  (opcode_has(self, "relu") ? FLAG_RELU : 0) |
                  (opcode_has(self, "NaN") ? FLAG_KEEPS_NAN : 0) |
                  (opcode_has(self, "satfinite") ? FLAG_FINITE : 0);
    /* ptxas drops it there, though the manual says that the source is flushed. */
    if (span_is(self->words[0], "cvt") && self->types[0] == TYPE_f16)
        self->flags &= (uint16_t)~FLAG_FLUSH;
    self->capability = capability_needed(self);
    find_row(self, type_words, library);
}

const opcode *opcodes_find(opcode_table *self, span mnemonic) {
    mnemonic.length = WF_MIN(mnemonic.length, MNEMONIC_LENGTH - 1); /* no row is so long */
    const name_entry *known = names_find(&self->known, mnemonic);
    if (known)
        return self->opcodes.items[known->index];

    opcode *found = calloc(1, sizeof *found);
    if (!found || !WF_PUSH(self->opcodes, found)) {
        free(found);
        return NULL;
    }
    memcpy(found->spelling, mnemonic.start, mnemonic.length);
    for (uint32_t from = 0, to = 0; from < mnemonic.length; from++)
        if (!isspace((unsigned char)mnemonic.start[from]))
            found->text[to++] = mnemonic.start[from];
    analyse(found, self->library);
    found->counted_as = work_of_mnemonic(found);
    name_entry entry = {.name = {found->spelling, mnemonic.length},
                        .index = (uint32_t)self->opcodes.count - 1};
    return names_add(&self->known, entry) ? found : NULL;
}

void opcodes_release(opcode_table *self) {
    for (size_t i = 0; i < self->opcodes.count; i++)
        free(self->opcodes.items[i]);
    free(self->opcodes.items);
    free(self->known.entries.items);
}

static void write_pattern(FILE *out, const char *pattern) {
    if (pattern[0] != '_')
        fprintf(out, "    %s\n", pattern);
}

void wf_write_opcodes(FILE *out) {
    for (const operation *const *family = library_portable.families; *family; family++) {
        bool shows_any = false;
        for (const operation *row = *family; row->pattern; row++) {
            write_pattern(out, row->pattern);
            shows_any |= row->pattern[0] != '_';
        }
        fputs(shows_any ? "\n" : "", out);
    }
    for (size_t i = 0; i < WF_COUNT(form_tables); i++) {
        fputs(i ? "\n" : "", out);
        for (const form *row = form_tables[i]; row->pattern; row++)
            write_pattern(out, row->pattern);
    }
}
