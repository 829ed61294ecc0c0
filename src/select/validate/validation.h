/* Gathers each fold's predictions for its held-out rows, and turns them into the report. */
#ifndef EW_SELECT_VALIDATE_VALIDATION_H
#define EW_SELECT_VALIDATE_VALIDATION_H

#include "select/models/model.h"
#include "select/search/choice.h"

/* A fold makes predictions for each entry: the contenders under each model, and then these. The
 * three of each size follow each other. */
enum {
    EW_TIME_ALONE = (EW_MODEL_KINDS - 1) * EW_CONTENDERS,
    EW_CONFOUNDERS_ALONE,
    EW_KEPT_ALONE,
    EW_PLS,
    EW_FIRST_BY_SIZE
};
enum { EW_SEARCH_AT_SIZE, EW_FILTER_AT_SIZE, EW_LASSO_AT_SIZE, EW_ENTRIES_A_SIZE };

static inline size_t ew_entry_of(ew_model_kind model, ew_contender contender) {
    return (size_t)(model - 1) * EW_CONTENDERS + contender;
}

typedef struct ew_fold_outcome {
    ew_row_list tests;
    ew_row_predictions *predicted; /* one an entry; zero where it does not apply */
    ew_select_choice choice;
    ew_feature_list lasso; /* its items at the selection's size, ascending */
    double threshold;      /* of ew_find_threshold */
} ew_fold_outcome;

typedef struct ew_validation {
    const ew_scope *scope;
    bool brief;        /* only the headline is wanted */
    uint32_t *fold_of; /* [repeat * rows + row] */
    size_t *sizes;     /* at which the curve is measured */
    size_t size_count;
    ew_fold_outcome *outcomes; /* [repeat * folds + fold] */
    ew_arena *results;         /* holds what the report points to */
    ew_arena work;
} ew_validation;

static inline size_t ew_entry_count(const ew_validation *validation) {
    return EW_FIRST_BY_SIZE + EW_ENTRIES_A_SIZE * validation->size_count;
}

/* Cuts the folds. Returns false without memory. */
bool ew_validation_init(ew_validation *validation, const ew_scope *scope, bool brief,
                        ew_arena *results);
void ew_validation_free(ew_validation *validation);

/* Fills in some outcomes, whose choices are set, from their splits. */
ew_status ew_validation_add(ew_validation *validation, ew_fold_outcome *outcomes,
                            const ew_split *splits, size_t count, ew_error *error);

/* held_out.c: after every fold was added. NULL without memory. */
ew_held_out *ew_validation_report(ew_validation *validation);

#endif
