#include "cli/probe/output.h"
#include "report/pages/probe/findings.h"
#include "report/values.h"

enum { MEASURED_WIDTH = 38 };

static void print_finding(void *context, const ew_finding *finding) {
    (void)context;
    printf("  %-7s %-20s %s", finding->part, finding->what, finding->measured);
    int width = 0; /* printf would count bytes, and the space before a unit has two */
    for (const char *byte = finding->measured; *byte; byte++)
        width += (*byte & 0xC0) != 0x80;
    if (*finding->claimed)
        printf("%*s%s", width < MEASURED_WIDTH ? MEASURED_WIDTH - width : 1, "", finding->claimed);
    putchar('\n');
}

void print_probes(const json_t *document) {
    const json_t *devices = ew_json_at(document, "result.devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        printf("%s%s: %s\n", i ? "\n" : "", ew_json_text(device, "id"),
               ew_json_text(device, "name"));
        if (ew_json_at(device, "failure")) {
            printf("  failed: %s\n", ew_json_text(device, "failure"));
            continue;
        }
        print_finding(NULL, &(ew_finding){"", "", "Measured", "Claimed"});
        ew_list_findings(device, print_finding, NULL);
        if (ew_json_is_true(device, "saved"))
            printf("  Saved: 'optimize' now maps its work to this device by these figures.\n");
    }
}
