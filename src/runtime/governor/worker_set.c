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

uint64_t ew_worker_set_available(const ew_worker_set *worker_set) {
    ew_dispatcher *dispatcher = worker_set->dispatcher;
    uint64_t available = 1;
    pthread_mutex_lock(&dispatcher->lock);
    for (size_t worker = EW_CPU + 1; worker < dispatcher->schedule.policy.count; worker++)
        if (dispatcher->worker_slots[worker].evaluations &&
            !dispatcher->worker_slots[worker].failed)
            available |= (uint64_t)1 << worker;
    pthread_mutex_unlock(&dispatcher->lock);
    return available;
}

static size_t sensor_count(const ew_worker_set *worker_set) {
    return worker_set->blind ? 0 : ew_meter_sensor_count(worker_set->planning.meter);
}

static bool same_card(const char *address, const ew_device_info *device) {
    return address && *address && strcasecmp(address, device->pci_address) == 0;
}

static int find_sensor(const ew_worker_set *worker_set, const ew_device_info *device) {
    int found = EW_NO_INDEX;
    for (size_t i = 0; i < sensor_count(worker_set); i++) {
        ew_sensor_report sensor = ew_meter_sensor(worker_set->planning.meter, i);
        if (same_card(sensor.pci_address, device) && (sensor.counted || found == EW_NO_INDEX))
            found = (int)i;
    }
    return found;
}

/* Returns whether a sensor of the CPU's takes in the GPUs too, as a whole node's does. */
static bool inspect_sensors(ew_worker_set *worker_set) {
    unsigned with_cpu = 0;
    worker_set->tick_seconds = 0;
    for (size_t i = 0; i < sensor_count(worker_set); i++) {
        ew_sensor_report sensor = ew_meter_sensor(worker_set->planning.meter, i);
        with_cpu |= sensor.counted && sensor.parts & EW_PART_CPU ? sensor.parts : 0;
        if (sensor.counted || sensor.pci_address)
            worker_set->tick_seconds = fmax(worker_set->tick_seconds, sensor.tick_seconds);
    }
    worker_set->cpu_measured = with_cpu != 0;
    return with_cpu & EW_PART_GPU;
}

