/* Builds a field's shape from its name inwards, with @if, @used and @as put in their place. */
#include "shapes/builder.h"

#include "model/spelling.h"

/* What lies beyond the last level: the declared type, or one that @as names. */
typedef struct base {
    const type *type;
    const ast_type *written;
    const expression *it;
} base;

static const shape *build(builder *b, size_t at, base end);

/* Structs */

static const expression *lower_argument(const scope *in, const ast_expression *written,
                                        const variable *parameter, const type *instance)
{
    lowering *l = in->l;
    const expression *e = lower_expression(in, written);
    const type *wanted = instantiate(l, parameter->type, instance);
    const value_kind value = value_of(wanted);
    if (e == NULL || is_builtin(wanted, "bool"))
        return convert(in, convert(in, e, VALUE_TRUTH, written->place), value, written->place);
    if (value != VALUE_NONE)
        return convert_argument(in, e, wanted, written->place);

    if (e->type != NULL && underlying(e->type)->named == underlying(wanted)->named)
        return e;
    report(l->log, written->place, "the parameter '%s' is a '%s', and this is not", parameter->name,
           wanted->named->name);
    return NULL;
}

static const shape *build_record(builder *b, const type *t, base end)
{
    lowering *l = b->l;
    const record *used = record_of(t);
    symbol *named = symbol_of(used->declaration);
    APPEND(l->memory, b->in.owner->leads_to, named);
    if (named->progress != RESOLVED)
        return NULL;
    const size_t fixed =
        end.written->angle_arguments.text != NULL ? 0 : used->template_parameters.count;
    if (used->parameters.count > 0 &&
        end.written->arguments.count != fixed + used->parameters.count) {
        report_argument_count(l, end.written,
                              used->template_parameters.count + used->parameters.count);
        return NULL;
    }

    shape *result = NEW(l->memory, shape, SHAPE_RECORD, t, .record = used);
    record_use *usage =
        NEW(l->memory, record_use, b->in.owner, result, .place = end.written->place);
    scope in = b->in;
    in.it = end.it;
    for (size_t i = 0; i < used->parameters.count; i++) {
        const expression *argument = lower_argument(&in, end.written->arguments.items[fixed + i],
                                                    used->parameters.items[i], underlying(t));
        if (argument == NULL)
            return NULL;
        APPEND(l->memory, usage->arguments, argument);
        APPEND(l->memory, b->lowered, argument);
    }
    if (usage->arguments.count > 0) {
        APPEND(l->memory, named->users, usage);
        APPEND(l->memory, l->uses_to_supply, usage);
    }
    return result;
}

static const shape *build_base(builder *b, const type *t, base end)
{
    lowering *l = b->l;
    const type *plain = underlying(t);
    if (function_pointer_in(t) == t)
        return NEW(l->memory, shape, SHAPE_FUNCTION, .type = t);
    if (is_deduced(t)) {
        const type *held = innermost_held(t);
        const shape *leaf = record_of(held) != NULL ? build_record(b, held, end) : NULL;
        return leaf != NULL || record_of(held) == NULL ? build_deduced(b, t, leaf) : NULL;
    }
    if (has_pointer(t) && function_pointer_in(t) == NULL) {
        report(l->log, end.written->place,
               "'%s' hides a pointer, which cannot be described this way", end.written->name.text);
        advise(l->log, "write the star and its extent on the field, or mark it @host or @raw");
        return NULL;
    }
    if (is_builtin(t, "void"))
        return NEW(l->memory, shape, SHAPE_BITS,
                   .type = named_type(l, find_builtin(l, "unsigned char")));
    if (!require_complete(l, t, end.written->place))
        return NULL;
    const type *innermost = innermost_element(t);
    if (record_of(innermost) == NULL && !is_deduced(innermost) && !has_pointer(t))
        return NEW(l->memory, shape, SHAPE_BITS, .type = t);
    if (plain->kind != TYPE_ARRAY)
        return build_record(b, t, end);

    const shape *element = build_base(b, plain->inner, end);
    return element ? NEW(l->memory, shape, SHAPE_ARRAY, plain, element, .count = plain->length)
                   : NULL;
}

