/* The comparison, for people. */
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/energy/output.h"
#include "tools/compare/comparison.h"

static const char *const OUTPUTS[] = {"unchecked", "reference", "agrees", "differs"};
static const char *const PLACES[] = {"unknown", "CPU", "accelerator", "GPU"};

typedef struct layout {
    int name_width;
    bool measured, estimated;
} layout;

/* Three digits of the mean, and the deviation to the same place. */
static void print_spread(const ew_statistics *values) {
    char text[64] = "-";
    int places = (int)fmin(6, fmax(0, 2 - floor(log10(values->mean))));
    if (!isnan(values->mean))
        snprintf(text, sizeof text, values->count > 1 ? "%.*f +- %.*f" : "%.*f", places,
                 values->mean, places, ew_statistics_deviation(values));
    printf(" %17s", text);
}

static void print_row(const layout *columns, const ew_compared_version *one) {
    const ew_code_counts *effort = &one->result.effort;
    printf("%-*s %6zu %8zu %5.1f%%  ", columns->name_width, one->recipe->name, effort->code_lines,
           effort->parallel_lines, 100 * ew_code_share(effort, effort->parallel_lines));
    if (one->result.state != EW_VERSION_RAN) {
        puts("not run");
        return;
    }
    double ratio = one->result.speedup;
    char text[32] = "-";
    if (!isnan(ratio))
        snprintf(text, sizeof text, "%.2f", ratio);
    printf("%-7s %-9s", PLACES[one->where.kind],
           one->result.output == EW_OUTPUT_DIFFERS ? "DIFFERS" : OUTPUTS[one->result.output]);
    print_spread(&one->result.runs.seconds);
    printf(" %8s", text);
    if (columns->measured)
        print_spread(&one->result.runs.joules);
    if (columns->estimated)
        print_spread(&one->result.runs.estimated_joules);
    putchar('\n');
}

static void print_note(const layout *columns, const ew_compared_version *one) {
    const ew_energy *mean = &one->result.runs.mean;
    printf("  %-*s  ", columns->name_width, one->recipe->name);
    if (one->result.state != EW_VERSION_RAN) {
        printf("cannot run here: %s\n", one->result.reason);
        return;
    }
    printf("%s; it kept %.1f cores busy", one->where.evidence, mean->cpu_seconds / mean->seconds);
    if (mean->covers) {
        fputs("; the sensors cover ", stdout);
        print_parts(stdout, mean->covers, mean->lacks);
    }
    puts(one->result.lacks_device ? "; its joules leave that device out" : "");
    if (one->result.output == EW_OUTPUT_DIFFERS)
        printf("  %-*s  its output differs: %s\n", columns->name_width, "", one->result.reason);
}

/* Returns whether it showed an estimate. */
static bool print_program(const ew_comparison *comparison, const ew_compared_program *program) {
    const ew_compared_version *end = program->versions + program->count;
    layout columns = {.name_width = (int)strlen("Version")};
    for (const ew_compared_version *one = program->versions; one < end; one++) {
        columns.name_width = (int)ew_max((size_t)columns.name_width, strlen(one->recipe->name));
        columns.measured |=
            one->result.state == EW_VERSION_RAN && !isnan(one->result.runs.joules.mean);
        columns.estimated |=
            one->result.state == EW_VERSION_RAN && !isnan(one->result.runs.estimated_joules.mean);
    }
    printf(comparison->options.repeat > 1
               ? "%s: mean and standard deviation of %u runs of each, taken in turns\n"
               : "%s: %u run of each\n",
           program->manifest.shared.name, comparison->options.repeat);
    printf("%-*s %6s %8s %6s  %-7s %-9s %17s %8s%s%s\n", columns.name_width, "Version", "Code",
           "Parallel", "Share", "Ran on", "Output", "Seconds", "Speed-up",
           columns.measured ? "  Joules, measured" : "",
           columns.estimated ? " Joules, estimated" : "");
    for (const ew_compared_version *one = program->versions; one < end; one++)
        print_row(&columns, one);
    putchar('\n');
    for (const ew_compared_version *one = program->versions; one < end; one++)
        print_note(&columns, one);
    if (program->reference && !program->lines)
        puts("  No output was compared: the reference gave no line to compare. If the result goes "
             "to a file, name it as \"output\".");
    return columns.estimated;
}

void print_comparison(const ew_comparison *comparison) {
    bool estimated = false;
    for (size_t i = 0; i < comparison->program_count; i++) {
        if (i)
            putchar('\n');
        estimated |= print_program(comparison, &comparison->programs[i]);
    }
    if (estimated) {
        puts("\nEstimated joules are the CPU's alone, from wall and CPU time.");
        print_gaps(stdout, comparison->meter);
    }
}
