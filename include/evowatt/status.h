/* How calls report failure. The library never prints or exits. */
#ifndef EVOWATT_STATUS_H
#define EVOWATT_STATUS_H

#include <stdint.h>

#define EW_API __attribute__((visibility("default")))

/* Room for later members, so that a struct can grow without changing its size. It must be zero, so
 * start such a struct from an initialiser, or from its defaults function. */
#define EW_RESERVED(words) uint64_t reserved[words]

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ew_status {
    EW_OK = 0,
    EW_BAD_INPUT, /* an option or the data is at fault; the caller can mend it */
    EW_NO_MEMORY,
    EW_SYSTEM_ERROR, /* a write, a thread or a device failed */
    EW_INTERRUPTED   /* the caller asked to stop before there was a result */
} ew_status;

/* A message names options as the command spells them, such as --max-features. These are the offsets
 * of each "--", in rising order, so that another interface can put its own spelling there. Text of
 * the user's that only looks like an option is not among them. A name has the characters a to z
 * and '-'; in C it is the field with '_' for '-', with few exceptions. */
typedef struct ew_option_places {
    uint16_t count, at[15];
} ew_option_places;

/* A call that fails writes the cause, and what to do, here. Every call accepts NULL instead. */
typedef struct ew_error {
    char message[1024];
    ew_option_places options;
} ew_error;

/* The library's version, such as "0.1.0". */
EW_API const char *ew_version(void);

#ifdef __cplusplus
}
#endif
#endif
