/* A meeting of islands that stay on the device. It must have the effect of ew_search_migrate with
 * the emigrate and immigrate of swarm.c. */
#include "kernels/optimize/meeting.h"
#include "kernels/optimize/population.h"

enum { EW_NOBODY = 0x7fffffff };

EW_INLINE ew_entry ew_entry_of(double value, double violation, int index) {
    ew_entry entry = {{value, violation}, index};
    return entry;
}

#define EW_BEFORE_ALL ew_entry_of(0, -1, 0)
#define EW_AFTER_ALL ew_entry_of(EW_INFINITY64, EW_INFINITY64, EW_NOBODY)

/* The host's sorts are stable, so a tie goes to the lower index. */
EW_INLINE bool ew_precedes(ew_entry a, ew_entry b) {
    return ew_is_better(a.outcome, b.outcome) ||
           (!ew_is_better(b.outcome, a.outcome) && a.index < b.index);
}

/* Every lane must call this, and gets the same answer. */
EW_INLINE ew_entry ew_first_in_group(EW_IN_SHARED ew_entry *entries, ew_entry own) {
    entries[EW_LANE] = own;
    EW_BARRIER();
    if (EW_LANE == 0) {
        for (int lane = 1; lane < EW_MEETING_LANES; lane++)
            if (ew_precedes(entries[lane], own))
                own = entries[lane];
        entries[EW_MEETING_LANES] = own;
    }
    EW_BARRIER();
    return entries[EW_MEETING_LANES];
}

/* An offer is a member's row, as evolve/algorithm.h has it. Offer k of island i has the index
 * i * migrants + k. */
EW_INLINE EW_GLOBAL double *ew_offer(EW_GLOBAL double *offers, int variables, int index) {
    return offers + (size_t)index * (variables + 2);
}

/* The next four look only at this lane's share. */
EW_INLINE ew_entry ew_next_member(EW_STATE ew_population *population, ew_team group,
                                  ew_entry last) {
    ew_entry next = EW_AFTER_ALL;
    EW_EACH (i, group, population->size) {
        ew_entry member = ew_entry_of(ew_column(population, EW_VALUES)[i],
                                      ew_column(population, EW_VIOLATIONS)[i], i);
        if (ew_precedes(last, member) && ew_precedes(member, next))
            next = member;
    }
    return next;
}

/* All its fields are negated, so that the worst comes first. */
EW_INLINE ew_entry ew_worst_member(EW_STATE ew_population *population, ew_team group) {
    ew_entry worst = EW_AFTER_ALL;
    EW_EACH (i, group, population->size) {
        ew_entry member = ew_entry_of(-ew_column(population, EW_VALUES)[i],
                                      -ew_column(population, EW_VIOLATIONS)[i], -i);
        if (ew_precedes(member, worst))
            worst = member;
    }
    return worst;
}

EW_INLINE ew_entry ew_next_offer(EW_GLOBAL double *offers, int variables, ew_meeting_plan plan,
                                 const EW_GLOBAL ew_neighbours *neighbours, ew_team group,
                                 ew_entry last) {
    ew_entry next = EW_AFTER_ALL;
    int senders = plan.hears_all ? plan.islands : EW_LISTED_NEIGHBOURS;
    EW_EACH (i, group, senders * plan.migrants) {
        int sender = plan.hears_all ? i / plan.migrants : neighbours->islands[i / plan.migrants];
        int index = sender * plan.migrants + i % plan.migrants;
        const EW_GLOBAL double *outcome = ew_offer(offers, variables, index) + variables;
        ew_entry offer = ew_entry_of(outcome[0], outcome[1], index);
        if (sender != (int)EW_GROUP && ew_precedes(last, offer) && ew_precedes(offer, next))
            next = offer;
    }
    return next;
}

EW_INLINE ew_entry ew_equal_member(EW_STATE ew_population *population, ew_team group,
                                   const EW_GLOBAL double *offer) {
    int variables = population->variables, found = EW_NOBODY;
    for (int i = group.lane; i < population->size && found == EW_NOBODY; i += group.size) {
        const EW_STATE double *x = ew_row(population, EW_MEMBERS, i);
        bool equal = ew_column(population, EW_VALUES)[i] == offer[variables];
        for (int j = 0; equal && j < variables; j++)
            equal = ew_bits64(x[j]) == ew_bits64(offer[j]);
        found = equal ? i : found;
    }
    return ew_entry_of(0, 0, found);
}

