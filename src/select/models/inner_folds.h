/* Tunes a split's models on folds of its training rows. Calls that return a bool return false
 * without memory. */
#ifndef EW_SELECT_MODELS_INNER_FOLDS_H
#define EW_SELECT_MODELS_INNER_FOLDS_H

#include "select/models/model.h"
#include "select/split.h"

/* Calls the job for each fold, perhaps at once. `first` is the place of the fold's first test among
 * those of all folds. */
typedef bool ew_inner_fold_job(const void *context, const ew_inner_fold *fold, size_t first);
bool ew_for_each_inner_fold(const ew_inner_folds *folds, ew_inner_fold_job *job,
                            const void *context);

/* Sets settings[kind] for each kind that `wanted` marks. An inner fold takes the features that were
 * chosen without its rows, where the split has those, and otherwise `panel`. */
bool ew_tune_models(const ew_scope *scope, const ew_split *split, ew_feature_list panel,
                    const bool *wanted, ew_model_settings *settings);

/* The probability of the positive class that gives the wanted sensitivity or specificity on the
 * inner folds, under the options' model. It is NaN if none is wanted. */
bool ew_find_threshold(const ew_scope *scope, const ew_split *split, ew_feature_list panel,
                       const ew_model_settings *settings, double *threshold);

/* Tunes the linear model for the fit's own design, on the split's training rows. A penalty that
 * suits a small panel may not suit all features. */
bool ew_retune_linear(const ew_scope *scope, const ew_split *split, const ew_fit *fit,
                      ew_model_settings *settings);

/* Writes each test's log loss, or squared error. The model must not overwrite its designs. */
bool ew_try_settings(const ew_model_type *type, const ew_inner_folds *folds,
                     ew_model_settings settings, float *losses);

/* Moves the penalty in steps while the mean loss falls. */
bool ew_tune_penalty(const ew_model_type *type, const ew_inner_folds *folds, double weakest,
                     double strongest, ew_model_settings *settings);

double ew_mean_inner_loss(const ew_inner_folds *folds, const float *losses);

/* The mean fall in loss from `before` to `after`, less that many standard errors. */
double ew_inner_gain(const ew_inner_folds *folds, const float *before, const float *after,
                     double standard_errors);

/* In place, from the probability that each test was given of its own class. */
void ew_find_log_losses(const ew_inner_folds *folds, float *values, size_t count);

#endif
