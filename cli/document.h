/* The JSON object that --json prints and --out stores. */
#ifndef EW_CLI_DOCUMENT_H
#define EW_CLI_DOCUMENT_H

#include <jansson.h>
#include <stdio.h>

#include "evowatt/status.h"

/* {"format", "evowatt", "command", "result", "run"}. Takes both over; NULL without memory. */
json_t *json_document(const char *command, json_t *result, json_t *run);
/* These two escape control and direction characters, which could steer a terminal. `flags` are
 * Jansson's. */
void dump_json(const json_t *value, FILE *stream, size_t flags);
void write_json(const json_t *document, FILE *stream);
/* Prints the document and frees it. NULL counts as a lack of memory. */
ew_status print_document(json_t *document, ew_error *error);
/* Writes the file whole or not at all. */
ew_status save_json(const json_t *document, const char *path, ew_error *error);

/* These take `item` over. After a failure the container is freed, and NULL from then on. */
void json_push(json_t **array, json_t *item);
void json_put(json_t **object, const char *key, json_t *item);

#endif
