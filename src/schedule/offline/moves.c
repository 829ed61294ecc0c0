/* Local search: each move changes the queues of two pairs, and times their shifts anew. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/random.h"
#include "schedule/offline/assignment.h"

enum { NEARBY_SHIFTS = 4 };

/* Some tasks in a row on one pair, perhaps none. */
typedef struct stretch {
    uint32_t shift, pair;
    uint32_t first, count; /* among the shift's entries */
} stretch;

static bool copy_shift(const ew_shift *shift, size_t more, ew_shift *copy) {
    *copy = *shift;
    copy->entries = malloc((shift->count + more + 1) * sizeof *copy->entries);
    if (copy->entries && shift->count > 0)
        memcpy(copy->entries, shift->entries, shift->count * sizeof *copy->entries);
    return copy->entries != NULL;
}

/* Takes over the copy's entries. */
static void replace_shift(ew_assignment *assignment, uint32_t index, ew_shift *copy) {
    free(assignment->shifts[index].entries);
    assignment->shifts[index] = *copy;
    for (uint32_t i = 0; i < copy->count; i++)
        *ew_assignment_shift_of(assignment, copy->entries[i].task) = index;
    copy->entries = NULL;
}

ew_status ew_assignment_retime(ew_assignment *assignment, ew_shift_timer *timer, ew_error *error) {
    for (uint32_t i = 0; i < assignment->count; i++) {
        ew_shift copy;
        if (assignment->shifts[i].fixed)
            continue;
        if (!copy_shift(&assignment->shifts[i], 0, &copy))
            return EW_FAIL_MEMORY(error);
        if (ew_shift_time(timer, &copy) && copy.joules < assignment->shifts[i].joules)
            replace_shift(assignment, i, &copy);
        free(copy.entries);
    }
    return EW_OK;
}

static stretch whole_queue(const ew_assignment *assignment, uint32_t index, uint32_t pair) {
    const ew_shift *shift = &assignment->shifts[index];
    stretch queue = {index, pair, 0, 0};
    for (uint32_t i = 0; i < shift->count; i++) {
        queue.first += shift->entries[i].pair < pair;
        queue.count += shift->entries[i].pair == pair;
    }
    return queue;
}

static stretch find_task(const ew_assignment *assignment, uint32_t task) {
    stretch found = {*ew_assignment_shift_of(assignment, task), .count = 1};
    const ew_shift_entry *entries = assignment->shifts[found.shift].entries;
    while (entries[found.first].task != task)
        found.first++;
    found.pair = entries[found.first].pair;
    return found;
}

static stretch rest_of_queue(const ew_assignment *assignment, stretch from) {
    stretch queue = whole_queue(assignment, from.shift, from.pair);
    from.count = queue.first + queue.count - from.first;
    return from;
}

/* Shifts with near numbers are alike in time, so half of the partners come from those. */
static uint32_t draw_partner(const ew_assignment *assignment, ew_random *random, uint32_t shift) {
    uint32_t count = (uint32_t)assignment->count;
    if (count <= 2 * NEARBY_SHIFTS || ew_random_below(random, 2))
        return ew_random_below(random, count);
    return (shift + count - NEARBY_SHIFTS + ew_random_below(random, 2 * NEARBY_SHIFTS + 1)) % count;
}

/* Draws two stretches that are to trade places. False if they cannot. */
static bool draw_move(const ew_assignment *assignment, ew_random *random, stretch *from,
                      stretch *to) {
    uint32_t task = ew_random_below(random, (uint32_t)assignment->problem->count);
    uint32_t partner = draw_partner(assignment, random, *ew_assignment_shift_of(assignment, task));
    const ew_shift *shift = &assignment->shifts[partner];
    if (assignment->shifts[*ew_assignment_shift_of(assignment, task)].fixed || shift->fixed)
        return false;
    *from = find_task(assignment, task);
    /* All empty pairs are alike, so together they count as one more task. */
    uint32_t place = ew_random_below(random, shift->count + 1);
    uint32_t pairs = assignment->problem->cluster->kinds[shift->kind].pairs, pair = 0;
    for (uint32_t i = 0; i < shift->count; i++)
        pair += shift->entries[i].pair == pair;
    pair = place < shift->count ? shift->entries[place].pair : pair % pairs;
    *to = whole_queue(assignment, partner, pair);
    uint32_t last = to->first + to->count;
    to->first += ew_random_below(random, to->count + 1);
    uint32_t kind = ew_random_below(random, 4);
    to->count = kind == 0 ? last - to->first : kind == 1 && to->first < last;
    if (kind == 0)
        *from = rest_of_queue(assignment, *from);
    if (from->shift == to->shift && from->pair == to->pair)
        return kind != 0 && from->first != to->first;
    return whole_queue(assignment, to->shift, to->pair).count - to->count + from->count <=
               EW_LONGEST_QUEUE &&
           whole_queue(assignment, from->shift, from->pair).count - from->count + to->count <=
               EW_LONGEST_QUEUE;
}

