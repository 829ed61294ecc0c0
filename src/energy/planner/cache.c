/* The history, kept from one run to the next. A file is named after the hash of the machine and its
 * operating points, so it fits any planner that finds it. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/external/folders.h"
#include "base/hash.h"
#include "base/record.h"
#include "energy/planner/state.h"

static const char KIND[] = "machine";
enum { VERSION = 1 };
/* Another run's work may differ, so its windows count for less, and for no more than a few. */
static const double FADING = 0.7, MOST_WEIGHT = 4;
static const double MOST_FIGURE = 1e30;

static bool locate(const ew_planner *planner, const char *machine, char path[PATH_MAX]) {
    uint64_t hash = ew_hash(0, machine, strlen(machine));
    for (size_t worker = 0; worker < planner->model.workers; worker++) {
        const ew_worker_points *choices = &planner->model.points[worker];
        const uint64_t facts[] = {choices->working, choices->count, choices->counted};
        hash = ew_hash(hash, facts, sizeof facts);
        for (size_t i = 0; i < choices->count; i++)
            hash = ew_hash(hash, choices->options[i].setting.knobs, EW_KNOBS * sizeof(double));
    }
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64 ".%s", hash, KIND);
    return ew_cache_path(name, path);
}

static void transfer_figure(ew_record *record, double *value, bool may_be_zero) {
    ew_record_bytes(record, value, sizeof *value);
    if (record->reading && !(may_be_zero && *value == 0))
        record->failed |= !(*value > 1 / MOST_FIGURE && *value < MOST_FIGURE);
}

static void transfer_window(ew_record *record, const ew_cost_model *model, ew_window *window) {
    transfer_figure(record, &window->weight, false);
    transfer_figure(record, &window->whole.seconds, false);
    transfer_figure(record, &window->whole.watts, false);
    transfer_figure(record, &window->serial, true);
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_work_seen *own = &window->workers[worker];
        uint32_t option = window->configuration.options[worker];
        ew_record_bounded(record, &option, (uint32_t)model->points[worker].count - 1);
        window->configuration.options[worker] = (uint16_t)option;
        transfer_figure(record, &own->rate, true);
        transfer_figure(record, &own->busy, own->rate == 0);
        transfer_figure(record, &own->watts, false);
    }
}

void ew_planner_recall(ew_planner *planner, const char *machine) {
    char path[PATH_MAX];
    ew_record record = {0};
    ew_window_history *history = &planner->history;
    uint32_t count = 0;
    if (locate(planner, machine, path) &&
        ew_record_load(&record, path, KIND, VERSION, NULL) == EW_OK)
        ew_record_bounded(&record, &count, EW_MOST_WINDOWS);
    bool has_usual = false;
    for (ew_window *own = history->windows; own < history->windows + count; own++) {
        transfer_window(&record, &planner->model, own);
        own->weight = fmax(EW_LEAST_WEIGHT, FADING * fmin(own->weight, MOST_WEIGHT));
        own->stale = own->recalled = true;
        has_usual |= ew_configuration_equal(&own->configuration, &planner->usual, history->workers);
    }
    /* The usual configuration is what scales the old run's work to this one's. */
    planner->account->remembered = has_usual && !record.failed;
    history->count = planner->account->remembered ? count : 0;
    ew_record_free(&record);
}

void ew_planner_remember(const ew_planner *planner, const char *machine) {
    char path[PATH_MAX];
    if (planner->account->trials == 0 || !locate(planner, machine, path))
        return;
    ew_record record;
    uint32_t count = (uint32_t)planner->history.count;
    ew_record_start(&record, KIND, VERSION);
    EW_RECORD_VALUE(&record, count);
    for (size_t i = 0; i < count; i++) {
        ew_window window = planner->history.windows[i];
        transfer_window(&record, &planner->model, &window);
    }
    ew_make_folders_of(path, S_IRWXU);
    ew_record_save(&record, path, NULL);
    ew_record_free(&record);
}
