/* What a reader needs to know of a panel, and of its predictions. Results live in the given arena.
 * Each call returns false without memory. */
#ifndef EW_SELECT_EXPLAIN_EXPLAIN_H
#define EW_SELECT_EXPLAIN_EXPLAIN_H

#include "select/apply/saved.h"
#include "select/validate/validation.h"

/* effects.c: sets the selection's effects and values, and its members' effects. */
bool ew_describe_effects(const ew_scope *scope, const ew_scaler *scaler, ew_arena *arena,
                         ew_selection *selection);

/* formula.c */
bool ew_write_formula(const ew_scope *scope, const ew_saved_model *saved, ew_arena *arena,
                      ew_selection *selection);

/* The headline's predictions for all folds' rows, end to end. */
typedef struct ew_pooled_folds {
    const ew_validation *validation;
    const ew_metrics *metrics;
    ew_row_predictions predicted;
    const uint32_t *class_codes;
} ew_pooled_folds;

/* predictions.c: lists them, which the next two then read. */
bool ew_list_predictions(const ew_pooled_folds *pooled, ew_held_out *report);
bool ew_score_subjects(const ew_pooled_folds *pooled, ew_held_out *report);
/* diagnosis.c */
bool ew_diagnose(const ew_pooled_folds *pooled, ew_held_out *report);

/* risk_groups.c: it leaves NULL for any other target. */
bool ew_find_risk_groups(const ew_metrics *metrics, const double *risks, ew_arena *arena,
                         const ew_risk_groups **found);

#endif
