#include "walk/host_memory.h"

#include "base/readable.h"
#include "base/sanitizer.h"
#include "marks/reserve.h"

/* A reserve address is no memory. The block that it stands for has known bounds. */
static bool needs_check(const walk_state *self, uintptr_t host)
{
    return self->walk.image == 0 && !is_reserve_address(host);
}

static bool is_possible_address(uintptr_t address)
{
#ifdef __aarch64__
    /* The top byte is a tag that the processor ignores. */
    address = address << 8 >> 8;
#endif
    return address >= 4096 && address < UINT64_C(1) << 56;
}

location cudagen_locate_on_host(walk_state *self, uintptr_t pointer, size_t bytes)
{
    (void)bytes;
    if (UNLIKELY(!is_possible_address(pointer)))
        cudagen_refuse(&self->walk, "%p cannot be a host address; is the pointer uninitialised?",
                       (void *)pointer);
    return (location){pointer, 0};
}

void cudagen_check_mapped(walk_state *self, uintptr_t host, size_t bytes)
{
    if (needs_check(self, host) && bytes > 0 && !cudagen_seems_readable(host, bytes))
        cudagen_refuse(&self->walk,
                       "the %zu bytes at %p are not all in this process's memory; is the count or "
                       "the pointer uninitialised? A pointer to device memory needs @raw",
                       bytes, (void *)host);
}

void cudagen_check_not_poisoned(walk_state *self, uintptr_t host, size_t bytes)
{
    const uintptr_t bad = needs_check(self, host) ? cudagen_first_poisoned(host, bytes) : 0;
    if (bad != 0)
        cudagen_refuse(&self->walk,
                       "AddressSanitizer reports that byte %zu of the %zu at %p is freed or "
                       "outside its block: %s",
                       (size_t)(bad - host), bytes, (void *)host,
                       bad == host ? "the pointer dangles" : "the extent is too long");
}

void cudagen_check_readable(walk_state *self, uintptr_t host, size_t bytes)
{
    if (!needs_check(self, host))
        return;
    const uintptr_t last = host + bytes - 1;
    if (!is_in_readable_region(self, host) || !is_in_readable_region(self, last))
        cudagen_check_mapped(self, cudagen_locate_on_host(self, host, bytes).host, bytes);
    cudagen_check_not_poisoned(self, host, bytes);
    remember_region(self, host);
    remember_region(self, last);
}

void cudagen_check_global(walk_state *self, uintptr_t host, size_t bytes)
{
    if ((!is_in_readable_region(self, host) && !cudagen_seems_readable(host, bytes)) ||
        cudagen_first_poisoned(host, bytes) != 0)
        cudagen_refuse(&self->walk, "its extent reads %p, which is outside a global's array",
                       (void *)host);
    remember_region(self, host);
}
