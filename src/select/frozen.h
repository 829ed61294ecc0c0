/* The selected panel's scaling and models, as ew_frozen's bytes. docs/output.md gives the layout.
 */
#ifndef EW_SELECT_FROZEN_H
#define EW_SELECT_FROZEN_H

#include "select/linear/model.h"
#include "select/split.h"

/* It points into itself, so it must stay where it is. */
typedef struct ew_thawed {
    uint32_t model;              /* the selection's ew_model_kind */
    ew_table table, confounders; /* only their counts and levels; the table's classes too */
    ew_scaler scaler;
    uint32_t *class_codes;  /* one a class of the lesson */
    ew_lesson lesson;       /* without rows; for a linear model only its classes */
    ew_columns references;  /* the lesson's design, for k-NN; else zero */
    ew_linear_model linear; /* its coefficients are NULL for too many classes */
    ew_arena memory;
} ew_thawed;

/* Fits the models on the split's training rows. The bytes live in the arena. */
ew_status ew_freeze(const ew_scope *scope, const ew_split *split, const ew_front_point *panel,
                    ew_arena *arena, ew_frozen *frozen, ew_error *error);

/* Call ew_thawed_free even after a failure. */
ew_status ew_thaw(ew_frozen frozen, ew_thawed *thawed, ew_error *error);
void ew_thawed_free(ew_thawed *thawed);

#endif
