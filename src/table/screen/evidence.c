/* Weighs a profiled column's patterns against chance. */
#include "table/screen/screen.h"

#include <string.h>

#include "kernels/optimize/maths.h"

enum { ODDS = 1000, MOST_COMPARED = 100 };

double ew_natural_log(double x) {
    return ew_log64(x);
}

double ew_cost_of_exceptions(size_t count, size_t rows) {
    return count ? (double)count * (1 + ew_natural_log((double)rows / (double)count)) : 0;
}

double ew_evidence_of_nesting(const ew_profile *profile) {
    /* A level's first row may have any target, so a level of one row counts for nothing. */
    double evidence = -ew_cost_of_exceptions(profile->strays, profile->present);
    for (size_t i = 0; i < profile->count; i++)
        evidence +=
            (profile->levels[i].agreeing - 1) * profile->surprise[profile->levels[i].stratum];
    return evidence;
}

double ew_evidence_of_runs(const ew_table_screen *screen, size_t *runs) {
    const ew_profile *profile = &screen->profile;
    double evidence = 0;
    *runs = 1;
    for (size_t i = 1; i < profile->present; i++) {
        uint32_t stratum = screen->strata[profile->items[i].index];
        if (stratum == screen->strata[profile->items[i - 1].index])
            evidence += profile->surprise[stratum];
        else
            ++*runs;
    }
    return evidence - ew_cost_of_exceptions(*runs - 1, profile->present);
}

/* By chance the share has a beta distribution, and this is Chernoff's bound for it. */
double ew_evidence_of_share(const ew_profile *profile, double share, size_t freedom) {
    double all = (double)profile->present - 1, chance = (double)freedom / all;
    if (!(share > chance && chance < 1))
        return 0;
    return all / 2 *
           (chance * ew_natural_log(chance / share) +
            (1 - chance) * ew_natural_log((1 - chance) / fmax(1 - share, 1e-9)));
}

ew_rank_shares ew_explain_ranks(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    double rows = (double)profile->present, mean = 0, total = 0, places = 0, last = 0;
    for (size_t i = 0; i < profile->present; i++)
        mean += screen->strata[profile->items[i].index] / rows;
    ew_rank_shares sums = {0};
    for (size_t i = 0; i < profile->count; i++) {
        const ew_column_level *level = &profile->levels[i];
        double size = level->size, place = level->start + (size - rows) / 2, own = 0;
        for (size_t j = 0; j < level->size; j++) {
            double offset = screen->strata[profile->items[level->start + j].index] - mean;
            own += offset / size;
            total += offset * offset;
        }
        sums.by_levels += size * own * own;
        sums.by_line += size * own * place;
        places += size * place * place;
        sums.by_jumps += i ? (own - last) * (own - last) / (1 / size + 1.0 / level[-1].size) : 0;
        last = own;
    }
    if (!(total * places > 0))
        return (ew_rank_shares){0};
    return (ew_rank_shares){sums.by_levels / total, sums.by_line * sums.by_line / (places * total),
                            sums.by_jumps / total};
}

bool ew_is_beyond_chance(const ew_table_screen *screen, double evidence) {
    const ew_profile *profile = &screen->profile;
    size_t tried = profile->kind != EW_KIND_NUMBERS ? screen->word_columns
                   : profile->whole                 ? screen->whole_columns
                                                    : screen->features;
    return evidence >= ew_natural_log(ODDS * (double)(tried ? tried : 1));
}

/* An analysis of variance of one feature by level, within the levels' classes. */
typedef struct variance {
    double between, within;
    double between_freedom, within_freedom;
} variance;

/* Fills the screen's counts and first sums by level, and returns the sum of squares. */
static double sum_by_level(ew_table_screen *screen, ew_grid_column feature) {
    const ew_profile *profile = &screen->profile;
    double origin = NAN, squares = 0;
    memset(screen->counts, 0, profile->count * sizeof *screen->counts);
    memset(screen->sums, 0, profile->count * sizeof *screen->sums);
    for (size_t row = 0; row < screen->typing->rows; row++) {
        double value = ew_column_value(feature, screen->typing->kept[row]);
        uint32_t level = profile->level_of[row];
        if (level == EW_NONE || isnan(value))
            continue;
        origin = isnan(origin) ? value : origin;
        screen->counts[level]++;
        screen->sums[level] += value - origin;
        squares += (value - origin) * (value - origin);
    }
    return squares;
}

static variance analyse(ew_table_screen *screen, ew_grid_column feature) {
    const ew_profile *profile = &screen->profile;
    size_t classes = screen->typing->classes ? screen->typing->classes : 1;
    variance found = {.within = sum_by_level(screen, feature)};
    double *rows = screen->sums + profile->count, *sums = rows + classes, *ranks = sums + classes;
    double products = 0, rank_squares = 0;
    memset(rows, 0, 3 * classes * sizeof *rows);
    for (size_t level = 0; level < profile->count; level++) {
        double count = screen->counts[level], sum = screen->sums[level], rank = (double)level;
        size_t own = screen->typing->classes ? profile->levels[level].stratum : 0;
        if (count == 0)
            continue;
        found.between += sum * sum / count;
        found.between_freedom++;
        found.within_freedom += count - 1;
        rows[own] += count;
        sums[own] += sum;
        ranks[own] += count * rank;
        products += rank * sum;
        rank_squares += count * rank * rank;
    }
    found.within -= found.between;
    for (size_t own = 0; own < classes; own++) {
        if (rows[own] == 0)
            continue;
        found.between -= sums[own] * sums[own] / rows[own];
        found.between_freedom--;
        products -= ranks[own] * sums[own] / rows[own];
        rank_squares -= ranks[own] * ranks[own] / rows[own];
    }
    /* Measurements correlate with each other, which says nothing of subjects. */
    if (profile->kind == EW_KIND_NUMBERS && found.between_freedom > 0) {
        found.between -= products * products / rank_squares;
        found.between_freedom--;
    }
    return found;
}

double ew_share_told_apart(ew_table_screen *screen) {
    const ew_typed_grid *table = &screen->typing->table;
    size_t step = screen->features / MOST_COMPARED + 1, seen = 0;
    double compared = 0, excess = 0, noise = 0;
    for (size_t index = 0; index < table->grid->columns; index++) {
        if (table->kinds[index] != EW_KIND_NUMBERS ||
            ew_column_is(screen->profile.column, table->grid, index) || seen++ % step)
            continue;
        variance found = analyse(screen, ew_typed_column_at(table, index));
        double freedom = found.between_freedom + found.within_freedom;
        if (found.between_freedom < 1 || found.within_freedom < 1 ||
            !(found.between + found.within > 0))
            continue;
        double chance = found.between_freedom / freedom;
        excess += (found.between / (found.between + found.within) - chance) / (1 - chance);
        noise += sqrt(2 * chance / (1 - chance) / (freedom + 2));
        compared++;
    }
    /* Features may be correlated, so they count as at most four independent ones. */
    return compared > 0 && excess * sqrt(fmin(compared, 4)) >= 3 * noise ? excess / compared : 0;
}
