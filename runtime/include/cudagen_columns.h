/*
 * The columns layout, as generated code describes it to the runtime; not for users.
 *
 * A table is a numbered set of host elements, and a column has one entry for each of its table's
 * rows. The schema holds no expressions: extents come from the walkers of cudagen_walk.h.
 */
#ifndef CUDAGEN_COLUMNS_H
#define CUDAGEN_COLUMNS_H

#include "cudagen_calls.h"
#include "cudagen_view.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* What happens to a column's entries, or to some in a table's rows: a set of these. */
enum { CUDAGEN_SENT = 1, CUDAGEN_RETURNED = 2, CUDAGEN_WRITABLE = 4 };

typedef enum cudagen_table_kind {
    /* Each object of a type that is reached, once. The first table is that of the roots' type. */
    CUDAGEN_OBJECTS,
    /* The elements of one field's arrays, in the order of their owners. */
    CUDAGEN_ELEMENTS,
    /* The same for an inline array, whose length is fixed. */
    CUDAGEN_INLINE_ELEMENTS
} cudagen_table_kind;

/* Tables of objects come first, and every other table comes after its owner's. */
typedef struct cudagen_table {
    const char *name;
    cudagen_table_kind kind;
    /* For the values in the rows' bytes. 0 if there are none, or if the owner's rows hold them. */
    unsigned access;
    /* Of objects: their type, and where the view has their number. */
    const cudagen_type *type;
    size_t in_view;
    /* The lengths of an array in the root that may well hold them all, and is neither @in nor @out.
     * 0 if there is no such column. */
    size_t home;
    /* Of elements. An inline array has `length` of them, at `offset` in each of the owner's rows.
     */
    size_t size, owner, offset, length;
} cudagen_table;

typedef enum cudagen_column_kind {
    CUDAGEN_VALUES,
    /* One pointer or an inline array of them, as rows of `target`. */
    CUDAGEN_LINKS,
    /* The first row of `target` that the walker finds behind a pointer. */
    CUDAGEN_FIRST_ROWS,
    /* How many objects it finds there, for the column before this one. */
    CUDAGEN_LENGTHS,
    /* Where each array starts in `target`, and where the last one ends. */
    CUDAGEN_OFFSETS,
    /* The same for arrays within arrays, if all that one object leads to are equally long. */
    CUDAGEN_EVEN_OFFSETS
} cudagen_column_kind;

typedef struct cudagen_column_source {
    const char *name;
    cudagen_column_kind kind;
    unsigned access;
    size_t table, target;
    /* The field's bytes in a row. */
    size_t offset, size;
    /* For a pointer whose whole extent is an integer of 4 or 8 bytes in the row: those bytes, which
     * can be read without the walker. Otherwise both 0. */
    size_t count_offset, count_size;
    /* Where the view has the column's address: for offsets, at the start of a cudagen_level.
     */
    size_t in_view;
} cudagen_column_source;

/* Describes one @columns root. Its view struct starts with the copy's address. */
typedef struct cudagen_schema {
    size_t view_size;
    const cudagen_table *tables;
    size_t n_tables, n_object_tables;
    const cudagen_column_source *columns;
    size_t n_columns;
    /* How the file that holds this schema lays the roots out. */
    cudagen_layout *(*layout)(void);
} cudagen_schema;

cudagen_status cudagen_to_columns(const cudagen_schema *schema, void *view, const void *host,
                                  size_t count, const void *arguments,
                                  const cudagen_options *options);
cudagen_status cudagen_from_columns(const cudagen_schema *schema, void *host, const void *view,
                                    const cudagen_options *options);
cudagen_status cudagen_update_columns(const cudagen_schema *schema, const void *view,
                                      const void *host, const cudagen_options *options);
cudagen_status cudagen_pull_columns(const cudagen_schema *schema, void *host, const void *view,
                                    const cudagen_column *chosen, size_t count,
                                    const cudagen_options *options);
