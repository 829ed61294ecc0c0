/* The versions that `compare` ran, side by side. */
#include <math.h>

#include "report/pages/run/run.h"

static const char *place_of(const json_t *version) {
    if (ew_json_is(version, "ran_on.kind", "accelerator"))
        return "an accelerator";
    return ew_json_is(version, "ran_on.kind", "gpu")   ? "a GPU"
           : ew_json_is(version, "ran_on.kind", "cpu") ? "the CPU"
                                                       : "an unknown device";
}

/* The fastest version that has a speed-up, which one with another output has not. */
static const json_t *fastest_of(const json_t *versions) {
    const json_t *best = NULL;
    EW_JSON_EACH (version, versions)
        if (ew_json_number(version, "speedup") > (best ? ew_json_number(best, "speedup") : 0))
            best = version;
    return best;
}

static const char *answer(ew_page *page, const json_t *program) {
    const json_t *best = fastest_of(ew_json_at(program, "versions"));
    const char *name = ew_json_text(program, "name"), *winner = ew_json_text(best, "name");
    const char *reference = ew_json_text(program, "reference");
    double ratio = ew_json_number(best, "speedup");
    if (!best)
        return ew_page_format(page, "No version of %s gave a time to compare.", name);
    if (strcmp(winner, reference) == 0)
        return ew_page_format(page, "No version of %s that ran was faster than %s.", name, winner);
    return ew_page_format(
        page, "For %s, %s was the fastest, on %s: %s times the speed of %s%s.", name, winner,
        place_of(best), ew_show_number(ratio).text, reference,
        ratio - ew_json_number(best, "speedup_margin") <= 1 ? ", which is within the noise" : "");
}

static bool any_has(const json_t *versions, const char *path) {
    EW_JSON_EACH (version, versions)
        if (json_is_object(ew_json_at(version, path)))
            return true;
    return false;
}

static void write_spread(ew_page *page, const json_t *spread, bool joules) {
    ew_page_cell(page, "%s", (joules ? ew_page_joules : ew_page_seconds)(page, spread, "mean"));
    if (!isnan(ew_json_number(spread, "deviation")))
        ew_page_aside(page, "± %s",
                      (joules ? ew_page_joules : ew_page_seconds)(page, spread, "deviation"));
}

static void write_row(ew_page *page, const json_t *version, bool measured, bool estimated) {
    double margin = ew_json_number(version, "speedup_margin");
    ew_page_cell(page, "%s", ew_json_text(version, "name"));
    ew_page_cell(page, "%s", place_of(version));
    ew_page_cell(page, "%s",
                 ew_json_is(version, "output", "differs") ? "DIFFERS"
                                                          : ew_json_text(version, "output"));
    write_spread(page, ew_json_at(version, "repeats.seconds"), false);
    ew_page_cell(page, "%s", ew_show_number(ew_json_number(version, "speedup")).text);
    if (!isnan(margin))
        ew_page_aside(page, "± %s", ew_show_number(margin).text);
    if (measured)
        write_spread(page, ew_json_at(version, "repeats.joules"), true);
    if (estimated)
        write_spread(page, ew_json_at(version, "repeats.estimated_joules"), true);
}

static void remark_on(ew_page *page, const json_t *version) {
    const char *name = ew_json_text(version, "name"), *reason = ew_json_text(version, "reason");
    if (!ew_json_is(version, "status", "ran")) {
        ew_page_note(page, "%s cannot run here: %s", name, reason);
        return;
    }
    ew_page_note(page, "%s: %s; it kept %.1f cores busy", name,
                 ew_json_text(version, "ran_on.evidence"),
                 ew_json_number(version, "repeats.cpu_seconds.mean") /
                     ew_json_number(version, "repeats.seconds.mean"));
    if (ew_json_size(version, "energy.covers"))
        ew_page_more(page, "; the sensors cover %s",
                     ew_page_parts(page, ew_json_at(version, "energy.covers"),
                                   ew_json_at(version, "energy.lacks")));
    ew_page_more(page, ".");
    if (ew_json_is(version, "output", "differs"))
        ew_page_warning(page, "The output of %s differs: %s", name, reason);
    if (ew_json_is_true(version, "energy.lacks_its_device"))
        ew_page_warning(page, "The energy of %s leaves out the device that it ran on.", name);
}

static void write_results(ew_page *page, const json_t *versions) {
    const json_t *best = fastest_of(versions);
    bool measured = any_has(versions, "repeats.joules");
    bool estimated = any_has(versions, "repeats.estimated_joules");
    if (any_has(versions, "repeats"))
        ew_page_table(page, ew_page_format(page, "Version|Ran on|Output|>Time|>Speed-up%s%s",
                                           measured ? "|>Energy, measured" : "",
                                           estimated ? "|>Energy, estimated" : ""));
    EW_JSON_EACH (version, versions) {
        if (version == best)
            ew_page_mark_row(page);
        if (ew_json_is(version, "status", "ran"))
            write_row(page, version, measured, estimated);
    }
    EW_JSON_EACH (version, versions)
        remark_on(page, version);
}

