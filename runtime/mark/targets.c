#include "mark/targets.h"

#include "mark/objects.h"

typedef struct telling_visitor {
    /* First, so that a walk's visitor can be cast to this. */
    visitor base;
    target_listener *tell;
    void *job;
} telling_visitor;

static void tell_of(walk_state *self, range bytes, target_form form)
{
    const telling_visitor *const telling = (const telling_visitor *)self->visitor;
    cudagen_need_memory(self,
                        telling->tell(telling->job, (field_target){bytes, form, self->walk.field}));
}

static void tell_of_elements(walk_state *self, const reference *found)
{
    const uintptr_t begin = found->target.host;
    tell_of(self, (range){begin, begin + found->capacity * found->element->size},
            found->form == BY_POINTER ? TARGET_ELEMENTS : TARGET_MEMBER);
    cudagen_mark_elements(self, found);
}

static void tell_of_idle_pointer(walk_state *self, uintptr_t slot, size_t bytes, flag_set flags)
{
    if (flags & FLAG(IDLE)) {
        const layout *const placed = marker_of(&self->walk)->shared->request->placed;
        const uintptr_t pointer = load_pointer(slot + self->shift);
        const uintptr_t address = self->walk.image != 0
                                      ? pointer_for_host(placed, pointer)
                                      : cudagen_address_in_marks(placed, pointer, true);
        tell_of(self, (range){address, address}, TARGET_IDLE);
    }
    cudagen_mark_bytes(self, slot, bytes, flags);
}

bool cudagen_visit_targets(context *call, walk_request request, target_listener *tell, void *job)
{
    const telling_visitor telling = {
        watching_visitor(request.visitor, tell_of_elements, tell_of_idle_pointer), tell, job};
    request.visitor = &telling.base;
    cudagen_free_mark_set(cudagen_mark(call, &request));
    return !has_failed(&call->failure);
}
