/* The sender packs the image for two addresses. Its pointers are where the results differ. */
#include "relocation.h"

#include "pieces.h"

#include <stdlib.h>

/* Pointers into the two images differ in this one byte, so even unaligned ones are found. */
enum { DIFFERING_BYTE = 5 };
static const uintptr_t first_address = (uintptr_t)16 << 8 * DIFFERING_BYTE;
static const uintptr_t second_address = (uintptr_t)17 << 8 * DIFFERING_BYTE;

bool cudagen_mpi_reserve_image(failure *first, movable_image *image, const image_outline *outline,
                               size_t n_pointers)
{
    const size_t alignment = larger(outline->alignment, _Alignof(max_align_t));
    image->bytes = aligned_alloc(alignment, round_up(larger(outline->bytes, 1), alignment));
    image->pointers = malloc(larger(n_pointers, 1) * sizeof *image->pointers);
    image->n_pointers = n_pointers;
    return (image->bytes != NULL && image->pointers != NULL) ||
           cudagen_engine.fail(first, CUDAGEN_ERROR_NO_MEMORY,
                               "out of host memory: the message needs %zu bytes", outline->bytes);
}

static bool pack_for(const message_call *call, uintptr_t address, uint8_t *memory, size_t bytes)
{
    piece_queue queue = {.local_image = memset(memory, 0, bytes), .local_address = address};
    return cudagen_engine.send_image(call, (device_queue *)&queue, address);
}

/* Fails if the images differ in anything but pointers. */
static bool find_pointers(movable_image *image, const uint8_t *other, size_t bytes)
{
    const uint8_t *const own = image->bytes;
    for (size_t at = 0; at < bytes; at++) {
        while (at + sizeof(uintptr_t) < bytes &&
               memcmp(own + at, other + at, sizeof(uintptr_t)) == 0)
            at += sizeof(uintptr_t);
        while (at < bytes && own[at] == other[at])
            at++;
        if (at == bytes)
            break;
        const size_t slot = at - DIFFERING_BYTE;
        if (at < DIFFERING_BYTE || slot + sizeof(uintptr_t) > bytes ||
            load_pointer((uintptr_t)own + slot) - first_address > bytes ||
            image->n_pointers == bytes / sizeof(uintptr_t))
            return false;
        image->pointers[image->n_pointers++] = (uint32_t)slot;
    }
    return true;
}

bool cudagen_mpi_pack_movable(const message_call *call, movable_image *image,
                              const image_outline *outline)
{
    const size_t bytes = outline->bytes;
    uint8_t *const other = malloc(larger(bytes, 1));
    if (other == NULL)
        return cudagen_engine.fail_for_memory(call->failure);
    const bool is_packed =
        cudagen_mpi_reserve_image(call->failure, image, outline, bytes / sizeof(uintptr_t)) &&
        pack_for(call, first_address, image->bytes, bytes) &&
        pack_for(call, second_address, other, bytes);
    image->n_pointers = 0;
    const bool is_movable =
        is_packed && (find_pointers(image, other, bytes) ||
                      cudagen_engine.fail(call->failure, CUDAGEN_ERROR_HOST_CHANGED,
                                          "the data changed during the call"));
    free(other);
    return is_movable;
}

void cudagen_mpi_relocate(const movable_image *image)
{
    const uintptr_t block = (uintptr_t)image->bytes;
    for (size_t i = 0; i < image->n_pointers; i++) {
        const uintptr_t slot = block + image->pointers[i];
        store_pointer(slot, load_pointer(slot) - first_address + block);
    }
}