/* Arrays */

static bool check_elements(const builder *b, const shape *array, base end)
{
    const record *element = record_of(innermost_element(array->inner->type));
    if (element == NULL || !element->has_flexible_member ||
        (array->inner->kind == SHAPE_RECORD && is_integer_constant(array->count, 1) &&
         !array->first))
        return true;
    report(b->l->log, end.written->place,
           "'%s' has a flexible array member, so there can be no array of it",
           element->declaration->name);
    advise(b->l->log, "point at each one: a table of pointers has one more star");
    return false;
}

/* The elements of the level `at`: those of an inline array, or those that a pointer leads to. */
static const shape *build_array(builder *b, size_t at, base end)
{
    const level *step = &b->member->levels.items[at];
    const scope in = scope_at(b, at);
    shape *array = NEW(b->l->memory, shape, SHAPE_ARRAY,
                       step->kind != LEVEL_POINTER ? step->type : NULL, .index = b->index_at[at]);
    array->inner = build(b, at + 1, end);
    if (array->inner == NULL)
        return NULL;

    if (step->n_extents > 0)
        array->written = step->extents->value->place;
    if (step->n_extents > 0 && step->extents->first != NULL)
        array->written_first = step->extents->first->place;
    if (step->kind == LEVEL_INLINE || step->n_extents == 0)
        array->count = step->kind == LEVEL_INLINE ? step->type->length : new_integer(b->l, 1);
    else if (!add_count(b, &in, step, array))
        return NULL;

    const ast_attribute *used = at == 0 ? b->member->given.used : NULL;
    return (used == NULL || add_used(b, &in, used, array)) && check_elements(b, array, end) ? array
                                                                                            : NULL;
}

/* Pointers */

static const shape *build_targets(builder *b, size_t at, base end)
{
    const level *step = &b->member->levels.items[at];
    const bool is_last = at + 1 == b->member->levels.count;
    const bool may_be_one =
        is_last && record_of(end.type) != NULL && step->type->spelled_as == NULL;
    if (step->n_extents == 0 && !step->is_single && !may_be_one) {
        report_missing_extent(&b->in, b->member, at);
        return NULL;
    }
    const shape *array = build_array(b, at, end);
    if (array != NULL && step->n_extents == 0 && b->in.owner->declared.is_extern &&
        !b->member->given.as && !step->is_single && !step->is_in_base &&
        b->in.inherited_from == NULL)
        APPEND(b->l->memory, b->l->bare_pointers,
               {b->in.owner, symbol_of(record_of(end.type)->declaration), b->member});
    return array;
}

/* The `task.queue` of an @as, as a place in `object`. */
static const expression *lower_within(const scope *in, const ast_expression *written,
                                      const expression *object)
{
    if (written->kind != AST_MEMBER)
        return object;
    const ast_expression *outer = written->operands.items[0];
    const expression *whole = lower_within(in, outer, object);
    if (whole == NULL)
        return NULL;
    const group *fields =
        record_of(whole->type) != NULL ? &record_of(whole->type)->body : whole->type->group;
    const field *member = fields != NULL ? find_member(in->l, fields, written->name.text) : NULL;
    if (member == NULL)
        report_unknown_member(in->l, fields != NULL ? fields : &(group){0}, written->name,
                              outer->place);
    return member != NULL && !draft_of(member)->is_broken ? new_member(in->l, whole, member) : NULL;
}

static bool is_same_type(const lowering *l, const type *left, const type *right)
{
    type a = *underlying(left), b = *underlying(right);
    a.qualifiers = b.qualifiers = 0;
    return equal(spell_type(l->program, &a), spell_type(l->program, &b));
}

