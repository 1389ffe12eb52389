#include "pieces.h"

static struct piece *piece_at(piece_queue *queue, size_t index)
{
    return &queue->pieces[index % MOST_PIECES_UNDER_WAY];
}

static bool wait_for_pieces(piece_queue *queue, size_t count)
{
    for (; !queue->ranks->broken && queue->completed < count; queue->completed++)
        cudagen_mpi_check(queue->ranks, MPI_Waitall(2, piece_at(queue, queue->completed)->requests,
                                                    queue->unread));
    return !queue->ranks->broken;
}

static bool post_broadcast(party *ranks, uintptr_t address, size_t bytes, MPI_Request *request)
{
    return cudagen_mpi_start_sharing(ranks, (void *)address, (int)bytes, request);
}

/* Starts the next piece with its target, which receivers do not know yet. NULL on failure. */
static struct piece *post_target(piece_queue *queue, range target)
{
    if (!wait_for_pieces(queue,
                         larger(queue->posted + 1, MOST_PIECES_UNDER_WAY) - MOST_PIECES_UNDER_WAY))
        return NULL;
    struct piece *const next = piece_at(queue, queue->posted++);
    *next = (struct piece){target, {MPI_REQUEST_NULL, MPI_REQUEST_NULL}};
    return post_broadcast(queue->ranks, (uintptr_t)&next->target, sizeof target, &next->requests[0])
               ? next
               : NULL;
}

void cudagen_mpi_end_pieces(piece_queue *queue)
{
    if (post_target(queue, (range){0, 0}) != NULL)
        wait_for_pieces(queue, queue->posted);
}

void cudagen_mpi_receive_pieces(piece_queue *queue)
{
    struct piece *next;
    while ((next = post_target(queue, (range){0, 0})) != NULL &&
           cudagen_mpi_check(queue->ranks, MPI_Wait(&next->requests[0], MPI_STATUS_IGNORE)) &&
           next->target.end != 0 &&
           post_broadcast(queue->ranks, next->target.begin, next->target.end - next->target.begin,
                          &next->requests[1]))
        continue;
    wait_for_pieces(queue, queue->posted);
}

static bool upload_piece(device_scope *scope, device_queue *handle, uintptr_t to, const void *from,
                         size_t bytes)
{
    (void)scope;
    piece_queue *const queue = (piece_queue *)handle;
    if (queue->local_image != NULL) {
        memcpy(queue->local_image + (to - queue->local_address), from, bytes);
        return true;
    }
    struct piece *const next = post_target(queue, (range){to, to + bytes});
    return next != NULL && post_broadcast(queue->ranks, (uintptr_t)from, bytes, &next->requests[1]);
}

static bool skip_zeros(device_scope *scope, device_queue *queue, uintptr_t to, size_t bytes)
{
    (void)scope;
    (void)queue;
    (void)to;
    (void)bytes;
    return true;
}

static bool record_pieces(device_scope *scope, device_queue *handle, size_t buffer)
{
    (void)scope;
    piece_queue *const queue = (piece_queue *)handle;
    queue->events[buffer] = queue->posted;
    return true;
}

static bool query_pieces(device_scope *scope, device_queue *handle, size_t buffer, bool *done)
{
    (void)scope;
    piece_queue *const queue = (piece_queue *)handle;
    for (int arrived = 1; arrived && queue->completed < queue->events[buffer];) {
        if (!cudagen_mpi_check(queue->ranks,
                               MPI_Testall(2, piece_at(queue, queue->completed)->requests, &arrived,
                                           queue->unread)))
            return false;
        queue->completed += arrived != 0;
    }
    *done = queue->completed >= queue->events[buffer];
    return true;
}

static bool drain_pieces(device_scope *scope, device_queue *handle)
{
    (void)scope;
    piece_queue *const queue = (piece_queue *)handle;
    return queue->local_image != NULL || wait_for_pieces(queue, queue->posted);
}

static bool enter_party(device_scope *scope)
{
    (void)scope;
    return true;
}

static void leave_party(device_scope *scope)
{
    (void)scope;
}

static void leave_unpinned(void *memory, size_t bytes)
{
    (void)memory;
    (void)bytes;
}

static void unpin_nothing(void *memory)
{
    (void)memory;
}

static bool open_no_queue(device_scope *scope, device_queue **queue)
{
    (void)scope;
    *queue = NULL;
    return true;
}

static void mark_no_phase(const char *name)
{
    (void)name;
}

const device_table cudagen_mpi_device = {
    .enter = enter_party,
    .leave = leave_party,
    .pin = leave_unpinned,
    .unpin = unpin_nothing,
    .open_queue = open_no_queue,
    .upload = upload_piece,
    .zero = skip_zeros,
    .record = record_pieces,
    .query = query_pieces,
    .drain = drain_pieces,
    .mark_phase = mark_no_phase,
};
