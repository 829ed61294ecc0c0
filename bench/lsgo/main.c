/* bench_lsgo [DATA]: evaluations a second of the LSGO suite on one core, a point a call, beside
 * plain scalar C with libm. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"
#include "bench/lsgo/plain_lsgo.h"
#include "kernels/random.h"
#include "optimize/objectives/objective.h"

enum { POINTS = 32, ROUNDS = 21 };
typedef enum contender { AS_DEFINED, TABULATED, OURS, CONTENDERS } contender;

typedef struct contest {
    double points[POINTS][PLACES], values[CONTENDERS][POINTS];
    plain_lsgo plain;
    ew_objective *objective;
    ew_workspace workspace;
} contest;

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double rate_of(contest *own, contender who) {
    double started = cpu_seconds(), seconds = 0, count = 0;
    own->plain.tabulated = who == TABULATED;
    while (seconds < 0.003) {
        for (int i = 0; i < POINTS; i++) {
            if (who == OURS)
                ew_objective_solve(own->objective, own->points[i], PLACES, 1, &own->values[who][i],
                                   &own->workspace);
            else
                own->values[who][i] = plain_lsgo_value(&own->plain, own->points[i]);
        }
        count += POINTS;
        seconds = cpu_seconds() - started;
    }
    return count / seconds;
}

static void compare(contest *own) {
    ew_objective_facts facts = ew_objective_describe(own->objective);
    ew_random random = ew_random_stream(1, 0, 0, 0);
    for (int i = 0; i < POINTS; i++)
        for (int j = 0; j < PLACES; j++)
            own->points[i][j] = facts.upper[0] * (0x1p-31 * ew_random_next(&random) - 1);
    double rates[CONTENDERS] = {0}, gap = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (contender who = 0; who < CONTENDERS; who++)
            rates[who] = fmax(rates[who], rate_of(own, who));
    for (int i = 0; i < POINTS; i++)
        gap = fmax(gap, fabs(own->values[OURS][i] / own->values[AS_DEFINED][i] - 1));
    printf("| %s | %.0f | %.1fx | %.1fx | %.0e |\n", facts.name, rates[OURS],
           rates[OURS] / rates[AS_DEFINED], rates[OURS] / rates[TABULATED], gap);
}

int main(int count, char **arguments) {
    static _Alignas(EW_CACHE_LINE) contest own;
    char name[16];
    ew_problem_options options = {.name = name, .data = count > 1 ? arguments[1] : USUAL_DATA};
    ew_error error = {.message = "cannot read the suite's data"};
    ew_isa_choose(NULL, &own.workspace.isa, NULL);
    printf("| Function | Evaluations/s, %s | Over plain C | Over plain C with tables | Largest gap "
           "|\n|---|---|---|---|---|\n",
           ew_isa_name(own.workspace.isa));
    for (int number = 1; number <= 15; number++) {
        snprintf(name, sizeof name, "lsgo%d", number);
        if (ew_objective_from_problem(&options, &own.objective, &error) != EW_OK ||
            !plain_lsgo_read(&own.plain, options.data, number)) {
            fprintf(stderr, "%s\n", error.message);
            return 2;
        }
        compare(&own);
        ew_objective_free(own.objective);
    }
    free(own.workspace.scratch);
    return 0;
}
