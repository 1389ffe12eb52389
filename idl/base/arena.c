#include "base/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* A small file fits in the first block. A large one spends most of its time on page faults unless
 * the later blocks are huge pages. */
enum { FIRST_BLOCK_SIZE = 1 << 20, BLOCK_SIZE = 32 << 20, ALIGNMENT = 8 };

struct arena_block {
    struct arena_block *previous;
    size_t size;
};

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

void arena_add_block(arena *memory, size_t size)
{
    size = MAX(roundup(2 * (memory->text_length + size), (size_t)ALIGNMENT),
               memory->blocks ? BLOCK_SIZE : FIRST_BLOCK_SIZE);
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct arena_block *block = or_out_of_memory(pages != MAP_FAILED ? pages : NULL);
    if (memory->blocks != NULL)
        madvise(pages, size, MADV_HUGEPAGE);
    *block = (struct arena_block){memory->blocks, size};
    if (memory->text_length > 0)
        memcpy(block + 1, memory->next, memory->text_length);
    memory->blocks = block;
    memory->next = (char *)(block + 1);
    memory->left = size - sizeof *block;
}

static char *take(arena *memory, size_t size)
{
    if (size >= memory->left)
        arena_add_block(memory, size);
    memory->next += size;
    memory->left -= size;
    return memory->next - size;
}

void *arena_allocate(arena *memory, size_t size)
{
    if (memory->blocks != NULL) {
        /* Blocks end on an aligned address, so there is always room for this. */
        const size_t padding = -(uintptr_t)memory->next % ALIGNMENT;
        memory->left -= padding;
        memory->next += padding;
    }
    return take(memory, size);
}

void *arena_copy(arena *memory, const void *value, size_t size)
{
    return memcpy(arena_allocate(memory, size), value, size);
}

char *arena_finish_text(arena *memory)
{
    char *text = take(memory, memory->text_length + 1);
    memory->text_length = 0;
    return text;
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
    while (memory->blocks != NULL) {
        struct arena_block *block = memory->blocks;
        memory->blocks = block->previous;
        munmap(block, block->size);
    }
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
