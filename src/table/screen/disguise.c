/* Finds the features that are the target in another coding, or serial numbers that follow it. */
#include "table/screen/screen.h"

#include <string.h>

#include "base/hash.h"
#include "table/screen/serial.h"

/* More columns than MOST_DISGUISES that follow the target are measurements of an easy problem. */
enum { MOST_DISGUISES = 10, FEWEST_RANKED_ROWS = 20, FEWEST_RANKS = 10, FEWEST_ON_LINE = 5 };
enum { FEWEST_BAND_RANKS = 3, WIDEST_CUT = 10, FEWEST_TRAITS = 10 };

typedef struct suspects {
    size_t count;
    size_t first[MOST_DISGUISES];
} suspects;

typedef struct search {
    ew_table_screen *screen;
    bool rows_follow_target;
    suspects copies, serials;
    size_t exceptions; /* 0 if the first copy is exact; SIZE_MAX if some class has no value of its
                          own */
    uint64_t *signatures; /* for each class, a hash of its values in the dummies */
} search;

/* Whether each class has a value of its own, which nearly all its rows hold. A copy with more
 * errors, such as 4 in 100, cannot be told from a good marker. */
static bool recodes_classes(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    uint32_t *best = screen->counts;
    memset(best, 0, screen->stratum_count * sizeof *best);
    for (size_t i = 0; i < profile->count; i++)
        if (profile->levels[i].agreeing > best[profile->levels[i].stratum])
            best[profile->levels[i].stratum] = profile->levels[i].agreeing;
    size_t others = profile->present;
    for (size_t stratum = 0; stratum < screen->stratum_count; stratum++) {
        if (best[stratum] == 0)
            return false;
        others -= best[stratum];
    }
    size_t allowed = profile->present < 80 ? profile->present / 40 : 2 + profile->present / 200;
    return others <= allowed && ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile)) &&
           (others == 0 || !ew_is_like_others(screen, 2));
}

static bool separates_classes(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    if (profile->strays > 0)
        return false;
    if (profile->kind != EW_KIND_NUMBERS)
        return ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile));
    size_t runs;
    double evidence = ew_evidence_of_runs(screen, &runs);
    return runs <= screen->stratum_count && ew_is_beyond_chance(screen, evidence);
}

/* Whether no two rows are in one order by the column, and in the other by a numeric target. */
static bool is_monotone(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    bool rises = true, falls = true;
    for (size_t i = 1; i < profile->count; i++) {
        const ew_column_level *before = &profile->levels[i - 1], *level = &profile->levels[i];
        const ew_sort_item *items = profile->items;
        rises &= screen->strata[items[level->start - 1].index] <=
                 screen->strata[items[level->start].index];
        falls &= screen->strata[items[before->start].index] >=
                 screen->strata[items[level->start + level->size - 1].index];
    }
    return rises != falls;
}

static bool lies_on_line(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    const ew_column_level *first = profile->levels, *last = &profile->levels[profile->count - 1];
    const double *target = screen->typing->values;
    double start = target[profile->items[0].index];
    double rise = target[profile->items[last->start].index] - start;
    for (size_t i = 0; i < profile->present; i++) {
        uint32_t row = profile->items[i].index;
        double share = (profile->levels[profile->level_of[row]].value - first->value) /
                       (last->value - first->value);
        if (fabs(start + share * rise - target[row]) > 1e-4 * fabs(rise))
            return false;
    }
    return true;
}

/* Whether the levels cut a numeric target into bands. A cause with a large effect leaves wide gaps
 * between its levels' targets, and so do subjects. */
static bool cuts_into_bands(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    const double *target = screen->typing->values;
    if (profile->present < FEWEST_RANKED_ROWS ||
        FEWEST_BAND_RANKS * profile->count > screen->stratum_count)
        return false;
    ew_sort_item *bands = screen->other.items;
    for (uint32_t i = 0; i < profile->count; i++) {
        const ew_column_level *level = &profile->levels[i];
        uint64_t low = screen->strata[profile->items[level->start].index];
        bands[i] = (ew_sort_item){
            low << 32 | screen->strata[profile->items[level->start + level->size - 1].index], i};
    }
    ew_sort(bands, screen->spare, profile->count);
    double evidence = 0, end = 0, last_step = 0, ranks = (double)screen->stratum_count;
    for (size_t i = 0; i < profile->count; i++) {
        const ew_column_level *level = &profile->levels[bands[i].index];
        double low = target[profile->items[level->start].index];
        double high = target[profile->items[level->start + level->size - 1].index];
        double width = (double)((uint32_t)bands[i].key - (bands[i].key >> 32)) + 1;
        double step = (high - low) / width;
        if (i > 0 && (low < end || 2 * (low - end) > WIDEST_CUT * (step + last_step)))
            return false;
        /* Rows with one target may be one subject's, so they count once. */
        evidence += fmin(width, level->size) * ew_natural_log(ranks / width) -
                    ew_natural_log((double)i + 1);
        end = high;
        last_step = step;
    }
    return ew_is_beyond_chance(screen, evidence - ew_natural_log(ranks));
}

