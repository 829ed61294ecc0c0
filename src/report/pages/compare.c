#include <math.h>
#include <string.h>

#include "report/page.h"

static bool is(const json_t *json, const char *path, const char *text) {
    return strcmp(ew_json_text(json, path), text) == 0;
}

static const char *place_of(const json_t *version) {
    if (is(version, "ran_on.kind", "accelerator"))
        return "an accelerator";
    return is(version, "ran_on.kind", "gpu")   ? "a GPU"
           : is(version, "ran_on.kind", "cpu") ? "the CPU"
                                               : "an unknown device";
}

/* The fastest version that has a speed-up, which one with another output has not. */
static const json_t *fastest_of(const json_t *versions) {
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        if (ew_json_number(version, "speedup") > (best ? ew_json_number(best, "speedup") : 0))
            best = version;
    }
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

static void joules_cell(ew_page *page, const json_t *version, const char *path) {
    const json_t *spread = ew_json_at(version, path);
    ew_page_cell(page, "%s", ew_show_amount(ew_json_number(spread, "mean"), "J").text);
    if (!isnan(ew_json_number(spread, "deviation")))
        ew_page_aside(page, "± %s", ew_show_amount(ew_json_number(spread, "deviation"), "J").text);
}

static void write_row(ew_page *page, const json_t *version) {
    double deviation = ew_json_number(version, "repeats.seconds.deviation");
    double margin = ew_json_number(version, "speedup_margin");
    ew_page_cell(page, "%s", ew_json_text(version, "name"));
    ew_page_cell(page, "%s", place_of(version));
    ew_page_aside(page, "%s", ew_json_text(version, "ran_on.evidence"));
    ew_page_cell(page, "%s", ew_json_text(version, "output"));
    ew_page_cell(page, "%s", ew_show_seconds(ew_json_number(version, "repeats.seconds.mean")).text);
    if (!isnan(deviation))
        ew_page_aside(page, "± %s", ew_show_seconds(deviation).text);
    ew_page_cell(page, "%s", ew_show_number(ew_json_number(version, "speedup")).text);
    if (!isnan(margin))
        ew_page_aside(page, "± %s", ew_show_number(margin).text);
    joules_cell(page, version, "repeats.joules");
    joules_cell(page, version, "repeats.estimated_joules");
}

static void write_results(ew_page *page, const json_t *versions) {
    const json_t *best = fastest_of(versions);
    for (size_t i = 0, rows = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        if (!is(version, "status", "ran"))
            continue;
        if (!rows++)
            ew_page_table(page, "Version|Ran on|Output|>Time|>Speed-up|>Energy, measured|>Energy, "
                                "estimated");
        if (version == best)
            ew_page_mark_row(page);
        write_row(page, version);
    }
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        const char *name = ew_json_text(version, "name"), *reason = ew_json_text(version, "reason");
        if (!is(version, "status", "ran"))
            ew_page_note(page, "%s could not run on this machine: %s", name, reason);
        else if (is(version, "output", "differs"))
            ew_page_warning(page, "The output of %s differs: %s", name, reason);
        if (ew_json_is_true(version, "energy.lacks_its_device"))
            ew_page_warning(page, "The energy of %s leaves out the device that it ran on.", name);
    }
}

static void draw(ew_page *page, const json_t *versions, const char *path, const char *title,
                 const char *unit) {
    ew_bar *bars = ew_page_allocate(page, json_array_size(versions), sizeof *bars);
    size_t count = 0;
    for (size_t i = 0; bars && i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i), *spread = ew_json_at(version, path);
        if (!isnan(ew_json_number(spread, "mean")))
            bars[count++] = (ew_bar){.label = ew_json_text(version, "name"),
                                     .value = ew_json_number(spread, "mean"),
                                     .low = ew_json_number(spread, "least"),
                                     .high = ew_json_number(spread, "most"),
                                     .colour = is(version, "output", "differs")    ? EW_GREY
                                               : is(version, "ran_on.kind", "gpu") ? EW_GREEN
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
    ew_page_table(page, "Version|>Lines of code|>Directives|>Calls|>Kernels|>Their share");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        double quoted = lines_of_kind(version, "quoted_kernels");
        ew_page_cell(page, "%s", ew_json_text(version, "name"));
        ew_page_cell(page, "%s", ew_show_count(ew_json_number(version, "effort.code_lines")).text);
        for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
            ew_page_cell(page, "%s", ew_show_count(lines_of_kind(version, kinds[kind])).text);
        if (quoted > 0)
            ew_page_aside(page, "and %s in strings", ew_show_count(quoted).text);
        ew_page_cell(page, "%s", ew_show_percent(ew_json_number(version, "effort.share")).text);
    }
}

static void write_program(ew_page *page, const json_t *program, bool several) {
    const json_t *versions = ew_json_at(program, "versions");
    ew_page_section(page, "%s", ew_json_text(program, "name"));
    if (several)
        ew_page_text(page, "%s", answer(page, program));
    if (*ew_json_text(program, "reference") && ew_json_number(program, "compared_lines") == 0)
        ew_page_warning(page, "No output was compared: the reference gave no line to compare.");
    write_results(page, versions);
    draw(page, versions, "repeats.seconds", "Time", "seconds");
    draw(page, versions, "repeats.joules", "Energy, measured", "joules");
    draw(page, versions, "repeats.estimated_joules", "Energy of the CPU, estimated", "joules");
    write_effort(page, versions);
    ew_page_fold(page, "The commands");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        const char *build = ew_json_text(version, "build");
        ew_page_text(page, "%s", ew_json_text(version, "name"));
        ew_page_code(page, "%s%s%s", build, *build ? "\n" : "", ew_json_text(version, "run"));
    }
}

static void write_tally(ew_page *page, const json_t *programs) {
    size_t listed = 0, ran = 0, on_gpu = 0, differing = 0;
    for (size_t i = 0; i < json_array_size(programs); i++) {
        const json_t *versions = ew_json_at(json_array_get(programs, i), "versions");
        for (size_t at = 0; at < json_array_size(versions); at++, listed++) {
            const json_t *version = json_array_get(versions, at);
            ran += is(version, "status", "ran");
            on_gpu += is(version, "ran_on.kind", "gpu");
            differing += is(version, "output", "differs");
        }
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
    for (size_t i = 0; i < json_array_size(programs); i++)
        write_program(page, json_array_get(programs, i), several);
    ew_page_section(page, "Methods");
    ew_page_text(page,
                 "Each version ran once untimed, watched for the drivers that it loaded and the "
                 "kernels that it launched. It was then timed in %s rounds, in rotating order, "
                 "with %s threads allowed. Every output was held to the reference's first. Times "
                 "are of the whole command. Time and energy have their standard deviation beside "
                 "them, and a speed-up half its 95%% interval. A sensor sees its whole socket or "
                 "card. An estimate is the CPU's alone, from wall and CPU time.",
                 ew_show_count(ew_json_number(document, "result.repeat")).text,
                 ew_show_count(ew_json_number(document, "run.threads")).text);
    ew_page_command(page, NAN);
}
