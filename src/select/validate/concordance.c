/* Harrell's concordance: of the pairs in which one row is known to have had its event first, the
 * share in which it has the higher risk. Equal risks count a half, and a row that is censored at
 * the time of an event outlived it. The error is that of the infinitesimal jackknife. */
#include "select/maths/cox.h"
#include "select/validate/metrics.h"

typedef struct pair_counter {
    ew_risk_sets *repeats;
    uint32_t *ranks;          /* of each row's risk, from 1; equal risks share one */
    uint32_t *tree;           /* Fenwick's, of the counts of rows by rank */
    double *pairs, *agreeing; /* that each row is in */
} pair_counter;

static bool start(ew_metrics *metrics, ew_arena *arena) {
    ew_scored_rows rows = metrics->rows;
    pair_counter *own = metrics->own = ew_arena_allocate(arena, 1, sizeof *own);
    if (!own)
        return false;
    *own = (pair_counter){ew_arena_allocate(arena, rows.repeats, sizeof *own->repeats),
                          ew_arena_allocate(arena, rows.count, sizeof *own->ranks),
                          ew_arena_allocate(arena, (size_t)rows.count + 1, sizeof *own->tree),
                          metrics->weights, metrics->credits};
    bool done = own->repeats && own->ranks && own->tree;
    for (uint32_t i = 0; done && i < rows.repeats; i++)
        done = ew_risk_sets_init(&own->repeats[i], rows.truth + rows.starts[i],
                                 rows.starts[i + 1] - rows.starts[i], arena);
    return done;
}

static void rank_risks(const ew_metrics *metrics, const double *risks, uint32_t count) {
    const pair_counter *own = metrics->own;
    ew_sort_item *order = metrics->order;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (ew_sort_item){ew_sort_key64(risks[i]), i};
    ew_sort(order, order + count, count);
    for (uint32_t place = 0, rank = 0; place < count; place++) {
        rank += place == 0 || order[place].key != order[place - 1].key;
        own->ranks[order[place].index] = rank;
    }
}

static double count_up_to(const pair_counter *own, uint32_t rank) {
    uint32_t count = 0;
    for (; rank > 0; rank &= rank - 1)
        count += own->tree[rank];
    return count;
}

static void enter(const pair_counter *own, const ew_risk_sets *sets, uint32_t begin, uint32_t end) {
    for (uint32_t place = begin; place < end; place++)
        for (uint32_t rank = own->ranks[sets->order[place].index]; rank <= sets->count;
             rank += rank & -rank)
            own->tree[rank]++;
}

/* Pairs some rows with all that have entered, which came `later` than they, or earlier. */
static void pair(const pair_counter *own, const ew_risk_sets *sets, uint32_t begin, uint32_t end,
                 bool later) {
    double all = count_up_to(own, sets->count);
    for (uint32_t place = begin; place < end; place++) {
        uint32_t row = sets->order[place].index, rank = own->ranks[row];
        double lower = (count_up_to(own, rank - 1) + count_up_to(own, rank)) / 2;
        own->pairs[row] += all;
        own->agreeing[row] += later ? lower : all - lower;
    }
}

static void count_pairs(const pair_counter *own, const ew_risk_sets *sets) {
    memset(own->pairs, 0, sets->count * sizeof *own->pairs);
    memset(own->agreeing, 0, sets->count * sizeof *own->agreeing);
    for (int later = 0; later < 2; later++) {
        memset(own->tree, 0, ((size_t)sets->count + 1) * sizeof *own->tree);
        for (uint32_t i = 0; i < sets->time_count; i++) {
            ew_tied_times at = sets->times[later ? sets->time_count - 1 - i : i];
            uint32_t censored = at.begin + at.events;
            if (later)
                enter(own, sets, censored, at.end);
            pair(own, sets, at.begin, censored, later);
            enter(own, sets, at.begin, censored);
            if (!later)
                pair(own, sets, censored, at.end, false);
        }
    }
}

/* The mean over the repeats; NaN without a pair. It adds the rows' errors, times `sign`, to their
 * clusters. */
static double measure(const ew_metrics *metrics, const double *risks, double sign) {
    const pair_counter *own = metrics->own;
    double mean = 0, repeats = metrics->rows.repeats;
    for (uint32_t repeat = 0; repeat < metrics->rows.repeats; repeat++) {
        const ew_risk_sets *sets = &own->repeats[repeat];
        uint32_t first = metrics->rows.starts[repeat];
        rank_risks(metrics, risks + first, sets->count);
        count_pairs(own, sets);
        double pairs = 0, agreeing = 0; /* each is counted twice */
        for (uint32_t i = 0; i < sets->count; i++) {
            pairs += own->pairs[i];
            agreeing += own->agreeing[i];
        }
        if (pairs == 0)
            return NAN;
        double share = agreeing / pairs;
        for (uint32_t i = 0; i < sets->count; i++)
            metrics->cluster_sums[metrics->rows.clusters[first + i]] +=
                sign * 2 * (own->agreeing[i] - share * own->pairs[i]) / pairs / repeats;
        mean += share;
    }
    return mean / repeats;
}

static void score(const ew_metrics *metrics, const double *risks, ew_scores *scores) {
    memset(metrics->cluster_sums, 0, metrics->cluster_count * sizeof(double));
    double share = measure(metrics, risks, 1), events = 0;
    for (uint32_t i = 0; i < metrics->rows.starts[1]; i++)
        events += ew_is_event(metrics->rows.truth[i]);
    /* On noise the variance is at least about a twelfth over the events. */
    if (!isnan(share))
        scores->concordance = ew_metrics_share(metrics, share, 1 / (3 * events));
}

static ew_estimate lead(const ew_metrics *metrics, const double *risks, const double *rival) {
    memset(metrics->cluster_sums, 0, metrics->cluster_count * sizeof(double));
    double own = measure(metrics, risks, 1);
    return ew_metrics_mean(metrics, own - measure(metrics, rival, -1));
}

const ew_scoring ew_survival_scoring = {0.5, start, score, lead};