/* In few rows, a good measurement has the target's order too, so there the copy must be exact. */
static bool recodes_numbers(ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    bool one_to_one = profile->count == screen->stratum_count && profile->strays == 0 &&
                      ew_is_beyond_chance(screen, ew_evidence_of_nesting(profile));
    if (cuts_into_bands(screen))
        return true;
    /* More words than this are taken for subjects, which leaves them out as well. */
    if (profile->kind != EW_KIND_NUMBERS)
        return one_to_one && profile->count <= 3;
    size_t ranks = profile->count < screen->stratum_count ? profile->count : screen->stratum_count;
    return is_monotone(screen) &&
           (one_to_one || (ranks >= FEWEST_RANKS && profile->present >= FEWEST_RANKED_ROWS) ||
            (ranks >= FEWEST_ON_LINE && lies_on_line(screen)));
}

static bool splits_no_class(const ew_table_screen *screen) {
    const ew_profile *profile = &screen->profile;
    uint32_t *level_of_class = screen->counts;
    memset(level_of_class, 0xFF, screen->stratum_count * sizeof *level_of_class);
    for (size_t row = 0; row < screen->typing->rows; row++) {
        uint32_t *own = &level_of_class[screen->strata[row]];
        if (*own != EW_NONE && *own != profile->level_of[row])
            return false;
        *own = profile->level_of[row];
    }
    return true;
}

/* A dummy is a coarser coding of the target. In a table of such traits it may be a real one, unless
 * the dummies together tell every class from every other. Returns whether it is a copy by itself.
 */
static bool add_dummy(search *work, size_t index) {
    ew_table_screen *screen = work->screen;
    const ew_profile *profile = &screen->profile;
    /* Each class after the first may hold either value by chance. */
    double evidence = -(double)screen->stratum_count * ew_natural_log((double)profile->count);
    for (size_t i = 0; i < profile->count; i++)
        evidence += profile->levels[i].size *
                    ew_natural_log((double)profile->present / profile->levels[i].size);
    if (evidence <= 0 || !ew_is_beyond_chance(screen, evidence + 3))
        return false;
    screen->typing->table.traits[index] |= EW_DUMMY;
    uint32_t *level_of_class = screen->counts;
    memset(level_of_class, 0, screen->stratum_count * sizeof *level_of_class);
    for (size_t i = 0; i < profile->present; i++)
        level_of_class[screen->strata[profile->items[i].index]] =
            profile->level_of[profile->items[i].index];
    for (size_t own = 0; own < screen->stratum_count; own++)
        work->signatures[own] =
            ew_hash(work->signatures[own], &level_of_class[own], sizeof *level_of_class);
    return screen->features < FEWEST_TRAITS || !ew_is_of_common_sort(screen, 2);
}

static void settle_dummies(const search *work) {
    ew_table_screen *screen = work->screen;
    ew_typed_grid *table = &screen->typing->table;
    ew_sort_item *items = screen->profile.items;
    for (uint32_t own = 0; own < screen->stratum_count; own++)
        items[own] = (ew_sort_item){work->signatures[own], own};
    ew_sort(items, screen->spare, screen->stratum_count);
    for (size_t i = 1; i < screen->stratum_count; i++)
        if (items[i].key == items[i - 1].key)
            return;
    for (size_t index = 0; index < table->grid->columns; index++)
        if (table->traits[index] & EW_DUMMY &&
            !(ew_column_flags(ew_typed_column_at(table, index)) & EW_KEPT))
            table->kinds[index] = EW_KIND_TARGET_COPY;
}

static ew_column_kind judge_profile(ew_table_screen *screen, bool is_ordered) {
    bool classes = screen->typing->classes > 0;
    if (classes ? recodes_classes(screen) : recodes_numbers(screen))
        return EW_KIND_TARGET_COPY;
    if (screen->profile.kind == EW_KIND_NUMBERS &&
        ((is_ordered && !ew_has_thin_tails(&screen->profile)) || ew_is_serial(screen)))
        return EW_KIND_SERIAL;
    return EW_KIND_NUMBERS;
}

