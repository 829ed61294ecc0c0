/* matio, HDF5 and libzip bring some 35 more libraries, which would slow every start, so a reader
 * loads its own when it is given a file. It lists the symbols that it uses once, as X(name), and
 * the library's header gives their types. The build defines each soname as EW_NAME_SONAME. */
#ifndef EW_IO_READERS_ON_DEMAND_H
#define EW_IO_READERS_ON_DEMAND_H

#include "io/input.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared. */
#define EW_SYMBOL_POINTER(name) __typeof__(name) *name;
/* In two steps, since a header may define a name as that of its latest version. */
#define EW_SYMBOL_NAME(name) EW_SYMBOL_QUOTED(name),
#define EW_SYMBOL_QUOTED(name) #name

/* As ew_library_load, with a message that names the file and the `library` to install. */
ew_status ew_load_for_input(const ew_input *input, const char *library, const char *soname,
                            const char *const *names, void *table, ew_error *error);

#endif
