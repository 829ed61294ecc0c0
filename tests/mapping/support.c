#include "tests/mapping/support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "kernels/random.h"

static char folder[] = "/tmp/evowatt-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH);
}

const char *scratch_folder(void) {
    if (strstr(folder, "XXXXXX")) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    return folder;
}

static ew_objective *problem_from(ew_problem_options options) {
    ew_objective *objective;
    ew_error error;
    MUST(ew_objective_from_problem(&options, &objective, &error), error);
    return objective;
}

ew_objective *problem_named(const char *name, uint32_t variables) {
    return problem_from((ew_problem_options){.name = name, .variables = variables});
}

ew_objective *source_with(const char *text, uint32_t variables) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/objective.c", scratch_folder());
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    ew_objective *objective;
    ew_error error;
    MUST(ew_objective_from_source(path, variables, &objective, &error), error);
    /* So that the text, and with it what a compiler has cached, is the same in every run. */
    memset(strstr(objective->text, folder), '_', strlen(folder));
    return objective;
}

static void write_part(int number, const char *part, int count, const double *values) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/F%d-%s.txt", scratch_folder(), number, part);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%g%c", values[i], i % 25 == 24 ? '\n' : ',');
    fclose(file);
}

ew_objective *made_lsgo(int number) {
    static const double few[] = {100, 25, 25, 50, 25, 25, 50};
    static const double many[] = {25,  100, 25, 25, 100, 50, 25, 100, 25, 25,
                                  100, 25,  25, 50, 100, 25, 25, 100, 25, 25};
    static double noise[100 * 100], order[MOST_VARIABLES];
    int variables = number == 13 || number == 14 ? 905 : 1000, groups = number < 8 ? 7 : 20;
    ew_random random = ew_random_stream((uint64_t)number, 0, 0, 0);
    for (int i = 0; i < 100 * 100; i++)
        noise[i] = 0.3 * (0x1p-32 * ew_random_next(&random) - 0.5);
    for (int i = 0; i < variables; i++)
        order[i] = 1 + (i * 7 + 3) % variables;
    write_part(number, "xopt", number == 13 ? 905 : 1000, noise);
    write_part(number, "p", variables, order);
    write_part(number, "s", groups, number < 8 ? few : many);
    write_part(number, "w", groups, order);
    write_part(number, "R25", 25 * 25, noise + 1);
    write_part(number, "R50", 50 * 50, noise + 2);
    write_part(number, "R100", 100 * 100, noise);
    char name[16];
    snprintf(name, sizeof name, "lsgo%d", number);
    return problem_from((ew_problem_options){.name = name, .data = scratch_folder()});
}

void make_space(made_space *made, const ew_objective *objective, bool awkward) {
    const ew_objective_facts *facts = &objective->facts;
    for (uint32_t j = 0; j < facts->variables; j++) {
        made->integer[j] = awkward && j % 3 == 0;
        made->lower[j] = facts->lower ? ceil(facts->lower[j]) : -3;
        made->upper[j] = facts->upper ? floor(facts->upper[j]) : 3;
    }
    if (awkward)
        made->lower[1] = made->upper[1] = 0.1;
    made->space =
        (ew_space){facts->variables, facts->objectives, facts->constraints,
                   made->lower,      made->upper,       .integer = awkward ? made->integer : NULL};
}

uint64_t state_hash(const ew_swarm *swarm) {
    ew_record record = {0};
    ew_de_algorithm.transfer((void *)swarm, &record);
    assert_false(record.failed);
    uint64_t hash = ew_hash(0, record.bytes, record.size);
    ew_record_free(&record);
    return hash;
}
