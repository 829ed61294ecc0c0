/* How messages travel between ranks, and the clock that goes with that. MPI is one transport, and
 * a simulation is another. One thread uses each. */
#ifndef EW_RUNTIME_BACKENDS_MPI_TRANSPORT_H
#define EW_RUNTIME_BACKENDS_MPI_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

/* `rank` is where it goes, or whence it came. Whoever is given a packet frees its bytes. */
typedef struct ew_mpi_packet {
    int rank;
    void *bytes;
    size_t size;
} ew_mpi_packet;

typedef enum ew_mpi_arrival {
    EW_ARRIVAL_NONE,
    EW_ARRIVAL_UNDER_WAY,
    EW_ARRIVAL_MESSAGE,
    EW_ARRIVAL_BROKEN /* there was no memory for a message, and it is lost */
} ew_mpi_arrival;

/* Messages between two ranks keep their order. Rank 0 may send to itself: its worker gets those. */
typedef struct ew_transport {
    void *self;
    /* Returns at once; false without memory. */
    bool (*send)(void *self, ew_mpi_packet packet);
    /* Sleeps until a message has come, for `seconds` at most. */
    ew_mpi_arrival (*receive)(void *self, double seconds, ew_mpi_packet *packet);
    /* All ranks call it, and get rank 0's bytes. */
    void (*broadcast)(void *self, void *bytes, size_t size);
    double (*now)(void *self);
} ew_transport;

#endif
