#include "schedule/online/ledger.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* Well within what the checker allows. */
static const double ROUNDING = 1e-11;

static bool stays_on_between(const ew_ledger_entry *entry, ew_busy_span a, ew_busy_span b) {
    double longest = entry->cluster->sleep_after_s + entry->cluster->kinds[entry->kind].wake_s;
    return !(a.start - b.end > longest) && !(b.start - a.end > longest);
}

/* The entry joins some of the server's spans into one, and these go if it is `final`. */
static ew_busy_span join_spans(ew_power_ledger *ledger, const ew_ledger_entry *entry,
                               uint32_t server, bool final) {
    const ew_server_kind *kind = &entry->cluster->kinds[entry->kind];
    double idle = kind->pairs * kind->idle_watts, sleep_after = entry->cluster->sleep_after_s;
    ew_server_spans *spans = server < ledger->kinds[entry->kind].count
                                 ? &ledger->kinds[entry->kind].servers[server]
                                 : NULL;
    ew_busy_span joined = entry->span;
    for (size_t i = spans ? spans->count : 0; i-- > 0;) {
        ew_busy_span old = spans->items[i];
        if (!stays_on_between(entry, old, entry->span))
            continue;
        joined =
            (ew_busy_span){ew_lesser(joined.start, old.start), ew_greater(joined.end, old.end)};
        ew_power_changes_add(&ledger->changes, old.start, old.end + sleep_after, -idle);
        if (final)
            spans->items[i] = spans->items[--spans->count];
    }
    ew_power_changes_add(&ledger->changes, joined.start, joined.end + sleep_after, idle);
    return joined;
}

/* Turns the changes into the whole added power from each moment on, without those that cancel. */
static void sum_changes(ew_power_changes *changes, double cap) {
    size_t kept = 0;
    double watts = 0;
    ew_power_changes_sort(changes);
    for (size_t i = 0; i < changes->count; i++) {
        double time = changes->items[i].time;
        watts += changes->items[i].watts;
        if (i + 1 < changes->count && changes->items[i + 1].time == time)
            continue;
        double level = fabs(watts) < 1e-3 * ROUNDING * cap || i + 1 == changes->count ? 0 : watts;
        if (level != (kept ? changes->items[kept - 1].watts : 0))
            changes->items[kept++] = (ew_power_change){time, level};
    }
    changes->count = kept;
}

/* How many steps have begun by then. */
static size_t steps_by(const ew_power_ledger *ledger, double time) {
    size_t low = 0, high = ledger->step_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ledger->steps[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void start_changes(ew_power_ledger *ledger, const ew_ledger_entry *entry) {
    ledger->changes.count = 0;
    ew_power_changes_add(&ledger->changes, entry->span.start, entry->span.end, entry->watts);
}

ew_ledger_verdict ew_ledger_weigh(ew_power_ledger *ledger, const ew_ledger_entry *entry) {
    double cap = entry->cluster->power_cap_w;
    start_changes(ledger, entry);
    for (size_t i = 0; i < entry->server_count; i++)
        join_spans(ledger, entry, entry->servers[i], false);
    sum_changes(&ledger->changes, cap);
    if (ledger->changes.out_of_memory)
        return (ew_ledger_verdict){.blocked_until = INFINITY};
    ew_ledger_verdict verdict = {.fits = true};
    for (size_t i = ledger->changes.count; i-- > 1;) {
        const ew_power_change *from = &ledger->changes.items[i - 1], *to = from + 1;
        double room = cap * (1 + ROUNDING) - from->watts;
        verdict.joules += from->watts * (to->time - from->time);
        size_t first = steps_by(ledger, from->time);
        for (size_t step = steps_by(ledger, nextafter(to->time, 0)) + 1;
             from->watts > 0 && step-- > first;)
            if ((step ? ledger->steps[step - 1].watts : 0) > room)
                return (ew_ledger_verdict){.blocked_until = step < ledger->step_count
                                                                ? ledger->steps[step].time
                                                                : INFINITY};
    }
    return verdict;
}

/* The place of the step that begins then. There is room for one more. */
static size_t begin_step(ew_power_ledger *ledger, double time) {
    size_t place = steps_by(ledger, time);
    if (place && ledger->steps[place - 1].time == time)
        return place - 1;
    memmove(ledger->steps + place + 1, ledger->steps + place,
            (ledger->step_count++ - place) * sizeof *ledger->steps);
    ledger->steps[place] = (ew_power_change){time, place ? ledger->steps[place - 1].watts : 0};
    return place;
}

static bool add_span(ew_power_ledger *ledger, const ew_ledger_entry *entry, uint32_t server,
                     double now) {
    size_t *count = &ledger->kinds[entry->kind].count;
    if (!EW_RESERVE(ledger->kinds[entry->kind].servers, ledger->kinds[entry->kind].capacity,
                    (size_t)server + 1))
        return false;
    while (*count <= server)
        ledger->kinds[entry->kind].servers[(*count)++] = (ew_server_spans){0};
    ew_server_spans *spans = &ledger->kinds[entry->kind].servers[server];
    for (size_t i = spans->count; i-- > 0;)
        if (spans->items[i].end < now &&
            !stays_on_between(entry, spans->items[i], (ew_busy_span){now, now}))
            spans->items[i] = spans->items[--spans->count];
    if (!EW_RESERVE(spans->items, spans->capacity, spans->count + 1))
        return false;
    ew_busy_span joined = join_spans(ledger, entry, server, true);
    spans->items[spans->count++] = joined;
    return true;
}

/* A server that is kept on can add power as far back as the longest gap. */
static void forget_steps(ew_power_ledger *ledger, const ew_cluster *cluster, double now) {
    double longest = 0;
    for (size_t i = 0; i < cluster->kind_count; i++)
        longest = ew_greater(longest, cluster->kinds[i].wake_s);
    size_t past = steps_by(ledger, now - longest - 1);
    if (past < 2 || 2 * past < ledger->step_count)
        return;
    ledger->step_count -= past - 1;
    memmove(ledger->steps, ledger->steps + past - 1, ledger->step_count * sizeof *ledger->steps);
}

bool ew_ledger_enter(ew_power_ledger *ledger, const ew_ledger_entry *entry, double now) {
    ew_power_changes *changes = &ledger->changes;
    forget_steps(ledger, entry->cluster, now);
    start_changes(ledger, entry);
    for (size_t i = 0; i < entry->server_count; i++)
        if (!add_span(ledger, entry, entry->servers[i], now))
            return false;
    sum_changes(changes, entry->cluster->power_cap_w);
    if (changes->out_of_memory ||
        !EW_RESERVE(ledger->steps, ledger->step_capacity, ledger->step_count + changes->count))
        return false;
    for (size_t i = 0; i + 1 < changes->count; i++) {
        size_t first = begin_step(ledger, changes->items[i].time);
        size_t end = begin_step(ledger, changes->items[i + 1].time);
        for (size_t step = first; step < end; step++)
            ledger->steps[step].watts += changes->items[i].watts;
    }
    return true;
}

void ew_ledger_free(ew_power_ledger *ledger) {
    for (size_t kind = 0; kind < EW_MOST_SERVER_KINDS; kind++) {
        for (size_t server = 0; server < ledger->kinds[kind].count; server++)
            free(ledger->kinds[kind].servers[server].items);
        free(ledger->kinds[kind].servers);
    }
    free(ledger->steps);
    free(ledger->changes.items);
}
