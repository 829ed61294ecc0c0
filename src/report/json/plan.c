/* The result of plan. */
#include <math.h>

#include "report/json/tools.h"

json_t *ew_json_setting(const bool uses[EW_KNOBS], ew_setting setting) {
    json_t *object = json_object();
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        double value = setting.knobs[knob];
        if (uses[knob])
            ew_json_put(&object, ew_knob_name(knob),
                        value == floor(value) ? json_integer((json_int_t)value) : json_real(value));
    }
    return object;
}

static json_t *prediction_json(const bool *uses, const ew_prediction *prediction) {
    json_t *object = ew_json_setting(uses, prediction->setting);
    ew_json_put(&object, "time_s", json_real(prediction->seconds));
    ew_json_put(&object, "power_w", json_real(prediction->watts));
    ew_json_put(&object, "energy_j", json_real(prediction->seconds * prediction->watts));
    ew_json_put(&object, "cost", json_real(prediction->cost));
    ew_json_put(&object, "sampled", json_boolean(prediction->sampled));
    ew_json_put(&object, "outside", json_boolean(prediction->outside));
    ew_json_put(&object, "front", json_boolean(prediction->on_front));
    return object;
}

static json_t *equation_json(const ew_equation *equation) {
    static const char *const sides[EW_SIDES] = {NULL, "cpu", "gpu"};
    json_t *terms = json_array();
    for (size_t i = 0; i < equation->count; i++)
        ew_json_push(&terms,
                     json_pack("{ss so ss*}", "term", equation->terms[i].name, "coefficient",
                               ew_json_figure(equation->terms[i].coefficient), "side",
                               sides[equation->terms[i].side]));
    char text[EW_EQUATION_TEXT];
    return json_pack("{ss sf so}", "text", ew_equation_text(equation, text), "norm", equation->norm,
                     "terms", terms);
}

static json_t *fit_json(const ew_plans *all, const ew_task_plan *plan) {
    const bool *uses = ew_model_samples(all->model)->uses;
    ew_task_report report = ew_model_report(all->model, plan->task);
    if (!report.fitted)
        return json_null();
    json_t *errors = json_object();
    for (int form = 0; form < EW_FORMS; form++)
        if (!isnan(plan->errors[form].time))
            ew_json_put(&errors, ew_form_name(form),
                        json_pack("{sf sf}", "time", plan->errors[form].time, "power",
                                  plan->errors[form].power));
    return json_pack("{sI sI sI so so so so so so}", "samples", (json_int_t)report.samples,
                     "settings", (json_int_t)report.settings, "lenders", (json_int_t)report.lenders,
                     "least", ew_json_setting(uses, report.least), "most",
                     ew_json_setting(uses, report.most), "scales",
                     ew_json_setting(uses, report.scales), "time", equation_json(&report.time),
                     "power", equation_json(&report.power), "cross_validated", errors);
}

static json_t *mei_best_json(const ew_mei_optimum *best) {
    const ew_mei_point *point = &best->point;
    return json_pack(
        "{ss sf sf sf sf so sf sf sf so sb sb}", "interval", best->interval, "voltage",
        point->voltage, "core", point->core, "mem", point->mem, "core_mhz", best->core_mhz,
        "mem_mhz", ew_json_figure(best->mem_mhz > 0 ? best->mem_mhz : NAN), "time_s",
        point->seconds, "power_w", point->watts, "energy_j", point->seconds * point->watts,
        "saving", ew_json_figure(best->saving), "in_time", best->in_time, "outside", best->outside);
}

static json_t *mei_json(const ew_plans *all, const ew_task_plan *plan) {
    ew_mei_task mei;
    if (!ew_model_mei(all->model, plan->task, &mei))
        return json_null();
    json_t *points = json_array();
    for (size_t i = 0; i < plan->optimum_count; i++)
        ew_json_push(&points, mei_best_json(&plan->optima[i]));
    return json_pack("{sf sf sf sf sf sf so}", "p0_w", mei.p0_w, "gamma_w", mei.gamma_w, "c_w",
                     mei.c_w, "d_s", mei.d_s, "delta", mei.delta, "t0_s", mei.t0_s, "best", points);
}

static json_t *task_json(const ew_plans *all, const ew_task_plan *plan) {
    const ew_samples *samples = ew_model_samples(all->model);
    const ew_prediction *chosen = &plan->predictions[plan->choice.chosen];
    json_t *predictions = json_array();
    for (size_t i = 0; i < plan->count; i++)
        ew_json_push(&predictions, prediction_json(samples->uses, &plan->predictions[i]));
    return json_pack("{ss so so so sf sf sb so so so}", "task", samples->tasks[plan->task],
                     "choice", ew_json_setting(samples->uses, chosen->setting), "chosen",
                     prediction_json(samples->uses, chosen), "fastest",
                     prediction_json(samples->uses, &plan->predictions[plan->choice.fastest]),
                     "slowdown", plan->slowdown, "saving", plan->saving, "in_time",
                     plan->choice.in_time, "fit", fit_json(all, plan), "mei", mei_json(all, plan),
                     "predictions", predictions);
}

json_t *ew_json_goal(const ew_goal *goal) {
    return json_pack("{sf so so}", "energy_weight", goal->energy_weight, "max_slowdown",
                     ew_json_figure(goal->max_slowdown), "deadline_s",
                     ew_json_figure(goal->deadline));
}

json_t *ew_json_plans(const ew_plans *plans) {
    const ew_samples *samples = ew_model_samples(plans->model);
    json_t *knobs = json_array(), *tasks = json_array();
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (samples->uses[knob])
            ew_json_push(&knobs, json_string(ew_knob_name(knob)));
    for (size_t i = 0; i < plans->count; i++)
        ew_json_push(&tasks, task_json(plans, &plans->tasks[i]));
    return json_pack("{ss ss so so so}", "form", ew_form_name(ew_model_form(plans->model)), "power",
                     samples->estimated ? "estimated" : "measured", "knobs", knobs, "goal",
                     ew_json_goal(&plans->goal), "tasks", tasks);
}

ew_status ew_report_of_plans(const ew_plans *plans, double seconds, ew_report **report,
                             ew_error *error) {
    return ew_json_finish("plan", ew_json_plans(plans), json_pack("{sf}", "seconds", seconds),
                          report, error);
}