/* `array` is of the struct whose member the pointer leads to. */
static const shape *point_within(builder *b, size_t at, const ast_expression *written,
                                 const shape *array)
{
    lowering *l = b->l;
    const variable *object = NEW(l->memory, variable, VARIABLE_OBJECT, "it", array->inner->type);
    const expression *within = lower_within(&b->in, written, new_variable(l, object));
    const type *declared = b->member->levels.items[at].type->inner;
    if (within == NULL)
        return NULL;
    if (!is_integer_constant(array->count, 1) || array->first != NULL || array->used != NULL ||
        b->member->given.scratch != NULL) {
        report(l->log, written->place, "a pointer to a member leads to one struct");
        advise(l->log, "give it the extent [:1], and no @used or @scratch");
    } else if (within->field->width != NULL || is_flexible(within->field) ||
               !(is_builtin(declared, "void") || is_same_type(l, declared, within->type))) {
        report(l->log, written->place, "this is a '%s', and '%s' points at a '%s'",
               spell_type(l->program, within->type), b->member->field.name,
               spell_type(l->program, declared));
    } else {
        shape *result = arena_copy(l->memory, array, sizeof *array);
        result->within = within;
        result->written = written->place;
        return result;
    }
    return NULL;
}

/* The argument of @as: a type or a member of one, or a choice between two such arguments. */
static const shape *build_choice(builder *b, size_t at, const ast_expression *written,
                                 const expression *it)
{
    lowering *l = b->l;
    scope in = b->in;
    in.it = it;
    if (written->kind != AST_CONDITIONAL) {
        const ast_expression *head = written;
        while (head->kind == AST_MEMBER)
            head = head->operands.items[0];
        const ast_type *named = as_type(&in, head);
        if (named == NULL)
            report(l->log, written->place, "@as takes a type, or 'condition ? type : type'");
        const type *t = named != NULL ? lower_base_type(&in, named, false) : NULL;
        const shape *array =
            t != NULL ? build_targets(b, at, (base){t, innermost_written(l, named), it}) : NULL;
        return array != NULL && head != written ? point_within(b, at, written, array) : array;
    }

    const ast_expression *condition = written->operands.items[0];
    shape *choice = NEW(l->memory, shape, SHAPE_CHOICE, .written = condition->place);
    choice->condition = note_uses(b, lower_condition(&in, condition));
    if (expression_mentions(choice->condition, b->index_at[at])) {
        report(l->log, condition->place, "the elements of one array cannot differ in type");
        advise(l->log, "add a star if each element has a pointer of its own");
        return NULL;
    }
    choice->inner = choice->condition ? build_choice(b, at, written->operands.items[1], it) : NULL;
    choice->otherwise = choice->inner ? build_choice(b, at, written->operands.items[2], it) : NULL;
    return choice->otherwise != NULL ? choice : NULL;
}

/* A pointer with a count of 0 may hold junk, so `it` is read only if there is an element. */
static const shape *guard_empty(builder *b, const shape *choice, const variable *pointer)
{
    const shape *array = choice;
    bool reads_target = false;
    for (; array->kind == SHAPE_CHOICE; array = array->inner)
        continue;
    for (size_t i = 0; i < b->lowered.count; i++)
        reads_target |= expression_mentions(b->lowered.items[i], pointer);
    if (!reads_target || array->count == NULL || array->count->kind == EXPRESSION_INTEGER)
        return choice;

    shape *empty = arena_copy(b->l->memory, array, sizeof *array);
    empty->inner =
        NEW(b->l->memory, shape, SHAPE_BITS, .type = named_type(b->l, find_builtin(b->l, "char")));
    empty->factors.count = 0;
    const expression has_elements = {EXPRESSION_BINARY, VALUE_TRUTH, .op = OP_GREATER,
                                     .left = array->count, .right = new_integer(b->l, 0)};
    return NEW(b->l->memory, shape, SHAPE_CHOICE, .inner = choice, .otherwise = empty,
               .condition = new_node(b->l, has_elements));
}

