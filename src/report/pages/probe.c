/* What `probe` measured of each device. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/array.h"
#include "report/pages/run/run.h"

typedef struct words {
    char text[256];
} words;

typedef struct listing {
    const json_t *device;
    ew_page *page;
    words part; /* such as L1; it stands only in its first row */
} listing;

EW_FORMATS(1) static words say(const char *format, ...) {
    words said;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said.text, sizeof said.text, format, arguments);
    va_end(arguments);
    return said;
}

/* Bytes if the unit is NULL, and a count if it is empty. A missing number gives no words. */
static words amount(const json_t *json, const char *path, const char *unit) {
    double value = ew_json_number(json, path);
    if (isnan(value))
        return (words){""};
    return say("%s", !unit   ? ew_show_bytes(value).text
                     : *unit ? ew_show_amount(value, unit).text
                             : ew_show_count(value).text);
}

static words nanoseconds(const json_t *json, const char *path) {
    double ns = ew_json_number(json, path);
    return isnan(ns) ? (words){""} : say("%s ns", ew_show_number(ns).text);
}

static words latency(const json_t *json) {
    words time = nanoseconds(json, "latency_ns"), cycles = amount(json, "latency_cycles", "");
    return *cycles.text ? say("%s, %s cycles", time.text, cycles.text) : time;
}

static void add(listing *own, const char *what, words measured, words claimed) {
    ew_page_cell(own->page, "%s", own->part.text);
    ew_page_cell(own->page, "%s", what);
    ew_page_cell(own->page, "%s", *measured.text ? measured.text : "unknown");
    ew_page_cell(own->page, "%s", claimed.text);
    own->part.text[0] = '\0';
}

static void add_unclaimed(listing *own, const char *what, words measured) {
    add(own, what, measured, (words){""});
}

/* Exact where the sets are known; else with the range in which misses set in. */
static words size_of(const json_t *cache) {
    words size = amount(cache, "bytes", NULL);
    if (!*size.text || ew_json_size(cache, "sets"))
        return size;
    return say("about %s (%s to %s)", size.text, amount(cache, "edge_bytes.0", NULL).text,
               amount(cache, "edge_bytes.1", NULL).text);
}

static words sets_of(const json_t *cache) {
    const json_t *kinds = ew_json_at(cache, "sets");
    words all = {""};
    for (size_t i = 0; i < json_array_size(kinds); i++) {
        const json_t *kind = json_array_get(kinds, i);
        all = say("%s%s%s in %s set%s", all.text, i ? ", " : "", amount(kind, "ways", "").text,
                  amount(kind, "count", "").text, ew_json_number(kind, "count") == 1 ? "" : "s");
    }
    return all;
}

/* Either may be NULL. */
static void list_cache(listing *own, const json_t *cache, const json_t *claim) {
    const json_t *lru = ew_json_at(cache, "lru");
    add(own, "size", size_of(cache), amount(claim, "bytes", NULL));
    add(own, "line", amount(cache, "line_bytes", NULL), amount(claim, "line_bytes", NULL));
    add_unclaimed(own, "sector", amount(cache, "sector_bytes", NULL));
    add(own, "ways", sets_of(cache), amount(claim, "ways", ""));
    add_unclaimed(own, "replacement",
                  say("%s", json_is_true(lru)    ? "like LRU"
                            : json_is_false(lru) ? "not LRU"
                                                 : ""));
    add_unclaimed(own, "latency", latency(cache));
    add_unclaimed(own, ew_json_at(own->device, "threads") ? "reads, one thread" : "reads",
                  amount(cache, "bytes_per_second", "B/s"));
}

