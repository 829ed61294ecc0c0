/* A worker without items cannot be timed, so now and then it gets a few. */
#include "balance/balancer.h"
#include "balance/numbers.h"
#include "base/memory.h"

/* Trials take this part of the time at first, and less as they keep failing. */
static const double FIRST_SHARE = 0.04, LAST_SHARE = 0.01;
/* In iterations. However dreadful a worker looked, that may have been a single stall, so the first
 * gap is bounded; the bound grows with each failure. */
static const double LEAST_GAP = 24, FIRST_LONGEST_GAP = 50, LONGEST_REST = 200;
static const double FAILURE_FADE = 0.95;

static size_t blocks_to_try(const ew_balancer *balancer, size_t worker) {
    size_t most = balancer->axis.blocks / (8 * balancer->workers);
    return ew_max(ew_min(balancer->candidacies[worker].blocks / 4, most), 1);
}

static bool is_candidate(const ew_balancer *balancer, size_t worker) {
    return !ew_model_is_busy(&balancer->model, worker) && balancer->bounds[worker].most > 0;
}

/* Of a worker that was never timed, no loss is expected. */
static double loss_of(const ew_balancer *balancer, size_t worker, double longest, double cost) {
    if (!balancer->model.histories[worker].count)
        return 0;
    double work = (double)blocks_to_try(balancer, worker) * balancer->axis.block_width;
    double seconds = ew_line_seconds(balancer->model.lines[worker], work);
    double joules = balancer->thrift.powers[worker].busy * seconds;
    return greater(seconds / longest - 1, 0) + balancer->thrift.joule_price * joules / cost;
}

static bool is_due(const ew_balancer *balancer, size_t worker) {
    const ew_history *history = &balancer->model.histories[worker];
    const ew_candidacy *own = &balancer->candidacies[worker];
    double gap = own->loss / greater(FIRST_SHARE / (1 + own->failures), LAST_SHARE);
    double longest_gap = FIRST_LONGEST_GAP * rough_exp(own->failures);
    return !history->count || (balancer->model.iterations >= balancer->next_trial &&
                               history->idle >= within(gap, LEAST_GAP, longest_gap));
}

/* Tries all that cost no more than the loss that is due anyway: the longest idle first, as far as
 * the items go. */
static void reserve(ew_balancer *balancer, double loss, bool only_untimed) {
    ew_model *model = &balancer->model;
    size_t count = 0, spare = balancer->axis.blocks;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        const ew_history *history = &model->histories[worker];
        balancer->trial_bounds[worker] = balancer->bounds[worker];
        if (is_candidate(balancer, worker) && balancer->candidacies[worker].loss <= loss &&
            !(only_untimed && history->count))
            model->sorted[count++] =
                (ew_sort_item){ew_sort_key((float)-history->idle), (uint32_t)worker};
    }
    ew_sort(model->sorted, model->sorted + count, count);
    for (size_t i = 0; i < count && spare > 0; i++) {
        size_t worker = model->sorted[i].index;
        spare -= balancer->trial_bounds[worker].least = blocks_to_try(balancer, worker);
        balancer->candidacies[worker].failures += !only_untimed;
    }
}

bool ew_balancer_plan_trial(ew_balancer *balancer, double longest, double cost) {
    double loss = -1;
    bool untimed = false;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        ew_candidacy *own = &balancer->candidacies[worker];
        if (!is_candidate(balancer, worker)) {
            own->failures = own->failures > 0.01 ? FAILURE_FADE * own->failures : 0;
            continue;
        }
        own->loss = loss_of(balancer, worker, longest, cost);
        untimed |= !balancer->model.histories[worker].count;
        if (is_due(balancer, worker))
            loss = greater(loss, own->loss);
    }
    if (loss < 0)
        return false;
    reserve(balancer, loss, untimed);
    balancer->next_trial =
        balancer->model.iterations + (uint64_t)within(loss / FIRST_SHARE, LEAST_GAP, LONGEST_REST);
    return true;
}
