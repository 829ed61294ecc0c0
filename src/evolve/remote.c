#include "evolve/remote.h"

#include <stdlib.h>

#include "base/error.h"

/* How an island comes to the rank that is to advance it. */
enum { ALREADY_THERE, NEW, WITH_STATE };

static void transfer_counts(ew_island *island, ew_record *record) {
    EW_RECORD_VALUE(record, island->evaluations);
    ew_record_bounded(record, &island->on_target, 1);
    EW_RECORD_VALUE(record, island->last_new);
}

static void transfer_state(const ew_search *search, ew_island *island, ew_record *record) {
    transfer_counts(island, record);
    record->failed |= record->reading && !ew_island_renew(search, island);
    if (!record->failed)
        search->plan.algorithm->transfer(island->state, record);
}

/* Of all but the first `whole` members, only the values and the violation. */
static void transfer_members(const ew_search *search, uint32_t whole, uint32_t most,
                             uint32_t *count, double *members, ew_record *record) {
    size_t size = ew_member_size(search->plan.space);
    ew_record_bounded(record, count, most);
    for (uint32_t i = 0; i < *count; i++) {
        size_t skipped = i < whole ? 0 : search->plan.space->variables;
        EW_RECORD_ARRAY(record, members + i * size + skipped, size - skipped);
    }
}

/* Coordinates are needed only for a migration. */
static void transfer_best(const ew_search *search, uint64_t generation, uint32_t *count,
                          double *members, ew_record *record) {
    const ew_search_plan *plan = &search->plan;
    bool migrates = plan->migration_interval && generation % plan->migration_interval == 0;
    transfer_members(search, migrates ? plan->migrants : 0, ew_members_given(plan), count, members,
                     record);
}

static void write_migrants(const ew_search *search, ew_island_mirror *mirror, ew_record *record) {
    uint32_t most = search->plan.migrants;
    transfer_members(search, most, most, &mirror->migrant_count, mirror->migrants, record);
    mirror->migrant_count = 0;
}

/* Fails the record unless the island lives here. */
static void read_migrants(const ew_search *search, ew_island *island, ew_record *record) {
    uint32_t most = search->plan.migrants, count = 0;
    transfer_members(search, most, most, &count, search->scratch.arrivals, record);
    record->failed |= !island->state;
    if (count && !record->failed)
        search->plan.algorithm->immigrate(island->state, count, search->scratch.arrivals);
}

static bool add_mirror(const ew_search *search, ew_island *island, int rank) {
    size_t size = ew_member_size(search->plan.space), given = ew_members_given(&search->plan);
    ew_island_mirror *mirror =
        calloc(1, sizeof *mirror + (given + search->plan.migrants) * size * sizeof(double));
    if (!mirror)
        return false;
    mirror->rank = rank;
    mirror->migrants = mirror->members + given * size;
    if (island->evaluations > 0)
        mirror->member_count = ew_island_emigrate(search, island, (uint32_t)given, mirror->members);
    island->mirror = mirror;
    return true;
}

static void encode_step(void *context, ew_task_chunk chunk, ew_record *in) {
    ew_remote_islands *remote = context;
    EW_RECORD_VALUE(in, remote->from);
    EW_RECORD_VALUE(in, remote->to);
    EW_RECORD_VALUE(in, remote->seconds_left);
    for (const uint32_t *task = chunk.tasks; task < chunk.tasks + chunk.count && !in->failed;
         task++) {
        const ew_search *search = ew_search_of_island(remote->searches, *task);
        ew_island *island = ew_numbered_island(remote->searches, *task);
        uint32_t coming = island->mirror                        ? ALREADY_THERE
                          : remote->from || island->evaluations ? WITH_STATE
                                                                : NEW;
        EW_RECORD_VALUE(in, coming);
        if (coming != ALREADY_THERE && remote->encode_problem)
            remote->encode_problem(remote->context, (size_t)(search - remote->searches), in);
        if (coming == WITH_STATE)
            transfer_state(search, island, in);
        if (island->mirror || add_mirror(search, island, remote->placement.ranks[*task]))
            write_migrants(search, island->mirror, in);
        else
            in->failed = true;
    }
}

