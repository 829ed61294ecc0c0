/* Evidence for single features: which of them go with the target beyond what the best of all
 * columns does with a shuffled one. */
#ifndef EW_SELECT_VALIDATE_CONFIRMATION_H
#define EW_SELECT_VALIDATE_CONFIRMATION_H

#include "select/split.h"

/* Sets the selection's confirmed features and its pairs, which live in the arena. The split is that
 * of all rows. */
ew_status ew_confirm(const ew_scope *scope, const ew_split *split, ew_arena *arena,
                     ew_selection *selection, ew_error *error);

#endif
