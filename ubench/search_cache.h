#ifndef UBENCH_SEARCH_CACHE_H
#define UBENCH_SEARCH_CACHE_H

#include "ubench/warm_start.h"

const wf_program *search_cache_find_program(search_cache *self, const char *ptx);

/* Takes the program over, unless the cache is full. */
bool search_cache_keep_program(search_cache *self, const char *ptx, wf_program *program);

/* Exchanges a new warm start for a recorded one of the same point and caches, if there is one. The caller has
 * it to itself until it is kept again. */
void search_cache_take_warm_start(search_cache *self, warm_start *wanted);

/* Takes it over. The longest unused make room for it. */
void search_cache_keep_warm_start(search_cache *self, warm_start *kept);

/* simulated_target.c: the target takes its kernels from `cache`, and records or replays `warming`. */
target *searching_target(const wf_params *params, search_cache *cache, warm_start *warming, wf_error *error);

#endif
