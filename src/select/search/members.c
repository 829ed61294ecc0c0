#include "select/search/members.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "select/maths/logarithm.h"
#include "select/models/response.h"
#include "select/search/consensus.h"

enum { MOST_STAND_INS = 5, MOST_RUNNERS_UP = 20, MOST_JOBS = 64, MOST_MEMBERS = 256 };
static const double LEAST_CORRELATION = 0.7;

/* The strongest first; of equals, the earlier feature. */
typedef struct shortlist {
    size_t count;
    ew_stand_in best[MOST_STAND_INS];
} shortlist;

typedef struct matcher {
    const ew_scaler *scaler;
    const ew_front_point *panel;
    ew_row_list rows;
    ew_columns members; /* of length 1, or 0 for a feature of categories */
    double least;
    size_t features_a_job;
    shortlist *found; /* [job * members + member] */
} matcher;

static void offer(shortlist *list, ew_stand_in entry) {
    size_t place = list->count;
    for (; place > 0 && fabs(entry.correlation) > fabs(list->best[place - 1].correlation); place--)
        if (place < MOST_STAND_INS)
            list->best[place] = list->best[place - 1];
    if (place < MOST_STAND_INS)
        list->best[place] = entry;
    list->count = ew_min(list->count + 1, MOST_STAND_INS);
}

static void normalise(const matcher *work, const ew_kernels *kernels, size_t feature,
                      float *column) {
    memset(column, 0, work->members.width * sizeof *column);
    if (ew_feature_levels(work->scaler->table, feature))
        return;
    ew_scale_dimension(work->scaler, feature, 0, work->rows, column);
    float sum = 0;
    for (uint32_t i = 0; i < work->rows.count; i++)
        sum += column[i];
    for (uint32_t i = 0; i < work->rows.count; i++)
        column[i] -= sum / (float)work->rows.count;
    double squares = ew_dot(kernels, column, column, work->rows.count);
    float factor = squares > 1e-6 ? (float)(1 / sqrt(squares)) : 0;
    for (uint32_t i = 0; i < work->rows.count; i++)
        column[i] *= factor;
}

static bool holds(const uint32_t *ascending, size_t count, uint32_t number) {
    return bsearch(&number, ascending, count, sizeof number, ew_compare_indices) != NULL;
}

static bool match_some(void *context, size_t job, ew_workspace *workspace) {
    const matcher *work = context;
    const ew_kernels *kernels = ew_kernels_for(workspace->isa);
    size_t members = work->members.count, begin = job * work->features_a_job;
    float *column =
        ew_workspace_scratch(workspace, (work->members.width + members) * sizeof(float));
    if (!column)
        return false;
    float *correlations = column + work->members.width;
    size_t end = ew_min(begin + work->features_a_job, work->scaler->table->features);
    for (uint32_t feature = (uint32_t)begin; feature < end; feature++) {
        if (holds(work->panel->features, work->panel->size, feature))
            continue;
        normalise(work, kernels, feature, column);
        kernels->dots(column, work->members, correlations, 1);
        for (size_t i = 0; i < members; i++)
            if (fabsf(correlations[i]) >= work->least)
                offer(&work->found[job * members + i],
                      (ew_stand_in){.feature = feature,
                                    .correlation = ew_clamp(correlations[i], -1, 1),
                                    .support = NAN});
    }
    return true;
}

/* Leaves each member's stand-ins in (*found)[member]. */
static ew_status find_stand_ins(const ew_scope *scope, const ew_split *split,
                                const ew_front_point *panel, const ew_member *members, size_t count,
                                ew_arena *memory, shortlist **found, ew_error *error) {
    static const ew_job_kind match_job = {.run = match_some};
    size_t features = scope->problem->table->features, width = split->whole.rows.stride;
    size_t jobs = ew_min(MOST_JOBS, ew_divide_up(features * width, 1 << 16));
    float *values = ew_floats(memory, count * width);
    matcher work = {.scaler = &split->screen.scaler,
                    .panel = panel,
                    .rows = {split->whole.table_rows, split->whole.rows.count},
                    .members = {values, (uint32_t)count, (uint32_t)width, (uint32_t)width},
                    .features_a_job = ew_divide_up(features, jobs),
                    .found = ew_arena_allocate(memory, jobs * count, sizeof(shortlist))};
    if (!values || !work.found)
        return EW_FAIL_MEMORY(error);
    /* With few rows, some of many features reach any modest correlation by chance. */
    double by_chance =
        1 - ew_exp((float)(-(2 * ew_logarithm((double)features) + 6) / work.rows.count));
    work.least = fmax(LEAST_CORRELATION, sqrt(by_chance));
    for (size_t i = 0; i < count; i++)
        normalise(&work, &ew_plain_kernels, members[i].group, values + i * width);
    EW_TRY(ew_runtime_run(scope->runtime, &match_job, &work, jobs, error));
    for (size_t i = count; i < jobs * count; i++)
        for (size_t k = 0; k < work.found[i].count; k++)
            offer(&work.found[i % count], work.found[i].best[k]);
    *found = work.found;
    return EW_OK;
}

