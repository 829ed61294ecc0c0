/* Carries values between R and libevowatt. R checks the user's arguments; indices count from 1
 * there.
 *
 * An R error jumps out of any function here. So memory comes from R_alloc, and what the library
 * made waits in `holdings`, which is freed however the call ends. */
#ifndef EVOWATT_R_GLUE_H
#define EVOWATT_R_GLUE_H

#include <math.h>
#include <string.h>

#define R_NO_REMAP
#define STRICT_R_HEADERS
#include <R.h>
#include <Rinternals.h>

#include "evowatt/evowatt.h"

typedef struct holdings {
    ew_typed_table *typed;
    ew_header *header;
    ew_named_model *model;
    ew_meter *meter;
    ew_runtime *runtime;
    ew_selection *selection;
    ew_predictions *predictions;
} holdings;

/* Each takes a named list, and fills `out` with the put functions. */
typedef void routine(SEXP given, holdings *held, SEXP out);
routine type_table, recode_column, run_selection, apply_model, describe_names, match_names,
    match_names_exactly, save_model, load_model;

/* values.c: reading. `get` gives NULL for a name that the list lacks. */
SEXP get(SEXP list, const char *name);
double get_number(SEXP list, const char *name, double otherwise);
const char *get_text(SEXP list, const char *name); /* NULL for NULL */
const char *packed(SEXP strings);                  /* each ended by a NUL */
uint32_t *lend_counts(SEXP integers, int first);   /* less `first`; NULL for NULL */
double *lend_doubles(SEXP doubles);                /* NULL for NULL */
void *zeroed(size_t count, size_t size);

/* Raises the library's error in R. */
void check(ew_status status, const ew_error *error);

/* values.c: writing. What is put in a list is protected with it. A name may be NULL. */
SEXP new_list(void);
SEXP finish_list(SEXP list);
SEXP put(SEXP list, const char *name, SEXP value);
SEXP put_list(SEXP list, const char *name);
void put_number(SEXP list, const char *name, double value); /* NaN becomes NA, here and below */
void put_flag(SEXP list, const char *name, bool value);
void put_text(SEXP list, const char *name, const char *text);
void put_bytes(SEXP list, const char *name, const void *bytes, size_t count);
void put_doubles(SEXP list, const char *name, const double *values, size_t count);
double *put_room(SEXP list, const char *name, size_t count); /* for the caller to fill */
void put_floats(SEXP list, const char *name, const float *values, size_t count);
void put_indices(SEXP list, const char *name, const uint32_t *indices, size_t count);
/* With the options marked for R to spell. Without places, they hold no text of the user's. */
void put_sentences(SEXP list, const char *name, const char *const *sentences,
                   const ew_option_places *places, size_t count);

/* table.c */
ew_table *lend_table(SEXP given);

/* run.c */
void open_runtime(SEXP machine, holdings *held);

/* scores.c */
void put_estimate(SEXP list, const char *name, ew_estimate estimate);
void put_scores(SEXP list, const char *name, const ew_scores *scores);
void put_class_report(SEXP list, const ew_class_report *report);

/* held_out.c: these put nothing for NULL. */
void put_predictions(SEXP list, const ew_held_out *held_out, size_t classes);
void put_diagnosis(SEXP list, const ew_diagnosis *diagnosis);
void put_risk_groups(SEXP list, const ew_risk_groups *groups);

/* panel.c */
void put_effects(SEXP list, const ew_selection *selection, size_t classes);
void put_formula(SEXP list, const ew_formula *formula);

/* model.c */
void put_frozen(SEXP list, ew_frozen frozen, size_t inputs);

/* result.c */
void put_selection(SEXP list, const ew_selection *selection, const ew_table *table);

#endif
