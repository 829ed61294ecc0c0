#include "select/maths/cox.h"

#include "select/maths/logarithm.h"

enum { MOST_STEPS = 30 };
static const double MOST_SCORE = 200;

bool ew_risk_sets_init(ew_risk_sets *sets, const double *outcomes, uint32_t count,
                       ew_arena *arena) {
    *sets =
        (ew_risk_sets){.count = count,
                       .outcomes = outcomes,
                       .order = ew_arena_allocate(arena, 2 * (size_t)count, sizeof(ew_sort_item)),
                       .times = ew_arena_allocate(arena, count, sizeof(ew_tied_times)),
                       .sums = ew_arena_allocate(arena, count, sizeof(double))};
    if (!sets->order || !sets->times || !sets->sums)
        return false;
    /* The keys of times share their top bit, so there is room for the censoring below them. */
    for (uint32_t i = 0; i < count; i++)
        sets->order[i] =
            (ew_sort_item){ew_sort_key64(fabs(outcomes[i])) << 1 | !ew_is_event(outcomes[i]), i};
    ew_sort(sets->order, sets->order + count, count);
    for (uint32_t place = 0; place < count; place++) {
        uint64_t key = sets->order[place].key;
        if (place == 0 || key >> 1 != sets->order[place - 1].key >> 1)
            sets->times[sets->time_count++].begin = place;
        sets->times[sets->time_count - 1].events += !(key & 1);
        sets->times[sets->time_count - 1].end = place + 1;
    }
    return true;
}

void ew_cox_slopes(const ew_risk_sets *sets, float *hazards) {
    const ew_sort_item *order = sets->order;
    double at_risk = 1e-300, cumulative = 0;
    for (uint32_t time = sets->time_count; time-- > 0; sets->sums[time] = at_risk)
        for (uint32_t place = sets->times[time].begin; place < sets->times[time].end; place++)
            at_risk += hazards[order[place].index];
    for (uint32_t time = 0; time < sets->time_count; time++) {
        ew_tied_times own = sets->times[time];
        double failing = 0, spared = 0;
        for (uint32_t k = 0; k < own.events; k++)
            failing += hazards[order[own.begin + k].index];
        for (uint32_t k = 0; k < own.events; k++) {
            double gone = (double)k / own.events, step = 1 / (sets->sums[time] - gone * failing);
            cumulative += step;
            spared += gone * step;
        }
        for (uint32_t place = own.begin; place < own.end; place++) {
            float *hazard = &hazards[order[place].index];
            *hazard = (float)(place < own.begin + own.events ? *hazard * (cumulative - spared) - 1
                                                             : *hazard * cumulative);
        }
    }
}

bool ew_martingale_residuals(const double *outcomes, uint32_t count, float *residuals) {
    ew_arena memory = {0};
    ew_risk_sets sets;
    bool done = ew_risk_sets_init(&sets, outcomes, count, &memory);
    for (uint32_t i = 0; i < count; i++)
        residuals[i] = 1;
    if (done)
        ew_cox_slopes(&sets, residuals);
    for (uint32_t i = 0; i < count; i++)
        residuals[i] = -residuals[i];
    ew_arena_free(&memory);
    return done;
}

static double hazard_of(double score) {
    return ew_exponential(fmax(-MOST_SCORE, fmin(MOST_SCORE, score)));
}

void ew_cox_losses(const ew_risk_sets *sets, const double *scores, float *losses) {
    double at_risk = 0;
    for (uint32_t time = sets->time_count; time-- > 0;) {
        ew_tied_times own = sets->times[time];
        for (uint32_t place = own.begin; place < own.end; place++)
            at_risk += hazard_of(scores[sets->order[place].index]);
        for (uint32_t place = own.begin; place < own.end; place++) {
            uint32_t row = sets->order[place].index;
            losses[row] =
                place < own.begin + own.events ? (float)(ew_logarithm(at_risk) - scores[row]) : 0;
        }
    }
}

/* Sums of the hazard, and of it times the value and its square. */
typedef struct moments {
    double of[3];
} moments;

static void add_row(moments *sums, double hazard, double value) {
    sums->of[0] += hazard;
    sums->of[1] += hazard * value;
    sums->of[2] += hazard * value * value;
}

/* Returns the slope of the log likelihood. */
static double differentiate(const ew_risk_sets *sets, const double *values, double coefficient,
                            double *information) {
    moments at_risk = {{0}};
    double slope = 0;
    *information = 1e-12;
    for (uint32_t time = sets->time_count; time-- > 0;) {
        ew_tied_times own = sets->times[time];
        moments failing = {{0}};
        for (uint32_t place = own.begin; place < own.end; place++) {
            double value = values[sets->order[place].index],
                   hazard = hazard_of(coefficient * value);
            add_row(&at_risk, hazard, value);
            if (place < own.begin + own.events) {
                add_row(&failing, hazard, value);
                slope += value;
            }
        }
        for (uint32_t k = 0; k < own.events; k++) {
            double gone = (double)k / own.events, total = at_risk.of[0] - gone * failing.of[0];
            double mean = (at_risk.of[1] - gone * failing.of[1]) / total;
            slope -= mean;
            *information += fmax(0, (at_risk.of[2] - gone * failing.of[2]) / total - mean * mean);
        }
    }
    return slope;
}

/* Newton's steps, held within a bracket of the root. */
double ew_cox_coefficient(const ew_risk_sets *sets, const double *values, double *variance) {
    double coefficient = 0, low = -20, high = 20, information = 1;
    for (int step = 0; step < MOST_STEPS; step++) {
        double slope = differentiate(sets, values, coefficient, &information);
        double next = coefficient + slope / information;
        if (fabs(next - coefficient) < 1e-9)
            break;
        *(slope > 0 ? &low : &high) = coefficient;
        coefficient = next > low && next < high ? next : (low + high) / 2;
    }
    *variance = 1 / information;
    return coefficient;
}
