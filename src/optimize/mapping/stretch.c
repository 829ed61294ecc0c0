#include "optimize/mapping/stretch.h"

#include "kernels/optimize/meeting.h"

_Static_assert(sizeof(ew_meeting_plan) == sizeof(uint32_t[EW_PASS_WORDS]), "a plan fills a pass");
_Static_assert((int)EW_MIGRATION_PROGRAM < (int)EW_DEVICE_PROGRAMS, "migration is a program");
_Static_assert((int)EW_LISTED_NEIGHBOURS == (int)EW_MOST_NEIGHBOURS, "all neighbours are listed");

/* Keeps the trailer to a few megabytes. */
enum { MOST_OUTCOMES = 4 * EW_MOST_ISLANDS };

/* Where the budget does not divide evenly, the last island has the least. */
static const ew_swarm *last_swarm(const ew_stretch *stretch) {
    return ew_stretch_swarm(stretch, stretch->search->plan.islands - 1);
}

static uint64_t steps_to(const ew_stretch *stretch, uint64_t generation) {
    const ew_swarm *swarm = last_swarm(stretch);
    return ew_swarm_generations_to(swarm, ew_swarm_evaluations(swarm),
                                   generation * stretch->search->plan.population);
}

static uint64_t evaluations_after(const ew_swarm *swarm, uint64_t steps) {
    return ew_swarm_evaluations(swarm) + ew_population_evaluations(swarm->population, steps);
}

bool ew_stretch_can_begin(const ew_stretch *stretch) {
    const ew_search *search = stretch->search;
    for (size_t i = 0; i < search->plan.islands; i++) {
        const ew_population *population = ew_stretch_swarm(stretch, i)->population;
        if (search->islands[i].on_target || population->has_hit ||
            population->generation != last_swarm(stretch)->population->generation)
            return false;
    }
    return stretch->furthest > search->generation &&
           steps_to(stretch, ew_min(stretch->furthest, ew_search_next_meeting(search))) > 0;
}

bool ew_stretch_plan(ew_stretch *stretch, uint32_t steps) {
    const ew_swarm *swarm = last_swarm(stretch);
    ew_search ahead = *stretch->search;
    const ew_search_plan *plan = &ahead.plan;
    uint64_t end =
        ew_min(stretch->furthest, ew_divide_up(evaluations_after(swarm, steps), plan->population));
    stretch->meetings.size = 0;
    for (size_t outcomes = plan->islands;
         ew_search_skip_to_meeting(&ahead) < end && outcomes <= MOST_OUTCOMES;
         outcomes += plan->islands) {
        ew_meeting meeting = {.generation = ahead.generation,
                              .step = (uint32_t)steps_to(stretch, ahead.generation),
                              .migrates = ew_search_is_due(&ahead, plan->migration_interval)};
        meeting.evaluations = plan->islands * evaluations_after(swarm, meeting.step);
        EW_RECORD_VALUE(&stretch->meetings, meeting);
    }
    stretch->generation = ew_min(end, ahead.generation);
    stretch->steps = (uint32_t)steps_to(stretch, stretch->generation);
    return !stretch->meetings.failed;
}

size_t ew_stretch_trailer_bytes(const ew_stretch *stretch) {
    size_t count;
    ew_stretch_meetings(stretch, &count);
    return stretch->search->plan.islands * (sizeof(ew_neighbours) + count * sizeof(ew_outcome)) +
           sizeof(ew_meeting_footer);
}

void ew_stretch_write_trailer(const ew_stretch *stretch, void *trailer) {
    const ew_search_plan *plan = &stretch->search->plan;
    size_t bytes = ew_stretch_trailer_bytes(stretch);
    ew_neighbours *lists = memset(trailer, 0, bytes);
    for (uint32_t island = 0; island < plan->islands; island++) {
        uint32_t others[EW_MOST_NEIGHBOURS];
        size_t count = ew_list_neighbours(plan->topology, plan->islands, island, others);
        for (size_t i = 0; i < EW_MOST_NEIGHBOURS; i++)
            lists[island].islands[i] = (int)(i < count ? others[i] : island);
    }
    ew_meeting_footer footer = {.islands = (int)plan->islands};
    memcpy((char *)trailer + bytes - sizeof footer, &footer, sizeof footer);
}

size_t ew_stretch_islands_in(const ew_launch *launch) {
    ew_meeting_footer footer;
    memcpy(&footer, (const char *)launch->input.start + launch->input.size - sizeof footer,
           sizeof footer);
    return (size_t)footer.islands;
}

static void add_pass(ew_launch *launch, ew_meeting_plan plan, int phase) {
    ew_pass pass = {.program = EW_MIGRATION_PROGRAM,
                    .groups = (uint32_t)plan.islands,
                    .group_size = EW_MEETING_LANES,
                    .shared_bytes = (EW_MEETING_LANES + 1) * sizeof(ew_entry)};
    plan.phase = phase;
    memcpy(pass.words, &plan, sizeof plan);
    EW_RECORD_VALUE(&launch->passes, pass);
}

void ew_stretch_add_meeting(const ew_stretch *stretch, size_t meeting, ew_launch *launch) {
    const ew_search_plan *search = &stretch->search->plan;
    const ew_swarm *swarm = last_swarm(stretch);
    size_t count;
    const ew_meeting *own = ew_stretch_meetings(stretch, &count) + meeting;
    ew_meeting_plan plan = {.meeting = (int)meeting,
                            .meetings = (int)count,
                            .step = (int)own->step,
                            .islands = (int)search->islands,
                            .migrants = own->migrates ? (int)search->migrants : 0,
                            .hears_all = search->topology == EW_TOPOLOGY_FULL,
                            .item_doubles = (uint32_t)(swarm->bytes / sizeof(double))};
    add_pass(launch, plan, EW_OFFERING);
    /* Admitting is also where the others stop if one has met the target. */
    if (own->migrates || search->target_interval)
        add_pass(launch, plan, EW_ADMITTING);
    size_t offers = (size_t)search->islands * (size_t)plan.migrants;
    launch->scratch_size =
        ew_max(launch->scratch_size, offers * ew_member_size(search->space) * sizeof(double));
}

void ew_stretch_read_trailer(ew_stretch *stretch, const void *trailer, uint64_t began) {
    size_t islands = stretch->search->plan.islands, count, held = 0;
    uint64_t first_hit = UINT64_MAX;
    for (size_t i = 0; i < islands; i++) {
        const ew_population *population = ew_stretch_swarm(stretch, i)->population;
        if (population->has_hit)
            first_hit = ew_min(first_hit, population->generation - began);
    }
    const ew_outcome *outcome = (const ew_outcome *)((const ew_neighbours *)trailer + islands);
    ew_meeting *meetings = ew_stretch_meetings(stretch, &count);
    for (; held < count && meetings[held].step < first_hit; held++) {
        ew_outcome best = EW_FAILED;
        for (size_t i = 0; i < islands; i++, outcome++)
            best = ew_is_better(*outcome, best) ? *outcome : best;
        meetings[held].best = best;
    }
    if (held < count)
        stretch->generation = meetings[held].generation;
    stretch->meetings.size = held * sizeof *meetings;
}
