/* The evidence for each member of the selected panel: its support, and its stand-ins. */
#ifndef EW_SELECT_SEARCH_MEMBERS_H
#define EW_SELECT_SEARCH_MEMBERS_H

#include "select/split.h"

/* Sets the members and the runners-up of `selection->selected`. The searches are attached. */
ew_status ew_describe_members(const ew_scope *scope, const ew_split *split,
                              const ew_search *searches, ew_arena *arena, ew_selection *selection,
                              ew_error *error);

#endif
