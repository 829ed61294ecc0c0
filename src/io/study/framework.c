#include "io/study/framework.h"

#define SIGNS(key, sign)                                                                           \
    { key, EW_FIELD_TEXTS, offsetof(ew_framework, signs[sign]), false }

static const ew_field fields[] = {{"name", EW_FIELD_NAME, offsetof(ew_framework, name), true},
                                  {"title", EW_FIELD_NAME, offsetof(ew_framework, title), false},
                                  SIGNS("directives", EW_SIGN_DIRECTIVE),
                                  SIGNS("calls", EW_SIGN_CALL),
                                  SIGNS("types", EW_SIGN_TYPE),
                                  SIGNS("methods", EW_SIGN_METHOD),
                                  SIGNS("kernels", EW_SIGN_KERNEL),
                                  SIGNS("kernel_attributes", EW_SIGN_KERNEL_ATTRIBUTE),
                                  SIGNS("kernel_calls", EW_SIGN_KERNEL_CALL),
                                  SIGNS("launches", EW_SIGN_LAUNCH),
                                  SIGNS("quoted_kernels", EW_SIGN_QUOTED_KERNEL),
                                  SIGNS("headers", EW_SIGN_HEADER),
                                  SIGNS("extensions", EW_SIGN_EXTENSION),
                                  SIGNS("kernel_extensions", EW_SIGN_KERNEL_EXTENSION),
                                  {0}};

ew_status ew_framework_read(ew_form *form, ew_framework *framework, ew_error *error) {
    *framework = (ew_framework){0};
    return ew_form_read(form, form->root, "", fields, framework, error);
}
