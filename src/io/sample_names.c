#include "io/sample_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* An id has a place in a longer name: so many parts come before it, or so many after it. */
enum { MOST_PARTS = 32, PLACES = 2 * MOST_PARTS, LONGEST_NAME = 512 };

bool ew_sample_names_add(ew_sample_names *names, ew_text name) {
    ew_digits digits;
    double value = ew_number_parse(name, '.');
    if (fabs(value) < 1e15 && value == floor(value))
        name = ew_key_of("", value, &digits);
    uint32_t key = name.length > 0 ? ew_string_set_add(&names->keys, name) : EW_NONE;
    if ((name.length > 0 && key == EW_NONE) ||
        !EW_RESERVE(names->key_of, names->capacity, names->count + 1))
        return false;
    names->key_of[names->count++] = key;
    return true;
}

bool ew_sample_names_of_column(ew_sample_names *names, ew_grid_column column, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        ew_digits digits;
        if (!ew_sample_names_add(names, ew_text_of(ew_column_text(column, row, &digits))))
            return false;
    }
    return true;
}

void ew_sample_names_free(ew_sample_names *names) {
    ew_string_set_free(&names->keys);
    free(names->key_of);
    *names = (ew_sample_names){0};
}

bool ew_names_are_alike(const char *one, const char *other) {
    for (;; one++, other++) {
        one += strspn(one, "0123456789");
        other += strspn(other, "0123456789");
        if (*one != *other || !*one)
            return *one == *other;
    }
}

/* A name in lower case, with a full stop for each sign. */
typedef struct plain_name {
    char bytes[LONGEST_NAME];
    size_t length;
    bool had_signs; /* other than those that R leaves */
} plain_name;

static void make_plain(const char *name, plain_name *plain) {
    name += name[0] == 'X' && name[1] && !ew_is_letter(name[1]);
    plain->had_signs = false;
    for (plain->length = 0; *name && plain->length < LONGEST_NAME; name++) {
        bool kept = ew_is_letter(*name) || ew_is_digit(*name) || *name & 0x80;
        plain->had_signs |= !kept && *name != '.' && *name != '_';
        plain->bytes[plain->length++] = (char)(kept ? ew_fold_case(*name) : '.');
    }
    plain->length = *name ? 0 : plain->length;
}

/* The number 007 has the key 7. */
static ew_text without_zeros(ew_text text) {
    for (size_t i = 0; i < text.length; i++)
        if (!ew_is_digit(text.start[i]))
            return text;
    while (text.length > 1 && text.start[0] == '0')
        text = ew_text_after(text, 1);
    return text;
}

/* One of the two lists, with the plain forms of the keys that have no partner yet. */
typedef struct side {
    const ew_string_set *keys;
    uint32_t *partner;
    ew_string_set plain;
    uint32_t *key_of_plain; /* EW_SEVERAL where keys share it */
} side;

static bool index_side(side *own) {
    ew_string_set_free(&own->plain);
    for (uint32_t key = 0; key < own->keys->count; key++) {
        if (own->partner[key] != EW_NONE)
            continue;
        plain_name name;
        make_plain(ew_string_set_at(own->keys, key), &name);
        size_t known = own->plain.count;
        uint32_t index =
            ew_string_set_add(&own->plain, without_zeros((ew_text){name.bytes, name.length}));
        if (index == EW_NONE)
            return false;
        own->key_of_plain[index] = index == known && name.length > 0 ? key : EW_SEVERAL;
    }
    return true;
}

static uint32_t find_plain(const side *own, ew_text text) {
    uint32_t index = ew_string_set_find(&own->plain, without_zeros(text));
    return index == EW_NONE || own->key_of_plain[index] == EW_SEVERAL ? EW_NONE
                                                                      : own->key_of_plain[index];
}

static void pair(side *one, uint32_t key, side *other, uint32_t other_key) {
    one->partner[key] = other_key;
    other->partner[other_key] = key;
}

