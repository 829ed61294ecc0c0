#include "runtime/backends/mpi/scheduler.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

/* The latency follows each step's least, and drifts back while no chunk leaves rank 0. */
static const double USUAL_LATENCY = 300e-6, LATENCY_WEIGHT = 0.1;
/* A share goes out in halves while it is this many latencies long. */
static const double LATENCIES_A_CHUNK = 30;
/* A smaller gain from moving tasks may be the speeds' noise. */
static const double LEAST_GAIN = 0.02;
/* A node may have been wasteful only for a while, so all work again now and then. */
static const double REST_SECONDS = 120, TRIAL_SECONDS = 3;
enum { HALVINGS = 40 };

bool ew_rank_scheduler_init(ew_rank_scheduler *scheduler, int ranks) {
    *scheduler = (ew_rank_scheduler){.count = ranks,
                                     .peers = ew_allocate((size_t)ranks, sizeof(ew_rank_info)),
                                     .workers = ew_allocate((size_t)ranks, sizeof(ew_worker_state)),
                                     .lines = ew_allocate((size_t)ranks, sizeof(ew_line)),
                                     .nodes = ew_allocate((size_t)ranks, sizeof(ew_planned_node)),
                                     .latency = USUAL_LATENCY};
    return scheduler->peers && scheduler->workers && scheduler->lines && scheduler->nodes;
}

void ew_rank_scheduler_free(ew_rank_scheduler *scheduler) {
    free(scheduler->peers);
    free(scheduler->workers);
    free(scheduler->lines);
    free(scheduler->nodes);
}

/* The seconds of an item on one thread, over the ranks that were timed; 1 if none was. */
static double usual_seconds(const ew_rank_scheduler *scheduler, int kind) {
    double threads = 0, speed = 0;
    for (const ew_rank_info *peer = scheduler->peers; peer < scheduler->peers + scheduler->count;
         peer++) {
        if (ew_throughput_is_known(&peer->measured[kind])) {
            threads += peer->threads;
            speed += 1 / peer->measured[kind].per_item;
        }
    }
    return speed > 0 ? threads / speed : 1;
}

/* A rank that was never timed goes by its threads. */
static void estimate(ew_rank_scheduler *scheduler, const ew_task_batch *batch, int kind) {
    double usual = usual_seconds(scheduler, kind), items = fmax(1, batch->generations);
    for (int rank = 0; rank < scheduler->count; rank++) {
        const ew_rank_info *peer = &scheduler->peers[rank];
        const ew_throughput_model *measured = &peer->measured[kind];
        ew_worker_state *worker = &scheduler->workers[rank];
        double seconds =
            ew_throughput_is_known(measured) ? measured->per_item : usual / peer->threads;
        worker->throughput.latency = rank > 0 ? scheduler->latency : 0;
        worker->throughput.per_item = items * seconds;
        worker->throughput.most_items = worker->threads = 1;
        worker->due =
            peer->sent_at + ew_throughput_seconds(&worker->throughput, (double)worker->items);
    }
}

/* Sorts the tasks by their ranks. */
static void list_placed_tasks(ew_rank_scheduler *scheduler) {
    const ew_task_batch *batch = scheduler->batch;
    ew_rank_info *peers = scheduler->peers;
    for (uint32_t task = 0; task < batch->count; task++)
        if (batch->ranks[task] != EW_NO_RANK)
            peers[batch->ranks[task]].count++;
    for (int rank = 0; rank < scheduler->count; rank++)
        peers[rank].first = scheduler->next += peers[rank].count;
    for (uint32_t task = batch->count; task-- > 0;)
        if (batch->ranks[task] != EW_NO_RANK)
            scheduler->order[--peers[batch->ranks[task]].first] = task;
}

bool ew_rank_scheduler_begin(ew_rank_scheduler *scheduler, const ew_task_batch *batch, int kind) {
    scheduler->batch = batch;
    scheduler->kind = kind;
    scheduler->next = 0;
    scheduler->least_latency = INFINITY;
    for (int rank = 0; rank < scheduler->count; rank++) {
        ew_worker_state *worker = &scheduler->workers[rank];
        *worker = (ew_worker_state){.able = !worker->resting, .resting = worker->resting};
        scheduler->peers[rank].count = scheduler->peers[rank].chunk.count = 0;
    }
    estimate(scheduler, batch, kind);
    if (!(scheduler->order = ew_allocate(batch->count, sizeof *scheduler->order)))
        return false;
    for (uint32_t task = 0; task < batch->count; task++)
        scheduler->order[task] = task;
    if (batch->ranks)
        list_placed_tasks(scheduler);
    return true;
}

