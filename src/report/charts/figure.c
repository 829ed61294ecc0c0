/* Sets a chart on the page: once for each width of screen, and as a file behind a link. */
#include <stdlib.h>

#include "report/charts/canvas.h"

enum { LONGEST_FILE_NAME = 60 };

/* All that follows "<svg ", for the caller to free; NULL without memory. */
static char *draw(ew_page *page, const ew_figure *figure, ew_painter *paint, const void *chart,
                  double width) {
    char *body = NULL, *whole;
    size_t size;
    ew_canvas canvas = {page, open_memstream(&body, &size), width};
    if (!canvas.out) {
        ew_page_lack_memory(page);
        return NULL;
    }
    fputs("<title>", canvas.out);
    ew_markup_escape(canvas.out, ew_text_of(figure->title));
    fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>", canvas.out);
    double height = paint(&canvas, chart);
    bool failed = ferror(canvas.out);
    int length = fclose(canvas.out) != 0 || failed
                     ? -1
                     : asprintf(&whole,
                                "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\" "
                                "role=\"img\" font-family=\"Helvetica,Arial,sans-serif\" "
                                "font-size=\"13\" fill=\"#1b2430\">%s</svg>",
                                width, height, width, height, body);
    free(body);
    if (length >= 0)
        return whole;
    ew_page_lack_memory(page);
    return NULL;
}

static void write_in_address(FILE *out, const char *text) {
    for (; *text; text++)
        if (ew_is_letter(*text) || ew_is_digit(*text) || strchr(" .,-=", *text))
            putc(*text, out);
        else
            fprintf(out, "%%%02X", (unsigned char)*text);
}

/* A link and not a script, so that the page can forbid all scripts. */
static void write_link(const ew_page *page, const char *title, const char *svg) {
    fprintf(page->out, " <a download=\"figure-%u-", page->figures);
    for (size_t i = 0; title[i] && i < LONGEST_FILE_NAME; i++)
        putc(ew_is_letter(title[i]) || ew_is_digit(title[i]) ? ew_fold_case(title[i]) : '-',
             page->out);
    fputs(".svg\" href=\"data:image/svg+xml,", page->out);
    write_in_address(page->out, "<svg xmlns=\"http://www.w3.org/2000/svg\" ");
    write_in_address(page->out, svg);
    fputs("\">Save SVG</a>", page->out);
}

void ew_page_figure(ew_page *page, const ew_figure *figure, ew_painter *paint, const void *chart) {
    if (page->summary)
        return;
    char *narrow = draw(page, figure, paint, chart, EW_NARROW);
    char *wide = figure->half ? NULL : draw(page, figure, paint, chart, EW_WIDE);
    if (narrow && (wide || figure->half) && ew_page_start(page, EW_PIECE_FIGURE, true)) {
        if (figure->half)
            fprintf(page->out, "<figure class=\"half\">\n<svg %s", narrow);
        else
            fprintf(page->out, "<figure>\n<svg class=\"wide\" %s\n<svg class=\"narrow\" %s", wide,
                    narrow);
        fprintf(page->out, "\n<figcaption><b>Figure %u. ", ++page->figures);
        ew_markup_escape(page->out, ew_text_of(figure->title));
        fputs(".</b> ", page->out);
        ew_markup_escape(page->out, ew_text_of(figure->caption ? figure->caption : ""));
        write_link(page, figure->title, figure->half ? narrow : wide);
        /* Any space between two halves would push the second one down. */
        fputs("</figcaption></figure>", page->out);
        page->muted = true; /* no text may join the markup */
    }
    free(narrow);
    free(wide);
}
