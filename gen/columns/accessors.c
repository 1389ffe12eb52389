/*
 * The C++ side of a view. For each table there is a function cudagen_at that gives one row: a
 * reference, a struct of references, or one of the accessors in cudagen_view.hpp.
 */
#include "columns/view.h"

typedef struct accessor_set {
    generator *g;
    const record *root;
    const char *view_type, *row;
    /* Objects' functions come first, since those of links call them. */
    strings structs, functions_of_objects, functions;
    size_t n_tables;
} accessor_set;

/* How one row's part is declared, and what it is. */
typedef struct accessor {
    const char *type, *value;
} accessor;

static accessor access_part(accessor_set *set, const column_part *part, const char *member);

static const char *function_at(const accessor_set *set, size_t table, const char *value)
{
    const generator *g = set->g;
    return function_text(g, "CUDAGEN_ACCESSOR decltype(auto) cudagen_at",
                         FORMAT(g, "const %s &%s, cudagen_view::table<%zu>, size_t %s",
                                set->view_type, g->names.view, table, set->row),
                         FORMAT(g, "return %s;", value));
}

/* Returns the number of the new table. */
static size_t add_elements(accessor_set *set, const column_part *element, const char *member)
{
    const generator *g = set->g;
    const accessor one = access_part(set, element, member);
    const char *value = one.type != NULL ? FORMAT(g, "%s%s", one.type, one.value) : one.value;
    APPEND(g->memory, set->functions,
           function_at(set, set->n_tables,
                       element->kind == PART_LINK ? FORMAT(g, "*%s", value) : value));
    return set->n_tables++;
}

static accessor array_of(const accessor_set *set, size_t table, size_t depth, const char *rows)
{
    const generator *g = set->g;
    return (accessor){FORMAT(g, "cudagen_view::array<%s, %zu%s>", set->view_type, table,
                             depth > 1 ? FORMAT(g, ", %zu", depth) : ""),
                      FORMAT(g, "{&%s, %s}", g->names.view, rows)};
}

static accessor access_array(accessor_set *set, const column_part *array, const char *member)
{
    const generator *g = set->g;
    const array_levels levels = levels_of(g, array, member);
    const size_t depth = levels.members.count;
    return array_of(set, add_elements(set, levels.element, FORMAT(g, "%s.values", member)), depth,
                    depth > 1
                        ? FORMAT(g, "cudagen_view::rectangle(%s.levels, %s)", member, set->row)
                        : FORMAT(g, "cudagen_view::between(%s.offsets, %s)", member, set->row));
}

/* `values` has those of the struct's base, if it has one. `whole` may be NULL. */
static const char *define_row(accessor_set *set, const char *head, strings values,
                              const column_part *whole, const char *member)
{
    const generator *g = set->g;
    strings lines = {0};
    for (size_t i = 0; whole != NULL && i < whole->members.count; i++) {
        const column_part *part = whole->members.items[i];
        const char *name = part->field->name;
        const accessor one = access_part(set, part, FORMAT(g, "%s.%s", member, name));
        const bool is_array = part->shape->type != NULL && part->shape->type->kind == TYPE_ARRAY;
        if (one.type != NULL)
            ADD(g, lines, "%s %s;", one.type, name);
        else
            ADD(g, lines, "%s;",
                spell_declaration(
                    g->program, type_of_values(g, part),
                    FORMAT(g, "%s&%s%s", is_array ? "(" : "", name, is_array ? ")" : "")));
        APPEND(g->memory, values, one.value);
    }
    APPEND(g->memory, set->structs, braced(g, FORMAT(g, "struct %s", head), lines, ""));
    return FORMAT(g, "{%s}", join(g->memory, values, ", "));
}

/* A value has no `type`: it is a reference. */
static accessor access_part(accessor_set *set, const column_part *part, const char *member)
{
    const generator *g = set->g;
    const char *row = set->row, *name;
    switch (part->kind) {
    case PART_VALUE:
        return (accessor){NULL, FORMAT(g, "%s[%s]", member, row)};
    case PART_LINK:
        return (accessor){
            FORMAT(g, "cudagen_view::link<%s, %zu>", set->view_type, part->target->number),
            FORMAT(g, "{&%s, %s + %s}", g->names.view, member, row)};
    case PART_OBJECTS:
        return array_of(
            set, part->target->number, 1,
            FORMAT(g, "cudagen_view::objects(%s.first_rows, %s.lengths, %s)", member, member, row));
    case PART_ARRAY:
        return access_array(set, part, member);
    case PART_INLINE_ARRAY:
        name = spell_constant(g->program, part->shape->count);
        return array_of(set, add_elements(set, part->inner, member), 1,
                        FORMAT(g, "{%s * size_t{%s}, {%s}}", row, name, name));
    default:
        name = artifact_name(g, set->root, FORMAT(g, "row%zu", set->n_tables++));
        return (accessor){name, define_row(set, name, (strings){0}, part, member)};
    }
}

accessor_texts emit_accessors(generator *g, const record *root)
{
    const column_plan *plan = root->columns;
    accessor_set set = {g, root, view_name(g, root), local_name(g, "row"),
                        .n_tables = plan->tables.count};
    strings members = {0};
    for (size_t i = 0; i < plan->tables.count; i++) {
        const object_table *table = plan->tables.items[i];
        const char *row_type = FORMAT(g, "%s::%s_row", set.view_type, table->record->short_name);
        strings base = {0};
        ADD(g, base, "{static_cast<cudagen_row>(%s)}", set.row);
        const char *value =
            define_row(&set,
                       FORMAT(g, "%s : cudagen_view::cudagen_object<%s_row>", row_type,
                              table->record->short_name),
                       base, table->body, FORMAT(g, "%s.%s", g->names.view, table->name));
        APPEND(g->memory, set.functions_of_objects,
               function_at(&set, i, FORMAT(g, "%s%s", row_type, value)));
        APPEND(g->memory, members,
               EXPAND(g, "view_table", {"name", table->record->short_name}, {"member", table->name},
                      {"view_type", set.view_type}, {"table", FORMAT(g, "%zu", i)}));
    }
    const hole root_name = {"root", root->short_name}, view_type = {"view_type", set.view_type};
    return (accessor_texts){
        join(g->memory, members, "\n"),
        EXPAND(g, "accessors", root_name, view_type,
               {"structs", join(g->memory, set.structs, "\n\n")},
               {"objects_at", join(g->memory, set.functions_of_objects, "\n\n")},
               {"elements_at", join(g->memory, set.functions, "\n\n")})};
}
