/* Sorts a column's rows into levels, and sets them against the target. */
#include "table/screen/screen.h"

#include <string.h>

#include "base/hash.h"
#include "table/words.h"

/* An integer that orders as the number does. */
static uint64_t key_of(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static bool allocate_profile(ew_profile *profile, ew_arena *memory, size_t rows) {
    profile->items = ew_arena_allocate(memory, rows, sizeof *profile->items);
    profile->levels = ew_arena_allocate(memory, rows, sizeof *profile->levels);
    profile->level_of = ew_arena_allocate(memory, rows, sizeof *profile->level_of);
    return profile->items && profile->levels && profile->level_of;
}

static void find_strata(ew_table_screen *screen) {
    const ew_typing *typing = screen->typing;
    ew_sort_item *items = screen->profile.items;
    screen->stratum_count = typing->classes ? typing->classes : 1;
    for (uint32_t row = 0; typing->values && row < typing->rows; row++) {
        screen->strata[row] = typing->classes ? (uint32_t)typing->values[row] : 0;
        items[row] = (ew_sort_item){key_of(typing->values[row]), row};
    }
    if (typing->values && !typing->classes) {
        ew_sort(items, screen->spare, typing->rows);
        for (size_t i = 1; i < typing->rows; i++) {
            screen->stratum_count += items[i].key != items[i - 1].key;
            screen->strata[items[i].index] = (uint32_t)screen->stratum_count - 1;
        }
    }
    memset(screen->stratum_of_row, 0xFF, typing->table.grid->rows * sizeof(uint32_t));
    for (size_t row = 0; row < typing->rows; row++) {
        screen->sizes[screen->strata[row]]++;
        screen->stratum_of_row[typing->kept[row]] = screen->strata[row];
    }
}

static void count_columns(ew_table_screen *screen, const ew_typed_grid *typed) {
    for (size_t index = 0; index < typed->grid->columns; index++) {
        ew_column_kind kind = typed->kinds[index];
        screen->features += kind <= EW_KIND_CATEGORIES;
        screen->word_columns += kind == EW_KIND_CATEGORIES;
        screen->whole_columns += kind == EW_KIND_NUMBERS && typed->traits[index] & EW_SEEMS_WHOLE;
    }
}

bool ew_screen_start(ew_table_screen *screen, ew_typing *typing) {
    *screen = (ew_table_screen){.typing = typing};
    ew_arena *memory = &screen->memory;
    /* A new table may have fewer rows than its model has classes. */
    size_t room = typing->rows > typing->classes ? typing->rows : typing->classes;
    screen->strata = ew_arena_allocate(memory, room, sizeof(uint32_t));
    screen->sizes = ew_arena_allocate(memory, room, sizeof(uint32_t));
    screen->counts = ew_arena_allocate(memory, room, sizeof(uint32_t));
    screen->sums = ew_arena_allocate(memory, 5 * room, sizeof(double));
    screen->spare = ew_arena_allocate(memory, room, sizeof(ew_sort_item));
    screen->stratum_of_row = ew_arena_allocate(memory, typing->table.grid->rows, sizeof(uint32_t));
    screen->profile.surprise = ew_arena_allocate(memory, room, sizeof(double));
    if (!screen->strata || !screen->sizes || !screen->counts || !screen->sums || !screen->spare ||
        !screen->stratum_of_row || !screen->profile.surprise ||
        !allocate_profile(&screen->profile, memory, room) ||
        !allocate_profile(&screen->other, memory, room))
        return false;
    find_strata(screen);
    count_columns(screen, &typing->table);
    for (size_t i = 0; i < typing->sheet_count; i++)
        count_columns(screen, &typing->sheets[i]);
    ew_choose_probes(screen);
    if (typing->values)
        ew_mark_followers(screen);
    return true;
}

static double value_of_row(const ew_typing *typing, const ew_profile *profile, size_t row) {
    ew_column_reading reading = profile->reading;
    if (reading.gap_is_value)
        return !ew_cell_is_missing(ew_column_cell(profile->column, typing->kept[row]));
    if (reading.parts) {
        ew_digits digits;
        ew_text part = ew_parts_of_name(ew_column_text(profile->column, typing->kept[row], &digits),
                                        reading.first_part, reading.parts);
        /* A name without those parts stands for itself. */
        return (double)(part.length ? ew_hash(0, part.start, part.length) >> 12 : row);
    }
    if (profile->kind == EW_KIND_NUMBERS)
        return ew_column_value(profile->column, typing->kept[row]);
    return profile->level_of[row] == EW_NONE ? NAN : (double)profile->level_of[row];
}

/* TRUE and FALSE are numbers as features, and are levels like any two words here. */
static bool has_words(const ew_typing *typing, ew_grid_column column) {
    for (size_t row = 0; row < typing->rows; row++)
        if (ew_column_has_word(column, typing->kept[row]))
            return true;
    return false;
}

static bool sort_rows(ew_table_screen *screen, ew_profile *profile) {
    const ew_typing *typing = screen->typing;
    if (profile->kind != EW_KIND_NUMBERS && !profile->reading.parts) {
        ew_coder coder = {.exact = ew_column_is_declared(profile->column)};
        bool coded =
            ew_coder_code_rows(&coder, profile->column, ew_kept_rows(typing), profile->level_of);
        ew_coder_free(&coder);
        if (!coded)
            return false;
    }
    profile->present = 0;
    for (uint32_t row = 0; row < typing->rows; row++)
        if (!isnan(value_of_row(typing, profile, row)))
            profile->items[profile->present++] = (ew_sort_item){screen->strata[row], row};
    ew_sort(profile->items, screen->spare, profile->present);
    for (size_t i = 0; i < profile->present; i++)
        profile->items[i].key = key_of(value_of_row(typing, profile, profile->items[i].index));
    ew_sort(profile->items, screen->spare, profile->present);
    return true;
}

static void find_levels(const ew_table_screen *screen, ew_profile *profile) {
    const ew_sort_item *items = profile->items;
    profile->count = 0;
    profile->whole = true;
    for (uint32_t i = 0, run = 0; i < profile->present; i++) {
        uint32_t stratum = screen->strata[items[i].index];
        bool fresh = i == 0 || items[i].key != items[i - 1].key;
        if (fresh) {
            double value = value_of_row(screen->typing, profile, items[i].index);
            profile->levels[profile->count++] = (ew_column_level){.value = value, .start = i};
            profile->whole &= value == floor(value);
        }
        ew_column_level *level = &profile->levels[profile->count - 1];
        run = !fresh && stratum == screen->strata[items[i - 1].index] ? run + 1 : 1;
        level->size++;
        if (run > level->agreeing) {
            level->agreeing = run;
            level->stratum = stratum;
        }
    }
    memset(profile->level_of, 0xFF, screen->typing->rows * sizeof *profile->level_of);
    profile->strays = profile->repeated = 0;
    for (uint32_t code = 0; code < profile->count; code++) {
        const ew_column_level *level = &profile->levels[code];
        profile->strays += level->size - level->agreeing;
        profile->repeated += level->size > 1 ? level->size : 0;
        for (size_t i = 0; i < level->size; i++)
            profile->level_of[items[level->start + i].index] = code;
    }
}

static bool make_profile(ew_table_screen *screen, ew_profile *profile, const ew_typed_grid *typed,
                         size_t index) {
    profile->column = ew_typed_column_at(typed, index);
    profile->kind = typed->kinds[index];
    if (profile->reading.parts ||
        (profile->kind == EW_KIND_NUMBERS && !(typed->traits[index] & EW_PLAIN) &&
         has_words(screen->typing, profile->column)))
        profile->kind = EW_KIND_CATEGORIES;
    if (!sort_rows(screen, profile))
        return false;
    find_levels(screen, profile);
    return true;
}

bool ew_profile_column(ew_table_screen *screen, const ew_typed_grid *typed, size_t index) {
    return ew_profile_column_as(screen, typed, index, (ew_column_reading){0});
}

bool ew_profile_column_as(ew_table_screen *screen, const ew_typed_grid *typed, size_t index,
                          ew_column_reading reading) {
    ew_profile *profile = &screen->profile;
    profile->reading = reading;
    if (!make_profile(screen, profile, typed, index))
        return false;
    memset(screen->counts, 0, screen->stratum_count * sizeof *screen->counts);
    for (size_t i = 0; i < profile->present; i++)
        screen->counts[screen->strata[profile->items[i].index]]++;
    for (size_t stratum = 0; stratum < screen->stratum_count; stratum++)
        profile->surprise[stratum] =
            screen->counts[stratum]
                ? ew_natural_log((double)profile->present / screen->counts[stratum])
                : 0;
    return true;
}

static ew_outline outline_of(const ew_profile *profile) {
    return (ew_outline){profile->kind, profile->count, profile->levels[0].value,
                        profile->levels[profile->count - 1].value};
}

/* A feature that cannot be profiled for lack of memory is passed over. */
static void outline_features(ew_table_screen *screen) {
    const ew_typed_grid *table = &screen->typing->table;
    size_t step = (screen->features + EW_OUTLINES - 1) / EW_OUTLINES, seen = 0;
    screen->outlined = true;
    for (size_t index = 0; index < table->grid->columns; index++)
        if (table->kinds[index] <= EW_KIND_CATEGORIES && seen++ % step == 0 &&
            make_profile(screen, &screen->other, table, index) && screen->other.count > 1)
            screen->outlines[screen->outline_count++] = outline_of(&screen->other);
}

bool ew_is_of_common_sort(ew_table_screen *screen, size_t fewest) {
    if (!screen->outlined)
        outline_features(screen);
    ew_outline own = outline_of(&screen->profile);
    size_t alike = 0;
    for (size_t i = 0; i < screen->outline_count; i++) {
        const ew_outline *other = &screen->outlines[i];
        double margin = (other->most - other->least) / 2;
        alike += other->kind == own.kind && other->count >= fewest &&
                 other->count <= 2 * own.count && own.least >= other->least - margin &&
                 own.most <= other->most + margin;
    }
    return 2 * alike > screen->outline_count;
}

double ew_share_of_equal_steps(const ew_profile *profile) {
    const ew_column_level *levels = profile->levels;
    double shortest = INFINITY;
    size_t equal = 0;
    for (size_t i = 1; i < profile->count; i++)
        shortest = fmin(shortest, levels[i].value - levels[i - 1].value);
    /* Float32 rounds a step such as 0.1. */
    for (size_t i = 1; i < profile->count; i++)
        equal += levels[i].value - levels[i - 1].value <= 1.02 * shortest;
    return profile->count > 1 ? (double)equal / (double)(profile->count - 1) : 0;
}
