#include "tests/mpi/simulator.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "evolve/remote.h"
#include "kernels/random.h"
#include "runtime/backends/mpi/communicator.h"

/* Rank 0's own time for a message: to build, hash and copy it. */
static const double MESSAGE_SECONDS = 5e-6, BYTE_SECONDS = 1e-9;
/* As in link.c, with the kernel's timer slack. */
static const double PAUSE_SHARE = 1.0 / 32, SHORTEST_PAUSE = 70e-6, COORDINATOR_PAUSE = 1e-3,
                    LONGEST_PAUSE = 10e-3;

enum { POINTS, PERMUTATIONS, ADVANCE, FETCH };

typedef struct node {
    double thread_speed, idle_since;
    double due, bytes; /* of its reply; `due` is infinite while there is none */
    ew_mpi_packet reply;
} node;

/* The nodes share one host, in which the real tasks of evolve/remote.c keep the islands. */
typedef struct simulation {
    ew_island_host host;
    const simulated_cluster *cluster;
    const simulated_job *job;
    ew_world world;
    node *nodes;
    double now, quiet_since, out_free, back_free, handling, real_mark;
    double work, capacity;
    uint64_t draws;
    uint32_t step;
    int rank;        /* that is running a chunk */
    int *holders;    /* the node that last advanced each island */
    uint32_t *done;  /* each task's batches */
    uint32_t states; /* that have travelled since this was cleared */
    simulated_outcome outcome;
} simulation;

/* An island counts its generations. Its payloads are counted, and not carried. */
typedef struct island {
    simulation *sim;
    uint32_t number;
    uint64_t generation;
} island;

static void *create(const ew_island_plan *plan, ew_isa isa) {
    (void)isa;
    island *own = malloc(sizeof *own);
    *own = (island){(simulation *)plan->problem, plan->island, 0};
    return own;
}

static uint32_t emigrate(void *state, uint32_t most, double *members) {
    members[0] = members[1] = (double)((island *)state)->generation;
    return most;
}

static void transfer(void *state, ew_record *record) {
    island *own = state;
    EW_RECORD_VALUE(record, own->generation);
    own->sim->states += !record->reading;
    own->sim->holders[own->number] =
        record->reading ? own->sim->rank : own->sim->holders[own->number];
}

static const ew_algorithm counting = {
    .create = create, .destroy = free, .emigrate = emigrate, .transfer = transfer};

static ew_status advance(ew_island_host *host, ew_task_chunk chunk, uint64_t from, uint64_t to,
                         double seconds_left, ew_error *error) {
    (void)seconds_left, (void)error;
    simulation *sim = (simulation *)host;
    for (uint32_t i = 0; i < chunk.count; i++) {
        island *own = host->searches->islands[chunk.tasks[i]].state;
        sim->outcome.faults +=
            own->generation != from || (from && sim->holders[own->number] != sim->rank);
        sim->holders[own->number] = sim->rank;
        own->generation = to;
    }
    return EW_OK;
}

static void carry_nothing(void *context, ew_task_chunk chunk, ew_record *record) {
    (void)context, (void)chunk, (void)record;
}

static const ew_task_kind points_kind = {carry_nothing, NULL, carry_nothing},
                          permutations_kind = {carry_nothing, NULL, carry_nothing};
static const ew_service service = {
    .kinds = {&points_kind, &permutations_kind, &ew_advance_islands_kind, &ew_fetch_islands_kind}};

static double share_of(uint64_t key) {
    return ((double)(ew_mix(key) >> 11) + 0.5) * 0x1p-53;
}

static double draw(simulation *sim) {
    return share_of(ew_mix(sim->cluster->seed) + ++sim->draws);
}

static void charge(simulation *sim, double seconds) {
    sim->now += seconds;
    sim->handling += seconds;
}

static double real_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static void enter(simulation *sim) {
    if (sim->cluster->charges_real_time)
        charge(sim, real_seconds() - sim->real_mark);
}