static bool is_within(const ew_island_host *host, ew_task_chunk chunk) {
    return host->count && chunk.tasks[chunk.count - 1] < host->count * host->searches->plan.islands;
}

static ew_status receive_island(ew_island_host *host, uint32_t number, ew_record *in,
                                ew_error *error) {
    const ew_search *search = ew_search_of_island(host->searches, number);
    ew_island *island = ew_numbered_island(host->searches, number);
    uint32_t coming = 0;
    ew_record_bounded(in, &coming, WITH_STATE);
    if (coming != ALREADY_THERE && host->decode_problem)
        EW_TRY(host->decode_problem(host, (size_t)(search - host->searches), in, error));
    if (coming == WITH_STATE)
        transfer_state(search, island, in);
    else if (coming == NEW)
        ew_island_renew(search, island);
    read_migrants(search, island, in);
    return EW_OK;
}

static ew_status run_step(void *replica, ew_task_chunk chunk, ew_record *in, ew_record *out,
                          ew_error *error) {
    ew_island_host *host = replica;
    uint64_t from = 0, to = 0;
    double seconds_left = 0;
    EW_RECORD_VALUE(in, from);
    EW_RECORD_VALUE(in, to);
    EW_RECORD_VALUE(in, seconds_left);
    in->failed |= !is_within(host, chunk) || from >= to;
    for (uint32_t i = 0; i < chunk.count && !in->failed; i++)
        EW_TRY(receive_island(host, chunk.tasks[i], in, error));
    if (in->failed)
        return EW_OK;
    EW_TRY(host->advance(host, chunk, from, to, seconds_left, error));
    for (uint32_t i = 0; i < chunk.count; i++) {
        const ew_search *search = ew_search_of_island(host->searches, chunk.tasks[i]);
        ew_island *island = ew_numbered_island(host->searches, chunk.tasks[i]);
        double *members = search->scratch.members;
        uint32_t count =
            ew_island_emigrate(search, island, ew_members_given(&search->plan), members);
        transfer_counts(island, out);
        transfer_best(search, to, &count, members, out);
    }
    return EW_OK;
}

static void decode_step(void *context, ew_task_chunk chunk, ew_record *out) {
    const ew_remote_islands *remote = context;
    for (uint32_t i = 0; i < chunk.count; i++) {
        ew_island *island = ew_numbered_island(remote->searches, chunk.tasks[i]);
        transfer_counts(island, out);
        transfer_best(remote->searches, remote->to, &island->mirror->member_count,
                      island->mirror->members, out);
    }
}

const ew_task_kind ew_advance_islands_kind = {encode_step, run_step, decode_step};

static void encode_fetch(void *context, ew_task_chunk chunk, ew_record *in) {
    const ew_remote_islands *remote = context;
    uint32_t releases = remote->releases;
    EW_RECORD_VALUE(in, releases);
    for (uint32_t i = 0; i < chunk.count; i++)
        write_migrants(remote->searches,
                       ew_numbered_island(remote->searches, chunk.tasks[i])->mirror, in);
}

static ew_status run_fetch(void *replica, ew_task_chunk chunk, ew_record *in, ew_record *out,
                           ew_error *error) {
    (void)error;
    ew_island_host *host = replica;
    uint32_t releases = 0;
    EW_RECORD_VALUE(in, releases);
    in->failed |= !is_within(host, chunk);
    for (uint32_t i = 0; i < chunk.count && !in->failed; i++) {
        ew_island *island = ew_numbered_island(host->searches, chunk.tasks[i]);
        read_migrants(host->searches, island, in);
        if (!in->failed)
            transfer_state(host->searches, island, out);
        if (releases)
            ew_island_release(host->searches, island);
    }
    return EW_OK;
}

static void drop_mirror(ew_island *island) {
    free(island->mirror);
    island->mirror = NULL;
}