static void list_caches(listing *own) {
    const json_t *caches = ew_json_at(own->device, "caches");
    const json_t *claims = ew_json_at(own->device, "claimed.caches");
    EW_JSON_EACH (cache, caches) {
        const json_t *claim = NULL;
        EW_JSON_EACH (other, claims)
            claim = ew_json_number(other, "level") == (double)(cache_at + 1) ? other : claim;
        own->part = say("L%zu", cache_at + 1);
        list_cache(own, cache, claim);
    }
    EW_JSON_EACH (claim, claims) {
        double level = ew_json_number(claim, "level");
        if (level <= (double)json_array_size(caches))
            continue;
        /* OpenCL names one cache, and not its level. */
        words unseen = say("%s", isnan(level) ? "level not stated" : "");
        own->part = isnan(level) ? say("Cache") : say("L%g", level);
        add(own, "size", unseen, amount(claim, "bytes", NULL));
        add(own, "line", unseen, amount(claim, "line_bytes", NULL));
    }
}

static void list_rate(listing *own, const char *what, const char *key, const char *unit) {
    const json_t *alone = ew_json_at(own->device, "thread_rates");
    double threads = ew_json_number(own->device, "threads");
    if (alone)
        add_unclaimed(own, say("%s, one thread", what).text, amount(alone, key, unit));
    if (threads != 1)
        add(own, alone ? say("%s, %g threads", what, threads).text : what,
            amount(ew_json_at(own->device, "rates"), key, unit),
            amount(ew_json_at(own->device, "claimed.rates"), key, unit));
}

static void list_tlbs(listing *own) {
    const json_t *tlbs = ew_json_at(own->device, "tlbs");
    own->part = say("TLB");
    if (json_array_size(tlbs) == 0)
        add_unclaimed(own, "reach", (words){""});
    for (size_t i = 0; i < json_array_size(tlbs); i++) {
        own->part = say("TLB %zu", i + 1);
        add_unclaimed(own, "reach", amount(json_array_get(tlbs, i), "reach_bytes", NULL));
        add_unclaimed(own, "a miss adds", nanoseconds(json_array_get(tlbs, i), "miss_ns"));
    }
}

static void list_shared(listing *own, const json_t *shared) {
    const json_t *strides = ew_json_at(shared, "strides");
    own->part = say("Shared");
    add_unclaimed(own, "latency", latency(shared));
    add_unclaimed(own, "banks", amount(shared, "banks", ""));
    add_unclaimed(own, "worst conflict",
                  nanoseconds(json_array_get(strides, json_array_size(strides) - 1), "ns"));
}

static void list_findings(ew_page *page, const json_t *device) {
    listing own = {device, page, {""}};
    ew_page_table(page, "Part|Figure|Measured|Claimed");
    list_caches(&own);
    own.part = say("Memory");
    add_unclaimed(&own, "latency", latency(ew_json_at(device, "memory")));
    list_rate(&own, "reads", "memory_bytes_per_second", "B/s");
    list_tlbs(&own);
    if (ew_json_at(device, "shared"))
        list_shared(&own, ew_json_at(device, "shared"));
    own.part = say("Clock");
    add(&own, "rate", amount(device, "hertz", "Hz"), amount(device, "claimed.hertz", "Hz"));
    own.part = say("FMA");
    list_rate(&own, "single", "single_fma_per_second", "/s");
    list_rate(&own, "double", "double_fma_per_second", "/s");
    own.part = say("Launch");
    if (ew_json_at(device, "launch_ns"))
        add_unclaimed(&own, "one of a queue", nanoseconds(device, "launch_ns"));
}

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
    list_findings(page, device);
    if (ew_json_is_true(device, "saved"))
        ew_page_text(page, "Saved: 'optimize' now maps its work to this device by these figures.");
    ew_page_detail(page, "%s The probe took %s.",
                   ew_json_is_true(device, "fine_grained")
                       ? "Sectors, and the first cache's sets, come from the times of single loads."
                       : "All figures come from the mean times of many loads.",
                   ew_page_seconds(page, device, "seconds"));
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
    EW_JSON_EACH (device, devices)
        write_device(page, device);
    ew_page_methods(page);
    ew_page_text(page,
                 "Each figure is inferred from timings alone, and is the best of several trials; "
                 "what they do not settle is unknown. Claims are the driver's or the kernel's. A "
                 "cache that other cores or programs use too appears as the part that one thread "
                 "could keep.");
    ew_page_command(page, NAN);
}
