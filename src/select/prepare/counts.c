#include "select/prepare/counts.h"

#include <float.h>

#include "base/sort.h"
#include "kernels/random.h"
#include "select/maths/logarithm.h"
#include "select/maths/matrix.h"
#include "select/prepare/scaling.h"

/* The test for counts looks at evenly spaced features and rows. */
enum { MOST_FEATURES = 400, MOST_ROWS = 512, LEAST_FEATURES = 15, LEAST_ROWS = 6 };
enum {
    MANY_FEATURES = 200,
    FEW_FEATURES = 80,
    FEW_READS = 3,
    CLINICAL_COLUMNS = 20,
    NUMBER_BANDS = 3,
    EXACT_DRAWS = 20
};
static const double DEPTH_Z = 2.5;

typedef struct column_facts {
    double known, mean, variance, least, greatest;
    double positive, whole; /* counts of values; `whole` is of the positive ones */
    bool negative;
} column_facts;

/* The rows that are not stored hold 0. */
static column_facts summarise(ew_stored stored, size_t rows) {
    column_facts facts = {.known = (double)(rows - stored.count),
                          .least = stored.count < rows ? 0 : INFINITY};
    for (size_t i = 0; i < stored.count; i++) {
        double value = stored.values[i];
        if (isnan(value))
            continue;
        facts.known++;
        facts.mean += value;
        facts.variance += value * value;
        facts.least = value < facts.least ? value : facts.least;
        facts.greatest = value > facts.greatest ? value : facts.greatest;
        facts.positive += value > 0;
        facts.whole += value > 0 && value == floor(value);
        facts.negative |= value < 0;
    }
    facts.mean /= fmax(1, facts.known);
    facts.variance = facts.variance / fmax(1, facts.known) - facts.mean * facts.mean;
    return facts;
}

/* Whether the columns rise and fall together by far more than independent ones would. */
static bool shares_depth(const ew_table *table) {
    size_t rows = ew_min(table->rows, MOST_ROWS);
    double totals[MOST_ROWS] = {0}, apart = 0, together = 0;
    for (size_t feature = 0; feature < table->features; feature++) {
        double logarithms[MOST_ROWS], mean = 0;
        for (size_t row = 0; row < rows; row++) {
            float value = ew_feature_value(table, feature, row * table->rows / rows);
            logarithms[row] = value > 0 && value < FLT_MAX ? ew_rough_logarithm(1 + value) : 0;
            mean += logarithms[row] / (double)rows;
        }
        for (size_t row = 0; row < rows; row++) {
            totals[row] += logarithms[row] - mean;
            apart += (logarithms[row] - mean) * (logarithms[row] - mean);
        }
    }
    for (size_t row = 0; row < rows; row++)
        together += totals[row] * totals[row];
    return together > 5 * apart;
}

/* Estimated counts have fractions where a read fits several genes, and are whole elsewhere. Unlike
 * pixels, genotypes and scores, counts have no ceiling that many columns reach, and vary at least
 * as a Poisson variable does. A narrow table may be of laboratory values, so it must show a depth
 * too, and a very narrow one columns of few reads. */
bool ew_holds_counts(const ew_table *table) {
    double greatest[MOST_FEATURES], top = 0, others = 0, positive = 0, whole = 0, narrow = 0,
                                    low = 0;
    if (table->rows < LEAST_ROWS || table->features < LEAST_FEATURES)
        return false;
    size_t count = 0, step = ew_divide_up(table->features, MOST_FEATURES);
    uint32_t rows[MOST_ROWS];
    float values[MOST_ROWS];
    ew_row_list list = {rows, 0};
    for (size_t row = 0; row < table->rows; row += ew_divide_up(table->rows, MOST_ROWS))
        rows[list.count++] = (uint32_t)row;
    for (size_t feature = 0; feature < table->features; feature += step) {
        ew_gather_values(table, feature, list, values);
        column_facts facts =
            summarise((ew_stored){.values = values, .count = list.count}, list.count);
        bool other = ew_feature_levels(table, feature) || facts.negative;
        others += other;
        if (other || facts.positive == 0)
            continue;
        positive += facts.positive;
        whole += facts.whole;
        bool gaps = facts.known < list.count; /* perhaps zeros */
        narrow += !gaps && facts.variance < 0.5 * facts.mean;
        low += facts.least <= FEW_READS;
        top = fmax(top, greatest[count++] = facts.greatest);
    }
    double near_top = 0;
    for (size_t i = 0; i < count; i++)
        near_top += greatest[i] >= 0.8 * top;
    double columns = (double)count;
    bool few_reads = count >= FEW_FEATURES || low >= 0.15 * columns;
    return count >= LEAST_FEATURES && 10 * others <= columns && 3 * whole >= positive &&
           10 * narrow <= columns && 10 * near_top <= columns && top > FEW_READS &&
           (table->features >= MANY_FEATURES || (few_reads && shares_depth(table)));
}

