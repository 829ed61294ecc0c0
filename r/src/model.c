/* Models: their columns' names, their files, and their predictions. R/model.R has their form. */
#include "glue.h"

static ew_frozen lend_frozen(SEXP model) {
    SEXP bytes = get(model, "frozen");
    return (ew_frozen){RAW(bytes), (size_t)XLENGTH(bytes)};
}

void put_frozen(SEXP list, ew_frozen frozen, size_t inputs) {
    uint32_t *places = zeroed(inputs, sizeof *places);
    size_t count;
    ew_error error;
    check(ew_frozen_panel(frozen, inputs, places, &count, &error), &error);
    put_indices(list, "panel", places, count);
    put_bytes(list, "frozen", frozen.bytes, frozen.size);
    ew_frozen_facts facts;
    check(ew_frozen_describe(frozen, &facts, &error), &error);
    put_text(list, "task", ew_task_name(facts.task));
}

static void put_columns(SEXP list, const ew_model_column *columns, size_t count) {
    SEXP names = put(list, "names", Rf_allocVector(STRSXP, (R_xlen_t)count));
    SEXP words = put(list, "words", Rf_allocVector(VECSXP, (R_xlen_t)count));
    int *places = INTEGER(put(list, "places", Rf_allocMatrix(INTSXP, 4, (int)count)));
    for (size_t i = 0; i < count; i++) {
        const ew_model_column *own = &columns[i];
        SET_STRING_ELT(names, (R_xlen_t)i, Rf_mkCharCE(own->name, CE_UTF8));
        uint32_t place[] = {own->place.count, own->place.order, own->place.length, own->has_twin};
        memcpy(places + 4 * i, place, sizeof place);
        const char *word = own->words;
        if (own->word_count)
            SET_VECTOR_ELT(words, (R_xlen_t)i, Rf_allocVector(STRSXP, own->word_count));
        for (uint32_t code = 0; code < own->word_count; code++, word += strlen(word) + 1)
            SET_STRING_ELT(VECTOR_ELT(words, (R_xlen_t)i), code, Rf_mkCharCE(word, CE_UTF8));
    }
}

static ew_named_model lend_model(SEXP given) {
    SEXP names = get(given, "names"), words = get(given, "words");
    const uint32_t *places = lend_counts(get(given, "places"), 0);
    ew_named_model model = {.features = (uint32_t)get_number(given, "features", 0),
                            .confounders = (uint32_t)get_number(given, "confounders", 0),
                            .unnamed_columns = (uint32_t)get_number(given, "unnamed_columns", 0),
                            .missing = get_text(given, "missing"),
                            .frozen = lend_frozen(given)};
    R_xlen_t count = Rf_xlength(names);
    if (count != (R_xlen_t)model.features + model.confounders + 1 || Rf_xlength(words) != count ||
        Rf_xlength(get(given, "places")) != 4 * count)
        Rf_error("the model was changed, and no longer fits its columns");
    ew_model_column *columns = zeroed((size_t)count, sizeof *columns);
    for (R_xlen_t i = 0; i < count; i++, places += 4)
        columns[i] = (ew_model_column){
            .name = CHAR(STRING_ELT(names, i)),
            .words = packed(VECTOR_ELT(words, i)),
            .word_count = (uint32_t)Rf_xlength(VECTOR_ELT(words, i)),
            .place = {.count = places[0], .order = places[1], .length = places[2]},
            .has_twin = places[3] != 0};
    model.columns = columns;
    return model;
}

static size_t open_header(SEXP given, holdings *held) {
    SEXP names = get(given, "names");
    ew_error error;
    check(ew_header_new(packed(names), (size_t)Rf_xlength(names), &held->header, &error), &error);
    return (size_t)Rf_xlength(names);
}

void describe_names(SEXP given, holdings *held, SEXP out) {
    size_t count = open_header(given, held);
    ew_model_column *columns = zeroed(count, sizeof *columns);
    int *identifiers = LOGICAL(put(out, "identifiers", Rf_allocVector(LGLSXP, (R_xlen_t)count)));
    for (size_t i = 0; i < count; i++) {
        columns[i] = ew_header_describe(held->header, i);
        identifiers[i] = ew_name_suggests_identifier(columns[i].name);
    }
    put_columns(out, columns, count);
    put_number(out, "unnamed_columns", ew_header_unnamed_columns(held->header));
}

void match_names(SEXP given, holdings *held, SEXP out) {
    ew_named_model model = lend_model(get(given, "model"));
    bool confounders = get_number(given, "confounders", 0) != 0;
    size_t count = confounders ? model.confounders : model.features;
    uint32_t *places = zeroed(count, sizeof *places);
    ew_error error;
    open_header(given, held);
    check(ew_header_match(held->header, get_text(given, "title"), &model,
                          confounders ? model.features : 0, count, places, &error),
          &error);
    put_indices(out, "places", places, count);
}

