#include "runtime/backends/mpi/division.h"

#include <string.h>

static bool overlap(const ew_cpu_mask *one, const ew_cpu_mask *other) {
    ew_cpu_mask both;
    CPU_AND_S(sizeof both, both.sets, one->sets, other->sets);
    return CPU_COUNT_S(sizeof both, both.sets) > 0;
}

void ew_divide_threads(const ew_rank_resources *claims, int count, ew_rank_share *shares) {
    uint32_t first_thread = 0;
    for (int rank = 0; rank < count; rank++) {
        const ew_rank_resources *own = &claims[rank];
        ew_rank_share *share = &shares[rank];
        *share = (ew_rank_share){.first_on_node = rank, .first_thread = first_thread};
        int sharers = 1, place = 0;
        for (int other = count - 1; other >= 0; other--) {
            if (strcmp(claims[other].node, own->node) != 0)
                continue;
            share->first_on_node = other;
            share->ranks_on_node++;
            bool overlaps = other != rank && overlap(&own->mask, &claims[other].mask);
            sharers += overlaps;
            place += overlaps && other < rank;
        }
        int threads = own->allowed / sharers + (place < own->allowed % sharers);
        threads = threads < own->most ? threads : own->most;
        share->allotted = threads;
        share->threads = (uint32_t)(own->asked ? own->asked : threads ? threads : 1);
        first_thread += share->threads;
    }
}

/* Its place in the claim, or -1. */
static int find_device(const ew_rank_resources *claim, uint64_t device) {
    int place = (int)claim->device_count - 1;
    while (place >= 0 && claim->devices[place] != device)
        place--;
    return place;
}

static uint32_t all_of(const ew_rank_resources *claim) {
    return (uint32_t)(((uint64_t)1 << claim->device_count) - 1);
}

static int count_kept(const ew_rank_resources *claim, const ew_rank_share *share) {
    return __builtin_popcount(all_of(claim) & ~share->skipped_devices);
}

/* Gives it to the rank with the fewest so far, unless an earlier rank has seen to it. */
static void assign_device(const ew_rank_resources *claims, int count, ew_rank_share *shares,
                          int rank, uint64_t device) {
    int taker = rank;
    for (int other = shares[rank].first_on_node; other < count; other++) {
        if (shares[other].first_on_node != shares[rank].first_on_node ||
            find_device(&claims[other], device) < 0)
            continue;
        if (other < rank)
            return;
        if (count_kept(&claims[other], &shares[other]) < count_kept(&claims[taker], &shares[taker]))
            taker = other;
    }
    shares[taker].skipped_devices &= ~(1U << (find_device(&claims[taker], device) & 31));
}

void ew_divide_devices(const ew_rank_resources *claims, int count, ew_rank_share *shares) {
    for (int rank = 0; rank < count; rank++)
        shares[rank].skipped_devices = all_of(&claims[rank]);
    for (int rank = 0; rank < count; rank++)
        for (uint32_t i = 0; i < claims[rank].device_count; i++)
            assign_device(claims, count, shares, rank, claims[rank].devices[i]);
    for (int rank = 0; rank < count; rank++) {
        const ew_rank_resources *own = &claims[rank];
        if (own->needs_device && own->device_count && count_kept(own, &shares[rank]) == 0)
            shares[rank].skipped_devices &= ~(1U << (uint32_t)rank % own->device_count);
    }
}
