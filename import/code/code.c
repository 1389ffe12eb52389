#include "code/code.h"

#include "base/source.h"

code_function *definition_of(code_function *called)
{
    if (called == NULL || called->body != NULL)
        return called;
    return called->definitions.count == 1 ? called->definitions.items[0] : NULL;
}

const node *without_casts(const node *expression)
{
    while (expression->kind == NODE_CAST)
        expression = expression->operands.items[0];
    return expression;
}

bool derives_from(const code_record *derived, const code_record *base)
{
    if (derived == base || derived == NULL)
        return derived == base;
    EACH (parent, derived->bases)
        if (derives_from(parent, base))
            return true;
    return false;
}

const code_type *element_type(const code_type *whole)
{
    while (whole->kind == CODE_ARRAY)
        whole = whole->inner;
    return whole;
}

static const char *key_of(const code_field *field)
{
    return TEXT("%p", (const void *)field);
}

static void note_mentions(const code_function *function, const node *at)
{
    if (at->field != NULL)
        is_first(function, key_of(at->field));
    EACH (operand, at->operands)
        note_mentions(function, operand);
}

bool mentions(const code_function *function, const code_field *field)
{
    if (is_first(function, "mentions"))
        note_mentions(function, function->body);
    return dictionary_find(&heap, function, key_of(field)) != NULL;
}

bool is_set_once(const code_variable *global)
{
    return global->is_described && global->uses.assignments.count <= 1 && !global->uses.is_stepped;
}

bool is_deferred(const code_function *function, const code_field *field)
{
    EACH (deferred, function->deferred)
        if (deferred == field)
            return true;
    return false;
}

const char *line_of(const node *at)
{
    return TEXT("%s:%u", base_name(at->path), at->line);
}
