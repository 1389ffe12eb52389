/*
 * The shapes of standard containers and type parameters. cudagen_standard.hpp walks them, so the
 * shapes within serve to find mistakes early, and for columns, layouts and explanations.
 */
#include "shapes/builder.h"

#include "model/spelling.h"

#include <string.h>

static const shape *build_held(const builder *b, const type *t, const shape *leaf);

static const shape *array_of(const builder *b, const type *t, const expression *count,
                             const shape *element)
{
    return element != NULL ? NEW(b->l->memory, shape, SHAPE_ARRAY, t, element, .count = count)
                           : NULL;
}

static const shape *refuse_held(const builder *b, const type *t, const char *problem,
                                const char *advice)
{
    report(b->l->log, b->member->syntax->type->place, "'%s' %s", spell_type(b->l->program, t),
           problem);
    advise(b->l->log, "%s, or mark the field @host", advice);
    return NULL;
}

static const shape *build_held_pointer(const builder *b, const type *t, const shape *leaf)
{
    const bool is_to_class = record_of(t->inner) != NULL || is_deduced(t->inner);
    if (!t->is_single && (t->spelled_as != NULL || !is_to_class))
        return refuse_held(b, t, "does not say how much it points at, and in a container it cannot",
                           "hold a std::vector or a std::string in its place");
    const shape *target = array_of(b, NULL, new_integer(b->l, 1), build_held(b, t->inner, leaf));
    return target != NULL ? NEW(b->l->memory, shape, SHAPE_POINTER, t, .inner = target) : NULL;
}

static const shape *build_held_record(const builder *b, const type *t, const shape *leaf)
{
    if (record_of(t)->has_flexible_member)
        return refuse_held(b, t, "has a flexible array member, which a container has no room for",
                           "point at it with a field of its own");
    APPEND(b->l->memory, b->in.owner->leads_to, symbol_of(record_of(t)->declaration));
    return leaf != NULL ? leaf : NEW(b->l->memory, shape, SHAPE_RECORD, t, .record = record_of(t));
}

static const shape *build_held(const builder *b, const type *t, const shape *leaf)
{
    const type *plain = underlying(t);
    if (plain->kind == TYPE_POINTER)
        return build_held_pointer(b, plain, leaf);
    if (plain->kind == TYPE_ARRAY)
        return array_of(b, plain, plain->length, build_held(b, plain->inner, leaf));
    if (is_builtin(t, "void"))
        return refuse_held(b, t, "does not say what the pointer leads to",
                           "name the object's type");
    if (!require_complete(b->l, t, b->member->syntax->type->place))
        return NULL;
    if (is_deduced(t))
        return build_deduced(b, t, leaf);
    return record_of(t) != NULL ? build_held_record(b, t, leaf)
                                : NEW(b->l->memory, shape, SHAPE_BITS, .type = t);
}

/* The characters of a string that is named without arguments. */
static const type *characters_of(lowering *l, const type *t)
{
    const char *name = underlying(t)->named->name;
    return named_type(l, find_builtin(l, strstr(name, "wstring") != NULL ? "wchar_t"
                                         : strstr(name, "u16") != NULL   ? "uint16_t"
                                         : strstr(name, "u32") != NULL   ? "uint32_t"
                                                                         : "char"));
}

const shape *build_deduced(const builder *b, const type *t, const shape *leaf)
{
    /* Only the container knows. */
    static const expression some = {EXPRESSION_NULL, .value = VALUE_SIGNED};
    lowering *l = b->l;
    const standard_form form = form_of(t);
    shape *result = NEW(l->memory, shape, SHAPE_DEDUCED, .type = t);
    if (form == STANDARD_NONE)
        return result;
    if (form == STANDARD_BASE)
        return refuse_held(b, t, "is a base, and no field", "list it after a colon");

    const bool is_text = underlying(t)->template_arguments.count == 0;
    const type *held = is_text ? characters_of(l, t) : type_argument(t, 0);
    result->inner = build_held(b, held, leaf);
    if (form == STANDARD_PAIR && result->inner != NULL)
        return (result->otherwise = build_held(b, type_argument(t, 1), NULL)) != NULL ? result
                                                                                      : NULL;
    result->inner =
        array_of(b, NULL, is_text || form == STANDARD_STRING ? NULL : &some, result->inner);
    return result->inner != NULL ? result : NULL;
}