static void match_plain(side *names, side *ids) {
    for (size_t index = 0; index < names->plain.count; index++) {
        uint32_t key = names->key_of_plain[index];
        uint32_t id = find_plain(ids, ew_text_of(ew_string_set_at(&names->plain, index)));
        if (key == EW_SEVERAL || id == EW_NONE)
            continue;
        plain_name one, other;
        make_plain(ew_string_set_at(names->keys, key), &one);
        make_plain(ew_string_set_at(ids->keys, id), &other);
        /* CD4+ is not CD4-. */
        if (!one.had_signs || !other.had_signs ||
            ew_text_is_like(ew_text_of(ew_string_set_at(names->keys, key)),
                            ew_string_set_at(ids->keys, id)))
            pair(names, key, ids, id);
    }
}

/* Writes, for each place, the longest of the short names that stands there in `name`. */
static void find_within(const char *name, const side *shorter, uint32_t found[PLACES]) {
    plain_name plain;
    make_plain(name, &plain);
    size_t starts[MOST_PARTS + 1] = {0}, parts = 0;
    for (size_t i = 0; i <= plain.length && parts < MOST_PARTS; i++)
        if (i == plain.length || plain.bytes[i] == '.')
            starts[++parts] = i + 1;
    memset(found, 0xFF, PLACES * sizeof *found);
    if (!isnan(ew_number_parse(ew_text_of(name), '.')))
        return;
    for (size_t length = 1; length < parts; length++) {
        for (size_t first = 0; first + length <= parts; first++) {
            ew_text run = {plain.bytes + starts[first], starts[first + length] - starts[first] - 1};
            uint32_t key = find_plain(shorter, run);
            if (key != EW_NONE)
                found[first] = found[MOST_PARTS + parts - first - length] = key;
        }
    }
}

/* How many of the short names stand at each place, and the first place with the most. */
typedef struct place_counts {
    size_t counts[PLACES], best;
} place_counts;

static bool find_place(const side *longer, const side *shorter, place_counts *all) {
    uint64_t *places = calloc(shorter->keys->count + 1, sizeof *places);
    *all = (place_counts){0};
    for (size_t key = 0; places && key < longer->keys->count; key++) {
        uint32_t found[PLACES];
        if (longer->partner[key] != EW_NONE)
            continue;
        find_within(ew_string_set_at(longer->keys, key), shorter, found);
        for (size_t i = 0; i < PLACES; i++) {
            if (found[i] == EW_NONE)
                continue;
            all->counts[i] += !(places[found[i]] >> i & 1);
            places[found[i]] |= (uint64_t)1 << i;
        }
    }
    for (size_t i = 1; i < PLACES; i++)
        all->best = all->counts[i] > all->counts[all->best] ? i : all->best;
    bool done = places != NULL;
    free(places);
    return done;
}

static ew_shown show_key(const side *own, uint32_t key) {
    return ew_show(ew_string_set_at(own->keys, key));
}

static bool is_number(const side *own, uint32_t key) {
    return !isnan(ew_number_parse_any(ew_text_of(ew_string_set_at(own->keys, key))));
}

/* A bare number stands in many names by chance. It must have no rival place, and the names must be
 * alike. */
static void check_number(const side *longer, uint32_t key, uint32_t first, const side *shorter,
                         const uint32_t *found, const place_counts *all, ew_name_match *match) {
    uint32_t id = found[all->best];
    for (size_t i = 0; i < PLACES; i++)
        if (found[i] != EW_NONE && found[i] != id &&
            10 * all->counts[i] >= 9 * all->counts[all->best])
            snprintf(match->doubt, sizeof match->doubt,
                     "'%.200s' could be the sample '%.200s' or '%.200s'",
                     show_key(longer, key).text, show_key(shorter, id).text,
                     show_key(shorter, found[i]).text);
    if (!ew_names_are_alike(ew_string_set_at(longer->keys, key),
                            ew_string_set_at(longer->keys, first)))
        snprintf(match->doubt, sizeof match->doubt,
                 "'%.200s' is unlike '%.200s', yet could be the sample '%.200s'",
                 show_key(longer, key).text, show_key(longer, first).text,
                 show_key(shorter, id).text);
}

