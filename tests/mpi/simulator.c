#include "tests/mpi/simulator.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "kernels/random.h"
#include "runtime/backends/mpi/residence.h"
#include "runtime/backends/mpi/world.h"

/* Rank 0's own time for a message: to build, hash and copy it. */
static const double MESSAGE_SECONDS = 5e-6, BYTE_SECONDS = 1e-9;
/* As in link.c, with the kernel's timer slack. */
static const double PAUSE_SHARE = 1.0 / 32, SHORTEST_PAUSE = 70e-6, LEADER_PAUSE = 1e-3,
                    LONGEST_PAUSE = 10e-3;

enum { ADVANCE, FETCH };

typedef struct node {
    double thread_speed, idle_since;
    double due, bytes; /* of its answer; `due` is infinite while there is none */
    ew_parcel answer;
} node;

typedef struct simulation {
    const simulated_cluster *cluster;
    const simulated_job *job;
    ew_world world;
    ew_residence residence;
    node *nodes;
    double now, quiet_since, out_free, back_free, handling, real_mark;
    double payload; /* of the lot being written */
    uint64_t draws;
    uint32_t round;
    int *holders;      /* the node with each unit's state */
    uint32_t *done;    /* each unit's rounds */
    uint32_t *fetched; /* and those of rank 0's copy */
    simulated_outcome outcome;
} simulation;

static double share_of(uint64_t key) {
    return ((double)(ew_mix(key) >> 11) + 0.5) * 0x1p-53;
}

static double draw(simulation *sim) {
    return share_of(ew_mix(sim->cluster->seed) + ++sim->draws);
}

static double cost_of(const simulation *sim, uint32_t unit) {
    return sim->job->unit_seconds * (0.8 + 0.4 * share_of(ew_mix(sim->cluster->seed + 1) + unit));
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
    bool slowed = rank && rank == sim->cluster->slowing_node && 3 * sim->round >= sim->job->rounds;
    return sim->nodes[rank].thread_speed / (slowed ? 4 : 1);
}

/* As in a real rank: whole units where they fill the threads evenly, else shared ones, at a loss.
 */
static double seconds_for(simulation *sim, int rank, uint32_t count, double work) {
    double threads = sim->world.roster.peers[rank].threads, waves = ceil(count / threads);
    double breadth = sim->job->breadth ? sim->job->breadth : threads;
    double busy = fmax(count / waves, 0.9 * fmin(threads, count * breadth));
    double noise = sqrt(-2 * log(draw(sim))) * cos(2 * M_PI * draw(sim));
    return work / busy / speed_of(sim, rank) * exp(0.03 * noise);
}

static double work_on(simulation *sim, ew_message *lot, double *bytes_back) {
    uint32_t task = 0, count = 0, unit = 0;
    EW_RECORD_VALUE(&lot->body, task);
    EW_RECORD_VALUE(&lot->body, count);
    double work = 0;
    for (uint32_t i = 0; i < count; i++) {
        EW_RECORD_VALUE(&lot->body, unit);
        sim->outcome.faults += sim->job->dealing == EW_DEAL_TO_PLACES &&
                               !sim->residence.arriving[unit] && sim->holders[unit] != lot->rank;
        sim->outcome.faults += sim->job->first_at_home && unit == 0 && lot->rank != 0;
        sim->holders[unit] = lot->rank;
        work += cost_of(sim, unit);
    }
    *bytes_back = count * (task == FETCH ? sim->job->state_bytes : sim->job->bytes_back);
    return task == ADVANCE && count ? seconds_for(sim, lot->rank, count, work)
                                    : *bytes_back * BYTE_SECONDS;
}

static bool keep_answer(void *self, ew_parcel parcel) {
    ((node *)self)->answer = parcel;
    return true;
}

static void answer(simulation *sim, int rank, double seconds) {
    const simulated_cluster *cluster = sim->cluster;
    ew_message message = ew_message_start(rank, EW_SUBJECT_ANSWER);
    double watts = sim->nodes[rank].thread_speed * sim->world.roster.peers[rank].threads;
    message.heading.seconds = seconds;
    message.heading.resting_watts = watts;
    message.heading.working_watts = watts * (rank && rank == cluster->wasteful_node ? 80 : 4);
    if (rank && rank == cluster->failing_node) {
        ew_error error;
        message.heading.status = EW_FAIL(&error, EW_SYSTEM_ERROR, "it broke");
        EW_RECORD_VALUE(&message.body, error);
    }
    ew_message_send(&(ew_transport){.self = &sim->nodes[rank], .send = keep_answer}, &message);
}

static double cross(const simulation *sim, double *link_free, double start, double bytes) {
    *link_free = fmax(*link_free, start) + bytes / sim->cluster->bandwidth;
    return *link_free + sim->cluster->latency;
}

static double lateness(simulation *sim, double silence, double longest) {
    return draw(sim) * fmax(SHORTEST_PAUSE, fmin(longest, PAUSE_SHARE * silence));
}

static bool send_parcel(void *self, ew_parcel parcel) {
    simulation *sim = self;
    enter(sim);
    node *own = &sim->nodes[parcel.rank];
    double bytes = (double)parcel.size + sim->payload;
    sim->payload = 0;
    charge(sim, MESSAGE_SECONDS + bytes * BYTE_SECONDS);
    sim->quiet_since = sim->now;
    ew_message message;
    sim->outcome.faults += ew_message_open(parcel, &message, NULL) != EW_OK;
    if (message.heading.subject == EW_SUBJECT_LOT) {
        sim->outcome.faults += !isinf(own->due);
        double start = parcel.rank ? cross(sim, &sim->out_free, sim->now, bytes) : sim->now;
        start += lateness(sim, parcel.rank ? start - own->idle_since : 0, LONGEST_PAUSE);
        double seconds = work_on(sim, &message, &own->bytes);
        seconds += (bytes + own->bytes) * BYTE_SECONDS;
        own->due = own->idle_since = start + seconds;
        answer(sim, parcel.rank, seconds);
    }
    ew_record_free(&message.body);
    leave(sim);
    return true;
}

