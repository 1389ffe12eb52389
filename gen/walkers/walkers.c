/* The statements of a walker: one case for each shape. cudagen_walk.h says what each call means. */
#include "walkers/frame.h"

static void walk(frame *f, const shape *s, const char *place, bool in_union);

/* The struct that takes the arguments: `s` itself, or the one that its containers pass them to. */
static const shape *argument_taker(const shape *s)
{
    while (s->kind != SHAPE_RECORD && s->inner != NULL)
        s = s->inner;
    return s;
}

static bool has_own_descriptor(const shape *s)
{
    return s->kind == SHAPE_RECORD || s->kind == SHAPE_DEDUCED;
}

static bool inputs_mention(const shape *s, const variable *v)
{
    s = argument_taker(s);
    for (size_t i = 0; i < s->inputs.count; i++)
        if (expression_mentions(s->inputs.items[i], v))
            return true;
    return false;
}

static bool inputs_can_fail(const shape *s)
{
    s = argument_taker(s);
    for (size_t i = 0; i < s->inputs.count; i++)
        if (can_fail(s->inputs.items[i]))
            return true;
    return false;
}

static reference refer_to_record(frame *f, const shape *s)
{
    generator *g = f->g;
    reference to = {s->kind == SHAPE_DEDUCED ? FORMAT(g, "cudagen_detail::descriptor_of<%s>()",
                                                      spell_instance(g, s->type))
                                             : FORMAT(g, "&%s", artifact_of(g, s->type, "type")),
                    "NULL"};
    s = argument_taker(s);
    if (s->inputs.count > 0) {
        const char *name = new_local(f, "next");
        to.arguments = FORMAT(g, "&%s", name);
        add_line(f, "%s %s;", arguments_type(g, s->type), name);
        fill_inputs(f, s->record, &s->inputs, to.arguments);
    }
    return to;
}

/* Arguments that could fail are left to the elements' own walker if there may be no elements. */
static reference refer_to_elements(frame *f, const shape *array, const char *base)
{
    const shape *element = array->inner;
    const bool may_be_empty =
        array->used != NULL || (array->count != NULL && array->count->kind != EXPRESSION_INTEGER);
    if (has_own_descriptor(element) && !inputs_mention(element, array->index) &&
        !(may_be_empty && inputs_can_fail(element)))
        return refer_to_record(f, element);
    if (is_plain(element))
        return (reference){plain_descriptor(f->g, element), "NULL"};
    return elements_descriptor(f, array, base);
}

/* Whether the elements of `array` are pointers to single objects that are all walked alike. */
static bool points_at_singles(const shape *array)
{
    const shape *pointer = array->inner, *targets = pointer->inner;
    if (pointer->kind != SHAPE_POINTER || targets == NULL || targets->kind != SHAPE_ARRAY ||
        !is_integer_constant(targets->count, 1) || targets->first != NULL ||
        targets->used != NULL || targets->within != NULL)
        return false;
    const shape *single = targets->inner;
    return is_plain(single) ||
           (has_own_descriptor(single) && !inputs_can_fail(single) &&
            !inputs_mention(single, array->index) && !inputs_mention(single, targets->index));
}

static void follow_singles(frame *f, const shape *array, const char *slots, const char *count)
{
    const reference to = refer_to_elements(f, array->inner->inner, NULL);
    add_line(f, "%s;",
             call(f, "follow_each", "%s, %s, %s, %s", slots, count, to.descriptor, to.arguments));
}

static void follow_targets(frame *f, const shape *s, const shape *pointer, const char *place)
{
    if (s->kind == SHAPE_CHOICE) {
        open_block(f, "if (%s)", value(f, s->condition));
        follow_targets(f, s->inner, pointer, place);
        open_else(f);
        follow_targets(f, s->otherwise, pointer, place);
        close_block(f);
        return;
    }

    const char *slot = address_of(f, pointer->type, place);
    if (pointer->kind == SHAPE_SCRATCH) {
        const char *element = plain_descriptor(f->g, &(shape){SHAPE_BITS, .type = s->inner->type});
        add_line(f, "%s;", call(f, "scratch", "%s, %s, %s", slot, value(f, s->count), element));
        return;
    }

    const reference to = refer_to_elements(f, s, pointer_in(f, pointer->type, place));
    const char *element = FORMAT(f->g, "%s, %s", to.descriptor, to.arguments);
    if (s->within != NULL) {
        add_line(f, "%s;",
                 call(f, "follow_enclosing", "%s, %s, %s", slot, offset_from_root(f, s->within),
                      element));
        return;
    }
    if (s->count == NULL) {
        const reference end =
            s->until != NULL ? terminator(f, s) : (reference){"&cudagen_string", "NULL"};
        add_line(f, "%s;",
                 call(f, "follow_until", "%s, %s, %s, %s", slot, end.descriptor, end.arguments,
                      element));
        return;
    }
    f->has_counted_pointer |=
        s->used != NULL || s->count->kind != EXPRESSION_INTEGER || s->count->integer == 0;
    const char *first = s->first != NULL ? value(f, s->first) : "0", *count = value(f, s->count);
    if (s->used != NULL)
        add_line(f, "%s;",
                 call(f, "follow_used", "%s, %s, %s, %s, %s", slot, first, count, value(f, s->used),
                      element));
    else
        add_line(f, "%s;", call(f, "follow", "%s, %s, %s, %s", slot, first, count, element));
}

