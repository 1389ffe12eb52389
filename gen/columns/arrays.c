/* What the view, its accessors and the schema must agree on: value types and array levels. */
#include "columns/view.h"

const type *type_of_values(const generator *g, const column_part *part)
{
    return part->access & ACCESS_WRITABLE ? part->shape->type
                                          : made_const(g->memory, part->shape->type);
}

array_levels levels_of(const generator *g, const column_part *array, const char *member)
{
    array_levels levels = {.element = array->inner};
    APPEND(g->memory, levels.members,
           levels.element->is_even ? FORMAT(g, "%s.levels[0]", member) : member);
    for (; levels.element->is_even; levels.element = levels.element->inner)
        ADD(g, levels.members, "%s.levels[%zu]", member, levels.members.count);
    return levels;
}
