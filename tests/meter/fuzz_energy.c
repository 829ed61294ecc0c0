/* Reads the input as CUDA_VISIBLE_DEVICES, as a list of CPUs, and as the body of a clock journal.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "energy/clocks/journal.h"
#include "energy/sensors/nvml_api.h"
#include "energy/sensors/sysfs.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    char *text = calloc(size + 1, 1);
    if (!text)
        return 0;
    memcpy(text, bytes, size);
    ew_nvml nvml = {.gpus = {{.uuid = "GPU-ab", .name = "A"}, {.uuid = "GPU-ac", .name = "B"}},
                    .count = 2};
    ew_nvml_mark_visible(&nvml, text, size % 2);
    if (nvml.gpus[2].visible)
        abort();
    const char *cpus = text;
    for (unsigned first, last; ew_sysfs_next_cpus(&cpus, &first, &last);)
        if (cpus > text + size)
            abort();
    ew_journal journal = {0};
    ew_record record = {.bytes = (unsigned char *)text, .size = size, .reading = true};
    ew_journal_read(&journal, &record);
    for (uint32_t i = 0; i < journal.count; i++)
        if (journal.entries[i].kind >= EW_SAVED_KINDS ||
            strlen(journal.entries[i].text) >= sizeof journal.entries[i].text)
            abort();
    ew_journal_free(&journal);
    free(text);
    return 0;
}
