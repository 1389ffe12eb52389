#include "message.h"

#include "block.h"
#include "pieces.h"
#include "signature.h"

/* Receivers often share a machine, and a few threads fault pages faster than any link fills them.
 */
enum { MOST_RECEIVING_THREADS = 4, POPULATED_BYTES = 2 << 20 };

/* What receivers need to know before the first piece. */
typedef struct envelope {
    message_image image;
    uint64_t seed;
} envelope;

static void send_image(message *self, const shared_block *block)
{
    piece_queue queue = {.ranks = &self->ranks};
    cudagen_send_message(&self->call, (device_queue *)&queue, block->address);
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

/* Returns whether the block has become a clone. */
static bool receive_image(message *self, const envelope *sent, const shared_block *block)
{
    cudagen_begin_message_phase(&self->call, "receive");
    const size_t threads = smaller(smaller(self->call.threads, MOST_RECEIVING_THREADS),
                                   block->bytes / POPULATED_BYTES);
    cudagen_run_together((unsigned)threads, receive_together,
                         &(reception){{.ranks = &self->ranks}, block, 0});
    return cudagen_adopt_message(&self->call, sent->image,
                                 (range){block->address, block->address + block->bytes},
                                 (cudagen_allocator){.release = cudagen_mpi_unmap});
}

/* Returns whether a receiver has kept the block. */
static bool pass_image(message *self, const envelope *sent, const shared_block *block)
{
    bool has_clone = false;
    if (is_sender(&self->ranks))
        send_image(self, block);
    else
        has_clone = receive_image(self, sent, block);

    const bool delivered = cudagen_mpi_agree(&self->ranks, 0, NULL);
    if (!has_clone)
        return false;
    if (delivered) {
        self->roots = block->address + sent->image.roots_offset;
        self->count = sent->image.count;
    } else {
        cudagen_disown_message(block->address + sent->image.roots_offset);
    }
    return delivered;
}

void cudagen_mpi_pass(message *self)
{
    party *const ranks = &self->ranks;
    if (!cudagen_mpi_agree_on_contents(ranks, self->contents))
        return;
    envelope sent = {{.count = self->count}, (uint64_t)(MPI_Wtime() * 1e9)};
    if (is_sender(ranks))
        cudagen_lay_out_message(&self->call, self->roots, self->contents->arguments, &sent.image);

    cudagen_begin_message_phase(&self->call, "agree");
    shared_block block = {0};
    const bool kept = cudagen_mpi_share(ranks, &sent, sizeof sent) &&
                      cudagen_mpi_map_block(ranks, &block, sent.image.bytes, sent.seed) &&
                      pass_image(self, &sent, &block);
    /* After a failure of MPI itself, pieces may still be on their way into the block. */
    if (block.mapped && !kept && !ranks->broken)
        cudagen_mpi_unmap(NULL, (void *)block.address, block.bytes, 0, NULL);
}
