/*
 * Plans the columns of a root type, and refuses what they cannot keep. Which structs are objects,
 * how they are reached and which fields are counts all show on the way, so the plan is made again
 * until nothing new is learnt, and then once more to report errors.
 */
#include "model/columns.h"

#include "base/bounds.h"
#include "shapes/shapes.h"

typedef struct planner {
    lowering *l;
    symbol *root;
    column_plan *plan;
    bool has_learnt, is_last_pass;
    size_t n_parts;
    /* Scopes in the dictionary, by a struct's name and by a field's address. */
    char tables, counts;
} planner;

/* What a part inherits from the fields that lead to it. */
typedef struct column_path {
    const struct column_path *outer;
    const record *element; /* set where the path enters the elements of an array of structs */
    const field *field;
    const char *title, *constant;
    unsigned directions;
    int depth;
    bool is_const, is_count, is_scratch, is_in_used_array;
} column_path;

static column_part *plan_shape(planner *p, const shape *s, column_path path);

static column_part *refuse(planner *p, const column_path *path, const char *problem,
                           const char *advice)
{
    if (p->is_last_pass) {
        report(p->l->log, path->field != NULL ? path->field->place : p->root->declared.place,
               "'%s' cannot go into the columns of '%s': %s", path->title, p->root->declared.name,
               problem);
        advise(p->l->log, "%s, or remove @columns and use the pointer layout", advice);
    }
    return NULL;
}

/* Counts */

static const char *key_of(const planner *p, const field *member)
{
    return format(p->l->memory, "%p", (const void *)member);
}

static bool is_part_of_a_value(const expression *e)
{
    if (e->kind == EXPRESSION_MEMBER)
        return record_of(e->left->type) == NULL && e->left->type->kind != TYPE_GROUP;
    return e->kind == EXPRESSION_ELEMENT || e->kind == EXPRESSION_TARGET;
}

static void note_counts(planner *p, const expression *e)
{
    if (e == NULL)
        return;
    if (e->value != VALUE_NONE && (e->value != VALUE_POINTER || e->is_raw)) {
        const expression *whole = e;
        while (is_part_of_a_value(whole))
            whole = whole->left;
        if (whole->kind == EXPRESSION_MEMBER)
            p->has_learnt |=
                dictionary_add(p->l->memory, &p->counts, key_of(p, whole->field), p) == NULL;
    }
    note_counts(p, e->condition);
    note_counts(p, e->left);
    note_counts(p, e->right);
}

static void note_counts_of(planner *p, const shape *s)
{
    const expression *const read[] = {s->count, s->used, s->until, s->condition};
    for (size_t i = 0; i < LENGTH(read); i++)
        note_counts(p, read[i]);
    for (size_t i = 0; i < s->inputs.count; i++)
        note_counts(p, s->inputs.items[i]);
}

/* Objects */

static object_table *table_of(const planner *p, const record *r)
{
    return dictionary_find(p->l->memory, &p->tables, r->declaration->name);
}

static const object_table *reach_objects(planner *p, const record *r, unsigned directions)
{
    arena *memory = p->l->memory;
    object_table *table = table_of(p, r);
    if (table == NULL) {
        const bool is_taken = is_among(r->short_name, " copy count ");
        table =
            NEW(memory, object_table, r, format(memory, "%s%s", r->short_name, is_taken ? "_" : ""),
                .number = p->plan->tables.count);
        dictionary_add(memory, &p->tables, r->declaration->name, table);
        APPEND(memory, p->plan->tables, table);
        p->has_learnt = true;
    }
    p->has_learnt |= (directions & ~table->directions) != 0;
    table->directions |= directions;
    return table;
}

static bool is_within(const column_path *path, const record *r)
{
    return path != NULL && (path->element == r || is_within(path->outer, r));
}

/* Parts */

static column_part *new_part(planner *p, part_kind kind, const shape *s, const column_path *path)
{
    return NEW(p->l->memory, column_part, kind, s, .title = path->title);
}

static column_part *new_column(planner *p, part_kind kind, const shape *s, const column_path *path)
{
    column_part *part = new_part(p, kind, s, path);
    part->constant = path->constant;
    return part;
}

static bool is_const(const type *t)
{
    if (t->qualifiers & QUALIFIER_CONST)
        return true;
    if (t->kind == TYPE_NAMED && t->named->kind == DECLARED_TYPEDEF)
        return is_const(t->named->type);
    return t->kind == TYPE_ARRAY && is_const(t->inner);
}

static bool is_value(const shape *s)
{
    if (s->kind == SHAPE_ARRAY)
        return s->used == NULL && s->type->length != NULL && is_value(s->inner);
    return s->kind == SHAPE_BITS;
}

static column_part *plan_value(planner *p, const shape *s, const column_path *path)
{
    column_part *part = new_column(p, PART_VALUE, s, path);
    part->is_scratch = path->is_scratch;
    if (path->is_scratch)
        part->access = ACCESS_WRITABLE;
    else if (path->is_count || path->is_const || is_const(s->type) ||
             path->directions == ACCESS_SENT)
        part->access = ACCESS_SENT;
    else
        part->access = path->directions | ACCESS_WRITABLE;
    return part;
}

