#include "optimize/variables.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/strings/text.h"
#include "kernels/optimize/maths.h"

/* Squares of steps must not overflow, and whole numbers must be exact. */
static const double LARGEST_BOUND = 1e100, LARGEST_INTEGER = 1e15;

void *ew_store_copy(ew_store *store, const void *from, size_t count, size_t size) {
    void *copy = from ? ew_store_take(store, count, size) : NULL;
    return copy ? memcpy(copy, from, count * size) : NULL;
}

const char *ew_store_text(ew_store *store, const char *text) {
    return text ? ew_store_copy(store, text, strlen(text) + 1, 1) : NULL;
}

const ew_variable *ew_store_described(ew_store *store, const ew_variable *described, size_t count) {
    ew_variable *copy = ew_store_copy(store, described, count, sizeof *copy);
    for (ew_variable *own = copy; copy && own < copy + count; own++) {
        const char **labels = ew_store_copy(store, (const void *)own->categories,
                                            own->category_count, sizeof *labels);
        for (size_t i = 0; labels && i < own->category_count; i++)
            labels[i] = ew_store_text(store, labels[i]);
        own->name = ew_store_text(store, own->name);
        own->categories = labels;
    }
    return copy;
}

static int by_text(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Sorts them. */
static const char *find_repeated(const char **texts, size_t count) {
    qsort((void *)texts, count, sizeof *texts, by_text);
    for (size_t i = 1; i < count; i++)
        if (strcmp(texts[i - 1], texts[i]) == 0)
            return texts[i];
    return NULL;
}

/* A command reads a category as one word. */
static ew_status check_categories(const ew_variable *variable, size_t number, bool as_words,
                                  ew_store *store, ew_error *error) {
    if (variable->log || !variable->categories || variable->category_count > EW_MOST_CATEGORIES)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "variable %zu needs a name for each category, %d at most, and no log scale",
                       number, EW_MOST_CATEGORIES);
    for (size_t i = 0; i < variable->category_count; i++) {
        const char *label = variable->categories[i];
        if (!label || !*label || (as_words && label[strcspn(label, " \t\r\n\v\f")]))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "category %zu of variable %zu is empty or has a blank; make it one word",
                           i + 1, number);
    }
    const char **labels = ew_store_copy(store, (const void *)variable->categories,
                                        variable->category_count, sizeof *labels);
    const char *repeated = labels ? find_repeated(labels, variable->category_count) : NULL;
    return repeated ? EW_FAIL(error, EW_BAD_INPUT, "variable %zu has the category '%s' twice",
                              number, ew_show(repeated).text)
                    : EW_OK;
}

static ew_status check_described(const ew_optimize_problem *problem, ew_store *store,
                                 ew_error *error) {
    const char **names = ew_store_take(store, problem->variables, sizeof *names);
    size_t named = 0;
    for (size_t i = 0; names && i < problem->variables; i++) {
        const ew_variable *variable = &problem->described[i];
        if (variable->category_count)
            EW_TRY(check_categories(variable, i + 1, problem->command, store, error));
        if (variable->name)
            names[named++] = variable->name;
    }
    if (named && named < problem->variables)
        return EW_FAIL(error, EW_BAD_INPUT, "%zu of the %u variables have a name; name all or none",
                       named, problem->variables);
    const char *repeated = named ? find_repeated(names, named) : NULL;
    return repeated ? EW_FAIL(error, EW_BAD_INPUT, "two variables have the name '%s'; change one",
                              ew_show(repeated).text)
                    : EW_OK;
}

static ew_status settle_bounds(double *lower, double *upper, bool integer, size_t number,
                               ew_error *error) {
    double largest = integer ? LARGEST_INTEGER : LARGEST_BOUND;
    if (!(fabs(*lower) <= largest && fabs(*upper) <= largest))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "variable %zu has the bounds %g:%g; they must lie within %g of 0", number,
                       *lower, *upper, largest);
    if (*lower > *upper)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "variable %zu has the lower bound %g above the upper one, %g; swap them",
                       number, *lower, *upper);
    if (integer && ceil(*lower) > floor(*upper))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "variable %zu is an integer, and none lies from %g to %g; widen its bounds",
                       number, *lower, *upper);
    *lower = (integer ? ceil(*lower) : *lower) + 0.0;
    *upper = (integer ? floor(*upper) : *upper) + 0.0;
    return EW_OK;
}

static bool is_log(const ew_variables *variables, size_t axis) {
    return variables->described && variables->described[axis].log &&
           ew_range(&variables->box, axis) > 0;
}

