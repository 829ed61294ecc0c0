#include "cli/energy/search_energy.h"

#include <strings.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

enum { TIMELINE_ROWS = 64, TIMELINE_WORKERS = 64 };

static size_t count_workers(const search_energy *energy) {
    return ew_min(ew_runtime_worker_count(energy->runtime), TIMELINE_WORKERS);
}

static void note_progress(search_energy *energy, bool last) {
    double row[1 + TIMELINE_WORKERS] = {ew_clock_seconds() - energy->started};
    for (size_t i = 0, count = count_workers(energy); i < count; i++)
        row[1 + i] = (double)ew_runtime_worker_report(energy->runtime, i).evaluations;
    ew_timeline_offer(&energy->timeline, row, last);
}

static void on_sample(void *user) {
    search_energy *energy = user;
    if (energy->runtime)
        note_progress(energy, false);
}

ew_status open_search_energy(search_energy *energy, const char *devices, ew_error *error) {
    ew_meter_options options = {.no_drivers = devices && strcasecmp(devices, "cpu") == 0,
                                .on_sample = on_sample,
                                .user = energy};
    recover_clocks();
    EW_TRY(ew_meter_new(&options, &energy->meter, error));
    if (energy->idle_seconds > 0 && ew_meter_sensor_count(energy->meter))
        EW_TRY(ew_meter_measure_idle(energy->meter, energy->idle_seconds, error));
    return energy->set_clocks ? open_clocks(&energy->guarded, error) : EW_OK;
}

void close_search_energy(search_energy *energy) {
    close_clocks(&energy->guarded);
    ew_meter_free(energy->meter);
    ew_timeline_free(&energy->timeline);
}

void start_search_energy(search_energy *energy, const ew_runtime *runtime) {
    ew_timeline_free(&energy->timeline);
    energy->timeline = (ew_timeline){.width = 1 + TIMELINE_WORKERS, .most_rows = TIMELINE_ROWS};
    energy->runtime = runtime;
    energy->started = ew_clock_seconds();
    ew_error error;
    if (ew_meter_start(energy->meter, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: %s\n", error.message);
}

void stop_search_energy(search_energy *energy) {
    ew_meter_stop(energy->meter, &energy->total);
    note_progress(energy, true);
    if (energy->guarded.clocks)
        ew_clocks_restore(energy->guarded.clocks, NULL); /* closing tries again, and tells */
}

static json_t *column_json(const ew_timeline *timeline, size_t column) {
    json_t *list = json_array();
    for (size_t i = 0; i < timeline->count; i++) {
        double value = ew_timeline_row(timeline, i)[column];
        ew_json_push(&list, column ? json_integer((json_int_t)value) : json_real(value));
    }
    return list;
}

json_t *timeline_json(const search_energy *energy) {
    json_t *workers = json_array();
    for (size_t i = 0; energy->runtime && i < count_workers(energy); i++)
        ew_json_push(&workers,
                     json_pack("{ss so}", "id", ew_runtime_worker_report(energy->runtime, i).id,
                               "evaluations", column_json(&energy->timeline, 1 + i)));
    return json_pack("{so so}", "seconds", column_json(&energy->timeline, 0), "workers", workers);
}