static void leave(simulation *sim) {
    if (sim->cluster->charges_real_time)
        sim->real_mark = real_seconds();
}

static double speed_of(const simulation *sim, int rank) {
    bool slowed = rank && rank == sim->cluster->slowing_node && 3 * sim->step >= sim->job->steps;
    return sim->nodes[rank].thread_speed / (slowed ? 4 : 1);
}

/* As in a real rank: whole tasks where they fill the threads evenly, else shared ones, at a loss.
 */
static double seconds_for(simulation *sim, uint32_t kind, ew_task_chunk chunk) {
    const simulated_job *job = sim->job;
    double work = 0, count = chunk.count;
    for (uint32_t i = 0; i < chunk.count; i++) {
        sim->done[chunk.tasks[i]]++;
        work += 0.8 + 0.4 * share_of(ew_mix(sim->cluster->seed + 1) + chunk.tasks[i]);
    }
    sim->work += work *=
        job->task_seconds * (kind == PERMUTATIONS ? job->permutation_islands * job->steps : 1);
    count *= kind == PERMUTATIONS ? job->permutation_islands : 1;
    double threads = sim->world.scheduler.peers[sim->rank].threads, waves = ceil(count / threads);
    double breadth = job->breadth ? job->breadth : threads;
    double busy = fmax(count / waves, 0.9 * fmin(threads, count * breadth));
    double noise = sqrt(-2 * log(draw(sim))) * cos(2 * M_PI * draw(sim));
    bool stalls = sim->rank && sim->rank == sim->cluster->stalling_node;
    sim->outcome.stalled_tasks += stalls ? chunk.count : 0;
    return work / busy / speed_of(sim, sim->rank) * exp(0.03 * noise) *
           (stalls && sim->step == 0 ? 100 : 1);
}

static bool keep_reply(void *self, ew_mpi_packet packet) {
    ((node *)self)->reply = packet;
    return true;
}

static void send_reply(simulation *sim, ew_message *reply) {
    const simulated_cluster *cluster = sim->cluster;
    int rank = reply->rank;
    double watts = sim->nodes[rank].thread_speed * sim->world.scheduler.peers[rank].threads;
    reply->header.resting_watts = watts;
    reply->header.working_watts = watts * (rank && rank == cluster->wasteful_node ? 80 : 4);
    if (rank && rank == cluster->failing_node) {
        ew_error error;
        ew_record_free(&reply->body);
        *reply = ew_message_start(rank, EW_MESSAGE_REPLY);
        reply->header.status = EW_FAIL(&error, EW_SYSTEM_ERROR, "it broke");
        EW_RECORD_VALUE(&reply->body, error);
    }
    ew_message_send(&(ew_transport){.self = &sim->nodes[rank], .send = keep_reply}, reply);
}

static double cross(const simulation *sim, double *link_free, double start, double bytes) {
    *link_free = fmax(*link_free, start) + bytes / sim->cluster->bandwidth;
    return *link_free + sim->cluster->latency;
}

static double lateness(simulation *sim, double silence, double longest) {
    return draw(sim) * fmax(SHORTEST_PAUSE, fmin(longest, PAUSE_SHARE * silence));
}

