/* Each rank has a file in the shared folder. It is empty while the rank runs, which touches it now
 * and then. It then holds the rank's result, until rank 0 removes it. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/external/folders.h"
#include "base/hash.h"
#include "base/strings/text.h"
#include "evowatt/world.h"
#include "report/measure/measure.h"
#include "report/values.h"

/* In seconds: how much later than this one a rank may start; how often a file is touched, and after
 * how long without that its rank counts as dead; and what is left before a launcher's SIGKILL. */
static const double START_SKEW = 3, TOUCH_INTERVAL = 10, SILENCE = 60, HURRIED_WAIT = 0.7;
static const double SHORTEST_SLEEP = 0.002, LONGEST_SLEEP = 0.5;

struct ew_gathering {
    ew_launch_place place;
    char stem[PATH_MAX - 16], own[PATH_MAX];
    double started, touched, give_up_at;
    double created; /* by the file system's clock */
    int file;       /* locked while this rank lives */
    bool leaves_file;
    bool (*hurry)(void *user);
    void *user;
};

static uint64_t hash_variable(uint64_t hash, const char *name) {
    const char *text = getenv(name);
    return text ? ew_hash(hash, text, strlen(text) + 1) : hash;
}

/* The same in all ranks of one launch. MPICH's launcher tells its ranks no id. */
static uint64_t name_launch(void) {
    static const char *const ids[] = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "PMI_JOBID"};
    char folder[PATH_MAX];
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        if (getenv(ids[i]))
            return hash_variable(hash_variable(0, "OMPI_MCA_orte_precondition_transports"), ids[i]);
    uint64_t job = hash_variable(0, "SLURM_JOB_ID");
    if (getenv("SLURM_STEP_ID") && !getenv("MPI_LOCALRANKID"))
        return hash_variable(job, "SLURM_STEP_ID");
    return getcwd(folder, sizeof folder) ? ew_hash(job, folder, strlen(folder)) : job;
}

static const char *file_of(const ew_gathering *all, int rank, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s.%d", all->stem, rank);
    return path;
}

