#include <math.h>

#include "base/error.h"
#include "evowatt/clocks.h"

/* A CPU's clock is worked out from counters, and is never exact. */
static const double TOLERANCE = 0.03;

const char *ew_clock_name(ew_clock_kind kind) {
    static const char *const names[] = {"clock", "core clock", "memory clock", "power limit"};
    return names[kind];
}

const char *ew_clock_option(ew_clock_kind kind) {
    static const char *const names[] = {"cpu-mhz", "core-mhz", "mem-mhz", "power-limit-w"};
    return names[kind];
}

static bool is_settable(const ew_clocks *clocks, size_t clock, ew_clock_kind kind) {
    ew_clock_report report = ew_clocks_report(clocks, clock);
    return report.kind == kind && !report.refusal;
}

bool ew_clocks_find(const ew_clocks *clocks, ew_clock_kind kind, ew_clock_report *found) {
    for (size_t i = 0; clocks && i < ew_clocks_count(clocks); i++) {
        if (is_settable(clocks, i, kind)) {
            *found = ew_clocks_report(clocks, i);
            return true;
        }
    }
    return false;
}

ew_status ew_pins_set(ew_pins *pins, const double values[EW_CLOCK_KINDS], ew_error *error) {
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        ew_clock_report first;
        pins->kinds[kind] = (ew_pin){0};
        if (values[kind] == 0)
            continue;
        if (!ew_clocks_find(pins->clocks, kind, &first))
            return EW_FAIL(error, EW_SYSTEM_ERROR,
                           "--%s cannot be set here; 'evowatt clocks' lists what can",
                           ew_clock_option(kind));
        pins->kinds[kind].level = ew_clock_nearest(&first, values[kind]);
        for (size_t i = 0; i < ew_clocks_count(pins->clocks); i++)
            if (is_settable(pins->clocks, i, kind))
                EW_TRY(ew_clocks_set(pins->clocks, i, values[kind], NULL, error));
    }
    return EW_OK;
}

void ew_pins_watch(void *pins) {
    ew_pins *all = pins;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        ew_pin *own = &all->kinds[kind];
        double fastest = NAN; /* since an idle GPU may slow down */
        for (size_t i = 0; own->level > 0 && i < ew_clocks_count(all->clocks); i++)
            if (is_settable(all->clocks, i, kind))
                fastest = fmax(fastest, ew_clocks_observe(all->clocks, i));
        if (fabs(fastest - own->level) <= TOLERANCE * own->level) {
            own->obeyed++;
        } else if (fastest > 0) {
            own->strayed++;
            own->sum_strayed += fastest;
        }
    }
}

double ew_pins_observed(const ew_pins *pins, ew_clock_kind kind) {
    const ew_pin *own = &pins->kinds[kind];
    return own->obeyed >= own->strayed ? own->level
                                       : round(own->sum_strayed / (double)own->strayed);
}
