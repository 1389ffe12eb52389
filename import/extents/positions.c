/* Finds the fields that lead to a place. */
#include "extents/observations.h"

const code_type *type_at_level(const code_field *field, int level)
{
    const code_type *type = field->type;
    while (type != NULL && level-- > 0)
        type = type->inner;
    return type;
}

typedef struct field_slots {
    slot levels[MAX_LEVELS];
} field_slots;

slot *slot_of(const code_field *field, int level)
{
    slot *found = &ENTRY(field_slots, field, "slots")->levels[level];
    found->field = field;
    found->level = level;
    found->target = type_at_level(field, level + 1);
    return found;
}

bool is_fresh(const term *place)
{
    const term *root = root_of(place);
    return root->kind == TERM_BLOCK || (root->kind == TERM_VARIABLE && !root->variable->is_global &&
                                        !root->variable->is_parameter);
}

typedef struct search {
    const run *in;
    state when;
    positions found;
} search;

static void add_positions(search *s, const term *place, int depth);

/* Adds the positions of whatever holds a pointer with this base. */
static void add_holders(search *s, const term *base, int depth)
{
    const alternatives cases = alternatives_of(s->when, base);
    EACH (one, cases) {
        const term *leaf = base_of(one.pointer);
        const terms holders = log_of(s->in, leaf)->holders;
        if (leaf->kind == TERM_LOAD || leaf->kind == TERM_ARRAY)
            add_positions(s, leaf->a, depth + 1);
        EACH (holder, holders)
            if (holder_at < MAX_CANDIDATES && (leaf->kind != TERM_LOAD || holder != leaf->a))
                add_positions(s, holder, depth + 1);
    }
}

/* Goes down a level from the positions from `first` on, to the element at `offset` bytes. */
static void descend(search *s, size_t first, const term *offset)
{
    size_t kept = first;
    for (size_t i = first; i < s->found.count; i++) {
        position_in_field at = s->found.items[i];
        const code_type *element = type_at_level(at.field, at.level + 1);
        if (element == NULL || at.level + 1 == MAX_LEVELS)
            continue;
        at.view.indices[at.level++] = exact_quotient(offset, element->size);
        s->found.items[kept++] = at;
    }
    s->found.count = kept;
}

static void add_positions(search *s, const term *place, int depth)
{
    const size_t first = s->found.count;
    if (first > MAX_CASES)
        return;
    if (place->kind == TERM_MEMBER) {
        ADD(s->found,
            {place->field, .view = {s->in, s->when, place->field->owner, .object = place->a}});
    } else if (place->kind == TERM_ELEMENT && depth < MAX_LEVELS / 2) {
        add_holders(s, place->a, depth);
        descend(s, first, place->b);
    }
}

positions positions_of(const run *in, state when, const term *place)
{
    search s = {in, when, {0}};
    add_positions(&s, place, 0);
    return s.found;
}

positions holders_of(const viewpoint *view)
{
    search s = {view->in, view->when, {0}};
    add_positions(&s, view->object, 0);
    const size_t first = s.found.count;
    if (view->object->kind != TERM_ELEMENT)
        add_holders(&s, pointer_at(view->object), 0);
    descend(&s, first, constant(0));
    return s.found;
}
