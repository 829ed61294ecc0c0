/* Keeps an MPI program's `counts` and `displs` balanced. It is all in this header, so that it uses
 * the program's own MPI (version 3 or later); link with -levowatt.
 *
 *     ew_mpi_balancer *balancer = ew_mpi_balancer_new(MPI_COMM_WORLD, counts, displs, NULL, NULL);
 *     for (...) {
 *         ew_mpi_start(balancer);                       // may change counts and displs
 *         ew_mpi_move(balancer, &rows, bytes_a_row);    // if each rank holds only its own rows
 *         ... this rank's work, without any waiting for the others ...
 *         ew_mpi_stop(balancer);
 *         ... the program's own messages, with the same counts and displs ...
 *     }
 *
 * Every call is collective, and all ranks get the same status unless MPI itself fails. With a NULL
 * balancer a call does nothing, and gives EW_BAD_INPUT. One thread of a rank uses a balancer. */
#ifndef EVOWATT_BALANCE_MPI_H
#define EVOWATT_BALANCE_MPI_H

#include <limits.h>
#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "evowatt/balance.h"

/* The fields, and names with ew_mpi_inner, are private. */
typedef struct ew_mpi_balancer {
    ew_balancer *balancer;
    MPI_Comm comm; /* a duplicate, so that its messages never meet the program's */
    int rank, ranks, key;
    int *counts, *displs; /* the program's */
    int *cuts, *old_cuts, *transfers;
    double started, own[2]; /* seconds and joules */
    double *reports;        /* all ranks' `own`, then their seconds, then their joules */
    MPI_Request exchange;
} ew_mpi_balancer;

static inline ew_status ew_mpi_inner_status(int code) {
    return code == MPI_SUCCESS ? EW_OK : EW_SYSTEM_ERROR;
}

static inline void ew_mpi_inner_release(ew_mpi_balancer *self) {
    if (!self)
        return;
    ew_balancer_free(self->balancer);
    free(self->cuts);
    free(self->reports);
    free(self);
}

/* Deletes the attribute of MPI_COMM_SELF that stands for a balancer, as MPI_Finalize does. */
static inline int ew_mpi_inner_delete(MPI_Comm comm, int key, void *value, void *extra) {
    ew_mpi_balancer *self = (ew_mpi_balancer *)value;
    (void)comm;
    (void)extra;
    MPI_Wait(&self->exchange, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.*) */
    MPI_Comm_free(&self->comm);
    ew_mpi_inner_release(self);
    return MPI_Comm_free_keyval(&key);
}

