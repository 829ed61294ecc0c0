#include "runtime/backends/mpi/plugin.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

static const char FILE_NAME[] = "libevowatt_mpi.so";

/* Looks beside the library or program that holds this code, and then where an installed
 * command has its libraries. */
static bool find_nearby(char path[PATH_MAX]) {
    static const char *const ways[] = {".", EW_PLUGIN_FOLDER};
    Dl_info info;
    struct link_map *module = NULL;
    char own[PATH_MAX];
    bool in_library =
        dladdr1(FILE_NAME, &info, (void **)&module, RTLD_DL_LINKMAP) && *module->l_name;
    if (!realpath(in_library ? module->l_name : "/proc/self/exe", own))
        return false;
    const char *folder = dirname(own);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (snprintf(path, PATH_MAX, "%s/%s/%s", folder, ways[i], FILE_NAME) < PATH_MAX &&
            access(path, F_OK) == 0)
            return true;
    return false;
}

ew_status ew_mpi_plugin_load(ew_mpi_plugin *plugin, ew_error *error) {
    static const char *const names[] = {EW_MPI_CALLS(EW_LIBRARY_NAME) NULL};
    char nearby[PATH_MAX];
    const char *path = secure_getenv("EVOWATT_MPI");
    if (!path || !*path)
        path = find_nearby(nearby) ? nearby : FILE_NAME;
    ew_error cause;
    if (ew_library_load(path, names, plugin, &cause) != EW_OK)
        return EW_FAIL(
            error, EW_SYSTEM_ERROR,
            "several ranks were started, but the MPI plug-in does not load (%s); install "
            "MPI and build evowatt again, or name %s in EVOWATT_MPI. With "
            "EVOWATT_MPI=off each process runs alone",
            cause.message, FILE_NAME);
    if (strcmp(plugin->ew_mpi_version(), EW_VERSION) != 0)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "%s belongs to evowatt %s, not %s; install it again",
                       path, plugin->ew_mpi_version(), EW_VERSION);
    return EW_OK;
}
