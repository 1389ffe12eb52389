/* Where each attribute may stand, and the rules that keep host pointers out of unions. */
#include "shapes/shapes.h"

#include "model/spelling.h"

bool leads_to_pointers(const shape *s)
{
    if (s->kind == SHAPE_RECORD)
        return symbol_of(s->record->declaration)->holds_pointers;
    if (s->kind == SHAPE_ARRAY || s->kind == SHAPE_CHOICE)
        return leads_to_pointers(s->inner);
    return s->kind == SHAPE_POINTER || s->kind == SHAPE_SCRATCH || s->kind == SHAPE_FUNCTION ||
           s->kind == SHAPE_DEDUCED;
}

static bool refuse(const lowering *l, span place, const char *message, const char *advice)
{
    report(l->log, place, "%s", message);
    advise(l->log, "%s", advice);
    return false;
}

static bool check_function_pointer(const lowering *l, const draft *member)
{
    const field *f = &member->field;
    const ast_attribute *listed = member->given.functions;
    const bool has_function = function_pointer_in(f->type) != NULL;
    if (listed != NULL && !has_function)
        return refuse(l, listed->place, "@functions is for a function pointer, and this is not one",
                      "remove it, or write the field as in 'float (*name)(float)'");
    for (size_t i = 0; listed != NULL && i < member->levels.count; i++)
        if (member->levels.items[i].n_extents > 0 &&
            member->levels.items[i].kind == LEVEL_POINTER &&
            function_pointer_in(member->levels.items[i].type) == member->levels.items[i].type)
            return refuse(l, member->levels.items[i].extents->place,
                          "a function pointer leads to one function",
                          "add a star for a table of them");
    if (!has_function || listed != NULL || f->treatment == TREAT_HOST || f->treatment == TREAT_RAW)
        return true;
    report(l->log, f->place, "'%s' points at a host function, which the device cannot call",
           f->name);
    advise(l->log, "list what it may point at with @functions(...), or mark it @host, or @raw if "
                   "it holds a device function's address");
    correct(l->log, span_after(member->syntax->place), " @host");
    return false;
}

static bool check_scratch(const lowering *l, const draft *member)
{
    const span place = member->given.scratch->place;
    const levels steps = member->levels;
    if (steps.count > 0 && steps.items[0].kind == LEVEL_INLINE && !steps.items[0].is_in_base &&
        has_pointer(member->field.type)) {
        report(l->log, place, "@scratch is for one pointer, and in C this is '%s'",
               spell_declaration(l->program, member->field.type, member->field.name));
        advise(l->log, "add a colon to describe what one pointer points at");
        correct(l->log, span_before(steps.items[0].extents->value->place), ":");
        return false;
    }
    if (steps.count == 0 || steps.items[0].kind != LEVEL_POINTER)
        return refuse(l, place, "@scratch is for one pointer",
                      "use @out for a value that starts as zero on the device");
    if (has_pointer(steps.items[0].type->inner))
        return refuse(l, place, "@scratch memory cannot hold pointers",
                      "use one star, and several extents for a row-major block");
    return true;
}

/* An extent under @raw would look like a promise to copy that many. */
static bool check_raw(const lowering *l, const draft *member)
{
    for (size_t i = 0; i < member->levels.count; i++) {
        const level *step = &member->levels.items[i];
        if (step->kind == LEVEL_POINTER && step->n_extents > 0)
            return refuse(
                l, step->extents->place,
                "@raw sends the pointer's own bits and never follows it, so it takes no extent",
                "drop the extent for a device pointer; to copy the elements drop @raw, and declare "
                "a library's plain type with 'extern scalar T @raw;'");
    }
    return true;
}

bool check_attributes_apply(const lowering *l, const draft *member)
{
    const attributes *given = &member->given;
    const levels steps = member->levels;
    if (!check_function_pointer(l, member) || (given->scratch != NULL && !check_scratch(l, member)))
        return false;
    if (member->field.treatment == TREAT_RAW && !check_raw(l, member))
        return false;
    if (given->used != NULL && (steps.count == 0 || (steps.items[0].n_extents == 0 &&
                                                     steps.items[0].kind != LEVEL_INLINE)))
        return refuse(l, given->used->place, "@used needs an extent, which is then the capacity",
                      "write it as in 'float *x[capacity] @used(n)'");
    if (given->as != NULL && (steps.count == 0 || LAST(steps).kind != LEVEL_POINTER))
        return refuse(l, given->as->place, "@as says what a pointer points at, and this is not one",
                      "remove it, or add a star");
    return true;
}

