/* Lays the suite's data files out for kernels/optimize/lsgo.h. Values agree with the reference code
 * to 1e-9, so function 12 is least at its shift plus 1, and the unrotated part of function 7 is a
 * plain sphere. Rounding leaves functions 3, 6 and 10 at up to 2e-9 at their optima. */
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "kernels/optimize/lsgo.h"
#include "optimize/objectives/catalogue.h"
#include "optimize/objectives/classic.h"
#include "optimize/objectives/text_file.h"

enum { ROSENBROCK = 12, CONFLICTING = 14, OVERLAP = 5, LARGEST_GROUP = 100, PART_ROTATED = 300 };

typedef struct builder {
    const ew_test_problem *problem;
    const char *folder;
    char path[PATH_MAX]; /* of the last file read */
    int groups;
    ew_lsgo *lsgo;
    double shift[EW_PLACES], numbers[LARGEST_GROUP * LARGEST_GROUP];
    ew_error *error;
} builder;

static ew_status parse(const char *path, const char *text, locale_t locale, size_t count,
                       double *numbers, ew_error *error) {
    static const char separators[] = ",; \t\r\n";
    size_t found = 0, line = 1;
    while (*text) {
        size_t length = strcspn(text, separators);
        if (length == 0) {
            line += *text++ == '\n';
            continue;
        }
        char *end;
        double number = strtod_l(text, &end, locale);
        if (end != text + length || !isfinite(number))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s, line %zu: '%.*s' is not a number; use the suite's own file", path,
                           line, (int)ew_min(length, 40), text);
        if (found < count)
            numbers[found] = number;
        found++;
        text = end;
    }
    if (found != count)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %zu numbers, and the suite's has %zu, with decimal points; copy it "
                       "again",
                       path, found, count);
    return EW_OK;
}

ew_status ew_lsgo_read_numbers(const char *path, size_t count, double *numbers, ew_error *error) {
    char *text;
    EW_TRY(ew_read_text_file(path, &text, error));
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    ew_status status =
        locale ? parse(path, text, locale, count, numbers, error) : EW_FAIL_MEMORY(error);
    if (locale)
        freelocale(locale);
    free(text);
    return status;
}

static ew_status read_part(builder *own, const char *part, int count, double *numbers) {
    snprintf(own->path, sizeof own->path, "%s/F%d-%s.txt", own->folder, own->problem->function,
             part);
    return ew_lsgo_read_numbers(own->path, (size_t)count, numbers, own->error);
}

static ew_status read_groups(builder *own) {
    ew_lsgo *lsgo = own->lsgo;
    EW_TRY(read_part(own, "s", own->groups, own->numbers));
    for (int group = 0; group < own->groups; group++) {
        double size = own->numbers[group];
        if (size != 25 && size != 50 && size != LARGEST_GROUP)
            return EW_FAIL(own->error, EW_BAD_INPUT, "%s: size %d is %g, not 25, 50 or 100",
                           own->path, group + 1, size);
        lsgo->segment_starts[group + 1] = lsgo->rotated += (int)size;
    }
    int expected = own->groups == EW_MOST_SEGMENTS - 1 ? EW_PLACES : PART_ROTATED;
    if (lsgo->rotated != expected)
        return EW_FAIL(own->error, EW_BAD_INPUT, "%s: the sizes add up to %d, not %d", own->path,
                       lsgo->rotated, expected);
    return read_part(own, "w", own->groups, lsgo->weights);
}

static ew_status read_permutation(builder *own) {
    int variables = own->lsgo->form.variables;
    bool seen[EW_PLACES] = {0};
    EW_TRY(read_part(own, "p", variables, own->numbers));
    for (int j = 0; j < variables; j++) {
        double number = own->numbers[j];
        if (number < 1 || number > variables || number != rint(number) || seen[(int)number - 1])
            return EW_FAIL(own->error, EW_BAD_INPUT,
                           "%s: entry %d is %g, but the file must hold each of 1 to %d once",
                           own->path, j + 1, number, variables);
        seen[(int)number - 1] = true;
    }
    return EW_OK;
}

/* With the permutation, if there is one, in `numbers`. */
static void fill_places(builder *own) {
    ew_lsgo *lsgo = own->lsgo;
    int base = lsgo->form.function, overlap = lsgo->form.variables < EW_PLACES ? OVERLAP : 0;
    for (int segment = 0; segment < lsgo->segments; segment++) {
        int start = lsgo->segment_starts[segment], end = lsgo->segment_starts[segment + 1];
        for (int j = start; j < end; j++) {
            double along = (j - start) / (end - start - 1.0);
            int variable = own->groups ? (int)own->numbers[j - overlap * segment] - 1 : j;
            lsgo->variable[j] = variable;
            lsgo->shift[j] = own->shift[own->problem->function == CONFLICTING ? j : variable];
            lsgo->slope[j] = 0.2 * along;
            lsgo->scale[j] = base == EW_LSGO_SCHWEFEL   ? 1
                             : base == EW_LSGO_ELLIPTIC ? ew_pow64(1e6, along)
                                                        : ew_pow64(10, 0.5 * along);
        }
    }
}

static void bundle_groups(builder *own, int size, int matrix) {
    ew_lsgo *lsgo = own->lsgo;
    int found = 0;
    for (int group = 0; group < own->groups; group++) {
        if (lsgo->segment_starts[group + 1] - lsgo->segment_starts[group] != size)
            continue;
        lsgo->bundle_count += found % EW_BUNDLE == 0;
        ew_bundle *bundle = &lsgo->bundles[lsgo->bundle_count - 1];
        bundle->size = size;
        bundle->matrix = matrix;
        for (int place = found++ % EW_BUNDLE; place < EW_BUNDLE; place++)
            bundle->starts[place] = lsgo->segment_starts[group];
    }
}

