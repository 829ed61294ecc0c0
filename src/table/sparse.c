/* Reads the columns of a sparse grid. */
#include <stdlib.h>

#include "base/array.h"
#include "table/column.h"

static void spread(const ew_grid *grid, size_t index, bool as_zeros) {
    const ew_sparse_places *places = grid->sparse;
    for (size_t i = places->starts[index]; i < places->starts[index + 1]; i++)
        places->whole[places->rows[i]] = as_zeros ? (ew_cell){0} : grid->cells[i];
}

const ew_cell *ew_sparse_column(const ew_grid *grid, size_t index) {
    ew_sparse_places *places = grid->sparse;
    if (places->whole_index != index) {
        if (places->whole_index != SIZE_MAX)
            spread(grid, places->whole_index, true);
        spread(grid, places->whole_index = index, false);
    }
    return places->whole;
}

ew_cell ew_sparse_cell(const ew_grid *grid, size_t index, size_t row) {
    const ew_sparse_places *places = grid->sparse;
    if (places->whole_index == index)
        return places->whole[row];
    size_t first = places->starts[index];
    uint32_t wanted = (uint32_t)row;
    const uint32_t *found =
        bsearch(&wanted, places->rows + first, places->starts[index + 1] - first, sizeof wanted,
                ew_compare_indices);
    return found ? grid->cells[found - places->rows] : (ew_cell){0};
}
