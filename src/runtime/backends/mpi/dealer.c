#include "runtime/backends/mpi/dealer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A share is dealt in halves while it is this many latencies long. */
static const double LATENCIES_A_LOT = 30;

static void list_places(ew_dealer *dealer) {
    const ew_round *round = dealer->round;
    for (uint32_t unit = 0; unit < round->count; unit++)
        if (round->places[unit] != EW_NOWHERE)
            dealer->stretches[round->places[unit]].end++;
    for (ew_stretch *own = dealer->stretches; own < dealer->stretches + dealer->roster->count;
         own++) {
        own->begin = dealer->left;
        dealer->left += own->end;
        own->end = own->begin;
    }
    for (uint32_t unit = 0; unit < round->count; unit++)
        if (round->places[unit] != EW_NOWHERE)
            dealer->waiting[dealer->stretches[round->places[unit]].end++] = unit;
}

/* Units that go in order all wait in rank 0's stretch. */
static void cut_stretches(ew_dealer *dealer) {
    const ew_round *round = dealer->round;
    uint32_t least = round->dealing == EW_DEAL_IN_ORDER ? round->count : round->first_at_home;
    double before = 0;
    for (ew_stretch *own = dealer->stretches; own < dealer->stretches + dealer->roster->count;
         own++) {
        before += own->retired ? 0 : own->speed;
        own->begin = dealer->left;
        own->end = dealer->left =
            (uint32_t)fmax(least, rint(round->count * before / dealer->speed));
    }
    for (uint32_t unit = 0; unit < round->count; unit++)
        dealer->waiting[unit] = unit;
}

bool ew_dealer_start(ew_dealer *dealer, ew_roster *roster, const ew_round *round) {
    *dealer = (ew_dealer){.round = round,
                          .roster = roster,
                          .stretches = ew_allocate((size_t)roster->count, sizeof(ew_stretch)),
                          .waiting = ew_allocate(round->count, sizeof(uint32_t)),
                          .dealt = ew_allocate(round->count, sizeof(uint32_t)),
                          .quickest = INFINITY};
    if (!dealer->stretches || !dealer->waiting || !dealer->dealt)
        return false;
    for (int rank = 0; rank < roster->count; rank++) {
        ew_peer *peer = &roster->peers[rank];
        ew_stretch *own = &dealer->stretches[rank];
        peer->units = peer->seconds = 0;
        own->speed = round->typical ? peer->speed : peer->threads;
        own->grain = round->breadth ? (uint32_t)ew_divide_up(peer->threads, round->breadth) : 1;
        own->retired = peer->resting;
        if (own->retired)
            continue;
        dealer->active++;
        dealer->speed += own->speed;
        dealer->quickest = fmin(dealer->quickest, own->grain / own->speed);
    }
    (round->dealing == EW_DEAL_TO_PLACES ? list_places : cut_stretches)(dealer);
    return true;
}

void ew_dealer_free(ew_dealer *dealer) {
    free(dealer->stretches);
    free(dealer->waiting);
    free(dealer->dealt);
}

static uint32_t retire(ew_dealer *dealer, ew_stretch *own) {
    own->retired = true;
    dealer->speed -= own->speed;
    dealer->active--;
    return 0;
}

/* A rank's share is what it would do if all ended together. One that would end well after that
 * retires, which raises the others' shares; the quickest never does. */
static uint32_t count_to_deal(ew_dealer *dealer, int rank, double now) {
    ew_stretch *own = &dealer->stretches[rank];
    const ew_stretch *home = dealer->stretches;
    if (own->retired || dealer->left == 0)
        return 0;
    double latency = dealer->roster->latency;
    double unit = dealer->back_work > 0 ? dealer->back_work / dealer->back_units
                                        : dealer->round->unit_seconds;
    if (dealer->dealt_count == 0 && unit > 0 && !home->retired &&
        dealer->left * unit / home->speed < 2 * latency)
        return rank == 0 ? dealer->left : 0;
    double done = unit > 0 ? (now * dealer->out_speed - dealer->out_starts) / unit : 0;
    double horizon = (dealer->left + fmax(0, dealer->out_units - done)) / dealer->speed;
    if (dealer->active > 1 && own->grain / own->speed > horizon + dealer->quickest)
        return retire(dealer, own);
    double share = horizon * own->speed, grain = own->grain;
    if (dealer->round->dealing == EW_DEAL_IN_ORDER)
        share = fmin(share, grain);
    else if (share > grain && (unit == 0 || horizon * unit > LATENCIES_A_LOT * latency))
        share = grain * fmax(1, floor(share / 2 / grain));
    return (uint32_t)fmin(dealer->left, fmax(1, ceil(share - 1e-6)));
}

/* The stretch that would end last. */
static ew_stretch *find_longest(const ew_dealer *dealer) {
    ew_stretch *longest = dealer->stretches;
    double most = 0;
    for (ew_stretch *own = dealer->stretches; own < dealer->stretches + dealer->roster->count;
         own++) {
        if (own->begin == own->end)
            continue;
        if (own->retired)
            return own;
        double time = (own->end - own->begin) / own->speed;
        longest = time > most ? own : longest;
        most = time > most ? time : most;
    }
    return longest;
}

ew_lot ew_dealer_deal(ew_dealer *dealer, int rank, double now) {
    const ew_round *round = dealer->round;
    ew_stretch *own = &dealer->stretches[rank];
    uint32_t count = round->dealing == EW_DEAL_TO_PLACES ? own->end - own->begin
                                                         : count_to_deal(dealer, rank, now);
    if (round->first_at_home && dealer->dealt_count == 0)
        count = rank == 0 ? (uint32_t)ew_max(1, count) : 0;
    uint32_t *units = dealer->dealt + dealer->dealt_count, taken = 0;
    ew_stretch *first = round->dealing == EW_DEAL_IN_ORDER ? dealer->stretches : own;
    while (taken < count && first->begin < first->end)
        units[taken++] = dealer->waiting[first->begin++];
    while (taken < count) {
        ew_stretch *other = find_longest(dealer);
        uint32_t part = (uint32_t)ew_min(count - taken, other->end - other->begin);
        other->end -= part;
        memcpy(units + taken, dealer->waiting + other->end, part * sizeof *units);
        taken += part;
    }
    dealer->left -= count;
    dealer->dealt_count += count;
    own->lot = (ew_lot){round->task, count, units};
    own->dealt_at = now;
    dealer->out_units += count;
    dealer->out_speed += count ? own->speed : 0;
    dealer->out_starts += count ? own->speed * now : 0;
    return own->lot;
}

void ew_dealer_land(ew_dealer *dealer, int rank, double seconds) {
    ew_stretch *own = &dealer->stretches[rank];
    ew_peer *peer = &dealer->roster->peers[rank];
    if (own->lot.count == 0)
        return;
    /* Too few units for its threads take as long as enough. */
    double units = (double)ew_max(own->lot.count, own->grain);
    peer->units += units;
    peer->seconds += seconds;
    dealer->back_units += units;
    dealer->back_work += seconds * own->speed;
    dealer->out_units -= own->lot.count;
    dealer->out_speed -= own->speed;
    dealer->out_starts -= own->speed * own->dealt_at;
    own->lot.count = 0;
}
