/* Expressions as C. Within a walk, what could overflow is a call that the runtime checks. */
#include "walkers/frame.h"

#include <inttypes.h>
#include <string.h>

static const char *checked_name(const expression *e)
{
    static const char *const names[] = {[OP_ADD] = "add",
                                        [OP_SUBTRACT] = "subtract",
                                        [OP_MULTIPLY] = "multiply",
                                        [OP_DIVIDE] = "divide",
                                        [OP_REMAINDER] = "remainder",
                                        [OP_SHIFT_LEFT] = "shift_left",
                                        [OP_SHIFT_RIGHT] = "shift_right"};
    if (e->kind == EXPRESSION_FACTOR)
        return "factor";
    if (e->kind == EXPRESSION_CONVERSION)
        return e->value == VALUE_SIGNED && e->left->value == VALUE_UNSIGNED && !e->subject
                   ? "signed"
                   : NULL;
    return e->kind == EXPRESSION_BINARY && e->value == VALUE_SIGNED && e->op < LENGTH(names)
               ? names[e->op]
               : NULL;
}

static bool is_unsigned_shift(const expression *e)
{
    return e->kind == EXPRESSION_BINARY && e->value == VALUE_UNSIGNED &&
           (e->op == OP_SHIFT_LEFT || e->op == OP_SHIFT_RIGHT);
}

bool can_fail(const expression *e)
{
    if (e == NULL)
        return false;
    const bool checks_right = e->kind == EXPRESSION_ELEMENT || is_unsigned_shift(e);
    return checked_name(e) != NULL || e->kind == EXPRESSION_TARGET || e->kind == EXPRESSION_FIT ||
           e->kind == EXPRESSION_DIFFERENCE || e->kind == EXPRESSION_IS_FUNCTION ||
           (checks_right && e->right->kind != EXPRESSION_INTEGER) || can_fail(e->condition) ||
           can_fail(e->left) || can_fail(e->right);
}

/* Literals are ints and enumerators are enums, which only some operators widen by themselves. */
static const char *wide_operand(frame *f, const expression *e)
{
    const bool is_narrow = e->kind == EXPRESSION_INTEGER && e->value == VALUE_SIGNED;
    return FORMAT(f->g, "%s%s", is_narrow ? "(int64_t)" : "", operand(f, e));
}

static const char *pointer_bits(frame *f, const expression *e)
{
    return e->kind == EXPRESSION_NULL ? "0" : FORMAT(f->g, "(uintptr_t)%s", operand(f, e));
}

static const char *conversion(frame *f, const expression *e)
{
    generator *g = f->g;
    if (e->value == VALUE_TRUTH) {
        if (e->left->value == VALUE_POINTER)
            return FORMAT(g, "%s != 0", pointer_bits(f, e->left));
        return FORMAT(g, "%s%s != 0", e->left->value == VALUE_FOREIGN ? "(cudagen_real)" : "",
                      operand(f, e->left));
    }
    const char *text = operand(f, e->left);
    if (e->subject != NULL)
        text = FORMAT(g, "(%s)%s", spell_instance(g, underlying(e->subject)), text);
    if (e->value == VALUE_FOREIGN)
        return text;
    return FORMAT(g, "(%s)%s", e->value == VALUE_EXACT ? "cudagen_real" : storage_type(g, e), text);
}

static const char *binary(frame *f, const expression *e)
{
    const char *left, *right;
    if (e->left->value == VALUE_POINTER) {
        left = pointer_bits(f, e->left);
        right = pointer_bits(f, e->right);
    } else {
        left = e->value == VALUE_SIGNED ? wide_operand(f, e->left) : operand(f, e->left);
        right = operand(f, e->right);
    }
    if (is_unsigned_shift(e) && can_fail(e) && !f->is_direct)
        right = call(f, "index", "%s, 64", right);
    return FORMAT(f->g, "%s %s %s", left, spell_operator(e->op), right);
}

/* One of the CUDAGEN_AS_ constants, or an expression from which the C compiler works one out. */
static const char *spell_rank(const generator *g, c_type t)
{
    static const char *const names[] = {
        [RANK_INT] = "INT",     [RANK_UNSIGNED] = "UNSIGNED",
        [RANK_LONG] = "LONG",   [RANK_UNSIGNED_LONG] = "UNSIGNED_LONG",
        [RANK_FLOAT] = "FLOAT", [RANK_DOUBLE] = "DOUBLE"};
    strings parts = {0};
    if (t.rank != RANK_INT || t.unknown.count == 0)
        ADD(g, parts, "CUDAGEN_AS_%s", names[t.rank]);
    for (size_t i = 0; i < t.unknown.count; i++) {
        const declaration *named = t.unknown.items[i];
        if (named->kind == DECLARED_CONSTANT)
            ADD(g, parts, "CUDAGEN_AS(__typeof__(%s))", named->name);
        else
            ADD(g, parts, "CUDAGEN_AS(%s)", spell_instance(g, &(type){TYPE_NAMED, .named = named}));
    }
    return join(g->memory, parts, " | ");
}