EW_INLINE void ew_emigrate(EW_STATE ew_population *population, ew_team group, ew_entry member,
                           EW_GLOBAL double *offer) {
    int variables = population->variables;
    EW_EACH (j, group, variables)
        offer[j] = ew_row(population, EW_MEMBERS, member.index)[j];
    if (group.lane == 0) {
        offer[variables] = member.outcome.value;
        offer[variables + 1] = member.outcome.violation;
    }
}

EW_INLINE void ew_immigrate(EW_STATE ew_population *population, ew_team group, int place,
                            const EW_GLOBAL double *offer) {
    int variables = population->variables;
    EW_EACH (j, group, variables) {
        ew_row(population, EW_MEMBERS, place)[j] = offer[j];
        if (population->rule == EW_RULE_PSO)
            ew_row(population, EW_TRIALS, place)[j] = offer[j];
    }
    if (group.lane == 0) {
        ew_column(population, EW_VALUES)[place] = offer[variables];
        ew_column(population, EW_VIOLATIONS)[place] = offer[variables + 1];
    }
}

/* The phases are loops that may have no rounds, since compilers for CPUs handle a barrier in a
 * branch badly. */
EW_KERNEL void ew_kernel(const EW_GLOBAL double *resident, EW_GLOBAL double *input,
                         EW_GLOBAL double *output, EW_GLOBAL double *offers,
                         ew_meeting_plan plan EW_SHARED_ARGUMENT) {
    EW_IN_SHARED ew_entry *entries = (EW_IN_SHARED ew_entry *)ew_shared;
    ew_team group = {(int)EW_LANE, EW_MEETING_LANES};
    int island = (int)EW_GROUP;
    EW_STATE ew_population *population =
        (EW_STATE ew_population *)(input + (size_t)island * plan.item_doubles);
    EW_GLOBAL ew_neighbours *neighbours =
        (EW_GLOBAL ew_neighbours *)(input + (size_t)plan.islands * plan.item_doubles);
    EW_GLOBAL ew_outcome *bests = (EW_GLOBAL ew_outcome *)(neighbours + plan.islands);
    EW_GLOBAL ew_meeting_footer *footer =
        (EW_GLOBAL ew_meeting_footer *)(bests + (size_t)plan.meetings * plan.islands);
    int variables = population->variables;
    bool offering = plan.phase == EW_OFFERING, stops = !offering && footer->has_hit;

    if (group.lane == 0 && offering && population->has_hit)
        footer->has_hit = 1;
    for (int k = 0; group.lane == 0 && stops && k < 2; k++)
        population->until[k] = population->until[k] < plan.step ? population->until[k] : plan.step;

    ew_entry last = EW_BEFORE_ALL;
    for (int k = 0; k < (!offering ? 0 : plan.migrants ? plan.migrants : 1); k++) {
        last = ew_first_in_group(entries, ew_next_member(population, group, last));
        if (k == 0 && group.lane == 0)
            bests[(size_t)plan.meeting * plan.islands + island] = last.outcome;
        if (plan.migrants)
            ew_emigrate(population, group, last,
                        ew_offer(offers, variables, island * plan.migrants + k));
    }

    /* Offers come best first, so none replaces an earlier one, and the worst of all members can
     * stand for the host's worst of those that are left. */
    for (int k = 0; k < (offering || stops ? 0 : plan.migrants); k++) {
        last = ew_first_in_group(
            entries, ew_next_offer(offers, variables, plan, neighbours + island, group, last));
        const EW_GLOBAL double *offer = ew_offer(offers, variables, last.index);
        ew_entry equal = ew_first_in_group(entries, ew_equal_member(population, group, offer));
        ew_entry negated = ew_first_in_group(entries, ew_worst_member(population, group));
        ew_outcome worst = {-negated.outcome.value, -negated.outcome.violation};
        if (equal.index == EW_NOBODY && ew_is_better(last.outcome, worst))
            ew_immigrate(population, group, -negated.index, offer);
    }
}
