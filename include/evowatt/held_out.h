/* The results of cross-validation. Each figure is from rows that took no part in the adjustment,
 * scaling, imputation, search or fit that predicted them. The "headline" is the score that is
 * reported first: that of the selected features under ew_select_options.model. */
#ifndef EVOWATT_HELD_OUT_H
#define EVOWATT_HELD_OUT_H

#include <stdbool.h>

#include "evowatt/scores.h"

/* The selection methods that are compared in each fold. */
typedef enum ew_contender {
    EW_SELECTION,      /* the whole procedure that gives the selected panel */
    EW_LASSO,          /* stopped at as many features as that chose in the fold */
    EW_LASSO_AT_LIMIT, /* stopped at max_features */
    EW_ANOVA,          /* the top features by ANOVA F, as many as the selection chose */
    EW_ALL_FEATURES,
    EW_CONTENDERS
} ew_contender;

/* One method's scores. A lead is a paired difference in balanced accuracy, R2 or concordance. The
 * selection is better if the lead's whole interval is above 0, and worse if it is below. */
typedef struct ew_standing {
    ew_scores scores;
    ew_estimate lead;          /* of the selection under the same model, over this */
    ew_estimate headline_lead; /* of the selection under the headline's model, over this */
    EW_RESERVED(4);
} ew_standing;

typedef struct ew_model_scores {
    /* By ew_contender, with room for more; NaN for a lasso that did not run. */
    ew_standing standings[8];
    ew_class_report report; /* of the selection, over all repeats */
    EW_RESERVED(4);
} ew_model_scores;

/* Under the headline's model, without AUC. */
typedef struct ew_size_scores {
    size_t size;
    double cost;      /* the mean over the folds of `search`'s; NaN without costs */
    ew_scores search; /* each fold's best subset of at most this size */
    ew_scores filter, lasso;
    EW_RESERVED(4);
} ew_size_scores;

typedef struct ew_group_count {
    uint32_t group, folds;
} ew_group_count;

/* The whole validation, searches included, on shuffled targets. */
typedef struct ew_permutation_test {
    uint32_t count;       /* fewer than were asked for after an interruption */
    double observed;      /* the first repeat's balanced accuracy, R2 or concordance */
    const double *scores; /* the same on each shuffle; NaN where it could not be validated */
    double p_value;
    EW_RESERVED(4);
} ew_permutation_test;

/* One prediction of the headline's model. Repeats and folds count from 0. */
typedef struct ew_held_out_row {
    uint32_t row, repeat, fold;
    bool called;                /* positive, as ew_diagnosis counts it */
    double value;               /* a class code, a number or a risk */
    const float *probabilities; /* NULL, or one a class code */
} ew_held_out_row;

typedef struct ew_calibration_bin {
    size_t rows;
    double predicted, observed; /* the mean probability, and the share that is positive */
} ew_calibration_bin;

/* The panel as a test for the positive class. A row is called positive if that is its predicted
 * class; or, if a sensitivity or specificity was asked for, if its probability reaches the
 * threshold that its fold chose on training rows. */
typedef struct ew_diagnosis {
    ew_estimate sensitivity, specificity;
    double prevalence;    /* the options', or the table's */
    ew_estimate ppv, npv; /* at that prevalence */
    /* These are of the first repeat's probabilities, moved from equal priors to the table's. */
    double brier;
    size_t bin_count;
    const ew_calibration_bin *bins; /* of about equal size, by rising probability */
    EW_RESERVED(4);
} ew_diagnosis;

/* The held-out rows of one group, such as a subject. */
typedef struct ew_subject_score {
    uint32_t first_row, rows;
    double score; /* the share predicted rightly, or the RMSE; NaN for survival */
} ew_subject_score;

typedef struct ew_held_out {
    uint32_t folds, repeats;
    size_t rows;                               /* that the first repeat predicted */
    const uint32_t *fold_of;                   /* [repeat * the table's rows + row] */
    const struct ew_front_point *fold_choices; /* [repeat * folds + fold]: what was selected */

    ew_scores selection;                    /* the headline: under the options' model */
    const ew_scores *by_repeat;             /* the same for each repeat alone */
    const ew_model_scores *knn, *linear;    /* `linear` is NULL for too many classes */
    const ew_model_scores *headline;        /* one of those, or `blend` */
    const ew_standing *time_alone;          /* NULL unless rows are in time order */
    const ew_standing *confounders_alone;   /* NULL without confounders */
    const ew_permutation_test *permutation; /* NULL unless asked for */
    double chance;
    /* It also beats `time_alone`, and chance among rows with similar confounders. */
    bool beats_chance;

    size_t size_count;
    const ew_size_scores *by_size;
    size_t chosen_count;
    const ew_group_count *chosen;  /* what any fold selected, the commonest first */
    double overlap, lasso_overlap; /* mean Jaccard index between the folds of a repeat */
    const ew_model_scores *blend;  /* NULL unless it is the headline */
    /* NULL, or the headline under shuffled folds, where that is higher beyond noise: rows that are
     * stored together are then alike, as in batches or a recording. */
    const ew_scores *shuffled;

    bool beats_anova, beats_lasso; /* at the same size, by the whole interval of the lead */
    /* Sentences for the user on what the scores do and do not show. */
    size_t verdict_count;
    const char *const *verdict;

    size_t prediction_count;
    const ew_held_out_row *predictions; /* by repeat, fold and row */
    const ew_diagnosis *diagnosis;      /* NULL without a positive class */
    const ew_risk_groups *risk_groups;  /* NULL unless it is survival, and the risks differ */
    size_t subject_count;               /* 0 unless a group has several rows */
    const ew_subject_score *subjects;
    /* NULL, or if each group has one target, the scores of the groups' mean predictions. */
    const ew_scores *by_subject;
    const ew_standing *kept_alone; /* NULL without kept features; its lead is the panel's gain */
    const ew_standing *pls;        /* on all features; NULL unless the rows are spectra */
    /* The least size that scores within one standard error of the headline; NULL if none below the
     * panel's does, or at chance. */
    const ew_size_scores *smallest;
    EW_RESERVED(16);
} ew_held_out;

#endif
