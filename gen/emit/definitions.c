/* Names each thing that is generated, and declares and defines it where C or C++ needs it. */
#include "emit/emit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *expand(const generator *g, const char *name, const hole *holes)
{
    const template_file *file = template_files;
    while (file->name != NULL && !equal(file->name, name))
        file++;
    const char *text = file->name ? fill_holes(g->memory, file->text, holes, g->name_holes) : NULL;
    if (text == NULL) {
        fprintf(stderr, "cudagen: internal error: cannot fill the template '%s'\n", name);
        abort();
    }
    return text;
}

const char *local_name(const generator *g, const char *wanted)
{
    while (program_uses_name(g->program, wanted))
        wanted = FORMAT(g, "%s_", wanted);
    return wanted;
}

void choose_locals(generator *g)
{
#define CHOOSE(name)                                                                               \
    {                                                                                              \
#name, g->names.name = local_name(g, #name)                                                \
    }
    const hole holes[] = {CHOOSE(walk),      CHOOSE(objects), CHOOSE(count), CHOOSE(closure),
                          CHOOSE(arguments), CHOOSE(self),    CHOOSE(i),     CHOOSE(first),
                          CHOOSE(view),      CHOOSE(object),  CHOOSE(probe), {NULL, NULL}};
#undef CHOOSE
    g->name_holes = arena_copy(g->memory, holes, sizeof holes);
}

/* `lines`, one level further in. */
static const char *indented(const generator *g, const char *lines)
{
    return fill_holes(g->memory, "    ${lines}", (const hole[]){{"lines", lines}, {NULL, NULL}},
                      NULL);
}

const char *braced(const generator *g, const char *head, strings lines, const char *tail)
{
    return FORMAT(g, "%s {\n%s%s}%s;", head, indented(g, join(g->memory, lines, "\n")),
                  lines.count > 0 ? "\n" : "", tail);
}

const char *function_text(const generator *g, const char *head, const char *parameters,
                          const char *body)
{
    return FORMAT(g, "%s(%s)\n{\n%s\n}", head, parameters, indented(g, body));
}

const char *field_title(const generator *g, const field *member)
{
    const char *owner = g->record->declaration->name, *path = field_path(g->memory, member);
    return path != NULL ? FORMAT(g, "%s.%s", owner, path) : owner;
}

const char *artifact_name(const generator *g, const record *owner, const char *artifact)
{
    return FORMAT(g, "%s_cudagen_%s", owner->short_name, artifact);
}

const char *new_stem(const generator *g, const char *wanted)
{
    const char *stem = wanted = as_identifier(g->memory, wanted);
    int *uses = dictionary_find(g->memory, &g->record->short_name, wanted);
    while (dictionary_add(g->memory, &g->record->short_name, stem, NEW(g->memory, int, 1)) != NULL)
        stem = FORMAT(g, "%s%d", wanted, ++*uses);
    return stem;
}

const char *artifact_of(const generator *g, const type *instance, const char *artifact)
{
    const char *name = artifact_name(g, record_of(instance), artifact);
    return g->is_cpp ? FORMAT(g, "cudagen::description<%s>::%s", spell_instance(g, instance), name)
                     : name;
}

const char *arguments_type(const generator *g, const type *instance)
{
    const bool may_depend = underlying(instance)->template_arguments.count > 0;
    return FORMAT(g, "%s%s", may_depend ? "typename " : "", artifact_of(g, instance, "arguments"));
}

const char *spell_template_parameter(const generator *g, const variable *parameter)
{
    return parameter->kind == VARIABLE_TYPE_PARAMETER
               ? FORMAT(g, "typename %s", parameter->name)
               : spell_declaration(g->program, parameter->type, parameter->name);
}

const char *template_parameters(const generator *g)
{
    strings declared = {0};
    for (size_t i = 0; i < g->record->template_parameters.count; i++) {
        const variable *parameter = g->record->template_parameters.items[i];
        APPEND(g->memory, declared, spell_template_parameter(g, parameter));
    }
    return join(g->memory, declared, ", ");
}

const char *template_prefix(const generator *g)
{
    const bool is_template = g->record->template_parameters.count > 0;
    return is_template ? FORMAT(g, "template <%s>\n", template_parameters(g)) : "";
}

static const char *storage(const generator *g, visibility where)
{
    static const char *const in_c[] = {[IN_SOURCE] = "static ",
                                       [EXPORTED] = "",
                                       [WITH_LAYOUT] = "",
                                       [IN_HEADER] = "static inline "};
    return g->is_cpp ? FORMAT(g, "%sinline ", template_prefix(g)) : in_c[where];
}

static const char *defined_name(const generator *g, const char *name)
{
    return g->is_cpp ? FORMAT(g, "cudagen::description<%s>::%s", g->type, name) : name;
}

const char *object_definition(const generator *g, visibility where, const char *type_name,
                              const char *declarator, const char *value)
{
    return FORMAT(g, "%sconst %s %s = %s;", storage(g, where), type_name,
                  defined_name(g, declarator), value);
}

size_t define_object(generator *g, visibility where, const char *type_name, const char *declarator,
                     const char *value)
{
    if (where != WITH_LAYOUT && (g->is_cpp || where == EXPORTED))
        ADD(g, g->declared, "%s const %s %s;", g->is_cpp ? "static" : "CUDAGEN_EXTERN", type_name,
            declarator);
    APPEND(g->memory, g->definitions, object_definition(g, where, type_name, declarator, value));
    return g->definitions.count - 1;
}

void define_function(generator *g, visibility where, const char *result, const char *name,
                     const char *parameters, const char *body)
{
    if (g->is_cpp)
        ADD(g, g->declared, "static %s%s(%s);", result, name, parameters);
    const char *head = FORMAT(g, "%s%s%s", storage(g, where), result, defined_name(g, name));
    const char *text = function_text(g, head, parameters, body);
    strings *section = where == IN_HEADER && !g->is_cpp ? &g->declared : &g->definitions;
    APPEND(g->memory, *section, text);
}

void define_struct(generator *g, visibility where, const char *name, strings members)
{
    strings *section = g->is_cpp || where != IN_SOURCE ? &g->declared : &g->definitions;
    ADD(g, *section, "typedef struct {\n    %s;\n} %s;", join(g->memory, members, ";\n    "), name);
}
