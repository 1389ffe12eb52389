/*
 * Writes the schema that tells the runtime where each column comes from on the host and where it
 * lies in the view, and a constant for each column. cudagen_columns.h explains its tables.
 */
#include "columns/view.h"

typedef struct table_entry {
    const char *name, *kind, *of_objects, *of_elements;
    unsigned access;
    size_t home;
} table_entry;

typedef struct schema {
    generator *g;
    LIST(table_entry) tables;
    strings columns, constants;
} schema;

/* Where a part lies, on the host and in the view. */
typedef struct location {
    size_t table;
    /* The table whose rows hold the part's bytes. */
    size_t holder;
    /* From the start of the row; NULL for 0. Fields are measured from the struct `owner`. */
    const char *offset, *owner, *owner_offset;
    const char *member;
} location;

static void add_part(schema *s, const column_part *part, location at);

static const char *spell_access(const generator *g, unsigned access)
{
    static const char *const names[] = {"CUDAGEN_SENT", "CUDAGEN_RETURNED", "CUDAGEN_WRITABLE"};
    strings words = {0};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (access & 1u << i)
            APPEND(g->memory, words, names[i]);
    return words.count > 0 ? join(g->memory, words, " | ") : "0";
}

static const char *in_view(const generator *g, const char *member, const char *suffix)
{
    return FORMAT(g, "offsetof(%s, %s%s)", view_name(g, g->record), member, suffix);
}

static const char *offset_of_field(const generator *g, const field *member, location at)
{
    const char *offset = field_begin(g, at.owner, member);
    return at.owner_offset != NULL ? FORMAT(g, "%s + %s", at.owner_offset, offset) : offset;
}

/* The offset and size of the field that is a pointer's whole extent, if there is one. */
static const char *spell_count(const generator *g, const column_part *part, location at)
{
    const expression *count = part->shape->count;
    if (part->field == NULL || part->field->shape->kind != SHAPE_POINTER || count == NULL ||
        part->shape->used != NULL)
        return "0, 0";
    if (count->kind == EXPRESSION_CONVERSION && count->subject == NULL)
        count = count->left;
    if (count->kind != EXPRESSION_MEMBER || count->left->kind != EXPRESSION_VARIABLE ||
        count->left->variable->kind != VARIABLE_OBJECT || count->field->width != NULL)
        return "0, 0";
    const declaration *integer = underlying(count->type)->named;
    if (integer == NULL || (integer->builtin.bits != 32 && integer->builtin.bits != 64))
        return "0, 0";
    return FORMAT(g, "%s, %s", offset_of_field(g, count->field, at), size_of(g, count->type));
}

/* `size` is NULL for a column that the walker fills. */
static void add_column(schema *s, const column_part *part, const char *kind, location at,
                       size_t target, const char *size, const char *suffix)
{
    const generator *g = s->g;
    if (part->constant != NULL && !equal(kind, "LENGTHS"))
        ADD(g, s->constants, "%s = %zu,", part->constant, s->columns.count);
    ADD(g, s->columns, "{\"%s\", CUDAGEN_%s, %s, %zu, %zu, %s, %s, %s, %s}", part->title, kind,
        spell_access(g, part->kind == PART_VALUE ? part->access : ACCESS_SENT), at.table, target,
        at.offset != NULL ? at.offset : "0", size != NULL ? size : "0", spell_count(g, part, at),
        in_view(g, at.member, suffix));
}

static size_t add_elements(schema *s, const column_part *array, location at)
{
    const generator *g = s->g;
    const bool is_inline = array->kind == PART_INLINE_ARRAY;
    const char *place = is_inline ? FORMAT(g, "%s, %s", at.offset != NULL ? at.offset : "0",
                                           spell_constant(g->program, array->shape->count))
                                  : "0, 0";
    APPEND(g->memory, s->tables,
           {array->title, is_inline ? "INLINE_ELEMENTS" : "ELEMENTS", "NULL, 0",
            .of_elements =
                FORMAT(g, "%s, %zu, %s", size_of(g, array->shape->inner->type), at.table, place)});
    return s->tables.count - 1;
}

/* Inline arrays of links are one column, as those of numbers are. */
static const column_part *only_links(const column_part *part)
{
    while (part->kind == PART_INLINE_ARRAY)
        part = part->inner;
    return part->kind == PART_LINK && !part->is_guarded ? part : NULL;
}

static void add_array(schema *s, const column_part *array, location at)
{
    const array_levels levels = levels_of(s->g, array, at.member);
    const char *values = FORMAT(s->g, "%s.values", at.member);
    for (size_t i = 0; i < levels.members.count; i++, array = array->inner) {
        const size_t table = add_elements(s, array, at);
        at.member = levels.members.items[i];
        add_column(s, array, i > 0 ? "EVEN_OFFSETS" : "OFFSETS", at, table, NULL, "");
        at = (location){table, array->is_inside ? at.holder : table, .member = values};
    }
    add_part(s, levels.element, at);
}

