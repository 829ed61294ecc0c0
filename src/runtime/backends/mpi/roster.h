/* What rank 0 has learnt of the ranks: their speeds and watts, and so which of them are to work. */
#ifndef EW_RUNTIME_BACKENDS_MPI_ROSTER_H
#define EW_RUNTIME_BACKENDS_MPI_ROSTER_H

#include "evowatt/world.h"

typedef struct ew_peer {
    char node[72];
    int first_on_node, ranks_on_node;
    uint32_t threads;
    double speed; /* relative to the others'; at first its threads */
    double trust; /* the seconds of work that the speed rests on */
    double working_watts, resting_watts;
    bool resting;

    /* In the present round. */
    double units, seconds;

    bool owes; /* an answer */
    ew_traffic traffic;
    const char *answer;
} ew_peer;

typedef struct ew_roster {
    ew_peer *peers;
    int count;
    double latency; /* what a lot on another rank costs besides its work, in seconds */
    double energy_weight;
    double rested_since; /* on the clock; in the future while all work for a trial */
    double polled;       /* when the ranks without work were last asked */
} ew_roster;

extern const double EW_USUAL_LATENCY;

/* Learns from the round's units and seconds, and returns the seconds of a unit at speed 1. */
double ew_roster_learn(ew_roster *roster);

/* Rests the nodes that raise (1 - W) T / T0 + W E / E0, where T0 and E0 are those of all nodes. A
 * node at rest still draws its idle power. */
void ew_roster_choose(ew_roster *roster, double now);

#endif
