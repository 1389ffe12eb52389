#include "memory.h"

#include <err.h>
#include <sanitizer/asan_interface.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { STACK_ARENA, STATIC_ARENA, BORDER_ARENA, HEAP_ARENA };
enum { PAGE = 4096, MOST_REGIONS_WITH_PAGES = 64, ROUND_ADDRESS = 4 << 20 };

static unsigned char *static_storage(void)
{
    static _Alignas(LARGEST_ALIGNMENT) unsigned char arenas[MOST_CALLERS][ARENA_SIZE];
    static atomic_size_t n_taken;
    static _Thread_local unsigned char *own;
    if (own == NULL)
        own = arenas[n_taken++];
    return own;
}

/* The oracle takes separate blocks to be apart, but this sanitizer's allocator lets them touch. */
#ifdef __SANITIZE_THREAD__
enum { BLOCK_GAP = 32 };
#else
enum { BLOCK_GAP = 0 };
#endif

static unsigned char *aligned_block(size_t size)
{
    void *block = NULL;
    if (posix_memalign(&block, LARGEST_ALIGNMENT, size) != 0)
        errx(EXIT_FAILURE, "the test itself has no memory");
    return block;
}

static void open_heap_arena(memory *host)
{
    unsigned char *const block = aligned_block(ARENA_SIZE + BLOCK_GAP);
    host->arenas[HEAP_ARENA] = APPEND(host->regions, (region){block, .allocation = block});
}

static unsigned char *map_pages(size_t size, int protection)
{
    unsigned char *const pages = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        err(EXIT_FAILURE, "mmap");
    return pages;
}

/* Starts just before a very round address, so that objects and pointers lie across it. */
static void open_border_arena(memory *host)
{
    const size_t mapped = ROUND_ADDRESS + 2 * ARENA_SIZE;
    unsigned char *const pages = map_pages(mapped, PROT_READ | PROT_WRITE);
    const uintptr_t border = round_up((uintptr_t)pages + ARENA_SIZE, ROUND_ADDRESS);
    unsigned char *const bytes = (unsigned char *)(border - below(one_in(2) ? 64 : 400));
    host->arenas[BORDER_ARENA] =
        APPEND(host->regions, (region){bytes, .allocation = pages, .mapped = mapped});
}

void open_memory(memory *host, unsigned char *stack)
{
    *host = (memory){.n_cells = 0};
    host->arenas[STACK_ARENA] = APPEND(host->regions, (region){.size = 0});
    host->regions.items[host->arenas[STACK_ARENA]].bytes = stack;
    host->arenas[STATIC_ARENA] = APPEND(host->regions, (region){.bytes = static_storage()});
    open_border_arena(host);
    open_heap_arena(host);
}

/* NULL if the arena is full. */
static unsigned char *from_arena(region *arena, size_t size, size_t alignment)
{
    const uintptr_t base = (uintptr_t)arena->bytes;
    const size_t start =
        round_up(base + arena->size + (one_in(2) ? 0 : below(40)), alignment) - base;
    /* The last byte stays free, so that the next variable is never adjacent. */
    if (start + size >= ARENA_SIZE)
        return NULL;
    random_bytes(arena->bytes + arena->size, start - arena->size);
    arena->size = start + size;
    return arena->bytes + start;
}

static void protect(unsigned char *pages, size_t size, int protection)
{
    if (mprotect(pages, size, protection) != 0)
        err(EXIT_FAILURE, "mprotect");
}

static unsigned char *between_guard_pages(memory *host, size_t size, size_t alignment)
{
    const size_t usable = round_up(size, PAGE), mapped = usable + 2 * PAGE;
    unsigned char *const pages = map_pages(mapped, PROT_NONE);
    protect(pages + PAGE, usable, PROT_READ | PROT_WRITE);
    unsigned char *const bytes =
        pages + PAGE + (one_in(3) ? 0 : usable - round_up(size, alignment));
    APPEND(host->regions, (region){bytes, size, 0, pages, mapped, one_in(2)});
    return bytes;
}

