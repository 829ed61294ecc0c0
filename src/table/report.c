/* Says what became of the columns. */
#include "table/typing.h"

static void note_sheet(const ew_typing *typing, const ew_typed_grid *sheet) {
    ew_tally unused = {0};
    for (size_t index = 0; index < sheet->grid->columns; index++)
        if (sheet->kinds[index] != EW_KIND_ROLE && sheet->kinds[index] != EW_KIND_IGNORED &&
            !(sheet->traits[index] & EW_JOINS))
            ew_tally_add(&unused, ew_column_name(ew_typed_column_at(sheet, index)));
    if (unused.count > 0)
        ew_note(typing->notes, "Unused columns of %s (see --group and --adjust): %s.",
                sheet->grid->name, ew_tally_list(&unused).text);
}

ew_status ew_report_columns(const ew_typing *typing, ew_error *error) {
    static const char *const leads[EW_KIND_COUNT] = {
        [EW_KIND_IGNORED] = "Left out as ignored",
        [EW_KIND_EMPTY] = "Left out for having no values",
        [EW_KIND_IDENTIFIER] = "Left out as identifiers",
        [EW_KIND_REPEATED_IDENTIFIER] =
            "Left out as identifiers that repeat (see --group and --categorical)",
        [EW_KIND_REPLICATE] =
            "Left out as numbers of replicates or runs (see --group and --categorical)",
        [EW_KIND_DATES] = "Left out as dates or times",
        [EW_KIND_FREE_TEXT] = "Left out as text with too many different values",
        [EW_KIND_TALLY] = "Left out as tallies of reads that belong to no feature (see --keep)",
        [EW_KIND_TARGET_COPY] = "Left out as the target in another coding (see --keep)",
        [EW_KIND_SERIAL] =
            "Left out as serial numbers or clocks that follow the target (see --keep)"};
    const ew_typed_grid *table = &typing->table;
    ew_tally kinds[EW_KIND_COUNT] = {0}, left_out = {0}, separating = {0};
    for (size_t index = 0; index < table->grid->columns; index++) {
        ew_column_kind kind = table->kinds[index];
        ew_grid_column column = ew_typed_column_at(table, index);
        /* A flipped table's row names go by the name in the file's corner, which describes the
         * features. */
        bool corner = table->grid->flipped && ew_column_flags(column) & EW_ROW_NAMES;
        ew_tally_add(&kinds[kind], corner ? "row names" : ew_column_name(column));
        if (kind > EW_KIND_ROLE)
            ew_tally_add(&left_out, ew_column_name(column));
        else if (kind < EW_KIND_ROLE && table->traits[index] & EW_SEPARATES)
            ew_tally_add(&separating, ew_column_name(column));
    }
    if (kinds[EW_KIND_NUMBERS].count + kinds[EW_KIND_CATEGORIES].count == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no features. Left out as identifiers, dates, copies of the target, "
                       "empty or ignored: %s. Check %s--keep and --categorical",
                       table->grid->name, ew_tally_list(&left_out).text,
                       table->grid->in_memory ? "" : "--separator, --ignore, ");
    ew_note_tally(typing->remarks, "Read as categories, one feature each",
                  &kinds[EW_KIND_CATEGORIES]);
    for (size_t kind = 0; kind < EW_KIND_COUNT; kind++)
        if (leads[kind])
            ew_note_tally(typing->notes, leads[kind], &kinds[kind]);
    ew_note_tally(
        typing->notes,
        "Kept as measurements that separate the classes perfectly on their own; check that "
        "they are known before the class is",
        &separating);
    for (size_t i = 0; i < typing->sheet_count; i++)
        note_sheet(typing, &typing->sheets[i]);
    return EW_OK;
}
