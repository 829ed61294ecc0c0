/* The result of tune. */
#include "report/json/tools.h"

static const struct {
    const char *name, *sentence;
} verdicts[] = {
    {"recommended", "Use the choice: it beat the default by more than the noise."},
    {"within_noise", "Keep the default: the choice did not beat it by more than the noise."},
    {"worse", "Keep the default: measured beside it, the choice was worse."},
    {"too_slow", "Keep the default: measured, the choice was slower than the goal allows."},
    {"is_default", "Keep the default: it is the model's choice."},
    {"unconfirmed", "Nothing is recommended: the choice was not measured against the default."},
    {"default_fails", "Use the choice: the default does not run."}};

/* What is no number in JSON, such as 007, stays text. */
static json_t *value_json(const char *value) {
    json_t *number = json_loads(value, JSON_DECODE_ANY, NULL);
    if (json_is_number(number))
        return number;
    json_decref(number);
    return ew_json_word(value);
}

static json_t *setting_json(const ew_samples *samples, const bool *uses, ew_setting setting) {
    json_t *object = ew_json_setting(uses, setting);
    for (size_t i = 0; i < samples->parameter_count; i++)
        ew_json_put(&object, samples->parameters[i].name,
                    value_json(samples->parameters[i].values[setting.picks[i]]));
    return object;
}

static json_t *run_json(const ew_samples *samples, ew_setting setting, double seconds,
                        double watts) {
    json_t *item = setting_json(samples, samples->uses, setting);
    ew_json_put(&item, "time_s", json_real(seconds));
    ew_json_put(&item, samples->estimated ? "estimated_power_w" : "power_w", json_real(watts));
    return item;
}

static json_t *candidates_json(const ew_tune_result *tuning) {
    json_t *list = json_array();
    for (size_t i = 0; !tuning->plans && i < tuning->candidate_count; i++) {
        const ew_prediction *own = &tuning->candidates[i];
        json_t *item = run_json(&tuning->samples, own->setting, own->seconds, own->watts);
        ew_json_put(&item, "cost", json_real(own->cost));
        ew_json_push(&list, item);
    }
    return list;
}

static json_t *failures_json(const ew_tune_result *tuning) {
    json_t *list = json_array();
    for (size_t i = 0; i < tuning->failure_count; i++) {
        json_t *item =
            setting_json(&tuning->samples, tuning->samples.uses, tuning->failures[i].setting);
        ew_json_put(&item, "cause", ew_json_word(tuning->failures[i].cause));
        ew_json_push(&list, item);
    }
    return list;
}

static json_t *samples_json(const ew_samples *samples) {
    json_t *list = json_array();
    for (const ew_sample *row = samples->rows; row < samples->rows + samples->count; row++)
        ew_json_push(&list, run_json(samples, row->setting, row->seconds, row->watts));
    return list;
}

static json_t *runs_json(const ew_tune_result *tuning, const ew_tune_check *own) {
    return json_pack("{so so}", "seconds", ew_json_statistics(&own->seconds),
                     tuning->samples.estimated ? "estimated_joules" : "joules",
                     ew_json_statistics(&own->joules));
}

static json_t *check_json(const ew_tune_result *tuning) {
    if (!tuning->usual.seconds.count)
        return json_null();
    return json_pack("{sI so so so so}", "runs", (json_int_t)tuning->usual.seconds.count, "default",
                     runs_json(tuning, &tuning->usual), "choice",
                     runs_json(tuning, &tuning->chosen), "gain", ew_json_figure(tuning->gain),
                     "noise", ew_json_figure(tuning->noise));
}

ew_status ew_report_of_tuning(const ew_tune_result *tuning, char *const *command, const char *line,
                              ew_report **report, ew_error *error) {
    bool uses[EW_KNOBS];
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        uses[knob] = tuning->samples.uses[knob] && !tuning->ignored[knob];
    json_t *result =
        json_pack("{so ss so so sb ss ss so? so so so}", "command", ew_json_words(command), "power",
                  tuning->samples.estimated ? "estimated" : "measured", "sensors_cover",
                  ew_json_parts(tuning->covers), "choice",
                  setting_json(&tuning->samples, uses, tuning->choice), "recommended",
                  ew_tune_recommends(tuning), "verdict", verdicts[tuning->verdict].name, "advice",
                  verdicts[tuning->verdict].sentence, "line", json_string(line), "check",
                  check_json(tuning), "samples", samples_json(&tuning->samples), "plan",
                  tuning->plans ? ew_json_plans(tuning->plans) : json_null());
    result = ew_json_merge(
        result, json_pack("{so sI sb so so}", "goal", ew_json_goal(&tuning->goal), "settings",
                          (json_int_t)tuning->settings, "in_time", tuning->places.in_time,
                          "candidates", candidates_json(tuning), "failed", failures_json(tuning)));
    json_t *run =
        json_pack("{sf sI}", "seconds", tuning->seconds, "runs", (json_int_t)tuning->runs);
    return ew_json_finish("tune", result, run, report, error);
}