/* Names without an id at the best place come second, since one elsewhere in them is a doubt too. */
static void match_at(side *longer, side *shorter, const place_counts *all, ew_name_match *match) {
    uint32_t first = EW_NONE;
    for (int round = 0; round < 2; round++) {
        for (uint32_t key = 0; key < longer->keys->count && !*match->doubt; key++) {
            uint32_t found[PLACES];
            if (longer->partner[key] != EW_NONE)
                continue;
            find_within(ew_string_set_at(longer->keys, key), shorter, found);
            uint32_t id = found[all->best];
            first = first == EW_NONE && id != EW_NONE ? key : first;
            if (id != EW_NONE && is_number(shorter, id))
                check_number(longer, key, first, shorter, found, all, match);
            for (size_t i = 0; round == 1 && i < PLACES && id == EW_NONE; i++)
                if (found[i] != EW_NONE && shorter->partner[found[i]] != EW_NONE &&
                    !is_number(shorter, found[i]))
                    id = found[i];
            if (id != EW_NONE && shorter->partner[id] == EW_NONE)
                pair(longer, key, shorter, id);
            else if (id != EW_NONE)
                snprintf(match->doubt, sizeof match->doubt,
                         "both '%.200s' and '%.200s' could be the sample '%.200s'",
                         show_key(longer, shorter->partner[id]).text, show_key(longer, key).text,
                         show_key(shorter, id).text);
        }
    }
}

static size_t count_paired(const side *own) {
    size_t count = 0;
    for (size_t key = 0; key < own->keys->count; key++)
        count += own->partner[key] != EW_NONE;
    return count;
}

static bool match_loosely(side *sides, ew_name_match *match) {
    size_t fewest = sides[sides[1].keys->count < sides[0].keys->count].keys->count;
    if (count_paired(sides) == fewest)
        return true;
    if (!index_side(&sides[0]) || !index_side(&sides[1]))
        return false;
    match_plain(&sides[0], &sides[1]);
    /* A part of a name counts only as the rule of a file, never as an exception. */
    size_t paired = count_paired(sides);
    place_counts places[2];
    if (2 * paired >= fewest)
        return true;
    if (!index_side(&sides[0]) || !index_side(&sides[1]) ||
        !find_place(&sides[0], &sides[1], &places[0]) ||
        !find_place(&sides[1], &sides[0], &places[1]))
        return false;
    size_t counts[2] = {places[0].counts[places[0].best], places[1].counts[places[1].best]};
    size_t longer = counts[1] > counts[0];
    if (2 * (paired + counts[longer]) >= fewest)
        match_at(&sides[longer], &sides[!longer], &places[longer], match);
    return true;
}

bool ew_match_names(const ew_sample_names *names, const ew_sample_names *ids, bool exactly,
                    ew_name_match *match) {
    side sides[2] = {{.keys = &names->keys}, {.keys = &ids->keys}};
    bool done = true;
    for (side *own = sides; own < sides + 2; own++) {
        own->partner = calloc(own->keys->count + 1, sizeof(uint32_t));
        own->key_of_plain = calloc(own->keys->count + 1, sizeof(uint32_t));
        done &= own->partner && own->key_of_plain;
        if (own->partner)
            memset(own->partner, 0xFF, own->keys->count * sizeof(uint32_t));
    }
    *match = (ew_name_match){.id_of = sides[0].partner};
    for (uint32_t key = 0; done && key < names->keys.count; key++) {
        uint32_t id =
            ew_string_set_find(&ids->keys, ew_text_of(ew_string_set_at(&names->keys, key)));
        if (id != EW_NONE)
            pair(&sides[0], key, &sides[1], id);
    }
    done = done && (exactly || match_loosely(sides, match));
    for (size_t key = 0; done && key < names->keys.count; key++) {
        if (match->id_of[key] == EW_NONE)
            continue;
        const char *name = ew_string_set_at(&names->keys, key);
        const char *id = ew_string_set_at(&ids->keys, match->id_of[key]);
        match->matched++;
        if (strcmp(name, id) != 0 && match->inexact++ == 0) {
            match->example[0] = ew_show(name);
            match->example[1] = ew_show(id);
        }
    }
    free(sides[1].partner);
    for (side *own = sides; own < sides + 2; own++) {
        ew_string_set_free(&own->plain);
        free(own->key_of_plain);
    }
    return done;
}
