#include "report/pages/probe/findings.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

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
    if (!*size.text || json_array_size(ew_json_at(cache, "sets")))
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
    for (size_t i = 0; i < json_array_size(caches); i++) {
        const json_t *claim = NULL;
        for (size_t k = 0; k < json_array_size(claims); k++)
            if (ew_json_number(json_array_get(claims, k), "level") == (double)(i + 1))
                claim = json_array_get(claims, k);
        own->part = say("L%zu", i + 1);
        list_cache(own, json_array_get(caches, i), claim);
    }
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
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

void ew_list_findings(ew_page *page, const json_t *device) {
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
