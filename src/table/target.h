/* The two steps of typing a target that concern its labels. */
#ifndef EW_TABLE_TARGET_H
#define EW_TABLE_TARGET_H

#include "table/typing.h"

/* Above this count, whole numbers are more often a quantity than classes. */
enum { EW_MANY_CLASSES = 20 };

/* Leaves out the rows whose label is a word that means no value. */
ew_status ew_drop_absent_labels(ew_typing *typing, ew_error *error);

/* Codes the classes, and leaves out the rows of those that are too small to validate. */
ew_status ew_make_classes(ew_typing *typing, bool numeric, ew_error *error);

#endif
