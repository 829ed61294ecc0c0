/* Makes the groups of rows from identifiers that repeat, and from columns nested in the target. */
#include "table/screen/screen.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "table/names.h"
#include "table/words.h"

/* Fewer groups than the first make no folds. An identifier with fewer than the second, such as a
 * site's, gives way to any other groups. */
enum { FEWEST_GROUPS = 3, FEWEST_PREFERRED_GROUPS = 5 };
/* Where many columns repeat through rounding, only so many are tried, and those at the table's
 * edges, where identifiers stand. */
enum { MOST_FRACTION_COLUMNS = 32, EDGE_COLUMNS = 16 };

typedef struct candidate {
    ew_typed_grid *typed; /* NULL for none */
    size_t index, levels;
    size_t rank; /* the lowest goes first */
    ew_nesting nesting;
    ew_column_reading reading;
} candidate;

typedef struct grouping {
    ew_table_screen *screen;
    uint32_t *parents; /* for each kept row; a root is its group's first row */
    size_t count;      /* of groups */
    bool started;
    bool *placed; /* for each kept row: some column that makes groups has a value in it */
    size_t unplaced, fraction_columns;
    candidate named, *nested;
    size_t nested_count, nested_capacity;
} grouping;

static uint32_t root_of(const grouping *work, uint32_t row) {
    while (work->parents[row] != row)
        row = work->parents[row] = work->parents[work->parents[row]];
    return row;
}

static void join_rows(grouping *work, uint32_t one, uint32_t other) {
    one = root_of(work, one);
    other = root_of(work, other);
    work->parents[one > other ? one : other] = one > other ? other : one;
    work->count -= one != other;
}

static bool start_grouping(grouping *work) {
    const ew_typing *typing = work->screen->typing;
    ew_arena *memory = &work->screen->memory;
    work->parents = ew_arena_allocate(memory, typing->rows, sizeof *work->parents);
    uint32_t *after_first = ew_arena_allocate(memory, typing->table.grid->rows, sizeof(uint32_t));
    work->placed = ew_arena_allocate(memory, typing->rows, sizeof *work->placed);
    if (!work->parents || !after_first || !work->placed)
        return false;
    work->count = typing->rows;
    work->started = typing->groups != NULL;
    work->unplaced = work->started ? 0 : typing->rows;
    for (uint32_t row = 0; row < typing->rows; row++) {
        work->parents[row] = row;
        work->placed[row] = work->started;
        if (typing->groups && after_first[typing->groups[row]])
            join_rows(work, row, after_first[typing->groups[row]] - 1);
        else if (typing->groups)
            after_first[typing->groups[row]] = row + 1;
    }
    return true;
}

/* Irregular fractions are a measurement of the subjects, which is a fair feature once they are
 * groups. */
static bool keeps_its_kind(const ew_profile *profile) {
    return profile->reading.parts || (!profile->whole && ew_share_of_equal_steps(profile) < 0.6);
}

static void join_levels(grouping *work, const candidate *source) {
    const ew_profile *profile = &work->screen->profile;
    ew_typing *typing = work->screen->typing;
    size_t before = work->count;
    for (size_t i = 1; i < profile->present; i++)
        if (profile->items[i].key == profile->items[i - 1].key)
            join_rows(work, profile->items[i].index, profile->items[i - 1].index);
    for (size_t row = 0; row < typing->rows; row++) {
        /* Where most values have one row, a row without one most likely stands alone too. */
        bool placed = profile->level_of[row] != EW_NONE || 2 * profile->repeated < profile->present;
        work->unplaced -= placed && !work->placed[row];
        work->placed[row] |= placed;
    }
    if (!keeps_its_kind(profile))
        source->typed->kinds[source->index] = EW_KIND_ROLE;
    if (!work->started) {
        typing->group = profile->column;
        typing->group_stays = keeps_its_kind(profile);
    }
    typing->groups_joined |= (work->started || profile->reading.parts) && work->count < before;
    work->started = true;
}

static bool is_constant_in_groups(const grouping *work) {
    const ew_table_screen *screen = work->screen;
    uint32_t *seen = screen->counts;
    memset(seen, 0xFF, screen->typing->rows * sizeof *seen);
    for (uint32_t row = 0; row < screen->typing->rows; row++) {
        uint32_t level = screen->profile.level_of[row], *own = &seen[root_of(work, row)];
        if (level != EW_NONE && *own != EW_NONE && *own != level)
            return false;
        *own = level == EW_NONE ? *own : level;
    }
    return true;
}

static bool is_the_classes(const ew_table_screen *screen) {
    return screen->profile.strays == 0 && screen->profile.count == screen->typing->classes;
}

