/* Tells a column that names subjects from a real category or a discrete measurement. */
#include "table/screen/screen.h"

#include <string.h>

#include "table/words.h"

enum { MANY_LEVELS = 8, MANY_CLUSTERS = 10, FEW_REPEATS = 10, MOST_PARTS = 8 };
/* A real category that is nested in the target has fewer values, and more rows of each. */
enum { MOST_CATEGORIES = 20, FEWEST_CATEGORY_ROWS = 6 };

/* Whether the levels are nearer to one size than sampling makes them, as in a design. */
static bool is_even(const ew_table_screen *screen) {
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
static bool comes_in_runs(const ew_table_screen *screen) {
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
static bool alternates(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    uint32_t *longest = screen->counts, last = EW_NONE, stretch = 0;
    size_t repeated = 0, changes = 0, elsewhere = profile->repeated;
    memset(longest, 0, screen->stratum_count * sizeof *longest);
    for (size_t i = 0; i < profile->count; i++) {
        const ew_column_level *level = &profile->levels[i];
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
static bool is_numbered(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    for (size_t i = 0; i < profile->count; i++) {
        ew_digits digits;
        size_t row = screen->typing->kept[profile->items[profile->levels[i].start].index];
        ew_text word = ew_text_of(ew_column_text(profile->column, row, &digits));
        if (profile->reading.parts)
            word =
                ew_parts_of_name(word.start, profile->reading.first_part, profile->reading.parts);
        if (strcspn(word.start, "0123456789") >= word.length)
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
static bool has_blanket_level(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    for (size_t i = 0; i < profile->count; i++) {
        const ew_column_level *level = &profile->levels[i];
        if (5 * (size_t)level->size >= profile->present &&
            10 * (size_t)level->agreeing >= 9 * (size_t)screen->sizes[level->stratum] &&
            2 * (size_t)level->size * (profile->count - 1) > 3 * (profile->present - level->size))
            return true;
    }
    return false;
}

/* Whether each class's lowest and highest numbers are much rarer than its others. */
static bool thins_out(const ew_profile *profile) {
    const ew_column_level *levels = profile->levels;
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

/* A discrete measurement can be nested in the classes too, so whole numbers must also show a sign
 * of subject IDs: no order by class, a balanced design, consecutive rows, or similar rows. */
static bool numbers_subjects(ew_table_screen *screen) {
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

static bool names_subjects(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (profile->kind == EW_KIND_NUMBERS)
        return numbers_subjects(screen);
    /* Any other kind is no feature anyway. */
    if (profile->kind != EW_KIND_CATEGORIES || profile->count > MOST_CATEGORIES ||
        !screen->typing->classes)
        return true;
    bool many = profile->count >= MANY_LEVELS;
    return (many && profile->present <= FEWEST_CATEGORY_ROWS * profile->count) ||
           ((many || is_numbered(screen)) && is_even(screen)) ||
           ew_share_told_apart(screen) >= 0.06 ||
           (comes_in_runs(screen) && screen->word_columns < 100);
}

/* Whether it takes far fewer exceptions to call the column nested than chance would need. */
static bool is_mostly_nested(const ew_table_screen *screen) {
    size_t largest = 0;
    for (size_t stratum = 0; stratum < screen->stratum_count; stratum++)
        largest = screen->sizes[stratum] > largest ? screen->sizes[stratum] : largest;
    return 3 * screen->profile.strays <= screen->typing->rows - largest;
}

/* Beside a measurement, a numeric target changes smoothly from one number to the next. */
static bool jumps_about(ew_rank_shares shares) {
    return shares.by_jumps >= 0.5 * shares.by_levels;
}

/* Whether the levels explain much of a numeric target, as subjects with several visits do. */
static bool explains_target(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (profile->present > FEW_REPEATS * profile->count && !is_even(screen))
        return false;
    ew_rank_shares shares = ew_explain_ranks(screen);
    double chance = (double)(profile->count - 1) / (double)(profile->present - 1);
    return shares.by_levels - chance >= 0.2 * (1 - chance) &&
           (profile->kind != EW_KIND_NUMBERS || jumps_about(shares)) &&
           ew_is_beyond_chance(screen,
                               ew_evidence_of_share(profile, shares.by_levels, profile->count - 1));
}

/* Subjects may have rows with several targets. Then only their likeness shows them. */
static bool clusters_rows(ew_table_screen *screen, bool beyond_chance) {
    const ew_profile *profile = &screen->profile;
    bool classes = screen->typing->classes > 0;
    bool mostly =
        profile->count >= MANY_LEVELS && ((beyond_chance && is_mostly_nested(screen) &&
                                           (classes || profile->kind != EW_KIND_NUMBERS)) ||
                                          (!classes && explains_target(screen)));
    if (profile->kind == EW_KIND_NUMBERS)
        return mostly && !screen->crowded && !is_scattered(profile) &&
               (((!classes || alternates(screen)) && !ew_is_table_of_counts(screen)) ||
                is_even(screen) || comes_in_runs(screen)) &&
               ew_share_told_apart(screen) >= 0.15;
    if (profile->kind != EW_KIND_CATEGORIES && profile->kind != EW_KIND_FREE_TEXT)
        return false;
    if (mostly)
        return ew_share_told_apart(screen) >= 0.1;
    return profile->count >= MANY_CLUSTERS &&
           (profile->present <= FEW_REPEATS * profile->count || is_numbered(screen)) &&
           ew_share_told_apart(screen) >= 0.3;
}

/* Rounding gives a measurement ties, so numbers with fractions must show more. */
static bool fractions_may_name_subjects(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (profile->count < MANY_LEVELS || 10 * profile->repeated < 9 * profile->present)
        return false;
    bool classes = screen->typing->classes > 0, designed = is_even(screen) || comes_in_runs(screen);
    bool unordered = classes ? alternates(screen) : jumps_about(ew_explain_ranks(screen));
    return (classes && designed && unordered) ||
           ((designed || unordered) && ew_share_told_apart(screen) >= 0.15);
}

/* A column is nested if each value has one target, allowing for a few mislabelled rows. */
ew_nesting ew_judge_nesting(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    size_t classes = screen->typing->classes;
    if (profile->count <= (classes ? classes : 3) || profile->repeated == 0 ||
        2 * largest_level(profile) > profile->present + (classes ? profile->present / 2 : 0) ||
        (classes && has_blanket_level(screen)))
        return EW_NOT_NESTED;
    bool beyond_chance = ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile));
    bool nested =
        beyond_chance && profile->strays <= 2 + profile->present / 100 && names_subjects(screen);
    if ((!nested && !clusters_rows(screen, beyond_chance)) ||
        (!profile->whole && !fractions_may_name_subjects(screen)))
        return EW_NOT_NESTED;
    return nested ? EW_NESTED : EW_CLUSTERED;
}

/* Tries each start of the names, and each later part alone. The surest is taken, and then the
 * coarsest, which is the subject rather than its visit. */
bool ew_find_subject_in_names(ew_table_screen *screen, const ew_typed_grid *typed, size_t index,
                              ew_column_reading *reading, ew_nesting *nesting) {
    ew_grid_column column = ew_typed_column_at(typed, index);
    uint32_t parts = 0;
    for (size_t row = 0; row < screen->typing->rows; row++) {
        ew_digits digits;
        size_t own = screen->typing->kept[row];
        while (parts < MOST_PARTS && ew_column_has_word(column, own) &&
               ew_parts_of_name(ew_column_text(column, own, &digits), parts, 1).length)
            parts++;
    }
    size_t fewest = SIZE_MAX;
    *nesting = EW_NOT_NESTED;
    for (uint32_t i = 2; i < 2 * parts; i++) {
        ew_column_reading tried = {.first_part = i % 2 ? i / 2 : 0, .parts = i % 2 ? 1 : i / 2};
        if (!ew_profile_column_as(screen, typed, index, tried))
            return false;
        ew_nesting found = ew_judge_nesting(screen);
        /* A start such as ill_male holds the class, so it is nested whatever the rest means. */
        if (found != EW_NOT_NESTED && tried.parts > 1 &&
            (screen->profile.count < MANY_LEVELS || ew_share_told_apart(screen) < 0.06))
            continue;
        size_t rank = screen->profile.count + (found == EW_CLUSTERED ? screen->typing->rows : 0);
        if (found != EW_NOT_NESTED && rank < fewest) {
            fewest = rank;
            *reading = tried;
            *nesting = found;
        }
    }
    return true;
}

bool ew_describes_groups(const ew_table_screen *screen, size_t groups) {
    const ew_profile *profile = &screen->profile;
    if (3 * profile->count > 2 * groups)
        return ew_share_of_equal_steps(profile) < 0.85;
    return !(ew_share_of_equal_steps(profile) >= 0.6 && is_even(screen)) &&
           !(screen->typing->classes && alternates(screen));
}
