/* The visitor that marks only what lies inside the objects that it starts from, and follows no
 * pointer. */
#include "mark/objects.h"

#include "mark/grown_host.h"

static void follow_no_table(cudagen_walk *walk, const void *slots, size_t count,
                            const cudagen_type *element, const void *arguments)
{
    (void)walk, (void)slots, (void)count, (void)element, (void)arguments;
}

static void mark_members(walk_state *self, const reference *found)
{
    if (found->form != BY_POINTER)
        cudagen_mark_elements(self, found);
}

const visitor cudagen_member_visitor = {cudagen_check_follow,
                                        follow_no_table,
                                        cudagen_check_follow_until,
                                        cudagen_locate_on_grown_host,
                                        NULL,
                                        mark_members,
                                        NULL,
                                        cudagen_note_scratch};
