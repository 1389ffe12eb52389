/* Compares a description that exists with its headers, for --check and --update. */
#ifndef IMPORT_COMPARE_H
#define IMPORT_COMPARE_H

#include "base/diagnostics.h"
#include "outline/outline.h"
#include "syntax/ast.h"

typedef struct existing {
    const source *file;
    ast_items items;
    strings includes; /* with their quotes or brackets */
    /* A scope in the dictionary: the names that it and its imports declare. */
    char names;
} existing;

typedef enum mismatch_kind {
    MISMATCH_MISSING,   /* `field` is not described; it belongs after `written`, or first */
    MISMATCH_GONE,      /* `written` is not in the header */
    MISMATCH_MISPLACED, /* `written` is listed too early */
    MISMATCH_STARS,
    MISMATCH_HOLE,
    MISMATCH_TOO_SHORT
} mismatch_kind;

typedef struct mismatch {
    mismatch_kind kind;
    const outline *owner;
    size_t position; /* of the field among the owner's */
    const ast_field *written;
    span holder; /* the name of the struct, or the keyword of the union */
    ast_fields siblings;
    const ast_extent *extent;
    const char *needed; /* the extent that the sources show */
} mismatch;

typedef LIST(mismatch) mismatches;

/* Prints the errors and exits if the file does not parse. Imports are sought as cudagen does. */
existing *read_existing(const char *path, strings folders);

/* Adds the outline of each extern struct that it describes, under the name that it uses. */
void choose_described(description *whole, const existing *old, diagnostics *log);

mismatches find_mismatches(description *whole, const existing *old);
void report_mismatch(diagnostics *log, const mismatch *found);

/* The text with new fields added and old ones removed. Reports what it cannot mend. */
const char *updated_text(const existing *old, mismatches found, diagnostics *log);

#endif
