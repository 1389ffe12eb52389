/*
 * What the runtime remembers about a copy with pointers. Such a copy is an image: the host's bytes
 * in the host's order, without the unused stretches, and with each pointer translated.
 */
#ifndef CUDAGEN_IMAGE_COPY_H
#define CUDAGEN_IMAGE_COPY_H

#include "base/list.h"
#include "device/transfer.h"
#include "digest/host.h"
#include "image/pack.h"
#include "mark/grown_host.h"

/* What a copy has if the runtime's kernel helps with it. See records.h. */
typedef struct kernel_help {
    /* Whether the block has room for the tables, and whether the kernel made the image. */
    bool has_room, has_digests;
    /* What all launches have in common. */
    kernel_job job;
    /* For each page and one more. */
    const size_t *record_offsets;
    /* The digests of the shape that was first sent. */
    uint64_t image_digest;
    host_digest host;
    /* Whether a digest walk is worth a try, and whether the host is known to have had that shape
     * when the last transfer ended. */
    bool host_may_match, host_has_matched;
} kernel_help;

typedef struct image_copy {
    roots start;
    kind_table kinds;
    /* The first marks fix the layout. The last are what the host reached when the last transfer
     * ended. The two may be one mark set. */
    mark_set *first_marks, *last_marks;
    /* Set by a send that failed: its pointers may have arrived, though no marks show them. */
    bool last_marks_are_in_doubt;
    layout placed;
    kernel_help help;
    /* The bytes of unions' @host members at the last transfer, or NULL. See host_members.h. */
    uint8_t *host_members;
    /* In order: host blocks that only pointers to no elements still lead to. See dropped.h. */
    range_list idly_held;
} image_copy;

/* One call's work on one image. `link` is its hold on the device. */
typedef struct image_transfer {
    transfer *link;
    image_copy *record;
    /* The caller's promise that the host's pointers, counts and tags are as they were. */
    bool shape_unchanged;
    /* For a return: the host's allocator and the callback. */
    const cudagen_options *options;
    /* For an update: a host that does not fit is no news, so the field need not be found. */
    bool expects_misfit;
} image_transfer;

/* NULL if memory runs out. The roots' arguments must last as long as the copy. */
image_copy *cudagen_new_image_copy(roots start);

/* NULL is fine. */
void cudagen_free_image_copy(image_copy *record);

/* Takes over `marks`, unless they are the last marks already. */
void cudagen_set_last_marks(image_copy *record, mark_set *marks);

/* Frees marks that the copy has not taken over. */
void cudagen_drop_marks(const image_copy *record, mark_set *marks);

static inline walk_request walk_of_host(image_copy *record)
{
    return (walk_request){has_grown(&record->placed.reserve) ? &cudagen_grown_host_visitor
                                                             : &cudagen_host_visitor,
                          record->start, .kinds = &record->kinds, .placed = &record->placed};
}

/* The layout's page `index`, as `marks` describe it, with its part of the image at `image`. */
page_at_hand cudagen_page_at_hand(const image_transfer *self, const mark_set *marks, size_t index,
                                  uint8_t *image);

#endif
