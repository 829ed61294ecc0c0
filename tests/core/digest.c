/* digest ISA: prints a hash of a selection under each fitness, to compare between machines. */
#include <inttypes.h>
#include <stdio.h>

#include "made_table.h"

static void print_digest(const ew_table *table, const ew_select_options *options, const char *isa) {
    ew_selection *selection = run_selection(table, options, (ew_runtime_options){.isa = isa});
    printf("%s %zu %016" PRIx64 "\n", ew_fitness_name(selection->options.fitness.kind), table->rows,
           selection_digest(selection));
    ew_selection_free(selection);
}

static ew_select_options short_run(void) {
    ew_select_options options = ew_select_defaults();
    options.folds = 2;
    options.population = 8;
    options.evaluations = 300;
    options.max_features = 12;
    return options;
}

static void digest_fitness(ew_fitness fitness, uint32_t variant, const char *isa) {
    made_table made = make_table((table_recipe){.seed = variant,
                                                .rows = 37 + 21 * variant,
                                                .features = 60,
                                                .classes = fitness == EW_FITNESS_REGRESSION ? 0 : 3,
                                                .informative = 20,
                                                .group_rows = variant == 2 ? 3 : 0,
                                                .coarse = variant == 1,
                                                .messy = variant == 2});
    ew_select_options options = short_run();
    options.fitness = (ew_fitness_options){
        .kind = fitness, .neighbours = 5 + 2 * (variant % 2), .clusters = 3 + variant % 2};
    options.resamples = fitness == EW_FITNESS_KMEANS ? 0 : 3 * (variant > 0);
    made_table batches = make_table(
        (table_recipe){.seed = 9, .rows = (uint32_t)made.table.rows, .features = 7, .messy = true});
    made.table.confounders = variant == 2 ? &batches.table : NULL;
    print_digest(&made.table, &options, isa);
    free_table(&batches);
    free_table(&made);
}

/* These reach the pair scan, the condensed design, the prototypes and the radial kernel. */
static void digest_default(uint32_t classes, const char *isa) {
    made_table made = make_table(
        (table_recipe){.rows = 130, .features = 301, .classes = classes, .product = true});
    ew_select_options options = short_run();
    print_digest(&made.table, &options, isa);
    free_table(&made);
}

int main(int count, char **arguments) {
    const char *isa = count > 1 ? arguments[1] : NULL;
    for (ew_fitness fitness = EW_FITNESS_MARGIN; fitness <= EW_FITNESS_RIDGE; fitness++)
        for (uint32_t variant = 0; variant < 3; variant++)
            digest_fitness(fitness, variant, isa);
    digest_default(2, isa);
    digest_default(0, isa);
    return 0;
}
