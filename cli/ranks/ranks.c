#include "cli/ranks/ranks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "cli/search/progress.h"
#include "evowatt/world.h"

/* Long enough for the launcher to end the job after rank 0's message, which then is the only one.
 */
enum { GRACE_SECONDS = 5 };

static const char *const OWN_MACHINE[] = {"measure", "devices", "probe",
                                          "clocks",  "tune",    "compare"};

/* A process is one rank, so these are its own. */
static ew_world *world;
static uint64_t purpose;
static progress_display *service; /* on a rank that serves, once its work has begun */

static bool coordinates(void) {
    return world && ew_world_place(world).rank == 0;
}

/* How many arguments a machine option takes up; 0 for any other. */
static int count_machine_words(const char *argument) {
    size_t length = strcspn(argument, "=");
    for (const option_spec *spec = machine_options; spec->name; spec++)
        if (strncmp(argument, "--", 2) == 0 && length == 2 + strlen(spec->name) &&
            strncmp(argument + 2, spec->name, length - 2) == 0)
            return spec->placeholder && !argument[length] ? 2 : 1;
    return 0;
}

/* Lists the command and its machine options, and hashes the rest into `purpose`. */
static int sort_arguments(int count, char **arguments, char **machine) {
    int listed = 0;
    machine[listed++] = arguments[0];
    bool options = true;
    for (int i = 0; i < count;) {
        int words = options ? count_machine_words(arguments[i]) : 0;
        options &= strcmp(arguments[i], "--") != 0;
        if (words == 0) {
            purpose = ew_hash(purpose, arguments[i], strlen(arguments[i]));
            i++;
        }
        for (; words > 0 && i < count; words--)
            machine[listed++] = arguments[i++];
    }
    return listed;
}

ew_status divide_node(search_run *run, ew_error *error) {
    if (!world)
        return EW_OK;
    EW_TRY(ew_world_divide(world, purpose, &run->machine, error));
    if (ew_world_rank_report(world, 0).ranks_on_node == 1)
        return EW_OK;
    /* A plan of threads and clocks goes by sensors that would see the node's other ranks too. */
    run->weight_text = NULL;
    if (run->set_clocks)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--set-clocks needs one rank a node, since ranks share its clocks");
    return EW_OK;
}

static bool goes_on(const ew_progress *progress, void *user) {
    (void)user;
    return !service || show_progress(service, progress);
}

/* Gathering the ranks' answers brings any rank's failure before rank 0 reads its input. */
ew_status attach_rank(search_run *run, ew_error *error) {
    if (!world)
        return EW_OK;
    ew_world_enlist(world, &(ew_enlistment){.runtime = run->runtime,
                                            .meter = ew_recorder_meter(run->recorder),
                                            .energy_weight = run->energy_weight,
                                            .progress = goes_on,
                                            .user = NULL});
    return coordinates() ? ew_world_call_roll(world, error) : EW_OK;
}

void start_other_ranks(void) {
    if (coordinates())
        ew_world_call_roll(world, NULL); /* a failure comes again with the search */
}

static void warn_of_failures(const json_t *rank) {
    const json_t *workers = json_object_get(json_object_get(rank, "run"), "workers");
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const char *id, *failure;
        if (json_unpack(json_array_get(workers, i), "{ss ss}", "id", &id, "failure", &failure) == 0)
            fprintf(
                stderr,
                "evowatt: warning: %s of rank %d went out of use, and others did its work: %s\n",
                id, (int)json_integer_value(json_object_get(rank, "rank")), failure);
    }
}

json_t *collect_other_ranks(void) {
    if (!coordinates() || ew_world_call_roll(world, NULL) != EW_OK)
        return NULL;
    json_t *ranks = json_array();
    for (int rank = 0; rank < ew_world_place(world).ranks; rank++) {
        ew_rank_report report = ew_world_rank_report(world, rank);
        ew_traffic traffic = report.traffic;
        json_t *entry = json_pack(
            "{si ss si sb s{sI sI sI sI} so*}", "rank", rank, "node", report.node, "first_on_node",
            report.first_on_node, "left_out", report.left_out, "traffic", "lots",
            (json_int_t)traffic.lots, "units", (json_int_t)traffic.units, "bytes_out",
            (json_int_t)traffic.bytes_out, "bytes_back", (json_int_t)traffic.bytes_back, "run",
            report.answer ? json_loads(report.answer, 0, NULL) : NULL);
        warn_of_failures(entry);
        if (json_array_append_new(ranks, entry) != 0) {
            json_decref(ranks);
            return NULL;
        }
    }
    return ranks;
}

