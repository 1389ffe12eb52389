#include "image/remark.h"

#include "image/host_members.h"

mark_set *cudagen_mark_again(image_transfer *self)
{
    if (self->shape_unchanged)
        return self->record->last_marks;
    self->record->help.host_has_matched = false;
    begin_phase(self->link, "mark");
    const walk_request request = walk_of_host(self->record);
    mark_set *const marks = cudagen_mark(&self->link->call, &request);
    if (marks == NULL || cudagen_reserve_host_members(self))
        return marks;
    cudagen_free_mark_set(marks);
    return NULL;
}
