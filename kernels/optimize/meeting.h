/* What the host tells migration.cl about one pass of a meeting. Each island has one group.
 *
 * The input holds all the islands, and then a trailer: each island's neighbours, each island's best
 * outcome at each meeting, and a footer. The scratch holds the offers. */
#ifndef EW_KERNELS_OPTIMIZE_MEETING_H
#define EW_KERNELS_OPTIMIZE_MEETING_H

#include "kernels/optimize/outcome.h"
#include "kernels/optimize/pass.h"

enum { EW_MIGRATION_PROGRAM = EW_PLACEMENTS, EW_MEETING_LANES = 64, EW_LISTED_NEIGHBOURS = 4 };

/* All islands offer before any admits, so these are two passes. */
enum { EW_OFFERING, EW_ADMITTING };

typedef struct ew_meeting_plan {
    int phase;
    int meeting, meetings;
    int step; /* how many the islands have run */
    int islands;
    int migrants;  /* 0 at a meeting without migration */
    int hears_all; /* else only its neighbours */
    ew_u32 item_doubles;
    int unused[4];
} ew_meeting_plan;

/* An island with fewer neighbours lists itself for the rest. */
typedef struct ew_neighbours {
    int islands[EW_LISTED_NEIGHBOURS];
} ew_neighbours;

typedef struct ew_meeting_footer {
    int islands;
    int has_hit; /* some island has met the target */
} ew_meeting_footer;

/* A member or an offer, while a group looks for the first. Shared memory has one for each lane, and
 * one for the result. */
typedef struct ew_entry {
    ew_outcome outcome;
    int index;
} ew_entry;

#endif
