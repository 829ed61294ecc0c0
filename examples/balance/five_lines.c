/* An MPI program in which each rank holds only its own rows, and a row costs more the further down
 * it lies. The five marked lines keep it balanced.
 *
 *     mpicc examples/balance/five_lines.c -Iinclude -Lbuild -levowatt -Wl,-rpath,"$PWD/build"
 *     mpirun -n 2 ./a.out */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "evowatt/balance_mpi.h" /* 1 */

enum { ROWS = 1000, COLUMNS = 16, ITERATIONS = 30 };
typedef unsigned row[COLUMNS];

static unsigned advance(row values, int index) {
    for (int step = 0; step <= index; step++)
        for (int column = 0; column < COLUMNS; column++)
            values[column] = values[column] * 5 + (unsigned)(index + column);
    return values[index % COLUMNS];
}

int main(int count, char **arguments) {
    int rank, ranks;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &ranks);
    int counts[ranks], displs[ranks];
    for (int i = 0; i < ranks; i++) {
        displs[i] = ROWS * i / ranks;
        counts[i] = ROWS * (i + 1) / ranks - displs[i];
    }
    row *rows = calloc((size_t)counts[rank] + 1, sizeof *rows);
    unsigned sum = 0;

    ew_mpi_balancer *balancer = ew_mpi_balancer_new(world, counts, displs, NULL, NULL); /* 2 */
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        ew_mpi_start(balancer);                     /* 3 */
        ew_mpi_move(balancer, &rows, sizeof *rows); /* 4 */
        sum = 0;
        for (int i = 0; i < counts[rank]; i++)
            sum += advance(rows[i], displs[rank] + i);
        ew_mpi_stop(balancer); /* 5 */
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UNSIGNED, MPI_SUM, world);
    }

    if (rank == 0)
        printf("sum %u; rank 0 has %d of %d rows\n", sum, counts[0], ROWS);
    free(rows);
    return MPI_Finalize();
}
