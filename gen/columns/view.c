/* Declares a view: the C struct of column pointers that kernels take by value. */
#include "columns/view.h"

static const char *declare_levels(const generator *g, size_t count)
{
    return count > 1 ? FORMAT(g, "cudagen_level levels[%zu];", count)
                     : "const uint32_t *offsets;\nuint32_t n_values, first_length;";
}

static const char *declare_part(const generator *g, const column_part *part, const char *name)
{
    strings lines = {0};
    switch (part->kind) {
    case PART_VALUE:
        return FORMAT(
            g, "%s;",
            spell_declaration(g->program, type_of_values(g, part), FORMAT(g, "*%s", name)));
    case PART_LINK:
        return FORMAT(g, "const cudagen_row *%s;", name);
    case PART_INLINE_ARRAY:
        return declare_part(g, part->inner, name);
    case PART_OBJECTS:
        ADD(g, lines, "const cudagen_row *first_rows;\nconst uint32_t *lengths;");
        break;
    case PART_ARRAY: {
        const array_levels levels = levels_of(g, part, name);
        ADD(g, lines, "%s\n%s", declare_levels(g, levels.members.count),
            declare_part(g, levels.element, "values"));
        break;
    }
    case PART_STRUCT:
        for (size_t i = 0; i < part->members.count; i++)
            APPEND(g->memory, lines,
                   declare_part(g, part->members.items[i], part->members.items[i]->field->name));
        break;
    }
    return braced(g, "struct", lines, FORMAT(g, " %s", name));
}

const char *emit_view(generator *g, const record *root)
{
    strings counts = {0}, tables = {0};
    for (size_t i = 0; i < root->columns->tables.count; i++) {
        const object_table *table = root->columns->tables.items[i];
        APPEND(g->memory, counts, table->name);
        if (table->body != NULL)
            APPEND(g->memory, tables, declare_part(g, table->body, table->name));
    }
    const accessor_texts accessors = emit_accessors(g, root);
    return EXPAND(g, "view", {"name", root->declaration->name}, {"root", root->short_name},
                  {"view_type", view_name(g, root)}, {"counts", join(g->memory, counts, ", ")},
                  {"tables", join(g->memory, tables, "\n")}, {"members", accessors.members},
                  {"accessors", accessors.definitions});
}
