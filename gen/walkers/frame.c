/* Collects the lines of one generated function, with its variables and what it captures. */
#include "walkers/frame.h"

#include <stdio.h>
#include <string.h>

static PRINTF(3, 0) void add_line_list(frame *f, const char *suffix, const char *pattern,
                                       va_list arguments)
{
    arena *memory = f->g->memory;
    for (int i = 0; i < f->depth; i++)
        arena_add_text(memory, "    ", 4);
    obstack_vprintf(arena_storage(memory), pattern, arguments);
    arena_add_text(memory, suffix, strlen(suffix));
    APPEND(memory, f->lines, arena_finish_text(memory));
}

void add_line(frame *f, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_line_list(f, "", pattern, arguments);
    va_end(arguments);
}

void open_block(frame *f, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    add_line_list(f, " {", pattern, arguments);
    va_end(arguments);
    f->depth++;
}

void open_else(frame *f)
{
    f->depth--;
    open_block(f, "} else");
}

void close_block(frame *f)
{
    f->depth--;
    const char **opening = f->lines.count >= 2 ? &f->lines.items[f->lines.count - 2] : NULL;
    const size_t indentation = 4 * (size_t)f->depth;
    /* An `if` around one statement needs no braces. */
    if (opening != NULL && strspn(*opening, " ") == indentation &&
        starts_with(*opening + indentation, "if (") && (*opening)[strlen(*opening) - 1] == '{')
        *opening = substring(f->g->memory, *opening, strlen(*opening) - strlen(" {"));
    else
        add_line(f, "}");
}

const char *frame_text(const frame *f)
{
    return join(f->g->memory, f->lines, "\n");
}

const char *new_local(frame *f, const char *wanted)
{
    return local_name(f->g, FORMAT(f->g, "%s%d", wanted, ++f->names_made));
}

const char *call(const frame *f, const char *name, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *rest = format_list(f->g->memory, pattern, arguments);
    va_end(arguments);
    return FORMAT(f->g, "cudagen_%s(%s, %s)", name, f->g->names.walk, rest);
}

void bind(frame *f, const variable *v, const char *text)
{
    if (v != NULL)
        APPEND(f->g->memory, f->bindings, {v, text, false});
}

binding *binding_of(const frame *f, const variable *v)
{
    /* A record's own object comes first, and is what most expressions read. */
    if (f->bindings.count > 0 && f->bindings.items[0].variable == v && v->kind == VARIABLE_OBJECT)
        return &f->bindings.items[0];
    for (size_t i = f->bindings.count; i > 0; i--)
        if (f->bindings.items[i - 1].variable == v)
            return &f->bindings.items[i - 1];
    return NULL;
}

const char *open_loop(frame *f, const variable *index, const char *length)
{
    const char *counter = new_local(f, "i");
    open_block(f, "for (int64_t %s = 0; %s < %s; %s++)", counter, counter, length, counter);
    bind(f, index, counter);
    return counter;
}

static bool has_capture_named(const frame *f, const char *name)
{
    for (size_t i = 0; i < f->captures.count; i++)
        if (equal(f->captures.items[i].name, name))
            return true;
    return false;
}

const char *add_capture(frame *f, const char *name, const char *type_name, const char *dimensions,
                        const char *value)
{
    generator *g = f->g;
    for (size_t i = 0; i < f->captures.count; i++)
        if (equal(f->captures.items[i].value, value))
            return FORMAT(g, "%s->%s", g->names.arguments, f->captures.items[i].name);

    name = local_name(g, name);
    while (has_capture_named(f, name))
        name = local_name(g, FORMAT(g, "%s_%zu", name, f->captures.count));
    const char *gap = type_name[strlen(type_name) - 1] == '*' ? "" : " ";
    APPEND(g->memory, f->captures,
           {name, FORMAT(g, "%s%s%s%s", type_name, gap, name, dimensions), value,
            *dimensions != '\0'});
    return FORMAT(g, "%s->%s", g->names.arguments, name);
}

const char *storage_type(const generator *g, const expression *e)
{
    static const char *const names[] = {[VALUE_SIGNED] = "int64_t",
                                        [VALUE_UNSIGNED] = "uint64_t",
                                        [VALUE_FLOATING] = "double",
                                        [VALUE_POINTER] = "const void *"};
    if (e->value == VALUE_NONE)
        return "int64_t"; /* a container's size */
    return e->value == VALUE_FOREIGN ? spell_instance(g, underlying(e->type)) : names[e->value];
}

const char *input_dimensions(const generator *g, const input *needed)
{
    strings dimensions = {0};
    for (size_t i = 0; i < needed->lengths.count; i++)
        ADD(g, dimensions, "[%s]", spell_constant(g->program, needed->lengths.items[i]));
    return join(g->memory, dimensions, "");
}

const char *const_pointer(const generator *g, const type *t, const char *name)
{
    if (t->kind == TYPE_NAMED || t->spelled_as != NULL)
        return FORMAT(g, "const %s *%s", spell_instance(g, t), name);
    type target = *t;
    target.qualifiers = 0;
    return spell_declaration(g->program,
                             &(type){TYPE_POINTER, .inner = made_const(g->memory, &target)}, name);
}

/* C takes an array of const for an array that is not const, and -Wcast-qual would object. */
const char *const_cast_to(const generator *g, const type *t)
{
    return FORMAT(g, "(%s)%s", const_pointer(g, t, ""),
                  underlying(t)->kind == TYPE_ARRAY ? "(uintptr_t)" : "");
}

/* Whether a pointer to `t` needs a cast to become a `const void *`. */
static bool resists_void(const type *t)
{
    unsigned qualifiers = t->qualifiers;
    while (t->kind == TYPE_ARRAY || (t->kind == TYPE_NAMED && t->named->kind == DECLARED_TYPEDEF)) {
        t = t->kind == TYPE_ARRAY ? t->inner : t->named->type;
        qualifiers |= t->qualifiers;
    }
    return (qualifiers & ~(unsigned)QUALIFIER_CONST) != 0 || t->kind == TYPE_FUNCTION;
}

static const char *as_void(const frame *f, const type *target, const char *pointer)
{
    return resists_void(target) ? FORMAT(f->g, "(const void *)(uintptr_t)%s", pointer) : pointer;
}

const char *address_of(const frame *f, const type *t, const char *place)
{
    if (equal(place, FORMAT(f->g, "(*%s)", f->g->names.self)))
        return as_void(f, t, f->g->names.self);
    return as_void(f, t, FORMAT(f->g, "&%s", place));
}

const char *pointer_in(const frame *f, const type *t, const char *place)
{
    if (underlying(t)->spelled_as != NULL)
        place = FORMAT(f->g, "cudagen_detail::address_in(%s)", place);
    return as_void(f, underlying(t)->inner, place);
}

const char *element_in(const generator *g, const type *t, const char *place, const char *index)
{
    if (underlying(t)->spelled_as == NULL)
        return FORMAT(g, "%s[%s]", place, index);
    return FORMAT(g, "cudagen::%s(%s)[%s]", underlying(t)->kind == TYPE_ARRAY ? "view" : "get",
                  place, index);
}
