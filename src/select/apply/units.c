#include "select/apply/units.h"

#include "base/memory.h"
#include "base/sort.h"

/* A class is taken to lie within this many deviations of its mean. */
static const float REACH = 2.5F;
/* A cohort is in other units if this share of it lies outside all classes on one side, or if its
 * deviation differs by this ratio. A shift of three deviations passes. */
static const double OUTSIDE = 0.75;
static const float RATIO = 5, NARROWING = 8;
/* Other units multiply the median and the deviation of an amount alike, which a shift does not. */
static const float LEAST_FACTOR = 1.8F;
static const double BEYOND_LIMITS = 0.1;
enum { MOST_CODES = 3 };

/* The known values, ascending, and scratch for a scale. */
typedef struct sorted {
    float *values, *scratch;
    uint32_t *rows, count;
    ew_arena memory;
} sorted;

/* By stratum first, if `strata` is not NULL. */
static bool sort_known(const float *column, ew_row_list list, const uint32_t *strata, sorted *own) {
    ew_sort_item *items = ew_arena_allocate(&own->memory, 2 * (size_t)list.count, sizeof *items);
    own->values = ew_arena_allocate(&own->memory, 4 * (size_t)list.count, sizeof(float));
    own->rows = ew_arena_allocate(&own->memory, list.count, sizeof(uint32_t));
    own->count = 0;
    if (!items || !own->values || !own->rows)
        return false;
    own->scratch = own->values + list.count;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t row = list.rows ? list.rows[i] : i;
        uint64_t stratum = strata ? strata[row] : 0;
        if (!isnan(column[row]))
            items[own->count++] = (ew_sort_item){stratum << 32 | ew_sort_key(column[row]), row};
    }
    ew_sort(items, items + own->count, own->count);
    for (uint32_t i = 0; i < own->count; i++)
        own->values[i] = column[own->rows[i] = items[i].index];
    return true;
}

/* The mean of two neighbours, so that it is no row's own value. */
static float quantile(const sorted *own, double share) {
    size_t place = (size_t)(share * (own->count - 1));
    return own->values[place] / 2 + own->values[ew_min(place + 1, own->count - 1)] / 2;
}

/* The deviation of a normal variable with these quartiles. Heavy tails do not raise it. */
static float spread_of(const sorted *own) {
    return (quantile(own, 0.75) - quantile(own, 0.25)) / 1.35F;
}

static void find_moments(const sorted *own, uint32_t first, uint32_t count, float *mean,
                         float *deviation) {
    ew_scale scale = ew_fit_scale(own->values + first, count, true, own->scratch);
    *mean = scale.centre;
    *deviation = scale.factor > 0 ? 1 / scale.factor : 0;
}

static void cover_classes(const sorted *own, const uint32_t *strata, ew_usual_values *usual) {
    for (uint32_t first = 0, end = 0; first < own->count; first = end) {
        while (end < own->count && strata[own->rows[end]] == strata[own->rows[first]])
            end++;
        sorted class = {.values = own->values + first, .count = end - first};
        float mean, deviation;
        find_moments(own, first, class.count, &mean, &deviation);
        if (class.count < 2)
            continue;
        usual->low = fminf(usual->low, mean - REACH * deviation);
        usual->high = fmaxf(usual->high, mean + REACH * deviation);
        usual->first = fminf(usual->first, quantile(&class, 0.1));
        usual->last = fmaxf(usual->last, quantile(&class, 0.9));
        usual->least_spread = fminf(usual->least_spread, spread_of(&class));
    }
}

/* Codes have no values beyond their own, and a skewed amount has none below 0. */
static void find_limits(const sorted *own, ew_usual_values *usual) {
    uint32_t distinct = 1;
    for (uint32_t i = 1; i < own->count; i++)
        distinct += own->values[i] != own->values[i - 1];
    bool codes = distinct <= MOST_CODES && own->count >= EW_LEAST_COHORT * distinct;
    bool amount = own->values[0] >= 0 && own->count >= 3 * EW_LEAST_COHORT;
    usual->floor = codes ? own->values[0] : amount ? 0 : -INFINITY;
    usual->ceiling = codes ? own->values[own->count - 1] : INFINITY;
}

