/* Decides when a move is worth making. */

#include "balance/balancer.h"
#include "balance/numbers.h"
#include "base/memory.h"

/* A worker without items cannot be timed, so now and then it gets a few. */

/* Trials take this part of the time at first, and less as they keep failing. */
static const double FIRST_SHARE = 0.04, LAST_SHARE = 0.01;
/* In iterations. However dreadful a worker looked, that may have been a single stall, so the first
 * gap is bounded; the bound grows with each failure. */
static const double LEAST_GAP = 24, FIRST_LONGEST_GAP = 50, LONGEST_REST = 200;
static const double FAILURE_FADE = 0.95;

static size_t blocks_to_try(const ew_balancer *balancer, size_t worker) {
    size_t most = balancer->axis.blocks / (8 * balancer->workers);
    return ew_max(ew_min(balancer->excluded[worker].blocks / 4, most), 1);
}

static bool is_candidate(const ew_balancer *balancer, size_t worker) {
    return !ew_balance_model_is_busy(&balancer->model, worker) && balancer->bounds[worker].most > 0;
}

/* Of a worker that was never timed, no loss is expected. */
static double loss_of(const ew_balancer *balancer, size_t worker, double longest, double cost) {
    if (!balancer->model.histories[worker].count)
        return 0;
    double work = (double)blocks_to_try(balancer, worker) * balancer->axis.block_width;
    double seconds = ew_line_seconds(balancer->model.lines[worker], work);
    double joules = balancer->objective.powers[worker].busy * seconds;
    return greater(seconds / longest - 1, 0) + balancer->objective.joule_price * joules / cost;
}

static bool is_due(const ew_balancer *balancer, size_t worker) {
    const ew_timing_history *history = &balancer->model.histories[worker];
    const ew_retry *own = &balancer->excluded[worker];
    double gap = own->loss / greater(FIRST_SHARE / (1 + own->failures), LAST_SHARE);
    double longest_gap = FIRST_LONGEST_GAP * rough_exp(own->failures);
    return !history->count || (balancer->model.iterations >= balancer->next_trial &&
                               history->idle >= within(gap, LEAST_GAP, longest_gap));
}

/* Tries all that cost no more than the loss that is due anyway: the longest idle first, as far as
 * the items go. */
static void reserve(ew_balancer *balancer, double loss, bool only_untimed) {
    ew_balance_model *model = &balancer->model;
    size_t count = 0, spare = balancer->axis.blocks;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        const ew_timing_history *history = &model->histories[worker];
        balancer->trial_bounds[worker] = balancer->bounds[worker];
        if (is_candidate(balancer, worker) && balancer->excluded[worker].loss <= loss &&
            !(only_untimed && history->count))
            model->sorted[count++] =
                (ew_sort_item){ew_sort_key((float)-history->idle), (uint32_t)worker};
    }
    ew_sort(model->sorted, model->sorted + count, count);
    for (size_t i = 0; i < count && spare > 0; i++) {
        size_t worker = model->sorted[i].index;
        spare -= balancer->trial_bounds[worker].least = blocks_to_try(balancer, worker);
        balancer->excluded[worker].failures += !only_untimed;
    }
}

/* Whether it is time to try workers that are left out. If so, `trial_bounds` reserves a few items
 * for them. An iteration now takes `longest` and has that `cost`. */