static column_path enter_field(const planner *p, const column_path *outer, const field *member)
{
    arena *memory = p->l->memory;
    column_path path = *outer;
    path.outer = outer;
    path.field = member;
    if (member->name != NULL) {
        path.title = format(memory, "%s.%s", outer->title, member->name);
        path.constant = format(memory, "%s_%s", outer->constant, member->name);
    }
    if (member->direction != DIRECTION_BOTH)
        path.directions =
            member->direction == DIRECTION_IN ? ACCESS_SENT : path.directions & ACCESS_RETURNED;
    path.is_count = dictionary_find(memory, &p->counts, key_of(p, member)) != NULL;
    return path;
}

static void plan_members(planner *p, column_part *whole, const group *fields,
                         const column_path *outer)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const column_path path = enter_field(p, outer, member);
        if (member->treatment == TREAT_HOST || (member->name == NULL && !is_anonymous(member)))
            continue;
        column_part *part = NULL;
        if (member->width != NULL)
            refuse(p, &path, "a bit-field has no address of its own", "give it a whole type");
        else if (member->type->kind == TYPE_GROUP && member->type->group->is_union)
            refuse(p, &path, "the members of a union share their bytes", "make it a struct");
        else if (is_anonymous(member))
            plan_members(p, whole, member->type->group, &path);
        else if ((part = plan_shape(p, member->shape, path)) != NULL)
            part->field = member;
        if (part != NULL)
            APPEND(p->l->memory, whole->members, part);
    }
}

static column_part *plan_struct(planner *p, const shape *s, const group *fields, column_path path)
{
    if (s->record != NULL && s->record->template_parameters.count > 0)
        return refuse(p, &path, "a view cannot be a template", "use a type that is not one");
    column_part *part = new_part(p, PART_STRUCT, s, &path);
    path.is_const |= is_const(s->type);
    plan_members(p, part, fields, &path);
    return part->members.count > 0 ? part : NULL;
}

/* The marks that number objects cannot tell such a struct from one. */
static column_part *plan_embedded(planner *p, const shape *s, column_path path)
{
    if (table_of(p, s->record) != NULL && (!s->record->is_plain || path.is_in_used_array))
        return refuse(p, &path,
                      format(p->l->memory,
                             "other '%s' objects are rows, and this one is inside another struct",
                             s->record->declaration->name),
                      "make the field a pointer");
    path.is_in_used_array = false;
    return plan_struct(p, s, &s->record->body, path);
}

static bool depends_on_an_index(const expression *e)
{
    return e != NULL && ((e->variable != NULL && e->variable->kind == VARIABLE_INDEX) ||
                         depends_on_an_index(e->condition) || depends_on_an_index(e->left) ||
                         depends_on_an_index(e->right));
}

static column_part *plan_array(planner *p, part_kind kind, const shape *array, column_path path)
{
    path.is_count |= array->count == NULL && is_value(array->inner);
    column_part *inner = plan_shape(p, array->inner, path);
    if (inner == NULL)
        return NULL;
    inner->is_even = kind == PART_ARRAY && inner->kind == PART_ARRAY &&
                     array->inner->kind == SHAPE_POINTER && inner->shape->count != NULL &&
                     !depends_on_an_index(inner->shape->count);
    column_part *part = new_part(p, kind, array, &path);
    part->inner = inner;
    return part;
}

/* An array that lies outside its struct: behind a pointer, or a flexible one. */
static column_part *plan_targets(planner *p, const shape *array, const column_path *outer)
{
    if (array->first != NULL && !is_integer_constant(array->first, 0))
        return refuse(p, outer, "the pointer does not lead to its first element",
                      "point at that element");
    column_path path = *outer;
    path.outer = outer;
    path.element = array->inner->record;
    const bool is_link =
        array->type == NULL && array->used == NULL && is_integer_constant(array->count, 1);
    if (path.element == NULL || path.is_scratch ||
        !(is_link || table_of(p, path.element) != NULL || is_within(outer, path.element)))
        return plan_array(p, PART_ARRAY, array, path);

    note_counts_of(p, array->inner);
    column_part *part = new_column(p, is_link ? PART_LINK : PART_OBJECTS, array, &path);
    part->target = reach_objects(p, path.element, path.directions);
    part->access = path.directions;
    return part;
}

static column_part *plan_pointer(planner *p, const shape *s, column_path path)
{
    if (s->inner == NULL)
        return refuse(p, &path, "a cursor points into another field's array", "keep an index");
    if (s->inner->kind == SHAPE_CHOICE)
        return refuse(p, &path, "its @as chooses between types, as a union does",
                      "give each type a pointer of its own");
    if (s->inner->within != NULL)
        return refuse(p, &path, "it points into the middle of a struct", "point at the struct");
    note_counts_of(p, s->inner);
    path.is_const = is_const(s->type->inner);
    path.is_scratch = s->kind == SHAPE_SCRATCH;
    path.is_in_used_array = false;
    return plan_targets(p, s->inner, &path);
}