/* The share of the searches that chose `item` or one of the stand-ins. */
static double support_of(const ew_scope *scope, const ew_split *split, const ew_search *searches,
                         uint32_t item, const ew_stand_in *stand_ins, size_t count) {
    double votes = 0;
    for (int32_t search = 0; search < scope->options->resamples; search++) {
        const ew_subset *subset = ew_best_subset(&searches[search]);
        bool chose = false;
        for (uint32_t i = 0; i < subset->size; i++) {
            chose |= split->shortlist[subset->features[i]] == item;
            for (size_t k = 0; k < count; k++)
                chose |= split->shortlist[subset->features[i]] == stand_ins[k].feature;
        }
        votes += chose;
    }
    return scope->options->resamples ? votes / scope->options->resamples : NAN;
}

static ew_status add_stand_ins(const ew_scope *scope, const ew_split *split,
                               const ew_search *searches, const ew_front_point *panel,
                               ew_member *members, ew_arena *arena, ew_arena *memory,
                               ew_error *error) {
    size_t count = ew_min(panel->group_count, MOST_MEMBERS);
    shortlist *found;
    EW_TRY(find_stand_ins(scope, split, panel, members, count, memory, &found, error));
    for (size_t i = 0; i < count; i++) {
        ew_stand_in *stand_ins = ew_arena_allocate(arena, found[i].count, sizeof *stand_ins);
        if (!stand_ins)
            return EW_FAIL_MEMORY(error);
        for (size_t k = 0; k < found[i].count; k++) {
            stand_ins[k] = found[i].best[k];
            stand_ins[k].support =
                support_of(scope, split, searches, stand_ins[k].feature, NULL, 0);
        }
        members[i].stand_ins = stand_ins;
        members[i].stand_in_count = found[i].count;
        members[i].support_with_stand_ins =
            support_of(scope, split, searches, members[i].group, stand_ins, found[i].count);
    }
    return EW_OK;
}

static bool is_confirmed(const ew_problem *problem, const ew_selection *selection, uint32_t item) {
    ew_feature_list own = ew_item_features(problem, &item);
    bool confirmed = false;
    for (const uint32_t *feature = own.features; feature < own.features + own.count; feature++) {
        for (size_t i = 0; i < selection->confirmed_count; i++)
            confirmed |= selection->confirmed[i] == *feature;
        for (size_t i = 0; i < selection->pair_count; i++)
            confirmed |= holds(selection->pairs[i].features, 2, *feature);
    }
    return confirmed;
}

/* Returns the members, which the runners-up follow; NULL without memory. */
static ew_member *list_members(const ew_scope *scope, const ew_split *split,
                               const ew_search *searches, ew_arena *arena, ew_arena *memory,
                               ew_selection *selection) {
    const ew_front_point *panel = selection->selected;
    size_t candidates = split->task.space.candidates, voters = (size_t)scope->options->resamples;
    uint32_t *votes = ew_arena_allocate(memory, 2 * candidates, sizeof *votes);
    float *merits = ew_floats(memory, candidates);
    ew_member *members =
        ew_arena_allocate(arena, panel->group_count + MOST_RUNNERS_UP, sizeof *members);
    if (!votes || !merits || !members)
        return NULL;
    uint32_t *order = votes + candidates;
    ew_count_votes(searches, voters, votes);
    for (size_t i = 0; i < candidates; i++)
        merits[i] = (float)votes[i];
    if (!ew_rank_by_merit(merits, candidates, candidates, order))
        return NULL;
    ew_member *next = members, *runners_up = members + panel->group_count;
    for (size_t i = 0; i < candidates; i++) {
        double support = voters ? votes[order[i]] / (double)voters : NAN;
        ew_member member = {
            .group = split->shortlist[order[i]],
            .support = support,
            .support_with_stand_ins = support,
            .stand_in_count = 0,
            .stand_ins = NULL,
            .confirmed = is_confirmed(scope->problem, selection, split->shortlist[order[i]])};
        if (holds(panel->groups, panel->group_count, member.group))
            *next++ = member;
        else if (support > 0 && selection->runner_up_count < MOST_RUNNERS_UP)
            runners_up[selection->runner_up_count++] = member;
    }
    selection->members = members;
    selection->runners_up = runners_up;
    return members;
}

ew_status ew_describe_members(const ew_scope *scope, const ew_split *split,
                              const ew_search *searches, ew_arena *arena, ew_selection *selection,
                              ew_error *error) {
    ew_arena memory = {0};
    ew_member *members = list_members(scope, split, searches, arena, &memory, selection);
    ew_status status = members ? EW_OK : EW_FAIL_MEMORY(error);
    if (members && !scope->problem->feature_groups.count)
        status = add_stand_ins(scope, split, searches, selection->selected, members, arena, &memory,
                               error);
    ew_arena_free(&memory);
    return status;
}
