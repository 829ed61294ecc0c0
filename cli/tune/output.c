#include <math.h>

#include "cli/energy/output.h"
#include "cli/tune/job.h"
#include "report/values.h"

static void print_contender(const ew_tune_result *job, const char *name, const ew_tune_check *own) {
    printf("  %-12s %.3f s +- %.3f, %s", name, own->seconds.mean,
           ew_statistics_deviation(&own->seconds), joules_text(own->joules.mean).text);
    printf(" +- %.1f%% %s\n", 100 * ew_statistics_deviation(&own->joules) / own->joules.mean,
           job->samples.estimated ? "estimated" : "measured");
}

void print_tuning(const ew_tune_result *job, const ew_report *report) {
    print_plans(job->plans);
    if (job->usual.seconds.count) {
        printf("\nMean and standard deviation of %zu fresh runs of each:\n",
               job->usual.seconds.count);
        print_contender(job, "the default", &job->usual);
        print_contender(job, "the choice", &job->chosen);
        printf("  The choice's cost is %.1f%% %s, and the noise is %.1f%%.\n",
               100 * fabs(job->gain), job->gain >= 0 ? "lower" : "higher", 100 * job->noise);
    }
    if (!job->samples.estimated) {
        fputs("\nThe joules are those of ", stdout);
        print_parts(stdout, job->covers, 0);
        puts(", other programs included.");
    }
    printf("\n%s\n", ew_json_text(report, "result.advice"));
    if (*ew_json_text(report, "result.line"))
        printf("  %s\n", ew_json_text(report, "result.line"));
}
