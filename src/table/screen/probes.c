/* Quick tests that spare the columns of a wide table a profile. They may pass a column wrongly. */
#include "table/screen/screen.h"

#include "base/memory.h"

enum { FEW_COLUMNS = 32, FEW_FOLLOWERS = 5, ACCEPTED = 6, REJECTED = -4 };

/* The largest stratum but for `passed`. */
static uint32_t largest_stratum(const ew_table_screen *screen, uint32_t passed) {
    uint32_t largest = EW_NONE;
    for (uint32_t stratum = 0; stratum < screen->stratum_count; stratum++)
        if (stratum != passed &&
            (largest == EW_NONE || screen->sizes[stratum] > screen->sizes[largest]))
            largest = stratum;
    return largest;
}

/* Two sets of early rows whose targets differ: the two largest classes, or the lowest and highest
 * third of a number's values. */
static void choose_order_probes(ew_table_screen *screen, uint32_t largest) {
    const ew_typing *typing = screen->typing;
    uint32_t second = largest_stratum(screen, largest);
    size_t third = (screen->stratum_count + 2) / 3;
    for (size_t row = 0; row < typing->rows; row++) {
        uint32_t stratum = screen->strata[row];
        bool sides[2] = {typing->classes ? stratum == largest : stratum < third,
                         typing->classes ? stratum == second
                                         : stratum >= screen->stratum_count - third};
        for (size_t side = 0; side < 2; side++)
            if (sides[side] && screen->order_probe_counts[side] < 2 * (size_t)EW_PROBES)
                screen->order_probes[side][screen->order_probe_counts[side]++] = typing->kept[row];
    }
}

void ew_choose_probes(ew_table_screen *screen) {
    const ew_typing *typing = screen->typing;
    uint32_t largest = largest_stratum(screen, EW_NONE);
    choose_order_probes(screen, largest);
    /* Outside the largest stratum, chance gives most of a value's rows another target. */
    size_t step = (typing->rows - screen->sizes[largest]) / EW_LEVEL_PROBES + 1, seen = 0;
    for (size_t row = 0; row < typing->rows; row++)
        if (screen->strata[row] != largest && seen++ % step == 0)
            screen->level_probes[screen->level_probe_count++] = typing->kept[row];
}

/* How the values of one side's probes lie beside those of the other's. */
typedef struct comparison {
    size_t pairs;
    unsigned below, above, equal;
} comparison;

static comparison compare_sides(const ew_table_screen *screen, ew_grid_column column,
                                size_t first) {
    const ew_cell *cells = column.grid->sparse ? NULL : ew_column_cells(column);
    const size_t *counts = screen->order_probe_counts;
    float sides[2][EW_PROBES];
    comparison found = {.pairs = 1};
    for (size_t side = 0; side < 2; side++) {
        size_t count = counts[side] > first ? ew_min(counts[side] - first, EW_PROBES) : 0;
        const uint32_t *rows = screen->order_probes[side] + first;
        for (size_t i = 0; i < EW_PROBES; i++)
            sides[side][i] = i >= count ? NAN
                             : cells    ? cells[rows[i]].number
                                        : ew_column_cell(column, rows[i]).number;
        found.pairs *= count;
    }
    for (size_t i = 0; i < EW_PROBES; i++) {
        for (size_t j = 0; j < EW_PROBES; j++) {
            found.below += sides[0][i] < sides[1][j];
            found.above += sides[0][i] > sides[1][j];
            found.equal += sides[0][i] == sides[1][j];
        }
    }
    return found;
}

static bool is_ordered(comparison found) {
    size_t most = ew_max(found.below, found.above);
    return 7 * ew_min(found.below, found.above) <= most && 3 * most >= found.pairs &&
           found.equal <= most;
}

static bool may_follow_target(const ew_table_screen *screen, ew_grid_column column) {
    if (!is_ordered(compare_sides(screen, column, 0)))
        return false;
    comparison second = compare_sides(screen, column, EW_PROBES);
    return second.pairs < 3 * (size_t)EW_PROBES || is_ordered(second);
}

void ew_mark_followers(ew_table_screen *screen) {
    ew_typed_grid *table = &screen->typing->table;
    size_t whole = 0;
    for (size_t index = 0; index < table->grid->columns; index++) {
        if (table->kinds[index] == EW_KIND_NUMBERS && table->traits[index] & EW_PLAIN &&
            may_follow_target(screen, ew_typed_column_at(table, index))) {
            table->traits[index] |= EW_MAY_FOLLOW;
            whole += (table->traits[index] & EW_SEEMS_WHOLE) != 0;
        }
    }
    screen->crowded = whole > FEW_FOLLOWERS + screen->whole_columns / 100;
}

/* What a row's value says of nesting: from 3, if several rows with it agree, down to -3. */
static int score_probe(const ew_table_screen *screen, ew_grid_column column, size_t probe) {
    const ew_cell *cells = ew_column_cells(column);
    const uint32_t *strata = screen->stratum_of_row;
    uint32_t bits = cells[probe].bits, own = strata[probe], equal = 0, agreeing = 0;
    size_t rows = column.grid->rows;
    /* Most values of a count have one row, which this quicker loop shows. */
    for (size_t row = 0; row < rows; row++)
        equal += cells[row].bits == bits;
    if (equal == 1)
        return -1;
    uint32_t left_out = 0;
    for (size_t row = 0; row < rows; row++)
        agreeing += (cells[row].bits == bits) & (strata[row] == own);
    for (size_t row = 0; screen->typing->rows < rows && row < rows; row++)
        left_out += (cells[row].bits == bits) & (strata[row] == EW_NONE);
    if (5 * (size_t)agreeing < 4 * (size_t)(equal - left_out))
        return -3;
    return agreeing > 3 ? 3 : (int)agreeing - 1;
}

bool ew_may_be_nested(const ew_table_screen *screen, ew_grid_column column) {
    /* Rows with different targets often share a genotype or a low count, and never a subject. */
    if (compare_sides(screen, column, 0).equal > EW_PROBES)
        return false;
    int score = 0;
    for (size_t i = 0; i < screen->level_probe_count && score > REJECTED && score < ACCEPTED; i++)
        if (!ew_cell_is_missing(ew_column_cell(column, screen->level_probes[i])))
            score += score_probe(screen, column, screen->level_probes[i]);
    return score > 0;
}

bool ew_is_constant_in_classes(const ew_table_screen *screen, ew_grid_column column) {
    const ew_typing *typing = screen->typing;
    uint32_t *seen = screen->counts;
    for (size_t stratum = 0; stratum < screen->stratum_count; stratum++)
        seen[stratum] = EW_MISSING_CELL.bits;
    for (size_t row = 0; row < typing->rows; row++) {
        ew_cell cell = ew_column_cell(column, typing->kept[row]);
        uint32_t *own = &seen[screen->strata[row]];
        if (ew_cell_is_missing(cell))
            continue;
        if (*own != EW_MISSING_CELL.bits && *own != cell.bits)
            return false;
        *own = cell.bits;
    }
    return true;
}

bool ew_deserves_profile(const ew_table_screen *screen, const ew_typed_grid *typed, size_t index) {
    if (typed != &screen->typing->table || typed->kinds[index] > EW_KIND_CATEGORIES)
        return true;
    if (typed->kinds[index] == EW_KIND_CATEGORIES)
        return screen->word_columns <= FEW_COLUMNS;
    return !(typed->traits[index] & EW_PLAIN) ||
           (typed->traits[index] & EW_SEEMS_WHOLE && screen->whole_columns <= FEW_COLUMNS);
}
