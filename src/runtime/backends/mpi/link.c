#include "runtime/backends/mpi/link.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "runtime/backends/mpi/plugin.h"

/* A pause is a fixed part of the silence so far, so a long wait costs few wake-ups, and a message
 * is late by little of the time that it took. Rank 0 keeps more ranks waiting than any other does.
 */
static const double PAUSE_SHARE = 1.0 / 32, SHORTEST_PAUSE = 20e-6;
static const double LONGEST_PAUSE = 10e-3, COORDINATOR_PAUSE = 1e-3, TRANSFER_PAUSE = 100e-6;
/* A transfer that lasts longer than this waits for a rank that is busy or stopped. */
static const double SLOW_TRANSFER_SECONDS = 1;

/* A request and a cancellation, which may be stale, are the most that wait at once. */
enum { MAILBOX_SIZE = 4 };

typedef struct mailbox {
    pthread_cond_t filled;
    ew_mpi_packet packets[MAILBOX_SIZE];
    size_t first, count;
} mailbox;

struct ew_mpi_link {
    ew_mpi_plugin plugin;
    ew_mpi *mpi;
    double longest_pause, quiet_since;
    bool coordinates;
    pthread_mutex_t lock; /* guards the mailboxes */
    mailbox for_coordinator, for_worker;
};

static bool post(ew_mpi_link *link, mailbox *box, ew_mpi_packet packet) {
    pthread_mutex_lock(&link->lock);
    bool fits = box->count < MAILBOX_SIZE;
    if (fits)
        box->packets[(box->first + box->count++) % MAILBOX_SIZE] = packet;
    pthread_mutex_unlock(&link->lock);
    pthread_cond_signal(&box->filled);
    if (!fits)
        free(packet.bytes);
    return fits;
}

static bool fetch(ew_mpi_link *link, mailbox *box, double seconds, ew_mpi_packet *packet) {
    struct timespec deadline = ew_clock_instant(ew_clock_seconds() + seconds);
    pthread_mutex_lock(&link->lock);
    if (box->count == 0 && seconds > 0)
        pthread_cond_timedwait(&box->filled, &link->lock, &deadline);
    bool found = box->count > 0;
    if (found) {
        *packet = box->packets[box->first];
        box->first = (box->first + 1) % MAILBOX_SIZE;
        box->count--;
    }
    pthread_mutex_unlock(&link->lock);
    return found;
}

static double pause_for(const ew_mpi_link *link, bool transferring) {
    double silence = ew_clock_seconds() - link->quiet_since;
    double longest =
        transferring && silence < SLOW_TRANSFER_SECONDS ? TRANSFER_PAUSE : link->longest_pause;
    return fmax(SHORTEST_PAUSE, fmin(longest, PAUSE_SHARE * silence));
}

static bool send_packet(void *self, ew_mpi_packet packet) {
    ew_mpi_link *link = self;
    link->quiet_since = ew_clock_seconds();
    return link->coordinates && packet.rank == 0 ? post(link, &link->for_worker, packet)
                                                 : link->plugin.ew_mpi_send(link->mpi, packet);
}

static ew_mpi_arrival receive_packet(void *self, double seconds, ew_mpi_packet *packet) {
    ew_mpi_link *link = self;
    double deadline = ew_clock_seconds() + seconds;
    for (double pause = 0;;) {
        ew_mpi_arrival arrival = fetch(link, &link->for_coordinator, pause, packet)
                                     ? EW_ARRIVAL_MESSAGE
                                     : link->plugin.ew_mpi_receive(link->mpi, packet);
        if (arrival == EW_ARRIVAL_MESSAGE)
            link->quiet_since = ew_clock_seconds();
        if (arrival >= EW_ARRIVAL_MESSAGE)
            return arrival;
        bool sending = link->plugin.ew_mpi_is_sending(link->mpi);
        pause = fmin(pause_for(link, sending || arrival == EW_ARRIVAL_UNDER_WAY),
                     deadline - ew_clock_seconds());
        if (pause <= 0)
            return arrival;
    }
}

static void finish_sending(ew_mpi_link *link) {
    link->quiet_since = ew_clock_seconds();
    while (link->plugin.ew_mpi_is_sending(link->mpi)) {
        struct timespec pause = ew_clock_instant(pause_for(link, true));
        nanosleep(&pause, NULL);
    }
}

/* In pieces that MPI can count, and that end soon enough for the pauses to stay short. */
static void broadcast(void *self, void *bytes, size_t size) {
    enum { PIECE = 32 << 20 };
    ew_mpi_link *link = self;
    for (size_t done = 0; done < size; done += PIECE) {
        link->plugin.ew_mpi_broadcast(link->mpi, (char *)bytes + done, ew_min(PIECE, size - done));
        finish_sending(link);
    }
}

static double now(void *self) {
    (void)self;
    return ew_clock_seconds();
}

ew_transport ew_link_transport(ew_mpi_link *link) {
    return (ew_transport){link, send_packet, receive_packet, broadcast, now};
}

static bool send_locally(void *self, ew_mpi_packet packet) {
    ew_mpi_link *link = self;
    return post(link, &link->for_coordinator, packet);
}

static ew_mpi_arrival receive_locally(void *self, double seconds, ew_mpi_packet *packet) {
    ew_mpi_link *link = self;
    return fetch(link, &link->for_worker, seconds, packet) ? EW_ARRIVAL_MESSAGE : EW_ARRIVAL_NONE;
}

ew_transport ew_link_local_transport(ew_mpi_link *link) {
    return (ew_transport){link, send_locally, receive_locally, NULL, now};
}

ew_status ew_link_open(ew_mpi_link **link, ew_launch_place *place, ew_error *error) {
    ew_mpi_plugin plugin;
    EW_TRY(ew_mpi_plugin_load(&plugin, error));
    ew_mpi_link *made = calloc(1, sizeof *made);
    if (!made || !(made->mpi = plugin.ew_mpi_open(&place->rank, &place->ranks))) {
        free(made);
        return EW_FAIL_MEMORY(error);
    }
    made->plugin = plugin;
    made->coordinates = place->rank == 0;
    made->longest_pause = made->coordinates ? COORDINATOR_PAUSE : LONGEST_PAUSE;
    made->quiet_since = ew_clock_seconds();
    pthread_mutex_init(&made->lock, NULL);
    ew_condition_init(&made->for_coordinator.filled);
    ew_condition_init(&made->for_worker.filled);
    *link = made;
    return EW_OK;
}

void ew_link_close(ew_mpi_link *link, bool orderly) {
    if (orderly) {
        finish_sending(link);
        link->plugin.ew_mpi_close(link->mpi);
    }
    for (ew_mpi_packet left;
         fetch(link, &link->for_worker, 0, &left) || fetch(link, &link->for_coordinator, 0, &left);)
        free(left.bytes);
    pthread_cond_destroy(&link->for_coordinator.filled);
    pthread_cond_destroy(&link->for_worker.filled);
    pthread_mutex_destroy(&link->lock);
    free(link);
}