static const shape *build_as(builder *b, size_t at, shape *pointer)
{
    lowering *l = b->l;
    const level *step = &b->member->levels.items[at];
    const scope in = scope_at(b, at);
    const expression *first = new_integer(l, 0);
    if (step->n_extents > 0 && step->extents->first != NULL)
        first = lower_integer(&in, step->extents->first, "the first index");
    if (first == NULL)
        return NULL;

    pointer->pointer = NEW(l->memory, variable, VARIABLE_POINTER, "pointer", step->type);
    const expression *it = new_target(l, new_variable(l, pointer->pointer), first);
    const shape *choice = build_choice(b, at, b->member->given.as->argument, it);
    return choice != NULL ? guard_empty(b, choice, pointer->pointer) : NULL;
}

static bool is_cursor(const builder *b, size_t at)
{
    const level *step = &b->member->levels.items[at];
    if (step->n_extents != 1 || step->extents->first != NULL || is_terminated(b, step->extents) ||
        b->member->given.scratch != NULL || (at == 0 && b->member->given.used != NULL))
        return false;
    const scope in = scope_at(b, at);
    return is_integer_constant(lower_integer(&in, step->extents->value, "an extent"), 0);
}

static const shape *build_pointer(builder *b, size_t at, base end)
{
    const level *step = &b->member->levels.items[at];
    const shape_kind kind = b->member->given.scratch != NULL ? SHAPE_SCRATCH : SHAPE_POINTER;
    if (function_pointer_in(step->type) == step->type)
        return NEW(b->l->memory, shape, SHAPE_FUNCTION, .type = step->type);
    shape *pointer = NEW(b->l->memory, shape, kind, .type = step->type);
    const size_t errors_before = b->l->log->count;
    if (is_cursor(b, at))
        return pointer;
    if (b->l->log->count > errors_before)
        return NULL;
    const bool is_retyped = b->member->given.as != NULL && at + 1 == b->member->levels.count;
    pointer->inner = is_retyped ? build_as(b, at, pointer) : build_targets(b, at, end);
    return pointer->inner != NULL ? pointer : NULL;
}

static const shape *guarded(const builder *b, const shape *inner)
{
    return NEW(b->l->memory, shape, SHAPE_CHOICE, inner->type, inner, .condition = b->guard,
               .written = b->member->given.guard->argument->place);
}

static const shape *build(builder *b, size_t at, base end)
{
    const levels steps = b->member->levels;
    const shape *s = at == steps.count                       ? build_base(b, end.type, end)
                     : steps.items[at].kind == LEVEL_POINTER ? build_pointer(b, at, end)
                                                             : build_array(b, at, end);
    if (s == NULL || b->guard == NULL || b->guard_level != at)
        return s;
    if (leads_to_pointers(s) || (at == 0 && is_in_union(&b->member->field)))
        return guarded(b, s);
    report(b->l->log, b->member->given.guard->place,
           "@if decides whether pointers are followed, and %s none",
           at > 0 ? "these elements hold" : "this field holds");
    advise(b->l->log, "remove it; numbers always travel");
    return NULL;
}

/* Fields */

static bool name_indices(builder *b)
{
    lowering *l = b->l;
    for (size_t at = 0; at < b->member->levels.count; at++) {
        const level *step = &b->member->levels.items[at];
        if (step->n_extents == 0 || step->extents->index.text == NULL)
            continue;
        const ast_name name = step->extents->index;
        if (find_variable(&b->in, name.text) != NULL) {
            report_duplicate(l, name, name.place);
            return false;
        }
        if (!check_name(l, name, NAMES_FIELD, false))
            return false;
        b->index_at[at] = NEW(l->memory, variable, .kind = VARIABLE_INDEX, .name = name.text);
        APPEND(l->memory, b->in.indices, b->index_at[at]);
    }
    return true;
}

