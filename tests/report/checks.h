#ifndef EW_TESTS_REPORT_CHECKS_H
#define EW_TESTS_REPORT_CHECKS_H

/* Text that would be markup anywhere in a page, if it were not escaped. */
extern const char MARKUP_AS_TEXT[];

/* What is wrong with a page, or NULL: each figure must be XML with finite coordinates near its
 * canvas, and MARKUP_AS_TEXT must be escaped. */
const char *page_fault(const char *html);

#endif
