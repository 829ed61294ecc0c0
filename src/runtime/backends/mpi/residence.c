#include "runtime/backends/mpi/residence.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "runtime/backends/mpi/world.h"

enum { HALVINGS = 40 };
/* A smaller gain may be the speeds' noise. */
static const double LEAST_GAIN = 0.02;

bool ew_residence_init(ew_residence *residence, const ew_world *world) {
    uint32_t count = residence->advance.count;
    residence->homes = ew_allocate(count, sizeof *residence->homes);
    residence->places = ew_allocate(count, sizeof *residence->places);
    residence->arriving = ew_allocate(count, sizeof *residence->arriving);
    residence->quotas = ew_allocate((size_t)world->roster.count, sizeof *residence->quotas);
    for (uint32_t unit = 0; residence->homes && unit < count; unit++)
        residence->homes[unit] = EW_NOWHERE;
    residence->advance.dealing = residence->fetch.dealing = EW_DEAL_TO_PLACES;
    residence->advance.places = residence->homes;
    residence->advance.typical = true;
    return residence->homes && residence->places && residence->arriving && residence->quotas;
}

void ew_residence_free(ew_residence *residence) {
    free(residence->homes);
    free(residence->places);
    free(residence->arriving);
    free(residence->quotas);
}

/* Times here are in units at speed 1. */
static double delay_of(const ew_residence *residence, const ew_roster *roster, int rank) {
    double unit = residence->advance.unit_seconds;
    return rank > 0 && unit > 0 ? roster->latency / unit : 0;
}

/* Gives each rank what it can do in that time, and returns the sum. */
static uint64_t fill_quotas(const ew_residence *residence, const ew_roster *roster, double time) {
    uint64_t sum = 0;
    for (int rank = 0; rank < roster->count; rank++) {
        const ew_peer *peer = &roster->peers[rank];
        double units = peer->resting ? 0 : (time - delay_of(residence, roster, rank)) * peer->speed;
        sum += residence->quotas[rank] = (uint32_t)fmax(0, fmin(units, residence->advance.count));
    }
    return sum;
}

/* Sets the quotas for the shortest round, and returns its time. */
static double find_quotas(const ew_residence *residence, const ew_roster *roster) {
    double low = 0, high = 1e-9;
    while (fill_quotas(residence, roster, high) < residence->advance.count) {
        low = high;
        high *= 4;
    }
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(fill_quotas(residence, roster, middle) < residence->advance.count ? &low : &high) =
            middle;
    }
    fill_quotas(residence, roster, high);
    return high;
}

/* The time of a round as the units lie now; infinite if one has no working rank. */
static double present_time(const ew_residence *residence, const ew_roster *roster) {
    double time = 0;
    for (int rank = 0; rank < roster->count; rank++)
        residence->quotas[rank] = 0;
    for (uint32_t unit = 0; unit < residence->advance.count; unit++) {
        int rank = residence->homes[unit];
        if (rank == EW_NOWHERE || roster->peers[rank].resting)
            return INFINITY;
        time = fmax(time, ++residence->quotas[rank] / roster->peers[rank].speed +
                              delay_of(residence, roster, rank));
    }
    return time;
}

/* Units use up their ranks' quotas. Those left over are `arriving`, and listed for fetching. */
static uint32_t list_leavers(const ew_residence *residence) {
    uint32_t leavers = 0;
    for (uint32_t unit = 0; unit < residence->advance.count; unit++) {
        int rank = residence->homes[unit];
        bool stays = rank != EW_NOWHERE && residence->quotas[rank] > 0;
        if (stays)
            residence->quotas[rank]--;
        residence->places[unit] = stays ? EW_NOWHERE : rank;
        leavers += !stays;
    }
    return leavers;
}

static ew_status rearrange(ew_residence *residence, ew_world *world, ew_error *error) {
    ew_roster *roster = &world->roster;
    double present = present_time(residence, roster), best = find_quotas(residence, roster);
    if (present < best * (1 + LEAST_GAIN))
        return EW_OK;
    uint32_t leavers = list_leavers(residence);
    residence->regret +=
        isinf(present) ? INFINITY : (present - best) * residence->advance.unit_seconds;
    if (leavers == 0 || residence->regret < leavers * residence->move_seconds)
        return EW_OK;
    residence->fetch.places = residence->places;
    ew_status status = ew_world_run(world, &residence->fetch, error);
    residence->regret = 0;
    residence->move_seconds = 2 * residence->fetch.seconds / leavers;
    for (uint32_t unit = 0, rank = 0; status == EW_OK && unit < residence->advance.count; unit++) {
        if (residence->places[unit] == EW_NOWHERE && residence->homes[unit] != EW_NOWHERE)
            continue;
        while (residence->quotas[rank] == 0)
            rank++;
        residence->quotas[rank]--;
        residence->moves += residence->homes[unit] != EW_NOWHERE;
        residence->homes[unit] = (int)rank;
        residence->arriving[unit] = true;
    }
    return status;
}

ew_status ew_residence_advance(ew_residence *residence, ew_world *world, ew_error *error) {
    ew_status status = rearrange(residence, world, error);
    if (status == EW_OK)
        status = ew_world_run(world, &residence->advance, error);
    for (uint32_t unit = 0; unit < residence->advance.count; unit++)
        residence->arriving[unit] = false;
    return status;
}

ew_status ew_residence_fetch(ew_residence *residence, ew_world *world, ew_error *error) {
    residence->fetch.places = residence->homes;
    return ew_world_run(world, &residence->fetch, error);
}
