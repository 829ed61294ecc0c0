#include "runtime/backends/mpi/roster.h"

#include <math.h>
#include <stdlib.h>

const double EW_USUAL_LATENCY = 300e-6;

/* A speed rests on about this many rounds, or seconds where rounds are short. */
static const double ROUNDS_REMEMBERED = 3, SECONDS_REMEMBERED = 0.5, FIRST_TRUST = 0.01;
/* A change must gain this much, so that noise moves nothing. */
static const double LEAST_GAIN = 0.02;
/* A node may have been slow only for a while, so all work again now and then. */
static const double REST_SECONDS = 120, TRIAL_SECONDS = 3;

double ew_roster_learn(ew_roster *roster) {
    ew_peer *end = roster->peers + roster->count;
    double units = 0, work = 0;
    for (const ew_peer *peer = roster->peers; peer < end; peer++) {
        units += peer->units;
        work += peer->speed * peer->seconds;
    }
    for (ew_peer *peer = roster->peers; work > 0 && peer < end; peer++) {
        if (peer->seconds <= 0)
            continue;
        double seen = peer->units / peer->seconds * work / units;
        double weight = peer->seconds / (peer->seconds + peer->trust + FIRST_TRUST);
        peer->speed *= pow(seen / peer->speed, weight);
        peer->trust = fmin(peer->trust + peer->seconds,
                           fmax(ROUNDS_REMEMBERED * peer->seconds, SECONDS_REMEMBERED));
    }
    return units > 0 ? work / units : 0;
}

typedef struct node {
    int first;
    double speed, watts; /* the latter above those at rest */
} node;

static int by_thrift(const void *a, const void *b) {
    const node *one = a, *other = b;
    double difference = one->watts * other->speed - other->watts * one->speed;
    return difference != 0 ? (difference > 0) - (difference < 0) : one->first - other->first;
}

typedef struct reckoning {
    double weight, resting_watts;
    node all;
} reckoning;

static double cost_of(const reckoning *sums, node working) {
    double power = (sums->resting_watts + working.watts) / (sums->resting_watts + sums->all.watts);
    return sums->all.speed / working.speed * (1 - sums->weight + sums->weight * power);
}

static void add(node *sum, node part) {
    sum->speed += part.speed;
    sum->watts += part.watts;
}

/* The best set is a head of the nodes by their watts for a unit of speed. */
static void choose_among(ew_roster *roster, node *nodes, double now) {
    reckoning sums = {.weight = roster->energy_weight};
    node present = {0}, head = {0};
    for (const ew_peer *peer = roster->peers; peer < roster->peers + roster->count; peer++) {
        node own = {.speed = peer->speed,
                    .watts = fmax(0, peer->working_watts - peer->resting_watts)};
        nodes[peer->first_on_node].first = peer->first_on_node;
        add(&nodes[peer->first_on_node], own);
        add(&sums.all, own);
        add(&present, peer->resting ? (node){0} : own);
        sums.resting_watts += peer->resting_watts;
    }
    int count = 0, chosen = 0;
    for (int rank = 0; rank < roster->count; rank++)
        if (nodes[rank].speed > 0)
            nodes[count++] = nodes[rank];
    qsort(nodes, (size_t)count, sizeof *nodes, by_thrift);
    double least = cost_of(&sums, present) * (1 - LEAST_GAIN);
    for (int i = 0; i < count; i++) {
        add(&head, nodes[i]);
        if (cost_of(&sums, head) < least) {
            least = cost_of(&sums, head);
            chosen = i + 1;
        }
    }
    for (int i = 0; chosen && i < count; i++)
        roster->peers[nodes[i].first].resting = i >= chosen;
    for (ew_peer *peer = roster->peers; peer < roster->peers + roster->count; peer++)
        peer->resting = roster->peers[peer->first_on_node].resting;
    if (present.speed == sums.all.speed)
        roster->rested_since = now;
}

void ew_roster_choose(ew_roster *roster, double now) {
    if (!(roster->energy_weight > 0) || now < roster->rested_since)
        return;
    bool resting = false;
    for (int rank = 0; rank < roster->count; rank++) {
        const ew_peer *peer = &roster->peers[rank];
        if (peer->working_watts == 0 && peer->resting_watts == 0)
            return;
        resting |= peer->resting;
    }
    if (resting && now > roster->rested_since + REST_SECONDS) {
        for (int rank = 0; rank < roster->count; rank++)
            roster->peers[rank].resting = false;
        roster->rested_since = now + TRIAL_SECONDS;
        return;
    }
    node *nodes = calloc((size_t)roster->count, sizeof *nodes);
    if (nodes)
        choose_among(roster, nodes, now);
    free(nodes);
}