static bool judge_feature(search *work, size_t index) {
    ew_table_screen *screen = work->screen;
    ew_typing *typing = screen->typing;
    ew_typed_grid *table = &typing->table;
    ew_grid_column column = ew_typed_column_at(table, index);
    bool numbers = table->kinds[index] == EW_KIND_NUMBERS;
    bool is_ordered =
        work->rows_follow_target && numbers && table->traits[index] & EW_PLAIN &&
        (ew_values_follow_rows(ew_column_cells(column), ew_kept_rows(typing), false) ||
         ew_values_follow_rows(ew_column_cells(column), ew_kept_rows(typing), true));
    bool has_gaps = !(table->traits[index] & EW_COMPLETE);
    bool is_dummy = typing->classes &&
                    (has_gaps || (typing->classes > 2 && table->traits[index] & EW_SEEMS_WHOLE)) &&
                    ew_is_constant_in_classes(screen, column);
    if (!is_ordered && !is_dummy && !ew_deserves_profile(screen, table, index) &&
        !(numbers ? table->traits[index] & EW_MAY_FOLLOW : ew_may_be_nested(screen, column)))
        return true;
    if (!ew_profile_column(screen, table, index))
        return false;
    /* A single code, with gaps for the other rows, is a column of two values. */
    bool by_gaps = is_dummy && screen->profile.count == 1;
    if (by_gaps &&
        !ew_profile_column_as(screen, table, index, (ew_column_reading){.gap_is_value = true}))
        return false;
    if (screen->profile.count < 2 || (by_gaps && !splits_no_class(screen)))
        return true;
    ew_column_kind kind = judge_profile(screen, is_ordered);
    if (kind == EW_KIND_NUMBERS && is_dummy && typing->classes > 2 && add_dummy(work, index))
        kind = EW_KIND_TARGET_COPY;
    if (ew_column_flags(column) & EW_KEPT)
        return true;
    /* Counts of unequal depth may separate the classes only until they are normalised. */
    if (typing->classes && !(screen->crowded && table->traits[index] & EW_SEEMS_WHOLE) &&
        separates_classes(screen))
        table->traits[index] |= EW_SEPARATES;
    if (kind == EW_KIND_TARGET_COPY && work->copies.count == 0)
        work->exceptions = by_gaps || screen->profile.count < typing->classes
                               ? SIZE_MAX
                               : screen->profile.strays + screen->profile.count - typing->classes;
    suspects *own = kind == EW_KIND_SERIAL ? &work->serials : &work->copies;
    if (kind != EW_KIND_NUMBERS && own->count++ < MOST_DISGUISES)
        own->first[own->count - 1] = index;
    return true;
}

static void leave_out(ew_typing *typing, const suspects *found, ew_column_kind kind) {
    for (size_t i = 0; found->count <= MOST_DISGUISES && i < found->count; i++)
        typing->table.kinds[found->first[i]] = (unsigned char)kind;
}

static void note_first_copy(const search *work) {
    const ew_typing *typing = work->screen->typing;
    const suspects *found = &work->copies;
    if (found->count > 0 && found->count <= MOST_DISGUISES && typing->classes && !typing->groups &&
        work->exceptions != SIZE_MAX)
        ew_note(typing->notes,
                "'%s' has one value for each class%s. If it names subjects or batches, the classes "
                "cannot be told from those, and no score can be validated.",
                ew_show(ew_column_name(ew_typed_column_at(&typing->table, found->first[0]))).text,
                work->exceptions ? ", in nearly all rows" : "");
}

bool ew_find_disguises(ew_table_screen *screen) {
    ew_typed_grid *table = &screen->typing->table;
    search work = {.screen = screen,
                   .rows_follow_target = ew_rows_follow_target(screen),
                   .signatures =
                       ew_arena_allocate(&screen->memory, screen->stratum_count, sizeof(uint64_t))};
    if (!work.signatures)
        return false;
    for (size_t index = 0; index < table->grid->columns; index++)
        if (table->kinds[index] <= EW_KIND_CATEGORIES && !judge_feature(&work, index))
            return false;
    leave_out(screen->typing, &work.copies, EW_KIND_TARGET_COPY);
    note_first_copy(&work);
    leave_out(screen->typing, &work.serials, EW_KIND_SERIAL);
    if (screen->typing->classes > 2)
        settle_dummies(&work);
    return true;
}
