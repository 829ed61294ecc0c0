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
    {"unconfirmed", "Nothing is recommended: the choice was not measured against the default."}};

static json_t *samples_json(const ew_samples *samples) {
    json_t *list = json_array();
    for (const ew_sample *row = samples->rows; row < samples->rows + samples->count; row++) {
        json_t *item = ew_json_setting(samples->uses, row->setting);
        ew_json_put(&item, "time_s", json_real(row->seconds));
        ew_json_put(&item, samples->estimated ? "estimated_power_w" : "power_w",
                    json_real(row->watts));
        ew_json_push(&list, item);
    }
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
                  ew_json_parts(tuning->covers), "choice", ew_json_setting(uses, tuning->choice),
                  "recommended", tuning->verdict == EW_TUNE_RECOMMENDED, "verdict",
                  verdicts[tuning->verdict].name, "advice", verdicts[tuning->verdict].sentence,
                  "line", json_string(line), "check", check_json(tuning), "samples",
                  samples_json(&tuning->samples), "plan", ew_json_plans(tuning->plans));
    json_t *run =
        json_pack("{sf sI}", "seconds", tuning->seconds, "runs", (json_int_t)tuning->runs);
    return ew_json_finish("tune", result, run, report, error);
}
