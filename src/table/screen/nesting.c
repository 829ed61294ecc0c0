/* Tells a column that names subjects from a real category or a discrete measurement. */
#include "table/screen/screen.h"

#include <string.h>

/* A real category with so many values is not nested in the target. */
enum { MANY_LEVELS = 8, MANY_CLUSTERS = 10, FEW_REPEATS = 10 };

/* Whether the levels are nearer to one size than sampling makes them, as in a design. */
static bool is_even(const ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    double mean = (double)profile->present / (double)profile->count, chi_square = 0;
    size_t usual = (size_t)(mean + 0.5), of_usual_size = 0;
    for (size_t i = 0; i < profile->count; i++) {
        double offset = profile->levels[i].size - mean;
        chi_square += offset * offset / mean;
        of_usual_size += profile->levels[i].size == usual;
    }
    double freedom = (double)profile->count - 1;
    return usual >= 2 && (5 * of_usual_size >= 4 * profile->count ||
                          (mean >= 3 && chi_square * (5 * freedom + 60) <= freedom * freedom));
}

/* Whether the rows of each level follow each other, even among those of their own class. */
static bool comes_in_runs(const ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    uint32_t *last = screen->counts;
    double *rows = screen->sums;
    memset(last, 0xFF, screen->stratum_count * sizeof *last);
    memset(rows, 0, screen->stratum_count * sizeof *rows);
    double levels = (double)profile->count, extra = -levels, by_chance = 0;
    for (size_t row = 0; row < screen->typing->rows; row++) {
        uint32_t level = profile->level_of[row];
        if (level == EW_NONE)
            continue;
        uint32_t stratum = profile->levels[level].stratum;
        extra += last[stratum] != level;
        last[stratum] = level;
        rows[stratum]++;
    }
    for (size_t i = 0; i < profile->count; i++) {
        double size = profile->levels[i].size;
        by_chance += (size - 1) * (1 - size / rows[profile->levels[i].stratum]);
    }
    return by_chance >= 8 && 5 * extra <= by_chance && extra <= 2 * levels;
}

/* Whether the class goes back and forth as the numbers rise. A measurement's does so only where
 * the classes meet, so nearly all its rows lie in each class's longest stretch. */
static bool alternates(const ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    uint32_t *longest = screen->counts, last = EW_NONE, stretch = 0;
    size_t repeated = 0, changes = 0, elsewhere = profile->repeated;
    memset(longest, 0, screen->stratum_count * sizeof *longest);
    for (size_t i = 0; i < profile->count; i++) {
        const ew_level *level = &profile->levels[i];
        if (level->size < 2)
            continue;
        changes += repeated++ > 0 && level->stratum != last;
        stretch = level->size + (level->stratum == last ? stretch : 0);
        last = level->stratum;
        if (stretch > longest[last]) {
            elsewhere -= stretch - longest[last];
            longest[last] = stretch;
        }
    }
    return changes >= screen->stratum_count + 2 && 4 * changes >= repeated &&
           4 * elsewhere >= profile->repeated;
}

/* Whether all the words hold a digit, as M01 does. */
static bool is_numbered(const ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    for (size_t i = 0; i < profile->count; i++) {
        ew_digits digits;
        size_t row = screen->typing->kept[profile->items[profile->levels[i].start].index];
        if (!strpbrk(ew_column_text(profile->column, row, &digits), "0123456789"))
            return false;
    }
    return true;
}

static size_t largest_level(const ew_profile *profile) {
    size_t largest = 0;
    for (size_t i = 0; i < profile->count; i++)
        largest = profile->levels[i].size > largest ? profile->levels[i].size : largest;
    return largest;
}

/* Whether one value covers a large class and is far commoner than the rest, as the stage "none" of
 * the controls is, or their count of 0. */
static bool has_blanket_level(const ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    for (size_t i = 0; i < profile->count; i++) {
        const ew_level *level = &profile->levels[i];
        if (5 * (size_t)level->size >= profile->present &&
            10 * (size_t)level->agreeing >= 9 * (size_t)screen->sizes[level->stratum] &&
            2 * (size_t)level->size * (profile->count - 1) > 3 * (profile->present - level->size))
            return true;
    }
    return false;
}

/* Whether each class's lowest and highest numbers are much rarer than its others. */
static bool thins_out(const ew_profile *profile) {
    const ew_level *levels = profile->levels;
    size_t ends = 0, end_rows = 0;
    for (size_t i = 0; i < profile->count; i++) {
        if (i == 0 || i + 1 == profile->count || levels[i - 1].stratum != levels[i].stratum ||
            levels[i + 1].stratum != levels[i].stratum) {
            ends++;
            end_rows += levels[i].size;
        }
    }
    return 5 * end_rows * (profile->count - ends) < 2 * (profile->present - end_rows) * ends;
}

