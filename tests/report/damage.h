#ifndef EW_TESTS_REPORT_DAMAGE_H
#define EW_TESTS_REPORT_DAMAGE_H

#include <jansson.h>
#include <stdint.h>

/* An array of the documents in results/. */
json_t *stored_results(void);

/* Changes a copy of the document as each three bytes say, and draws it. Gives what went wrong, or
 * NULL if it got a sound page or a refusal. */
const char *draw_damaged(const json_t *document, const uint8_t *changes, size_t size);

#endif
