#include "arena.h"

#include <search.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SIZE = 64 * 1024 };

struct arena_block {
    struct arena_block *previous;
    alignas(max_align_t) char bytes[];
};

typedef struct dictionary_entry {
    uintptr_t scope;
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

static char *add_block(arena *memory, size_t size)
{
    struct arena_block *block = or_out_of_memory(calloc(1, sizeof *block + size));
    block->previous = memory->blocks;
    memory->blocks = block;
    return block->bytes;
}

void *arena_allocate(arena *memory, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size > BLOCK_SIZE / 4)
        return add_block(memory, size);
    if (size >= memory->left) {
        memory->next = add_block(memory, BLOCK_SIZE);
        memory->left = BLOCK_SIZE;
    }
    memory->next += size;
    memory->left -= size;
    return memory->next - size;
}

void *arena_copy(arena *memory, const void *value, size_t size)
{
    return memcpy(arena_allocate(memory, size), value, size);
}

void *arena_make_room(arena *memory, void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return arena_allocate(memory, item_size);
    if ((count & (count - 1)) != 0)
        return items;
    return memcpy(arena_allocate(memory, 2 * count * item_size), items, count * item_size);
}

static void keep_entry(void *unused)
{
    (void)unused;
}

void arena_release(arena *memory)
{
    tdestroy(memory->dictionary, keep_entry);
    while (memory->blocks != NULL) {
        struct arena_block *block = memory->blocks;
        memory->blocks = block->previous;
        free(block);
    }
    *memory = (arena){0};
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->scope != b->scope)
        return a->scope < b->scope ? -1 : 1;
    return strcmp(a->name, b->name);
}

void *dictionary_find(const arena *memory, const void *scope, const char *name)
{
    const entry key = {(uintptr_t)scope, name, NULL};
    entry *const *found = tfind(&key, &memory->dictionary, compare_entries);
    return found != NULL ? (*found)->value : NULL;
}

void *dictionary_add(arena *memory, const void *scope, const char *name, void *value)
{
    const entry *added = NEW(memory, entry, (uintptr_t)scope, name, value);
    entry *const *found = or_out_of_memory(tsearch(added, &memory->dictionary, compare_entries));
    return *found != added ? (*found)->value : NULL;
}
