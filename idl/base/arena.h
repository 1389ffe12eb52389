/* Memory that is released all at once, with the lists and the dictionary that live in it. */
#ifndef IDL_ARENA_H
#define IDL_ARENA_H

#include <obstack.h>
#include <stddef.h>
#include <string.h>

/* Starts zeroed. */
typedef struct arena {
    struct obstack storage;
    struct dictionary_entry *entries;
    size_t n_entries, entry_capacity;
} arena;

/* Returns `allocated`. If that is NULL, the program says why and exits. */
void *or_out_of_memory(void *allocated) __attribute__((returns_nonnull));

/* Zeroed memory. */
void *arena_allocate(arena *memory, size_t size) __attribute__((returns_nonnull));
void *arena_copy(arena *memory, const void *value, size_t size) __attribute__((returns_nonnull));
void arena_release(arena *memory);

/* For the C library's functions on obstacks. */
struct obstack *arena_storage(arena *memory);

/* A text grows in place until it is finished. Nothing else may be allocated meanwhile. */
void arena_add_text(arena *memory, const char *text, size_t length);
size_t arena_text_length(arena *memory);
char *arena_finish_text(arena *memory) __attribute__((returns_nonnull));

/* NEW(memory, point, .x = 1) */
#define NEW(memory, T, ...) ((T *)arena_copy(memory, &(T){__VA_ARGS__}, sizeof(T)))

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* A list starts zeroed. Its capacity is its count, rounded up to a power of two. */
#define LIST(T)                                                                                    \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count;                                                                              \
    }

#define APPEND(memory, list, ...)                                                                  \
    do {                                                                                           \
        __typeof__(*(list).items) appended = __VA_ARGS__;                                          \
        (list).items = arena_make_room(memory, (list).items, (list).count, sizeof appended);       \
        (list).items[(list).count++] = appended;                                                   \
    } while (0)

#define LAST(list) ((list).items[(list).count - 1])

void *arena_make_room(arena *memory, void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));

/* The dictionary maps a name within a scope, which is any address, to a value that is not NULL. */
void *dictionary_find(const arena *memory, const void *scope, const char *name);

/* Returns the value that the name already had, which stays, or NULL if it is new. */
void *dictionary_add(arena *memory, const void *scope, const char *name, void *value);

#endif
