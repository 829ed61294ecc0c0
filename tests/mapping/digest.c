/* digest ISA: prints a hash of a short search on each problem, to compare between machines. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "optimize/algorithms/algorithms.h"
#include "optimize/objectives/objective.h"

static uint64_t search(const ew_objective *objective, const ew_algorithm *method,
                       ew_workspace *workspace) {
    const ew_objective_facts *facts = &objective->facts;
    ew_space space = {facts->variables, facts->objectives, 0,
                      facts->lower,     facts->upper,      .integer = NULL};
    ew_island_plan plan = {
        .space = &space, .seed = 1, .population = facts->variables > 99 ? 4 : 102};
    void *island = method->create(&plan, workspace->isa);
    double outputs[3 * 102];
    uint64_t hash = 0;
    for (int generation = 0; island && generation < 4; generation++) {
        ew_trials trials = method->propose(island);
        if (!ew_objective_solve(objective, trials.points, trials.stride, trials.count, outputs,
                                workspace))
            abort();
        hash = ew_hash(hash, outputs, sizeof *outputs * trials.count * facts->objectives);
        for (size_t i = 0; i < trials.count; i++)
            trials.values[i] = outputs[i * facts->objectives];
        method->accept(island);
    }
    method->destroy(island);
    return hash;
}

/* LSGO takes part if a second argument names its data. */
int main(int count, char **arguments) {
    const ew_algorithm *const methods[] = {&ew_pso_algorithm, &ew_cso_algorithm, &ew_de_algorithm};
    ew_workspace workspace = {0};
    if (count < 2 || ew_isa_choose(arguments[1], &workspace.isa, NULL) != EW_OK)
        return 2;
    for (size_t i = 0; ew_problem_name(i); i++) {
        ew_objective *objective;
        ew_problem_options options = {.name = ew_problem_name(i), .data = arguments[2]};
        if (ew_objective_from_problem(&options, &objective, NULL) != EW_OK)
            continue;
        printf("%s %016" PRIx64 "\n", options.name, search(objective, methods[i % 3], &workspace));
        ew_objective_free(objective);
    }
    free(workspace.scratch);
    return 0;
}