/* Of the identifiers that repeat, a person's is taken, and then the coarsest. */
static ew_status consider_named(grouping *work, candidate own, ew_error *error) {
    const ew_table_screen *screen = work->screen;
    const ew_profile *profile = &screen->profile;
    const char *name = ew_column_name(profile->column);
    if (work->started || profile->repeated == 0 ||
        (profile->kind != EW_KIND_IDENTIFIER && profile->kind != EW_KIND_REPEATED_IDENTIFIER) ||
        ew_column_flags(profile->column) & EW_ROW_NAMES || !ew_name_suggests_identifier(name))
        return EW_OK;
    bool person = ew_name_suggests_person(name);
    if (person && is_the_classes(screen) && !screen->typing->for_model)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: each class of '%s' has a single '%s', so the classes cannot be told "
                       "from the subjects, and no score can be validated. Add more subjects; if "
                       "telling these apart is the aim, %s allows it",
                       profile->column.grid->name,
                       ew_show(ew_column_name(screen->typing->target)).text, ew_show(name).text,
                       ew_how_to_ignore(profile->column).text);
    if (is_the_classes(screen) || own.levels < (person ? 2 : FEWEST_GROUPS))
        return EW_OK;
    size_t tier = person ? 0 : own.levels >= FEWEST_PREFERRED_GROUPS ? 1 : 2;
    own.rank = tier * screen->typing->rows + own.levels;
    if (!work->named.typed || own.rank < work->named.rank)
        work->named = own;
    return EW_OK;
}

static bool may_make_groups(grouping *work, const ew_typed_grid *typed, size_t index) {
    const ew_table_screen *screen = work->screen;
    ew_column_kind kind = typed->kinds[index];
    ew_grid_column column = ew_typed_column_at(typed, index);
    if (ew_column_flags(column) & (EW_CATEGORICAL | EW_KEPT))
        return false;
    bool repeats = screen->typing->values && typed->traits[index] & EW_REPEATS;
    bool at_edge = index < EDGE_COLUMNS || index + EDGE_COLUMNS >= typed->grid->columns;
    if (kind == EW_KIND_NUMBERS && !(typed->traits[index] & EW_SEEMS_WHOLE))
        return repeats && (at_edge || work->fraction_columns++ < MOST_FRACTION_COLUMNS) &&
               (typed != &screen->typing->table || ew_may_be_nested(screen, column));
    /* The quick test cannot see subjects whose numeric target varies. */
    if (kind == EW_KIND_NUMBERS && repeats && at_edge && !screen->typing->classes)
        return true;
    if (kind <= EW_KIND_CATEGORIES)
        return screen->typing->values &&
               (ew_deserves_profile(screen, typed, index) || ew_may_be_nested(screen, column));
    return kind >= EW_KIND_IDENTIFIER && kind <= EW_KIND_FREE_TEXT;
}

static ew_status collect(grouping *work, ew_typed_grid *typed, ew_error *error) {
    ew_table_screen *screen = work->screen;
    size_t rows = screen->typing->rows;
    for (size_t index = 0; index < typed->grid->columns; index++) {
        if (!may_make_groups(work, typed, index))
            continue;
        if (!ew_profile_column(screen, typed, index))
            return EW_FAIL_MEMORY(error);
        candidate own = {.typed = typed, .index = index, .levels = screen->profile.count};
        EW_TRY(consider_named(work, own, error));
        own.nesting = screen->typing->values ? ew_judge_nesting(screen) : EW_NOT_NESTED;
        if (own.nesting == EW_NOT_NESTED && screen->typing->values &&
            typed->kinds[index] == EW_KIND_IDENTIFIER &&
            !ew_find_subject_in_names(screen, typed, index, &own.reading, &own.nesting))
            return EW_FAIL_MEMORY(error);
        if (own.nesting == EW_NOT_NESTED)
            continue;
        /* Words go before numbers and the finest first, so that what describes subjects, such as
         * an age, meets them as groups already. */
        own.rank = (screen->profile.kind == EW_KIND_NUMBERS ? 2 * rows : rows) - own.levels;
        own.rank += own.nesting == EW_CLUSTERED ? 2 * rows : 0;
        own.rank += own.reading.parts || !screen->profile.whole ? 4 * rows : 0;
        if (!EW_RESERVE(work->nested, work->nested_capacity, work->nested_count + 1))
            return EW_FAIL_MEMORY(error);
        size_t place = work->nested_count++;
        for (; place > 0 && work->nested[place - 1].rank > own.rank; place--)
            work->nested[place] = work->nested[place - 1];
        work->nested[place] = own;
    }
    return EW_OK;
}

