#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/strings/suggest.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/ranks/launch.h"

enum { EXIT_DONE = 0, EXIT_OTHER_FAILURE = 1, EXIT_BAD_INPUT = 2 };

static const struct command {
    const char *name, *purpose;
    ew_status (*run)(int count, char **arguments, ew_error *error);
    const char *heading; /* of the group that it opens */
} commands[] = {
    {"select", "choose a small set of features, and score it on held-out rows", command_select,
     "Features"},
    {"apply", "use a stored panel and its model on a new table", command_apply, NULL},
    {"score", "score subsets of features that you list", command_score, NULL},
    {"optimize", "minimise a function of real or whole numbers", command_optimize, "Functions"},
    {"measure", "give the seconds and joules of any command", command_measure, "Time and energy"},
    {"tune", "find the threads and clocks that suit a command", command_tune, NULL},
    {"plan", "fit time and power to samples, and choose a setting", command_plan, NULL},
    {"clocks", "show the clocks, or restore those of a killed run", command_clocks, NULL},
    {"schedule", "meet a cluster's deadlines with the least energy", command_schedule, NULL},
    {"devices", "list the CPU and the GPUs, and say why any is unavailable", command_devices,
     "Machines and frameworks"},
    {"probe", "measure a device's caches, memory and peak rate", command_probe, NULL},
    {"codestat", "count the lines that parallel frameworks take", command_codestat, NULL},
    {"compare", "set versions of a program side by side", command_compare, NULL},
    {"report", "write the HTML page of a stored run", command_report, "Results"},
};
enum { COMMANDS = sizeof commands / sizeof *commands };

/* packaging/help/render takes each line that is indented by two spaces for a command. */
static void print_help(FILE *stream) {
    fputs("Usage: evowatt COMMAND [OPTIONS]\n\n"
          "Picks a small, stable set of features from a wide table. To start:\n\n"
          "    evowatt select study.csv --target diagnosis --out run    # open run/report.html\n",
          stream);
    for (const struct command *command = commands; command < commands + COMMANDS; command++) {
        if (command->heading)
            fprintf(stream, "\n%s:\n", command->heading);
        fprintf(stream, "  %-9s %s\n", command->name, command->purpose);
    }
    fputs(
        "\n'evowatt COMMAND --help' lists a command's options, and --version gives the release.\n",
        stream);
}

static ew_status dispatch(int count, char **arguments, ew_error *error) {
    const char *name = arguments[0];
    if (strcmp(name, "help") == 0 && count > 1) {
        arguments[0] = arguments[1];
        arguments[1] = "--help";
        name = arguments[0];
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return EW_OK;
    }
    if (strcmp(name, "--version") == 0) {
        printf("evowatt %s\n", ew_version());
        return EW_OK;
    }
    const struct command *nearest = commands;
    for (const struct command *command = commands; command < commands + COMMANDS; command++) {
        if (strcmp(name, command->name) == 0)
            return run_on_ranks(command->run, count, arguments, error);
        if (ew_edit_distance(name, command->name) < ew_edit_distance(name, nearest->name))
            nearest = command;
    }
    return EW_FAIL(error, EW_BAD_INPUT,
                   "there is no command '%s'; the nearest is '%s', and --help lists them all", name,
                   nearest->name);
}

int main(int count, char **arguments) {
    if (count < 2) {
        print_help(stderr);
        return EXIT_BAD_INPUT;
    }
    signal(SIGXFSZ, SIG_IGN); /* a write past a quota then fails with a message */
    ew_error error = {0};
    ew_arena memory = {0};
    ew_status status = remember_arguments(count, arguments, &memory)
                           ? dispatch(count - 1, arguments + 1, &error)
                           : EW_FAIL_MEMORY(&error);
    ew_arena_free(&memory);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EW_OK)
        status = EW_FAIL(&error, EW_SYSTEM_ERROR, "cannot write the output: %s", strerror(errno));
    if (status == EW_OK)
        return EXIT_DONE;
    fprintf(stderr, "evowatt: %s\n", error.message);
    return status == EW_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_OTHER_FAILURE;
}
