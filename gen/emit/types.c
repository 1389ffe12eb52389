/* The C declarations of a file's constants, enums, typedefs and structs. */
#include "emit/emit.h"

#include <string.h>

/* A comment longer than this goes above its field rather than beside it. */
enum { LONGEST_COMMENTED_LINE = 96 };

/* Parts any two characters that would end the comment, start another, or make a trigraph. */
static const char *comment_line(const generator *g, const char *text)
{
    char *safe = arena_allocate(g->memory, 2 * strlen(text) + 1), *end = safe;
    for (; *text != '\0'; text++) {
        *end++ = *text;
        if (starts_with(text, "*/") || starts_with(text, "/*") || starts_with(text, "?\?/"))
            *end++ = ' ';
    }
    return safe;
}

const char *emit_comment(const generator *g, const char *text)
{
    if (strchr(text, '\n') == NULL)
        return FORMAT(g, "/* %s */", comment_line(g, text));
    strings lines = {0};
    for (char *rest = FORMAT(g, "%s", text); rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        ADD(g, lines, " *%s%s", *line != '\0' ? " " : "", comment_line(g, line));
    }
    return FORMAT(g, "/*\n%s\n */", join(g->memory, lines, "\n"));
}

static const char *commented(const generator *g, const char *comment, const char *code)
{
    if (comment == NULL)
        return code;
    const char *text = emit_comment(g, comment);
    const bool fits = !strchr(text, '\n') && !strchr(code, '\n') &&
                      strlen(code) + strlen(text) < LONGEST_COMMENTED_LINE;
    return fits ? FORMAT(g, "%s %s", code, text) : FORMAT(g, "%s\n%s", text, code);
}

/* Whether the type is C, but to C++ only an extension. */
static bool is_complex(const type *t)
{
    while (t->inner != NULL)
        t = t->inner;
    return is_builtin(t, "float _Complex") || is_builtin(t, "double _Complex");
}

static strings emit_fields(generator *g, const group *fields, bool *is_extension)
{
    strings lines = {0};
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const type *t = member->type;
        const char *name = member->name != NULL ? member->name : "", *code;
        if (t->kind == TYPE_GROUP)
            code = braced(g,
                          FORMAT(g, "%s%s", spell_qualifiers(t->qualifiers),
                                 t->group->is_union ? "union" : "struct"),
                          emit_fields(g, t->group, is_extension),
                          FORMAT(g, "%s%s", *name ? " " : "", name));
        else if (member->width != NULL)
            code = FORMAT(g, "%s : %s;", spell_declaration(g->program, t, name),
                          spell_constant(g->program, member->width));
        else
            code = FORMAT(g, "%s;", spell_declaration(g->program, t, name));
        APPEND(g->memory, lines, commented(g, member->comment, code));
        *is_extension |= is_flexible(member) || is_anonymous(member) || is_complex(t);
    }
    return lines;
}

static const char *emit_struct(generator *g, const declaration *declared)
{
    bool is_extension = false;
    const strings lines = emit_fields(g, &declared->record->body, &is_extension);
    return braced(
        g, FORMAT(g, "%stypedef struct %s", is_extension ? "__extension__ " : "", declared->name),
        lines, FORMAT(g, " %s", declared->name));
}

static const char *emit_enum(const generator *g, const declaration *declared)
{
    strings lines = {0};
    for (size_t i = 0; i < declared->enumerators.count; i++) {
        const declaration *enumerator = declared->enumerators.items[i];
        const char *value = enumerator->value
                                ? FORMAT(g, " = %s", spell_constant(g->program, enumerator->value))
                                : "";
        APPEND(g->memory, lines,
               commented(g, enumerator->comment, FORMAT(g, "%s%s,", enumerator->name, value)));
    }
    if (declared->name == NULL)
        return braced(g, "enum", lines, "");
    return braced(g, FORMAT(g, "typedef enum %s", declared->name), lines,
                  FORMAT(g, " %s", declared->name));
}

/* An enumerator is the only constant that C has, and it must fit in an int. */
static const char *emit_constant(const generator *g, const declaration *declared)
{
    const expression *e = declared->value;
    const char *value = spell_constant(g->program, e);
    if (e->value == VALUE_SIGNED && e->integer == (int32_t)e->integer)
        return FORMAT(g, "enum { %s = %s };", declared->name, value);
    return FORMAT(g, "static const %s %s = %s;",
                  e->value == VALUE_UNSIGNED        ? "uint64_t"
                  : e->c_type.rank == RANK_UNSIGNED ? "uint32_t"
                                                    : "int64_t",
                  declared->name, value);
}

static const char *emit_declaration(generator *g, const declaration *declared)
{
    switch (declared->kind) {
    case DECLARED_CONSTANT:
        return emit_constant(g, declared);
    case DECLARED_ENUM:
        return emit_enum(g, declared);
    case DECLARED_TYPEDEF:
        return FORMAT(g, "%stypedef %s;", is_complex(declared->type) ? "__extension__ " : "",
                      spell_declaration(g->program, declared->type, declared->name));
    default:
        return emit_struct(g, declared);
    }
}

const char *emit_types(generator *g)
{
    strings forward = {0}, texts = {0};
    for (size_t i = 0; i < g->unit->declarations.count; i++) {
        const declaration *declared = g->unit->declarations.items[i];
        if (declared->is_extern)
            continue;
        if (declared->kind == DECLARED_RECORD && declared->record->is_named_early)
            ADD(g, forward, "struct %s;", declared->name);
        APPEND(g->memory, texts, commented(g, declared->comment, emit_declaration(g, declared)));
    }
    return FORMAT(g, "%s%s%s", join(g->memory, forward, "\n"), forward.count > 0 ? "\n\n" : "",
                  join(g->memory, texts, "\n\n"));
}
