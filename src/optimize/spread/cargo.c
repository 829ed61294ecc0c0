#include "optimize/spread/cargo.h"

void ew_transfer_problem(ew_record *record, ew_arena *arena, ew_optimize_problem *problem,
                         ew_optimize_options *options) {
    EW_RECORD_VALUE(record, problem->variables);
    EW_RECORD_VALUE(record, problem->objectives);
    EW_RECORD_VALUE(record, problem->constraints);
    EW_RECORD_OPTIONAL(record, arena, problem->lower, problem->variables);
    EW_RECORD_OPTIONAL(record, arena, problem->upper, problem->variables);
    EW_RECORD_OPTIONAL(record, arena, problem->integer, problem->variables);
    problem->command = ew_record_text(record, arena, problem->command);

    /* Every pointer among the options is replaced below. */
    EW_RECORD_VALUE(record, *options);
    options->reference = NULL;
    options->checkpoint = NULL;
    options->resume = false;
    options->progress = NULL;
    options->user = NULL;
    options->algorithm = ew_record_text(record, arena, options->algorithm);
    options->mapping = ew_record_text(record, arena, options->mapping);
    EW_RECORD_OPTIONAL(record, arena, options->starts, options->start_count * problem->variables);
}

void ew_transfer_migrants(ew_record *record, const ew_optimizer *optimizer, uint32_t *count,
                          double *migrants) {
    ew_record_bounded(record, count, optimizer->options.migrants);
    EW_RECORD_ARRAY(record, migrants, *count * ew_member_size(&optimizer->space));
}

void ew_transfer_members(ew_record *record, const ew_optimizer *optimizer, uint64_t whole,
                         uint32_t *count, double *members) {
    size_t size = ew_member_size(&optimizer->space);
    ew_record_bounded(record, count, ew_members_given(optimizer));
    for (uint32_t i = 0; i < *count; i++) {
        size_t skipped = i < whole ? 0 : optimizer->space.variables;
        EW_RECORD_ARRAY(record, members + i * size + skipped, size - skipped);
    }
}
