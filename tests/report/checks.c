#include "checks.h"

#include <expat.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char MARKUP_AS_TEXT[] = "\"'></title></svg><script>&x;]]>%s%n|\x01\xEF\xBF\xBF\u65E5\u672C";

enum { FARTHEST = 10000 };

static void XMLCALL check_element(void *fault, const char *name, const char **attributes) {
    (void)name;
    for (; *attributes; attributes += 2) {
        if (!strstr(" d x y cx cy transform viewBox ", *attributes))
            continue;
        for (const char *cursor = attributes[1]; *cursor;) {
            char *end;
            double value = strtod(cursor, &end);
            if (!(fabs(value) < FARTHEST))
                *(const char **)fault = "a coordinate is far off, or no number";
            cursor = end > cursor ? end : cursor + 1;
        }
    }
}

const char *page_fault(const char *html) {
    const char *fault = strstr(html, "<script") ? "text became markup" : NULL;
    for (const char *start = html; !fault && (start = strstr(start, "<svg ")); start++) {
        const char *end = strstr(start, "</svg>");
        XML_Parser parser = XML_ParserCreate(NULL);
        XML_SetUserData(parser, &fault);
        XML_SetStartElementHandler(parser, check_element);
        if (!end || XML_Parse(parser, start, (int)(end - start) + 6, 1) != XML_STATUS_OK)
            fault = "a figure is not well-formed XML";
        XML_ParserFree(parser);
    }
    return fault;
}