static ew_arrival receive_parcel(void *self, double seconds, ew_parcel *parcel) {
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
            sim->now = arrival + lateness(sim, arrival - sim->quiet_since, LEADER_PAUSE);
        charge(sim, MESSAGE_SECONDS + first->bytes * BYTE_SECONDS);
        sim->quiet_since = sim->now;
        *parcel = first->answer;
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

/* Payloads are counted, and not carried. */
static void write_lot(void *context, ew_lot lot, ew_record *record) {
    (void)record;
    simulation *sim = context;
    for (uint32_t i = 0; lot.task == ADVANCE && i < lot.count; i++) {
        uint32_t unit = lot.units[i];
        bool moves = sim->round > 0 && sim->residence.arriving && sim->residence.arriving[unit];
        sim->outcome.faults += moves && sim->fetched[unit] != sim->done[unit];
        sim->payload += sim->job->bytes_out + (moves ? sim->job->state_bytes : 0);
    }
}

static void read_lot(void *context, ew_lot lot, ew_record *record) {
    (void)record;
    simulation *sim = context;
    for (uint32_t i = 0; i < lot.count; i++) {
        if (lot.task == ADVANCE)
            sim->done[lot.units[i]]++;
        else
            sim->fetched[lot.units[i]] = sim->done[lot.units[i]];
    }
}

static void build_nodes(simulation *sim, ew_arena *memory) {
    int count = sim->cluster->nodes;
    ew_peer *peers = ew_arena_allocate(memory, (size_t)count, sizeof *peers);
    sim->nodes = ew_arena_allocate(memory, (size_t)count, sizeof *sim->nodes);
    for (int rank = 0; rank < count; rank++) {
        uint32_t threads = 16U << (int)(3 * draw(sim));
        double speed = 0.6 + 0.8 * draw(sim);
        peers[rank] = (ew_peer){
            .first_on_node = rank, .ranks_on_node = 1, .threads = threads, .speed = threads};
        sim->nodes[rank] = (node){.thread_speed = speed * (rank % 8 == 5 ? 3 : 1), .due = INFINITY};
        sim->outcome.threads += threads;
    }
    sim->world.transport = (ew_transport){sim, send_parcel, receive_parcel, NULL, now};
    sim->world.roster =
        (ew_roster){peers, count, EW_USUAL_LATENCY, .energy_weight = sim->cluster->energy_weight};
}

/* Between rounds rank 0 goes over what came back once more, as a migration does. */
static void run_rounds(simulation *sim, ew_round *round) {
    const simulated_job *job = sim->job;
    simulated_outcome *outcome = &sim->outcome;
    bool resident = job->dealing == EW_DEAL_TO_PLACES;
    double work = 0, capacity = 0;
    leave(sim);
    for (; sim->round < job->rounds && outcome->status == EW_OK; sim->round++) {
        double before = sim->now;
        outcome->status = resident
                              ? ew_residence_advance(&sim->residence, &sim->world, &outcome->error)
                              : ew_world_run(&sim->world, round, &outcome->error);
        enter(sim);
        charge(sim, resident ? outcome->units * job->bytes_back * BYTE_SECONDS : 0);
        for (uint32_t unit = 0; outcome->status == EW_OK && unit < outcome->units; unit++) {
            outcome->faults += sim->done[unit] != sim->round + 1;
            work += cost_of(sim, unit);
        }
        for (int rank = 0; rank < sim->cluster->nodes; rank++) {
            capacity +=
                (sim->now - before) * speed_of(sim, rank) * sim->world.roster.peers[rank].threads;
            outcome->faults += !isinf(sim->nodes[rank].due);
        }
        leave(sim);
    }
    outcome->efficiency = work / capacity;
    outcome->leader_share = sim->handling / sim->now;
}

simulated_outcome simulate_cluster(const simulated_cluster *cluster, const simulated_job *job) {
    ew_arena memory = {0};
    simulation sim = {.cluster = cluster, .job = job};
    build_nodes(&sim, &memory);
    uint32_t units = sim.outcome.units =
        job->units ? job->units : (uint32_t)(job->units_a_thread * sim.outcome.threads);
    sim.holders = ew_arena_allocate(&memory, units, sizeof *sim.holders);
    sim.done = ew_arena_allocate(&memory, units, sizeof *sim.done);
    sim.fetched = ew_arena_allocate(&memory, units, sizeof *sim.fetched);
    ew_round round = {
        .task = FETCH, .count = units, .context = &sim, .write = write_lot, .read = read_lot};
    sim.residence.fetch = round;
    round.task = ADVANCE;
    sim.residence.advance = round;
    round.dealing = job->dealing;
    round.first_at_home = job->first_at_home;
    round.breadth = job->breadth;
    round.typical = true;
    if (job->dealing == EW_DEAL_TO_PLACES && !ew_residence_init(&sim.residence, &sim.world))
        abort();
    run_rounds(&sim, &round);
    sim.outcome.moves = sim.residence.moves;
    for (int rank = 0; rank < cluster->nodes; rank++)
        sim.outcome.resting += sim.world.roster.peers[rank].resting;
    sim.outcome.wasteful_rests = sim.world.roster.peers[cluster->wasteful_node].resting;
    ew_residence_free(&sim.residence);
    ew_arena_free(&memory);
    return sim.outcome;
}