static ew_status read_matrices(builder *own) {
    int used = 0;
    for (int size = LARGEST_GROUP; size >= EW_PIECE; size /= 2) {
        int stride = (int)ew_round_up((size_t)size, EW_ROW_PADDING);
        char part[16];
        snprintf(part, sizeof part, "R%d", size);
        EW_TRY(read_part(own, part, size * size, own->numbers));
        for (int row = 0; row < size; row++)
            for (int column = 0; column < size; column++)
                own->lsgo->matrices[used + column * stride + row] =
                    own->numbers[row * size + column];
        bundle_groups(own, size, used);
        used += size * stride;
    }
    return EW_OK;
}

static ew_status lay_out(builder *own) {
    ew_lsgo *lsgo = own->lsgo;
    if (own->groups) {
        EW_TRY(read_groups(own));
        EW_TRY(read_permutation(own));
    }
    lsgo->segments = own->groups;
    if (lsgo->rotated < EW_PLACES) {
        lsgo->weights[lsgo->segments++] = 1;
        lsgo->segment_starts[lsgo->segments] = EW_PLACES;
    }
    lsgo->transformed =
        own->groups && lsgo->form.function == EW_LSGO_SCHWEFEL ? lsgo->rotated : EW_PLACES;
    fill_places(own);
    return own->groups ? read_matrices(own) : EW_OK;
}

static void describe(const ew_lsgo *lsgo, ew_objective_operation *operations) {
    static const double transform_flops[] = {[EW_LSGO_ELLIPTIC] = 70,
                                             [EW_LSGO_RASTRIGIN] = 125,
                                             [EW_LSGO_ACKLEY] = 125,
                                             [EW_LSGO_SCHWEFEL] = 110};
    double rows = 0, entries = 0, pieces = (double)EW_PIECES / lsgo->segments;
    for (int b = 0; b < lsgo->bundle_count; b++) {
        rows += lsgo->bundles[b].size;
        entries += lsgo->bundles[b].size * lsgo->bundles[b].size;
    }
    double length = entries / fmax(rows, 1), flops = transform_flops[lsgo->form.function];
    operations[EW_GATHER] = (ew_objective_operation){"gather", EW_PLACES, 1, 1, 1, 2};
    operations[EW_ROTATE] =
        (ew_objective_operation){"rotate", rows, EW_BUNDLE * length, 0, length + EW_BUNDLE, length};
    operations[EW_TRANSFORM] =
        (ew_objective_operation){"transform", lsgo->transformed, flops, 0, 12, 2};
    operations[EW_SUM_PIECES] =
        (ew_objective_operation){"pieces", EW_PIECES, 2 * EW_PIECE, 0, EW_PIECE, 0};
    operations[EW_SUM_SEGMENTS] =
        (ew_objective_operation){"segments", lsgo->segments, 5 * pieces, 0, 3 * pieces, 3};
    operations[EW_SUM_ALL] =
        (ew_objective_operation){"total", 1, lsgo->segments, 0, lsgo->segments, 0};
}

static ew_objective *new_objective(const ew_test_problem *problem) {
    int number = problem->function;
    if (number == ROSENBROCK)
        return ew_classic_new(EW_ROSENBROCK, problem->variables, 8);
    /* Functions 1 to 3, 4 to 7 and 8 to 11 go through the bases in order. */
    ew_objective_form head = {.function = number < 4            ? number - 1
                                          : number < ROSENBROCK ? number % 4
                                                                : EW_LSGO_SCHWEFEL,
                              .variables = (int)problem->variables,
                              .objectives = 1,
                              .stages = EW_LSGO_STAGES,
                              .work = EW_LSGO_WORK};
    return ew_objective_new(EW_LSGO, head, sizeof(ew_lsgo));
}

static ew_status build(builder *own, ew_objective *objective) {
    const ew_test_problem *problem = own->problem;
    int number = problem->function, variables = (int)problem->variables;
    EW_TRY(read_part(own, "xopt", number == CONFLICTING ? EW_PLACES : variables, own->shift));
    double *optimum = ew_objective_set_box(objective, problem->lower, problem->upper);
    for (int j = 0; j < variables; j++)
        optimum[j] = own->shift[j] + (number == ROSENBROCK);
    if (number == CONFLICTING)
        objective->facts.optimum = NULL;
    if (number == ROSENBROCK) {
        memcpy(objective->form + 1, own->shift, sizeof own->shift);
        return EW_OK;
    }
    own->lsgo = (ew_lsgo *)objective->form;
    own->groups = number < 4 || number > CONFLICTING ? 0 : number < 8 ? 7 : EW_MOST_SEGMENTS - 1;
    EW_TRY(lay_out(own));
    describe(own->lsgo, objective->operations);
    return EW_OK;
}

ew_status ew_lsgo_make(const ew_test_problem *problem, const char *folder, ew_objective **objective,
                       ew_error *error) {
    if (!folder)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s needs the CEC'2013 LSGO suite's data; name the folder that holds "
                       "F%d-xopt.txt with --data",
                       problem->name, problem->function);
    builder *own = calloc(1, sizeof *own);
    *objective = new_objective(problem);
    if (own) {
        own->problem = problem;
        own->folder = folder;
        own->error = error;
    }
    ew_status status = own && *objective ? build(own, *objective) : EW_FAIL_MEMORY(error);
    free(own);
    return status;
}