static bool plan_trial(ew_balancer *balancer, double longest, double cost) {
    double loss = -1;
    bool untimed = false;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        ew_retry *own = &balancer->excluded[worker];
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

/* A move is made once staying has lost this much of an iteration, a little at a time or at once. */
static const double MOST_REGRET = 0.02, LEAST_GAIN = 0.003;
/* Below this gain the model sees no way out; that is borne for so many iterations at first. */
static const double STUCK_GAIN = 0.05, FIRST_PATIENCE = 20;
static const double LOPSIDED = 0.2; /* the part of the busy workers' time that they wait */
/* Only the gain that is left after so many deviations of the fitted times counts. */
static const double DOUBT = 0.8;
/* Noise can be told from a wrong model only on ranges that repeat, so a long run of moves pauses
 * unless there is much to gain. */
static const double MOVES_BEFORE_PAUSE = 3, GAIN_A_MOVE = 0.1;
static const double LETDOWN_WEIGHT = 0.3, LETDOWN_FADE = 0.9, MOST_LETDOWN = 0.5;
static const double SLACK_A_LETDOWN = 0.035, SLACK_A_NOISE = 0.1, MOST_SLACK_A_GAIN = 0.4;
static const double DAMPING_A_LETDOWN = 0.7, MOST_DAMPING = 0.4;

static ew_split_task task_of(const ew_balancer *balancer) {
    return (ew_split_task){&balancer->axis, &balancer->model.curve, balancer->workers,
                           balancer->model.lines, balancer->bounds};
}

/* Leaves each worker's time in `seconds`. */
static double longest_of(ew_balancer *balancer, const size_t *cuts) {
    ew_split_task task = task_of(balancer);
    return ew_split_seconds(&task, cuts, balancer->seconds);
}

static double cost_of(ew_balancer *balancer, const size_t *cuts) {
    double longest = longest_of(balancer, cuts);
    return ew_energy_objective_cost(&balancer->objective, balancer->workers, balancer->seconds,
                                    longest);
}

/* Proposes the cheapest split and returns its cost. `task` is left as what gives that split. */
static double propose(ew_balancer *balancer, ew_split_task *task) {
    size_t size = (balancer->workers + 1) * sizeof *balancer->proposal;
    ew_split_find(task, 0, balancer->cuts, balancer->proposal);
    double longest = longest_of(balancer, balancer->proposal);
    if (!ew_energy_objective_set_prices(&balancer->objective, balancer->workers, balancer->seconds,
                                        longest))
        return 1;
    memcpy(balancer->fastest, balancer->proposal, size);
    ew_energy_objective_bias(&balancer->objective, task, balancer->fastest, longest,
                             balancer->biased_lines);
    task->lines = balancer->biased_lines;
    ew_split_find(task, 0, balancer->cuts, balancer->proposal);
    double cost = cost_of(balancer, balancer->proposal);
    if (cost < 1)
        return cost;
    task->lines = balancer->model.lines;
    memcpy(balancer->proposal, balancer->fastest, size);
    return 1;
}

/* What the present cuts cost at least. The longest of many noisy estimates is too long. */
static double sure_cost(ew_balancer *balancer) {
    const ew_balance_model *model = &balancer->model;
    double deviations = DOUBT * sqrt(2 * rough_log((double)balancer->workers + 4)), longest = 0;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        double fit_variance = deviations * sqrt(model->histories[worker].fit_variance);
        balancer->seconds[worker] = ew_balance_model_seconds(model, worker);
        longest = greater(longest, balancer->seconds[worker] / (1 + fit_variance));
    }
    return ew_energy_objective_cost(&balancer->objective, balancer->workers, balancer->seconds,
                                    longest);
}

static bool is_worth_moving(ew_balancer *balancer, double cost) {
    const ew_balance_model *model = &balancer->model;
    double gain = sure_cost(balancer) / cost - 1;
    if (!(gain > LEAST_GAIN)) {
        balancer->regret = greater(balancer->regret / 2 - 1e-6, 0);
        return false;
    }
    if (gain < GAIN_A_MOVE * (model->since_repeat - MOVES_BEFORE_PAUSE))
        return false;
    double price = 0;
    if (balancer->move_seconds > 0) {
        size_t moved =
            ew_split_moved(&balancer->axis, balancer->workers, balancer->cuts, balancer->proposal);
        price = balancer->move_seconds * (double)moved /
                (model->scale * longest_of(balancer, balancer->proposal));
    }
    balancer->regret += gain;
    return balancer->regret > MOST_REGRET + price;
}

/* A worker that was never timed is taken to be like the slowest that was. */
static void guess_untimed(ew_balance_model *model) {
    double slowest = 0;
    for (size_t worker = 0; worker < model->workers; worker++)
        if (model->histories[worker].count)
            slowest = greater(slowest, ew_line_seconds(model->lines[worker], 1));
    for (size_t worker = 0; worker < model->workers; worker++)
        if (!model->histories[worker].count)
            model->lines[worker] = (ew_line){0, slowest};
}