static void run_chunk(simulation *sim, ew_message *request) {
    const simulated_job *job = sim->job;
    node *own = &sim->nodes[sim->rank = request->rank];
    ew_message reply = ew_message_start(request->rank, EW_MESSAGE_REPLY);
    ew_arena memory = {0};
    ew_task_chunk chunk = {0};
    uint32_t kind = 0;
    EW_RECORD_VALUE(&request->body, kind);
    ew_record_chunk(&request->body, &memory, &chunk);
    double bytes =
        (kind == FETCH ? 0 : chunk.count * job->bytes_out) + sim->states * job->state_bytes;
    sim->outcome.moves += sim->states;
    if (chunk.count && kind >= ADVANCE)
        service.kinds[kind]->run(sim, chunk, &request->body, &reply.body, NULL);
    sim->states = 0;
    sim->outcome.faults += request->body.failed || !isinf(own->due);
    own->bytes = chunk.count * (kind == FETCH          ? job->state_bytes
                                : kind == PERMUTATIONS ? 8
                                                       : job->bytes_back);
    charge(sim, bytes * BYTE_SECONDS);
    double start = sim->rank ? cross(sim, &sim->out_free, sim->now, bytes) : sim->now;
    start += lateness(sim, sim->rank ? start - own->idle_since : 0, LONGEST_PAUSE);
    reply.header.seconds = (bytes + own->bytes) * BYTE_SECONDS +
                           (chunk.count && kind != FETCH ? seconds_for(sim, kind, chunk) : 0);
    own->due = own->idle_since = start + reply.header.seconds;
    send_reply(sim, &reply);
    ew_arena_free(&memory);
}

static bool send_packet(void *self, ew_mpi_packet packet) {
    simulation *sim = self;
    enter(sim);
    charge(sim, MESSAGE_SECONDS);
    ew_message message;
    sim->outcome.faults += ew_message_open(packet, &message, NULL) != EW_OK;
    if (message.header.type == EW_MESSAGE_TASKS)
        run_chunk(sim, &message);
    sim->quiet_since = sim->now;
    ew_record_free(&message.body);
    leave(sim);
    return true;
}

static ew_mpi_arrival receive_packet(void *self, double seconds, ew_mpi_packet *packet) {
    simulation *sim = self;
    enter(sim);
    node *first = sim->nodes;
    for (node *own = sim->nodes; own < sim->nodes + sim->cluster->nodes; own++)
        first = own->due < first->due ? own : first;
    bool comes = first->due <= sim->now + seconds;
    if (comes) {
        double arrival =
            first > sim->nodes ? cross(sim, &sim->back_free, first->due, first->bytes) : first->due;
        if (arrival > sim->now)
            sim->now = arrival + lateness(sim, arrival - sim->quiet_since, COORDINATOR_PAUSE);
        charge(sim, MESSAGE_SECONDS + first->bytes * BYTE_SECONDS);
        sim->quiet_since = sim->now;
        *packet = first->reply;
        first->due = INFINITY;
    } else {
        sim->now += seconds;
    }
    leave(sim);
    return comes ? EW_ARRIVAL_MESSAGE : EW_ARRIVAL_NONE;
}

static double now(void *self) {
    return ((simulation *)self)->now;
}

static void build_nodes(simulation *sim, ew_arena *memory) {
    int count = sim->cluster->nodes;
    sim->nodes = ew_arena_allocate(memory, (size_t)count, sizeof *sim->nodes);
    if (!ew_rank_scheduler_init(&sim->world.scheduler, count))
        abort();
    for (int rank = 0; rank < count; rank++) {
        uint32_t threads = 16U << (int)(3 * draw(sim));
        double speed = 0.6 + 0.8 * draw(sim);
        sim->world.scheduler.peers[rank] =
            (ew_rank_info){.first_on_node = rank, .ranks_on_node = 1, .threads = threads};
        sim->nodes[rank] = (node){.thread_speed = speed * (rank % 8 == 5 ? 3 : 1), .due = INFINITY};
        sim->outcome.threads += threads;
    }
    sim->world.transport = (ew_transport){sim, send_packet, receive_packet, NULL, now};
    sim->world.scheduler.energy_weight = sim->cluster->energy_weight;
    sim->world.worker.service = &service;
}

