/* The programs of saved models, each with the settings that it may run at. */
#ifndef EW_CLI_SCHEDULE_MENUS_H
#define EW_CLI_SCHEDULE_MENUS_H

#include "base/arena.h"
#include "cli/plan/samples.h"
#include "evowatt/schedule.h"
#include "io/fields.h"

typedef struct program {
    ew_menu menu; /* first, so that a task's menu leads here; empty until it is needed */
    const char *name;
    const ew_model *model;
    size_t task;
    bool ambiguous; /* two models have this name */
} program;

/* Start from zero, and free it even after a failure. */
typedef struct menu_book {
    ew_fields paths;
    ew_model **models;
    sample_file candidates;
    ew_string_set names;
    program *programs; /* one a name */
    size_t capacity;
    bool estimated; /* some program in use has no measured power */
    ew_arena arena;
} menu_book;

/* `paths` is a list. Either may be NULL. */
ew_status open_menus(menu_book *book, const char *paths, const char *candidates, ew_error *error);
void close_menus(menu_book *book);

/* The menu lives as long as the book. */
ew_status find_menu(menu_book *book, const char *name, const ew_menu **menu, ew_error *error);

static inline const program *program_of(const ew_cluster_task *task) {
    return (const program *)task->menu;
}

#endif