static void walk_pointer(frame *f, const shape *s, const char *place, bool needs_activating)
{
    const char *slot = address_of(f, s->type, place);
    if (needs_activating)
        add_line(f, "%s;", call(f, "activate", "%s", slot));
    if (s->kind == SHAPE_FUNCTION) {
        f->reads_objects = true;
        add_line(f, "%s;", call(f, "function", "%s, %s", slot, function_list(f->g, f->field)));
        return;
    }
    if (s->inner == NULL) {
        f->has_counted_pointer = true;
        add_line(f, "%s;", call(f, "cursor", "%s", slot));
        return;
    }
    bind(f, s->pointer, pointer_in(f, s->type, place));
    open_block(f, "if (%s)", call(f, "present", "%s", slot));
    follow_targets(f, s->inner, s, place);
    close_block(f);
}

/* `array` starts at `place`, whose type is `t`. */
static void embed(frame *f, const shape *array, const type *t, const char *place)
{
    const char *member = address_of(f, t, place);
    const reference to = refer_to_elements(f, array, call(f, "pointer_to", "%s", member));
    const char *count = value(f, array->count);
    if (array->used != NULL)
        add_line(f, "%s;",
                 call(f, "embed_used", "%s, %s, %s, %s, %s", member, count, value(f, array->used),
                      to.descriptor, to.arguments));
    else
        add_line(f, "%s;",
                 call(f, "embed", "%s, %s, %s, %s", member, count, to.descriptor, to.arguments));
}

static void embed_one(frame *f, const shape *s, const expression *condition, const char *place)
{
    static const expression one = {EXPRESSION_INTEGER, VALUE_SIGNED, .is_constant = true,
                                   .integer = 1};
    embed(f, &(shape){SHAPE_ARRAY, .inner = s, .count = &one, .used = condition}, s->type, place);
}

static void walk_array(frame *f, const shape *s, const char *place, bool in_union)
{
    if (!is_pointers(s)) {
        f->has_counted_pointer |= s->used != NULL;
        embed(f, s, s->type, place);
    } else if (points_at_singles(s) && !in_union) {
        const char *count =
            FORMAT(f->g, "%s%s", s->count->kind == EXPRESSION_INTEGER ? "" : "(size_t)",
                   operand(f, s->count));
        follow_singles(f, s, address_of(f, s->type, place), count);
    } else {
        const char *counter = open_loop(f, s->index, operand(f, s->count));
        walk(f, s->inner, FORMAT(f->g, "%s[%s]", place, counter), in_union);
        close_block(f);
    }
}

static void walk_guarded(frame *f, const shape *s, const char *place, bool in_union)
{
    if (!in_union && !is_pointers(s)) {
        embed_one(f, s->inner, s->condition, place);
        return;
    }
    open_block(f, "if (%s)", value(f, s->condition));
    if (in_union || s->inner->kind == SHAPE_SCRATCH) {
        walk(f, s->inner, place, in_union);
    } else {
        walk_pointer(f, s->inner, place, false);
        open_else(f);
        add_line(f, "%s;", call(f, "cursor", "%s", address_of(f, s->type, place)));
    }
    close_block(f);
}

static void walk(frame *f, const shape *s, const char *place, bool in_union)
{
    switch (s->kind) {
    case SHAPE_RECORD:
    case SHAPE_DEDUCED:
        embed_one(f, s, NULL, place);
        break;
    case SHAPE_GROUP:
        walk_fields(f, s->type->group);
        break;
    case SHAPE_ARRAY:
        walk_array(f, s, place, in_union);
        break;
    case SHAPE_POINTER:
    case SHAPE_FUNCTION:
        walk_pointer(f, s, place, in_union);
        break;
    case SHAPE_SCRATCH:
        follow_targets(f, s->inner, s, place);
        break;
    case SHAPE_CHOICE:
        walk_guarded(f, s, place, in_union);
        break;
    case SHAPE_BITS:
    case SHAPE_HOST:
        break;
    }
}

static void walk_inlined(frame *f, const shape *s, const char *place)
{
    const char *arguments = refer_to_record(f, s).arguments;
    f->has_counted_pointer = f->reads_objects = true;
    add_line(f, "cudagen_detail::walk_member<%s>(%s, %s, %s);", spell_instance(f->g, s->type),
             f->g->names.walk, address_of(f, s->type, place), arguments);
}

static void walk_tables_in(frame *f, const field *member, const type *held)
{
    generator *g = f->g;
    f->n_table_lines++;
    f->reads_objects = true;
    add_line(
        f, "cudagen_detail::walk_tables_in<%s>(%s, \"%s\", %s, %s, %s);", spell_instance(g, held),
        g->names.walk, field_title(g, member), spell_direction(member->direction),
        address_of(f, member->type, member_in(g, g->names.self, member)), size_of(g, member->type));
}

void walk_fields(frame *f, const group *fields)
{
    generator *g = f->g;
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = f->field = fields->fields.items[i];
        if (class_with_tables_in(g, member) != NULL)
            walk_tables_in(f, member, class_with_tables_in(g, member));
        if (member->shape->kind == SHAPE_HOST || (is_plain(member->shape) && !is_flexible(member)))
            continue;
        if (member->shape->kind != SHAPE_GROUP)
            add_line(f, "%s;",
                     call(f, "enter", "\"%s\", %s", field_title(g, member),
                          spell_direction(member->direction)));
        const char *place = member->name != NULL ? member_in(g, g->names.self, member) : "";
        if (is_inlined(member))
            walk_inlined(f, member->shape, place);
        else
            walk(f, member->shape, place, is_in_union(member));
    }
}

bool walk_elements(frame *f, const shape *array)
{
    const locals *names = &f->g->names;
    if (points_at_singles(array)) {
        follow_singles(f, array, names->objects, names->count);
        return false;
    }
    walk(f, array->inner, FORMAT(f->g, "(*%s)", names->self), false);
    return true;
}
