#include <mpi.h>

#include "bench/balance_studies/ranks.h"

ranks ranks_join(void) {
    ranks all;
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &all.own);
    MPI_Comm_size(MPI_COMM_WORLD, &all.count);
    return all;
}

void ranks_gather(ranks all, int each, const size_t *cuts, const problem *task, double *seconds) {
    int counts[MOST_WORKERS], displs[MOST_WORKERS];
    for (int rank = 0; rank < all.count; rank++, cuts += each) {
        displs[rank] = (int)(cuts[0] * task->width);
        counts[rank] = (int)(cuts[each] * task->width) - displs[rank];
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_FLOAT, task->next, counts, displs, MPI_FLOAT,
                   MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DOUBLE, seconds, each, MPI_DOUBLE, MPI_COMM_WORLD);
}

void ranks_wait(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

void ranks_leave(void) {
    MPI_Finalize();
}
