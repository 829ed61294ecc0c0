/* The files that describe frameworks to codestat. */

#include "base/array.h"
#include "base/error.h"
#include "evowatt/compare.h"
#include "io/fields.h"
#include "io/tools/config.h"
#include "io/tools/embed.h"

#define SIGNS(key, sign)                                                                           \
    { key, EW_FIELD_TEXTS, offsetof(ew_framework, signs[sign]), false }

static const ew_config_field fields[] = {
    {"name", EW_FIELD_NAME, offsetof(ew_framework, name), true},
    {"title", EW_FIELD_NAME, offsetof(ew_framework, title), false},
    SIGNS("directives", EW_SIGN_DIRECTIVE),
    SIGNS("calls", EW_SIGN_CALL),
    SIGNS("types", EW_SIGN_TYPE),
    SIGNS("methods", EW_SIGN_METHOD),
    SIGNS("kernels", EW_SIGN_KERNEL),
    SIGNS("kernel_attributes", EW_SIGN_KERNEL_ATTRIBUTE),
    SIGNS("kernel_calls", EW_SIGN_KERNEL_CALL),
    SIGNS("launches", EW_SIGN_LAUNCH),
    SIGNS("quoted_kernels", EW_SIGN_QUOTED_KERNEL),
    SIGNS("headers", EW_SIGN_HEADER),
    SIGNS("extensions", EW_SIGN_EXTENSION),
    SIGNS("kernel_extensions", EW_SIGN_KERNEL_EXTENSION),
    {0}};

EW_EMBED(mpi_config, FRAMEWORKS_FOLDER "/mpi.json");
EW_EMBED(hip_config, FRAMEWORKS_FOLDER "/hip.json");
EW_EMBED(sycl_config, FRAMEWORKS_FOLDER "/sycl.json");

/* Frees the config, which `status` says was opened or not. */
static ew_status add_config(ew_codestat *counter, ew_config *config, ew_status status,
                            ew_error *error) {
    ew_framework framework = {0};
    ew_error cause;
    if (status == EW_OK)
        status = ew_config_read(config, config->root, "", fields, &framework, error);
    if (status == EW_OK && (status = ew_codestat_add(counter, &framework, &cause)) != EW_OK)
        ew_error_format(error, "%s: %s", config->name.text, cause.message);
    ew_config_free(config);
    return status;
}

ew_status ew_codestat_open(const char *configs, ew_codestat **counter, ew_error *error) {
    const ew_text shipped[] = {EW_EMBEDDED(mpi_config), EW_EMBEDDED(hip_config),
                               EW_EMBEDDED(sycl_config)};
    EW_TRY(ew_codestat_new(counter, error));
    for (size_t i = 0; i < EW_COUNT(shipped); i++) {
        ew_config config = {0};
        ew_status status = ew_config_parse(&config, "a shipped framework", shipped[i], error);
        EW_TRY(add_config(*counter, &config, status, error));
    }
    ew_fields paths = {0};
    ew_status status = ew_fields_split_list(&paths, configs, error);
    for (size_t i = 0; status == EW_OK && i < ew_fields_filled(&paths); i++) {
        ew_config config = {0};
        status = ew_config_open(&config, ew_fields_at(&paths, i), error);
        status = add_config(*counter, &config, status, error);
    }
    ew_fields_free(&paths);
    return status;
}
