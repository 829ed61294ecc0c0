#include "table/screen/screen.h"

#include "table/events.h"

static bool is_empty(const ew_typing *typing, size_t index) {
    if (typing->table.traits[index] & EW_COMPLETE)
        return false;
    ew_grid_column column = ew_typed_column_at(&typing->table, index);
    for (size_t row = 0; row < typing->rows; row++)
        if (!ew_cell_is_missing(ew_column_cell(column, typing->kept[row])))
            return false;
    return true;
}

ew_status ew_screen_columns(ew_typing *typing, ew_error *error) {
    for (size_t index = 0; index < typing->table.grid->columns; index++)
        if (typing->table.kinds[index] <= EW_KIND_CATEGORIES && is_empty(typing, index))
            typing->table.kinds[index] = EW_KIND_EMPTY;
    if (typing->values && !typing->for_model)
        EW_TRY(ew_leave_out_outcomes(typing, error));
    ew_table_screen screen;
    bool done = ew_screen_start(&screen, typing) &&
                (!typing->values || typing->for_model || ew_find_disguises(&screen));
    ew_status status = done ? ew_find_groups(&screen, error) : EW_FAIL_MEMORY(error);
    ew_arena_free(&screen.memory);
    return status;
}