/* Compares what the latest move gave with what it promised. */
static void assess_move(ew_balancer *balancer) {
    if (balancer->promised > 0) {
        double missed = longest_of(balancer, balancer->cuts) / balancer->promised - 1;
        balancer->shortfall +=
            LETDOWN_WEIGHT * (within(missed, 0, MOST_LETDOWN) - balancer->shortfall);
    } else {
        balancer->shortfall = balancer->shortfall > 1e-6 ? LETDOWN_FADE * balancer->shortfall : 0;
    }
    balancer->promised = 0;
}

/* Makes a worker look slower the more it is to grow, as a line is a guess far from where it was
 * timed. */
static void damp_growth(ew_balancer *balancer, ew_split_task *task, double damping) {
    longest_of(balancer, balancer->proposal);
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        double now = ew_balance_model_seconds(&balancer->model, worker),
               then = balancer->seconds[worker];
        double slower = now > 0 && then > now ? rough_exp(damping * rough_log(then / now)) : 1;
        ew_line line = task->lines[worker];
        balancer->biased_lines[worker] = (ew_line){line.latency, slower * line.per_work};
    }
    task->lines = balancer->biased_lines;
}

/* The best split of many workers shifts every range onto items that its worker never had. Where
 * that keeps disappointing, a slightly slower split is better, as it only relieves the slowest. */
static void temper_proposal(ew_balancer *balancer, ew_split_task *task, double gain) {
    double slack = SLACK_A_LETDOWN * balancer->shortfall * sqrt((double)balancer->workers);
    slack = lesser(slack + SLACK_A_NOISE * balancer->model.noise, MOST_SLACK_A_GAIN * gain);
    double damping = lesser(DAMPING_A_LETDOWN * balancer->shortfall, MOST_DAMPING);
    if (slack > LEAST_GAIN || damping > 0.01) {
        damp_growth(balancer, task, damping);
        ew_split_find(task, slack, balancer->cuts, balancer->proposal);
    }
    balancer->promised = longest_of(balancer, balancer->proposal);
}

/* Whether the times alone say that the slowest worker could shed items, and the others take many.
 */
static bool is_lopsided(ew_balancer *balancer) {
    double longest = longest_of(balancer, balancer->cuts), spare = 0, busy = 0;
    bool sheds = false;
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        size_t blocks = balancer->cuts[worker + 1] - balancer->cuts[worker];
        ew_block_bounds bounds = balancer->bounds[worker];
        sheds |= balancer->seconds[worker] == longest && blocks > bounds.least + 1;
        busy += blocks > 0;
        if (blocks > 0 && (bounds.most == balancer->axis.blocks || 2 * blocks <= bounds.most))
            spare += greater(1 - balancer->seconds[worker] / longest * (1 + 2 / (double)blocks), 0);
    }
    return sheds && spare > LOPSIDED * busy && balancer->objective.joule_price == 0;
}

/* The last resort against a wrong model, as after a run of faulty times, is to start anew.
 * Returns whether it did. */
static bool break_deadlock(ew_balancer *balancer, bool stuck) {
    ew_balance_model_discount_slack(&balancer->model, stuck);
    balancer->deadlock = is_lopsided(balancer) ? balancer->deadlock + stuck : 0;
    if (balancer->deadlock <= FIRST_PATIENCE + balancer->patience)
        return false;
    balancer->patience = 3 * balancer->deadlock;
    balancer->deadlock = 0;
    ew_balance_model_forget(&balancer->model);
    return true;
}

bool ew_balancer_decide(ew_balancer *balancer) {
    ew_split_task task = task_of(balancer);
    guess_untimed(&balancer->model);
    assess_move(balancer);
    double cost = propose(balancer, &task);
    double gain = cost_of(balancer, balancer->cuts) / cost - 1;
    if (break_deadlock(balancer, gain < STUCK_GAIN))
        return false;
    if (is_worth_moving(balancer, cost)) {
        temper_proposal(balancer, &task, gain);
    } else if (plan_trial(balancer, longest_of(balancer, balancer->cuts), cost)) {
        task.bounds = balancer->trial_bounds;
        ew_split_find(&task, 0, balancer->cuts, balancer->proposal);
    } else {
        return false;
    }
    balancer->regret = 0;
    return true;
}
