#include "message.h"

#include "base/workers.h"
#include "block.h"
#include "image/place.h"
#include "image/sweep.h"
#include "pieces.h"
#include "signature.h"

/* Receivers often share a machine, and a few threads fault pages faster than any link fills them.
 */
enum { MOST_RECEIVING_THREADS = 4, POPULATED_BYTES = 2 << 20 };

/* What receivers need to know before the first piece. */
typedef struct envelope {
    size_t count, bytes, roots_offset;
    uint64_t seed;
} envelope;

static void begin_step(message *self, const char *name)
{
    cudagen_trace_phase(&self->call.timing, &cudagen_mpi_device, name);
}

static bool lay_out(message *self, envelope *sent)
{
    transfer *const call = &self->call;
    copy *const record = call->record = cudagen_new_copy(
        (roots){self->contents->layout->type, self->roots, self->count, self->contents->arguments});
    if (record == NULL)
        return cudagen_fail_for_memory(&call->call.failure);
    if (!cudagen_enter_device(call, &cudagen_mpi_device, 0) ||
        (call->ring = cudagen_borrow_ring(call->device, &call->scope)) == NULL)
        return false;

    begin_step(self, "mark");
    record->kinds.sends_results = record->placed.is_for_clone = true;
    const walk_request request = walk_of_host(record);
    record->last_marks = record->first_marks = cudagen_mark(&call->call, &request);
    if (record->last_marks == NULL)
        return false;
    /* As in any clone, @scratch pointers are NULL. */
    record->last_marks->n_scratch = 0;
    begin_step(self, "place");
    if (!cudagen_place(&call->call, &record->placed, record->last_marks))
        return false;
    *sent = (envelope){self->count, record->placed.image_size,
                       self->count > 0 ? offset_of_host(&record->placed, self->roots) : 0,
                       (uint64_t)(MPI_Wtime() * 1e9)};
    return true;
}

static void send_image(message *self, const shared_block *block)
{
    piece_queue queue = {.ranks = &self->ranks};
    begin_step(self, "send");
    cudagen_place_on_device(&self->call.record->placed, block->address);
    self->call.ring->queue = (device_queue *)&queue;
    cudagen_send_image(&self->call);
    self->call.ring->queue = NULL;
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

/* Returns the clone's record, which is registered, or NULL. */
static copy *receive_image(message *self, const envelope *sent, const shared_block *block)
{
    begin_step(self, "receive");
    const size_t threads = smaller(smaller(self->call.call.threads, MOST_RECEIVING_THREADS),
                                   block->bytes / POPULATED_BYTES);
    cudagen_run_together((unsigned)threads, receive_together,
                         &(reception){{.ranks = &self->ranks}, block, 0});
    self->call.timing.bytes = sent->bytes;

    const cudagen_type *const type = self->contents->layout->type;
    copy *const clone = cudagen_new_copy((roots){.type = type});
    if (clone != NULL) {
        const uintptr_t first = block->address + sent->roots_offset;
        clone->handle = (range){first, first + larger(sent->count * type->size, 1)};
        clone->block = block->address;
        clone->block_bytes = block->bytes;
        clone->size = sent->bytes;
        clone->allocator.release = cudagen_mpi_unmap;
        if (cudagen_register_copy(clone))
            return clone;
    }
    cudagen_discard_copy(clone);
    cudagen_fail_for_memory(self->ranks.failure);
    return NULL;
}

/* Returns whether a receiver has kept the block. */
static bool pass_image(message *self, const envelope *sent, const shared_block *block)
{
    copy *clone = NULL;
    if (is_sender(&self->ranks))
        send_image(self, block);
    else
        clone = receive_image(self, sent, block);

    const bool delivered = cudagen_mpi_agree(&self->ranks, 0, NULL);
    if (clone == NULL)
        return false;
    if (delivered) {
        self->roots = clone->handle.begin;
        self->count = sent->count;
    } else {
        cudagen_unregister_copy(clone);
        cudagen_discard_copy(clone);
    }
    return delivered;
}

void cudagen_mpi_pass(message *self)
{
    party *const ranks = &self->ranks;
    if (!cudagen_mpi_agree_on_contents(ranks, self->contents))
        return;
    envelope sent = {0};
    if (is_sender(ranks))
        lay_out(self, &sent);

    begin_step(self, "agree");
    shared_block block = {0};
    const bool kept = cudagen_mpi_share(ranks, &sent, sizeof sent) &&
                      cudagen_mpi_map_block(ranks, &block, sent.bytes, sent.seed) &&
                      pass_image(self, &sent, &block);
    /* After a failure of MPI itself, pieces may still be on their way into the block. */
    if (block.mapped && !kept && !ranks->broken)
        cudagen_mpi_unmap(NULL, (void *)block.address, block.bytes, 0, NULL);
    cudagen_discard_copy(self->call.record);
}
