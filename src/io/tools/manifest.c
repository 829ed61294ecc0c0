#include "io/tools/manifest.h"

#include <string.h>

#include "base/error.h"

/* A manifest starts with a recipe, so these offsets serve both. */
#define RECIPE_FIELDS                                                                              \
    {"name", EW_FIELD_NAME, offsetof(ew_recipe, name), true},                                      \
        {"folder", EW_FIELD_TEXT, offsetof(ew_recipe, folder), false},                             \
        {"build", EW_FIELD_TEXT, offsetof(ew_recipe, build), false},                               \
        {"run", EW_FIELD_TEXT, offsetof(ew_recipe, run), false},                                   \
        {"output", EW_FIELD_TEXT, offsetof(ew_recipe, output), false},                             \
        {"sources", EW_FIELD_TEXTS, offsetof(ew_recipe, sources), false},                          \
        {"exclude", EW_FIELD_TEXTS, offsetof(ew_recipe, exclude), false},

static const ew_config_field recipe_fields[] = {RECIPE_FIELDS{0}};

static const ew_config_field manifest_fields[] = {
    RECIPE_FIELDS{"versions", EW_FIELD_OBJECTS, offsetof(ew_manifest, listed), true},
    {"tolerance", EW_FIELD_AMOUNT, offsetof(ew_manifest, rules.tolerance), false},
    {"absolute_tolerance", EW_FIELD_AMOUNT, offsetof(ew_manifest, rules.absolute_tolerance), false},
    {"only_lines", EW_FIELD_TEXT, offsetof(ew_manifest, only_lines), false},
    {"ignore_lines", EW_FIELD_TEXT, offsetof(ew_manifest, ignore_lines), false},
    {0}};

static ew_status compile(const ew_manifest *manifest, const char *key, const char *text,
                         regex_t *pattern, const regex_t **rule, ew_error *error) {
    int code = text ? regcomp(pattern, text, REG_EXTENDED | REG_NOSUB) : 0;
    if (!code) {
        *rule = text ? pattern : NULL;
        return EW_OK;
    }
    char cause[128];
    regerror(code, pattern, cause, sizeof cause);
    return EW_FAIL(error, EW_BAD_INPUT, "%s: \"%s\" needs a regular expression as for grep -E: %s",
                   manifest->config.name.text, key, cause);
}

static ew_status read_version(ew_manifest *manifest, size_t index, ew_error *error) {
    ew_recipe *version = &manifest->versions[index];
    const char *file = manifest->config.name.text;
    char place[48];
    snprintf(place, sizeof place, ", version %zu", index + 1);
    *version = manifest->shared;
    EW_TRY(ew_config_read(&manifest->config, json_array_get(manifest->listed, index), place,
                          recipe_fields, version, error));
    if (!version->run || !version->sources || !*version->sources)
        return EW_FAIL(error, EW_BAD_INPUT, "%s%s: \"%s\" is missing", file, place,
                       version->run ? "sources" : "run");
    for (size_t i = 0; i < index; i++)
        if (strcmp(version->name, manifest->versions[i].name) == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "%s%s: version %zu is named '%s' too; rename one",
                           file, place, i + 1, version->name);
    return EW_OK;
}

ew_status ew_manifest_read(ew_manifest *manifest, const char *path, ew_error *error) {
    ew_config *config = &manifest->config;
    EW_TRY(ew_config_open(config, path, error));
    EW_TRY(ew_config_read(config, config->root, "", manifest_fields, manifest, error));
    size_t count = json_array_size(manifest->listed);
    if (count > EW_MOST_VERSIONS)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has over %d versions; split it", config->name.text,
                       EW_MOST_VERSIONS);
    manifest->versions = ew_arena_allocate(&config->memory, count, sizeof *manifest->versions);
    if (!manifest->versions)
        return EW_FAIL_MEMORY(error);
    for (; manifest->count < count; manifest->count++)
        EW_TRY(read_version(manifest, manifest->count, error));
    EW_TRY(compile(manifest, "only_lines", manifest->only_lines, &manifest->only,
                   &manifest->rules.only, error));
    return compile(manifest, "ignore_lines", manifest->ignore_lines, &manifest->ignored,
                   &manifest->rules.ignored, error);
}

void ew_manifest_free(ew_manifest *manifest) {
    if (manifest->rules.only)
        regfree(&manifest->only);
    if (manifest->rules.ignored)
        regfree(&manifest->ignored);
    ew_config_free(&manifest->config);
}
