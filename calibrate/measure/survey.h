/* Takes one benchmark's table from a card. */
#ifndef CALIBRATE_MEASURE_SURVEY_H
#define CALIBRATE_MEASURE_SURVEY_H

#include "calibrate/tables/table.h"
#include "ubench/card.h"

/* Free `rows.items` whether or not this succeeds. */
bool survey_card(table *rows, const benchmark *chosen, card *measured, FILE *progress_out, wf_error *error);

/* An output_writer of card_facts, as device.csv. */
bool write_card_facts(FILE *out, const void *facts, wf_error *error);

/* What follows the card's name in a table's source. The name of a MIG slice says so itself. */
const char *sharing_note(const card_facts *facts);

#endif