typedef struct depths {
    const ew_problem *problem;
    size_t rows, band_count;
    double *totals;
    float *logarithms, *within; /* less their mean, and less that of the row's band */
    uint32_t *bands;            /* the classes, or thirds of a numeric target */
    double *sizes, *means;
    ew_sort_item *items;
} depths;

static bool set_bands(depths *work, ew_arena *memory) {
    const ew_problem *problem = work->problem;
    if (!ew_has_number(problem)) {
        work->bands = problem->strata;
        return true;
    }
    for (uint32_t row = 0; row < work->rows; row++)
        work->items[row] = (ew_sort_item){ew_sort_key((float)problem->table->target[row]), row};
    ew_sort(work->items, work->items + work->rows, work->rows);
    work->bands = ew_arena_allocate(memory, work->rows, sizeof *work->bands);
    for (size_t rank = 0; work->bands && rank < work->rows; rank++)
        work->bands[work->items[rank].index] = (uint32_t)(rank * NUMBER_BANDS / work->rows);
    return work->bands != NULL;
}

static void centre(const depths *work, float *values) {
    double mean = 0;
    for (size_t row = 0; row < work->rows; row++)
        mean += values[row] / (double)work->rows;
    for (size_t row = 0; row < work->rows; row++)
        values[row] -= (float)mean;
}

/* Takes each band's mean off, and returns the share of the variance that those explain. */
static double centre_in_bands(const depths *work, float *values) {
    double mean = 0, between = 0, within = 1e-12;
    memset(work->means, 0, work->band_count * sizeof *work->means);
    for (size_t row = 0; row < work->rows; row++) {
        work->means[work->bands[row]] += values[row] / work->sizes[work->bands[row]];
        mean += values[row] / (double)work->rows;
    }
    for (size_t row = 0; row < work->rows; row++) {
        double own = work->means[work->bands[row]];
        values[row] -= (float)own;
        between += (own - mean) * (own - mean);
        within += (double)values[row] * values[row];
    }
    return between / (between + within);
}

void ew_add_counts(ew_stored stored, double *totals) {
    for (size_t i = 0; i < stored.count; i++)
        totals[ew_stored_row(stored, i)] += isnan(stored.values[i]) ? 0 : stored.values[i];
}

/* Returns whether the depth goes with the target. */
static bool measure(const depths *work, const ew_transformation *transformation) {
    const ew_table *table = work->problem->table;
    memset(work->totals, 0, work->rows * sizeof *work->totals);
    for (size_t feature = 0; feature < table->features; feature++) {
        if (ew_transforms(transformation, feature))
            ew_add_counts(ew_stored_values(table, feature), work->totals);
    }
    for (size_t row = 0; row < work->rows; row++)
        work->logarithms[row] = (float)ew_logarithm(fmax(1e-30, work->totals[row]));
    centre(work, work->logarithms);
    memcpy(work->within, work->logarithms, work->rows * sizeof *work->within);
    double chi_square = centre_in_bands(work, work->within) * (double)work->rows;
    return work->band_count > 1 &&
           sqrt(chi_square) - sqrt((double)work->band_count - 1) + 1 > DEPTH_Z;
}

typedef struct slope {
    double value, error;
} slope;