/* The tasks that keep all of a rank's threads busy. */
static double grain_of(const ew_rank_scheduler *scheduler, int rank) {
    uint32_t breadth = scheduler->batch->breadth;
    return breadth ? (double)ew_divide_up(scheduler->peers[rank].threads, breadth) : 1;
}

/* A rank that would hold the rest up gets no more in this batch, which raises their shares. */
static uint32_t size_chunk(ew_rank_scheduler *scheduler, int rank, double now) {
    ew_worker_state *worker = &scheduler->workers[rank];
    double left = scheduler->batch->count - scheduler->next, grain = grain_of(scheduler, rank);
    if (!worker->able || left == 0)
        return 0;
    ew_worker_group group = {scheduler->workers, (size_t)scheduler->count, false, scheduler->lines};
    double share = ew_fair_share(&group, (size_t)rank, left, now);
    worker->able = share > 0;
    if (scheduler->batch->singly)
        share = fmin(share, grain);
    else if (share > grain &&
             share * worker->throughput.per_item > LATENCIES_A_CHUNK * scheduler->latency)
        share = grain * fmax(1, floor(share / 2 / grain));
    return (uint32_t)fmin(left, share);
}

ew_task_chunk ew_rank_scheduler_take(ew_rank_scheduler *scheduler, int rank, double now) {
    ew_rank_info *peer = &scheduler->peers[rank];
    ew_worker_state *worker = &scheduler->workers[rank];
    if (!scheduler->batch->ranks) {
        peer->first = scheduler->next;
        scheduler->next += peer->count = size_chunk(scheduler, rank, now);
    }
    peer->chunk = (ew_task_chunk){peer->count, scheduler->order + peer->first};
    peer->sent_at = peer->count ? now : peer->sent_at;
    worker->chunks = peer->count > 0;
    worker->items = peer->count;
    worker->due = now + ew_throughput_seconds(&worker->throughput, peer->count);
    peer->count = 0;
    return peer->chunk;
}

void ew_rank_scheduler_complete(ew_rank_scheduler *scheduler, int rank, double seconds,
                                double setup_seconds, double now) {
    const ew_task_batch *batch = scheduler->batch;
    ew_rank_info *peer = &scheduler->peers[rank];
    if (rank > 0)
        scheduler->least_latency =
            fmin(scheduler->least_latency, now - peer->sent_at - seconds - setup_seconds);
    /* Too few tasks for its threads take as long as enough. */
    double items = fmax(peer->chunk.count, grain_of(scheduler, rank)) * fmax(1, batch->generations);
    ew_throughput_learn_rate(&peer->measured[scheduler->kind], items, seconds);
    scheduler->workers[rank].chunks = peer->chunk.count = 0;
    if (!batch->ranks && scheduler->next < batch->count)
        estimate(scheduler, batch, scheduler->kind);
}

/* A rank that is too slow to get work would never show that it has recovered, so its speed is
 * forgotten after a while. A try costs a step, as many times longer as the rank is slow. */
static void forget_slow_ranks(ew_rank_scheduler *scheduler, double now) {
    double usual = usual_seconds(scheduler, scheduler->kind);
    for (ew_rank_info *peer = scheduler->peers; peer < scheduler->peers + scheduler->count;
         peer++) {
        ew_throughput_model *measured = &peer->measured[scheduler->kind];
        double slowness = fmax(1, measured->per_item * peer->threads / usual);
        if (now - peer->sent_at > EW_RETRY_PATIENCE * slowness * scheduler->batch->seconds)
            *measured = (ew_throughput_model){0};
    }
}

/* Rests the nodes whose joules outweigh their speed, once every rank has told its watts. */
static void plan_energy(ew_rank_scheduler *scheduler, double now) {
    ew_planned_node *nodes = scheduler->nodes;
    ew_worker_state *workers = scheduler->workers;
    double resting_watts = 0;
    bool any_rests = false;
    for (int rank = 0; rank < scheduler->count; rank++) {
        const ew_rank_info *peer = &scheduler->peers[rank];
        if (peer->working_watts == 0 && peer->resting_watts == 0)
            return;
        nodes[rank] = (ew_planned_node){.id = rank, .rests = workers[rank].resting};
        nodes[peer->first_on_node].speed += 1 / workers[rank].throughput.per_item;
        nodes[peer->first_on_node].watts += fmax(0, peer->working_watts - peer->resting_watts);
        resting_watts += peer->resting_watts;
        any_rests |= workers[rank].resting;
    }
    size_t count = 0;
    for (int rank = 0; rank < scheduler->count; rank++)
        if (nodes[rank].speed > 0)
            nodes[count++] = nodes[rank];
    ew_plan_nodes(nodes, count, resting_watts, scheduler->energy_weight);
    bool trial = any_rests && now > scheduler->rested_since + REST_SECONDS;
    for (size_t i = 0; i < count; i++)
        workers[nodes[i].id].resting = nodes[i].rests && !trial;
    for (int rank = 0; rank < scheduler->count; rank++)
        workers[rank].resting = workers[scheduler->peers[rank].first_on_node].resting;
    if (trial || !any_rests)
        scheduler->rested_since = now + (trial ? TRIAL_SECONDS : 0);
}

