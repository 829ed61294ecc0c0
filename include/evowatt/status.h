/* How calls report failure. The library never prints or exits. */
#ifndef EVOWATT_STATUS_H
#define EVOWATT_STATUS_H

#define EW_API __attribute__((visibility("default")))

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

/* A call that fails writes the cause, and what to do, here. Every call accepts NULL instead. */
typedef struct ew_error {
    char message[1024];
} ew_error;

/* The library's version, such as "0.1.0". */
EW_API const char *ew_version(void);

#ifdef __cplusplus
}
#endif
#endif
