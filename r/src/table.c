/* Hands R's tables to the library. They come as the views of R/table.R. */
#include "glue.h"

typedef struct view {
    SEXP source; /* a matrix, a dgCMatrix or a list of columns */
    SEXP replaced;
    size_t source_rows, rows, columns;
    const uint32_t *kept_rows, *kept_columns; /* the first is NULL for all */
} view;

/* NULL, or the values that stand for the source's. */
static const double *replacement(const view *own, size_t column) {
    return lend_doubles(VECTOR_ELT(own->replaced, (R_xlen_t)column));
}

static void read_column(const view *own, size_t column, float *values) {
    const double *doubles = replacement(own, column);
    const uint32_t *kept = doubles ? NULL : own->kept_rows;
    const int *integers = NULL;
    if (!doubles) {
        bool listed = TYPEOF(own->source) == VECSXP;
        SEXP cells = listed ? VECTOR_ELT(own->source, own->kept_columns[column]) : own->source;
        size_t first = listed ? 0 : own->kept_columns[column] * own->source_rows;
        if ((size_t)XLENGTH(cells) < first + own->source_rows)
            Rf_error("a column is shorter than its table");
        if (TYPEOF(cells) == REALSXP)
            doubles = REAL(cells) + first;
        else
            integers = INTEGER(cells) + first;
    }
    for (size_t row = 0; doubles && row < own->rows; row++)
        values[row] = (float)doubles[kept ? kept[row] : row];
    for (size_t row = 0; integers && row < own->rows; row++) {
        int value = integers[kept ? kept[row] : row];
        values[row] = value == NA_INTEGER ? NAN : (float)value;
    }
}

static void lend_dense(const view *own, ew_table *table) {
    float *values = (float *)R_alloc(own->rows * own->columns + 1, sizeof *values);
    for (size_t column = 0; column < own->columns; column++)
        read_column(own, column, values + column * own->rows);
    table->values = values;
}

/* For each row of the source: its place from 1 among the kept ones, or 0. */
static uint32_t *place_rows(const view *own) {
    uint32_t *places = zeroed(own->source_rows, sizeof *places);
    for (uint32_t row = 0; row < own->rows; row++)
        places[own->kept_rows ? own->kept_rows[row] : row] = row + 1;
    return places;
}

static void lend_sparse(const view *own, ew_table *table) {
    const int *starts = INTEGER(R_do_slot(own->source, Rf_install("p")));
    const int *rows = INTEGER(R_do_slot(own->source, Rf_install("i")));
    const double *cells = REAL(R_do_slot(own->source, Rf_install("x")));
    const uint32_t *places = place_rows(own);
    size_t most = 1, count = 0;
    for (size_t column = 0; column < own->columns; column++) {
        uint32_t from = own->kept_columns[column];
        most += replacement(own, column) ? own->rows : (size_t)(starts[from + 1] - starts[from]);
    }
    float *values = (float *)R_alloc(most, sizeof *values);
    uint32_t *value_rows = (uint32_t *)R_alloc(most, sizeof *value_rows);
    size_t *own_starts = zeroed(own->columns + 1, sizeof *own_starts);
    for (size_t column = 0; column < own->columns; column++) {
        const double *whole = replacement(own, column);
        uint32_t from = own->kept_columns[column];
        size_t end = whole ? own->rows : (size_t)starts[from + 1];
        for (size_t i = whole ? 0 : (size_t)starts[from]; i < end; i++) {
            uint32_t place = whole ? (uint32_t)i + 1 : places[rows[i]];
            double value = whole ? whole[i] : cells[i];
            if (place && value != 0) {
                values[count] = (float)value;
                value_rows[count++] = place - 1;
            }
        }
        own_starts[column + 1] = count;
    }
    table->values = values;
    table->value_rows = value_rows;
    table->starts = own_starts;
}

static ew_table *lend_values(SEXP given) {
    view own = {.source = get(given, "source"),
                .replaced = get(given, "replaced"),
                .source_rows = (size_t)get_number(given, "source_rows", 0),
                .columns = (size_t)Rf_xlength(get(given, "columns")),
                .kept_rows = lend_counts(get(given, "rows"), 1),
                .kept_columns = lend_counts(get(given, "columns"), 1)};
    own.rows = own.kept_rows ? (size_t)XLENGTH(get(given, "rows")) : own.source_rows;
    ew_table *table = zeroed(1, sizeof *table);
    table->rows = own.rows;
    table->features = own.columns;
    (Rf_isS4(own.source) ? lend_sparse : lend_dense)(&own, table);
    return table;
}

