/* The charts stay sound and small whatever their data. */
#include <math.h>
#include <stdlib.h>

#include "../io/support.h"
#include "base/array.h"
#include "checks.h"
#include "report/charts/canvas.h"

static ew_page page;
static char *html;
static size_t html_size;

static void begin(void) {
    free(html);
    page = (ew_page){0};
    assert_true(ew_page_open(&page));
}

static void finish(void) {
    assert_true(ew_page_close(&page));
    FILE *out = open_memstream(&html, &html_size);
    ew_html_write_pieces(&page, out);
    fclose(out);
    ew_page_free(&page);
    if (page_fault(html))
        fail_msg("%s", page_fault(html));
}

static double uniform(uint64_t *random) {
    return (double)(next_random(random) >> 11) / 0x1p53;
}

static void expect_ticks(ew_axis axis, double low, double high, const char *expected) {
    ew_chart_scale scale = ew_chart_scale_start(&axis);
    ew_chart_scale_cover(&scale, low);
    ew_chart_scale_cover(&scale, high);
    ew_chart_scale_fit(&scale, 5, true);
    char labels[1024] = "";
    for (size_t i = 0; i < scale.count; i++)
        snprintf(labels + strlen(labels), sizeof labels - strlen(labels), "%s ",
                 scale.labels[i].text);
    assert_string_equal(labels, expected);
}

TEST(ticks_are_round) {
    expect_ticks((ew_axis){0}, -0.13, 0.29, "-0.2 -0.1 0 0.1 0.2 0.3 ");
    expect_ticks((ew_axis){.from_zero = true}, 2e6, 2.4e6, "0 0.5M 1M 1.5M 2M 2.5M ");
    expect_ticks((ew_axis){.ticks = EW_TICKS_WHOLE}, 1, 3, "1 2 3 ");
    expect_ticks((ew_axis){.ticks = EW_TICKS_PERCENT}, 0.52, 1, "50% 60% 70% 80% 90% 100% ");
    expect_ticks((ew_axis){.log = true}, 1, 50, "1 2 5 10 20 50 ");
    expect_ticks((ew_axis){.log = true}, 1e-12, 10, "10⁻¹² 10⁻⁹ 10⁻⁶ 10⁻³ 10⁰ ");
    expect_ticks((ew_axis){.ticks = EW_TICKS_BYTES, .log = true}, 4096, 1 << 24,
                 "4\u00A0KiB 32\u00A0KiB 256\u00A0KiB 2\u00A0MiB 16\u00A0MiB ");
}

TEST(numbers_read_well) {
    assert_string_equal(ew_show_count(-1234567).text, "-1,234,567");
    assert_string_equal(ew_show_number(0.012345).text, "0.0123");
    assert_string_equal(ew_show_number(99.96).text, "100");
    assert_string_equal(ew_show_percent(0.9999).text, "99.99%");
    assert_string_equal(ew_show_amount(999.7, "J").text, "1.00\u00A0kJ");
    assert_string_equal(ew_show_seconds(0.0123).text, "12.3\u00A0ms");
    assert_string_equal(ew_show_seconds(9000).text, "2.50\u00A0h");
    assert_string_equal(ew_show_seconds(NAN).text, "\u2013");
}

static double odd_value(uint64_t *random, double usual) {
    static const double odd[] = {NAN, INFINITY, -INFINITY, 0, 1e308, -1e150, 1e150, 1e-150, 5e-324};
    return uniform(random) < 0.3 ? odd[next_random(random) % EW_COUNT(odd)]
                                 : usual * (1 + pow(10, -17 * uniform(random)));
}

TEST(any_values_make_sound_figures) {
    const char *const text = MARKUP_AS_TEXT, *names[] = {text, "", text};
    const ew_figure figure = {.title = text, .caption = text};
    uint64_t random = 1;
    for (unsigned round = 0; round < 300; round++) {
        double v[12], usual = pow(10, 40 * uniform(&random) - 20) * (round % 5 ? 1 : -1);
        for (size_t i = 0; i < EW_COUNT(v); i++)
            v[i] = odd_value(&random, usual);
        ew_axis axis = {text, round % 4, round % 3 == 0, round % 11 == 0,
                        .high = v[0] * (round % 13 == 0)};
        ew_series series[] = {
            {text, round % 7, .marked = true, {v, 3}, {v + 3, 3}, {v + 6, 2}, {v + 9, 3}},
            {text, round / 7 % 7, .x = {v + 1, round % 4}, .y = {v + 5, 3}}};
        ew_bar bars[] = {{text, v[0], v[1], v[2], .shown = text}, {"", .value = v[3]}};
        ew_gantt_span spans[] = {{0, 0, v[0], v[1]}, {2, 1, v[2], v[3]}, {3, 2, v[4], v[5]}};
        begin();
        ew_page_plot(&page, &(ew_plot){figure, axis, axis, series, 2, round % 2});
        ew_page_bars(&page, &(ew_bars){figure, axis, bars, 2, text, v[4]});
        ew_page_heat_map(&page,
                         &(ew_heat_map){figure, round % 4, 3, v, round % 2 ? v + 3 : NULL, names,
                                        names, text, text, text, axis.ticks, round % 3});
        ew_page_gantt(&page, &(ew_gantt){figure, axis, round % 2 ? 3 : 5000, text,
                                         round % 2 ? names : NULL, series, 2, spans, 3});
        finish();
    }
}

TEST(figures_of_huge_data_stay_small) {
    enum { MANY = 250000, SIDE = 500, SMALL = 1500000 };
    static double x[MANY], y[MANY];
    static ew_gantt_span spans[MANY];
    uint64_t random = 2;
    for (size_t i = 0; i < MANY; i++) {
        x[i] = (double)i;
        y[i] = i % 7 ? uniform(&random) : NAN;
        double start = uniform(&random);
        spans[i] = (ew_gantt_span){i % 3000, i % 2, start, start + 1e-5};
    }
    const ew_figure figure = {.title = "Huge"};
    const ew_series series[] = {{"a", EW_LINE, .x = {x, MANY}, .y = {y, MANY}},
                                {"b", EW_POINTS, .x = {x, MANY}, .y = {y, MANY}}};
    for (int chart = 0; chart < 4; chart++) {
        begin();
        if (chart < 2)
            ew_page_plot(&page, &(ew_plot){figure, .series = &series[chart], .count = 1});
        else if (chart == 2)
            ew_page_heat_map(&page, &(ew_heat_map){figure, SIDE, SIDE, .values = y});
        else
            ew_page_gantt(&page, &(ew_gantt){figure, .lanes = 3000, .kinds = series,
                                             .kind_count = 2, .spans = spans, .count = MANY});
        finish();
        assert_in_range(html_size, 10000, SMALL);
    }
}

TEST(a_thinned_line_keeps_its_spike) {
    enum { MANY = 50000 };
    static double x[MANY], y[MANY] = {[12345] = 1};
    for (size_t i = 0; i < MANY; i++)
        x[i] = (double)i;
    ew_series line = {.x = {x, MANY}, .y = {y, MANY}};
    begin();
    ew_page_plot(&page, &(ew_plot){{.title = "Spike"}, .series = &line, .count = 1});
    finish();
    assert_non_null(strstr(html, "V10.0V270.0")); /* the top of the plot, and its bottom */
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ticks_are_round),
                                       cmocka_unit_test(numbers_read_well),
                                       cmocka_unit_test(any_values_make_sound_figures),
                                       cmocka_unit_test(figures_of_huge_data_stay_small),
                                       cmocka_unit_test(a_thinned_line_keeps_its_spike)};
    return RUN_TESTS(tests);
}
