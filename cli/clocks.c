#include <math.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/document.h"
#include "cli/energy/guard.h"
#include "cli/options.h"

static const char USAGE[] =
    "Usage: evowatt clocks [--restore] [--json]\n\n"
    "Shows the clocks and power limits that --set-clocks may change, and whether a run has left\n"
    "any of them changed.\n";

typedef struct clocks_job {
    bool restore, wait, json;
} clocks_job;

static const option_spec clocks_options[] = {
    {"restore", NULL, OPTION_FLAG, offsetof(clocks_job, restore),
     "undo the changes of a run that was killed"},
    {"wait", NULL, OPTION_FLAG, offsetof(clocks_job, wait),
     "with --restore: first wait until standard input closes"},
    {"json", NULL, OPTION_FLAG, offsetof(clocks_job, json), "print one JSON object"},
    {0}};

static const char *unit_of(ew_clock_kind kind) {
    return kind == EW_CLOCK_POWER_LIMIT ? "W" : "MHz";
}

static void print_text(const ew_clocks *clocks, const ew_journal_report *journal) {
    for (size_t i = 0; i < ew_clocks_count(clocks); i++) {
        ew_clock_report clock = ew_clocks_report(clocks, i);
        double now = ew_clocks_observe(clocks, i);
        printf("%-8s %-13s %zu level%s from %g to %g %s", clock.device, ew_clock_name(clock.kind),
               clock.level_count, clock.level_count == 1 ? "" : "s", clock.levels[0],
               clock.levels[clock.level_count - 1], unit_of(clock.kind));
        if (!isnan(now))
            printf(", now %g", now);
        printf("%s%s\n", clock.refusal ? "\n         " : "", clock.refusal ? clock.refusal : "");
    }
    if (!ew_clocks_count(clocks))
        puts("This machine shows neither cpufreq nor a GPU's clocks.");
    if (journal->settings)
        puts(journal->in_use ? "A run has changed some, and will restore them."
                             : "A killed run left some changed; --restore puts them back.");
}

static ew_status show(const clocks_job *job, size_t restored, ew_error *error) {
    ew_journal_report journal;
    ew_clocks *clocks;
    EW_TRY(ew_clocks_inspect(&journal, error));
    EW_TRY(ew_clocks_new(&clocks, error));
    ew_report *report = NULL;
    ew_status status =
        job->json ? ew_report_of_clocks(clocks, &journal, restored, &report, error) : EW_OK;
    if (report)
        print_document(report);
    else if (status == EW_OK)
        print_text(clocks, &journal);
    ew_clocks_free(clocks);
    return status;
}

static ew_status restore(const clocks_job *job, ew_error *error) {
    ew_journal_report journal;
    EW_TRY((job->wait ? ew_clocks_recover_at_end_of_input : ew_clocks_recover)(&journal, error));
    if (journal.in_use)
        return EW_FAIL(error, EW_SYSTEM_ERROR,
                       "a run that is alive holds the clocks; it restores them when it ends");
    if (job->json)
        return show(job, journal.settings, error);
    if (journal.settings)
        printf("Restored %zu setting%s of the clocks.\n", journal.settings,
               journal.settings == 1 ? "" : "s");
    else if (!job->wait)
        puts("No run has left a clock changed.");
    return EW_OK;
}

ew_status command_clocks(int count, char **arguments, ew_error *error) {
    clocks_job job = {0};
    const option_group groups[] = {{"Options", clocks_options, &job}, {0}};
    command_line line = {.usage = USAGE, .groups = groups};
    ew_status status = parse_command_line(&line, count, arguments, error);
    ew_arena_free(&line.lists);
    if (status != EW_OK || line.helped)
        return status;
    if (job.wait && !job.restore)
        return EW_FAIL(error, EW_BAD_INPUT, "--wait goes with --restore");
    return job.restore ? restore(&job, error) : show(&job, 0, error);
}