static inline uint64_t ew_mpi_inner_mix(uint64_t hash, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

/* Ranks that were told different things would compute different ranges, and corrupt the rows. */
static inline uint64_t ew_mpi_inner_fingerprint(const int *cuts, int ranks,
                                                const ew_balancer_options *options) {
    uint64_t hash = ew_mpi_inner_mix(1, (double)options->block);
    hash = ew_mpi_inner_mix(hash, (double)options->least_items);
    hash = ew_mpi_inner_mix(ew_mpi_inner_mix(hash, options->energy_weight), options->move_seconds);
    for (int item = 0; options->costs && item < cuts[ranks]; item++)
        hash = ew_mpi_inner_mix(hash, options->costs[item]);
    for (int rank = 0; rank < ranks; rank++)
        hash = ew_mpi_inner_mix(hash, cuts[rank + 1]);
    for (int rank = 0; options->workers && rank < ranks; rank++) {
        const ew_balancer_worker *worker = &options->workers[rank];
        hash = ew_mpi_inner_mix(ew_mpi_inner_mix(hash, (double)worker->most_items), worker->speed);
        hash = ew_mpi_inner_mix(ew_mpi_inner_mix(hash, worker->busy_watts), worker->idle_watts);
    }
    return hash;
}

/* This rank's part of making a balancer. NULL on failure. */
static inline ew_mpi_balancer *ew_mpi_inner_make(int ranks, const int *counts, const int *displs,
                                                 const ew_balancer_options *options,
                                                 ew_error *error) {
    ew_mpi_balancer *self = (ew_mpi_balancer *)calloc(1, sizeof *self);
    if (self) {
        self->cuts = (int *)calloc(6 * (size_t)ranks + 2, sizeof *self->cuts);
        self->reports = (double *)calloc(4 * (size_t)ranks, sizeof *self->reports);
    }
    int rank = 0, ready = self && self->cuts && self->reports;
    for (; ready && rank < ranks; rank++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot know the communicator's size */
        if (displs[rank] != self->cuts[rank] || counts[rank] < 0 ||
            counts[rank] > INT_MAX - displs[rank])
            break;
        self->cuts[rank + 1] = displs[rank] + counts[rank];
    }
    if (!ready)
        snprintf(error->message, sizeof error->message, "out of memory");
    else if (rank < ranks)
        snprintf(error->message, sizeof error->message,
                 "rank %d has %d items from %d on; the ranks' items must follow each other from 0",
                 rank, counts[rank], displs[rank]);
    else if (!ew_balancer_create((size_t)self->cuts[ranks], ranks, options, &self->balancer, error))
        return self;
    ew_mpi_inner_release(self);
    return NULL;
}

/* `counts` and `displs` hold the present split, with an entry a rank, and must outlive the calls of
 * ew_mpi_start. If they count numbers and not rows, set the options' block to a row's length. All
 * ranks give the same values; `options` and `error` may be NULL. Gives NULL on all ranks or none.
 * MPI_Finalize frees the balancer. */
static inline ew_mpi_balancer *ew_mpi_balancer_new(MPI_Comm comm, int *counts, int *displs,
                                                   const ew_balancer_options *options,
                                                   ew_error *error) {
    const ew_balancer_options defaults = {.block = 0,
                                          .least_items = 0,
                                          .costs = NULL,
                                          .workers = NULL,
                                          .energy_weight = 0,
                                          .move_seconds = 0};
    ew_error unread;
    int ranks;
    options = options ? options : &defaults;
    error = error ? error : &unread;
    MPI_Comm_size(comm, &ranks);
    ew_mpi_balancer *self = ew_mpi_inner_make(ranks, counts, displs, options, error);
    /* A bit that differs between ranks is set in both words. So is every bit, after a failure. */
    uint64_t hash = self ? ew_mpi_inner_fingerprint(self->cuts, ranks, options) : 0;
    uint64_t bits[2] = {self ? hash : UINT64_MAX, ~hash};
    int failed = MPI_Allreduce(MPI_IN_PLACE, bits, 2, MPI_UINT64_T, MPI_BOR, comm);
    if (!self)
        return NULL;
    if (failed || (bits[0] & bits[1]) || MPI_Comm_dup(comm, &self->comm)) {
        snprintf(error->message, sizeof error->message,
                 "another rank failed, or has other counts or options; give all the same");
        ew_mpi_inner_release(self);
        return NULL;
    }
    MPI_Comm_rank(comm, &self->rank);
    self->ranks = ranks;
    self->counts = counts;
    self->displs = displs;
    self->old_cuts = self->cuts + ranks + 1;
    self->transfers = self->old_cuts + ranks + 1;
    memcpy(self->old_cuts, self->cuts, ((size_t)ranks + 1) * sizeof *self->cuts);
    self->started = NAN;
    self->exchange = MPI_REQUEST_NULL;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ew_mpi_inner_delete, &self->key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, self->key, self);
    return self;
}

/* Frees it before MPI_Finalize does. */
static inline void ew_mpi_balancer_free(ew_mpi_balancer *self) {
    if (self)
        MPI_Comm_delete_attr(MPI_COMM_SELF, self->key);
}

static inline ew_status ew_mpi_inner_learn(ew_mpi_balancer *self) {
    if (self->exchange == MPI_REQUEST_NULL)
        return EW_OK;
    if (MPI_Wait(&self->exchange, MPI_STATUS_IGNORE)) /* NOLINT(clang-analyzer-optin.mpi.*) */
        return EW_SYSTEM_ERROR;
    size_t ranks = (size_t)self->ranks;
    double *seconds = self->reports + 2 * ranks, *joules = seconds + ranks;
    for (size_t rank = 0; rank < ranks; rank++) {
        seconds[rank] = self->reports[2 * rank];
        joules[rank] = self->reports[2 * rank + 1];
    }
    return ew_balancer_update_energy(self->balancer, seconds, joules, NULL);
}

/* Waits for the ranks' times of the iteration before, rewrites `counts` and `displs`, and starts
 * the clock. After EW_BAD_INPUT, which means that a rank gave an invalid time, the split is
 * unchanged. */
