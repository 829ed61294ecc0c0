/* A mapping of the algorithm's graph to a device's: its restrictions, and its predicted time. */
#ifndef EW_OPTIMIZE_MAPPING_LAYOUT_H
#define EW_OPTIMIZE_MAPPING_LAYOUT_H

#include "evowatt/mapping.h"
#include "kernels/optimize/pass.h"
#include "optimize/mapping/graph.h"

typedef struct ew_launch_layout {
    int team, group; /* threads of an individual, and of a group */
    int placement;
    bool group_an_island; /* else an island is spread over a grid, and a generation is 2 launches */
} ew_launch_layout;

enum { EW_LAYOUTS = 75 };

/* For an index below EW_LAYOUTS. */
ew_launch_layout ew_layout_at(int index);
/* Fills in the name and the meaning. */
void ew_layout_describe(ew_launch_layout layout, ew_mapping *mapping);
/* The index, or -1. */
int ew_layout_named(const char *name);

/* Of an island with so many trials. */
size_t ew_layout_groups(ew_launch_layout layout, size_t trials);
/* From one team's work area to the next. */
size_t ew_layout_work_doubles(ew_launch_layout layout, const ew_algorithm_graph *algorithm);
size_t ew_layout_shared_bytes(ew_launch_layout layout, const ew_algorithm_graph *algorithm);
size_t ew_layout_scratch_bytes(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                               size_t groups);

/* If it is not, `why_not` says why. */
bool ew_layout_is_feasible(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                           const ew_device_graph *device, ew_error *why_not);

/* Seconds for a generation of all the islands. */
double ew_layout_predict(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                         const ew_device_graph *device);

/* How many generations one launch runs, if each takes so long. */
double ew_layout_generations_a_launch(ew_launch_layout layout, double seconds);

#endif