static column_part *plan_container(planner *p, const shape *s, column_path path)
{
    const standard_form form = form_of(s->type);
    if (form < STANDARD_VECTOR || form > STANDARD_VIEW ||
        (form == STANDARD_VECTOR && is_builtin(s->inner->inner->type, "bool")))
        return refuse(p, &path,
                      format(p->l->memory, "columns cannot keep a %s",
                             form == STANDARD_VECTOR ? "std::vector<bool>"
                                                     : underlying(s->type)->named->name),
                      "use a struct, a std::vector or a std::unique_ptr");
    path.is_const = path.is_in_used_array = false;
    column_part *part = plan_targets(p, s->inner, &path);
    if (part != NULL) {
        part->container = s->type;
        /* A short string lies in its owner, and kernels cannot write to any. */
        part->is_inside = form == STANDARD_STRING;
    }
    return part;
}

static column_part *plan_inline_array(planner *p, const shape *s, column_path path)
{
    if (s->type->length == NULL)
        return plan_targets(p, s, &path);
    path.is_in_used_array = s->used != NULL;
    column_part *part = plan_array(p, s->used != NULL ? PART_ARRAY : PART_INLINE_ARRAY, s, path);
    if (part != NULL)
        part->is_inside = true;
    return part;
}

static column_part *plan_guarded(planner *p, const shape *s, const column_path *path)
{
    if (s->inner->kind != SHAPE_POINTER && s->inner->kind != SHAPE_SCRATCH)
        return refuse(p, path, "its @if is about more than one pointer", "put @if on each pointer");
    column_part *part = plan_pointer(p, s->inner, *path);
    if (part != NULL)
        part->is_guarded = true;
    return part;
}

static column_part *plan_shape(planner *p, const shape *s, column_path path)
{
    if (++p->n_parts > MAX_COLUMN_PARTS)
        return NULL;
    if (is_value(s))
        return plan_value(p, s, &path);
    if (++path.depth > MAX_COLUMN_DEPTH)
        return refuse(p, &path,
                      format(p->l->memory, "it lies more than %d levels deep", MAX_COLUMN_DEPTH),
                      "nest less");
    note_counts_of(p, s);
    switch (s->kind) {
    case SHAPE_RECORD:
        return plan_embedded(p, s, path);
    case SHAPE_GROUP:
        return plan_struct(p, s, s->type->group, path);
    case SHAPE_ARRAY:
        return plan_inline_array(p, s, path);
    case SHAPE_CHOICE:
        return plan_guarded(p, s, &path);
    case SHAPE_DEDUCED:
        return plan_container(p, s, path);
    case SHAPE_FUNCTION:
        return refuse(p, &path, "it points at a function", "keep a tag in its place");
    default:
        return plan_pointer(p, s, path);
    }
}

static void plan_tables(planner *p)
{
    arena *memory = p->l->memory;
    const char *prefix = format(memory, "%s_column", p->root->declared.record->short_name);
    p->has_learnt = false;
    p->n_parts = 0;
    for (size_t i = 0; i < p->plan->tables.count; i++) {
        object_table *table = p->plan->tables.items[i];
        const record *r = table->record;
        const column_path path = {.title = r->declaration->name,
                                  .constant = i > 0 ? format(memory, "%s_%s", prefix, r->short_name)
                                                    : prefix,
                                  .directions = table->directions};
        table->body = plan_struct(p, NEW(memory, shape, SHAPE_RECORD, r->self->type, .record = r),
                                  &r->body, path);
    }
}

void plan_columns(lowering *l, symbol *root)
{
    const ast_name mark = root->syntax->layout;
    if (!equal(mark.text, "columns")) {
        report(l->log, mark.place, "a type cannot be '@%s'", mark.text);
        advise(l->log, "the only attribute of a type is @columns; the others follow a field");
        return;
    }
    planner *p =
        NEW(l->memory, planner, l, root, .plan = NEW(l->memory, column_plan, .tables = {0}));
    reach_objects(p, root->declared.record, ACCESS_SENT | ACCESS_RETURNED);
    while (p->has_learnt && p->n_parts <= MAX_COLUMN_PARTS)
        plan_tables(p);

    const size_t errors_before = l->log->count;
    p->is_last_pass = true;
    if (p->n_parts <= MAX_COLUMN_PARTS)
        plan_tables(p);
    if (p->n_parts > MAX_COLUMN_PARTS)
        report(l->log, mark.place, "'%s' has too many columns; the limit is %d fields and arrays",
               root->declared.name, MAX_COLUMN_PARTS);
    else if (l->log->count == errors_before && p->plan->tables.items[0]->body == NULL)
        report(l->log, mark.place, "'%s' has no field that goes to the device",
               root->declared.name);
    root->declared.record->columns = p->plan;
}