static void decode_fetch(void *context, ew_task_chunk chunk, ew_record *out) {
    const ew_remote_islands *remote = context;
    for (uint32_t i = 0; i < chunk.count && !out->failed; i++) {
        ew_island *island = ew_numbered_island(remote->searches, chunk.tasks[i]);
        transfer_state(remote->searches, island, out);
        if (remote->releases)
            drop_mirror(island);
    }
}

const ew_task_kind ew_fetch_islands_kind = {encode_fetch, run_fetch, decode_fetch};

static uint32_t count_islands(const ew_remote_islands *remote) {
    return (uint32_t)remote->count * remote->searches->plan.islands;
}

/* Fetches the islands that are away, except those that are on their rank of `staying`. */
static ew_status fetch(ew_remote_islands *remote, const int *staying, bool releases,
                       double *seconds, ew_error *error) {
    ew_task_batch batch = {&ew_fetch_islands_kind, remote, count_islands(remote),
                           .ranks = remote->fetched};
    bool any = false;
    for (uint32_t i = 0; remote->fetched && i < batch.count; i++) {
        const ew_island_mirror *mirror = ew_numbered_island(remote->searches, i)->mirror;
        bool comes = mirror && !(staying && staying[i] == mirror->rank);
        remote->fetched[i] = comes ? mirror->rank : EW_NO_RANK;
        any |= comes;
    }
    remote->releases = releases;
    ew_status status = any ? ew_tasks_run(remote->world, &batch, error) : EW_OK;
    *seconds = batch.seconds;
    return status;
}

static bool watch(void *context) {
    const ew_remote_islands *remote = context;
    remote->report(remote->context);
    return true;
}

ew_status ew_remote_islands_advance(ew_remote_islands *remote, ew_task_chunk islands, uint64_t to,
                                    ew_error *error) {
    uint32_t count = count_islands(remote);
    if (!remote->fetched && !(remote->fetched = ew_allocate(2 * (size_t)count, sizeof(int))))
        return EW_FAIL_MEMORY(error);
    int *ranks = remote->placement.ranks = remote->fetched + count;
    for (uint32_t i = 0; i < count; i++)
        ranks[i] = EW_NO_RANK;
    for (uint32_t i = 0; i < islands.count; i++) {
        uint32_t number = islands.tasks ? islands.tasks[i] : i;
        const ew_island_mirror *mirror = ew_numbered_island(remote->searches, number)->mirror;
        ranks[number] = mirror ? mirror->rank : EW_ANY_RANK;
        remote->from = ew_search_of_island(remote->searches, number)->generation;
    }
    remote->to = to;
    remote->stale = true;
    remote->step = (ew_task_batch){&ew_advance_islands_kind,
                                   remote,
                                   count,
                                   ranks,
                                   .breadth = remote->searches->plan.population,
                                   .generations = (double)(to - remote->from),
                                   .watch = watch};
    uint32_t moves = ew_tasks_place(remote->world, &remote->step, &remote->placement);
    double fetching;
    EW_TRY(fetch(remote, ranks, true, &fetching, error));
    EW_TRY(ew_tasks_run(remote->world, &remote->step, error));
    if (moves)
        remote->placement.move_seconds = (2 * fetching + remote->step.setup_seconds) / moves;
    return EW_OK;
}

ew_status ew_remote_islands_fetch(ew_remote_islands *remote, ew_error *error) {
    double seconds;
    if (remote->stale)
        EW_TRY(fetch(remote, NULL, false, &seconds, error));
    remote->stale = false;
    return EW_OK;
}

ew_status ew_remote_islands_recall(ew_remote_islands *remote, ew_status status, ew_error *error) {
    double seconds;
    if (status == EW_OK)
        status = fetch(remote, NULL, true, &seconds, error);
    for (uint32_t i = 0; i < count_islands(remote); i++)
        drop_mirror(ew_numbered_island(remote->searches, i));
    free(remote->fetched);
    remote->fetched = NULL;
    return status;
}