static inline ew_status ew_mpi_start(ew_mpi_balancer *self) {
    if (!self)
        return EW_BAD_INPUT;
    ew_status status = ew_mpi_inner_learn(self);
    for (int rank = 0; rank < self->ranks; rank++) {
        size_t begin, end;
        ew_balancer_range(self->balancer, rank, &begin, &end);
        self->old_cuts[rank + 1] = self->cuts[rank + 1];
        self->cuts[rank + 1] = (int)end;
        self->displs[rank] = (int)begin;
        self->counts[rank] = (int)(end - begin);
    }
    self->started = MPI_Wtime();
    return status;
}

/* For a rank that times itself, as with a GPU's events, or meters itself. `joules` may be NaN. */
static inline ew_status ew_mpi_stop_with(ew_mpi_balancer *self, double seconds, double joules) {
    if (!self)
        return EW_BAD_INPUT;
    MPI_Wait(&self->exchange, MPI_STATUS_IGNORE); /* NOLINT(clang-analyzer-optin.mpi.*) */
    self->own[0] = seconds;
    self->own[1] = joules;
    return ew_mpi_inner_status(MPI_Iallgather(self->own, 2, MPI_DOUBLE, self->reports, 2,
                                              MPI_DOUBLE, self->comm, &self->exchange));
}

/* Stops the clock and starts to send the time to the other ranks. It does not wait for them, and
 * does not change the split. */
static inline ew_status ew_mpi_stop(ew_mpi_balancer *self) {
    return self ? ew_mpi_stop_with(self, MPI_Wtime() - self->started, NAN) : EW_BAD_INPUT;
}

/* For each rank: how many items of its range in `theirs` are from own[0] to own[1], and where. */
static inline void ew_mpi_inner_overlap(const int *own, const int *theirs, int ranks, int *counts,
                                        int *offsets) {
    for (int rank = 0; rank < ranks; rank++) {
        int begin = own[0] > theirs[rank] ? own[0] : theirs[rank];
        int end = own[1] < theirs[rank + 1] ? own[1] : theirs[rank + 1];
        counts[rank] = begin < end ? end - begin : 0;
        offsets[rank] = begin < end ? begin - own[0] : 0;
    }
}

static inline ew_status ew_mpi_inner_transfer(ew_mpi_balancer *self, const void *from, void *to,
                                              int item_bytes) {
    int ranks = self->ranks, *sent = self->transfers, *sent_at = sent + ranks;
    int *taken = sent_at + ranks, *taken_at = taken + ranks;
    ew_mpi_inner_overlap(self->old_cuts + self->rank, self->cuts, ranks, sent, sent_at);
    ew_mpi_inner_overlap(self->cuts + self->rank, self->old_cuts, ranks, taken, taken_at);
    MPI_Datatype item;
    MPI_Type_contiguous(item_bytes, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    int code = MPI_Alltoallv(from, sent, sent_at, item, to, taken, taken_at, item, self->comm);
    MPI_Type_free(&item);
    return ew_mpi_inner_status(code);
}

/* Moves the items that the latest ew_mpi_start gave another owner, and starts the clock again. Call
 * it once for each array. `array` is the address of a pointer, such as a double **, to this rank's
 * items; they came from malloc, and are replaced if the split has changed. A rank cannot go on
 * without its items, so a failure also goes to MPI's error handler, which by default ends the job.
 */
static inline ew_status ew_mpi_move(ew_mpi_balancer *self, void *array, size_t item_bytes) {
    if (!self)
        return EW_BAD_INPUT;
    if (!array || item_bytes > INT_MAX) {
        MPI_Comm_call_errhandler(self->comm, MPI_ERR_ARG);
        return EW_BAD_INPUT;
    }
    if (memcmp(self->old_cuts, self->cuts, (size_t)self->ranks * sizeof *self->cuts) == 0)
        return EW_OK;
    size_t count = (size_t)(self->cuts[self->rank + 1] - self->cuts[self->rank]);
    void *from, *to = count && item_bytes ? calloc(count, item_bytes) : malloc(1);
    int ready = to != NULL;
    memcpy(&from, array, sizeof from);
    MPI_Allreduce(MPI_IN_PLACE, &ready, 1, MPI_INT, MPI_MIN, self->comm);
    if (!ready)
        MPI_Comm_call_errhandler(self->comm, MPI_ERR_NO_MEM);
    ew_status status =
        ready ? ew_mpi_inner_transfer(self, from, to, (int)item_bytes) : EW_NO_MEMORY;
    if (status == EW_OK)
        memcpy(array, &to, sizeof to);
    free(status == EW_OK ? from : to);
    self->started = MPI_Wtime();
    return status;
}

#endif
