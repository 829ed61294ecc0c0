#include "io/schedule/kind_list.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "io/records/records.h"

enum { PAIRS, SERVERS, IDLE, WAKE_JOULES, WAKE_SECONDS, SPEED, POWER, NAME, HOSTS, COLUMNS };

static const char *const NAMES[] = {"pairs_per_server",
                                    "servers",
                                    "idle_watts",
                                    "wake_joules",
                                    "wake_seconds",
                                    "speed",
                                    "power",
                                    "name",
                                    "hosts",
                                    NULL};

static ew_status add_hosts(ew_kind_list *list, const char *text, ew_error *error) {
    static const char gaps[] = " ,\t\r\n";
    for (text += strspn(text, gaps); *text; text += strspn(text, gaps)) {
        ew_text host = {text, strcspn(text, gaps)};
        for (; text < host.start + host.length; text++)
            if (!ew_is_letter(*text) && !ew_is_digit(*text) && !strchr("._-", *text))
                return EW_FAIL(error, EW_BAD_INPUT,
                               "'%s' is no host's name; list each in full, as 'scontrol show "
                               "hostnames' does",
                               ew_show_text(host).text);
        size_t known = list->hosts.count;
        if (ew_string_set_add(&list->hosts, host) == EW_NONE)
            return EW_FAIL_MEMORY(error);
        if (list->hosts.count == known)
            return EW_FAIL(error, EW_BAD_INPUT, "the host '%s' is listed twice",
                           ew_show_text(host).text);
    }
    return EW_OK;
}

ew_status ew_kind_list_add(ew_kind_list *list, const char *name, ew_server_kind kind,
                           const char *hosts, ew_error *error) {
    if (list->count == EW_MOST_SERVER_KINDS)
        return EW_FAIL(error, EW_BAD_INPUT, "there are over %d kinds; give like servers one row",
                       EW_MOST_SERVER_KINDS);
    uint32_t index = ew_string_set_add(&list->names, ew_text_of(name));
    if (index == EW_NONE)
        return EW_FAIL_MEMORY(error);
    if (index < list->count)
        return EW_FAIL(error, EW_BAD_INPUT, "the name '%s' is taken", ew_show(name).text);
    size_t first = list->first_hosts[index] = list->hosts.count;
    EW_TRY(add_hosts(list, hosts, error));
    uint32_t named = (uint32_t)(list->hosts.count - first);
    if (index > 0 && (named > 0) != (first > 0))
        return EW_FAIL(error, EW_BAD_INPUT, "list the hosts of every kind, or of none");
    if (named && kind.count && named != kind.count)
        return EW_FAIL(error, EW_BAD_INPUT, "%u hosts are listed for %u servers", named,
                       kind.count);
    kind.count = named ? named : kind.count;
    list->kinds[list->count++] = kind;
    return EW_OK;
}

/* Taken for a kind, a note or a total below the table would add servers that do not exist. */
static bool is_footer(const ew_records *records, const uint32_t *columns) {
    bool bare = records->width > 1;
    for (int i = 0; i < COLUMNS; i++)
        bare &= i == NAME || !*ew_records_cell(records, columns[i]);
    const char *name = ew_records_cell(records, columns[NAME]);
    return bare || ew_same_name(name, "total") || ew_same_name(name, "sum");
}

static ew_status read_row(ew_kind_list *list, ew_records *records, const uint32_t *columns,
                          const ew_server_kind *usual, ew_error *error) {
    double values[] = {usual->pairs,  usual->count, usual->idle_watts, usual->wake_joules,
                       usual->wake_s, usual->speed, usual->power};
    for (int i = 0; i < NAME; i++) {
        if (!*ew_records_cell(records, columns[i]))
            continue;
        EW_TRY(ew_records_number(records, columns[i], &values[i], error));
        if (i <= SERVERS &&
            (values[i] < 1 || values[i] > INT32_MAX || values[i] != floor(values[i])))
            return EW_FAIL_RECORD(records, error,
                                  "%s is %g; give a whole number from 1, or nothing", NAMES[i],
                                  values[i]);
    }
    const ew_server_kind kind = {.pairs = (uint32_t)values[PAIRS],
                                 .count = (uint32_t)values[SERVERS],
                                 .idle_watts = values[IDLE],
                                 .wake_joules = values[WAKE_JOULES],
                                 .wake_s = values[WAKE_SECONDS],
                                 .speed = values[SPEED],
                                 .power = values[POWER]};
    const char *name;
    ew_error cause;
    EW_TRY(ew_records_text(records, columns[NAME], &name, error));
    if (is_footer(records, columns))
        return EW_FAIL_RECORD(records, error,
                              "'%s' is a note or a total, not a kind of server; remove the row, or "
                              "give it a kind's name and figures",
                              ew_show(name).text);
    ew_status status =
        ew_kind_list_add(list, name, kind, ew_records_cell(records, columns[HOSTS]), &cause);
    if (status == EW_NO_MEMORY)
        return EW_FAIL_MEMORY(error);
    if (status != EW_OK)
        return EW_FAIL_RECORD(records, error, "%s", cause.message);
    list->lines[list->count - 1] = records->line;
    return EW_OK;
}

/* A misspelt column would silently leave its default in force. */
static ew_status find_columns(const ew_records *records, uint32_t *columns, ew_error *error) {
    static const char *const prose[] = {"notes",   "note",     "remarks",
                                        "comment", "comments", "description"};
    EW_TRY(ew_records_require(records, NAMES[NAME], &columns[NAME], error));
    for (int i = 0; i < COLUMNS; i++)
        EW_TRY(ew_records_find(records, NAMES[i], &columns[i], error));
    for (uint32_t column = 0; column < records->width; column++) {
        const char *name = ew_fields_at(&records->header, column);
        bool known = !*name;
        for (size_t i = 0; i < EW_COUNT(prose); i++)
            known |= ew_same_name(name, prose[i]);
        for (int i = 0; i < COLUMNS; i++)
            known |= columns[i] == column;
        if (!known)
            return EW_FAIL_RECORD(records, error,
                                  "a cluster has no column '%s', only name, pairs_per_server, "
                                  "servers, idle_watts, wake_joules, wake_seconds, speed, power, "
                                  "hosts and notes",
                                  ew_show(name).text);
    }
    return EW_OK;
}

ew_status ew_kind_list_read(ew_kind_list *list, const char *path, const ew_server_kind *usual,
                            ew_error *error) {
    ew_records records;
    uint32_t columns[COLUMNS];
    ew_status status = ew_records_open(&records, path, NULL, NAMES, error);
    if (status == EW_OK)
        status = find_columns(&records, columns, error);
    for (bool found = true; status == EW_OK && found;) {
        status = ew_records_next(&records, &found, error);
        if (status == EW_OK && found)
            status = read_row(list, &records, columns, usual, error);
    }
    ew_records_close(&records);
    return status;
}

void ew_kind_list_free(ew_kind_list *list) {
    ew_string_set_free(&list->names);
    ew_string_set_free(&list->hosts);
}
