/* Answers questions about the types, fields, shapes and expressions of the model. */
#include "model/model.h"

bool program_uses_name(const program *whole, const char *name)
{
    return dictionary_find(whole->memory, &whole->units, name) != NULL;
}

void program_note_name(program *whole, const char *name)
{
    dictionary_add(whole->memory, &whole->units, name, whole);
}

const type *underlying(const type *t)
{
    while (t->kind == TYPE_NAMED && t->named->kind == DECLARED_TYPEDEF)
        t = t->named->type;
    return t;
}

const record *record_of(const type *t)
{
    t = underlying(t);
    return t->kind == TYPE_NAMED ? t->named->record : NULL;
}

const builtin *builtin_of(const type *t)
{
    t = underlying(t);
    return t->kind == TYPE_NAMED && t->named->kind == DECLARED_BUILTIN ? &t->named->builtin : NULL;
}

const type *innermost_element(const type *t)
{
    while ((t = underlying(t))->kind == TYPE_ARRAY)
        t = t->inner;
    return t;
}

bool is_builtin(const type *t, const char *name)
{
    t = underlying(t);
    return t->kind == TYPE_NAMED && t->named->kind == DECLARED_BUILTIN &&
           equal(t->named->name, name);
}

standard_form form_of(const type *t)
{
    t = underlying(t);
    return t->kind == TYPE_NAMED ? t->named->form : STANDARD_NONE;
}

bool is_deduced(const type *t)
{
    t = underlying(t);
    return t->kind == TYPE_NAMED && (t->named->is_parameter || t->named->form > STANDARD_NUMBER);
}

const type *type_argument(const type *t, size_t index)
{
    return underlying(t)->template_arguments.items[index]->subject;
}

const type *innermost_held(const type *t)
{
    const type *plain = underlying(t);
    if (plain->kind == TYPE_POINTER || plain->kind == TYPE_ARRAY)
        return innermost_held(plain->inner);
    const bool holds_one_kind = form_of(t) > STANDARD_PAIR && plain->template_arguments.count > 0;
    return holds_one_kind ? innermost_held(type_argument(t, 0)) : t;
}

const type *function_pointer_in(const type *t)
{
    for (; underlying(t)->inner != NULL; t = underlying(t)->inner)
        if (underlying(underlying(t)->inner)->kind == TYPE_FUNCTION)
            return t;
    return NULL;
}

const field *outermost_field(const field *member)
{
    for (const field *holder = member->parent->holder; holder != NULL;
         holder = holder->parent->holder)
        if (holder->name != NULL)
            member = holder;
    return member;
}

bool is_in_global(const expression *place)
{
    const expression *root = place_root(place);
    return root->kind == EXPRESSION_TARGET ? is_in_global(root->left)
                                           : root->kind == EXPRESSION_SYMBOL && !root->is_constant;
}

bool is_flexible(const field *member)
{
    return member->type->kind == TYPE_ARRAY && member->type->length == NULL;
}

bool is_anonymous(const field *member)
{
    return member->name == NULL && member->type != NULL && member->type->kind == TYPE_GROUP;
}

bool is_in_union(const field *member)
{
    for (; member != NULL; member = member->parent->holder)
        if (member->parent->is_union)
            return true;
    return false;
}

bool is_integer_constant(const expression *e, int64_t value)
{
    return e != NULL && e->kind == EXPRESSION_INTEGER && e->integer == value;
}

bool is_plain(const shape *s)
{
    if (s->kind == SHAPE_ARRAY)
        return s->used == NULL && is_plain(s->inner);
    return s->kind == SHAPE_BITS || (s->kind == SHAPE_RECORD && s->record->is_plain);
}

bool is_pointers(const shape *s)
{
    if (s->kind == SHAPE_ARRAY)
        return s->used == NULL && s->type->length != NULL && is_pointers(s->inner);
    if (s->kind == SHAPE_CHOICE)
        return is_pointers(s->inner);
    return s->kind == SHAPE_POINTER || s->kind == SHAPE_SCRATCH || s->kind == SHAPE_FUNCTION;
}

bool expression_mentions(const expression *e, const variable *v)
{
    return e != NULL && v != NULL &&
           (e->variable == v || expression_mentions(e->condition, v) ||
            expression_mentions(e->left, v) || expression_mentions(e->right, v));
}

const expression *place_root(const expression *place)
{
    while (place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_ELEMENT)
        place = place->left;
    return place;
}

const char *input_key(arena *memory, const expression *place)
{
    if (place->kind == EXPRESSION_VARIABLE)
        return place->variable->name;
    const char *whole = input_key(memory, place->left);
    if (place->kind == EXPRESSION_MEMBER)
        return format(memory, "%s.%s", whole, place->field->name);
    if (place->right->kind == EXPRESSION_INTEGER)
        return format(memory, "%s[%lld]", whole, (long long)place->right->integer);
    return format(memory, "%s[]", whole);
}

const input *input_of(arena *memory, const record *owner, const expression *place)
{
    return dictionary_find(memory, &owner->inputs, input_key(memory, place));
}

const char *field_path(arena *memory, const field *member)
{
    if (member->name == NULL)
        return NULL;
    const field *holder = member->parent->holder;
    while (holder != NULL && holder->name == NULL)
        holder = holder->parent->holder;
    if (holder == NULL)
        return member->name;
    return format(memory, "%s.%s", field_path(memory, holder), member->name);
}

const shape *row_major_block(const field *member)
{
    const shape *s = member->shape;
    while (s != NULL && s->factors.count == 0 && s->otherwise == NULL)
        s = s->inner;
    return s != NULL && s->factors.count > 0 ? s : NULL;
}

value_kind value_of(const type *t)
{
    t = underlying(t);
    if (t->kind != TYPE_NAMED)
        return t->kind == TYPE_POINTER ? VALUE_POINTER : VALUE_NONE;
    if (t->named->kind == DECLARED_SCALAR)
        return t->named->is_raw ? VALUE_NONE : VALUE_FOREIGN;
    return t->named->kind == DECLARED_ENUM ? VALUE_SIGNED : t->named->builtin.value;
}

bool has_pointer(const type *t)
{
    return innermost_element(t)->kind == TYPE_POINTER;
}

const type *made_const(arena *memory, const type *t)
{
    type *copy = arena_copy(memory, t, sizeof *t);
    if (t->kind == TYPE_ARRAY && t->spelled_as == NULL)
        copy->inner = made_const(memory, t->inner);
    else
        copy->qualifiers |= QUALIFIER_CONST;
    return copy;
}
