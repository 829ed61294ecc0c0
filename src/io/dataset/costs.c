/* The cost of each feature or group. A name outranks a pattern, and an earlier pattern a later. */
#include "io/dataset/grouping.h"

#include <fnmatch.h>
#include <math.h>

typedef struct price {
    double cost;
    enum { UNSET, BY_PATTERN, BY_NAME } source;
} price;

typedef struct pricer {
    const ew_owned_grouping *own;
    price *of_groups, *of_features;
} pricer;

static uint32_t group_named(const pricer *work, const char *name) {
    uint32_t group = ew_string_set_find(&work->own->names, ew_text_of(name));
    return group == EW_NONE ? ew_string_set_find_like(&work->own->names, ew_text_of(name)) : group;
}

static bool knows(void *context, const char *name) {
    const pricer *work = context;
    return strchr(name, '*') || group_named(work, name) < EW_SEVERAL ||
           ew_feature_named(work->own->dataset, name) < EW_SEVERAL;
}

/* With groups, a pattern stands for the groups that it matches, or if there is none for features.
 */
static bool apply_pattern(const pricer *work, const ew_named_value *pair) {
    const ew_owned_grouping *own = work->own;
    bool any = false;
    for (int of_features = 0; of_features < 2 && !any; of_features++) {
        size_t count = of_features ? own->dataset->table.features : own->names.count;
        price *prices = of_features ? work->of_features : work->of_groups;
        for (size_t i = 0; i < count; i++) {
            const char *name =
                of_features ? ew_dataset_feature_name(own->dataset, i) : own->grouping.names[i];
            if (fnmatch(pair->name, name, 0) != 0)
                continue;
            any = true;
            if (prices[i].source == UNSET)
                prices[i] = (price){pair->number, BY_PATTERN};
        }
    }
    return any;
}

static ew_status take(void *context, const ew_named_value *pair, ew_error *error) {
    const pricer *work = context;
    if ((!*pair->name && !*pair->value) ||
        (pair->heading && (isnan(pair->number) || !knows(context, pair->name))))
        return EW_OK;
    if (!(pair->number >= 0) || isinf(pair->number))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the cost of '%s' must be a number from 0, not '%s'", pair->place,
                       ew_show(pair->name).text, ew_show(pair->value).text);
    uint32_t group = group_named(work, pair->name),
             feature = ew_feature_named(work->own->dataset, pair->name);
    if (group >= EW_SEVERAL && feature == EW_SEVERAL) /* a column that was left out */
        return EW_OK;
    if (group >= EW_SEVERAL && feature == EW_NONE) {
        if (strchr(pair->name, '*') && apply_pattern(work, pair))
            return EW_OK;
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: no feature or group is called '%s'; correct it, or remove the line",
                       pair->place, ew_show(pair->name).text);
    }
    price *own = group < EW_SEVERAL ? &work->of_groups[group] : &work->of_features[feature];
    if (own->source == BY_NAME && own->cost != pair->number)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: '%s' has another cost above; keep one",
                       pair->place, ew_show(pair->name).text);
    *own = (price){pair->number, BY_NAME};
    return EW_OK;
}

/* A group that is not named costs what its features do together. NaN if that is not known. */
static double cost_of(const pricer *work, size_t item) {
    const ew_feature_groups *groups = &work->own->grouping.groups;
    price own = groups->count ? work->of_groups[item] : work->of_features[item];
    double given = own.source == UNSET ? NAN : own.cost, sum = 0;
    if (!groups->count || own.source == BY_NAME)
        return given;
    for (size_t at = groups->starts[item]; at < groups->starts[item + 1]; at++) {
        price member = work->of_features[groups->features[at]];
        sum += member.source == UNSET ? NAN : member.cost;
    }
    return isnan(sum) ? given : sum;
}

ew_status ew_read_costs(ew_owned_grouping *own, const char *path, ew_error *error) {
    size_t features = own->dataset->table.features, groups = own->names.count;
    pricer work = {own, ew_arena_allocate(&own->memory, groups, sizeof(price)),
                   ew_arena_allocate(&own->memory, features, sizeof(price))};
    size_t count = groups ? groups : features;
    double *costs = ew_arena_allocate(&own->memory, count, sizeof *costs);
    if (!work.of_groups || !work.of_features || !costs)
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_read_pairs(path, own->dataset->encoding,
                         &(ew_pair_reader){"cost", knows, take, &work}, error));
    ew_tally unpriced = {0};
    for (size_t item = 0; item < count; item++) {
        costs[item] = cost_of(&work, item);
        if (isnan(costs[item]))
            ew_tally_add(&unpriced, groups ? own->grouping.names[item]
                                           : ew_dataset_feature_name(own->dataset, item));
    }
    own->grouping.costs = costs;
    if (unpriced.count == 0)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s has no cost for %s; add them, or a line for * with the cost of all others",
                   ew_show_path(path).text, ew_tally_list(&unpriced).text);
}
