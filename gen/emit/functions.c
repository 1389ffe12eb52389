/* The functions of @functions. cudagen_code.h says how a file makes them known to the runtime. */
#include "emit/emit.h"

static const char *scope_of(const generator *g, const field *member)
{
    return as_identifier(g->memory, path_stem(g->memory, member->place.file->path));
}

const char *function_list(const generator *g, const field *member)
{
    return FORMAT(g, "\"%s\", \"%s\"", scope_of(g, member),
                  join(g->memory, member->functions, ", "));
}

void emit_listed_functions(generator *g, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->kind == TYPE_GROUP)
            emit_listed_functions(g, member->type->group);
        for (size_t j = 0; j < member->functions.count && member->inherited_from == NULL; j++) {
            const char *name = member->functions.items[j], *scope = scope_of(g, member);
            const char *id = FORMAT(g, "cudagen_%s_%s", scope, as_identifier(g->memory, name));
            if (dictionary_add(g->memory, &g->header_globals, id, g) == NULL)
                ADD(g, g->header_globals, "CUDAGEN_LISTED_FUNCTION(%s, \"%s\", %s, %s)", id, scope,
                    name, spell_instance(g, underlying(function_pointer_in(member->type))));
        }
    }
}
