#include "select/search/breeding.h"

#include <string.h>

#include "base/memory.h"

enum {
    MOST_AT_START = 10,
    UNRANKED_ONE_IN =
        5, /* some draws ignore the ranking, which misses features that act together */
    DONATED_ONE_IN = 4
};

void ew_subset_copy(ew_subset *to, const ew_subset *from) {
    memcpy(to, from, sizeof *from + from->size * sizeof(uint32_t));
}

uint64_t ew_subset_hash(const ew_subset *subset) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < subset->size; i++)
        hash += ew_mix(subset->features[i] + 1);
    return hash;
}

static uint32_t draw_feature(const ew_subset_space *space, ew_random *random) {
    uint64_t share = ew_random_next(random); /* of the way down the ranking, in 2^-32 */
    if (space->ranked && ew_random_below(random, UNRANKED_ONE_IN) != 0)
        share = ((share * share) >> 32) * share >> 32;
    return space->kept + (uint32_t)(share * (space->candidates - space->kept) >> 32);
}

/* Returns false if the feature was there. */
static bool add_feature(ew_subset *subset, uint32_t feature) {
    uint32_t place = 0;
    for (uint32_t i = 0; i < subset->size; i++)
        place += subset->features[i] < feature;
    if (place < subset->size && subset->features[place] == feature)
        return false;
    memmove(subset->features + place + 1, subset->features + place,
            (subset->size++ - place) * sizeof(uint32_t));
    subset->features[place] = feature;
    return true;
}

static uint32_t remove_any(const ew_subset_space *space, ew_random *random, ew_subset *subset) {
    uint32_t place = space->kept + ew_random_below(random, subset->size - space->kept);
    uint32_t feature = subset->features[place];
    memmove(subset->features + place, subset->features + place + 1,
            (--subset->size - place) * sizeof(uint32_t));
    return feature;
}

void ew_subset_start(const ew_subset_space *space, ew_random *random, ew_subset *child) {
    for (child->size = 0; child->size < space->kept; child->size++)
        child->features[child->size] = child->size;
    uint32_t least = space->kept == 0;
    uint32_t most = (uint32_t)ew_min(MOST_AT_START, space->max_size - space->kept);
    for (uint32_t draws = least + ew_random_below(random, most - least + 1); draws > 0; draws--)
        add_feature(child, draw_feature(space, random));
}

void ew_subset_head(const ew_subset_space *space, uint32_t number, uint32_t count,
                    ew_subset *child) {
    size_t room = space->max_size - space->kept;
    size_t size = space->kept + ew_divide_up(room * (number + 1), count);
    child->size = 0;
    for (uint32_t i = 0; space->start && i < space->start_length && child->size < size; i++)
        add_feature(child, space->start[i]);
    for (uint32_t feature = 0; child->size < size; feature++)
        add_feature(child, feature);
}

double ew_subset_cost(const ew_subset_space *space, const ew_subset *subset) {
    double cost = space->costs ? 0 : subset->size;
    for (uint32_t i = 0; space->costs && i < subset->size; i++)
        cost += space->costs[subset->features[i]];
    return cost;
}

void ew_subset_afford(const ew_subset_space *space, ew_random *random, ew_subset *child) {
    while (space->costs && child->size > ew_max(1, space->kept) &&
           ew_subset_cost(space, child) > space->max_cost)
        remove_any(space, random, child);
}

void ew_subset_cross(const ew_subset_space *space, const ew_subset *mother, const ew_subset *father,
                     ew_random *random, ew_subset *child) {
    uint32_t from_mother = 0, from_father = 0, size = 0, coins = 0;
    for (uint32_t tossed = 0; from_mother < mother->size || from_father < father->size; tossed++) {
        uint32_t hers = from_mother < mother->size ? mother->features[from_mother] : UINT32_MAX;
        uint32_t his = from_father < father->size ? father->features[from_father] : UINT32_MAX;
        coins = tossed % 32 == 0 ? ew_random_next(random) : coins >> 1;
        child->features[size] = hers < his ? hers : his;
        size += (coins & 1) | (hers == his);
        from_mother += hers <= his;
        from_father += his <= hers;
    }
    child->size = size;
    if (size == 0)
        ew_subset_copy(child, mother);
    while (child->size > space->max_size)
        remove_any(space, random, child);
}

void ew_subset_mutate(const ew_subset_space *space, const ew_subset *donor, ew_random *random,
                      ew_subset *child) {
    if (space->max_size == space->kept)
        return;
    enum { ADD, REMOVE, SWAP, CHANGES };
    uint32_t choice = ew_random_below(random, CHANGES * DONATED_ONE_IN), change = choice % CHANGES;
    if (change == REMOVE && child->size > ew_max(1, space->kept)) {
        remove_any(space, random, child);
        return;
    }
    uint32_t feature = choice / CHANGES == 0 ? donor->features[ew_random_below(random, donor->size)]
                                             : draw_feature(space, random);
    if ((change == ADD && child->size < space->max_size) || child->size == space->kept) {
        add_feature(child, feature);
        return;
    }
    uint32_t removed = remove_any(space, random, child);
    if (!add_feature(child, feature))
        add_feature(child, removed);
}