/* Both are logarithms, less their means. */
static slope find_slope(const depths *work, const float *values, const float *logarithms) {
    double along = 0, squares = 1e-30, own = 0;
    for (size_t row = 0; row < work->rows; row++) {
        along += (double)values[row] * logarithms[row];
        squares += (double)logarithms[row] * logarithms[row];
        own += (double)values[row] * values[row];
    }
    double value = along / squares;
    double freedom = fmax(1, (double)work->rows - (double)work->band_count - 1);
    return (slope){value, sqrt(fmax(0, own / squares - value * value) / freedom)};
}

/* A count rises with the depth, by the slope 1. That must fail within the bands too, since a gene
 * may be higher in the shallow class. Clinical columns stand at the ends of a table, so there less
 * evidence will do. */
static bool ignores_depth(const depths *work, const float *column, bool at_end, float *values) {
    for (size_t row = 0; row < work->rows; row++)
        values[row] = ew_rough_logarithm(1 + column[row]);
    centre(work, values);
    slope all = find_slope(work, values, work->logarithms);
    centre_in_bands(work, values);
    slope within = find_slope(work, values, work->within);
    if (at_end && fabs(all.value) < 0.5 && 1 - all.value > 3 * all.error)
        return within.value < fmax(0.5, 2.5 * within.error);
    return all.value < 0.4 && 1 - all.value > 5 * all.error && within.value < 0.4 &&
           1 - within.value > 5 * within.error;
}

static bool is_count(const depths *work, size_t feature, bool all_whole, bool at_end,
                     float *scratch) {
    const ew_table *table = work->problem->table;
    column_facts facts = summarise(ew_stored_values(table, feature), work->rows);
    if (facts.greatest == 1 &&
        facts.whole == facts.positive) /* many ones without a two are a yes */
        return facts.known < (double)work->rows || facts.positive * facts.mean < 8;
    if (all_whole && facts.whole < facts.positive)
        return false;
    double shortfall = 1 - facts.variance / facts.mean; /* from the variance of Poisson's law */
    if (facts.known == (double)work->rows && shortfall > 0.5 &&
        shortfall * sqrt(facts.known / 2) > 3)
        return false;
    if (facts.mean < 5 || facts.positive < 0.9 * (double)work->rows)
        return true;
    float *filled = scratch + work->rows;
    const float *column = ew_feature_values(table, feature, filled);
    for (size_t row = 0; row < work->rows; row++)
        filled[row] = isnan(column[row]) ? (float)facts.mean : column[row];
    return !ignores_depth(work, filled, at_end, scratch);
}

/* Marks the columns that nearly every row has, and finds how the table writes its counts. */
static void describe_columns(const ew_table *table, ew_transformation *transformation) {
    double columns = 0, whole = 0, with_zeros = 0, with_gaps = 0;
    for (size_t feature = 0; feature < table->features; feature++) {
        if (!ew_transforms(transformation, feature))
            continue;
        column_facts facts = summarise(ew_stored_values(table, feature), table->rows);
        columns++;
        whole += facts.whole == facts.positive;
        with_zeros += facts.least == 0;
        with_gaps += facts.known < (double)table->rows;
        transformation->floors[feature] =
            facts.positive > 0.9 * (double)table->rows ? EW_COMMON_COUNT : EW_RARE_COUNT;
    }
    transformation->whole = whole > 0.9 * columns;
    transformation->gaps_are_zeros = with_gaps > 20 * with_zeros;
}

static bool stays_alone(const depths *work, ew_transformation *transformation, size_t feature,
                        bool at_end, float *scratch) {
    if (ew_transforms(transformation, feature) &&
        !is_count(work, feature, transformation->whole, at_end, scratch))
        transformation->floors[feature] = 0;
    return !ew_transforms(transformation, feature);
}

static void leave_others_alone(const depths *work, ew_transformation *transformation,
                               float *scratch) {
    size_t features = work->problem->table->features, most = ew_min(features, CLINICAL_COLUMNS);
    for (size_t feature = 0; feature < features; feature++)
        stays_alone(work, transformation, feature, false, scratch);
    for (size_t i = 0; i < most && stays_alone(work, transformation, i, true, scratch);)
        i++;
    for (size_t i = 1; i <= most && stays_alone(work, transformation, features - i, true, scratch);)
        i++;
}

