#include "select/screen/shortlist.h"

#include "base/error.h"
#include "select/fitness/fitness.h"
#include "select/maths/matrix.h"
#include "select/screen/elimination.h"
#include "select/screen/interactions.h"
#include "select/screen/tuning.h"

/* An item stands at the least of its ranks times these. The last is the univariate screen's. */
static const float HANDICAPS[EW_WAYS + 1] = {1, 2, 4};

typedef struct ranker {
    const ew_scope *scope;
    ew_split *splits;
    uint32_t **ranks; /* [split * EW_WAYS + way]; all 0 if the way does not apply */
} ranker;

static bool tune_one(void *context, size_t job, ew_workspace *workspace) {
    (void)workspace;
    const ranker *all = context;
    const ew_split *split = &all->splits[job];
    bool has_pair = split->pairs.count && split->pairs.pairs->z > split->pairs.bound;
    double error;
    return ew_tune_search(all->scope, &all->splits[job], &error) &&
           (!all->scope->problem->tries_neighbours || (split->confounded && !has_pair) ||
            ew_try_neighbours(all->scope, &all->splits[job], error));
}

static bool rank_one(void *context, size_t job, ew_workspace *workspace) {
    (void)workspace;
    const ranker *all = context;
    const ew_problem *problem = all->scope->problem;
    const ew_split *split = &all->splits[job / EW_WAYS];
    ew_elimination_way way = EW_WAYS - 1 - job % EW_WAYS; /* the slower first */
    bool applies =
        way == EW_BY_RIDGE ? ew_has_few_classes(problem) : problem->fitness_type->by_neighbours;
    return !applies || ew_eliminate(all->scope, split, way,
                                    (ew_feature_list){split->screen.ranking, split->candidates},
                                    all->ranks[job - job % EW_WAYS + way]);
}

static bool fuse(ew_split *split, uint32_t kept, uint32_t *const *ranks, ew_arena *scratch) {
    float *merits = ew_floats(scratch, split->candidates);
    for (uint32_t i = kept; merits && i < split->candidates; i++) {
        float place = HANDICAPS[EW_WAYS] * (float)(i + 1 - kept);
        for (int way = 0; way < EW_WAYS; way++)
            if (ranks[way][i])
                place = fminf(place, HANDICAPS[way] * (float)(ranks[way][i] - kept));
        merits[i] = -place;
    }
    return merits && ew_order_candidates(split, merits);
}

/* About what a job holds: the candidates' columns, and a float for each two rows. */
static size_t job_bytes(const ew_scope *scope, const ew_split *split) {
    size_t rows = ew_min(split->references.count, scope->options->sample) + EW_TILE;
    size_t near = ew_min(rows, ew_neighbour_rows(scope->options)), floats = near * near;
    for (uint32_t i = 0; i < split->candidates; i++)
        floats += rows * ew_item_dimensions(scope->problem, split->screen.ranking[i]);
    return floats * sizeof(float);
}

static ew_status rank_all(ranker *all, size_t count, ew_arena *scratch, ew_error *error) {
    static const ew_job_kind rank_job = {.run = rank_one};
    if (!(all->ranks = ew_arena_allocate(scratch, count * EW_WAYS, sizeof(uint32_t *))))
        return EW_FAIL_MEMORY(error);
    for (size_t job = 0; job < count * EW_WAYS; job++) {
        all->ranks[job] =
            ew_arena_allocate(scratch, all->splits[job / EW_WAYS].candidates, sizeof(uint32_t));
        if (!all->ranks[job])
            return EW_FAIL_MEMORY(error);
    }
    EW_TRY(ew_scope_run(all->scope, &rank_job, all, count * EW_WAYS,
                        job_bytes(all->scope, all->splits), error));
    for (size_t i = 0; i < count; i++)
        if (!fuse(&all->splits[i], (uint32_t)all->scope->options->keep_count,
                  all->ranks + i * EW_WAYS, scratch))
            return EW_FAIL_MEMORY(error);
    return EW_OK;
}

ew_status ew_make_shortlists(const ew_scope *scope, ew_split *splits, size_t count,
                             ew_error *error) {
    static const ew_job_kind tune_job = {.run = tune_one};
    ranker all = {scope, splits, NULL};
    if (!ew_makes_shortlists(scope) || count == 0)
        return EW_OK;
    if (scope->problem->fitness_type->tuned)
        return ew_scope_run(scope, &tune_job, &all, count, job_bytes(scope, splits), error);
    ew_arena scratch = {0};
    ew_status status = rank_all(&all, count, &scratch, error);
    ew_arena_free(&scratch);
    return status;
}
