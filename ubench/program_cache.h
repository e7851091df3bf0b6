#ifndef UBENCH_PROGRAM_CACHE_H
#define UBENCH_PROGRAM_CACHE_H

#include "ubench/target.h"

const wf_program *program_cache_find(program_cache *self, const char *ptx);

/* Takes the program over, unless the cache is full. */
bool program_cache_keep(program_cache *self, const char *ptx, wf_program *program);

#endif