/* Accounts for a batch of that many tasks, which began at `before`. */
static void check_batch(simulation *sim, uint32_t tasks, double before) {
    enter(sim);
    for (uint32_t task = 0; task < tasks; task++) {
        sim->outcome.faults += sim->outcome.status == EW_OK && sim->done[task] != 1;
        sim->done[task] = 0;
    }
    for (int rank = 0; rank < sim->cluster->nodes; rank++) {
        sim->capacity +=
            (sim->now - before) * speed_of(sim, rank) * sim->world.scheduler.peers[rank].threads;
        sim->outcome.faults += !isinf(sim->nodes[rank].due);
    }
    leave(sim);
}

static void report_nothing(void *context) {
    (void)context;
}

/* Between steps of islands rank 0 goes over what came back once more, as a migration does. */
static void run_job(simulation *sim, ew_search *search) {
    const simulated_job *job = sim->job;
    simulated_outcome *outcome = &sim->outcome;
    ew_remote_islands remote = {&sim->world, search, 1, .report = report_nothing};
    leave(sim);
    for (; sim->step < job->steps && outcome->status == EW_OK; search->generation = ++sim->step) {
        double before = sim->now;
        ew_task_batch points = {&points_kind, sim, outcome->tasks, .breadth = job->breadth,
                                .generations = 1};
        outcome->status =
            job->of_points
                ? ew_tasks_run(&sim->world, &points, &outcome->error)
                : ew_remote_islands_advance(&remote, (ew_task_chunk){outcome->tasks, NULL},
                                            sim->step + 1, &outcome->error);
        charge(sim, job->of_points ? 0 : outcome->tasks * job->bytes_back * BYTE_SECONDS);
        check_batch(sim, outcome->tasks, before);
    }
    /* A search alone ends with its last step, but permutations wait for its islands to come back.
     */
    double before = sim->now;
    outcome->status = ew_remote_islands_recall(&remote, outcome->status, &outcome->error);
    for (uint32_t i = 0; outcome->status == EW_OK && !job->of_points && i < outcome->tasks; i++)
        outcome->faults += ((island *)search->islands[i].state)->generation != job->steps;
    if (outcome->status != EW_OK || !job->permutations)
        return;
    ew_task_batch permutations = {&permutations_kind, sim, job->permutations, .singly = true};
    outcome->status = ew_tasks_run(&sim->world, &permutations, &outcome->error);
    check_batch(sim, job->permutations, before);
}

simulated_outcome simulate_cluster(const simulated_cluster *cluster, const simulated_job *job) {
    ew_store store = {0};
    simulation sim = {.cluster = cluster, .job = job};
    build_nodes(&sim, &store.arena);
    uint32_t tasks = sim.outcome.tasks =
        job->tasks ? job->tasks : (uint32_t)(job->tasks_a_thread * sim.outcome.threads);
    EW_TAKE(&store, sim.holders, tasks);
    EW_TAKE(&store, sim.done, ew_max(tasks, job->permutations));
    ew_search_plan plan = {&counting, &(ew_space){.objectives = 1}, .islands = tasks,
                           .population = job->breadth, .migrants = 1};
    ew_search searches[2]; /* rank 0's, and the host's */
    for (ew_search *search = searches; search < searches + 2; search++) {
        if (!ew_search_init(search, &plan, ew_search_scratch_take(&store, &plan)) || store.failed)
            abort();
        for (uint32_t i = 0; i < tasks; i++)
            search->islands[i].plan.problem = &sim;
    }
    sim.host = (ew_island_host){&searches[1], 1, .advance = advance};
    run_job(&sim, searches);
    sim.outcome.efficiency = sim.work / sim.capacity;
    sim.outcome.coordinator_share = sim.handling / sim.now;
    for (int rank = 0; rank < cluster->nodes; rank++)
        sim.outcome.resting += sim.world.scheduler.workers[rank].resting;
    sim.outcome.wasteful_rests = sim.world.scheduler.workers[cluster->wasteful_node].resting;
    ew_search_free(&searches[0]);
    ew_search_free(&searches[1]);
    ew_rank_scheduler_free(&sim.world.scheduler);
    ew_arena_free(&store.arena);
    return sim.outcome;
}
