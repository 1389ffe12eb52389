/*
 * Gives unsigned and float expressions the values that they have in C.
 *
 * Integers are computed exactly, in 64 signed bits, and each expression also notes the type that C
 * would give it. Sums, products and masks agree with C's in all the bits of that type, so they are
 * left alone. A value is wrapped into its type only where the other bits would show: in a test, a
 * comparison, a division, a right shift, a wider type or a count.
 *
 * A count that outgrows 32 bits is an error and does not wrap: the code that allocated the memory
 * may well have had a cast, which a description cannot.
 */
#include "values/values.h"

/* Types */

c_type promoted_type(lowering *l, const type *t, const expression *width)
{
    const declaration *named = underlying(t)->named;
    const bool has_width = width != NULL && is_known(width);
    c_type result = {RANK_INT};
    if (named == NULL || (has_width && width->integer < 32))
        return result;
    if (named->kind == DECLARED_ENUM || (named->kind == DECLARED_SCALAR && !named->is_raw)) {
        APPEND(l->memory, result.unknown, named);
        return result;
    }
    const builtin *facts = &named->builtin;
    if (facts->value == VALUE_FLOATING)
        result.rank = is_builtin(t, "float") ? RANK_FLOAT : RANK_DOUBLE;
    else if (facts->bits == 64 && !(has_width && width->integer == 32))
        result.rank = facts->is_unsigned ? RANK_UNSIGNED_LONG : RANK_LONG;
    else if (facts->bits >= 32 && facts->is_unsigned)
        result.rank = RANK_UNSIGNED;
    return result;
}

static bool has_unknown(c_type t, const declaration *named)
{
    for (size_t i = 0; i < t.unknown.count; i++)
        if (equal(t.unknown.items[i]->name, named->name))
            return true;
    return false;
}

c_type common_type(lowering *l, c_type left, c_type right)
{
    c_type both = {.rank = left.rank | right.rank};
    for (size_t i = 0; i < left.unknown.count; i++)
        APPEND(l->memory, both.unknown, left.unknown.items[i]);
    for (size_t i = 0; i < right.unknown.count; i++)
        if (!has_unknown(left, right.unknown.items[i]))
            APPEND(l->memory, both.unknown, right.unknown.items[i]);
    return both;
}

static bool is_surely_same(c_type own, c_type common)
{
    for (size_t i = 0; i < common.unknown.count; i++)
        if (!has_unknown(own, common.unknown.items[i]))
            return false;
    return own.rank == common.rank && own.unknown.count == common.unknown.count;
}

static bool may_be(c_type t, unsigned rank)
{
    return t.rank == rank || (t.rank < rank && t.unknown.count > 0);
}

/* What an exact value can be, so that generated code wraps only what may need it. */

static bool may_be_negative(const expression *e)
{
    if (e->value == VALUE_UNSIGNED || e->value == VALUE_TRUTH)
        return false;
    if (e->type != NULL)
        return builtin_of(e->type) == NULL || !builtin_of(e->type)->is_unsigned;
    switch (e->kind) {
    case EXPRESSION_INTEGER:
    case EXPRESSION_SIZEOF:
        return e->integer < 0;
    case EXPRESSION_CONVERSION:
    case EXPRESSION_FIT:
        return may_be_negative(e->left);
    case EXPRESSION_WRAP:
        return e->c_type.unknown.count > 0 || e->widened != NULL || e->purpose == FOR_OFFSET;
    case EXPRESSION_BINARY:
    case EXPRESSION_CONDITIONAL:
        if (e->op == OP_BIT_AND)
            return may_be_negative(e->left) && may_be_negative(e->right);
        return e->op == OP_SUBTRACT || may_be_negative(e->left) || may_be_negative(e->right);
    default:
        return true;
    }
}

/* Given that C computes `e` in 32 bits. */
static bool may_outgrow_32_bits(const expression *e)
{
    if (e->kind == EXPRESSION_INTEGER)
        return e->integer > UINT32_MAX;
    if (e->kind == EXPRESSION_UNARY)
        return may_be_negative(e->left);
    if (e->kind == EXPRESSION_WRAP)
        return e->widened != NULL && may_outgrow_32_bits(e->left);
    if (e->kind == EXPRESSION_FIT)
        return may_outgrow_32_bits(e->left);
    if (e->value != VALUE_SIGNED || e->kind < EXPRESSION_BINARY)
        return false;

    const bool left = may_outgrow_32_bits(e->left), right = may_outgrow_32_bits(e->right);
    if (e->kind == EXPRESSION_CONDITIONAL)
        return left || right;
    switch (e->op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_SHIFT_RIGHT:
        return false;
    case OP_BIT_AND:
        return (left || may_be_negative(e->left)) && (right || may_be_negative(e->right));
    case OP_SUBTRACT:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return left || right || may_be_negative(e->right);
    default:
        return true;
    }
}

bool may_wrap(const expression *e, c_type to)
{
    /* What lies in memory is a value of its own type. */
    if (e->type != NULL && is_surely_same(e->c_type, to))
        return false;
    if (may_be(to, RANK_UNSIGNED) && may_outgrow_32_bits(e))
        return true;
    return (may_be(to, RANK_UNSIGNED) || may_be(to, RANK_UNSIGNED_LONG)) && may_be_negative(e);
}

/* Integers */

static bool is_computed(const expression *e)
{
    return is_known(e) || e->kind >= EXPRESSION_UNARY;
}

