/* What a model shows of a task: coefficients, cross-validated errors and Mei's parameters. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "energy/model/model.h"

enum { MOST_FOLDS = 10 };

static ew_equation equation_of(const ew_regression *regression) {
    ew_equation made = {.norm = regression->norm, .count = regression->formula.count};
    for (size_t i = 0; i < made.count; i++) {
        const ew_power_product *term = &regression->formula.terms[i];
        double coefficient = regression->coefficients[i];
        ew_term_name(term, regression->steepness, made.terms[i].name);
        made.terms[i].side = term->side;
        made.terms[i].coefficient =
            coefficient == 0 ? 0 : regression->unit * pow(coefficient, 1 / regression->norm);
    }
    return made;
}

ew_task_report ew_model_report(const ew_model *model, size_t task) {
    const ew_task_model *own = &model->tasks[task];
    const ew_surface *surface = &own->surface;
    return (ew_task_report){.samples = own->sample_count,
                            .settings = own->count,
                            .lenders = own->transfer_count,
                            .fitted = own->enough,
                            .least = surface->least,
                            .most = surface->most,
                            .scales = surface->layout.scales,
                            .time = equation_of(&surface->time),
                            .power = equation_of(&surface->power)};
}

/* Scatters the folds, so that none is a whole row of a grid. */
static size_t fold_of(size_t point, size_t count) {
    return count <= MOST_FOLDS ? point : (point + point / MOST_FOLDS * 3) % MOST_FOLDS;
}

static bool add_fold(const ew_task_model *task, const ew_knob_layout *layout, size_t fold,
                     ew_sampled_point *kept, ew_fit_error *sum) {
    size_t count = 0;
    for (size_t i = 0; i < task->count; i++)
        if (fold_of(i, task->count) != fold)
            kept[count++] = task->points[i];
    ew_surface surface;
    if (!ew_surface_fit(&surface, layout, kept, count))
        return false;
    for (size_t i = 0; i < task->count; i++) {
        if (fold_of(i, task->count) != fold)
            continue;
        const ew_sampled_point *point = &task->points[i];
        ew_figures guess = ew_surface_at(&surface, &point->setting);
        sum->time += fabs(guess.seconds / point->figures.seconds - 1) / (double)task->count;
        sum->power += fabs(guess.watts / point->figures.watts - 1) / (double)task->count;
    }
    return true;
}

ew_status ew_model_cross_validate(const ew_model *model, size_t task, ew_form form,
                                  ew_fit_error *mean, ew_error *error) {
    const ew_task_model *own = &model->tasks[task];
    *mean = (ew_fit_error){NAN, NAN};
    if (!own->enough || (form == EW_FORM_MEI && !ew_knob_layout_suits_mei(&own->surface.layout)))
        return EW_OK;
    *mean = (ew_fit_error){0};
    ew_knob_layout layout = ew_model_layout(model, form);
    ew_sampled_point *kept = calloc(own->count, sizeof *kept);
    bool done = kept;
    for (size_t fold = 0; done && fold < MOST_FOLDS && fold < own->count; fold++)
        done = add_fold(own, &layout, fold, kept, mean);
    free(kept);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

bool ew_model_mei(const ew_model *model, size_t task, ew_mei_task *mei) {
    const ew_task_model *own = &model->tasks[task];
    if (!own->enough || !ew_knob_layout_suits_mei(&own->surface.layout))
        return false;
    *mei = own->mei;
    return true;
}
