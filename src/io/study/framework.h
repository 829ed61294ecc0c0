/* The file that describes a framework to codestat. */
#ifndef EW_IO_STUDY_FRAMEWORK_H
#define EW_IO_STUDY_FRAMEWORK_H

#include "evowatt/codestat.h"
#include "io/study/form.h"

/* The framework borrows from the form. */
ew_status ew_framework_read(ew_form *form, ew_framework *framework, ew_error *error);

#endif
