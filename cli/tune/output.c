#include <math.h>
#include <stdlib.h>

#include "cli/energy/output.h"
#include "cli/tune/job.h"

static const struct {
    const char *name, *sentence;
} verdicts[] = {
    {"recommended", "Use the choice: it beat the default by more than the noise."},
    {"within_noise", "Keep the default: the choice did not beat it by more than the noise."},
    {"worse", "Keep the default: measured beside it, the choice was worse."},
    {"too_slow", "Keep the default: measured, the choice was slower than the goal allows."},
    {"is_default", "Keep the default: it is the model's choice."},
    {"unconfirmed", "Nothing is recommended: the choice was not measured against the default."}};

static void uses_of_choice(const tune_job *job, bool uses[EW_KNOBS]) {
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        uses[knob] = job->samples.uses[knob] && !job->ignored[knob];
}

static json_t *samples_json(const ew_samples *samples) {
    json_t *list = json_array();
    for (const ew_sample *row = samples->rows; row < samples->rows + samples->count; row++) {
        json_t *item = setting_json(samples->uses, row->setting);
        json_put(&item, "time_s", json_real(row->seconds));
        json_put(&item, samples->estimated ? "estimated_power_w" : "power_w",
                 json_real(row->watts));
        json_push(&list, item);
    }
    return list;
}

static json_t *contender_json(const tune_job *job, const contender *own) {
    return json_pack("{so so}", "seconds", spread_json(&own->seconds),
                     job->samples.estimated ? "estimated_joules" : "joules",
                     spread_json(&own->joules));
}

static json_t *check_json(const tune_job *job) {
    if (!job->usual.seconds.count)
        return json_null();
    return json_pack("{sI so so so so}", "runs", (json_int_t)job->usual.seconds.count, "default",
                     contender_json(job, &job->usual), "choice", contender_json(job, &job->chosen),
                     "gain", json_figure(job->gain), "noise", json_figure(job->noise));
}

json_t *tune_json(const tune_job *job, double seconds) {
    bool uses[EW_KNOBS];
    uses_of_choice(job, uses);
    char *line = job->outcome == VERDICT_RECOMMENDED ? shell_line(job, &job->choice) : NULL;
    json_t *result = json_pack(
        "{so ss so so sb ss ss so? so so so}", "command", words_json(job->typed), "power",
        job->samples.estimated ? "estimated" : "measured", "sensors_cover", parts_json(job->covers),
        "choice", setting_json(uses, job->choice), "recommended",
        job->outcome == VERDICT_RECOMMENDED, "verdict", verdicts[job->outcome].name, "advice",
        verdicts[job->outcome].sentence, "line", json_string(line), "check", check_json(job),
        "samples", samples_json(&job->samples), "plan", plans_json(&job->made));
    free(line);
    json_t *run = json_pack("{so sf sI}", "arguments", arguments_json(), "seconds", seconds, "runs",
                            (json_int_t)job->runs);
    return json_document("tune", result, run);
}

static void print_contender(const tune_job *job, const char *name, const contender *own) {
    printf("  %-12s %.3f s +- %.3f, %s", name, own->seconds.mean, spread_deviation(&own->seconds),
           joules_text(own->joules.mean).text);
    printf(" +- %.1f%% %s\n", 100 * spread_deviation(&own->joules) / own->joules.mean,
           job->samples.estimated ? "estimated" : "measured");
}

void print_tuning(const tune_job *job) {
    print_plans(&job->made);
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
    printf("\n%s\n", verdicts[job->outcome].sentence);
    char *line = job->outcome == VERDICT_RECOMMENDED ? shell_line(job, &job->choice) : NULL;
    if (line)
        printf("  %s\n", line);
    free(line);
}
