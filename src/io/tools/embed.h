/* Files inside the library, so that it works wherever it is copied. CMakeLists.txt names each as a
 * dependency. */
#ifndef EW_IO_TOOLS_EMBED_H
#define EW_IO_TOOLS_EMBED_H

#include "io/text.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared. */
#define EW_EMBED(name, path)                                                                       \
    __asm__(".pushsection .rodata\n.balign 4\n" #name "_size: .4byte 2f - 1f\n" #name ":\n"        \
            "1: .incbin \"" path "\"\n2:\n.popsection");                                           \
    extern __attribute__((visibility("hidden"))) const unsigned name##_size;                       \
    extern __attribute__((visibility("hidden"))) const char name[]
/* NOLINTEND(bugprone-macro-parentheses) */

#define EW_EMBEDDED(name) ((ew_text){(name), name##_size})

#endif
