/*
 * Reading what lies in memory. A walker reads a fixed part of its own object directly, and notes
 * that those bytes are a count. It reads everything else through cudagen_read.
 */
#include "walkers/frame.h"

static bool is_fixed(const expression *place)
{
    for (; place->kind == EXPRESSION_MEMBER || place->kind == EXPRESSION_ELEMENT;
         place = place->left)
        if (place->kind == EXPRESSION_ELEMENT && (place->right->kind != EXPRESSION_INTEGER ||
                                                  underlying(place->left->type)->length == NULL))
            return false;
    return place->kind == EXPRESSION_VARIABLE;
}

static const char *checked_index(frame *f, const expression *element)
{
    generator *g = f->g;
    const expression *length = underlying(element->left->type)->length;
    const char *index = value(f, element->right);
    if (f->is_direct || (element->right->kind == EXPRESSION_INTEGER && length != NULL))
        return index;
    if (length == NULL)
        return call(f, "index", "%s, PTRDIFF_MAX / %s", index, size_of(g, element->type));
    return call(f, "index", "%s, %s%s", index, length->kind == EXPRESSION_INTEGER ? "" : "(size_t)",
                spell_constant(g->program, length));
}

/* `place`, given a pointer to its root, or with `is_pointer` false the root itself. */
static const char *path_from(frame *f, const expression *place, const char *root, bool is_pointer)
{
    if (place == place_root(place))
        return is_pointer ? FORMAT(f->g, "(*%s)", root) : root;
    if (place->kind == EXPRESSION_MEMBER && place->left == place_root(place) && is_pointer)
        return member_in(f->g, root, place->field);
    const char *whole = path_from(f, place->left, root, is_pointer);
    if (place->kind == EXPRESSION_ELEMENT)
        return element_in(f->g, place->left->type, whole, checked_index(f, place));
    if (is_exposed(place->field) && place->field == outermost_field(place->field))
        return member_in(f->g, FORMAT(f->g, "&%s", whole), place->field);
    return FORMAT(f->g, "%s.%s", whole, place->field->name);
}

/* The struct that `member`'s offset is measured from. */
static const expression *instance_around(const expression *member)
{
    do
        member = member->left;
    while (member->type->kind == TYPE_GROUP);
    return member;
}

const char *offset_from_root(frame *f, const expression *place)
{
    generator *g = f->g;
    if (place == place_root(place))
        return "0";
    const bool is_member = place->kind == EXPRESSION_MEMBER;
    const expression *whole = is_member ? instance_around(place) : place->left;
    const char *within =
        is_member ? field_begin(g, spell_instance(g, whole->type), place->field)
                  : FORMAT(g, "%s * %s", checked_index(f, place), size_of(g, place->type));
    return whole == place_root(place) ? within
                                      : FORMAT(g, "%s + %s", offset_from_root(f, whole), within);
}

static const char *place_size(const generator *g, const expression *place)
{
    if (place->field == NULL || place->field->width == NULL)
        return size_of(g, place->type);
    return field_size(g, spell_instance(g, instance_around(place)->type), place->field);
}

/* The value of `place`, whose text as a C lvalue is `text`. */
static const char *widened(const frame *f, const expression *place, const char *text)
{
    if (place->value == VALUE_POINTER)
        return pointer_in(f, place->type, text);
    if (place->value == VALUE_FOREIGN)
        return text;
    if (place->value == VALUE_NONE)
        return FORMAT(f->g, "cudagen_detail::size_in(%s)", text);
    return FORMAT(f->g, "(%s)%s", storage_type(f->g, place), text);
}

static const char *capture_value(frame *f, const expression *e, const char *text)
{
    const expression *named = e;
    while (named->kind == EXPRESSION_ELEMENT)
        named = named->left;
    f->may_have_padding |= e->value == VALUE_FOREIGN;
    return add_capture(f, named->field != NULL ? named->field->name : named->variable->name,
                       storage_type(f->g, e), "", text);
}

/* The pointer value of the object `v`. */
static const char *object_pointer(frame *f, const variable *v)
{
    const binding *bound = binding_of(f, v);
    f->reads_objects = true;
    if (bound != NULL)
        return call(f, "pointer_to", "%s", bound->text);
    return add_capture(f, "owner", "const void *", "", object_pointer(f->enclosing, v));
}

static const char *whole_input(frame *f, const input *needed)
{
    generator *g = f->g;
    if (f->enclosing == NULL) {
        f->uses_inputs = true;
        return FORMAT(g, "%s->%s", g->names.arguments, needed->name);
    }
    f->may_have_padding |= needed->place->value == VALUE_FOREIGN;
    return add_capture(f, needed->name, storage_type(g, needed->place), input_dimensions(g, needed),
                       whole_input(f->enclosing, needed));
}

static const char *input_subscripts(frame *f, const expression *place)
{
    if (place->kind == EXPRESSION_VARIABLE)
        return "";
    const char *earlier = input_subscripts(f, place->left);
    if (place->kind == EXPRESSION_MEMBER || place->right->kind == EXPRESSION_INTEGER)
        return earlier;
    return FORMAT(f->g, "%s[%s]", earlier, checked_index(f, place));
}

