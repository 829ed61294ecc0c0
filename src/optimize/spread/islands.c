/* Rank 0's side of islands that live on the ranks. */
#include "base/error.h"
#include "optimize/spread/cargo.h"

static const double STEP_PER_CHORE = 50;

bool ew_remote_takes_islands(const ew_remote *remote) {
    return remote && !remote->deals_points && remote->optimizer &&
           remote->optimizer->options.islands > 1;
}

double ew_remote_step_seconds(const ew_remote *remote) {
    return remote ? STEP_PER_CHORE * remote->residence.advance.handling_seconds : 0;
}

static void write_islands(void *context, ew_lot lot, ew_record *record) {
    ew_remote *remote = context;
    const ew_optimizer *optimizer = remote->optimizer;
    EW_RECORD_VALUE(record, remote->terms);
    for (uint32_t i = 0; i < lot.count; i++) {
        ew_island *island = &optimizer->islands[lot.units[i]];
        bool arrives = lot.task == EW_TASK_ADVANCE && remote->residence.arriving[lot.units[i]];
        uint32_t coming = !arrives              ? EW_ALREADY_THERE
                          : island->evaluations ? EW_WITH_STATE
                                                : EW_NEWBORN;
        EW_RECORD_VALUE(record, coming);
        if (coming == EW_WITH_STATE)
            ew_island_transfer(optimizer, island, record);
        ew_transfer_migrants(record, optimizer, &island->mirror->migrant_count,
                             island->mirror->migrants);
        island->mirror->migrant_count = 0;
    }
}

static void read_islands(void *context, ew_lot lot, ew_record *record) {
    const ew_remote *remote = context;
    const ew_optimizer *optimizer = remote->optimizer;
    for (uint32_t i = 0; i < lot.count && !record->failed; i++) {
        ew_island *island = &optimizer->islands[lot.units[i]];
        if (lot.task == EW_TASK_ADVANCE) {
            EW_RECORD_VALUE(record, island->evaluations);
            EW_RECORD_VALUE(record, island->on_target);
            ew_transfer_members(record, optimizer, remote->terms.migrants,
                                &island->mirror->member_count, island->mirror->members);
        } else if (ew_island_renew(optimizer, lot.units[i], island)) {
            ew_island_transfer(optimizer, island, record);
        } else {
            record->failed = true;
        }
    }
}

static bool report(void *context) {
    ew_report_progress(((ew_remote *)context)->optimizer, 0, NULL);
    return true;
}

static bool set_up(ew_remote *remote) {
    ew_optimizer *optimizer = remote->optimizer;
    ew_residence *residence = &remote->residence;
    size_t size = ew_member_size(&optimizer->space);
    for (size_t i = 0; i < optimizer->options.islands; i++) {
        ew_island *island = &optimizer->islands[i];
        ew_island_mirror *mirror = ew_store_take(&remote->mirrors, 1, sizeof *mirror);
        if (!mirror ||
            !EW_TAKE(&remote->mirrors, mirror->members, ew_members_given(optimizer) * size) ||
            !EW_TAKE(&remote->mirrors, mirror->migrants, optimizer->options.migrants * size))
            return false;
        if (island->evaluations > 0)
            mirror->member_count =
                ew_island_emigrate(optimizer, island, ew_members_given(optimizer), mirror->members);
        island->mirror = mirror;
    }
    residence->fetch = (ew_round){.task = EW_TASK_FETCH,
                                  .count = optimizer->options.islands,
                                  .context = remote,
                                  .write = write_islands,
                                  .read = read_islands};
    residence->advance = residence->fetch;
    residence->advance.task = EW_TASK_ADVANCE;
    residence->advance.watch = report;
    return ew_residence_init(residence, remote->world);
}

ew_status ew_remote_advance(ew_remote *remote, uint64_t generation, ew_error *error) {
    const ew_optimizer *optimizer = remote->optimizer;
    uint64_t step = generation - optimizer->watch.generation;
    if (remote->last_step == 0 && !set_up(remote))
        return EW_FAIL_MEMORY(error);
    remote->residence.advance.unit_seconds *= (double)step / (double)ew_max(1, remote->last_step);
    remote->last_step = step;
    remote->terms.generation = generation;
    remote->terms.migrants =
        generation % optimizer->options.migration_interval == 0 ? optimizer->options.migrants : 0;
    remote->stale = true;
    return ew_residence_advance(&remote->residence, remote->world, error);
}

ew_status ew_remote_fetch(ew_remote *remote, ew_error *error) {
    if (!remote || !remote->stale)
        return EW_OK;
    EW_TRY(ew_residence_fetch(&remote->residence, remote->world, error));
    remote->stale = false;
    return EW_OK;
}