/* Whether many numbers have one row, and others between them none, as when ties are accidents. */
static bool is_scattered(const ew_profile *profile) {
    return 5 * (profile->present - profile->repeated) > profile->count &&
           ew_share_of_equal_steps(profile) < 0.9;
}

static bool numbers_subjects(ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (2 * profile->repeated < profile->present)
        return false;
    bool many = profile->count >= MANY_LEVELS;
    if (screen->crowded)
        return many && !is_scattered(profile) && (is_even(screen) || comes_in_runs(screen));
    if (!screen->typing->classes || alternates(screen))
        return true;
    if (thins_out(profile) || is_scattered(profile))
        return false;
    if (many && (is_even(screen) || comes_in_runs(screen)))
        return true;
    if (ew_is_like_others(screen, profile->count / 2))
        return false;
    /* Counts tell each other's values apart through their depth, so there it takes a design. */
    if (ew_is_table_of_counts(screen) &&
        !(profile->repeated == profile->present && is_even(screen)))
        return false;
    if (many)
        return ew_share_told_apart(screen) >= 0.15;
    /* A measurement in the hundreds has more values than this. */
    return comes_in_runs(screen) || profile->levels[0].value >= 100 ||
           ew_share_told_apart(screen) >= 0.06;
}

static bool names_subjects(ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (profile->kind == EW_KIND_NUMBERS)
        return numbers_subjects(screen);
    /* Any other kind is no feature anyway. */
    if (profile->kind != EW_KIND_CATEGORIES || profile->count >= MANY_LEVELS ||
        !screen->typing->classes)
        return true;
    return is_numbered(screen) || ew_share_told_apart(screen) >= 0.06 ||
           (comes_in_runs(screen) && screen->word_columns < 100);
}

/* Whether it takes far fewer exceptions to call the column nested than chance would need. */
static bool is_mostly_nested(const ew_screen *screen) {
    size_t largest = 0;
    for (size_t stratum = 0; stratum < screen->stratum_count; stratum++)
        largest = screen->sizes[stratum] > largest ? screen->sizes[stratum] : largest;
    return 3 * screen->profile.strays <= screen->typing->rows - largest;
}

/* Subjects may have rows of several classes. Then only their likeness shows them. */
static bool clusters_rows(ew_screen *screen, bool beyond_chance) {
    const ew_profile *profile = &screen->profile;
    bool mostly = beyond_chance && profile->count >= MANY_LEVELS && is_mostly_nested(screen);
    if (profile->kind == EW_KIND_NUMBERS)
        return mostly && screen->typing->classes && !screen->crowded && !is_scattered(profile) &&
               ((alternates(screen) && !ew_is_table_of_counts(screen)) || is_even(screen) ||
                comes_in_runs(screen)) &&
               ew_share_told_apart(screen) >= 0.15;
    if (profile->kind != EW_KIND_CATEGORIES && profile->kind != EW_KIND_FREE_TEXT)
        return false;
    if (mostly)
        return ew_share_told_apart(screen) >= 0.1;
    return profile->count >= MANY_CLUSTERS &&
           (profile->present <= FEW_REPEATS * profile->count || is_numbered(screen)) &&
           ew_share_told_apart(screen) >= 0.3;
}

ew_nesting ew_judge_nesting(ew_screen *screen) {
    const ew_profile *profile = &screen->profile;
    size_t classes = screen->typing->classes;
    if (!profile->whole || profile->count <= (classes ? classes : 3) || profile->repeated == 0 ||
        2 * largest_level(profile) > profile->present + (classes ? profile->present / 2 : 0) ||
        (classes && has_blanket_level(screen)))
        return EW_NOT_NESTED;
    bool beyond_chance = ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile));
    if (beyond_chance && profile->strays <= 2 + profile->present / 100 && names_subjects(screen))
        return EW_NESTED;
    return clusters_rows(screen, beyond_chance) ? EW_CLUSTERED : EW_NOT_NESTED;
}

bool ew_describes_groups(const ew_screen *screen, size_t groups) {
    const ew_profile *profile = &screen->profile;
    if (3 * profile->count > 2 * groups)
        return ew_share_of_equal_steps(profile) < 0.85;
    return !(ew_share_of_equal_steps(profile) >= 0.6 && is_even(screen)) &&
           !(screen->typing->classes && alternates(screen));
}
