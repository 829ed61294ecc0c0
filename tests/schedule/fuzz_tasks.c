/* Reads the bytes as tasks, as a trace and as a cluster. */
#include <stdint.h>
#include <unistd.h>

#include "io/schedule/host_list.h"
#include "io/schedule/kind_list.h"
#include "io/schedule/task_list.h"
#include "tests/fuzz/support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool count_name(const char *name, void *count) {
    return *name && ++*(size_t *)count < 1000;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    memory_file file = memory_file_make(bytes, size);
    ew_task_list tasks = {0};
    ew_kind_list kinds = {0};
    ew_error error;
    if (ew_task_list_read(&tasks, file.path, NULL, &error) != EW_OK)
        require_showable(error.message);
    if (ew_kind_list_read(&kinds, file.path, NULL, &(ew_server_kind){.pairs = 1}, &error) != EW_OK)
        require_showable(error.message);
    for (size_t i = 0; i < tasks.texts.count; i++)
        ew_host_list_each(ew_string_set_at(&tasks.texts, i), count_name, &(size_t){0});
    ew_task_list_free(&tasks);
    ew_kind_list_free(&kinds);
    close(file.descriptor);
    return 0;
}
