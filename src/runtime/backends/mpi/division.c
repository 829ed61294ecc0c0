#include "runtime/backends/mpi/division.h"

#include <string.h>

static bool overlap(const ew_cpu_mask *one, const ew_cpu_mask *other) {
    ew_cpu_mask both;
    CPU_AND_S(sizeof both, both.sets, one->sets, other->sets);
    return CPU_COUNT_S(sizeof both, both.sets) > 0;
}

void ew_divide_threads(const ew_claim *claims, int count, ew_portion *portions) {
    uint32_t first_thread = 0;
    for (int rank = 0; rank < count; rank++) {
        const ew_claim *own = &claims[rank];
        ew_portion *portion = &portions[rank];
        *portion = (ew_portion){.first_on_node = rank, .first_thread = first_thread};
        int sharers = 1, place = 0;
        for (int other = count - 1; other >= 0; other--) {
            if (strcmp(claims[other].node, own->node) != 0)
                continue;
            portion->first_on_node = other;
            portion->ranks_on_node++;
            bool shares = other != rank && overlap(&own->mask, &claims[other].mask);
            sharers += shares;
            place += shares && other < rank;
        }
        int threads = own->allowed / sharers + (place < own->allowed % sharers);
        threads = threads < own->most ? threads : own->most;
        portion->allotted = threads;
        portion->threads = (uint32_t)(own->asked ? own->asked : threads ? threads : 1);
        first_thread += portion->threads;
    }
}

/* Its place in the claim, or -1. */
static int find_device(const ew_claim *claim, uint64_t device) {
    int place = (int)claim->device_count - 1;
    while (place >= 0 && claim->devices[place] != device)
        place--;
    return place;
}

static uint32_t all_of(const ew_claim *claim) {
    return (uint32_t)(((uint64_t)1 << claim->device_count) - 1);
}

static int count_kept(const ew_claim *claim, const ew_portion *portion) {
    return __builtin_popcount(all_of(claim) & ~portion->skipped_devices);
}

/* Gives it to the rank with the fewest so far, unless an earlier rank has seen to it. */
static void deal_device(const ew_claim *claims, int count, ew_portion *portions, int rank,
                        uint64_t device) {
    int taker = rank;
    for (int other = portions[rank].first_on_node; other < count; other++) {
        if (portions[other].first_on_node != portions[rank].first_on_node ||
            find_device(&claims[other], device) < 0)
            continue;
        if (other < rank)
            return;
        if (count_kept(&claims[other], &portions[other]) <
            count_kept(&claims[taker], &portions[taker]))
            taker = other;
    }
    portions[taker].skipped_devices &= ~(1U << (find_device(&claims[taker], device) & 31));
}

void ew_divide_devices(const ew_claim *claims, int count, ew_portion *portions) {
    for (int rank = 0; rank < count; rank++)
        portions[rank].skipped_devices = all_of(&claims[rank]);
    for (int rank = 0; rank < count; rank++)
        for (uint32_t i = 0; i < claims[rank].device_count; i++)
            deal_device(claims, count, portions, rank, claims[rank].devices[i]);
    for (int rank = 0; rank < count; rank++) {
        const ew_claim *own = &claims[rank];
        if (own->needs_device && own->device_count && count_kept(own, &portions[rank]) == 0)
            portions[rank].skipped_devices &= ~(1U << (uint32_t)rank % own->device_count);
    }
}
