/* balance_mpi.h on three ranks, which report made-up times so that load cannot upset the checks. */
#include <stdbool.h>

#include "evowatt/balance_mpi.h"

enum { RANKS = 3, ROWS = 700, WIDTH = 5 };

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s\n", __LINE__, #condition);                                \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* The analyser expects each request to be waited for before the caller returns. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

/* The counts are of numbers, WIDTH to a row. Rank 0 starts with all. */
static void arrays_follow_the_split(int rank) {
    int counts[RANKS] = {ROWS * WIDTH}, displs[RANKS] = {0, ROWS * WIDTH, ROWS * WIDTH};
    double *values = rank ? NULL : malloc(sizeof *values * ROWS * WIDTH);
    char *letters = rank ? NULL : malloc((size_t)ROWS * WIDTH);
    for (int i = 0; rank == 0 && i < ROWS * WIDTH; i++) {
        values[i] = i;
        letters[i] = (char)(i % 101);
    }
    ew_balancer_options options = {.block = WIDTH};
    ew_mpi_balancer *balancer = ew_mpi_balancer_new(MPI_COMM_WORLD, counts, displs, &options, NULL);
    for (int iteration = 0; iteration < 20; iteration++) {
        CHECK(ew_mpi_start(balancer) == (iteration == 5 ? EW_BAD_INPUT : EW_OK));
        CHECK(ew_mpi_move(balancer, &values, sizeof *values) == EW_OK);
        CHECK(ew_mpi_move(balancer, &letters, 1) == EW_OK);
        CHECK(displs[rank] % WIDTH == 0 && displs[2] + counts[2] == ROWS * WIDTH);
        for (int i = 0; i < counts[rank]; i++)
            CHECK(values && letters && values[i] == displs[rank] + i &&
                  letters[i] == (displs[rank] + i) % 101);
        if (iteration == 9)
            CHECK(counts[0] == 100 * WIDTH && counts[1] == 200 * WIDTH);
        bool stalled = iteration >= 10 && rank == 1, wrong = iteration == 4 && rank == 2;
        double seconds = (double)counts[rank] / (1 << rank) + (stalled ? 5000 : 0);
        CHECK(ew_mpi_stop_with(balancer, wrong ? -1 : seconds, NAN) == EW_OK);
    }
    CHECK(counts[1] == 0 && counts[0] < 145 * WIDTH && counts[2] < 4 * 145 * WIDTH);
    ew_mpi_balancer_free(balancer);
    free(values);
    free(letters);
}

/* It is left for MPI_Finalize to free, with an exchange under way. */
static void joules_leave_a_wasteful_rank_out(int rank) {
    static int counts[RANKS] = {100, 100, 100}, displs[RANKS] = {0, 100, 200};
    ew_balancer_options options = {.energy_weight = 1};
    ew_mpi_balancer *balancer = ew_mpi_balancer_new(MPI_COMM_WORLD, counts, displs, &options, NULL);
    for (int iteration = 0; iteration < 4; iteration++) {
        CHECK(ew_mpi_start(balancer) == EW_OK);
        CHECK(ew_mpi_stop_with(balancer, counts[rank], counts[rank] * (rank ? 1 : 9)) == EW_OK);
    }
    CHECK(counts[0] == 0);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static void a_fault_on_one_rank_fails_all(int rank) {
    int counts[RANKS] = {4, 4, 4}, displs[RANKS] = {0, 4, 8};
    ew_error error;
    ew_balancer_options options = {.block = rank == 1 ? 2 : 1};
    CHECK(!ew_mpi_balancer_new(MPI_COMM_WORLD, counts, displs, &options, &error));
    CHECK(strstr(error.message, "other counts or options"));
    displs[2] += rank == 2;
    CHECK(!ew_mpi_balancer_new(MPI_COMM_WORLD, counts, displs, NULL, &error));
    CHECK(strstr(error.message, rank == 2 ? "rank 2 has 4 items from 9" : "another rank failed"));
    CHECK(ew_mpi_start(NULL) && ew_mpi_move(NULL, NULL, 1) && ew_mpi_stop(NULL));
}

int main(void) {
    int rank, ranks;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks == RANKS);
    a_fault_on_one_rank_fails_all(rank);
    arrays_follow_the_split(rank);
    joules_leave_a_wasteful_rank_out(rank);
    MPI_Finalize();
    puts("passed");
    return 0;
}