/* The least lower quartile of a band's depths. Bands of a row or two do not count. */
static double find_shallow_depth(const depths *work) {
    double least = INFINITY;
    memset(work->means, 0, work->band_count * sizeof *work->means);
    for (size_t rank = 0; rank < work->rows && isinf(least); rank++) {
        size_t row = work->items[rank].index, band = work->bands[row];
        if (4 * ++work->means[band] > work->sizes[band] && work->sizes[band] > 2 &&
            work->totals[row] > 0)
            least = work->totals[row];
    }
    return isinf(least) ? 0 : least;
}

/* Dividing by the depth leaves a trace of it, since shallow rows have more zeros and more noise.
 * Where that would give the target away, deeper rows are thinned. */
static void settle(const depths *work, ew_transformation *transformation, float *scratch) {
    for (size_t row = 0; row < work->rows; row++)
        work->sizes[work->bands[row]]++;
    describe_columns(work->problem->table, transformation);
    measure(work, transformation);
    leave_others_alone(work, transformation, scratch);
    bool tells = measure(work, transformation);
    for (uint32_t row = 0; row < work->rows; row++)
        work->items[row] = (ew_sort_item){ew_sort_key((float)work->totals[row]), row};
    ew_sort(work->items, work->items + work->rows, work->rows);
    transformation->most_depth = tells ? find_shallow_depth(work) : 0;
    double usual = transformation->most_depth > 0 ? transformation->most_depth
                                                  : work->totals[work->items[work->rows / 2].index];
    /* It is one or two reads. As a power of two, it hardly depends on any one row. */
    transformation->prior = 1e6 / ldexp(1, ilogb(fmax(1, usual)));
}

bool ew_settle_counts(const ew_problem *problem, ew_transformation *transformation) {
    ew_arena memory = {0};
    size_t rows = problem->table->rows;
    size_t bands = ew_has_number(problem) ? NUMBER_BANDS : problem->stratum_count;
    depths work = {.problem = problem,
                   .rows = rows,
                   .band_count = bands,
                   .totals = ew_arena_allocate(&memory, rows, sizeof(double)),
                   .logarithms = ew_floats(&memory, 3 * rows),
                   .within = ew_floats(&memory, rows),
                   .sizes = ew_arena_allocate(&memory, bands, sizeof(double)),
                   .means = ew_arena_allocate(&memory, bands, sizeof(double)),
                   .items = ew_arena_allocate(&memory, 2 * rows, sizeof(ew_sort_item))};
    bool ready = work.totals && work.logarithms && work.within && work.sizes && work.means &&
                 work.items && set_bands(&work, &memory);
    if (ready)
        settle(&work, transformation, work.logarithms + rows);
    ew_arena_free(&memory);
    return ready;
}

static double draw_share(uint64_t *state) {
    return (double)(ew_mix(*state += 0x9E3779B97F4A7C15U) >> 11) * 0x1p-53;
}

/* Skips from one kept read to the next. */
static double draw_binomial(double count, double share, uint64_t *state) {
    double kept = 0, rate = ew_logarithm(1 - fmax(share, 1e-15));
    for (double read = 0;; kept++) {
        read += floor(ew_rough_logarithm((float)(1 - draw_share(state))) / rate) + 1;
        if (read > count)
            return kept;
    }
}

double ew_thin_count(double count, double share, size_t column, double depth) {
    if (!(count > 0))
        return count;
    uint64_t state =
        ew_mix((uint64_t)column << 32 | ew_sort_key((float)depth)) + ew_sort_key((float)count);
    double whole = floor(count), fraction = (count - whole) * share;
    if (whole * share < EXACT_DRAWS)
        return fraction + draw_binomial(whole, share, &state);
    if (whole * (1 - share) < EXACT_DRAWS)
        return fraction + whole - draw_binomial(whole, 1 - share, &state);
    double normal = -3; /* the sum of six shares has the variance a half */
    for (int i = 0; i < 6; i++)
        normal += draw_share(&state);
    return floor(count * share + normal * sqrt(2 * count * share * (1 - share)) + 0.5);
}
