#include "runtime/governor/worker_set.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/error.h"

/* Only so that a GPU with no sensor does not pass for free, which would drop the CPU too readily.
 */
static const double GUESSED_GPU_WATTS = 100;

uint64_t ew_crew_roster(const ew_crew *crew) {
    ew_dispatcher *dispatcher = crew->dispatcher;
    uint64_t roster = 1;
    pthread_mutex_lock(&dispatcher->lock);
    for (size_t worker = EW_CPU + 1; worker < dispatcher->schedule.policy.count; worker++)
        if (dispatcher->seats[worker].evaluations && !dispatcher->seats[worker].failed)
            roster |= (uint64_t)1 << worker;
    pthread_mutex_unlock(&dispatcher->lock);
    return roster;
}

static size_t sensor_count(const ew_crew *crew) {
    return crew->blind ? 0 : ew_meter_sensor_count(crew->planning.meter);
}

static bool same_card(const char *address, const ew_device_info *device) {
    return address && *address && strcasecmp(address, device->pci_address) == 0;
}

static int find_sensor(const ew_crew *crew, const ew_device_info *device) {
    int found = EW_ABSENT;
    for (size_t i = 0; i < sensor_count(crew); i++) {
        ew_sensor_report sensor = ew_meter_sensor(crew->planning.meter, i);
        if (same_card(sensor.pci_address, device) && (sensor.counted || found == EW_ABSENT))
            found = (int)i;
    }
    return found;
}

/* Returns whether a sensor of the CPU's takes in the GPUs too, as a whole node's does. */
static bool survey_sensors(ew_crew *crew) {
    unsigned with_cpu = 0;
    crew->tick_seconds = 0;
    for (size_t i = 0; i < sensor_count(crew); i++) {
        ew_sensor_report sensor = ew_meter_sensor(crew->planning.meter, i);
        with_cpu |= sensor.counted && sensor.parts & EW_PART_CPU ? sensor.parts : 0;
        if (sensor.counted || sensor.pci_address)
            crew->tick_seconds = fmax(crew->tick_seconds, sensor.tick_seconds);
    }
    crew->cpu_measured = with_cpu != 0;
    return with_cpu & EW_PART_GPU;
}

/* `device` is NULL for the CPU. */
static void find_clocks(ew_crew *crew, const ew_device_info *device, bool own_sensor,
                        ew_member *member, ew_planned_worker *planned) {
    static const ew_knob knobs[EW_CLOCK_KINDS] = {EW_KNOB_CPU_MHZ, EW_KNOB_CORE_MHZ,
                                                  EW_KNOB_MEM_MHZ, EW_KNOB_POWER_LIMIT_W};
    for (size_t i = 0; crew->planning.clocks && i < ew_clocks_count(crew->planning.clocks); i++) {
        ew_clock_report clock = ew_clocks_report(crew->planning.clocks, i);
        if (clock.refusal || clock.level_count < 2 ||
            !(device ? same_card(clock.pci_address, device) : clock.kind == EW_CLOCK_CPU))
            continue;
        if (!own_sensor) {
            ew_error_format(&crew->note,
                            "no sensor measures %s, and an estimate never decides a clock",
                            device ? device->id : "the CPU");
            return;
        }
        ew_knob knob = knobs[clock.kind];
        member->clocks[knob] = (int)i;
        member->set[knob] = clock.levels[clock.level_count - 1];
        planned->levels[knob] = (ew_levels){clock.levels, clock.level_count};
    }
    /* A power limit only lowers the core clock in another way. */
    if (member->clocks[EW_KNOB_CORE_MHZ] != EW_ABSENT) {
        member->clocks[EW_KNOB_POWER_LIMIT_W] = EW_ABSENT;
        planned->levels[EW_KNOB_POWER_LIMIT_W].count = 0;
    }
}

