/* An obstack that is made on first use, and a hash table of names that is released with it. */
#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* The macros of obstack.h hand an int to memcpy. */
#pragma GCC diagnostic ignored "-Wsign-conversion"

/* A small file fits in the first chunk. A growing text is copied when it outgrows one. */
enum { FIRST_CHUNK_SIZE = 1 << 20, CHUNK_SIZE = 32 << 20 };

typedef struct dictionary_entry {
    uint64_t hash;
    const void *scope;
    const char *name;
    void *value;
} entry;

void *or_out_of_memory(void *allocated)
{
    if (allocated == NULL) {
        fputs("cudagen: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocated;
}

/* A large file spends much of its time on page faults, unless its chunks are huge pages. */
static void *allocate_chunk(size_t size)
{
    void *chunk = or_out_of_memory(valloc(size));
    if (size > FIRST_CHUNK_SIZE)
        madvise(chunk, size, MADV_HUGEPAGE);
    return chunk;
}

struct obstack *arena_storage(arena *memory)
{
    if (memory->storage.chunk == NULL) {
        obstack_specify_allocation(&memory->storage, FIRST_CHUNK_SIZE, sizeof(void *),
                                   allocate_chunk, free);
        obstack_chunk_size(&memory->storage) = CHUNK_SIZE;
    }
    return &memory->storage;
}

/* glibc's macros align an address by adding it to NULL, which clang's UBSan reports. */
#define ALIGNS_FROM_NULL __attribute__((no_sanitize("pointer-overflow")))

ALIGNS_FROM_NULL void *arena_allocate(arena *memory, size_t size)
{
    return memset(obstack_alloc(arena_storage(memory), (int)size), 0, size);
}

ALIGNS_FROM_NULL void *arena_copy(arena *memory, const void *value, size_t size)
{
    return obstack_copy(arena_storage(memory), value, (int)size);
}

void arena_add_text(arena *memory, const char *text, size_t length)
{
    obstack_grow(arena_storage(memory), text, (int)length);
}

size_t arena_text_length(arena *memory)
{
    return obstack_object_size(arena_storage(memory));
}

ALIGNS_FROM_NULL char *arena_finish_text(arena *memory)
{
    obstack_1grow(arena_storage(memory), '\0');
    return obstack_finish(&memory->storage);
}

void *arena_make_room(arena *memory, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return arena_allocate(memory, item_size);
    if ((count & (count - 1)) != 0)
        return items;
    return memcpy(arena_allocate(memory, 2 * count * item_size), items, count * item_size);
}

void arena_release(arena *memory)
{
    obstack_free(arena_storage(memory), NULL);
    free(memory->entries);
    *memory = (arena){0};
}

/* The dictionary is a hash table with linear probing, at most three quarters full. */

static entry key_of(const void *scope, const char *name)
{
    uint64_t hash = (uintptr_t)scope * 0x9E3779B97F4A7C15U;
    for (const char *at = name; *at != '\0'; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001B3U;
    return (entry){hash ^ hash >> 32, scope, name, NULL};
}

/* The key's entry, or the empty one where it would go. */
static entry *find_entry(const arena *memory, const entry *key)
{
    for (size_t i = key->hash;; i++) {
        entry *at = &memory->entries[i & (memory->entry_capacity - 1)];
        if (at->value == NULL ||
            (at->hash == key->hash && at->scope == key->scope && strcmp(at->name, key->name) == 0))
            return at;
    }
}

static void grow_dictionary(arena *memory)
{
    entry *old = memory->entries;
    const size_t old_capacity = memory->entry_capacity;
    memory->entry_capacity = MAX(2 * old_capacity, 1024);
    memory->entries = or_out_of_memory(calloc(memory->entry_capacity, sizeof *old));
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i].value != NULL)
            *find_entry(memory, &old[i]) = old[i];
    free(old);
}

void *dictionary_find(const arena *memory, const void *scope, const char *name)
{
    const entry key = key_of(scope, name);
    return memory->n_entries > 0 ? find_entry(memory, &key)->value : NULL;
}

void *dictionary_add(arena *memory, const void *scope, const char *name, void *value)
{
    if (4 * memory->n_entries >= 3 * memory->entry_capacity)
        grow_dictionary(memory);
    const entry key = key_of(scope, name);
    entry *found = find_entry(memory, &key);
    if (found->value != NULL)
        return found->value;
    *found = key;
    found->value = value;
    memory->n_entries++;
    return NULL;
}
