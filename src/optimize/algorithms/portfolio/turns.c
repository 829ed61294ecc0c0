/* Decides which searches make a request. */
#include "base/memory.h"
#include "optimize/algorithms/portfolio/portfolio.h"

void ew_open_accounts(ew_portfolio *island) {
    ew_portfolio_account *accounts = island->now.ledger.accounts;
    const ew_space *space = island->plan.space;
    bool evolves = island->evolution;
    if (!island->commits) {
        accounts[EW_STRATEGY].least_share = evolves ? 0.25 : 0.15;
        accounts[EW_EVOLUTION].least_share = evolves ? 0.25 : 0;
        for (size_t i = EW_NEWTON; i <= EW_JUMPS; i++)
            accounts[i].least_share = 0.03;
        return;
    }
    /* These are relative to CMA-ES's. */
    double evolution = space->constraints ? 2 : space->integer ? 0.5 : 0.03;
    accounts[EW_STRATEGY].least_share = 1;
    accounts[EW_EVOLUTION].least_share = evolves ? evolution : 0;
    accounts[EW_COORDINATES].least_share = accounts[EW_JUMPS].least_share =
        space->integer ? 0.2 : 0.02;
    accounts[EW_SQP].least_share = space->constraints ? 2 : 0.4;
    accounts[EW_SEPARABLE].least_share = 0.3;
    accounts[EW_SQP].credit = space->constraints ? 100.0 * space->variables : 0;
    island->now.turn = EW_SEPARABLE;
}

/* Of a search that does not say when it stalls: long enough to show a gain, and short enough that a
 * small budget sees many. */
static uint64_t turn_length(const ew_portfolio *island) {
    uint64_t variables = island->plan.space->variables, budget = island->plan.budget;
    uint64_t length = island->now.turn > EW_NEWTON ? 100 + variables / 2 : 100 + 2 * variables;
    if (island->commits && island->now.turn > EW_NEWTON)
        length = 6 * variables;
    return budget ? ew_min(length, budget / 40 + 1) : length;
}

static bool says_when_stalled(const ew_portfolio *island) {
    return island->commits && (island->now.turn == EW_STRATEGY || island->now.turn >= EW_SQP);
}

/* The race comes first, from the quickest to finish. A new best point is then polished at once. */
static size_t choose_committed(ew_portfolio *island, bool gained) {
    ew_portfolio_state *now = &island->now;
    const ew_portfolio_account *accounts = now->ledger.accounts;
    if (accounts[EW_SQP].turns == 0 || (!now->is_polished && now->turn <= EW_EVOLUTION && gained))
        return EW_SQP;
    if (accounts[EW_STRATEGY].turns == 0 && !island->plan.space->constraints)
        return EW_STRATEGY;
    /* Constraints rule out the search along all axes, so jumps look for basins nearby. */
    if (island->plan.space->constraints && gained && now->turn != EW_COORDINATES)
        return EW_JUMPS;
    if (island->plan.space->constraints && now->turn == EW_JUMPS && !now->is_polished)
        return EW_SQP;
    return ew_next_turn(&now->ledger);
}

static size_t choose_short(const ew_portfolio_ledger *ledger) {
    for (size_t i = 0; i < EW_ACCOUNTS; i++)
        if (ledger->accounts[i].least_share > 0 && ledger->accounts[i].turns == 0)
            return i;
    return ew_next_turn(ledger);
}

/* A turn with nothing to try counts in full. */
static void pass_turn(ew_portfolio *island) {
    ew_portfolio_state *now = &island->now;
    ew_outcome best = ew_portfolio_best(island);
    bool explores = !island->commits && now->turn < EW_EXPLORERS;
    if (explores)
        now->levels[now->turn] = now->reached;
    ew_portfolio_turn turn = {.search = now->turn,
                              .evaluations =
                                  (double)(now->spent ? now->spent : turn_length(island)),
                              .before = now->before,
                              .after = explores ? now->reached : best,
                              .best = best,
                              .made = (double)now->evaluations,
                              .left = ew_portfolio_left(island)};
    if (island->commits) {
        bool gained = ew_book_run(&now->ledger, &turn);
        if (island->separable.now.is_over)
            now->ledger.accounts[EW_SEPARABLE].least_share = 0;
        now->turn = (uint32_t)choose_committed(island, gained);
    } else {
        ew_book_turn(&now->ledger, &turn);
        now->turn = (uint32_t)choose_short(&now->ledger);
    }
    now->before = !island->commits && now->turn < EW_EXPLORERS ? now->levels[now->turn] : best;
    now->reached = EW_FAILED;
    now->spent = 0;
}

static bool is_queued(const ew_portfolio_state *now, size_t search) {
    for (size_t i = 0; i < now->queued; i++)
        if (now->queue[i] == search)
            return true;
    return false;
}

static bool ask(ew_portfolio *island, size_t search, bool may_begin) {
    const ew_portfolio_search *own = ew_portfolio_searches[search];
    if (is_queued(&island->now, search) || !own->next(island, search, may_begin))
        return false;
    island->requests[search] = own->propose(island, search);
    island->now.queue[island->now.queued++] = (uint32_t)search;
    return true;
}

/* The two with large requests lie apart in the queue, so that one covers the other's stragglers. */
static void fill_window(ew_portfolio *island) {
    static const size_t order[] = {EW_SURVEY, EW_NOISE,     EW_STRATEGY,    EW_SQP,  EW_SEPARABLE,
                                   EW_NEWTON, EW_EVOLUTION, EW_COORDINATES, EW_JUMPS};
    for (size_t i = 0; i < EW_SEARCHES; i++) {
        size_t search = order[i];
        bool takes_part =
            search >= EW_TAKERS || island->now.ledger.accounts[search].least_share > 0;
        bool can_start = island->now.evaluations > 0 || search != EW_SQP;
        if (takes_part && can_start && !ask(island, search, true) && search == EW_STRATEGY)
            ask(island, search, true);
    }
}

void ew_fill_queue(ew_portfolio *island) {
    ew_portfolio_state *now = &island->now;
    if (island->has_window && !now->noise.is_noisy) {
        fill_window(island);
        return;
    }
    if (now->queued || ask(island, EW_SURVEY, true) || ask(island, EW_NOISE, true) ||
        (now->noise.is_noisy && ask(island, EW_STRATEGY, true)))
        return;
    while (
        !ask(island, now->turn, now->spent < (says_when_stalled(island) ? 1 : turn_length(island))))
        pass_turn(island);
}
