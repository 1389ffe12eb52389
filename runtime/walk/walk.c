/* Starts a walk, and ends it early. Walkers hold nothing that needs cleaning up, so it leaves them
 * by longjmp. */
#include "walk/walk.h"

#include "base/sanitizer.h"

#include <stdarg.h>
#include <stdio.h>

void cudagen_start_walk(walk_state *self, const visitor *told, failure *first, kind_table *kinds,
                        interval_set *intervals)
{
    self->visitor = told;
    self->failure = first;
    self->kinds = kinds;
    self->intervals = intervals;
    self->is_sanitized = cudagen_has_address_sanitizer();
}

void cudagen_refuse(cudagen_walk *walk, const char *format, ...)
{
    char reason[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const bool on_device = walk->image != 0;
    cudagen_fail(state_of(walk)->failure,
                 on_device ? CUDAGEN_ERROR_DEVICE_DATA : CUDAGEN_ERROR_HOST_DATA, "%s%s: %s",
                 walk->field, on_device ? ", on the device" : "", reason);
    longjmp(state_of(walk)->escape, 1);
}

void cudagen_refuse_overrun(walk_state *self, uintptr_t pointer, size_t bytes)
{
    if (self->walk.image == 0) {
        cudagen_fail(self->failure, CUDAGEN_ERROR_HOST_CHANGED,
                     "%s now reaches %zu bytes at %p, past the end of a block that a kernel "
                     "allocated; " RESEND_ADVICE,
                     self->walk.field, bytes, (void *)pointer);
        longjmp(self->escape, 1);
    }
    cudagen_refuse(&self->walk, "the %zu bytes at %p run past the end of what was copied there",
                   bytes, (void *)pointer);
}

void cudagen_abandon_for_memory(walk_state *self)
{
    cudagen_fail_for_memory(self->failure);
    longjmp(self->escape, 1);
}
