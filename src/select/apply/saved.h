/* The selected panel's scaling and models, as ew_frozen's bytes. `transfer` in saved.c and each
 * model's own `transfer` define the layout. */
#ifndef EW_SELECT_APPLY_SAVED_H
#define EW_SELECT_APPLY_SAVED_H

#include "select/apply/fingerprints.h"
#include "select/apply/units.h"
#include "select/split.h"
#include "select/targets/target.h"

/* It points into itself, so it must stay where it is. */
typedef struct ew_saved_model {
    const ew_target_type *target;
    uint32_t model; /* the selection's ew_model_kind */
    ew_table table,
        confounders; /* only their counts and levels; the table's classes and event_name too */
    ew_scaler scaler;
    uint32_t classes;             /* that the training rows had */
    uint32_t *class_codes;        /* one for each of those */
    void *models[EW_MODEL_KINDS]; /* the selection's and the linear one; NULL for the others */

    /* The features that a new table must have, and the selected ones' places among them. */
    uint32_t input_count;
    uint32_t *places;
    ew_transformation transformation; /* of the inputs */
    ew_usual_values *usual;           /* one a selected feature */
    ew_fingerprints fingerprints;
    ew_arena memory;
} ew_saved_model;

/* Fits the models on the split's training rows. It sets the selection's frozen model, whose bytes
 * live in the arena, and its penalty, inputs and telling gaps. */
ew_status ew_save_model(const ew_scope *scope, const ew_split *split, ew_arena *arena,
                        ew_selection *selection, ew_error *error);

/* Call ew_saved_model_free even after a failure. */
ew_status ew_open_model(ew_frozen frozen, ew_saved_model *saved, ew_error *error);
void ew_saved_model_free(ew_saved_model *saved);

#endif