static void draw(ew_page *page, const json_t *versions, const char *path, const char *title,
                 const char *unit) {
    ew_bar *bars = ew_page_allocate(page, json_array_size(versions), sizeof *bars);
    size_t count = 0;
    for (size_t i = 0; bars && i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i), *spread = ew_json_at(version, path);
        if (!isnan(ew_json_number(spread, "mean")))
            bars[count++] =
                (ew_bar){.label = ew_json_text(version, "name"),
                         .value = ew_json_number(spread, "mean"),
                         .low = ew_json_number(spread, "least"),
                         .high = ew_json_number(spread, "most"),
                         .colour = ew_json_is(version, "output", "differs")    ? EW_GREY
                                   : ew_json_is(version, "ran_on.kind", "gpu") ? EW_GREEN
                                                                               : EW_BLUE};
    }
    if (count)
        ew_page_bars(page, &(ew_bars){.figure = {title, "The mean and range of the runs.", true},
                                      .axis = {.label = unit},
                                      .bars = bars,
                                      .count = count});
}

static double lines_of_kind(const json_t *version, const char *kind) {
    json_t *frameworks = (json_t *)ew_json_at(version, "effort.frameworks");
    double sum = 0;
    for (void *at = json_object_iter(frameworks); at; at = json_object_iter_next(frameworks, at))
        sum += ew_json_number(json_object_iter_value(at), kind);
    return sum;
}

static void write_effort(ew_page *page, const json_t *versions) {
    static const char *const kinds[] = {"directives", "calls", "kernels"};
    ew_page_table(page, "Version|>Lines of code|+>Directives|+>Calls|+>Kernels|~>Parallel|>Share");
    EW_JSON_EACH (version, versions) {
        double quoted = lines_of_kind(version, "quoted_kernels");
        ew_page_cell(page, "%s", ew_json_text(version, "name"));
        ew_page_cell(page, "%s", ew_page_count(page, version, "effort.code_lines"));
        for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
            ew_page_cell(page, "%s", ew_show_count(lines_of_kind(version, kinds[kind])).text);
        if (quoted > 0)
            ew_page_aside(page, "and %s in strings", ew_show_count(quoted).text);
        ew_page_cell(page, "%s", ew_page_count(page, version, "effort.parallel_lines"));
        ew_page_cell(page, "%s", ew_page_percent(page, version, "effort.share"));
    }
}

static void write_program(ew_page *page, const json_t *program, bool several) {
    const json_t *versions = ew_json_at(program, "versions");
    ew_page_section(page, "%s", ew_json_text(program, "name"));
    if (several)
        ew_page_text(page, "%s", answer(page, program));
    if (*ew_json_text(program, "reference") && ew_json_number(program, "compared_lines") == 0)
        ew_page_warning(page, "No output was compared: the reference gave no line to compare. If "
                              "the result goes to a file, name it as \"output\".");
    write_results(page, versions);
    draw(page, versions, "repeats.seconds", "Time", "seconds");
    draw(page, versions, "repeats.joules", "Energy, measured", "joules");
    draw(page, versions, "repeats.estimated_joules", "Energy of the CPU, estimated", "joules");
    write_effort(page, versions);
    if (ew_page_is_summary(page))
        return;
    ew_page_fold(page, "The commands");
    EW_JSON_EACH (version, versions) {
        const char *build = ew_json_text(version, "build");
        ew_page_text(page, "%s", ew_json_text(version, "name"));
        ew_page_code(page, "%s%s%s", build, *build ? "\n" : "", ew_json_text(version, "run"));
    }
}

static void write_tally(ew_page *page, const json_t *programs) {
    size_t listed = 0, ran = 0, on_gpu = 0, differing = 0;
    EW_JSON_EACH (program, programs)
        EW_JSON_EACH (version, ew_json_at(program, "versions")) {
            listed++;
            ran += ew_json_is(version, "status", "ran");
            on_gpu += ew_json_is(version, "ran_on.kind", "gpu");
            differing += ew_json_is(version, "output", "differs");
        }
    ew_page_lead(page, "Of %zu versions of %zu programs, %zu ran, and %zu of those on a GPU.",
                 listed, json_array_size(programs), ran, on_gpu);
    if (differing)
        ew_page_warning(page, "The output of %zu of them differs from the reference's.", differing);
}

void ew_compare_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.programs.0", JSON_OBJECT))
        return;
    const json_t *programs = ew_json_at(document, "result.programs");
    bool several = json_array_size(programs) > 1;
    if (several)
        write_tally(page, programs);
    else
        ew_page_lead(page, "%s", answer(page, json_array_get(programs, 0)));
    bool estimated = false;
    EW_JSON_EACH (program, programs) {
        write_program(page, program, several);
        estimated |= any_has(ew_json_at(program, "versions"), "repeats.estimated_joules");
    }
    ew_page_section(page, "How it was measured");
    ew_page_text(page,
                 "Each version had %s, taken in turns. Time and energy have their standard "
                 "deviation beside them, and a speed-up half its 95%% interval.",
                 ew_page_counted(page, document, "result.repeat", "timed run"));
    if (estimated) {
        ew_page_sentence(page, "Estimated joules are the CPU's alone, from wall and CPU time.");
        ew_page_gaps(page, ew_json_at(document, "run.unavailable_sensors"));
    }
    ew_page_methods(page);
    ew_page_text(page,
                 "Each version ran once untimed, watched for the drivers that it loaded and the "
                 "kernels that it launched. It was then timed in %s rounds, in rotating order, "
                 "with %s threads allowed. Every output was held to the reference's first. Times "
                 "are of the whole command. A sensor sees its whole socket or card.",
                 ew_page_count(page, document, "result.repeat"),
                 ew_page_count(page, document, "run.threads"));
    ew_page_command(page, NAN);
}
