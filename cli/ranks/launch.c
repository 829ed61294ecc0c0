#include "cli/ranks/launch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "cli/ranks/ranks.h"
#include "cli/search/progress.h"

/* Long enough for the launcher to end the job after rank 0's message, which then is the only one.
 */
enum { GRACE_SECONDS = 5 };

static const char *const OWN_MACHINE[] = {"measure", "devices", "probe",
                                          "clocks",  "tune",    "compare"};

static progress_display *service; /* on a rank that serves, once its work has begun */

static bool goes_on(const ew_progress *progress, void *user) {
    (void)user;
    return !service || show_progress(service, progress);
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
            this_rank.purpose = ew_hash(this_rank.purpose, arguments[i], strlen(arguments[i]));
            i++;
        }
        for (; words > 0 && i < count; words--)
            machine[listed++] = arguments[i++];
    }
    return listed;
}

/* Rank 0 gathers their answers when its runtime is ready, and before and after its work. */
static ew_status serve(search_run *run, const char *command, progress_display *display,
                       ew_error *error) {
    ew_status (*serve_until_gather)(ew_world *, ew_error *) =
        strcmp(command, "optimize") == 0 ? ew_optimize_serve : ew_select_serve;
    EW_TRY(open_search_run(run, error));
    run->quiet = true;
    run->reported_workers = UINT64_MAX; /* rank 0 tells of them */
    EW_TRY(serve_until_gather(this_rank.world, error));
    ew_world_answer_roll(this_rank.world, "");
    EW_TRY(serve_until_gather(this_rank.world, error));
    start_progress(service = display, run);
    begin_work(run);
    ew_world_answer_roll(this_rank.world, "");
    EW_TRY(serve_until_gather(this_rank.world, error));
    end_work(run, EW_OK, NULL); /* without memory, the answer is only empty */
    char *text = json_dumps(run->report, JSON_COMPACT);
    ew_world_answer_roll(this_rank.world, text);
    free(text);
    return serve_until_gather(this_rank.world, error);
}

/* For a command that makes no search, the ranks only check that they were asked the same. */
static ew_status agree(ew_error *error) {
    return ew_world_divide(this_rank.world, this_rank.purpose,
                           &(ew_runtime_options){.devices = "cpu"}, error);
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
    return ew_world_leave(this_rank.world, status, error);
}

static ew_status coordinate(command_function *command, int count, char **arguments, bool searches,
                            ew_error *error) {
    ew_world *joined = this_rank.world;
    ew_status status = searches ? EW_OK : agree(error);
    if (!searches)
        this_rank.world = NULL;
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
    ew_status status = machine ? ew_world_join(&this_rank.world, error) : EW_FAIL_MEMORY(error);
    if (status == EW_OK) {
        setenv("EVOWATT_MPI", "off", 1); /* a user's command may be evowatt again */
        this_rank.progress = goes_on;
        int listed = sort_arguments(count, arguments, machine);
        bool searches =
            strcmp(arguments[0], "select") == 0 || strcmp(arguments[0], "optimize") == 0;
        status = coordinates() ? coordinate(command, count, arguments, searches, error)
                               : work(listed, machine, searches, error);
        this_rank.world = NULL;
    } else if (place.rank > 0) {
        sleep(GRACE_SECONDS);
    }
    free(machine);
    return status;
}
