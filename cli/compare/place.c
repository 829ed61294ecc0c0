#include "cli/compare/place.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/library.h"
#include "cli/embed.h"

EMBED(witness_library, WITNESS_FILE);

const char *place_name(place_kind kind) {
    static const char *const names[] = {"unknown", "cpu", "accelerator", "gpu"};
    return names[kind];
}

static ew_status write_scratch(const char *path, ew_text bytes, ew_error *error) {
    FILE *file = fopen(path, "we");
    bool written = file && fwrite(bytes.start, 1, bytes.length, file) == bytes.length;
    if (file && fclose(file) == 0 && written)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot write %s: %s; set TMPDIR to another folder",
                   path, strerror(errno));
}

static const char *log_path(const witness *summoned) {
    return strchr(summoned->log, '=') + 1;
}

ew_status summon_witness(const char *folder, witness *made, ew_error *error) {
    char library[PATH_MAX];
    const char *others = getenv("LD_AUDIT");
    snprintf(library, sizeof library, "%s/witness.so", folder);
    snprintf(made->audit, sizeof made->audit, "LD_AUDIT=%s%s%s", library, others ? ":" : "",
             others ? others : "");
    snprintf(made->log, sizeof made->log, "EVOWATT_WITNESS=%s/witness.log", folder);
    EW_TRY(write_scratch(library, EMBEDDED(witness_library), error));
    return write_scratch(log_path(made), ew_text_of(""), error);
}

typedef struct testimony {
    place found;
    bool started;
    const char *courier;
    char driver[64];
} testimony;

/* The rest of the line after that word; NULL if it starts otherwise. */
static const char *after_word(const char *line, const char *word) {
    size_t length = strlen(word);
    if (strncmp(line, word, length) != 0 || (line[length] && line[length] != ' '))
        return NULL;
    return line + length + (line[length] != '\0');
}

static void take_line(testimony *heard, const char *line) {
    /* These start programs where the witness may not follow. */
    static const char *const couriers[] = {"ssh",
                                           "rsh",
                                           "srun",
                                           "sbatch",
                                           "aprun",
                                           "jsrun",
                                           "qsub",
                                           "bsub",
                                           "flux",
                                           "docker",
                                           "podman",
                                           "apptainer",
                                           "singularity",
                                           "kubectl",
                                           "sudo",
                                           "su",
                                           "env -i",
                                           "env -",
                                           "env --ignore-environment"};
    const char *rest = after_word(line, "start");
    heard->started |= rest != NULL;
    for (size_t i = 0; rest && i < EW_COUNT(couriers); i++)
        if (after_word(rest, couriers[i]))
            heard->courier = couriers[i];
    if ((rest = after_word(line, "driver")))
        snprintf(heard->driver, sizeof heard->driver, "%s", rest);
    place *found = &heard->found;
    for (place_kind kind = PLACE_CPU; kind <= PLACE_GPU; kind++) {
        if (!(rest = after_word(line, place_name(kind))))
            continue;
        size_t used = strlen(found->devices);
        found->kind = kind > found->kind ? kind : found->kind;
        if (!strstr(found->devices, rest))
            snprintf(found->devices + used, sizeof found->devices - used, "%s%s",
                     used ? " and " : "", rest);
    }
}

place hear_witness(const witness *summoned, ew_string_set *files) {
    testimony heard = {0};
    FILE *log = fopen(log_path(summoned), "re");
    for (char line[1024]; log && fgets(line, sizeof line, log);) {
        line[strcspn(line, "\n")] = '\0';
        const char *file = after_word(line, "file");
        if (file)
            ew_string_set_add(files, ew_text_of(file));
        take_line(&heard, ew_make_printable(line));
    }
    if (log)
        fclose(log);
    place found = heard.found;
    char *evidence = found.evidence;
    size_t room = sizeof found.evidence;
    if (found.kind) {
        snprintf(evidence, room, "it launched kernels on %s", heard.found.devices);
    } else if (!heard.started) {
        snprintf(evidence, room, "it could not be watched; TMPDIR must allow running programs");
    } else if (heard.courier) {
        snprintf(evidence, room, "it was started by %s, beyond which nothing was seen",
                 heard.courier);
    } else if (*heard.driver) {
        snprintf(evidence, room, "it loaded %s, but no kernel was seen to launch", heard.driver);
    } else {
        found.kind = PLACE_CPU;
        snprintf(evidence, room, "it loaded no GPU driver");
    }
    return found;
}