ew_table *lend_table(SEXP given) {
    ew_table *table = lend_values(given);
    table->levels = lend_counts(get(given, "levels"), 0);
    table->target = lend_doubles(get(given, "target"));
    table->classes = (uint32_t)get_number(given, "classes", 0);
    table->groups = lend_counts(get(given, "groups"), 1);
    table->events = Rf_isNull(get(given, "events")) ? NULL : RAW(get(given, "events"));
    SEXP confounders = get(given, "confounders");
    if (!Rf_isNull(confounders)) {
        ew_table *own = lend_values(confounders);
        own->levels = lend_counts(get(confounders, "levels"), 0);
        table->confounders = own;
    }
    return table;
}

static const uint8_t *lend_flags(SEXP flagged, size_t columns) {
    static const struct {
        const char *name;
        ew_column_flag flag;
    } kinds[] = {{"words", EW_COLUMN_WORDS}, {"nominal", EW_COLUMN_NOMINAL},
                 {"dates", EW_COLUMN_DATES}, {"categorical", EW_COLUMN_CATEGORICAL},
                 {"kept", EW_COLUMN_KEPT},   {"row_names", EW_COLUMN_ROW_NAMES}};
    uint8_t *flags = zeroed(columns, 1);
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        SEXP own = get(flagged, kinds[kind].name);
        for (R_xlen_t i = 0; i < Rf_xlength(own); i++)
            flags[INTEGER(own)[i] - 1] |= kinds[kind].flag;
    }
    return flags;
}

static const ew_raw_table *lend_raw(SEXP given) {
    if (Rf_isNull(given))
        return NULL;
    const ew_table *values = lend_values(given);
    ew_raw_table *raw = zeroed(1, sizeof *raw);
    *raw = (ew_raw_table){.name = get_text(given, "title"),
                          .rows = values->rows,
                          .columns = values->features,
                          .values = values->values,
                          .exact = lend_doubles(get(given, "exact")),
                          .flags = lend_flags(get(given, "flagged"), values->features),
                          .names = packed(get(given, "names")),
                          .words = packed(get(given, "words")),
                          .word_count = (size_t)Rf_xlength(get(given, "words")),
                          .starts = values->starts,
                          .value_rows = values->value_rows,
                          .counts_from_one = true};
    return raw;
}

static void put_typed_columns(SEXP list, const char *name, const ew_typed_column *columns,
                              size_t count, size_t rows) {
    SEXP all = put_list(list, name);
    for (size_t i = 0; i < count; i++) {
        SEXP own = put_list(all, NULL);
        put_indices(own, "column", &(uint32_t){(uint32_t)columns[i].column}, 1);
        put_floats(own, "values", columns[i].values, rows);
        put_indices(own, "level_rows", columns[i].level_rows, columns[i].levels);
    }
}

void type_table(SEXP given, holdings *held, SEXP out) {
    ew_typing_options options = {.target = lend_raw(get(given, "target")),
                                 .event = lend_raw(get(given, "event")),
                                 .confounders = lend_raw(get(given, "confounders")),
                                 .groups = lend_counts(get(given, "groups"), 1),
                                 .task = (ew_task)get_number(given, "task", EW_TASK_AUTO),
                                 .min_class_rows =
                                     (uint32_t)get_number(given, "min_class_rows", 0)};
    ew_error error;
    check(ew_table_type(lend_raw(get(given, "table")), &options, &held->typed, &error), &error);
    const ew_typed_table *typed = held->typed;
    put_indices(out, "rows", typed->kept_rows, typed->rows);
    put_indices(out, "columns", typed->columns, typed->features);
    put_typed_columns(out, "recoded", typed->recoded, typed->recoded_count, typed->rows);
    put_typed_columns(out, "confounders", typed->confounders,
                      options.confounders ? options.confounders->columns : 0, typed->rows);
    if (typed->target)
        put_doubles(out, "target", typed->target, typed->rows);
    if (typed->events)
        put_bytes(out, "events", typed->events, typed->rows);
    put_indices(out, "class_rows", typed->class_rows, typed->classes);
    if (typed->groups)
        put_indices(out, "groups", typed->groups, typed->rows);
    put_sentences(out, "notes", typed->notes, typed->note_options, typed->note_count);
}

void recode_column(SEXP given, holdings *held, SEXP out) {
    (void)held;
    const ew_raw_table *raw = lend_raw(get(given, "table"));
    ew_known_words known = {.words = packed(get(given, "known")),
                            .count = (size_t)Rf_xlength(get(given, "known")),
                            .is_target = get_number(given, "is_target", 0) != 0};
    double *values = zeroed(raw->rows, sizeof *values);
    ew_error error;
    check(ew_table_recode(raw, 0, &known, values, &error), &error);
    put_doubles(out, "values", values, raw->rows);
}
