/* Counts the lines that parallel frameworks take in C, C++, CUDA, OpenCL C and Fortran.
 * ew_codestat_open in compare.h adds MPI, HIP, SYCL and your own frameworks, and
 * ew_report_of_sources gives the command's JSON. */
#ifndef EVOWATT_CODESTAT_H
#define EVOWATT_CODESTAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EW_MOST_FRAMEWORKS = 16, EW_LARGEST_SOURCE = 1 << 28 /* bytes */ };

/* The kinds of token by which a framework is recognised. Those marked "if used" count only in a
 * file that has one of the framework's directives, calls, types, headers or extensions. */
typedef enum ew_sign {
    EW_SIGN_DIRECTIVE,        /* the word after #pragma or Fortran's !$, such as "omp" */
    EW_SIGN_CALL,             /* a function */
    EW_SIGN_TYPE,             /* a name in a namespace, such as "cl::Buffer" */
    EW_SIGN_METHOD,           /* a member function, if used */
    EW_SIGN_KERNEL,           /* a word that makes a function a kernel, such as "__global__" */
    EW_SIGN_KERNEL_ATTRIBUTE, /* the same inside Fortran's attributes(...) */
    EW_SIGN_KERNEL_CALL,      /* a function whose lambda is a kernel, if used */
    EW_SIGN_LAUNCH,           /* "<<<", which counts as a call */
    EW_SIGN_QUOTED_KERNEL,    /* plain text that starts a kernel inside a string */
    EW_SIGN_HEADER,           /* an included file */
    EW_SIGN_EXTENSION,        /* of more files to read as C++, such as ".hip" */
    EW_SIGN_KERNEL_EXTENSION, /* of files that are kernels throughout, such as ".cl" */
    EW_SIGNS
} ew_sign;

/* Each list is NULL or ends with NULL. Its entries are the shell's patterns, which start with two
 * plain characters. In Fortran their letter case is ignored. */
typedef struct ew_framework {
    const char *name;  /* such as "openmp" */
    const char *title; /* for people; NULL for the name */
    const char *const *signs[EW_SIGNS];
    EW_RESERVED(4);
} ew_framework;

/* For one framework, a line is of the first of these kinds that applies. */
typedef enum ew_line_kind {
    EW_LINE_KERNEL,
    EW_LINE_DIRECTIVE,
    EW_LINE_CALL,
    EW_LINE_QUOTED_KERNEL, /* a string, so it is in no total */
    EW_LINE_KINDS
} ew_line_kind;

typedef struct ew_code_counts {
    size_t code_lines;     /* neither blank nor all comment */
    size_t parallel_lines; /* of any framework */
    size_t lines[EW_MOST_FRAMEWORKS][EW_LINE_KINDS];
} ew_code_counts;

/* The name of a kind of line, such as "directive". */
EW_API const char *ew_line_kind_name(ew_line_kind kind);
/* A framework's kernel, directive and call lines. */
EW_API size_t ew_framework_lines(const ew_code_counts *counts, size_t framework);
/* That many lines as a share of the code; 0 where there is no code. */
EW_API double ew_code_share(const ew_code_counts *counts, size_t lines);

typedef struct ew_source_line {
    uint32_t start, length;             /* in the text, without the line's end */
    uint16_t frameworks[EW_LINE_KINDS]; /* a bit for each */
    bool code;
} ew_source_line;

/* Valid until the counter takes the next file. */
typedef struct ew_source_file {
    const char *path;
    const char *skipped; /* NULL, or why the file was not counted */
    const char *text;
    const ew_source_line *lines;
    size_t line_count;
    ew_code_counts counts;
    EW_RESERVED(4);
} ew_source_file;

/* One thread at a time may use it. */
typedef struct ew_codestat ew_codestat;

/* It starts with "openmp", "openacc", "opencl" and "cuda", in that order. */
EW_API ew_status ew_codestat_new(ew_codestat **counter, ew_error *error);
EW_API void ew_codestat_free(ew_codestat *counter);

/* Copies the framework. If its name is known already, its signs are added to that framework. */
EW_API ew_status ew_codestat_add(ew_codestat *counter, const ew_framework *framework,
                                 ew_error *error);
EW_API size_t ew_codestat_framework_count(const ew_codestat *counter);
EW_API const char *ew_codestat_name(const ew_codestat *counter, size_t framework);
EW_API const char *ew_codestat_title(const ew_codestat *counter, size_t framework);

/* Counts one text. The extension of `path` gives the language. `file` borrows both it and the
 * text. */
EW_API ew_status ew_codestat_text(ew_codestat *counter, const char *path, const char *text,
                                  size_t size, ew_source_file *file, ew_error *error);

typedef struct ew_source_tree {
    const char *const *paths; /* files and folders; ends with NULL */
    /* NULL, or the shell's patterns for a name or the end of a path; ends with NULL */
    const char *const *excluded;
    /* May be NULL. It gets each file once, however many links lead to it, on the caller's thread.
     */
    void (*on_file)(const ew_source_file *file, void *user);
    void *user;
    bool with_lines; /* on_file needs the text and lines too; then one thread does all */
    int threads;     /* 0 for all that this process may use */
    EW_RESERVED(8);
} ew_source_tree;

/* Counts files and folders. A symbolic link to a folder is followed only if `paths` names it. */
EW_API ew_status ew_codestat_tree(ew_codestat *counter, const ew_source_tree *tree,
                                  ew_code_counts *total, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