cudagen_status cudagen_push_columns(const cudagen_schema *schema, const void *view,
                                    const void *host, const cudagen_column *chosen, size_t count,
                                    const cudagen_options *options);

/* The linker may take a C++ schema from a third file, with neither the caller nor the descriptor.
 */
static inline int cudagen_accept_columns(cudagen_layout *own, const cudagen_schema *schema,
                                         const char *function)
{
    return cudagen_accept(own, function) && cudagen_accept(schema->layout(), function);
}

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* clang-format off */

/* A call on a copy in columns. `declared` and `passed` are all its parameters but the options. */
#define CUDAGEN_COLUMN_CALL(stem, T, schema, verb, declared, passed)                               \
    CUDAGEN_WITH_OPTIONS(stem##verb, (), declared, passed,                                         \
        if (!cudagen_accept_columns(CUDAGEN_OWN_LAYOUT(stem, T), &schema, #verb))                  \
            return CUDAGEN_ERROR_ARGUMENT;                                                         \
        return cudagen_##verb(&schema, CUDAGEN_ITEMS passed, cudagen_with);)

/* Defines the five calls of a type marked @columns. cudagen_calls.h explains the arguments. */
#define CUDAGEN_COLUMNS_OF(stem, T, head, base, declared, passed, bind, bound, schema)             \
    CUDAGEN_BEGIN CUDAGEN_LINKED(                                                                  \
    CUDAGEN_FUNCTION(head) stem##cudagen_send_columns(stem##columns *cudagen_copy,                 \
        const CUDAGEN_ITEMS T *cudagen_host, size_t cudagen_stride,                                \
        size_t cudagen_count CUDAGEN_ITEMS declared, const cudagen_options *cudagen_with)          \
    {                                                                                              \
        CUDAGEN_ITEMS bind                                                                         \
        if (!cudagen_accept_roots(CUDAGEN_OWN_LAYOUT(stem, T), "to_columns", cudagen_stride,       \
                                  cudagen_count, cudagen_copy, sizeof *cudagen_copy) ||            \
            !cudagen_accept_roots(schema.layout(), "to_columns", 0, 0, cudagen_copy,               \
                                  sizeof *cudagen_copy))                                           \
            return CUDAGEN_ERROR_ARGUMENT;                                                         \
        return cudagen_to_columns(&schema, cudagen_copy, cudagen_host, cudagen_count, bound,       \
                                  cudagen_with);                                                   \
    }                                                                                              \
    CUDAGEN_SENDING(stem##to_columns, stem##cudagen_send_columns, T, head, base,                   \
                    (stem##columns *cudagen_copy,), (cudagen_copy,), declared, passed)             \
    CUDAGEN_COLUMN_CALL(stem, T, schema, from_columns,                                             \
        (CUDAGEN_ITEMS T *cudagen_host, const stem##columns *cudagen_copy),                        \
        (cudagen_host, cudagen_copy))                                                              \
    CUDAGEN_COLUMN_CALL(stem, T, schema, update_columns,                                           \
        (const stem##columns *cudagen_copy, const CUDAGEN_ITEMS T *cudagen_host),                  \
        (cudagen_copy, cudagen_host))                                                              \
    CUDAGEN_COLUMN_CALL(stem, T, schema, pull_columns,                                             \
        (CUDAGEN_ITEMS T *cudagen_host, const stem##columns *cudagen_copy,                         \
         const cudagen_column *cudagen_chosen, size_t cudagen_count),                              \
        (cudagen_host, cudagen_copy, cudagen_chosen, cudagen_count))                               \
    CUDAGEN_COLUMN_CALL(stem, T, schema, push_columns,                                             \
        (const stem##columns *cudagen_copy, const CUDAGEN_ITEMS T *cudagen_host,                   \
         const cudagen_column *cudagen_chosen, size_t cudagen_count),                              \
        (cudagen_copy, cudagen_host, cudagen_chosen, cudagen_count))                               \
    ) CUDAGEN_END

/* clang-format on */

#endif
