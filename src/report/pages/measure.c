/* What `measure` saw of a command. */
#include <math.h>

#include "report/pages/run/run.h"

static void write_spread(ew_page *page, const char *title, const json_t *spread, bool joules) {
    static const char *const keys[] = {"mean", "deviation", "least", "most"};
    if (!json_is_object(spread))
        return;
    ew_page_cell(page, "%s", title);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        ew_page_cell(page, "%s",
                     (joules ? ew_page_joules : ew_page_seconds)(page, spread, keys[i]));
}

static void write_repeats(ew_page *page, const json_t *repeats) {
    ew_page_table(page, ew_page_format(page, "Of %s|>Mean|>Deviation|>Least|>Most",
                                       ew_page_counted(page, repeats, "count", "run")));
    write_spread(page, "Time", ew_json_at(repeats, "seconds"), false);
    write_spread(page, "Energy, measured", ew_json_at(repeats, "joules"), true);
    write_spread(page, "Energy, estimated", ew_json_at(repeats, "estimated_joules"), true);
    ew_page_detail(page, "The figures below are the means, and the plot is of the last run.");
}

static void write_footprint(ew_page *page, const json_t *footprint, const char *basis,
                            const char *kwh_key, const char *grams_key) {
    double kwh = ew_json_number(footprint, kwh_key), grams = ew_json_number(footprint, grams_key);
    if (isnan(kwh))
        return;
    ew_page_sentence(page, "The %s energy is %.3g kWh", basis, kwh);
    if (!isnan(grams))
        ew_page_more(page, ", which at %g g/kWh and a PUE of %g makes %s of CO2",
                     ew_json_number(footprint, "grams_per_kwh"), ew_json_number(footprint, "pue"),
                     ew_show_amount(grams, "g").text);
    ew_page_more(page, ".");
}

static void write_origin(ew_page *page, const json_t *run) {
    const json_t *footprint = ew_json_at(run, "footprint");
    if (!footprint)
        return;
    ew_page_text(page, "It ran on %s", ew_json_text(run, "host"));
    if (*ew_json_text(run, "started"))
        ew_page_more(page, " from %s", ew_json_text(run, "started"));
    if (*ew_json_text(run, "slurm_job_id"))
        ew_page_more(page, ", in Slurm job %s", ew_json_text(run, "slurm_job_id"));
    ew_page_more(page, ".");
    write_footprint(page, footprint, "measured", "kwh", "co2_grams");
    write_footprint(page, footprint, "estimated", "estimated_kwh", "estimated_co2_grams");
}

void ew_measure_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "run.seconds", JSON_REAL))
        return;
    const json_t *run = ew_json_at(document, "run");
    bool measured = !isnan(ew_json_number(run, "energy.joules"));
    ew_page_lead(page, "%s took %s and %s %s.", ew_json_text(run, "command.0"),
                 ew_page_seconds(page, run, "seconds"), measured ? "a measured" : "an estimated",
                 ew_page_joules(page, run, measured ? "energy.joules" : "energy.estimate.joules"));
    if (ew_json_number(run, "signal") > 0)
        ew_page_warning(page, "The command was ended by signal %g.", ew_json_number(run, "signal"));
    else if (ew_json_number(run, "exit_status") > 0)
        ew_page_warning(page, "The command failed with status %g.",
                        ew_json_number(run, "exit_status"));
    if (ew_json_number(run, "repeats.count") > 1)
        write_repeats(page, ew_json_at(run, "repeats"));
    EW_JSON_EACH (clock, ew_json_at(run, "clocks"))
        ew_page_text(page, "--%s was set to %g, and observed at %g.", ew_json_text(clock, "option"),
                     ew_json_number(clock, "set"), ew_json_number(clock, "observed"));
    if (ew_json_size(run, "missing_ranks"))
        ew_page_warning(page,
                        "The total is INCOMPLETE: %zu of %zu ranks gave no figures. They ended "
                        "later, were killed, or need a shared folder for --gather.",
                        ew_json_size(run, "missing_ranks"),
                        ew_json_size(run, "missing_ranks") + ew_json_size(run, "ranks"));
    ew_page_run(page);
    write_origin(page, run);
    ew_page_methods(page);
    ew_page_text(page,
                 "An estimate comes from wall and CPU time alone, and knows nothing of clocks "
                 "or GPUs.");
    ew_page_command(page, NAN);
}
