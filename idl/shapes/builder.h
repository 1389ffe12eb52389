/* The state in which shapes.c and extents.c build one field's shape. */
#ifndef IDL_BUILDER_H
#define IDL_BUILDER_H

#include "base/bounds.h"
#include "shapes/shapes.h"

/* One field on its way to a shape. */
typedef struct builder {
    lowering *l;
    scope in; /* with all the field's indices */
    draft *member;
    const variable *index_at[MAX_DECLARATOR_PARTS];
    const expression *guard;
    size_t guard_level;
    expressions lowered; /* everything that might use an index */
} builder;

/* The scope of the extents at a level. An index is visible to what stands to its right. */
scope scope_at(const builder *b, size_t at);

/* Notes the indices and inputs that `e` uses, and returns it. */
const expression *note_uses(builder *b, const expression *e);

bool is_terminated(const builder *b, const ast_extent *extent);

/* These complete `array`, which already has its element. */
bool add_count(builder *b, const scope *in, const level *step, shape *array);
bool add_used(builder *b, const scope *in, const ast_attribute *used, shape *array);

/* containers.c */

/* The shape of a type that is deduced. `leaf` is that of innermost_held(t), if that is a struct. */
const shape *build_deduced(const builder *b, const type *t, const shape *leaf);

#endif