/* The end of a note on groups. A model's columns are settled, so it has no such option. */
static ew_place how_to_undo(const ew_table_screen *screen) {
    ew_place advice = {""};
    if (!screen->typing->for_model)
        snprintf(advice.text, sizeof advice.text,
                 ", each held out whole; %.300s leaves it out without grouping",
                 ew_how_to_ignore(screen->profile.column).text);
    return advice;
}

/* An identifier that is no person's takes in the groups so far only if none lies across it. */
static void use_named(grouping *work) {
    const ew_profile *profile = &work->screen->profile;
    ew_grid_column column = profile->column;
    if (work->started && (profile->count < FEWEST_PREFERRED_GROUPS ||
                          profile->count >= work->count || !is_constant_in_groups(work)))
        return;
    join_levels(work, &work->named);
    ew_note(work->screen->typing->notes,
            "'%s' is an identifier that repeats, so it makes %zu groups of rows%s.",
            ew_show(ew_column_name(column)).text, work->count - work->unplaced,
            how_to_undo(work->screen).text);
}

static void note_nested(const grouping *work, const candidate *source, bool joined) {
    const ew_typing *typing = work->screen->typing;
    const ew_profile *profile = &work->screen->profile;
    ew_grid_column column = profile->column;
    ew_shown name = ew_show(ew_column_name(column));
    char why[sizeof name + 64] = "resemble each other in the other columns";
    char what[sizeof name + 64] = "a value";
    if (source->reading.parts) {
        ew_digits digits;
        const char *text = ew_column_text(column, typing->kept[0], &digits);
        snprintf(
            what, sizeof what, "a part, such as '%s',",
            ew_show_text(ew_parts_of_name(text, source->reading.first_part, source->reading.parts))
                .text);
    }
    if (source->nesting == EW_NESTED)
        snprintf(why, sizeof why, "share their '%s' too",
                 ew_show(ew_column_name(typing->target)).text);
    bool keepable = source->typed == &typing->table && profile->kind <= EW_KIND_CATEGORIES &&
                    !keeps_its_kind(profile) && !typing->for_model;
    ew_note(typing->notes,
            "Rows that share %s of '%s' %s, as those of one subject do, so it %skeeps them "
            "together%s %zu groups of rows%s" EW_OWN_WORDS "%s%s.",
            what, name.text, why, keeps_its_kind(profile) ? "" : "is no feature and ",
            joined ? ". With the other groups, that makes" : " in", work->count - work->unplaced,
            how_to_undo(work->screen).text, keepable ? ", and --keep '" : "",
            keepable ? name.text : "", keepable ? "' makes it a feature" : "");
}

static void use_nested(grouping *work, const candidate *source) {
    const ew_profile *profile = &work->screen->profile;
    bool started = work->started, numbers = profile->kind == EW_KIND_NUMBERS;
    bool constant = started && is_constant_in_groups(work);
    if ((constant && numbers &&
         (!profile->whole || ew_describes_groups(work->screen, work->count))) ||
        (started && !constant && source->nesting == EW_CLUSTERED) ||
        (started && source->reading.parts && (!constant || source->nesting == EW_CLUSTERED)))
        return;
    size_t before = work->count;
    /* Nearly a value for each group is another name for them, or a trait that a few share. */
    if (!constant || 3 * profile->count <= 2 * work->count)
        join_levels(work, source);
    if (!started || work->count < before)
        note_nested(work, source, started);
    else if (!keeps_its_kind(profile))
        source->typed->kinds[source->index] =
            profile->kind <= EW_KIND_CATEGORIES ? EW_KIND_REPEATED_IDENTIFIER : profile->kind;
}

static void note_lone_groups(const grouping *work) {
    const ew_table_screen *screen = work->screen;
    const ew_typing *typing = screen->typing;
    uint32_t *group_of = screen->counts;
    ew_tally lone = {0};
    if (!typing->class_rows)
        return;
    memset(group_of, 0xFF, typing->classes * sizeof *group_of);
    for (size_t row = 0; row < typing->rows; row++) {
        uint32_t *own = &group_of[screen->strata[row]];
        *own = *own == EW_NONE || *own == typing->groups[row] ? typing->groups[row] : EW_SEVERAL;
    }
    for (size_t code = 0; code < typing->classes; code++) {
        ew_digits digits;
        if (group_of[code] != EW_SEVERAL && screen->sizes[code] > 1)
            ew_tally_add(&lone, ew_column_text(typing->target, typing->class_rows[code], &digits));
    }
    if (lone.count > 0)
        ew_note(typing->notes,
                "These classes lie in a single group each, so they cannot be validated, and count "
                "as wrong in the scores: %s.",
                ew_tally_list(&lone).text);
}