/* Puts the tasks of `in` where those of `out` stand in the copy. */
static void splice(const ew_assignment *assignment, ew_shift *copy, stretch out, stretch in) {
    ew_shift_entry *place = copy->entries + out.first;
    memmove(place + in.count, place + out.count,
            (copy->count - out.first - out.count) * sizeof *place);
    for (uint32_t i = 0; i < in.count; i++)
        place[i] = (ew_shift_entry){assignment->shifts[in.shift].entries[in.first + i].task,
                                    out.pair, 0, 0};
    copy->count = copy->count + in.count - out.count;
}

static bool lies_before(stretch first, stretch second) {
    if (first.first != second.first)
        return first.first < second.first;
    return first.pair != second.pair ? first.pair < second.pair : first.count < second.count;
}

/* False without memory. */
static bool try_move(ew_assignment *assignment, ew_shift_timer *timer, stretch from, stretch to,
                     double tolerance) {
    /* Within one shift the later stretch changes first, so that the earlier keeps its place. */
    const stretch ends[2] = {lies_before(from, to) ? to : from, lies_before(from, to) ? from : to};
    size_t count = from.shift == to.shift ? 1 : 2;
    ew_shift copies[2] = {{0}, {0}};
    bool copied = true, better = true;
    for (size_t i = 0; i < count; i++)
        copied &= copy_shift(&assignment->shifts[ends[i].shift], from.count + to.count, &copies[i]);
    for (size_t i = 0; i < 2 && copied; i++)
        splice(assignment, &copies[i % count], ends[i], ends[1 - i]);
    /* The shift that grows is the likelier to be late. */
    size_t first = count == 2 && ends[1].count < ends[0].count;
    double change = 0;
    for (size_t i = 0; i < count && copied && better; i++) {
        size_t own = (first + i) % count;
        better = ew_shift_time(timer, &copies[own]);
        change += copies[own].joules - assignment->shifts[ends[own].shift].joules;
    }
    for (size_t i = 0; i < count; i++) {
        if (copied && better && change < tolerance)
            replace_shift(assignment, ends[i].shift, &copies[i]);
        free(copies[i].entries);
    }
    return copied;
}

/* Copies the shifts into `best` if they beat *least. False without memory. */
static bool remember(const ew_assignment *assignment, ew_shift *best, double *least) {
    double joules = 0;
    for (size_t i = 0; i < assignment->count; i++)
        joules += assignment->shifts[i].joules;
    for (size_t i = 0; i < assignment->count && joules < *least; i++) {
        free(best[i].entries);
        best[i].entries = NULL;
        if (!assignment->shifts[i].fixed && !copy_shift(&assignment->shifts[i], 0, &best[i]))
            return false;
    }
    *least = ew_lesser(*least, joules);
    return true;
}

/* `best` is NULL where no move may lose. False without memory. */
static bool walk(ew_assignment *assignment, ew_shift_timer *timer,
                 const ew_assignment_search *search, ew_shift *best) {
    ew_random random = ew_random_stream(search->seed, 0, 0, 0);
    double least = INFINITY;
    timer->work = 0;
    for (uint64_t move = 0;; move++) {
        if (best && !remember(assignment, best, &least))
            return false;
        double done = ew_greater((double)move / search->moves, timer->work / search->work);
        if (!(done < 1))
            return true;
        stretch from, to;
        double share = ew_random_next(&random) / 4294967296.0 * (1 - done);
        if (draw_move(assignment, &random, &from, &to) &&
            !try_move(assignment, timer, from, to, search->tolerance * share * share))
            return false;
    }
}

ew_status ew_assignment_improve(ew_assignment *assignment, ew_shift_timer *timer,
                                const ew_assignment_search *search, ew_error *error) {
    ew_shift *best = search->tolerance > 0 ? calloc(assignment->count, sizeof *best) : NULL;
    bool walked = (best || search->tolerance <= 0) && walk(assignment, timer, search, best);
    for (uint32_t i = 0; best && i < assignment->count; i++) {
        if (walked && best[i].entries)
            replace_shift(assignment, i, &best[i]);
        free(best[i].entries);
    }
    free(best);
    return walked ? EW_OK : EW_FAIL_MEMORY(error);
}
