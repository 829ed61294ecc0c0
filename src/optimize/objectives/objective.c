#include "optimize/objectives/objective.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

/* The build makes these from the files in kernels/optimize. */
extern const char ew_classic_text[], ew_fronts_text[], ew_lsgo_text[];

ew_objective *ew_objective_new(ew_family family, ew_objective_form head, size_t form_bytes) {
    ew_objective *objective = ew_allocate(1, sizeof *objective);
    if (!objective)
        return NULL;
    objective->users = 1;
    objective->family = family;
    objective->form_bytes = form_bytes;
    objective->form = ew_allocate(form_bytes, 1);
    objective->box = ew_allocate((size_t)head.variables, 3 * sizeof(double));
    if (!objective->form || !objective->box) {
        ew_objective_free(objective);
        return NULL;
    }
    *objective->form = head;
    return objective;
}

double *ew_objective_set_box(ew_objective *objective, double lower, double upper) {
    size_t variables = (size_t)objective->form->variables;
    for (size_t j = 0; j < variables; j++) {
        objective->box[j] = lower;
        objective->box[variables + j] = upper;
    }
    objective->facts.lower = objective->box;
    objective->facts.upper = objective->box + variables;
    objective->facts.optimum = objective->box + 2 * variables;
    return objective->box + 2 * variables;
}

void ew_objective_finish(ew_objective *objective, const char *name) {
    const ew_objective_form *form = objective->form;
    ew_objective_facts *facts = &objective->facts;
    facts->name = name;
    facts->variables = (uint32_t)form->variables;
    facts->objectives = (uint32_t)form->objectives;
    facts->constraints = (uint32_t)form->constraints;
    facts->identity = ew_hash(facts->identity + objective->family, form, objective->form_bytes);
    for (int stage = 0; stage < form->stages; stage++)
        facts->operations +=
            objective->operations[stage].width * objective->operations[stage].flops;
}

void ew_objective_hold(ew_objective *objective) {
    objective->users++;
}

void ew_objective_free(ew_objective *objective) {
    if (!objective || --objective->users > 0)
        return;
    if (objective->library)
        dlclose(objective->library);
    free(objective->form);
    free(objective->box);
    free(objective->name);
    free(objective->text);
    free(objective);
}

ew_objective_facts ew_objective_describe(const ew_objective *objective) {
    return objective->facts;
}

ew_solver *ew_objective_solver(const ew_objective *objective, ew_isa isa) {
    return objective->family == EW_SOURCE
               ? objective->solver
               : EW_FOR_ISA(ew_objective_solvers, isa)->of_family[objective->family];
}

const char *ew_objective_device_text(const ew_objective *objective) {
    const char *const texts[] = {[EW_CLASSIC] = ew_classic_text,
                                 [EW_FRONTS] = ew_fronts_text,
                                 [EW_LSGO] = ew_lsgo_text,
                                 [EW_SOURCE] = objective->text};
    return texts[objective->family];
}

bool ew_objective_solve(const ew_objective *objective, const double *points, size_t stride,
                        size_t count, double *outputs, ew_workspace *workspace) {
    double *work = ew_workspace_scratch(workspace, (size_t)objective->form->work * sizeof *work);
    if (work)
        ew_objective_solver(objective, workspace->isa)(objective->form, points, stride, count,
                                                       outputs, work);
    return work != NULL;
}

ew_status ew_objective_evaluate(const ew_objective *objective, const double *points, size_t count,
                                double *outputs, ew_error *error) {
    ew_workspace workspace = {0};
    EW_TRY(ew_isa_choose(NULL, &workspace.isa, error));
    bool solved = ew_objective_solve(objective, points, objective->facts.variables, count, outputs,
                                     &workspace);
    free(workspace.scratch);
    return solved ? EW_OK : EW_FAIL_MEMORY(error);
}
