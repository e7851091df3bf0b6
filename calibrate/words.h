/* Words of a command line, such as paths or KEY=VALUE assignments. */
#ifndef CALIBRATE_WORDS_H
#define CALIBRATE_WORDS_H

#include "warpfit/support.h"

typedef WF_ARRAY(char *) word_list;

/* A list of the arguments that lasts to the end of the block. It is not to be grown or freed. */
#define WORDS(...) ((word_list){(char *[]){__VA_ARGS__}, WF_COUNT(((char *[]){__VA_ARGS__})), 0})

/* All but the first word, of which there must be one. The result shares the list's memory. */
static inline word_list words_after_first(const word_list *self) {
    return (word_list){self->items + 1, self->count - 1, 0};
}

static inline bool words_append(word_list *self, const word_list *added, wf_error *error) {
    for (size_t i = 0; i < added->count; i++)
        if (!WF_PUSH(*self, added->items[i]))
            return wf_fail_memory(error);
    return true;
}

#endif
