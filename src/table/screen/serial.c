#include "table/screen/serial.h"

enum { FEWEST_ORDERED_ROWS = 20, FEWEST_COUNTED_ROWS = 10, AGREEING_NEIGHBOURS = 3 };

/* From here on, float32 rounds neighbouring whole numbers together. */
static const double ROUNDED_FROM = 0x1p24;

bool ew_values_follow_rows(const ew_cell *values, ew_grid_rows rows, bool falling) {
    size_t present = 0, moves = 0;
    float last = NAN;
    for (size_t i = 0; i < rows.count; i++) {
        float value = values[ew_row_at(rows, i)].number;
        value = falling ? -value : value;
        if (value < last)
            return false;
        if (!isnan(value)) {
            present++;
            moves += value > last;
            last = value;
        }
    }
    return present >= FEWEST_ORDERED_ROWS &&
           (2 * moves > present || (moves > 2 && fabsf(last) >= ROUNDED_FROM));
}

bool ew_rows_follow_target(const ew_table_screen *screen) {
    const uint32_t *strata = screen->strata;
    double rows = (double)screen->typing->rows, changes = 0, by_chance = 0, mean = 0;
    for (size_t row = 0; row < screen->typing->rows; row++)
        mean += strata[row] / rows;
    for (size_t row = 1; row < screen->typing->rows; row++) {
        double step = (double)strata[row] - strata[row - 1], offset = strata[row] - mean;
        changes += screen->typing->classes ? step != 0 : step * step;
        by_chance +=
            screen->typing->classes ? 1 - screen->sizes[strata[row]] / rows : 2 * offset * offset;
    }
    /* This is an autocorrelation, whose standard error by chance is 1 over the root of the rows. */
    return 1 - changes / by_chance > fmax(0.3, 3.3 / sqrt(rows));
}

static double value_at(const ew_profile *profile, size_t rank) {
    return profile->levels[profile->level_of[profile->items[rank].index]].value;
}

/* The mean step between two percentiles. */
static double step_between(const ew_profile *profile, size_t from, size_t to) {
    size_t first = (profile->present - 1) * from / 100, last = (profile->present - 1) * to / 100;
    return (value_at(profile, last) - value_at(profile, first)) / (double)(last - first);
}

bool ew_has_thin_tails(const ew_profile *profile) {
    return step_between(profile, 0, 10) > 1.8 * step_between(profile, 15, 35) &&
           step_between(profile, 90, 100) > 1.8 * step_between(profile, 65, 85);
}

static uint32_t class_at(const ew_table_screen *screen, size_t rank) {
    return screen->strata[screen->profile.items[rank].index];
}

/* Whether a row stands alone among those of another class, as a mislabelled one does. */
static bool is_isolated(const ew_table_screen *screen, size_t rank) {
    if (rank < AGREEING_NEIGHBOURS || rank + AGREEING_NEIGHBOURS >= screen->profile.present)
        return false;
    uint32_t around = class_at(screen, rank - 1);
    for (size_t distance = 1; distance <= AGREEING_NEIGHBOURS; distance++)
        if (class_at(screen, rank - distance) != around ||
            class_at(screen, rank + distance) != around)
            return false;
    return class_at(screen, rank) != around;
}

static bool starts_block(const ew_table_screen *screen, size_t rank) {
    return class_at(screen, rank) != class_at(screen, rank - 1) && !is_isolated(screen, rank) &&
           !is_isolated(screen, rank - 1);
}

/* The logarithm of how much likelier these ranks' values are if uniform than if normal. */
static double flatness(const ew_profile *profile, size_t start, size_t end) {
    double count = (double)(end - start), origin = value_at(profile, start), sum = 0, squares = 0;
    double range = value_at(profile, end - 1) - origin;
    if (end - start < 3 || range == 0)
        return 0;
    for (size_t rank = start; rank < end; rank++) {
        double share = (value_at(profile, rank) - origin) / range;
        sum += share;
        squares += share * share;
    }
    const double root_of_two_pi_e = 4.132731354122493;
    double deviation = sqrt(squares / count - sum * sum / (count * count));
    return count * ew_natural_log(root_of_two_pi_e * deviation * (count - 1) / (count + 1));
}

/* The steps from each number to the next, apart for those that start a class's block. */
typedef struct spacing {
    size_t blocks;
    double steps, sum, squares, longest_jump;
    double flatness;
} spacing;

static spacing measure_spacing(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    spacing found = {.blocks = 1};
    size_t start = 0;
    for (size_t rank = 1; rank < profile->present; rank++) {
        double step = value_at(profile, rank) - value_at(profile, rank - 1);
        if (starts_block(screen, rank)) {
            found.blocks++;
            found.longest_jump = fmax(found.longest_jump, step);
            found.flatness += flatness(profile, start, rank);
            start = rank;
        } else {
            found.steps++;
            found.sum += step;
            found.squares += step * step;
        }
    }
    found.flatness += flatness(profile, start, profile->present);
    return found;
}

/* Numbers with random skips fill each class's range evenly, where a measurement thins out. It takes
 * more to show that if the ranges lie apart, or if most of the table is whole numbers. In 80 rows
 * this test errs either way a few times in 100, and in 30 rows far more often. */
static bool fills_ranges(const ew_table_screen *screen, const spacing *found) {
    const ew_profile *profile = &screen->profile;
    bool one_range = found->longest_jump * found->steps <= 8 * found->sum &&
                     flatness(profile, 0, profile->present) > 0;
    return found->blocks <= screen->stratum_count &&
           found->flatness >= (one_range ? 1.5 : 6) + (ew_is_table_of_counts(screen) ? 5 : 0);
}

/* Whether most steps are the least that float32 can show. */
static bool is_rounded_counter(const ew_profile *profile) {
    size_t least = 0;
    for (size_t i = 1; i < profile->count; i++)
        least +=
            fabs(profile->levels[i].value) >= ROUNDED_FROM &&
            profile->levels[i].value == nextafterf((float)profile->levels[i - 1].value, INFINITY);
    return 2 * least >= profile->count;
}

static bool has_ties(const ew_profile *profile) {
    return 25 * (profile->present - profile->count) > profile->present;
}

/* A measurement may follow a number closely, so only equal steps tell. */
static bool counts_along_target(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (!profile->whole || profile->present < FEWEST_ORDERED_ROWS || has_ties(profile) ||
        ew_share_of_equal_steps(profile) < 0.75)
        return false;
    double share = ew_explain_ranks(screen).by_line;
    return share >= 0.5 && ew_is_beyond_chance(screen, ew_evidence_of_share(profile, share, 1)) &&
           !ew_is_like_others(screen, profile->count);
}

bool ew_is_serial(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (!screen->typing->classes)
        return counts_along_target(screen);
    if (is_rounded_counter(profile))
        return ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile));
    size_t runs;
    if (profile->present < FEWEST_COUNTED_ROWS || has_ties(profile) ||
        !ew_is_beyond_chance(screen, ew_evidence_of_runs(screen, &runs)))
        return false;
    /* In a table of ranks, every column counts. */
    if (ew_share_of_equal_steps(profile) >= (profile->whole ? 0.5 : 0.9))
        return !profile->whole || !ew_is_like_others(screen, profile->count);
    if (!profile->whole || screen->crowded || profile->present < FEWEST_ORDERED_ROWS)
        return false;
    /* The steps between sorted measurements vary at least as much as their mean. */
    spacing found = measure_spacing(screen);
    return found.squares * found.steps <= 1.45 * found.sum * found.sum ||
           fills_ranges(screen, &found);
}