static bool check_indices_used(const builder *b)
{
    for (size_t at = 0; at < b->member->levels.count; at++) {
        bool is_used = b->index_at[at] == NULL;
        for (size_t i = 0; i < b->lowered.count && !is_used; i++)
            is_used = expression_mentions(b->lowered.items[i], b->index_at[at]);
        if (is_used)
            continue;
        const ast_extent *extent = b->member->levels.items[at].extents;
        const ast_expression *range = extent->first != NULL ? extent->first : extent->value;
        report(b->l->log, extent->index.place, "the index '%s' is never used", extent->index.text);
        advise(b->l->log, "use it in what stands to its right, or remove it");
        if (extent->kind == AST_EXTENT_COUNT || extent->first != NULL)
            correct(b->l->log, span_between(extent->index.place, span_before(range->place)), "%s",
                    "");
        return false;
    }
    return true;
}

/* @if goes just inside the last index that it uses, and outside a union on to the next pointer. */
static bool place_guard(builder *b)
{
    const levels steps = b->member->levels;
    b->guard = note_uses(b, lower_condition(&b->in, b->member->given.guard->argument));
    for (size_t at = 0; at < steps.count; at++)
        if (expression_mentions(b->guard, b->index_at[at]))
            b->guard_level = at + 1;

    size_t next = b->guard_level;
    while (next < steps.count && steps.items[next].kind == LEVEL_INLINE &&
           (next > 0 || b->member->given.used == NULL))
        next++;
    const bool stays = b->guard_level == 0 && is_in_union(&b->member->field);
    if (next < steps.count && steps.items[next].kind == LEVEL_POINTER && !stays)
        b->guard_level = next;
    return b->guard != NULL;
}

static const shape *build_field(lowering *l, symbol *owner, draft *member)
{
    const field *f = &member->field;
    builder b = {
        l, {l, owner, .group = f->parent, .inherited_from = f->inherited_from}, .member = member};
    if (!check_attributes_apply(l, member) || !name_indices(&b) ||
        (member->given.guard != NULL && !place_guard(&b)))
        return NULL;

    if (f->treatment == TREAT_HOST)
        return NEW(l->memory, shape, SHAPE_HOST, .type = f->type);
    if (f->type->kind == TYPE_GROUP) {
        const shape *whole = NEW(l->memory, shape, SHAPE_GROUP, .type = f->type);
        return b.guard != NULL ? guarded(&b, whole) : whole;
    }
    if (f->treatment == TREAT_RAW && !is_flexible(f))
        return NEW(l->memory, shape, SHAPE_BITS, .type = f->type);
    if (f->treatment == TREAT_RAW) {
        const shape *element = NEW(l->memory, shape, SHAPE_BITS, .type = f->type->inner);
        shape *array = NEW(l->memory, shape, SHAPE_ARRAY, f->type, element,
                           .written = member->levels.items[0].extents->value->place);
        return add_count(&b, &b.in, member->levels.items, array) ? array : NULL;
    }
    const shape *s =
        build(&b, 0, (base){member->base, innermost_written(l, member->syntax->type), NULL});

    return s != NULL && check_indices_used(&b) ? s : NULL;
}

/* Whether it is active or not, such a member is only some of the union's bytes. */
static bool is_union_data(const field *f)
{
    return is_in_union(f) && f->type->kind != TYPE_GROUP && f->treatment != TREAT_HOST &&
           !leads_to_pointers(f->shape);
}

void lower_shapes(lowering *l, symbol *owner)
{
    for (size_t i = 0; i < owner->drafts.count; i++) {
        draft *member = owner->drafts.items[i];
        const field *holder = member->field.parent->holder;
        const bool is_orphan = holder != NULL && holder->shape == NULL;
        const shape *s = member->is_broken || is_orphan ? NULL : build_field(l, owner, member);
        member->field.shape = s;
        if (s != NULL && !check_shape(l, member))
            member->field.shape = NULL;
        else if (s != NULL && is_union_data(&member->field))
            member->field.shape = NEW(l->memory, shape, SHAPE_BITS, .type = s->type);
        owner->is_incomplete |= member->field.shape == NULL;
    }
}
