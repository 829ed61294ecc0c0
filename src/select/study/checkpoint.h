/* A study's checkpoint. */
#ifndef EW_SELECT_STUDY_CHECKPOINT_H
#define EW_SELECT_STUDY_CHECKPOINT_H

#include "select/study/study.h"

/* A run that version 1 began goes on with the fitness and the model that it had by default, so its
 * searches keep all that they found. Call this before ew_study_open. */
ew_status ew_study_recall_defaults(ew_study *study, const ew_table *table,
                                   ew_select_options *options, ew_error *error);

/* Resumes, or writes the first. It refuses a checkpoint of another table or of other search
 * options. */
ew_status ew_study_open_checkpoint(ew_study *study, ew_error *error);

#endif