/* `device` is NULL for the CPU. */
static void find_clocks(ew_worker_set *worker_set, const ew_device_info *device, bool own_sensor,
                        ew_governed_worker *member, ew_planned_worker *planned) {
    static const ew_knob knobs[EW_CLOCK_KINDS] = {EW_KNOB_CPU_MHZ, EW_KNOB_CORE_MHZ,
                                                  EW_KNOB_MEM_MHZ, EW_KNOB_POWER_LIMIT_W};
    for (size_t i = 0;
         worker_set->planning.clocks && i < ew_clocks_count(worker_set->planning.clocks); i++) {
        ew_clock_report clock = ew_clocks_report(worker_set->planning.clocks, i);
        if (clock.refusal || clock.level_count < 2 ||
            !(device ? same_card(clock.pci_address, device) : clock.kind == EW_CLOCK_CPU))
            continue;
        if (!own_sensor) {
            ew_error_format(&worker_set->note,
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
    if (member->clocks[EW_KNOB_CORE_MHZ] != EW_NO_INDEX) {
        member->clocks[EW_KNOB_POWER_LIMIT_W] = EW_NO_INDEX;
        planned->levels[EW_KNOB_POWER_LIMIT_W].count = 0;
    }
}

static void add_worker(ew_worker_set *worker_set, size_t worker, bool fixed, bool node_measured,
                       ew_planned_worker *planned) {
    /* A started device's facts never change. */
    const ew_device_info *device =
        worker == EW_CPU ? NULL : &worker_set->dispatcher->worker_slots[worker].info;
    ew_governed_worker *member = &worker_set->members[worker_set->count++];
    *member = (ew_governed_worker){
        .worker = worker, .sensor = device ? find_sensor(worker_set, device) : EW_NO_INDEX};
    for (int knob = 0; knob < EW_KNOBS; knob++)
        member->clocks[knob] = EW_NO_INDEX;
    bool on_cpu = !device || device->is_cpu, own_sensor = member->sensor != EW_NO_INDEX;
    planned->may_work = true;
    planned->measured = on_cpu ? worker_set->cpu_measured : own_sensor || node_measured;
    /* A guess at a GPU's power must not be what leaves it out. */
    planned->may_rest = !fixed && worker_set->available > 1 && (on_cpu || planned->measured);
    member->guessed_watts = on_cpu || planned->measured ? 0 : GUESSED_GPU_WATTS;
    if (!fixed)
        find_clocks(worker_set, device, device ? own_sensor : worker_set->cpu_measured, member,
                    planned);
    size_t length = strlen(worker_set->machine);
    snprintf(worker_set->machine + length, sizeof worker_set->machine - length, " %s %s %d",
             device ? device->id : ew_pool_report(worker_set->pool).isa, device ? device->name : "",
             planned->measured);
}

ew_planner *ew_worker_set_refresh(ew_worker_set *worker_set, ew_plan_account *account) {
    ew_worker_set_restore(worker_set);
    worker_set->available = ew_worker_set_available(worker_set);
    worker_set->count = 0;
    pthread_mutex_lock(&worker_set->dispatcher->lock);
    bool fixed = worker_set->dispatcher->schedule.policy.fixed;
    bool cpu_works = worker_set->dispatcher->schedule.policy.workers[EW_CPU].able;
    pthread_mutex_unlock(&worker_set->dispatcher->lock);

    /* A cluster's nodes share a home, and so a cache. */
    memset(worker_set->machine, 0, sizeof worker_set->machine);
    gethostname(worker_set->machine, sizeof worker_set->machine - 1);
    bool node_measured = inspect_sensors(worker_set);
    ew_planned_worker planned[EW_MOST_WORKERS] = {0};
    for (size_t worker = 0; worker < EW_MOST_WORKERS; worker++)
        if (worker_set->available >> worker & 1)
            add_worker(worker_set, worker, fixed, node_measured, &planned[worker_set->count]);

    size_t most = (size_t)ew_pool_report(worker_set->pool).threads, count = fixed ? 1 : most;
    double *threads = calloc(count, sizeof *threads);
    if (!threads)
        return NULL;
    for (size_t i = 0; i < count; i++)
        threads[i] = (double)(most - count + 1 + i);
    planned[EW_MASTER].levels[EW_KNOB_THREADS] = (ew_levels){threads, count};
    planned[EW_MASTER].may_work = cpu_works || worker_set->count == 1;
    ew_planner *planner =
        ew_planner_new(planned, worker_set->count, worker_set->planning.energy_weight, account);
    free(threads);
    return planner;
}

static void arrange(const ew_worker_set *worker_set, int threads, uint64_t resting) {
    pthread_mutex_lock(&worker_set->dispatcher->lock);
    ew_pool_set_width(worker_set->pool, threads);
    ew_dispatcher_arrange(worker_set->dispatcher, threads, resting);
    pthread_mutex_unlock(&worker_set->dispatcher->lock);
}

/* A clock is left alone until something other than its top is wanted. */
static bool set_clocks(ew_worker_set *worker_set, ew_governed_worker *member,
                       const ew_setting *setting) {
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        if (member->clocks[knob] == EW_NO_INDEX || member->set[knob] == setting->knobs[knob])
            continue;
        member->set[knob] = setting->knobs[knob];
        worker_set->clocks_moved = true;
        if (ew_clocks_set(worker_set->planning.clocks, (size_t)member->clocks[knob],
                          member->set[knob], NULL, &worker_set->note) != EW_OK)
            return false;
    }
    return true;
}

bool ew_worker_set_apply(ew_worker_set *worker_set, const ew_duty *duties) {
    uint64_t resting = 0;
    for (size_t i = 0; i < worker_set->count; i++) {
        if (!set_clocks(worker_set, &worker_set->members[i], &duties[i].setting))
            return false;
        resting |= (uint64_t)duties[i].rests << worker_set->members[i].worker;
    }
    arrange(worker_set, (int)duties[EW_MASTER].setting.knobs[EW_KNOB_THREADS], resting);
    return true;
}

void ew_worker_set_restore(ew_worker_set *worker_set) {
    arrange(worker_set, ew_pool_report(worker_set->pool).threads, 0);
    if (worker_set->clocks_moved)
        ew_clocks_restore(worker_set->planning.clocks, &worker_set->note);
    worker_set->clocks_moved = false;
}
