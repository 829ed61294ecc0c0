/* Reads and makes R's values. */
#include "glue.h"

SEXP get(SEXP list, const char *name) {
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(names); i++)
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0)
            return VECTOR_ELT(list, i);
    return R_NilValue;
}

double get_number(SEXP list, const char *name, double otherwise) {
    SEXP value = get(list, name);
    return Rf_isNull(value) ? otherwise : Rf_asReal(value);
}

const char *get_text(SEXP list, const char *name) {
    SEXP value = get(list, name);
    return Rf_isNull(value) ? NULL : CHAR(STRING_ELT(value, 0));
}

void *zeroed(size_t count, size_t size) {
    return memset(R_alloc(count + 1, (int)size), 0, (count + 1) * size);
}

const char *packed(SEXP strings) {
    size_t size = 0;
    for (R_xlen_t i = 0; i < Rf_xlength(strings); i++)
        size += (size_t)LENGTH(STRING_ELT(strings, i)) + 1;
    char *all = zeroed(size, 1), *next = all;
    for (R_xlen_t i = 0; i < Rf_xlength(strings); i++) {
        size_t own = (size_t)LENGTH(STRING_ELT(strings, i)) + 1;
        memcpy(next, CHAR(STRING_ELT(strings, i)), own);
        next += own;
    }
    return all;
}

uint32_t *lend_counts(SEXP integers, int first) {
    if (Rf_isNull(integers))
        return NULL;
    size_t count = (size_t)XLENGTH(integers);
    uint32_t *counts = zeroed(count, sizeof *counts);
    const int *given = INTEGER(integers);
    for (size_t i = 0; i < count; i++)
        counts[i] = (uint32_t)given[i] - (uint32_t)first;
    return counts;
}

double *lend_doubles(SEXP doubles) {
    return Rf_isNull(doubles) ? NULL : REAL(doubles);
}

/* The library's sentences hold no control character, so one can take the place of a dash. */
static SEXP with_marks(const char *sentence, const ew_option_places *places) {
    size_t size = strlen(sentence) + 1;
    char *copy = memcpy(R_alloc(size, 1), sentence, size);
    for (size_t i = 0; places && i < places->count; i++)
        copy[places->at[i]] = '\1';
    for (char *next = copy; !places && (next = strstr(next, "--")); next += 2)
        *next = '\1';
    return Rf_mkCharCE(copy, CE_UTF8);
}

void check(ew_status status, const ew_error *error) {
    if (status == EW_OK)
        return;
    SEXP message = PROTECT(Rf_ScalarString(with_marks(error->message, &error->options)));
    SEXP call = PROTECT(Rf_lang2(Rf_install("fail_marked"), message));
    SEXP name = PROTECT(Rf_mkString("evowatt"));
    Rf_eval(call, R_FindNamespace(name));
    Rf_error("%s", error->message);
}

/* A list that grows is a pairlist, whose first cell points to its last. */
SEXP new_list(void) {
    SEXP list = Rf_cons(R_NilValue, R_NilValue);
    SETCAR(list, list);
    return list;
}

// NOLINTNEXTLINE(misc-no-recursion): a result is a few lists deep
SEXP finish_list(SEXP list) {
    for (SEXP cell = CDR(list); cell != R_NilValue; cell = CDR(cell))
        if (TYPEOF(CAR(cell)) == LISTSXP)
            SETCAR(cell, finish_list(CAR(cell)));
    return Rf_PairToVectorList(CDR(list));
}

SEXP put(SEXP list, const char *name, SEXP value) {
    SEXP cell = SETCDR(CAR(list), Rf_cons(value, R_NilValue));
    SETCAR(list, cell);
    if (name)
        SET_TAG(cell, Rf_install(name));
    return value;
}

SEXP put_list(SEXP list, const char *name) {
    return put(list, name, new_list());
}

void put_number(SEXP list, const char *name, double value) {
    put_doubles(list, name, &value, 1);
}

void put_flag(SEXP list, const char *name, bool value) {
    put(list, name, Rf_ScalarLogical(value));
}

void put_text(SEXP list, const char *name, const char *text) {
    SEXP own = put(list, name, Rf_allocVector(STRSXP, 1));
    SET_STRING_ELT(own, 0, text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING);
}

void put_bytes(SEXP list, const char *name, const void *bytes, size_t count) {
    memcpy(RAW(put(list, name, Rf_allocVector(RAWSXP, (R_xlen_t)count))), bytes, count);
}

double *put_room(SEXP list, const char *name, size_t count) {
    return REAL(put(list, name, Rf_allocVector(REALSXP, (R_xlen_t)count)));
}

void put_doubles(SEXP list, const char *name, const double *values, size_t count) {
    double *own = put_room(list, name, count);
    for (size_t i = 0; i < count; i++)
        own[i] = isnan(values[i]) ? NA_REAL : values[i];
}

void put_floats(SEXP list, const char *name, const float *values, size_t count) {
    double *own = put_room(list, name, count);
    for (size_t i = 0; i < count; i++)
        own[i] = isnan(values[i]) ? NA_REAL : values[i];
}

void put_indices(SEXP list, const char *name, const uint32_t *indices, size_t count) {
    int *own = INTEGER(put(list, name, Rf_allocVector(INTSXP, (R_xlen_t)count)));
    for (size_t i = 0; i < count; i++)
        own[i] = indices[i] < INT32_MAX ? (int)indices[i] + 1 : NA_INTEGER;
}

void put_sentences(SEXP list, const char *name, const char *const *sentences,
                   const ew_option_places *places, size_t count) {
    SEXP own = put(list, name, Rf_allocVector(STRSXP, (R_xlen_t)count));
    for (size_t i = 0; i < count; i++)
        SET_STRING_ELT(own, (R_xlen_t)i, with_marks(sentences[i], places ? &places[i] : NULL));
}
