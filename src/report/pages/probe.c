/* What `probe` measured of each device. */
#include <math.h>

#include "base/array.h"
#include "report/pages/probe/findings.h"
#include "report/pages/run/run.h"

static ew_series curve_of(ew_page *page, const json_t *points) {
    return (ew_series){.stroke = EW_LINE,
                       .colour = EW_BLUE,
                       .x = ew_page_values(page, points, "bytes"),
                       .y = ew_page_values(page, points, "ns")};
}

static ew_series uprights(const char *name, ew_colour colour, ew_values sizes) {
    return (ew_series){.name = name, .stroke = EW_UPRIGHT, .colour = colour, .x = sizes};
}

static void plot(ew_page *page, ew_figure figure, const char *x_label, ew_axis y,
                 const ew_series *series, size_t count) {
    if (series[count - 1].x.count)
        ew_page_plot(page, &(ew_plot){.figure = figure,
                                      .x = {.label = x_label, .ticks = EW_TICKS_BYTES, .log = true},
                                      .y = y,
                                      .series = series,
                                      .count = count});
}

static void plot_latency(ew_page *page, const json_t *device) {
    const ew_series series[] = {
        uprights("Claimed size", EW_GREY,
                 ew_page_values(page, ew_json_at(device, "claimed.caches"), "bytes")),
        uprights("Measured size", EW_ORANGE,
                 ew_page_values(page, ew_json_at(device, "caches"), "bytes")),
        curve_of(page, ew_json_at(device, "latency"))};
    plot(page,
         (ew_figure){.title = "Latency against size",
                     .caption = "One thread follows a chain of loads through an array. Each "
                                "plateau is a level of memory."},
         "Array", (ew_axis){.label = "Nanoseconds a load", .log = true}, series, EW_COUNT(series));
}

static void plot_details(ew_page *page, const json_t *device) {
    const ew_series tlbs[] = {
        uprights("Reach", EW_ORANGE,
                 ew_page_values(page, ew_json_at(device, "tlbs"), "reach_bytes")),
        curve_of(page, ew_json_at(device, "translation"))};
    plot(page,
         (ew_figure){.title = "The cost of translation",
                     .caption = "A line in each page, against as many lines side by side."},
         "Span of the pages", (ew_axis){.label = "Nanoseconds more", .from_zero = true}, tlbs,
         EW_COUNT(tlbs));
    ew_series banks = curve_of(page, ew_json_at(device, "shared.strides"));
    banks.marked = true;
    plot(page,
         (ew_figure){.title = "Bank conflicts",
                     .caption = "32 threads read a word of shared memory each."},
         "Distance between the words", (ew_axis){.label = "Nanoseconds a load", .from_zero = true},
         &banks, 1);
}

static void write_device(ew_page *page, const json_t *device) {
    ew_page_section(page, "%s: %s", ew_json_text(device, "id"), ew_json_text(device, "name"));
    if (ew_json_at(device, "failure")) {
        ew_page_warning(page, "It failed: %s", ew_json_text(device, "failure"));
        return;
    }
    plot_latency(page, device);
    ew_list_findings(page, device);
    if (ew_json_is_true(device, "saved"))
        ew_page_text(page, "Saved: 'optimize' now maps its work to this device by these figures.");
    ew_page_detail(page, "%s The probe took %s.",
                   ew_json_is_true(device, "fine_grained")
                       ? "Sectors, and the first cache's sets, come from the times of single loads."
                       : "All figures come from the mean times of many loads.",
                   ew_show_seconds(ew_json_number(device, "seconds")).text);
    plot_details(page, device);
}

static void write_lead(ew_page *page, const json_t *device) {
    const json_t *caches = ew_json_at(device, "caches");
    size_t count = json_array_size(caches);
    ew_page_lead(page, "The timings of %s show %zu level%s of cache", ew_json_text(device, "id"),
                 count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++)
        ew_page_more(page, "%s %s",
                     i == 0          ? ":"
                     : i + 1 < count ? ","
                                     : " and",
                     ew_show_bytes(ew_json_number(json_array_get(caches, i), "bytes")).text);
    ew_page_more(page, ".");
}

void ew_probe_page(ew_page *page, const json_t *document) {
    if (!ew_page_needs(page, "result.devices.0", JSON_OBJECT))
        return;
    const json_t *devices = ew_json_at(document, "result.devices"),
                 *first = json_array_get(devices, 0);
    if (ew_json_at(first, "failure"))
        ew_page_lead(page, "%s could not be probed.", ew_json_text(first, "id"));
    else
        write_lead(page, first);
    for (size_t i = 0; i < json_array_size(devices); i++)
        write_device(page, json_array_get(devices, i));
    ew_page_methods(page);
    ew_page_text(page,
                 "Each figure is inferred from timings alone, and is the best of several trials; "
                 "what they do not settle is unknown. Claims are the driver's or the kernel's. A "
                 "cache that other cores or programs use too appears as the part that one thread "
                 "could keep.");
    ew_page_command(page, NAN);
}