static const char *global_name(frame *f, const declaration *global)
{
    generator *g = f->g;
    for (frame *reader = f; reader != NULL; reader = reader->enclosing)
        reader->reads_global = true;
    /* A qualified name cannot be declared again from outside its scope. */
    if (equal(global->name, as_identifier(g->memory, global->name)))
        add_once(
            g->memory, f->is_direct || g->is_cpp ? &g->header_globals : &g->source_globals,
            FORMAT(g, "extern %s;", spell_declaration(g->program, global->type, global->name)));
    return global->name;
}

static const char *direct_place(frame *f, const expression *place)
{
    const expression *root = place_root(place);
    if (root->kind == EXPRESSION_TARGET) {
        const char *pointer = direct_place(f, root->left);
        return path_from(f, place,
                         element_in(f->g, root->left->type, pointer, value(f, root->right)), false);
    }
    if (root->kind == EXPRESSION_SYMBOL)
        return path_from(f, place, global_name(f, root->symbol), false);
    binding *bound = binding_of(f, root->variable);
    bound->is_used = true;
    return path_from(f, place, bound->text, root->variable->kind == VARIABLE_OBJECT);
}

/* A global stays on the host, whichever side is being walked. */
static const char *global_place(frame *f, const expression *place)
{
    generator *g = f->g;
    const expression *root = place_root(place);
    if (f->is_direct || root->kind == EXPRESSION_SYMBOL)
        return direct_place(f, place);
    const char *pointer = value(f, root->left);
    const char *address = call(f, "read_global", "%s, %s, %s", pointer, value(f, root->right),
                               size_of(g, root->type));
    return path_from(f, place, FORMAT(g, "(%s%s)", const_cast_to(g, root->type), address), true);
}

static const char *read_place(frame *f, const expression *place)
{
    generator *g = f->g;
    const expression *root = place_root(place);
    const bool is_target = root->kind == EXPRESSION_TARGET;
    f->reads_objects = true;
    const char *pointer = is_target ? value(f, root->left) : object_pointer(f, root->variable);
    const char *index = is_target ? value(f, root->right) : "0";
    const char *offset = offset_from_root(f, place);
    const char *bytes = FORMAT(g, "%s, %s, %s, %s, %s", pointer, index, size_of(g, root->type),
                               offset, place_size(g, place));
    const char *address = call(f, "read", "%s", bytes);
    if (place->field != NULL && place->field->width != NULL) {
        const type *holder = instance_around(place)->type;
        address = call(f, "read_bit_field", "%s, &%s, %s", bytes, artifact_of(g, holder, "type"),
                       field_begin(g, spell_instance(g, holder), place->field));
    }
    if (place == root)
        return FORMAT(g, "*%s%s", const_cast_to(g, root->type), address);
    return path_from(f, place, FORMAT(g, "(%s%s)", const_cast_to(g, root->type), address), true);
}

static const char *count_span(frame *f, const expression *place)
{
    const generator *g = f->g;
    if (place->kind == EXPRESSION_MEMBER && place->field->width == NULL &&
        instance_around(place) == place_root(place))
        return member_span(g, "COUNT", spell_instance(g, place_root(place)->type), place->field);
    return span_of(g, offset_from_root(f, place), place_size(g, place), "COUNT");
}

static const char *fixed_value(frame *f, const expression *place)
{
    const variable *root = place_root(place)->variable;
    binding *bound = binding_of(f, root);
    if (bound == NULL)
        return capture_value(f, place, fixed_value(f->enclosing, place));
    bound->is_used = f->reads_objects = true;
    if (root->kind != VARIABLE_OBJECT)
        return bound->text;

    /* The runtime already watches the pointers that a record's walker follows. */
    if ((place->value != VALUE_POINTER && place->value != VALUE_NONE) || place->is_raw ||
        root != f->g->record->self)
        add_once(f->g->memory, &f->counts, count_span(f, place));
    return widened(f, place, path_from(f, place, bound->text, true));
}

const char *place_value(frame *f, const expression *place)
{
    const expression *root = place_root(place);
    if (is_in_global(place))
        return widened(f, place, global_place(f, place));
    if (f->is_direct)
        return place->type != NULL ? widened(f, place, direct_place(f, place))
                                   : direct_place(f, place);
    if (root->variable != NULL && root->variable->kind == VARIABLE_PARAMETER) {
        const char *whole = whole_input(f, input_of(f->g->memory, f->g->record, place));
        return FORMAT(f->g, "%s%s", whole, input_subscripts(f, place));
    }
    return is_fixed(place) ? fixed_value(f, place) : widened(f, place, read_place(f, place));
}

const char *place_address(frame *f, const expression *place)
{
    generator *g = f->g;
    if (is_in_global(place))
        return address_of(f, place->type, global_place(f, place));
    if (f->is_direct)
        return address_of(f, place->type, direct_place(f, place));
    const expression *root = place_root(place);
    f->reads_objects = true;
    const binding *bound = is_fixed(place) ? binding_of(f, root->variable) : NULL;
    if (bound != NULL)
        return call(f, "pointer_to", "%s",
                    address_of(f, place->type, path_from(f, place, bound->text, true)));

    const char *start;
    if (root->kind == EXPRESSION_TARGET) {
        const char *pointer = value(f, root->left);
        start = FORMAT(g, "%s + (uintptr_t)%s * %s", pointer, operand(f, root->right),
                       size_of(g, root->type));
    } else {
        start = object_pointer(f, root->variable);
    }
    return FORMAT(g, "(const void *)((uintptr_t)%s + %s)", start, offset_from_root(f, place));
}
