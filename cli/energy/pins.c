#include "cli/energy/pins.h"

#include <math.h>

#include "base/error.h"

/* A CPU's clock is worked out from counters, and is never exact. */
static const double TOLERANCE = 0.03;

const char *clock_option(ew_clock_kind kind) {
    static const char *const names[] = {"cpu-mhz", "core-mhz", "mem-mhz", "power-limit-w"};
    return names[kind];
}

static bool is_settable(const ew_clocks *clocks, size_t clock, ew_clock_kind kind) {
    ew_clock_report report = ew_clocks_report(clocks, clock);
    return report.kind == kind && !report.refusal;
}

bool find_clock(const ew_clocks *clocks, ew_clock_kind kind, ew_clock_report *found) {
    for (size_t i = 0; clocks && i < ew_clocks_count(clocks); i++) {
        if (is_settable(clocks, i, kind)) {
            *found = ew_clocks_report(clocks, i);
            return true;
        }
    }
    return false;
}

ew_status set_pins(pins *held, const double values[EW_CLOCK_KINDS], ew_error *error) {
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        ew_clock_report first;
        held->kinds[kind] = (pin){0};
        if (values[kind] == 0)
            continue;
        if (!find_clock(held->clocks, kind, &first))
            return EW_FAIL(error, EW_SYSTEM_ERROR,
                           "--%s cannot be set here; 'evowatt clocks' lists what can",
                           clock_option(kind));
        held->kinds[kind].level = ew_clock_nearest(&first, values[kind]);
        for (size_t i = 0; i < ew_clocks_count(held->clocks); i++)
            if (is_settable(held->clocks, i, kind))
                EW_TRY(ew_clocks_set(held->clocks, i, values[kind], NULL, error));
    }
    return EW_OK;
}

void watch_pins(void *held) {
    pins *all = held;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        pin *own = &all->kinds[kind];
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

double observed_clock(const pins *held, ew_clock_kind kind) {
    const pin *own = &held->kinds[kind];
    return own->obeyed >= own->strayed ? own->level
                                       : round(own->sum_strayed / (double)own->strayed);
}
