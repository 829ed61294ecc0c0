/* Sentences that say what a selection did of its own accord, for every interface. */
#ifndef EW_SELECT_NOTES_H
#define EW_SELECT_NOTES_H

#include "select/study/study.h"

/* Sets the finished selection's notes. Returns false without memory. */
bool ew_write_notes(const ew_study *study, ew_transform asked);

#endif
