#ifndef EW_BASE_HASH_H
#define EW_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* Folds bytes into `hash`. It detects accidents, not forgery. Stored files hold its values, so it
 * must never change. */
uint64_t ew_hash(uint64_t hash, const void *bytes, size_t size);

#endif
