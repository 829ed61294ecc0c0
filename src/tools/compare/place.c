#include "tools/compare/place.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/external/library.h"
#include "io/tools/embed.h"

EW_EMBED(witness_library, WITNESS_FILE);

const char *ew_run_place_name(ew_run_place_kind kind) {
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

static const char *log_path(const ew_witness *witness) {
    return strchr(witness->log, '=') + 1;
}

ew_status ew_witness_install(const char *folder, ew_witness *made, ew_error *error) {
    char library[PATH_MAX];
    const char *others = getenv("LD_AUDIT");
    snprintf(library, sizeof library, "%s/witness.so", folder);
    snprintf(made->audit, sizeof made->audit, "LD_AUDIT=%s%s%s", library, others ? ":" : "",
             others ? others : "");
    snprintf(made->log, sizeof made->log, "EVOWATT_WITNESS=%s/witness.log", folder);
    EW_TRY(write_scratch(library, EW_EMBEDDED(witness_library), error));
    return write_scratch(log_path(made), ew_text_of(""), error);
}

typedef struct log_facts {
    ew_run_place found;
    bool started;
    const char *launcher;
    char driver[64];
} log_facts;

/* The rest of the line after that word; NULL if it starts otherwise. */
static const char *after_word(const char *line, const char *word) {
    size_t length = strlen(word);
    if (strncmp(line, word, length) != 0 || (line[length] && line[length] != ' '))
        return NULL;
    return line + length + (line[length] != '\0');
}

static void take_line(log_facts *facts, const char *line) {
    /* These start programs where the witness may not follow. */
    static const char *const launchers[] = {"ssh",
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
    facts->started |= rest != NULL;
    for (size_t i = 0; rest && i < EW_COUNT(launchers); i++)
        if (after_word(rest, launchers[i]))
            facts->launcher = launchers[i];
    if ((rest = after_word(line, "driver")))
        snprintf(facts->driver, sizeof facts->driver, "%s", rest);
    ew_run_place *found = &facts->found;
    for (ew_run_place_kind kind = EW_RAN_ON_CPU; kind <= EW_RAN_ON_GPU; kind++) {
        if (!(rest = after_word(line, ew_run_place_name(kind))))
            continue;
        size_t used = strlen(found->devices);
        found->kind = kind > found->kind ? kind : found->kind;
        if (!strstr(found->devices, rest))
            snprintf(found->devices + used, sizeof found->devices - used, "%s%s",
                     used ? " and " : "", rest);
    }
}

ew_run_place ew_witness_read(const ew_witness *witness, ew_string_set *files) {
    log_facts facts = {0};
    FILE *log = fopen(log_path(witness), "re");
    for (char line[1024]; log && fgets(line, sizeof line, log);) {
        line[strcspn(line, "\n")] = '\0';
        const char *file = after_word(line, "file");
        if (file)
            ew_string_set_add(files, ew_text_of(file));
        take_line(&facts, ew_make_printable(line));
    }
    if (log)
        fclose(log);
    ew_run_place found = facts.found;
    char *evidence = found.evidence;
    size_t room = sizeof found.evidence;
    if (found.kind) {
        snprintf(evidence, room, "it launched kernels on %s", facts.found.devices);
    } else if (!facts.started) {
        snprintf(evidence, room, "it could not be watched; TMPDIR must allow running programs");
    } else if (facts.launcher) {
        snprintf(evidence, room, "it was started by %s, beyond which nothing was seen",
                 facts.launcher);
    } else if (*facts.driver) {
        snprintf(evidence, room, "it loaded %s, but no kernel was seen to launch", facts.driver);
    } else {
        found.kind = EW_RAN_ON_CPU;
        snprintf(evidence, room, "it loaded no GPU driver");
    }
    return found;
}