/* Whether the library takes this name as it stands. */
static bool is_plain(const char *name) {
    const char *end = name;
    while (*end >= ' ' && *end <= '~')
        end++;
    return !*end && end > name && *name != ' ' && end[-1] != ' ';
}

/* R keeps one copy of each ASCII string, so its address is its key. A slot holds a place in
 * `wanted` from 1. Gives the one of `name`, or the free one where it belongs. */
static uint32_t *slot_of(SEXP name, const SEXP *wanted, uint32_t *slots, unsigned bits) {
    size_t slot = (uint64_t)(uintptr_t)name * 0x9E3779B97F4A7C15U >> (64 - bits);
    while (slots[slot] && wanted[slots[slot] - 1] != name)
        slot = (slot + 1) & (((size_t)1 << bits) - 1);
    return &slots[slot];
}

/* As match_names, without indexing all the names of a wide table. Gives no places unless the names
 * are plain and have each of the model's just once. */
void match_names_exactly(SEXP given, holdings *held, SEXP out) {
    (void)held;
    ew_named_model model = lend_model(get(given, "model"));
    bool confounders = get_number(given, "confounders", 0) != 0;
    if (model.unnamed_columns)
        return;
    uint32_t count = confounders ? model.confounders : model.features, found = 0;
    const SEXP *wanted =
        STRING_PTR_RO(get(get(given, "model"), "names")) + (confounders ? model.features : 0);
    unsigned bits = 10;
    while ((size_t)1 << bits < (size_t)2 * count)
        bits++;
    uint32_t *slots = zeroed((size_t)1 << bits, sizeof *slots);
    uint32_t *places = memset(zeroed(count, sizeof *places), 0xFF, count * sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        *slot_of(wanted[i], wanted, slots, bits) = i + 1;
    const SEXP *names = STRING_PTR_RO(get(given, "names"));
    for (uint32_t column = 0, all = (uint32_t)XLENGTH(get(given, "names")); column < all;
         column++) {
        uint32_t own = *slot_of(names[column], wanted, slots, bits);
        if (!is_plain(CHAR(names[column])) || (own && places[own - 1] != UINT32_MAX))
            return;
        if (own) {
            places[own - 1] = column;
            found++;
        }
    }
    if (found == count)
        put_indices(out, "places", places, count);
}

static const char *path_of(SEXP given) {
    return Rf_translateChar(STRING_ELT(get(given, "path"), 0));
}

void save_model(SEXP given, holdings *held, SEXP out) {
    (void)held, (void)out;
    ew_named_model model = lend_model(get(given, "model"));
    ew_error error;
    check(ew_named_model_save(&model, path_of(given), &error), &error);
}

void load_model(SEXP given, holdings *held, SEXP out) {
    ew_error error;
    check(ew_named_model_load(path_of(given), &held->model, &error), &error);
    const ew_named_model *model = held->model;
    put_columns(out, model->columns, (size_t)model->features + model->confounders + 1);
    put_number(out, "features", model->features);
    put_number(out, "confounders", model->confounders);
    put_number(out, "unnamed_columns", model->unnamed_columns);
    if (model->missing)
        put_text(out, "missing", model->missing);
    put_frozen(out, model->frozen, model->features);
}

void apply_model(SEXP given, holdings *held, SEXP out) {
    ew_named_model model = lend_model(get(given, "model"));
    const char **names = (const char **)zeroed(model.features, sizeof *names);
    for (size_t i = 0; i < model.features; i++)
        names[i] = model.columns[i].name;
    ew_apply_options options = {.names = names};
    if (get_number(given, "rescale", 0) != 0)
        options.units = EW_UNITS_RESCALED;
    if (get_number(given, "same_units", 0) != 0)
        options.units = EW_UNITS_SAME;
    ew_error error;
    check(ew_model_kind_from_name(get_text(given, "kind"), &options.model, &error), &error);
    const ew_table *table = lend_table(get(given, "table"));
    open_runtime(get(given, "machine"), held);
    check(ew_apply_with(held->runtime, model.frozen, &options, table, &held->predictions, &error),
          &error);
    const ew_predictions *found = held->predictions;
    put_doubles(out, "values", found->values, found->rows);
    if (found->probabilities)
        put_floats(out, "probabilities", found->probabilities, found->rows * found->classes);
    put_number(out, "scored_rows", (double)found->scored_rows);
    put_number(out, "training_rows", (double)found->training_rows);
    put_number(out, "empty_rows", (double)found->empty_rows);
    put_scores(out, "scores", &found->scores);
    put_class_report(out, &found->report);
    put_risk_groups(out, found->risk_groups);
}