static const expression *wrap_32_bits(lowering *l, expression node)
{
    const expression *e = node.left;
    const bool is_offset = node.purpose == FOR_OFFSET;
    const bool is_sure = node.c_type.unknown.count == 0 && node.widened == NULL;
    if (is_known(e) && is_sure) {
        const bool stays = e->integer >= (is_offset ? INT32_MIN : 0) && e->integer <= UINT32_MAX;
        return with_c_type(l, stays ? e : new_known(l, VALUE_SIGNED, (uint32_t)e->integer),
                           node.c_type);
    }
    const bool checks = is_offset || node.purpose == FOR_OPERAND;
    if (checks && (may_outgrow_32_bits(e) || (!is_sure && !is_offset))) {
        expression fit = node;
        fit.kind = EXPRESSION_FIT;
        node.left = new_node(l, fit);
    }
    return checks && !may_be_negative(e) ? node.left : new_node(l, node);
}

const expression *wrap(lowering *l, const expression *e, c_type to, purpose why)
{
    if (e == NULL)
        return NULL;
    const bool sees_64_bits = why == FOR_ORDER || why == FOR_OPERAND;
    if (to.rank == RANK_UNSIGNED_LONG && sees_64_bits && e->value != VALUE_UNSIGNED)
        return is_known(e) ? with_c_type(l, new_known(l, VALUE_UNSIGNED, e->integer), to)
                           : new_node(l, (expression){EXPRESSION_CONVERSION, VALUE_UNSIGNED,
                                                      .left = e, .c_type = to});

    /* Both sides of a comparison must be treated alike, so its caller decides. */
    const bool is_asked = why == FOR_ORDER && to.unknown.count > 0;
    const bool shows = sees_64_bits || (is_computed(e) && may_be(to, RANK_UNSIGNED));
    if (e->value != VALUE_SIGNED || !(is_asked || (shows && may_wrap(e, to))))
        return e;
    return wrap_32_bits(
        l, (expression){EXPRESSION_WRAP, VALUE_SIGNED, .left = e, .c_type = to, .purpose = why});
}

const expression *widen(lowering *l, const expression *e, c_type to, purpose why)
{
    if (e == NULL || e->value != VALUE_SIGNED || !is_computed(e) ||
        !may_be(e->c_type, RANK_UNSIGNED) || is_surely_same(e->c_type, to) ||
        (to.rank <= RANK_UNSIGNED && to.unknown.count == 0) || !may_wrap(e, e->c_type))
        return e;
    const bool is_sure = to.rank > RANK_UNSIGNED && e->c_type.unknown.count == 0;
    return wrap_32_bits(
        l,
        (expression){EXPRESSION_WRAP, VALUE_SIGNED, .left = e, .c_type = e->c_type, .purpose = why,
                     .widened = is_sure ? NULL : NEW(l->memory, c_type, to.rank, to.unknown)});
}

/* Whether the number in memory `e` is always one that `facts` can hold. */
static bool always_fits(const expression *e, const builtin *facts)
{
    const builtin *own = e->type != NULL ? builtin_of(e->type) : NULL;
    return own != NULL &&
           (own->is_unsigned == facts->is_unsigned ? own->bits <= facts->bits
                                                   : own->is_unsigned && own->bits < facts->bits);
}

const expression *narrow(lowering *l, const expression *e, const type *t)
{
    const builtin *facts = builtin_of(t);
    if (e == NULL || facts == NULL)
        return e;
    if (facts->bits == 64 || always_fits(e, facts))
        return e;
    /* Signed arithmetic has 64 bits, also on its way into an int. */
    if (!facts->is_unsigned && facts->bits == 32 && !may_be(e->c_type, RANK_UNSIGNED) &&
        !may_be(e->c_type, RANK_UNSIGNED_LONG))
        return e;

    const int64_t largest = (INT64_C(1) << (facts->bits - !facts->is_unsigned)) - 1;
    if (is_known(e) && e->integer >= 0 && e->integer <= largest)
        return e;
    if (!is_known(e))
        e = new_node(l, (expression){EXPRESSION_FIT, VALUE_SIGNED, .left = e, .subject = t,
                                     .integer = largest});
    return new_node(l, (expression){EXPRESSION_CONVERSION, VALUE_SIGNED, .left = e, .subject = t});
}

/* Fractions */

static const expression *new_real(lowering *l, expression_kind kind, value_kind value,
                                  const expression *e, c_type to)
{
    return new_node(l, (expression){kind, value, .left = e, .c_type = to, .purpose = FOR_ORDER});
}

const expression *wrap_real(lowering *l, const expression *e, c_type to, value_kind value)
{
    if (e == NULL)
        return NULL;
    const c_type own = e->c_type;
    if (e->value == VALUE_SIGNED && may_wrap(e, own))
        e = own.unknown.count > 0 ? new_real(l, EXPRESSION_WRAP, VALUE_EXACT, e, own)
                                  : wrap(l, e, own, FOR_ORDER);

    const bool is_small = is_known(e) && e->integer >= 0 && e->integer < 1 << 24;
    const bool is_stored = e->type != NULL || e->kind == EXPRESSION_FLOATING;
    if (!is_small && !(is_stored && is_surely_same(own, to)) && to.rank != RANK_DOUBLE) {
        if (to.unknown.count > 0)
            e = new_real(l, EXPRESSION_WRAP, VALUE_EXACT, e, to);
        else
            return new_node(l, (expression){EXPRESSION_CONVERSION, value, .left = e, .c_type = to,
                                            .subject = named_type(l, find_builtin(l, "float"))});
    }
    return e->value == value ? e : new_real(l, EXPRESSION_CONVERSION, value, e, to);
}