static void add_lengths(schema *s, const column_part *objects, location at)
{
    table_entry *target = &s->tables.items[objects->target->number];
    if (at.table == 0 && target->home == 0 && objects->access == (ACCESS_SENT | ACCESS_RETURNED))
        target->home = s->columns.count;
    add_column(s, objects, "LENGTHS", at, objects->target->number, NULL, ".lengths");
}

static void add_members(schema *s, const column_part *whole, location at)
{
    generator *g = s->g;
    if (whole->shape->record != NULL && whole->shape->record->is_exposed)
        add_once(g->memory, &g->definitions,
                 FORMAT(g, "CUDAGEN_CHECK_ROW(\"%s\", %s);",
                        whole->shape->record->declaration->name,
                        spell_instance(g, whole->shape->type)));
    if (whole->shape->record != NULL) {
        at.owner = spell_instance(g, whole->shape->type);
        at.owner_offset = at.offset;
    }
    for (size_t i = 0; i < whole->members.count; i++) {
        const field *member = whole->members.items[i]->field;
        location inner = at;
        inner.offset = offset_of_field(g, member, at);
        inner.member = FORMAT(g, "%s.%s", at.member, member->name);
        add_part(s, whole->members.items[i], inner);
    }
}

static void add_part(schema *s, const column_part *part, location at)
{
    const column_part *link = only_links(part);
    if (part->container != NULL)
        at.offset =
            FORMAT(s->g, "%s + cudagen_detail::words<%s>::pointer",
                   at.offset != NULL ? at.offset : "0", spell_instance(s->g, part->container));
    if (link != NULL) {
        add_column(s, link, "LINKS", at, link->target->number,
                   link == part ? "sizeof(void *)" : size_of(s->g, part->shape->type), "");
    } else if (part->kind == PART_VALUE) {
        add_column(s, part, "VALUES", at, 0, size_of(s->g, part->shape->type), "");
        s->tables.items[at.holder].access |= part->is_scratch ? 0 : part->access;
    } else if (part->target != NULL) {
        add_column(s, part, "FIRST_ROWS", at, part->target->number, NULL, "");
        if (part->kind == PART_OBJECTS)
            add_lengths(s, part, at);
    } else if (part->kind == PART_STRUCT) {
        add_members(s, part, at);
    } else if (part->kind == PART_INLINE_ARRAY) {
        add_part(s, part->inner,
                 (location){add_elements(s, part, at), at.holder, .member = at.member});
    } else {
        add_array(s, part, at);
    }
}

static const char *define_list(generator *g, const char *type_name, const char *part,
                               strings entries)
{
    const char *name = artifact_name(g, g->record, part);
    define_object(g, IN_SOURCE, type_name, FORMAT(g, "%s[%zu]", name, entries.count),
                  FORMAT(g, "{\n    %s}", join(g->memory, entries, ",\n    ")));
    return FORMAT(g, "%s, %zu", name, entries.count);
}

void emit_schema(generator *g)
{
    const column_plan *plan = g->record->columns;
    schema s = {.g = g};
    for (size_t i = 0; i < plan->tables.count; i++) {
        const object_table *table = plan->tables.items[i];
        APPEND(g->memory, s.tables,
               {table->record->declaration->name, "OBJECTS",
                FORMAT(g, "&%s, %s", artifact_of(g, table->record->self->type, "type"),
                       in_view(g, "count.", table->name)),
                .of_elements = "0, 0, 0, 0"});
    }
    for (size_t i = 0; i < plan->tables.count; i++)
        if (plan->tables.items[i]->body != NULL)
            add_part(&s, plan->tables.items[i]->body,
                     (location){i, i, .member = plan->tables.items[i]->name});

    strings tables = {0};
    for (const table_entry *each = s.tables.items; each < s.tables.items + s.tables.count; each++)
        ADD(g, tables, "{\"%s\", CUDAGEN_%s, %s, %s, %zu, %s}", each->name, each->kind,
            spell_access(g, each->access), each->of_objects, each->home, each->of_elements);
    const char *table_list = define_list(g, "cudagen_table", "schema_tables", tables);
    const char *column_list = define_list(g, "cudagen_column_source", "schema_columns", s.columns);
    define_object(g, EXPORTED, "cudagen_schema", artifact_name(g, g->record, "schema"),
                  FORMAT(g, "{\n    sizeof(%s), %s, %zu, %s, %s}", view_name(g, g->record),
                         table_list, plan->tables.count, column_list, own_layout(g)));
    ADD(g, g->interface, "/* The columns that a pull or a push of %s can choose. */\n%s",
        view_name(g, g->record), braced(g, "enum", s.constants, ""));
}