/* Opening a file makes NFS ask its server, which stat alone does not. */
static bool look_at(const char *path, double *changed, bool *filled) {
    struct stat facts;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool found = file >= 0 && fstat(file, &facts) == 0;
    if (file >= 0)
        close(file);
    *changed = found ? (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec : 0;
    *filled = found && facts.st_size > 0;
    return found;
}

/* Launches without an id can share a name. A file that a dead rank left has no lock. */
static bool is_in_use(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool locked = file >= 0 && flock(file, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (file >= 0)
        close(file);
    return locked;
}

/* Fails with EEXIST if another launch has this name. */
static bool announce(ew_gathering *all, const char *folder) {
    bool filled;
    if (snprintf(all->stem, sizeof all->stem, "%s/.evowatt-%016llx", folder,
                 (unsigned long long)name_launch()) >= (int)sizeof all->stem) {
        errno = ENAMETOOLONG;
        return false;
    }
    if (!is_in_use(file_of(all, all->place.rank, all->own)))
        unlink(all->own);
    all->file = open(all->own, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (all->file < 0)
        return false;
    flock(all->file, LOCK_EX | LOCK_NB); /* not every file system has locks */
    look_at(all->own, &all->created, &filled);
    return true;
}

static bool announce_at_home(ew_gathering *all) {
    char folder[PATH_MAX];
    if (!ew_state_path(".", folder))
        return false;
    ew_make_folders_of(folder, 0700);
    return announce(all, folder);
}

ew_status ew_gathering_new(const char *folder, ew_gathering **gathering, ew_error *error) {
    ew_gathering made = {ew_launcher_place(), .started = ew_clock_seconds(),
                         .touched = ew_clock_seconds(), .give_up_at = INFINITY};
    *gathering = NULL;
    if (made.place.ranks < 2)
        return EW_OK;
    errno = 0;
    bool announced = folder ? announce(&made, folder)
                            : announce_at_home(&made) || (errno != EEXIST && announce(&made, "."));
    if (!announced && errno == EEXIST)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "another job from this folder is being measured, and the launcher gives no "
                       "id to tell them apart; give each job its own --gather folder");
    if (!announced)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "cannot write in %s: %s; give --gather a folder that all nodes share",
                       ew_show_path(folder ? folder : ".").text, strerror(errno));
    if (!(*gathering = malloc(sizeof made))) {
        unlink(made.own);
        close(made.file);
        return EW_FAIL_MEMORY(error);
    }
    **gathering = made;
    return EW_OK;
}

void ew_gathering_free(ew_gathering *gathering) {
    if (!gathering)
        return;
    close(gathering->file);
    if (!gathering->leaves_file)
        unlink(gathering->own);
    free(gathering);
}

void ew_gathering_keep_alive(ew_gathering *gathering) {
    if (!gathering || ew_clock_seconds() < gathering->touched + TOUCH_INTERVAL)
        return;
    gathering->touched = ew_clock_seconds();
    utimensat(AT_FDCWD, gathering->own, NULL, 0);
}

/* Another rank, as seen from this one. Start from zero, but for `path`. */
typedef struct peer {
    char path[PATH_MAX];
    double changed, heard_at, sleep;
    bool alive, filled;
} peer;

/* Looks at the peer after a growing pause. False once it has a result, or none can be expected. */
static bool await(ew_gathering *all, peer *other) {
    usleep((useconds_t)(1e6 * other->sleep));
    ew_gathering_keep_alive(all);
    double now = ew_clock_seconds(), changed;
    other->sleep = fmin(fmax(1.3 * other->sleep, SHORTEST_SLEEP), LONGEST_SLEEP);
    if (all->hurry && all->hurry(all->user))
        all->give_up_at = fmin(all->give_up_at, now + HURRIED_WAIT);
    other->sleep = fmax(0, fmin(other->sleep, all->give_up_at - now));
    /* An older file is what a killed job of the same name left. */
    bool found = look_at(other->path, &changed, &other->filled) && changed > all->created - SILENCE;
    if (changed != other->changed)
        other->changed = changed, other->heard_at = now;
    other->filled &= found;
    other->alive = found && now < other->heard_at + SILENCE;
    return !other->filled && now < all->give_up_at &&
           (other->alive || now < all->started + START_SKEW);
}

static ew_status collect(ew_gathering *all, json_t *run, ew_error *error) {
    json_t *parts = json_array();
    ew_json_push(&parts, ew_json_part(run));
    for (int rank = 1; rank < all->place.ranks; rank++) {
        peer other = {.path = ""};
        file_of(all, rank, other.path);
        while (await(all, &other))
            continue;
        json_t *part = other.filled ? json_load_file(other.path, 0, NULL) : NULL;
        bool whole = ew_json_number(part, "format") == EW_RESULT_FORMAT &&
                     ew_json_number(part, "run.seconds") >= 0;
        if (whole || !other.alive)
            unlink(other.path);
        ew_json_push(&parts, whole ? json_incref(part) : json_null());
        json_decref(part);
    }
    bool done = parts && ew_json_total(run, parts);
    json_decref(parts);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status hand_over(ew_gathering *all, json_t *run, bool *taken, ew_error *error) {
    json_t *part = ew_json_part(run);
    ew_status status = part ? ew_report_save_json(part, all->own, error) : EW_FAIL_MEMORY(error);
    json_decref(part);
    EW_TRY(status);
    close(all->file); /* saving has replaced the file that was locked */
    all->file = open(all->own, O_RDWR | O_CLOEXEC);
    flock(all->file, LOCK_EX | LOCK_NB);
    peer first = {.path = ""};
    file_of(all, 0, first.path);
    for (bool hopeful = true, filled; hopeful && !*taken;) {
        double changed;
        hopeful = await(all, &first);
        *taken = !look_at(all->own, &changed, &filled);
    }
    all->leaves_file = first.alive;
    return EW_OK;
}

ew_status ew_gathering_finish(ew_gathering *gathering, ew_report *report, bool (*hurry)(void *user),
                              void *user, bool *taken, ew_error *error) {
    json_t *run = json_object_get(report, "run");
    *taken = false;
    if (!gathering)
        return EW_OK;
    gathering->hurry = hurry;
    gathering->user = user;
    return gathering->place.rank == 0 ? collect(gathering, run, error)
                                      : hand_over(gathering, run, taken, error);
}
