/* The result of compare. */
#include "base/limits.h"
#include "report/json/tools.h"
#include "tools/compare/comparison.h"

static const char *const STATES[] = {"ran", "build_failed", "run_failed"};
static const char *const OUTPUTS[] = {"unchecked", "reference", "agrees", "differs"};

static void add_measurements(json_t **made, const ew_compared_version *one) {
    const ew_energy *mean = &one->result.runs.mean;
    const ew_run_place *where = &one->where;
    ew_json_put(made, "output", json_string(OUTPUTS[one->result.output]));
    ew_json_put(made, "deviation", ew_json_figure(one->result.deviation));
    ew_json_put(made, "ran_on",
                json_pack("{ss ss? ss}", "kind", ew_run_place_name(where->kind), "devices",
                          *where->devices ? where->devices : NULL, "evidence", where->evidence));
    ew_json_put(made, "speedup", ew_json_figure(one->result.speedup));
    ew_json_put(made, "speedup_margin", ew_json_figure(one->result.speedup_margin));
    ew_json_put(made, "peak_bytes", json_integer((json_int_t)one->result.runs.peak_bytes));
    ew_json_put(made, "energy",
                json_pack("{so so so so sb}", "joules", ew_json_figure(mean->joules), "covers",
                          ew_json_parts(mean->covers), "lacks", ew_json_parts(mean->lacks),
                          "estimate", ew_json_estimate(mean), "lacks_its_device",
                          one->result.lacks_device));
    *made = ew_json_merge(*made, ew_json_repeats(&one->result.runs));
}

static json_t *program_json(const ew_comparison *comparison, const ew_compared_program *program) {
    json_t *versions = json_array();
    for (const ew_compared_version *one = program->versions;
         one < program->versions + program->count; one++) {
        json_t *made =
            json_pack("{ss ss? ss so ss so}", "name", one->recipe->name, "build",
                      one->recipe->build, "run", one->recipe->run, "effort",
                      ew_json_code(comparison->counter, &one->result.effort, false), "status",
                      STATES[one->result.state], "reason",
                      *one->result.reason ? ew_json_word(one->result.reason) : json_null());
        if (one->result.state == EW_VERSION_RAN)
            add_measurements(&made, one);
        ew_json_push(&versions, made);
    }
    const ew_output_rules *rules = &program->manifest.rules;
    return json_pack("{ss ss? sI sf sf so}", "name", program->manifest.shared.name, "reference",
                     program->reference ? program->reference->recipe->name : NULL, "compared_lines",
                     (json_int_t)program->lines, "tolerance", rules->tolerance,
                     "absolute_tolerance", rules->absolute_tolerance, "versions", versions);
}

ew_status ew_report_of_comparison(const ew_comparison *comparison, ew_report **report,
                                  ew_error *error) {
    json_t *programs = json_array();
    for (size_t i = 0; i < comparison->program_count; i++)
        ew_json_push(&programs, program_json(comparison, &comparison->programs[i]));
    return ew_json_finish("compare",
                          json_pack("{sI so}", "repeat", (json_int_t)comparison->options.repeat,
                                    "programs", programs),
                          json_pack("{sf si so so}", "seconds", comparison->seconds, "threads",
                                    ew_allowed_threads(), "sensors",
                                    ew_json_sensors(comparison->meter, NULL), "unavailable_sensors",
                                    ew_json_gaps(comparison->meter)),
                          report, error);
}
