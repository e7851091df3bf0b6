#ifndef SIM_PTX_VARIABLES_H
#define SIM_PTX_VARIABLES_H

#include "ptx/program.h"
#include "ptx/syntax.h"

/* Gives the program the module's global and constant variables, and their first values. */
bool program_add_variables(wf_program *self, const syntax *module, wf_error *error);

#endif
