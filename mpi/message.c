/*
 * A message travels in one of two ways. A large one is packed for an address that is free on every
 * receiver, and arrives in place. That costs a mapping, of which a process may have only about
 * 65,000. So a small one arrives in memory from malloc, where the receiver relocates it.
 */
#include "message.h"

#include "block.h"
#include "pieces.h"
#include "relocation.h"
#include "signature.h"

#include <stdlib.h>

enum {
    LEAST_MAPPED_BYTES = 1 << 20,
    /* Receivers often share a machine, and a few threads fault pages faster than a link fills them.
     */
    MOST_RECEIVING_THREADS = 4,
    POPULATED_BYTES = 2 << 20
};

/* What receivers need to know before the image. */
typedef struct envelope {
    image_outline outline;
    size_t count;
    /* For a small message, and for a large one. */
    size_t n_pointers;
    uint64_t seed;
} envelope;

static bool is_small(const envelope *sent)
{
    return sent->outline.bytes < LEAST_MAPPED_BYTES;
}

/* Ends a receiver's part: it keeps the clone whose first root is `first`, or frees it. */
static void keep_clone(message *self, const envelope *sent, uintptr_t first, bool is_delivered)
{
    if (is_delivered) {
        self->roots = first;
        self->count = sent->count;
    } else {
        cudagen_free((void *)first);
    }
}

static void pass_small(message *self, const envelope *sent, movable_image *image)
{
    party *const ranks = &self->ranks;
    uintptr_t first = 0;
    cudagen_engine.begin_phase(&self->call, is_sender(ranks) ? "send" : "receive");
    if (!is_sender(ranks) &&
        cudagen_mpi_reserve_image(ranks->failure, image, &sent->outline, sent->n_pointers))
        first = cudagen_engine.adopt_clone(&self->call,
                                           &(received_clone){.block = (uintptr_t)image->bytes,
                                                             .outline = sent->outline,
                                                             .count = sent->count});
    const bool is_delivered = cudagen_mpi_agree(ranks, 0, NULL) &&
                              cudagen_mpi_share(ranks, image->bytes, (int)sent->outline.bytes) &&
                              cudagen_mpi_share(ranks, image->pointers,
                                                (int)(sent->n_pointers * sizeof *image->pointers));
    if (first == 0)
        return;
    if (is_delivered)
        cudagen_mpi_relocate(image);
    image->bytes = NULL;
    keep_clone(self, sent, first, is_delivered);
}

static void send_pieces(message *self, const shared_block *block)
{
    piece_queue queue = {.ranks = &self->ranks};
    cudagen_engine.begin_phase(&self->call, "send");
    cudagen_engine.send_image(&self->call, (device_queue *)&queue, block->address);
    cudagen_mpi_end_pieces(&queue);
}

typedef struct reception {
    piece_queue queue;
    const shared_block *block;
    atomic_size_t populated;
} reception;

/* The calling thread talks to MPI, and the others take its page faults ahead of it. */
static void receive_together(void *job, unsigned worker)
{
    reception *const state = job;
    if (worker == 0) {
        cudagen_mpi_receive_pieces(&state->queue);
        state->populated = state->block->bytes;
    }
    for (size_t offset;
         (offset = atomic_fetch_add(&state->populated, POPULATED_BYTES)) < state->block->bytes;)
        cudagen_mpi_populate(state->block, offset, POPULATED_BYTES);
}

/* Returns the clone's first root, or 0. */
static uintptr_t receive_pieces(message *self, const envelope *sent, const shared_block *block)
{
    cudagen_engine.begin_phase(&self->call, "receive");
    const size_t threads = smaller(smaller(self->call.threads, MOST_RECEIVING_THREADS),
                                   block->bytes / POPULATED_BYTES);
    cudagen_engine.run_together((unsigned)threads, receive_together,
                                &(reception){{.ranks = &self->ranks}, block, 0});
    if (self->ranks.broken)
        return 0;
    return cudagen_engine.adopt_clone(&self->call, &(received_clone){block->address, block->bytes,
                                                                     cudagen_mpi_unmap,
                                                                     sent->outline, sent->count});
}

static void pass_large(message *self, const envelope *sent)
{
    party *const ranks = &self->ranks;
    shared_block block;
    uintptr_t first = 0;
    bool is_delivered = cudagen_mpi_map_block(ranks, &block, sent->outline.bytes, sent->seed);
    if (is_delivered) {
        if (is_sender(ranks))
            send_pieces(self, &block);
        else
            first = receive_pieces(self, sent, &block);
        is_delivered = cudagen_mpi_agree(ranks, 0, NULL);
    }
    if (first != 0)
        keep_clone(self, sent, first, is_delivered);
    /* After a failure of MPI itself, pieces may still be on their way into the block. */
    else if (block.mapped && !ranks->broken)
        cudagen_mpi_unmap(NULL, (void *)block.address, block.bytes, 0, NULL);
}

/* If this fails, the envelope says "small", and the failure comes out in the next agreement. */
static envelope prepare(message *self, movable_image *image)
{
    envelope sent = {.count = self->count, .seed = (uint64_t)(MPI_Wtime() * 1e9)};
    if (cudagen_engine.lay_out(&self->call, self->roots, self->stride, self->count,
                               &sent.outline) &&
        is_small(&sent)) {
        cudagen_engine.begin_phase(&self->call, "pack");
        cudagen_mpi_pack_movable(&self->call, image, &sent.outline);
        sent.n_pointers = image->n_pointers;
    }
    return sent;
}

void cudagen_mpi_pass(message *self)
{
    party *const ranks = &self->ranks;
    if (!cudagen_mpi_agree_on_contents(ranks, &self->call))
        return;
    movable_image image = {0};
    envelope sent = is_sender(ranks) ? prepare(self, &image) : (envelope){0};

    cudagen_engine.begin_phase(&self->call, "agree");
    if (cudagen_mpi_share(ranks, &sent, sizeof sent)) {
        if (is_small(&sent))
            pass_small(self, &sent, &image);
        else
            pass_large(self, &sent);
    }
    free(image.bytes);
    free(image.pointers);
}
