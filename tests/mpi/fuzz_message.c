/* What a rank or the coordinator decodes. The first byte chooses which. */
#include <stdlib.h>
#include <string.h>

#include "evolve/remote.h"
#include "optimize/algorithms/algorithms.h"
#include "optimize/distributed.h"
#include "optimize/objectives/transfer.h"
#include "runtime/backends/mpi/communicator.h"
#include "select/search/step.h"
#include "select/study/messages.h"

enum { PACKET, PROBLEM, SHORTLIST, POINT_TASKS, SUBSET_TASKS, REPLIES };
enum { OPTIMIZE_PROBLEM = REPLIES + 1, OBJECTIVE, BATCH, BATCH_REPLY, TARGETS };
enum { ISLANDS = 2, POPULATION = 4 };

static const double LOWER[] = {0, 0}, UPPER[] = {1, 1};
static const ew_space BOX = {2, 1, 0, LOWER, UPPER, NULL};
static const ew_subset_task SUBSETS = {.space = {.candidates = 8, .max_size = 3}};

typedef struct sender {
    ew_record *input;
    ew_mpi_packet packet;
} sender;

static bool keep(void *self, ew_mpi_packet packet) {
    ((sender *)self)->packet = packet;
    return true;
}

static bool drop(void *self, ew_mpi_packet packet) {
    (void)self;
    free(packet.bytes);
    return true;
}

/* Each body follows its length, and gets a sound checksum. The service ends with the input. */
static ew_mpi_arrival next_request(void *self, double seconds, ew_mpi_packet *packet) {
    (void)seconds;
    sender *own = self;
    ew_record *input = own->input;
    uint16_t size = 0;
    EW_RECORD_VALUE(input, size);
    size = (uint16_t)ew_min(size, input->size - input->position);
    ew_message message = ew_message_start(0, input->failed ? EW_MESSAGE_GATHER : EW_MESSAGE_TASKS);
    ew_record_bytes(&message.body, input->bytes + input->position, size);
    input->position += size;
    ew_message_send(&(ew_transport){.self = own, .send = keep}, &message);
    *packet = own->packet;
    return EW_ARRIVAL_MESSAGE;
}

static ew_status stand_still(ew_island_host *host, ew_task_chunk islands, uint64_t from,
                             uint64_t to, double seconds_left, ew_error *error) {
    (void)host, (void)islands, (void)from, (void)to, (void)seconds_left, (void)error;
    return EW_OK;
}

static void keep_replica(void *replica) {
    (void)replica;
}

static void serve(ew_search *search, ew_record *input) {
    static const ew_service service = {.close = keep_replica,
                                       .kinds = {&ew_advance_islands_kind, &ew_fetch_islands_kind}};
    ew_island_host host = {search, 1, .advance = stand_still};
    sender own = {.input = input};
    ew_world world = {
        .worker = {.transport = {&own, drop, .receive = next_request}, .replica = &host}};
    ew_world_serve(&world, &service, NULL);
}

/* Encoding a step sends the islands away, so that replies are expected. */
static void decode_replies(ew_search *search, ew_record *input) {
    ew_task_chunk all = {ISLANDS, (const uint32_t[]){0, 1}};
    ew_remote_islands remote = {
        .searches = search, .count = 1, .placement.ranks = (int[]){1, 1}, .to = 1};
    ew_record request = {0};
    ew_advance_islands_kind.encode(&remote, all, &request);
    ew_advance_islands_kind.decode(&remote, all, input);
    if (!input->failed)
        ew_search_migrate(search);
    ew_fetch_islands_kind.decode(&remote, all, input);
    ew_remote_islands_recall(&remote, EW_INTERRUPTED, NULL);
    ew_record_free(&request);
}

