#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/external/library.h"
#include "runtime/backend.h"

/* In order of preference, for a device that several of them drive. */
static const ew_device_type *const types[] = {&ew_cuda_type, &ew_opencl_type};
enum { TYPES = sizeof types / sizeof(const ew_device_type *) };

static ew_device_info *add_entry(ew_census *census, const ew_device_info *info) {
    if (census->count == sizeof census->entries / sizeof *census->entries)
        return NULL;
    ew_device_info *entry = &census->entries[census->count++];
    *entry = *info;
    ew_make_printable(entry->name);
    ew_make_printable(entry->driver);
    ew_make_printable(entry->problem);
    return entry;
}

void ew_census_add_device(ew_census *census, const ew_device_info *info, int number) {
    ew_device_info *entry = add_entry(census, info);
    if (entry)
        snprintf(entry->id, sizeof entry->id, "%s:%d", info->type->name, number);
}

void ew_census_add_problem(ew_census *census, const ew_device_type *type, const char *format, ...) {
    ew_device_info info = {.type = type};
    snprintf(info.id, sizeof info.id, "%s", type->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(info.problem, sizeof info.problem, format, arguments);
    va_end(arguments);
    add_entry(census, &info);
}

void ew_device_refuse(ew_device_info *info, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(info->problem, sizeof info->problem, format, arguments);
    va_end(arguments);
}

void ew_device_set_pci_address(ew_device_info *info, unsigned domain, unsigned bus, unsigned slot) {
    /* Virtual devices answer with zeros, which is the host bridge's address. */
    if (domain || bus || slot)
        snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x", domain, bus, slot);
}

void ew_census_take(ew_census *census) {
    census->count = 0;
    for (size_t i = 0; i < TYPES; i++)
        types[i]->list(census);
}

bool ew_device_same(const ew_device_info *a, const ew_device_info *b) {
    static const unsigned char no_uuid[sizeof a->uuid];
    /* One driver lists no device twice, but the slices of a partitioned GPU share an address. */
    if (a->type == b->type && a->platform == b->platform)
        return strcmp(a->id, b->id) == 0;
    if (*a->pci_address && strcmp(a->pci_address, b->pci_address) == 0)
        return true;
    return memcmp(a->uuid, no_uuid, sizeof no_uuid) != 0 &&
           memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
}

bool ew_census_suits_auto(const ew_census *census, size_t entry, ew_error *why_not) {
    const ew_device_info *info = &census->entries[entry];
    if (*info->problem)
        return EW_FAIL(why_not, false, "%s", info->problem);
    if (info->is_cpu)
        return EW_FAIL(why_not, false, "it is the CPU again");
    for (const ew_device_info *earlier = census->entries; earlier < info; earlier++)
        if (!*earlier->problem && ew_device_same(earlier, info))
            return EW_FAIL(why_not, false, "it is the same device as %s", earlier->id);
    return true;
}

size_t ew_devices_for_auto(ew_device_info *infos) {
    ew_census census;
    ew_census_take(&census);
    size_t count = 0;
    for (size_t i = 0; i < census.count && count < EW_MOST_DEVICES; i++)
        if (ew_census_suits_auto(&census, i, NULL))
            infos[count++] = census.entries[i];
    return count;
}

static const ew_device_type *type_of_id(const char *id) {
    for (size_t i = 0; i < TYPES; i++) {
        size_t length = strlen(types[i]->name);
        if (strncmp(id, types[i]->name, length) == 0 && id[length] == ':' &&
            isdigit((unsigned char)id[length + 1]))
            return types[i];
    }
    return NULL;
}

static ew_status refuse_missing(const char *id, const ew_census *census, ew_error *error) {
    const char *problem = "", *last = NULL;
    for (const ew_device_info *at = census->entries; at < census->entries + census->count; at++) {
        if (strchr(at->id, ':'))
            last = at->id;
        else if (!*problem)
            problem = at->problem;
    }
    if (!last)
        return EW_FAIL(error, EW_BAD_INPUT, "there is no device '%s': %s", id, problem);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "there is no device '%s': the last is %s%s%s; 'evowatt devices' lists them", id,
                   last, *problem ? ", and " : "", problem);
}

ew_status ew_device_find(const char *id, ew_device_info *info, ew_error *error) {
    const ew_device_type *type = type_of_id(id);
    if (!type)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "there is no device '%s'; use auto, or ids such as cpu, cuda:0 and opencl:0, "
            "which 'evowatt devices' lists",
            id);
    ew_census census = {0};
    type->list(&census);
    for (size_t i = 0; i < census.count; i++) {
        if (strcmp(census.entries[i].id, id) != 0)
            continue;
        *info = census.entries[i];
        if (*info->problem)
            return EW_FAIL(error, EW_BAD_INPUT, "%s (%s) is unavailable: %s", id, info->name,
                           info->problem);
        return EW_OK;
    }
    return refuse_missing(id, &census, error);
}
