/* Lays a page out as HTML. */
#ifndef EW_REPORT_HTML_HTML_H
#define EW_REPORT_HTML_HTML_H

#include "report/document.h"

/* How every file starts. */
#define EW_HTML_START                                                                              \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"generator\" content=\"evowatt\">\n"

extern const char ew_html_style[];

/* Writes UTF-8 so that it is text in HTML and XML, between tags or in quotes. */
void ew_markup_escape(FILE *out, ew_text text);

/* Both take a closed page. The first writes the whole file, and the second only its main part. */
void ew_html_write(const ew_page *page, FILE *out);
void ew_html_write_pieces(const ew_page *page, FILE *out);

#endif
