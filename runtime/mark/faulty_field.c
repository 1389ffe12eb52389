#include "mark/faulty_field.h"

#include "mark/objects.h"

typedef struct searching_visitor {
    /* First, so that a walk's visitor can be cast to this struct. */
    visitor base;
    field_search search;
} searching_visitor;

static const field_search *search_of(const walk_state *self)
{
    return &((const searching_visitor *)self->visitor)->search;
}

static void complain(failure *first, const char *field, const field_search *search)
{
    if (is_reserve_address(search->address))
        cudagen_fail(first, search->status, "%s %s (at byte %zu of the reserve)", field,
                     search->complaint, (size_t)(search->address - RESERVE_ADDRESS));
    else
        cudagen_fail(first, search->status, "%s %s (at host address %p)", field, search->complaint,
                     (void *)search->address);
}

static void stop_if_found(walk_state *self, flag_set flags)
{
    const field_search *const search = search_of(self);
    if (!(flags & 1u << search->which))
        return;
    complain(self->failure, self->walk.field, search);
    longjmp(self->escape, 1);
}

static void search_elements(walk_state *self, const reference *found)
{
    const size_t offset = search_of(self)->address - found->target.host;
    if (offset < found->capacity * found->element->size)
        stop_if_found(self, cudagen_flags_in_reference(marker_of(&self->walk), found, offset));
    cudagen_mark_elements(self, found);
}

static void search_bytes(walk_state *self, uintptr_t host, size_t bytes, flag_set flags)
{
    if (search_of(self)->address - host < bytes)
        stop_if_found(self, flags);
    cudagen_mark_bytes(self, host, bytes, flags);
}

bool cudagen_locate_field(context *call, walk_request request, field_search search)
{
    const searching_visitor searching = {
        watching_visitor(request.visitor, search_elements, search_bytes), search};
    /* One thread, so that the same field is named each time. */
    context quiet = {.threads = 1, .instructions = call->instructions};
    request.visitor = &searching.base;
    cudagen_free_mark_set(cudagen_mark(&quiet, &request));
    if (quiet.failure.status != search.status)
        quiet.failure.status = CUDAGEN_OK;
    complain(&quiet.failure, "a field", &search);
    call->failure.status = CUDAGEN_OK;
    return cudagen_fail(&call->failure, quiet.failure.status, "%s", quiet.failure.message);
}