bool ew_find_usual_values(const ew_problem *problem, size_t feature, ew_row_list rows,
                          ew_usual_values *usual) {
    ew_arena memory = {0};
    float *room = ew_arena_allocate(&memory, problem->table->rows, sizeof *room);
    if (!room)
        return false;
    const float *column = ew_feature_values(problem->table, feature, room);
    *usual = (ew_usual_values){0};
    sorted own = {0};
    bool done = ew_feature_levels(problem->table, feature) || sort_known(column, rows, NULL, &own);
    if (done && own.count > 1) {
        *usual = (ew_usual_values){.median = quantile(&own, 0.5),
                                   .low = quantile(&own, 0.02),
                                   .high = quantile(&own, 0.98),
                                   .first = quantile(&own, 0.1),
                                   .last = quantile(&own, 0.9),
                                   .least_spread = spread_of(&own)};
        find_moments(&own, 0, own.count, &usual->mean, &usual->deviation);
        find_limits(&own, usual);
        done = sort_known(column, rows, problem->strata, &own);
    }
    if (done && own.count > 1)
        cover_classes(&own, problem->strata, usual);
    ew_arena_free(&memory);
    ew_arena_free(&own.memory);
    return done;
}

/* It says nothing of the classes, so the bounds are wide. */
ew_usual_values ew_usual_values_of(ew_scale scale) {
    float mean = scale.centre, deviation = scale.factor > 0 ? 1 / scale.factor : 0;
    return (ew_usual_values){.median = mean,
                             .mean = mean,
                             .deviation = deviation,
                             .low = mean - 2 * REACH * deviation,
                             .high = mean + 2 * REACH * deviation,
                             .first = mean - REACH * deviation,
                             .last = mean + REACH * deviation,
                             .least_spread = deviation / RATIO,
                             .floor = -INFINITY,
                             .ceiling = INFINITY};
}

/* A few rows may be extreme by themselves, so they must lie further out. */
static bool lies_outside(const ew_usual_values *usual, const sorted *own) {
    double margin = 3.0 * ((double)usual->high - usual->low) / own->count, below = 0, above = 0,
           beyond = 0;
    for (uint32_t i = 0; i < own->count; i++) {
        below += own->values[i] < usual->low - margin;
        above += own->values[i] > usual->high + margin;
        beyond += own->values[i] < usual->floor || own->values[i] > usual->ceiling;
    }
    return fmax(below, above) > OUTSIDE * own->count || beyond > BEYOND_LIMITS * own->count + 2;
}

/* A constant cohort has no units. */
static bool has_other_spread(const ew_usual_values *usual, const ew_cohort_values *cohort,
                             float spread) {
    if (cohort->known < EW_LEAST_COHORT || cohort->deviation == 0)
        return false;
    bool at_edge = cohort->median < usual->first || cohort->median > usual->last;
    float moved = cohort->median / usual->median, widened = cohort->deviation / usual->deviation;
    if (at_edge && usual->floor == 0 && moved > 0 && fmaxf(moved, 1 / moved) > LEAST_FACTOR &&
        fmaxf(moved / widened, widened / moved) < sqrtf(fmaxf(moved, 1 / moved)))
        return true;
    return spread > RATIO * fmaxf(usual->deviation, (usual->high - usual->low) / 5) ||
           cohort->deviation * NARROWING < usual->least_spread;
}

bool ew_compare_values(const ew_usual_values *usual, const float *column, size_t rows,
                       ew_cohort_values *cohort) {
    sorted own = {0};
    bool done = sort_known(column, (ew_row_list){NULL, (uint32_t)rows}, NULL, &own);
    *cohort = (ew_cohort_values){.known = own.count};
    if (done && own.count > 0 && usual->deviation > 0) {
        cohort->median = own.count % 2 ? own.values[own.count / 2] : quantile(&own, 0.5);
        find_moments(&own, 0, own.count, &cohort->mean, &cohort->deviation);
        cohort->other_units =
            lies_outside(usual, &own) || has_other_spread(usual, cohort, spread_of(&own));
    }
    ew_arena_free(&own.memory);
    return done;
}