static void with_search(int target, ew_record *input, ew_store *store) {
    ew_space rows = ew_subset_member_space(&SUBSETS.space);
    ew_search_plan plan = {target == SUBSET_TASKS ? &ew_subset_algorithm : &ew_de_algorithm,
                           target == SUBSET_TASKS ? &rows : &BOX,
                           .islands = ISLANDS,
                           .population = POPULATION,
                           .migrants = 2,
                           .migration_interval = 1};
    ew_search search;
    if (!ew_search_init(&search, &plan, ew_search_scratch_take(store, &plan)))
        abort();
    for (int i = 0; i < ISLANDS; i++)
        search.islands[i].plan.problem = &SUBSETS;
    (target == REPLIES ? decode_replies : serve)(&search, input);
    ew_search_free(&search);
}

/* It is only decoded: a source file would be compiled and run. */
static void decode_objective(ew_record *input) {
    ew_objective *objective;
    ew_objective_read(input, &objective, NULL);
    ew_objective_free(objective);
}

/* A rank with a sound problem gets the input as batches of points. */
static void serve_batches(ew_record *input) {
    ew_optimize_problem problem = {.variables = 2, .objectives = 1};
    ew_optimize_options options = ew_optimize_defaults();
    ew_record opening = {0};
    ew_runtime *runtime;
    uint32_t searching = 0;
    if (ew_objective_from_problem(&(ew_problem_options){.name = "sphere", .variables = 2},
                                  &problem.objective, NULL) != EW_OK ||
        ew_runtime_new(&(ew_runtime_options){.threads = 1, .devices = "cpu"}, &runtime, NULL))
        abort();
    EW_RECORD_VALUE(&opening, searching);
    ew_optimize_transfer_problem(&opening, NULL, &problem, &options);
    ew_objective_write(problem.objective, &opening);
    opening.reading = true;
    sender own = {.input = input};
    ew_world world = {.worker = {.transport = {&own, drop, .receive = next_request}}};
    if (ew_optimize_service.open(&(ew_service_input){&opening, .runtime = runtime},
                                 &world.worker.replica, NULL) != EW_OK)
        abort();
    ew_world_serve(&world, &ew_optimize_service, NULL);
    if (world.worker.replica)
        ew_optimize_service.close(world.worker.replica);
    ew_runtime_free(runtime);
    ew_objective_free(problem.objective);
    ew_record_free(&opening);
}

/* The answers of a command, which its news follow. */
static void decode_batch(ew_record *input) {
    double outputs[2];
    ew_point_scorer scorer = {&(ew_optimize_problem){.objectives = 1}, .command = &(ew_command){0}};
    ew_optimize_ranks ranks = {.scorer = &scorer, .outputs = outputs};
    ew_optimize_service.kinds[0]->decode(&ranks, (ew_task_chunk){2, (const uint32_t[]){0, 1}},
                                         input);
    ew_record_free(&ranks.doubtful);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size < 2)
        return 0;
    int target = *bytes % TARGETS;
    ew_record input = {
        .bytes = memcpy(malloc(size - 1), bytes + 1, size - 1), .size = size - 1, .reading = true};
    ew_store store = {0};
    if (target == PACKET)
        ew_message_open((ew_mpi_packet){1, input.bytes, input.size}, &(ew_message){0}, NULL);
    else if (target == PROBLEM)
        ew_transfer_problem(&input, &store.arena, &(ew_table){0}, &(ew_table){0},
                            &(ew_select_options){0});
    else if (target == SHORTLIST)
        ew_transfer_shortlist(&input, &store.arena, &(ew_sent_shortlist){0});
    else if (target == OPTIMIZE_PROBLEM)
        ew_optimize_transfer_problem(&input, &store.arena, &(ew_optimize_problem){0},
                                     &(ew_optimize_options){0});
    else if (target == OBJECTIVE)
        decode_objective(&input);
    else if (target == BATCH)
        serve_batches(&input);
    else if (target == BATCH_REPLY)
        decode_batch(&input);
    else
        with_search(target, &input, &store);
    ew_arena_free(&store.arena);
    ew_record_free(&input);
    return 0;
}