static ew_status settle_box(ew_variables *variables, const ew_optimize_problem *problem,
                            ew_store *store, ew_error *error) {
    size_t count = problem->variables;
    double *lower = ew_store_copy(store, problem->lower, count, sizeof *lower);
    double *upper = ew_store_copy(store, problem->upper, count, sizeof *upper);
    bool *integer = ew_store_take(store, count, sizeof *integer);
    bool *unordered = ew_store_take(store, count, sizeof *unordered);
    if (!lower || !upper || !integer || !unordered)
        return EW_FAIL_MEMORY(error);
    ew_space *box = &variables->box;
    *box = (ew_space){problem->variables,
                      problem->objectives,
                      problem->constraints,
                      lower,
                      upper,
                      .equalities = problem->equalities,
                      .tolerance = problem->tolerance > 0 ? problem->tolerance : EW_USUAL_TOLERANCE,
                      .is_noisy = problem->noisy};
    for (size_t i = 0; i < count; i++) {
        ew_variable own = problem->described ? problem->described[i] : (ew_variable){0};
        unordered[i] = own.category_count > 0;
        integer[i] = unordered[i] || (problem->integer && problem->integer[i]);
        lower[i] = unordered[i] ? 0 : lower[i];
        upper[i] = unordered[i] ? own.category_count - 1 : upper[i];
        EW_TRY(settle_bounds(&lower[i], &upper[i], integer[i], i + 1, error));
        if (own.log && !(lower[i] >= 1 / LARGEST_BOUND))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "variable %zu has a log scale and the lower bound %g; raise that above "
                           "0, to %g at least",
                           i + 1, lower[i], 1 / LARGEST_BOUND);
        box->integer = integer[i] ? integer : box->integer;
        box->unordered = unordered[i] ? unordered : box->unordered;
        variables->has_logs |= is_log(variables, i);
    }
    return EW_OK;
}

static ew_status check_starts(const ew_space *space, const ew_optimize_options *options,
                              ew_error *error) {
    if (options->start_count > (options->starts ? EW_MOST_MEMBERS : 0))
        return EW_FAIL(error, EW_BAD_INPUT, "give the starting points, %d at most",
                       EW_MOST_MEMBERS);
    for (size_t i = 0; i < options->start_count * space->variables; i++) {
        size_t point = i / space->variables + 1, axis = i % space->variables;
        double value = options->starts[i];
        if (!(value >= space->lower[axis] && value <= space->upper[axis]))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "starting point %zu is outside the bounds: variable %zu is %.15g, not "
                           "within %.15g:%.15g; move the point or widen them",
                           point, axis + 1, value, space->lower[axis], space->upper[axis]);
        if (ew_is_integer(space, axis) && value != floor(value))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "starting point %zu has %.15g for variable %zu, an integer; round it",
                           point, value, axis + 1);
    }
    return EW_OK;
}

static double logarithm_of(const ew_space *box, size_t axis, double value) {
    return ew_log64(value / box->lower[axis]);
}

static void encode(ew_variables *variables, ew_store *store, ew_space *space) {
    const ew_space *box = &variables->box;
    size_t count = box->variables, numbers = variables->start_count * count;
    double *lower = ew_store_copy(store, box->lower, count, sizeof *lower);
    double *upper = ew_store_copy(store, box->upper, count, sizeof *upper);
    double *starts = ew_store_copy(store, variables->starts, numbers, sizeof *starts);
    bool *integer = ew_store_copy(store, box->integer, count, sizeof *integer);
    space->lower = lower;
    space->upper = upper;
    space->integer = NULL;
    variables->encoded_starts = starts;
    for (size_t i = 0; i < count && !store->failed; i++) {
        if (integer && (integer[i] &= !is_log(variables, i)))
            space->integer = integer;
        if (!is_log(variables, i))
            continue;
        lower[i] = 1;
        upper[i] = 2;
        for (size_t at = i; at < numbers; at += count)
            starts[at] = ew_within(
                1 + logarithm_of(box, i, starts[at]) / logarithm_of(box, i, box->upper[i]), 1, 2);
    }
}

ew_status ew_variables_settle(ew_variables *variables, const ew_optimize_problem *problem,
                              const ew_optimize_options *options, ew_store *store, ew_space *space,
                              ew_error *error) {
    if (!problem->lower || !problem->upper)
        return EW_FAIL(error, EW_BAD_INPUT, "the variables need lower and upper bounds");
    if (problem->described)
        EW_TRY(check_described(problem, store, error));
    variables->described = ew_store_described(store, problem->described, problem->variables);
    EW_TRY(settle_box(variables, problem, store, error));
    EW_TRY(check_starts(&variables->box, options, error));
    variables->start_count = options->start_count;
    variables->starts = variables->encoded_starts = ew_store_copy(
        store, options->starts, options->start_count * problem->variables, sizeof(double));
    *space = variables->box;
    if (variables->has_logs)
        encode(variables, store, space);
    return store->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

static double decode(const ew_variables *variables, size_t axis, double value) {
    const ew_space *box = &variables->box;
    for (size_t at = axis; at < variables->start_count * box->variables; at += box->variables)
        if (value == variables->encoded_starts[at])
            return variables->starts[at];
    double growth = ew_exp64((value - 1) * logarithm_of(box, axis, box->upper[axis]));
    return value == 2 ? box->upper[axis] : ew_admissible(box, axis, box->lower[axis] * growth);
}

void ew_variables_decode(const ew_variables *variables, double *point) {
    for (size_t axis = 0; variables->has_logs && axis < variables->box.variables; axis++)
        if (is_log(variables, axis))
            point[axis] = decode(variables, axis, point[axis]);
}

uint64_t ew_variables_identity(const ew_variables *variables) {
    uint64_t hash = 0;
    for (size_t i = 0; variables->described && i < variables->box.variables; i++) {
        const ew_variable *own = &variables->described[i];
        hash = own->log ? ew_hash(hash, &i, sizeof i) : hash;
        for (size_t k = 0; k < own->category_count; k++)
            hash = ew_hash(hash + i, own->categories[k], strlen(own->categories[k]));
    }
    return hash;
}