static const char *rank_to_wrap_in(const generator *g, const expression *e)
{
    const char *own = spell_rank(g, e->c_type);
    if (e->widened == NULL)
        return own;
    return FORMAT(g, "cudagen_if_widened(%s, %s)", own, spell_rank(g, *e->widened));
}

static const char *wrapped(frame *f, const expression *e)
{
    generator *g = f->g;
    const char *rank = rank_to_wrap_in(g, e);
    if (e->value == VALUE_EXACT)
        return FORMAT(g, "cudagen_wrap_real((cudagen_real)%s, %s)", operand(f, e->left), rank);
    const char *flavour = e->purpose == FOR_OFFSET                                 ? "_offset"
                          : e->purpose == FOR_ORDER && e->c_type.unknown.count > 0 ? "_order"
                                                                                   : "";
    return FORMAT(g, "cudagen_wrap%s(%s, %s)", flavour, value(f, e->left), rank);
}

static const char *fitted(frame *f, const expression *e)
{
    generator *g = f->g;
    if (f->is_direct)
        return operand(f, e->left);
    const char *text = value(f, e->left);
    if (e->subject == NULL)
        return call(f, e->purpose == FOR_OFFSET ? "fit_offset" : "fit_operand", "%s, %s", text,
                    rank_to_wrap_in(g, e));
    if (builtin_of(e->subject) != NULL)
        return call(f, "fit", "%s, INT64_MIN, %" PRId64, text, e->integer);
    return call(f, "fit", "%s, CUDAGEN_LEAST_EQUAL(%s), INT64_MAX", text,
                spell_instance(g, e->subject));
}

static const char *difference(frame *f, const expression *e)
{
    const char *end = value(f, e->left), *begin = value(f, e->right);
    const char *stride = size_of(f->g, e->subject);
    if (f->is_direct)
        return FORMAT(f->g, "((int64_t)((uintptr_t)%s - (uintptr_t)%s) / (int64_t)%s)", end, begin,
                      stride);
    return call(f, "difference", "%s, %s, %s", end, begin, stride);
}

static const char *conditional(frame *f, const expression *e)
{
    const char *condition = operand(f, e->condition), *left = wide_operand(f, e->left);
    return FORMAT(f->g, "%s ? %s : %s", condition, left, wide_operand(f, e->right));
}

static const char *floating(const generator *g, double number)
{
    const char *text = FORMAT(g, "%.17g", number);
    return strpbrk(text, ".e") != NULL ? text : FORMAT(g, "%s.0", text);
}

const char *value(frame *f, const expression *e)
{
    generator *g = f->g;
    const char *checked = f->is_direct ? NULL : checked_name(e);
    if (checked != NULL) {
        const char *left = value(f, e->left);
        return e->right != NULL ? call(f, checked, "%s, %s", left, value(f, e->right))
                                : call(f, checked, "%s", left);
    }

    switch (e->kind) {
    case EXPRESSION_INTEGER:
    case EXPRESSION_SIZEOF:
        return spell_constant(g->program, e);
    case EXPRESSION_FLOATING:
        return floating(g, e->floating);
    case EXPRESSION_NULL:
        return "NULL";
    case EXPRESSION_ADDRESS:
        return place_address(f, e->left);
    case EXPRESSION_CONVERSION:
        return conversion(f, e);
    case EXPRESSION_FACTOR:
        return operand(f, e->left);
    case EXPRESSION_WRAP:
        return wrapped(f, e);
    case EXPRESSION_FIT:
        return fitted(f, e);
    case EXPRESSION_DIFFERENCE:
        return difference(f, e);
    case EXPRESSION_IS_FUNCTION:
        if (f->is_direct)
            return FORMAT(g, "%s == (uintptr_t)%s", pointer_bits(f, e->left),
                          e->field->functions.items[e->integer]);
        return call(f, "is_function", "%s, %s, \"%s\"", value(f, e->left),
                    function_list(g, e->field), e->field->functions.items[e->integer]);
    case EXPRESSION_UNARY:
        return FORMAT(g, "%s%s", spell_operator(e->op), operand(f, e->left));
    case EXPRESSION_BINARY:
        return binary(f, e);
    case EXPRESSION_CONDITIONAL:
        return conditional(f, e);
    default:
        return e->is_constant ? FORMAT(g, "(int64_t)%s", spell_constant(g->program, e))
                              : place_value(f, e);
    }
}

const char *operand(frame *f, const expression *e)
{
    const bool is_call = !f->is_direct && checked_name(e) != NULL;
    const bool has_operator = e->kind >= EXPRESSION_UNARY ||
                              (e->kind == EXPRESSION_CONVERSION && e->value == VALUE_TRUTH);
    return has_operator && !is_call ? FORMAT(f->g, "(%s)", value(f, e)) : value(f, e);
}