/* Rank 0 gathers their answers when its runtime is ready, and before and after its work. */
static ew_status serve(search_run *run, const char *command, progress_display *display,
                       ew_error *error) {
    ew_status (*serve_until_gather)(ew_world *, ew_error *) =
        strcmp(command, "optimize") == 0 ? ew_optimize_serve : ew_select_serve;
    EW_TRY(open_search_run(run, error));
    run->quiet = true;
    run->reported_workers = UINT64_MAX; /* rank 0 tells of them */
    EW_TRY(serve_until_gather(world, error));
    ew_world_answer_roll(world, "");
    EW_TRY(serve_until_gather(world, error));
    start_progress(service = display, run);
    begin_work(run);
    ew_world_answer_roll(world, "");
    EW_TRY(serve_until_gather(world, error));
    end_work(run, EW_OK, NULL); /* without memory, the answer is only empty */
    char *text = json_dumps(run->report, JSON_COMPACT);
    ew_world_answer_roll(world, text);
    free(text);
    return serve_until_gather(world, error);
}

/* For a command that makes no search, the ranks only check that they were asked the same. */
static ew_status agree(ew_error *error) {
    return ew_world_divide(world, purpose, &(ew_runtime_options){.devices = "cpu"}, error);
}

/* Its failure is rank 0's to tell, so that there is one message and one exit status. */
static ew_status work(int count, char **machine, bool searches, ew_error *error) {
    search_run run = {0};
    progress_display display;
    const option_group groups[] = {{"The run", machine_options, &run}, {0}};
    command_line line = {.groups = groups, .rule = OPERANDS_NONE};
    ew_status status = searches ? parse_command_line(&line, count, machine, error) : EW_OK;
    if (status == EW_OK)
        status = searches ? serve(&run, machine[0], &display, error) : agree(error);
    service = NULL;
    close_search_run(&run);
    ew_arena_free(&line.lists);
    return ew_world_leave(world, status, error);
}

static ew_status coordinate(command_function *command, int count, char **arguments, bool searches,
                            ew_error *error) {
    ew_world *joined = world;
    ew_status status = searches ? EW_OK : agree(error);
    if (!searches)
        world = NULL;
    if (status == EW_OK)
        status = command(count, arguments, error);
    fflush(stdout);
    ew_status left = ew_world_leave(joined, status, status == EW_OK ? error : NULL);
    return status == EW_OK ? left : status;
}

ew_status run_on_ranks(command_function *command, int count, char **arguments, ew_error *error) {
    for (size_t i = 0; i < sizeof OWN_MACHINE / sizeof *OWN_MACHINE; i++)
        if (strcmp(arguments[0], OWN_MACHINE[i]) == 0)
            return command(count, arguments, error);
    ew_launcher_unbind();
    ew_launch_place place = ew_launcher_place();
    if (place.ranks == 1)
        return command(count, arguments, error);
    char **machine = calloc((size_t)count + 2, sizeof *machine);
    ew_status status = machine ? ew_world_join(&world, error) : EW_FAIL_MEMORY(error);
    if (status == EW_OK) {
        setenv("EVOWATT_MPI", "off", 1); /* a user's command may be evowatt again */
        int listed = sort_arguments(count, arguments, machine);
        bool searches =
            strcmp(arguments[0], "select") == 0 || strcmp(arguments[0], "optimize") == 0;
        status = coordinates() ? coordinate(command, count, arguments, searches, error)
                               : work(listed, machine, searches, error);
        world = NULL;
    } else if (place.rank > 0) {
        sleep(GRACE_SECONDS);
    }
    free(machine);
    return status;
}