/* In each branch of an @as. */
static bool check_scratch_block(const lowering *l, const shape *s, span place)
{
    if (s->kind == SHAPE_CHOICE && s->otherwise != NULL &&
        !check_scratch_block(l, s->otherwise, place))
        return false;
    if (s->kind != SHAPE_ARRAY)
        return check_scratch_block(l, s->inner, place);
    const record *element = record_of(innermost_element(s->inner->type));
    if (s->count == NULL || s->first != NULL || (element != NULL && element->has_flexible_member))
        return refuse(l, place, "@scratch needs a plain count of fixed-size elements",
                      "the host's memory is never read, so say how many elements there are");
    /* Zeros are a valid value of whatever a type parameter may be. */
    if (leads_to_pointers(s) && !(s->inner->kind == SHAPE_DEDUCED && s->inner->inner == NULL))
        return refuse(l, place, "@scratch memory cannot hold pointers",
                      "use a struct without pointers, or allocate it on the host and use @out");
    return true;
}

static bool has_size_factor(const lowering *l, const expression *e, const type *element)
{
    if (e->kind == EXPRESSION_BINARY && e->op == OP_MULTIPLY)
        return has_size_factor(l, e->left, element) || has_size_factor(l, e->right, element);
    if (e->kind != EXPRESSION_SIZEOF)
        return false;
    type measured = *underlying(e->subject), held = *underlying(element);
    measured.qualifiers = held.qualifiers = 0;
    return (measured.kind == TYPE_POINTER && held.kind == TYPE_POINTER) ||
           equal(spell_type(l->program, &measured), spell_type(l->program, &held));
}

bool check_not_bytes(const lowering *l, const shape *array, const ast_expression *written)
{
    const builtin *facts = builtin_of(array->inner->type);
    if ((facts != NULL && facts->bits == 8) ||
        !has_size_factor(l, array->count, array->inner->type))
        return true;
    return refuse(l, written->place, "an extent counts elements, and this counts their bytes",
                  "drop the sizeof");
}

/* Unions */

static const record *embedded_record(const draft *member)
{
    const bool is_described = member->field.treatment == TREAT_DESCRIBED;
    return is_described ? record_of(innermost_element(member->field.type)) : NULL;
}

/* Whether each union around the field has an @if on the member that the field is part of. */
static const field *unguarded_member(const field *f)
{
    for (; f != NULL; f = f->parent->holder)
        if (f->parent->is_union && draft_of(f)->given.guard == NULL &&
            !(f->type->kind == TYPE_GROUP && f->type->group->is_union))
            return f;
    return NULL;
}

/* An @if that uses an index can leave a union's bytes alone only if it guards inline pointers. */
static bool guards_union_bytes(const shape *s)
{
    if (s->kind == SHAPE_CHOICE)
        return true;
    if (!is_pointers(s))
        return false;
    while (s->kind == SHAPE_ARRAY)
        s = s->inner;
    return s->kind == SHAPE_CHOICE;
}

static bool check_union_member(const lowering *l, const draft *member)
{
    const field *f = &member->field;
    const attributes *given = &member->given;
    const record *inner = embedded_record(member);
    const bool is_direct = f->parent->is_union;
    if (given->scratch != NULL || (given->host != NULL && !is_direct) ||
        (inner != NULL && symbol_of(inner->declaration)->holds_host_fields))
        return refuse(l, f->place,
                      "a union's bytes all travel, so nothing within it can stay behind",
                      "move the @host or @scratch field out of the union, or point at its struct");
    if (f->treatment == TREAT_DESCRIBED && form_of(innermost_element(f->type)) == STANDARD_SHARED)
        return refuse(l, f->place,
                      "a union's bytes all travel, and this pointer's control block cannot",
                      "move it out of the union");
    if (!leads_to_pointers(f->shape)) {
        const ast_attribute *attribute = given->in != NULL ? given->in : given->out;
        return attribute == NULL ||
               refuse(l, attribute->place, "a union's members share their bytes, which go one way",
                      "put the attribute on the whole union");
    }

    const field *unguarded = unguarded_member(f);
    if (unguarded != NULL && unguarded->name == NULL)
        return refuse(l, f->place, "this pointer is in a union, and nothing says when it is there",
                      "give its struct a name, and an @if with the test of the union's tag");
    if (unguarded != NULL) {
        report(l->log, unguarded->place,
               "'%s' holds a pointer, and nothing says when it is the union's member",
               unguarded->name);
        advise(l->log, "add @if with the test of the union's tag, or @host or @raw");
        correct(l->log, span_after(draft_of(unguarded)->syntax->place), " @if(tag == %zu)",
                unguarded->position);
        return false;
    }
    if (given->guard != NULL && (!is_direct || !guards_union_bytes(f->shape)))
        return refuse(l, given->guard->place,
                      "in a union, @if must say which member holds the bytes",
                      "move this field into a type of its own, and make that the member");
    return true;
}

bool check_shape(const lowering *l, const draft *member)
{
    const field *f = &member->field;
    if (is_flexible(f) && f->shape->kind == SHAPE_CHOICE)
        return refuse(l, member->given.guard->place, "@if does not apply to a whole flexible array",
                      "put the condition in its extent, as in [condition ? n : 0]");
    if (is_in_union(f) && f->treatment != TREAT_RAW && !check_union_member(l, member))
        return false;
    return member->given.scratch == NULL ||
           check_scratch_block(l, f->shape, member->given.scratch->place);
}
