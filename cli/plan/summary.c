/* Plans, for people. */
#include <math.h>
#include <stdlib.h>

#include "base/strings/notes.h"
#include "cli/plan/plans.h"
#include "report/values.h"

enum { MOST_DETAILED_TASKS = 3, MOST_FRONT_ROWS = 12 };

static const char *standing(const ew_prediction *prediction) {
    return prediction->sampled   ? "sampled"
           : prediction->outside ? "predicted OUTSIDE the sampled range"
                                 : "predicted";
}

static void print_figures(double seconds, double watts) {
    printf("%9s %9s %9s", ew_show_seconds(seconds).text, ew_show_amount(watts, "W").text,
           ew_show_amount(seconds * watts, "J").text);
}

static int compare_by_time(const void *left, const void *right) {
    const ew_prediction *a = *(const ew_prediction *const *)left;
    const ew_prediction *b = *(const ew_prediction *const *)right;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

static void print_front(const ew_samples *samples, const ew_task_plan *plan) {
    const ew_prediction **front = calloc(plan->count, sizeof(ew_prediction *));
    if (!front)
        return;
    size_t count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (plan->predictions[i].on_front)
            front[count++] = &plan->predictions[i];
    qsort(front, count, sizeof(ew_prediction *), compare_by_time);
    size_t stride = 1 + count / (MOST_FRONT_ROWS + 1);
    printf("  The time-energy front has %zu of %zu settings%s:\n    %9s %9s %9s  %5s\n", count,
           plan->count, stride > 1 ? "; these are some" : "", "time", "power", "energy", "cost");
    for (size_t i = 0; i < count; i++) {
        bool chosen = front[i] == &plan->predictions[plan->choice.chosen];
        if (i % stride && i + 1 < count && !chosen)
            continue;
        char text[EW_SETTING_TEXT];
        printf("  %s ", chosen ? "*" : " ");
        print_figures(front[i]->seconds, front[i]->watts);
        printf("  %5.3f  %s (%s)\n", front[i]->cost,
               ew_setting_text(samples->uses, front[i]->setting, text), standing(front[i]));
    }
    free(front);
}

static void print_errors(const ew_fit_error errors[EW_FORMS]) {
    const char *joint = "";
    printf("Cross-validated error in time and power:");
    for (int form = 0; form < EW_FORMS; form++) {
        if (isnan(errors[form].time))
            continue;
        printf("%s %s %.1f%% and %.1f%%", joint, ew_form_name(form), 100 * errors[form].time,
               100 * errors[form].power);
        joint = ";";
    }
    puts(*joint ? "." : " unknown, as the samples are too few.");
}

static void print_fit(const ew_plans *all, const ew_task_plan *plan) {
    ew_task_report report = ew_model_report(all->model, plan->task);
    char scales[EW_SETTING_TEXT], text[EW_EQUATION_TEXT];
    if (!report.fitted)
        return;
    printf("  The %s fit to %zu samples, with each knob divided by %s:\n",
           ew_form_name(ew_model_form(all->model)), report.samples,
           ew_setting_text(ew_model_samples(all->model)->uses, report.scales, scales));
    printf("    seconds = %s\n", ew_equation_text(&report.time, text));
    printf("    watts   = %s\n  ", ew_equation_text(&report.power, text));
    print_errors(plan->errors);
}

static void print_mei(const ew_plans *all, const ew_task_plan *plan) {
    ew_mei_task mei;
    if (!ew_model_mei(all->model, plan->task, &mei) || !plan->optimum_count)
        return;
    printf("  Mei's model: p0_w %.4g, gamma_w %.4g, c_w %.4g, d_s %.4g, delta %.3g, t0_s %.4g. Its "
           "least energy:\n",
           mei.p0_w, mei.gamma_w, mei.c_w, mei.d_s, mei.delta, mei.t0_s);
    for (const ew_mei_optimum *own = plan->optima; own < plan->optima + plan->optimum_count;
         own++) {
        printf("    ");
        print_figures(own->point.seconds, own->point.watts);
        printf("  %s interval: voltage %.2f, core_mhz %.0f", own->interval, own->point.voltage,
               own->core_mhz);
        if (own->mem_mhz > 0)
            printf(", mem_mhz %.0f", own->mem_mhz);
        printf("%s%s\n", own->outside ? " (OUTSIDE the sampled range)" : "",
               own->in_time ? "" : " (too slow)");
    }
}

static void print_choice(const ew_samples *samples, const ew_task_plan *plan) {
    const ew_prediction *chosen = &plan->predictions[plan->choice.chosen];
    char text[EW_SETTING_TEXT];
    printf("%s: %s (%s), ", ew_show(samples->tasks[plan->task]).text,
           ew_setting_text(samples->uses, chosen->setting, text), standing(chosen));
    if (!plan->choice.in_time)
        printf("the fastest; at %s it MISSES the deadline\n",
               ew_show_seconds(chosen->seconds).text);
    else if (plan->choice.chosen == plan->choice.fastest)
        puts("the fastest");
    else
        printf("%.1f%% less energy and %.1f%% more time than the fastest\n", 100 * plan->saving,
               100 * plan->slowdown);
}

static void print_mean_errors(const ew_plans *all) {
    ew_fit_error means[EW_FORMS] = {0};
    for (int form = 0; form < EW_FORMS; form++) {
        double count = 0;
        for (const ew_task_plan *plan = all->tasks; plan < all->tasks + all->count; plan++) {
            if (isnan(plan->errors[form].time))
                continue;
            means[form].time += plan->errors[form].time;
            means[form].power += plan->errors[form].power;
            count++;
        }
        means[form] = (ew_fit_error){means[form].time / count, means[form].power / count};
    }
    putchar('\n');
    print_errors(means);
    puts("--task NAME shows one task's front and coefficients; --json and --out have them all.");
}

void print_plans(const ew_plans *all) {
    const ew_samples *samples = ew_model_samples(all->model);
    bool detailed = all->count <= MOST_DETAILED_TASKS;
    printf("The choice at an energy weight of %g", all->goal.energy_weight);
    if (isfinite(all->goal.max_slowdown))
        printf(", at most %g%% slower than the fastest", 100 * all->goal.max_slowdown);
    if (isfinite(all->goal.deadline))
        printf(", within %s", ew_show_seconds(all->goal.deadline).text);
    puts(samples->estimated ? ". The samples' power is ESTIMATED, so it decides no clock or limit."
                            : ". The samples' power is measured.");
    for (const ew_task_plan *plan = all->tasks; plan < all->tasks + all->count; plan++) {
        if (detailed || plan == all->tasks)
            putchar('\n');
        print_choice(samples, plan);
        if (!detailed)
            continue;
        print_front(samples, plan);
        print_fit(all, plan);
        print_mei(all, plan);
    }
    if (!detailed)
        print_mean_errors(all);
}
