/* A stretch is one launch in which all islands of a search run on one device, and meet there as
 * often as they would on the host. The host holds only the meeting at its end. */
#ifndef EW_OPTIMIZE_MAPPING_STRETCH_H
#define EW_OPTIMIZE_MAPPING_STRETCH_H

#include "evolve/search.h"
#include "optimize/algorithms/swarm/swarm.h"
#include "runtime/device.h"

typedef struct ew_meeting {
    uint64_t generation;
    uint64_t evaluations; /* of all islands, by then */
    uint32_t step;        /* the swarms' own generations since the stretch began */
    bool migrates;
    ew_outcome best; /* of all islands before they migrate, once the device has answered */
} ew_meeting;

typedef struct ew_stretch {
    /* The caller sets these. No meeting before `furthest` may end the search, but for its target.
     */
    const ew_search *search;
    uint64_t furthest;
    double seconds_left;

    uint64_t generation; /* at which it ends; 0 unless it is planned or has run */
    uint32_t steps;
    ew_record meetings; /* of ew_meeting: those before its end. The caller frees it. */
} ew_stretch;

static inline ew_meeting *ew_stretch_meetings(const ew_stretch *stretch, size_t *count) {
    *count = stretch->meetings.size / sizeof(ew_meeting);
    return (ew_meeting *)stretch->meetings.bytes;
}

static inline ew_swarm *ew_stretch_swarm(const ew_stretch *stretch, size_t island) {
    return stretch->search->islands[island].state;
}

/* Whether the islands are level, short of the target, and have a generation to run. */
bool ew_stretch_can_begin(const ew_stretch *stretch);
/* Lists the meetings in about so many steps. False without memory. */
bool ew_stretch_plan(ew_stretch *stretch, uint32_t steps);

/* Of what follows the islands in a launch's input. */
size_t ew_stretch_trailer_bytes(const ew_stretch *stretch);
void ew_stretch_write_trailer(const ew_stretch *stretch, void *trailer);
void ew_stretch_add_meeting(const ew_stretch *stretch, size_t meeting, ew_launch *launch);
/* The islands in a stretch's launch. */
size_t ew_stretch_islands_in(const ew_launch *launch);

/* Once the islands are back: takes in their best outcomes, and moves the end up to the first
 * meeting at which one had met the target. `began` is the swarms' generation at the start. */
void ew_stretch_read_trailer(ew_stretch *stretch, const void *trailer, uint64_t began);

#endif
