/* Kaplan-Meier curves of the rows of low and of high risk. */
#include "select/explain/explain.h"

static bool draw_curve(const ew_risk_sets *sets, const double *sides, double side, ew_arena *arena,
                       ew_survival_curve *curve) {
    ew_survival_step *steps = ew_arena_allocate(arena, sets->time_count, sizeof *steps);
    *curve = (ew_survival_curve){.median = NAN, .steps = steps};
    for (uint32_t i = 0; i < sets->count; i++)
        curve->rows += sides[i] == side;
    size_t at_risk = curve->rows;
    double survival = 1;
    for (const ew_tied_times *at = sets->times; steps && at_risk > 0; at++) {
        size_t events = 0, leaving = 0;
        for (uint32_t place = at->begin; place < at->end; place++) {
            leaving += sides[sets->order[place].index] == side;
            events = place < at->begin + at->events ? leaving : events;
        }
        double time = fabs(sets->outcomes[sets->order[at->begin].index]);
        survival *= 1 - (double)events / (double)at_risk;
        if (leaving)
            steps[curve->step_count++] = (ew_survival_step){time, survival, at_risk};
        if (isnan(curve->median) && survival <= 0.5 + 1e-12)
            curve->median = time;
        curve->events += events;
        at_risk -= leaving;
    }
    return steps != NULL;
}

bool ew_find_risk_groups(const ew_metrics *metrics, const double *risks, ew_arena *arena,
                         const ew_risk_groups **found) {
    if (metrics->rows.scoring != ew_survival_target.scoring)
        return true;
    uint32_t count = metrics->rows.starts[1];
    ew_sort_item *order = metrics->order;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (ew_sort_item){ew_sort_key64(risks[i]), i};
    ew_sort(order, order + count, count);
    double cut = risks[order[(count - 1) / 2].index], *sides = metrics->credits;
    if (cut == risks[order[count - 1].index])
        return true;
    for (uint32_t i = 0; i < count; i++)
        sides[i] = risks[i] > cut;
    ew_arena memory = {0};
    ew_risk_sets sets;
    ew_risk_groups *groups = ew_arena_allocate(arena, 1, sizeof *groups);
    bool done = groups && ew_risk_sets_init(&sets, metrics->rows.truth, count, &memory) &&
                draw_curve(&sets, sides, 0, arena, &groups->low) &&
                draw_curve(&sets, sides, 1, arena, &groups->high);
    if (done) {
        ew_measure effect;
        effect.value = ew_cox_coefficient(&sets, sides, &effect.variance);
        /* At worst, a cluster is worth one row. */
        effect.variance *= fmax(1, (double)count / metrics->cluster_count);
        groups->cut = cut;
        groups->hazard_ratio = groups->low.events && groups->high.events
                                   ? ew_effect_estimate(&ew_survival_target, effect)
                                   : EW_NO_ESTIMATE;
        *found = groups;
    }
    ew_arena_free(&memory);
    return done;
}
