/* The text of one file, and places in it. */
#ifndef IDL_SOURCE_H
#define IDL_SOURCE_H

#include "base/text.h"

/* `text` has no byte-order mark, ends its lines with '\n' alone, and is followed by a NUL. */
typedef struct source {
    const char *path;
    const char *text;
    size_t size;
} source;

typedef struct span {
    const source *file;
    size_t begin, end;
} span;

/* Each returns NULL, and in `problem` the reason, if there is no usable text. */
const source *source_read(arena *memory, const char *path, const char **problem);
const source *source_from_bytes(arena *memory, const char *path, const char *bytes, size_t size,
                                const char **problem);

/* The file's name without its folder. */
const char *base_name(const char *path);

/* The same without its extension: what the outputs' names start with. */
const char *path_stem(arena *memory, const char *path);

/* What precedes the base name: nothing, or a text that ends in a slash. */
const char *path_folder(arena *memory, const char *path);

span span_between(span first, span last);
span span_before(span place);
span span_after(span place);

/* The text at `place`, on one line. */
const char *span_text(arena *memory, span place);

size_t line_begin(const source *file, size_t offset);
size_t line_end(const source *file, size_t offset);
size_t line_number(span place);

#endif