static void enlist(ew_crew *crew, size_t worker, bool fixed, bool node_measured,
                   ew_planned_worker *planned) {
    /* A seated device's facts never change. */
    const ew_device_info *device = worker == EW_CPU ? NULL : &crew->dispatcher->seats[worker].info;
    ew_member *member = &crew->members[crew->count++];
    *member =
        (ew_member){.worker = worker, .sensor = device ? find_sensor(crew, device) : EW_ABSENT};
    for (int knob = 0; knob < EW_KNOBS; knob++)
        member->clocks[knob] = EW_ABSENT;
    bool on_cpu = !device || device->is_cpu, own_sensor = member->sensor != EW_ABSENT;
    planned->may_work = true;
    planned->measured = on_cpu ? crew->cpu_measured : own_sensor || node_measured;
    /* A guess at a GPU's power must not be what leaves it out. */
    planned->may_rest = !fixed && crew->roster > 1 && (on_cpu || planned->measured);
    member->guessed_watts = on_cpu || planned->measured ? 0 : GUESSED_GPU_WATTS;
    if (!fixed)
        find_clocks(crew, device, device ? own_sensor : crew->cpu_measured, member, planned);
    size_t length = strlen(crew->machine);
    snprintf(crew->machine + length, sizeof crew->machine - length, " %s %s %d",
             device ? device->id : ew_pool_report(crew->pool).isa, device ? device->name : "",
             planned->measured);
}

ew_planner *ew_crew_gather(ew_crew *crew, ew_plan_account *account) {
    ew_crew_dismiss(crew);
    crew->roster = ew_crew_roster(crew);
    crew->count = 0;
    pthread_mutex_lock(&crew->dispatcher->lock);
    bool fixed = crew->dispatcher->schedule.policy.fixed;
    bool cpu_works = crew->dispatcher->schedule.policy.workers[EW_CPU].able;
    pthread_mutex_unlock(&crew->dispatcher->lock);

    /* A cluster's nodes share a home, and so a cache. */
    memset(crew->machine, 0, sizeof crew->machine);
    gethostname(crew->machine, sizeof crew->machine - 1);
    bool node_measured = survey_sensors(crew);
    ew_planned_worker planned[EW_MOST_WORKERS] = {0};
    for (size_t worker = 0; worker < EW_MOST_WORKERS; worker++)
        if (crew->roster >> worker & 1)
            enlist(crew, worker, fixed, node_measured, &planned[crew->count]);

    size_t most = (size_t)ew_pool_report(crew->pool).threads, count = fixed ? 1 : most;
    double *threads = calloc(count, sizeof *threads);
    if (!threads)
        return NULL;
    for (size_t i = 0; i < count; i++)
        threads[i] = (double)(most - count + 1 + i);
    planned[EW_MASTER].levels[EW_KNOB_THREADS] = (ew_levels){threads, count};
    planned[EW_MASTER].may_work = cpu_works || crew->count == 1;
    ew_planner *planner =
        ew_planner_new(planned, crew->count, crew->planning.energy_weight, account);
    free(threads);
    return planner;
}

static void seat(const ew_crew *crew, int threads, uint64_t resting) {
    pthread_mutex_lock(&crew->dispatcher->lock);
    ew_pool_set_width(crew->pool, threads);
    ew_dispatcher_arrange(crew->dispatcher, threads, resting);
    pthread_mutex_unlock(&crew->dispatcher->lock);
}

/* A clock is left alone until something other than its top is wanted. */
static bool set_clocks(ew_crew *crew, ew_member *member, const ew_setting *setting) {
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        if (member->clocks[knob] == EW_ABSENT || member->set[knob] == setting->knobs[knob])
            continue;
        member->set[knob] = setting->knobs[knob];
        crew->clocks_moved = true;
        if (ew_clocks_set(crew->planning.clocks, (size_t)member->clocks[knob], member->set[knob],
                          NULL, &crew->note) != EW_OK)
            return false;
    }
    return true;
}

bool ew_crew_apply(ew_crew *crew, const ew_duty *duties) {
    uint64_t resting = 0;
    for (size_t i = 0; i < crew->count; i++) {
        if (!set_clocks(crew, &crew->members[i], &duties[i].setting))
            return false;
        resting |= (uint64_t)duties[i].rests << crew->members[i].worker;
    }
    seat(crew, (int)duties[EW_MASTER].setting.knobs[EW_KNOB_THREADS], resting);
    return true;
}

void ew_crew_dismiss(ew_crew *crew) {
    seat(crew, ew_pool_report(crew->pool).threads, 0);
    if (crew->clocks_moved)
        ew_clocks_restore(crew->planning.clocks, &crew->note);
    crew->clocks_moved = false;
}
