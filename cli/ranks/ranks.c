#include "cli/ranks/ranks.h"

#include "base/error.h"

rank_state this_rank;

bool coordinates(void) {
    return this_rank.world && ew_world_place(this_rank.world).rank == 0;
}

ew_status divide_node(search_run *run, ew_error *error) {
    if (!this_rank.world)
        return EW_OK;
    EW_TRY(ew_world_divide(this_rank.world, this_rank.purpose, &run->machine, error));
    if (ew_world_rank_report(this_rank.world, 0).ranks_on_node == 1)
        return EW_OK;
    /* A plan of threads and clocks goes by sensors that would see the node's other ranks too. */
    run->weight_text = NULL;
    if (run->set_clocks)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--set-clocks needs one rank a node, since ranks share its clocks");
    return EW_OK;
}

/* Gathering the ranks' answers brings any rank's failure before rank 0 reads its input. */
ew_status attach_rank(search_run *run, ew_error *error) {
    if (!this_rank.world)
        return EW_OK;
    ew_world_enlist(this_rank.world, &(ew_enlistment){.runtime = run->runtime,
                                                      .meter = ew_recorder_meter(run->recorder),
                                                      .energy_weight = run->energy_weight,
                                                      .progress = this_rank.progress,
                                                      .user = NULL});
    return coordinates() ? ew_world_call_roll(this_rank.world, error) : EW_OK;
}

void start_other_ranks(void) {
    if (coordinates())
        ew_world_call_roll(this_rank.world, NULL); /* a failure comes again with the search */
}

static void warn_of_failures(const json_t *rank) {
    const json_t *workers = json_object_get(json_object_get(rank, "run"), "workers");
    for (size_t i = 0; i < json_array_size(workers); i++) {
        const char *id, *failure;
        if (json_unpack(json_array_get(workers, i), "{ss ss}", "id", &id, "failure", &failure) == 0)
            fprintf(
                stderr,
                "evowatt: warning: %s of rank %d went out of use, and others did its work: %s\n",
                id, (int)json_integer_value(json_object_get(rank, "rank")), failure);
    }
}

json_t *collect_other_ranks(void) {
    if (!coordinates() || ew_world_call_roll(this_rank.world, NULL) != EW_OK)
        return NULL;
    json_t *ranks = json_array();
    for (int rank = 0; rank < ew_world_place(this_rank.world).ranks; rank++) {
        ew_rank_report report = ew_world_rank_report(this_rank.world, rank);
        ew_traffic traffic = report.traffic;
        json_t *entry = json_pack(
            "{si ss si sb s{sI sI sI sI} so*}", "rank", rank, "node", report.node, "first_on_node",
            report.first_on_node, "left_out", report.left_out, "traffic", "lots",
            (json_int_t)traffic.lots, "units", (json_int_t)traffic.units, "bytes_out",
            (json_int_t)traffic.bytes_out, "bytes_back", (json_int_t)traffic.bytes_back, "run",
            report.answer ? json_loads(report.answer, 0, NULL) : NULL);
        warn_of_failures(entry);
        if (json_array_append_new(ranks, entry) != 0) {
            json_decref(ranks);
            return NULL;
        }
    }
    return ranks;
}
