/* Writes a type as a C declarator, from the name outwards, and a constant as a C expression. */
#include "model/spelling.h"

#include <inttypes.h>

const char *spell_operator(operation op)
{
    static const char *const spellings[] = {
        [OP_ADD] = "+",          [OP_SUBTRACT] = "-",       [OP_MULTIPLY] = "*",
        [OP_DIVIDE] = "/",       [OP_REMAINDER] = "%",      [OP_SHIFT_LEFT] = "<<",
        [OP_SHIFT_RIGHT] = ">>", [OP_BIT_AND] = "&",        [OP_BIT_OR] = "|",
        [OP_BIT_XOR] = "^",      [OP_EQUAL] = "==",         [OP_NOT_EQUAL] = "!=",
        [OP_LESS] = "<",         [OP_LESS_EQUAL] = "<=",    [OP_GREATER] = ">",
        [OP_AND] = "&&",         [OP_GREATER_EQUAL] = ">=", [OP_OR] = "||",
        [OP_NOT] = "!",          [OP_COMPLEMENT] = "~",     [OP_NEGATE] = "-",
        [OP_PLUS] = "+"};
    return spellings[op];
}

const char *spell_qualifiers(unsigned qualifiers)
{
    static const char *const spellings[] = {"",
                                            "const ",
                                            "volatile ",
                                            "const volatile ",
                                            "__restrict ",
                                            "const __restrict ",
                                            "volatile __restrict ",
                                            "const volatile __restrict "};
    return spellings[qualifiers];
}

static const char *spell_integer(arena *memory, const expression *e)
{
    if (e->symbol != NULL && e->integer == (int32_t)e->integer && e->value == VALUE_SIGNED)
        return e->symbol->name;
    if (e->value == VALUE_UNSIGNED)
        return format(memory, "UINT64_C(%" PRIu64 ")", (uint64_t)e->integer);
    if (e->integer == INT64_MIN)
        return "INT64_MIN";
    return format(memory, e->integer < 0 ? "(%" PRId64 ")" : "%" PRId64, e->integer);
}

/* The C compiler works constants out by its own rules, so a literal must keep its type. */
static const char *spell_operand(const program *whole, const expression *e)
{
    static const char *const casts[] = {[RANK_UNSIGNED] = "(uint32_t)",
                                        [RANK_LONG] = "(int64_t)",
                                        [RANK_UNSIGNED_LONG] = "(uint64_t)"};
    const char *cast = e->kind == EXPRESSION_INTEGER ? casts[e->c_type.rank] : NULL;
    return format(whole->memory, "%s%s", cast != NULL ? cast : "", spell_constant(whole, e));
}

const char *spell_constant(const program *whole, const expression *e)
{
    arena *memory = whole->memory;
    switch (e->kind) {
    case EXPRESSION_INTEGER:
        return spell_integer(memory, e);
    case EXPRESSION_SYMBOL:
        return format(memory, e->symbol->is_extern ? "(%s)" : "%s", e->symbol->name);
    case EXPRESSION_VARIABLE:
        return e->variable->name;
    case EXPRESSION_TYPE:
        return spell_type(whole, e->subject);
    case EXPRESSION_SIZEOF:
        return format(memory, "(int64_t)sizeof(%s)", spell_type(whole, e->subject));
    case EXPRESSION_UNARY:
        return format(memory, "(%s%s)", spell_operator(e->op), spell_constant(whole, e->left));
    case EXPRESSION_BINARY:
        return format(memory, "(%s %s %s)", spell_operand(whole, e->left), spell_operator(e->op),
                      spell_operand(whole, e->right));
    case EXPRESSION_CONDITIONAL:
        return format(memory, "(%s ? %s : %s)", spell_constant(whole, e->condition),
                      spell_operand(whole, e->left), spell_operand(whole, e->right));
    case EXPRESSION_WRAP:
    case EXPRESSION_FIT:
        return spell_operand(whole, e->left);
    default:
        return format(memory,
                      e->value == VALUE_TRUTH      ? "(%s != 0)"
                      : e->value == VALUE_UNSIGNED ? "(uint64_t)%s"
                                                   : "(int64_t)%s",
                      spell_constant(whole, e->left));
    }
}

static const char *spell_name(const program *whole, const declaration *named, strings arguments)
{
    arena *memory = whole->memory;
    if (named->alias != NULL)
        return named->alias;
    if (arguments.count > 0)
        return format(memory, "%s%s<%s>", named->kind == DECLARED_RECORD ? "::" : "", named->name,
                      join(memory, arguments, ", "));
    /* Generated C++ lives in a namespace, whose own names must not hide the user's. */
    if (named->kind == DECLARED_RECORD && whole->language == LANGUAGE_CPP)
        return format(memory, "::%s", named->name);
    if (!named->is_tagged)
        return named->name;
    return format(memory, "%s %s", named->kind == DECLARED_RECORD ? "struct" : "enum", named->name);
}

const char *spell_record(const program *whole, const record *owner)
{
    if (!owner->declaration->is_extern && whole->language == LANGUAGE_C)
        return owner->declaration->name;
    strings arguments = {0};
    for (size_t i = 0; i < owner->template_parameters.count; i++)
        APPEND(whole->memory, arguments, owner->template_parameters.items[i]->name);
    return spell_name(whole, owner->declaration, arguments);
}

static const char *spell_parameters(const program *whole, const type *function)
{
    strings parameters = {0};
    for (size_t i = 0; i < function->parameters.count; i++)
        APPEND(whole->memory, parameters, spell_type(whole, function->parameters.items[i]));
    if (function->is_variadic)
        APPEND(whole->memory, parameters, "...");
    return parameters.count > 0 ? join(whole->memory, parameters, ", ") : "void";
}

static const char *spell_length(const program *whole, const expression *length)
{
    if (length == NULL)
        return "";
    return length->kind == EXPRESSION_SYMBOL ? length->symbol->name : spell_constant(whole, length);
}

const char *spell_declaration(const program *whole, const type *t, const char *name)
{
    arena *memory = whole->memory;
    for (; t->inner != NULL && t->spelled_as == NULL; t = t->inner) {
        if (t->kind != TYPE_POINTER && (name[0] == '*' || name[0] == '&'))
            name = format(memory, "(%s)", name);
        if (t->is_reference)
            name = format(memory, "&%s", name);
        else if (t->kind == TYPE_POINTER)
            name = format(memory, "*%s%s", spell_qualifiers(t->qualifiers), name);
        else if (t->kind == TYPE_FUNCTION)
            name = format(memory, "%s(%s)", name, spell_parameters(whole, t));
        else
            name = format(memory, "%s[%s]", name, spell_length(whole, t->length));
    }

    const unsigned qualifiers = t->qualifiers;
    t = t->spelled_as != NULL ? t->spelled_as : t;
    strings arguments = {0};
    for (size_t i = 0; i < t->template_arguments.count; i++)
        APPEND(memory, arguments, spell_constant(whole, t->template_arguments.items[i]));
    const char *base = t->kind == TYPE_NAMED ? spell_name(whole, t->named, arguments)
                       : t->group->is_union  ? "union { ... }"
                                             : "struct { ... }";
    if (t->qualifiers == 0 && name[0] == '\0')
        return base;
    return format(memory, "%s%s%s%s", spell_qualifiers(qualifiers), base,
                  name[0] != '\0' ? " " : "", name);
}

const char *spell_type(const program *whole, const type *t)
{
    return spell_declaration(whole, t, "");
}
