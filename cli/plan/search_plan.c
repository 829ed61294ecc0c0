#include "cli/plan/search_plan.h"

#include <stdlib.h>

#include "base/error.h"
#include "report/json/tools.h"
#include "report/values.h"

ew_status read_search_plan(search_plan *plan, bool set_clocks, ew_error *error) {
    if (!plan->weight_text)
        return set_clocks ? EW_FAIL(error, EW_BAD_INPUT,
                                    "--set-clocks needs --energy-weight W to choose the clocks by")
                          : EW_OK;
    char *end;
    plan->energy_weight = strtod(plan->weight_text, &end);
    if (end == plan->weight_text || *end || !(plan->energy_weight >= 0 && plan->energy_weight <= 1))
        return EW_FAIL(error, EW_BAD_INPUT, "--energy-weight needs a number from 0 to 1, not '%s'",
                       plan->weight_text);
    return EW_OK;
}

void start_search_plan(const search_plan *plan, ew_runtime *runtime, const search_energy *energy) {
    ew_planning planning = {plan->energy_weight, energy->meter, energy->guarded.clocks};
    ew_error error;
    if (plan->weight_text && ew_runtime_plan(runtime, &planning, &error) != EW_OK)
        fprintf(stderr, "evowatt: warning: the search runs without a plan: %s\n", error.message);
}

static void find_uses(const ew_duty *duty, bool uses[EW_KNOBS]) {
    for (int knob = 0; knob < EW_KNOBS; knob++)
        uses[knob] = duty->setting.knobs[knob] > 0;
}

static json_t *duties_json(const ew_plan_report *report, const ew_runtime *runtime) {
    json_t *list = json_array();
    for (size_t i = 0; report->planned && i < ew_runtime_worker_count(runtime); i++) {
        const ew_duty *duty = &report->duties[i];
        bool uses[EW_KNOBS];
        find_uses(duty, uses);
        json_t *object = ew_json_setting(uses, duty->setting);
        ew_json_put(&object, "id", json_string(ew_runtime_worker_report(runtime, i).id));
        ew_json_put(&object, "left_out", json_boolean(duty->rests));
        ew_json_put(&object, "share", json_real(duty->share));
        ew_json_push(&list, object);
    }
    return list;
}

/* As in the run's energy, "joules" holds nothing but a measurement. */
static json_t *expense_json(const ew_plan_account *account, ew_expense expense) {
    if (account->evaluations == 0)
        return json_null();
    if (account->estimated)
        return json_pack("{sf sn sf}", "seconds", expense.seconds, "joules", "estimated_joules",
                         expense.joules);
    return json_pack("{sf sf}", "seconds", expense.seconds, "joules", expense.joules);
}

json_t *search_plan_json(const search_plan *plan, const ew_runtime *runtime) {
    const ew_plan_report *report = &plan->report;
    const ew_plan_account *account = &report->account;
    if (!plan->weight_text)
        return json_null();
    return json_pack(
        "{sf sb ss sb sI sI sf so sf sf sI so so so?}", "energy_weight", plan->energy_weight,
        "planned", report->planned, "power", account->estimated ? "estimated" : "measured",
        "remembered", account->remembered, "trials", (json_int_t)account->trials, "replans",
        (json_int_t)account->replans, "calibration_seconds", account->calibration_seconds,
        "workers", duties_json(report, runtime), "saving", account->saving, "slowdown",
        account->slowdown, "evaluations", (json_int_t)account->evaluations, "predicted",
        expense_json(account, account->predicted), "actual", expense_json(account, account->actual),
        "note", *report->note.message ? json_string(report->note.message) : NULL);
}

static void print_duties(const ew_plan_report *report, const ew_runtime *runtime) {
    for (size_t i = 0; i < ew_runtime_worker_count(runtime); i++) {
        const ew_duty *duty = &report->duties[i];
        bool uses[EW_KNOBS];
        char text[EW_SETTING_TEXT];
        find_uses(duty, uses);
        ew_setting_text(uses, duty->setting, text);
        printf("  %5.1f%%  %s%s%s%s\n", 100 * duty->share, ew_runtime_worker_report(runtime, i).id,
               duty->rests ? ", left out" : "", *text ? ", " : "", text);
    }
}

static void print_account(const ew_plan_account *account) {
    if (account->saving > 0)
        printf("  It should take %.1f%% less energy and %.1f%% more time than the fastest plan.\n",
               100 * account->saving, 100 * account->slowdown);
    if (account->evaluations == 0)
        return;
    printf("  Leaving out the start, the trials and the end, %s evaluations were predicted,\n"
           "  each by the plan then in force, at %s and %s; they took %s and %s (%s).\n",
           ew_show_count((double)(uint64_t)account->evaluations).text,
           ew_show_seconds(account->predicted.seconds).text,
           ew_show_amount(account->predicted.joules, "J").text,
           ew_show_seconds(account->actual.seconds).text,
           ew_show_amount(account->actual.joules, "J").text,
           account->estimated ? "estimated" : "measured");
}

void print_search_plan(const search_plan *plan, const ew_runtime *runtime) {
    const ew_plan_report *report = &plan->report;
    const ew_plan_account *account = &report->account;
    if (!plan->weight_text)
        return;
    if (report->planned) {
        printf("The plan at an energy weight of %g, from %s power%s:\n", plan->energy_weight,
               account->estimated ? "estimated" : "measured",
               account->remembered ? " and an earlier run's model" : "");
        print_duties(report, runtime);
        print_account(account);
        printf("  Calibration: %zu trial%s in %s. Plans made again after a drift: %zu.\n",
               account->trials, account->trials == 1 ? "" : "s",
               ew_show_seconds(account->calibration_seconds).text, account->replans);
    } else {
        puts("The run was too short to plan, so all workers ran at full speed.");
    }
    if (*report->note.message)
        printf("  Note: %s.\n", report->note.message);
}
