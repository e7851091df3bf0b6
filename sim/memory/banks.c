#include "memory/banks.h"

enum { BANKS = 32, BANK_BYTES = 4 };

unsigned bank_passes(const ir_instruction *access, const address_group *group) {
    bool shares_words = access->kind != KIND_ATOMIC;
    if (shares_words && group->highest / BANK_BYTES - group->lowest / BANK_BYTES < BANKS)
        return 1;

    /* A wider element is aligned, so two of them meet in all their banks or in none. */
    uint32_t words[BANKS][WARP_LANES];
    uint8_t depth[BANKS] = {0};
    unsigned passes = 1;
    FOR_EACH_BIT (lane, group->lanes) {
        uint32_t word = group->low[lane] / BANK_BYTES, bank = word % BANKS;
        unsigned place = shares_words ? 0 : depth[bank];
        while (place < depth[bank] && words[bank][place] != word)
            place++;
        if (place == depth[bank])
            words[bank][depth[bank]++] = word;
        passes = WF_MAX(passes, depth[bank]);
    }
    return passes;
}

unsigned most_at_one_address(const uint32_t *low, lane_mask lanes) {
    uint8_t updates[LINE_BYTES] = {0};
    unsigned most = 0;
    FOR_EACH_BIT (lane, lanes) {
        unsigned here = ++updates[low[lane] % LINE_BYTES];
        most = WF_MAX(most, here);
    }
    return most;
}

/* Each aligned run of lines covers every bank once, in an order that its place decides. */
unsigned tag_passes(const line_access *parts, unsigned count, uint32_t banks) {
    if (banks == 1)
        return count;
    uint8_t depth[WARP_LANES] = {0};
    unsigned passes = 0;
    for (unsigned i = 0; i < count; i++) {
        uint32_t turn = parts[i].line / banks * 0x9e3779b1U >> 24,
                 here = ++depth[(parts[i].line + turn) % banks];
        passes = WF_MAX(passes, here);
    }
    return passes;
}
