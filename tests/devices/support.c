#include "tests/devices/support.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int enter_sandbox(void **state) {
    char folder[] = "/tmp/evowatt-devices-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    *state = strdup(folder);
    setenv("EVOWATT_CACHE", "cache", 1);
    setenv("EW_DOUBLE_LOG", "log", 1);
    return 0;
}

static int remove_entry(const char *path, __attribute__((unused)) const struct stat *facts,
                        __attribute__((unused)) int kind,
                        __attribute__((unused)) struct FTW *place) {
    return remove(path);
}

int leave_sandbox(void **state) {
    for (size_t i = 0; environ[i];) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, "EW_", 3) == 0)
            unsetenv(name);
        else
            i++;
    }
    int failed = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return -failed;
}

int count_logged(const char *start) {
    FILE *file = fopen("log", "re");
    if (!file)
        return 0;
    int count = 0;
    for (char line[64]; fgets(line, sizeof line, file);)
        count += strncmp(line, start, strlen(start)) == 0;
    fclose(file);
    return count;
}

char *only_cached_file(void) {
    glob_t files;
    assert_int_equal(glob("cache/*", 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 1);
    char *path = strdup(files.gl_pathv[0]);
    globfree(&files);
    return path;
}

void assert_mentions(const ew_error *error, const char *words) {
    if (!strstr(error->message, words))
        fail_msg("\"%s\" lacks \"%s\"", error->message, words);
}

void open_test_device(test_device *device, const char *id) {
    assert_ok(ew_device_find(id, &device->info, &device->error), device->error);
    device->type = device->info.type;
    assert_ok(device->type->open(&device->info, &device->state, &device->error), device->error);
}

ew_status build_statements(test_device *device, const char *statements) {
    char source[1 << 14];
    FILE *header = fopen(PORTABLE_HEADER, "re");
    assert_non_null(header);
    size_t used = fread(source, 1, sizeof source / 2, header);
    fclose(header);
    snprintf(source + used, sizeof source - used,
             "EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident,\n"
             "    const EW_GLOBAL ew_u32 *input, EW_GLOBAL ew_u32 *output,\n"
             "    EW_GLOBAL ew_u32 *scratch) {\n"
             "ew_u32 item = EW_GROUP * EW_LANES + EW_LANE;\n%s\n}\n",
             statements);
    return device->type->build(device->state, 0, source, &device->error);
}

ew_status run_on_word(test_device *device, uint32_t input, uint32_t *output) {
    ew_launch launch = {{&input, sizeof input}, sizeof *output, .groups = 1, .group_size = 1};
    const void *bytes;
    ew_status status = device->type->submit(device->state, 0, &launch, &device->error);
    if (status == EW_OK)
        status = device->type->wait(device->state, 0, &bytes, &device->error);
    if (status == EW_OK)
        memcpy(output, bytes, sizeof *output);
    return status;
}