static bool is_mostly_placed(const grouping *work) {
    const ew_table_screen *screen = work->screen;
    size_t classes = screen->typing->classes;
    memset(screen->counts, 0, screen->stratum_count * sizeof *screen->counts);
    for (size_t row = 0; row < screen->typing->rows; row++)
        screen->counts[screen->strata[row]] += work->placed[row];
    for (size_t code = 0; code < classes; code++)
        if (3 * (size_t)screen->counts[code] < screen->sizes[code])
            return false;
    return 2 * work->unplaced <= screen->typing->rows;
}

/* A row without a subject may be any subject's, so no fold is safe for it. Where such rows are the
 * rule, the gap means that the row stands alone. */
static void settle_unplaced(const grouping *work) {
    ew_table_screen *screen = work->screen;
    ew_typing *typing = screen->typing;
    bool alone = typing->for_model || !is_mostly_placed(work);
    ew_note(typing->notes,
            alone ? "%zu row%s no value of '%s', and each is taken for a group of its own; if they "
                    "belong to others, fill them in."
                  : "%zu row%s no value of '%s'. Such a row may belong to any group, so it is left "
                    "out; fill it in to use it.",
            work->unplaced, work->unplaced == 1 ? " has" : "s have",
            ew_show(ew_column_name(typing->group)).text);
    if (alone)
        return;
    uint32_t *codes = screen->counts, count = 0;
    size_t all = typing->rows;
    memset(codes, 0xFF, all * sizeof *codes);
    typing->rows = 0;
    for (size_t row = 0; row < all; row++) {
        screen->sizes[screen->strata[row]] -= !work->placed[row];
        if (!work->placed[row])
            continue;
        uint32_t *code = &codes[typing->groups[row]];
        *code = *code == EW_NONE ? count++ : *code;
        if (typing->values)
            typing->values[typing->rows] = typing->values[row];
        screen->strata[typing->rows] = screen->strata[row];
        typing->groups[typing->rows] = *code;
        typing->kept[typing->rows++] = typing->kept[row];
    }
}

static ew_status number_groups(const grouping *work, ew_error *error) {
    ew_typing *typing = work->screen->typing;
    if (!typing->groups && !(typing->groups = calloc(typing->rows, sizeof *typing->groups)))
        return EW_FAIL_MEMORY(error);
    for (uint32_t row = 0, count = 0; row < typing->rows; row++) {
        uint32_t root = root_of(work, row);
        typing->groups[row] = root == row ? count++ : typing->groups[root];
    }
    if (work->unplaced > 0)
        settle_unplaced(work);
    note_lone_groups(work);
    return EW_OK;
}

static ew_status use_candidate(grouping *work, const candidate *source, ew_error *error) {
    ew_table_screen *screen = work->screen;
    if (!source->typed || source->typed->kinds[source->index] == EW_KIND_ROLE)
        return EW_OK;
    if (!ew_profile_column_as(screen, source->typed, source->index, source->reading))
        return EW_FAIL_MEMORY(error);
    size_t before = work->count;
    if (source == &work->named)
        use_named(work);
    else
        use_nested(work, source);
    if (work->count > 1 || before == 1 || screen->typing->for_model)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: rows that share a value of '%s' share their target too, and it runs across "
                   "the other groups, so no row can be held out from all that it resembles. If it "
                   "is harmless, %s allows that",
                   screen->profile.column.grid->name,
                   ew_show(ew_column_name(screen->profile.column)).text,
                   ew_how_to_ignore(screen->profile.column).text);
}

static ew_status make_groups(grouping *work, ew_error *error) {
    ew_typing *typing = work->screen->typing;
    if (!start_grouping(work))
        return EW_FAIL_MEMORY(error);
    EW_TRY(collect(work, &typing->table, error));
    for (size_t i = 0; i < typing->sheet_count; i++)
        EW_TRY(collect(work, &typing->sheets[i], error));
    bool person = work->named.rank < typing->rows;
    if (person)
        EW_TRY(use_candidate(work, &work->named, error));
    for (size_t i = 0; i < work->nested_count; i++)
        EW_TRY(use_candidate(work, &work->nested[i], error));
    if (!person)
        EW_TRY(use_candidate(work, &work->named, error));
    return work->started ? number_groups(work, error) : EW_OK;
}

ew_status ew_find_groups(ew_table_screen *screen, ew_error *error) {
    grouping work = {.screen = screen};
    ew_status status = make_groups(&work, error);
    free(work.nested);
    return status;
}