static unsigned char *from_malloc(memory *host, size_t size, size_t alignment)
{
    const bool is_ordinary = alignment <= _Alignof(max_align_t);
    const size_t skew = one_in(4) ? alignment * below(4) : 0;
    unsigned char *const block =
        is_ordinary ? zeroed(1, skew + size + BLOCK_GAP) : aligned_block(skew + size + BLOCK_GAP);
    APPEND(host->regions, (region){block + skew, size, .allocation = block});
    return block + skew;
}

unsigned char *allocate(memory *host, size_t size, size_t alignment)
{
    if (one_in(12) && host->regions.count < MOST_REGIONS_WITH_PAGES)
        return between_guard_pages(host, size, alignment);
    if (one_in(2) || size > ARENA_SIZE / 2)
        return from_malloc(host, size, alignment);
    const size_t arena = ANY_OF(host->arenas);
    unsigned char *bytes = from_arena(&host->regions.items[arena], size, alignment);
    while (bytes == NULL) {
        bytes = from_arena(&host->regions.items[host->arenas[HEAP_ARENA]], size, alignment);
        if (bytes == NULL)
            open_heap_arena(host);
    }
    return bytes;
}

void add_spare_region(memory *host, size_t size)
{
    unsigned char *const block = memset(aligned_block(size), 0, size);
    APPEND(host->regions, (region){block, size, .allocation = block});
}

static int compare_addresses(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)(*(const region *const *)left)->bytes;
    const uintptr_t b = (uintptr_t)(*(const region *const *)right)->bytes;
    return (a > b) - (a < b);
}

void seal_memory(memory *host)
{
    host->by_address = zeroed(host->regions.count, sizeof *host->by_address);
    EACH (region, part, host->regions) {
        host->by_address[part - host->regions.items] = part;
        /* An unused cell keeps neighbouring regions apart. */
        part->cell = host->n_cells + 1;
        host->n_cells = part->cell + part->size;
    }
    host->n_cells++;
    qsort(host->by_address, host->regions.count, sizeof *host->by_address, compare_addresses);
}

void close_memory(memory *host)
{
    EACH (region, part, host->regions) {
        if (part->mapped != 0)
            munmap(part->allocation, part->mapped);
        else
            free(part->allocation);
    }
    free(host->regions.items);
    free(host->by_address);
}

size_t cell_of(const memory *host, uintptr_t address, size_t size)
{
    /* The answer is most often in the same region as the one before. */
    static _Thread_local size_t last;
    if (last >= host->regions.count ||
        address - (uintptr_t)host->by_address[last]->bytes >= host->by_address[last]->size)
        FIND_LAST(last, host->regions.count, (uintptr_t)host->by_address[last]->bytes <= address);
    const region *const part = host->by_address[last];
    const size_t offset = address - (uintptr_t)part->bytes;
    return offset <= part->size && size <= part->size - offset ? part->cell + offset : NO_CELL;
}

uintptr_t address_of_cell(const memory *host, size_t cell)
{
    size_t last;
    FIND_LAST(last, host->regions.count, host->regions.items[last].cell <= cell);
    return (uintptr_t)host->regions.items[last].bytes + (cell - host->regions.items[last].cell);
}

void read_plane(const memory *host, unsigned char *plane)
{
    EACH (const region, part, host->regions)
        memcpy(plane + part->cell, part->bytes, part->size);
}

void write_plane(const memory *host, const unsigned char *plane)
{
    EACH (const region, part, host->regions)
        memcpy(part->bytes, plane + part->cell, part->size);
}

void restrict_access(const memory *host, const unsigned char *allowed)
{
    EACH (const region, part, host->regions) {
        const unsigned char *const own = allowed + part->cell;
        if (part->is_read_only && memchr(own, WRITE_ACCESS, part->size) == NULL)
            protect(part->allocation + PAGE, part->mapped - 2 * PAGE, PROT_READ);
        for (size_t start = 0, end; start < part->size; start = end + 1) {
            for (end = start; end < part->size && own[end] == NO_ACCESS; end++) {
            }
            if (end > start)
                ASAN_POISON_MEMORY_REGION(part->bytes + start, end - start);
        }
    }
}

void restore_access(const memory *host)
{
    EACH (const region, part, host->regions) {
        if (part->is_read_only)
            protect(part->allocation + PAGE, part->mapped - 2 * PAGE, PROT_READ | PROT_WRITE);
        ASAN_UNPOISON_MEMORY_REGION(part->bytes, part->size);
    }
}