void ew_rank_scheduler_end(ew_rank_scheduler *scheduler, double now) {
    free(scheduler->order);
    scheduler->order = NULL;
    if (scheduler->batch->generations == 0)
        return;
    double latency =
        isinf(scheduler->least_latency) ? USUAL_LATENCY : fmax(0, scheduler->least_latency);
    scheduler->latency += LATENCY_WEIGHT * (latency - scheduler->latency);
    estimate(scheduler, scheduler->batch, scheduler->kind);
    if (scheduler->energy_weight > 0 && now >= scheduler->rested_since)
        plan_energy(scheduler, now);
    forget_slow_ranks(scheduler, now);
}

/* Gives each rank as its count what it can do in that time, and returns the sum. */
static uint64_t fill_quotas(ew_rank_scheduler *scheduler, uint32_t tasks, double seconds) {
    uint64_t sum = 0;
    for (int rank = 0; rank < scheduler->count; rank++) {
        const ew_worker_state *worker = &scheduler->workers[rank];
        double work = (seconds - worker->throughput.latency) / worker->throughput.per_item;
        sum += scheduler->peers[rank].count =
            worker->resting ? 0 : (uint32_t)fmax(0, fmin(work, tasks));
    }
    return sum;
}

/* Sets the quotas for the shortest batch, and returns its time. */
static double find_quotas(ew_rank_scheduler *scheduler, uint32_t tasks) {
    double low = 0, high = 1e-9;
    while (fill_quotas(scheduler, tasks, high) < tasks) {
        low = high;
        high *= 4;
    }
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(fill_quotas(scheduler, tasks, middle) < tasks ? &low : &high) = middle;
    }
    fill_quotas(scheduler, tasks, high);
    return high;
}

/* Counts each rank's tasks as its items, and returns the time of the batch as they lie now. That is
 * infinite if one has no working rank. */
static double count_placed(ew_rank_scheduler *scheduler, const int *ranks, uint32_t count,
                           uint32_t *tasks) {
    double seconds = 0;
    for (int rank = 0; rank < scheduler->count; rank++)
        scheduler->workers[rank].items = 0;
    for (uint32_t task = 0; task < count; task++) {
        *tasks += ranks[task] != EW_NO_RANK;
        ew_worker_state *worker = ranks[task] < 0 ? NULL : &scheduler->workers[ranks[task]];
        double own =
            worker ? ew_throughput_seconds(&worker->throughput, (double)++worker->items) : 0;
        seconds = ranks[task] == EW_ANY_RANK || (worker && worker->resting) ? INFINITY
                                                                            : fmax(seconds, own);
    }
    return seconds;
}

/* Tasks use up their ranks' quotas, and those left over fill what remains of the others'. */
static void reassign(ew_rank_scheduler *scheduler, int *ranks, uint32_t count) {
    ew_rank_info *peers = scheduler->peers;
    for (uint32_t task = 0; task < count; task++) {
        if (ranks[task] >= 0 && peers[ranks[task]].count > 0)
            peers[ranks[task]].count--;
        else if (ranks[task] >= 0)
            ranks[task] = EW_ANY_RANK;
    }
    for (uint32_t task = 0, rank = 0; task < count; task++) {
        if (ranks[task] != EW_ANY_RANK)
            continue;
        while (peers[rank].count == 0)
            rank++;
        peers[rank].count--;
        ranks[task] = (int)rank;
    }
}

uint32_t ew_rank_scheduler_place(ew_rank_scheduler *scheduler, const ew_task_batch *batch, int kind,
                                 ew_task_placement *placement) {
    estimate(scheduler, batch, kind);
    uint32_t tasks = 0, moves = 0;
    double present = count_placed(scheduler, placement->ranks, batch->count, &tasks);
    double best = find_quotas(scheduler, tasks);
    if (present < best * (1 + LEAST_GAIN))
        return 0;
    if (batch->first_is_local && scheduler->peers[0].count == 0)
        scheduler->peers[0].count = 1;
    for (int rank = 0; rank < scheduler->count; rank++) {
        uint64_t held = scheduler->workers[rank].items;
        moves += (uint32_t)(held - ew_min(held, scheduler->peers[rank].count));
    }
    placement->lost_seconds += present - best;
    if (placement->lost_seconds < moves * placement->move_seconds)
        return 0;
    placement->lost_seconds = 0;
    reassign(scheduler, placement->ranks, batch->count);
    return moves;
}
