#include "optimize/mapping/layout.h"

#include <stdio.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"

enum { WARP = 32, SMALL_GROUP = 64 };
/* A display's driver ends a kernel that runs for seconds. */
static const double LONGEST_LAUNCH_SECONDS = 0.1;

static const struct {
    int team, group;
} sizes[] = {{1, 32},  {8, 32},   {32, 32},   {1, 64},  {8, 64},  {32, 64},  {64, 64},  {1, 128},
             {8, 128}, {32, 128}, {128, 128}, {1, 256}, {8, 256}, {32, 256}, {256, 256}};
enum { SIZES = sizeof sizes / sizeof *sizes, GRID_PLACEMENTS = EW_ALL_SHARED };
_Static_assert(EW_LAYOUTS == SIZES * (GRID_PLACEMENTS + EW_PLACEMENTS), "each size, in each way");

ew_launch_layout ew_layout_at(int index) {
    int way = index / SIZES;
    bool island = way >= GRID_PLACEMENTS;
    return (ew_launch_layout){sizes[index % SIZES].team, sizes[index % SIZES].group,
                              island ? way - GRID_PLACEMENTS : way, island};
}

void ew_layout_describe(ew_launch_layout layout, ew_mapping *mapping) {
    static const char *const names[EW_PLACEMENTS] = {"global", "work", "shared"};
    static const char *const meanings[EW_PLACEMENTS] = {"", ", work in shared memory",
                                                        ", all in shared memory"};
    const char *team = layout.team == 1              ? "a thread"
                       : layout.team == layout.group ? "a group"
                       : layout.team == WARP         ? "a warp"
                                                     : "a quarter warp";
    snprintf(mapping->name, sizeof mapping->name, "%s/%d/%d/%s",
             layout.group_an_island ? "island" : "grid", layout.team, layout.group,
             names[layout.placement]);
    snprintf(mapping->meaning, sizeof mapping->meaning, "%s an individual%s%s", team,
             layout.group_an_island ? ", a group an island" : "", meanings[layout.placement]);
}

int ew_layout_named(const char *name) {
    for (int index = 0; index < EW_LAYOUTS; index++) {
        ew_mapping mapping;
        ew_layout_describe(ew_layout_at(index), &mapping);
        if (strcasecmp(name, mapping.name) == 0)
            return index;
    }
    return -1;
}

static size_t teams_of(ew_launch_layout layout) {
    return (size_t)(layout.group / layout.team);
}

size_t ew_layout_groups(ew_launch_layout layout, size_t trials) {
    return layout.group_an_island ? 1 : ew_divide_up(trials, teams_of(layout));
}

/* An odd length puts the teams of a warp in different banks; a round one aligns to lines. */
size_t ew_layout_work_doubles(ew_launch_layout layout, const ew_algorithm_graph *algorithm) {
    size_t doubles = (size_t)algorithm->work_doubles;
    return layout.placement == EW_ALL_GLOBAL ? ew_round_up(doubles, 8) : doubles | 1;
}

size_t ew_layout_shared_bytes(ew_launch_layout layout, const ew_algorithm_graph *algorithm) {
    if (layout.placement == EW_ALL_GLOBAL)
        return 0;
    size_t island = layout.placement == EW_ALL_SHARED ? algorithm->workload.item_doubles : 0;
    return sizeof(double) * (teams_of(layout) * ew_layout_work_doubles(layout, algorithm) + island);
}

size_t ew_layout_scratch_bytes(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                               size_t groups) {
    size_t doubles = groups * teams_of(layout) * ew_layout_work_doubles(layout, algorithm);
    return layout.placement == EW_ALL_GLOBAL ? sizeof(double) * doubles : 0;
}

static ew_status check(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                       const ew_device_graph *device, ew_error *why_not) {
    const ew_mapping_workload *workload = &algorithm->workload;
    double shared = (double)ew_layout_shared_bytes(layout, algorithm);
    double scratch = (double)ew_layout_scratch_bytes(
        layout, algorithm, workload->islands * ew_layout_groups(layout, workload->population));
    if (layout.group_an_island && workload->rule == EW_ONLY_POINTS)
        return EW_FAIL(why_not, EW_BAD_INPUT, "this algorithm breeds on the CPU");
    if (shared > 0 && device->shared.bytes == 0)
        return EW_FAIL(why_not, EW_BAD_INPUT, "the device has no shared memory of its own");
    if (layout.group > device->traits.group_threads)
        return EW_FAIL(why_not, EW_BAD_INPUT, "a group has at most %.0f threads",
                       device->traits.group_threads);
    if (shared > device->shared.bytes)
        return EW_FAIL(why_not, EW_BAD_INPUT, "it needs %.0f KB of shared memory; a group has %.0f",
                       ceil(shared / 1024), floor(device->shared.bytes / 1024));
    if (device->small_groups_only && layout.group > SMALL_GROUP)
        return EW_FAIL(why_not, EW_BAD_INPUT,
                       "a CPU's driver takes seconds to compile each further group size");
    if (scratch > device->main.bytes / 4)
        return EW_FAIL(why_not, EW_BAD_INPUT, "its work areas take %.0f MB, over a quarter of all",
                       scratch / (1 << 20));
    return EW_OK;
}

bool ew_layout_is_feasible(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                           const ew_device_graph *device, ew_error *why_not) {
    return check(layout, algorithm, device, why_not) == EW_OK;
}

double ew_layout_generations_a_launch(ew_launch_layout layout, double seconds) {
    return layout.group_an_island ? fmax(1, floor(LONGEST_LAUNCH_SECONDS / seconds)) : 0.5;
}
