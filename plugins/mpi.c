/* libevowatt_mpi.so: messages over MPI, without ever waiting. MPI's own waits spin, so the caller
 * does the sleeping. An error inside MPI ends the job, as is MPI's default. */
#include <mpi.h>
#include <stdlib.h>

#include "runtime/backends/mpi/plugin.h"

#define DECLARE(result, name, ...) EW_API result name(__VA_ARGS__);
EW_MPI_CALLS(DECLARE)

enum { BLOCK_BYTES = 1 << 30 };

typedef struct transfer {
    struct transfer *next;
    MPI_Request request;
    ew_mpi_packet packet;
} transfer;

struct ew_mpi {
    MPI_Comm ranks;
    bool started_mpi;
    transfer *outgoing, *incoming; /* the latter in their order of arrival */
    MPI_Request broadcast;
};

/* MPI counts in int, so a message is one item of a type of its own size. The caller frees it. */
static MPI_Datatype type_of_size(size_t size) {
    MPI_Datatype block, whole;
    MPI_Type_contiguous(BLOCK_BYTES, MPI_BYTE, &block);
    int counts[] = {(int)(size / BLOCK_BYTES), (int)(size % BLOCK_BYTES)};
    MPI_Aint offsets[] = {0, (MPI_Aint)(size - size % BLOCK_BYTES)};
    MPI_Type_create_struct(2, counts, offsets, (MPI_Datatype[]){block, MPI_BYTE}, &whole);
    MPI_Type_commit(&whole);
    MPI_Type_free(&block);
    return whole;
}

static bool has_ended(MPI_Request *request) {
    int ended;
    MPI_Test(request, &ended, MPI_STATUS_IGNORE);
    return ended;
}

const char *ew_mpi_version(void) {
    return EW_VERSION;
}

ew_mpi *ew_mpi_open(int *rank, int *count) {
    ew_mpi *mpi = calloc(1, sizeof *mpi);
    if (!mpi)
        return NULL;
    int running, provided;
    MPI_Initialized(&running);
    mpi->started_mpi = !running;
    if (!running)
        MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &mpi->ranks);
    MPI_Comm_rank(mpi->ranks, rank);
    MPI_Comm_size(mpi->ranks, count);
    mpi->broadcast = MPI_REQUEST_NULL;
    return mpi;
}

void ew_mpi_close(ew_mpi *mpi) {
    MPI_Comm_free(&mpi->ranks);
    if (mpi->started_mpi)
        MPI_Finalize();
    free(mpi);
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no request that is only tested. */
bool ew_mpi_send(ew_mpi *mpi, ew_mpi_packet packet) {
    transfer *made = malloc(sizeof *made);
    if (!made) {
        free(packet.bytes);
        return false;
    }
    *made = (transfer){.next = mpi->outgoing, .packet = packet};
    MPI_Datatype type = type_of_size(packet.size);
    MPI_Isend(packet.bytes, 1, type, packet.rank, 0, mpi->ranks, &made->request);
    MPI_Type_free(&type);
    mpi->outgoing = made;
    has_ended(&made->request); /* moves earlier messages along too */
    return true;
}

void ew_mpi_broadcast(ew_mpi *mpi, void *bytes, size_t size) {
    MPI_Ibcast(bytes, (int)size, MPI_BYTE, 0, mpi->ranks, &mpi->broadcast);
}

bool ew_mpi_is_sending(ew_mpi *mpi) {
    for (transfer **place = &mpi->outgoing; *place;) {
        transfer *own = *place;
        if (!has_ended(&own->request)) {
            place = &own->next;
            continue;
        }
        *place = own->next;
        free(own->packet.bytes);
        free(own);
    }
    return !has_ended(&mpi->broadcast) || mpi->outgoing;
}

/* Starts on every message that has been announced. Returns false without memory. */
static bool begin_receiving(ew_mpi *mpi) {
    transfer **end = &mpi->incoming;
    while (*end)
        end = &(*end)->next;
    for (;; end = &(*end)->next) {
        int found;
        MPI_Message message;
        MPI_Status status;
        MPI_Count size;
        MPI_Improbe(MPI_ANY_SOURCE, 0, mpi->ranks, &found, &message, &status);
        if (!found)
            return true;
        MPI_Get_elements_x(&status, MPI_BYTE, &size);
        void *bytes = malloc((size_t)size);
        if (!bytes || !(*end = malloc(sizeof **end))) {
            free(bytes);
            return false;
        }
        **end = (transfer){.packet = {status.MPI_SOURCE, bytes, (size_t)size}};
        MPI_Datatype type = type_of_size((size_t)size);
        MPI_Imrecv(bytes, 1, type, &message, &(*end)->request);
        MPI_Type_free(&type);
    }
}

static bool follows_another(const ew_mpi *mpi, const transfer *own) {
    const transfer *first = mpi->incoming;
    while (first->packet.rank != own->packet.rank)
        first = first->next;
    return first != own;
}

ew_mpi_arrival ew_mpi_receive(ew_mpi *mpi, ew_mpi_packet *packet) {
    if (!begin_receiving(mpi))
        return EW_ARRIVAL_BROKEN;
    for (transfer **place = &mpi->incoming; *place; place = &(*place)->next) {
        transfer *own = *place;
        if (has_ended(&own->request) && !follows_another(mpi, own)) {
            *packet = own->packet;
            *place = own->next;
            free(own);
            return EW_ARRIVAL_MESSAGE;
        }
    }
    return mpi->incoming ? EW_ARRIVAL_UNDER_WAY : EW_ARRIVAL_NONE;
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */
