/*
 * Operators: the kind of value that each works on, and its result where both operands are known.
 *
 * Integer arithmetic is in int64_t, and a uint64_t that does not fit is an error at run time. The
 * exceptions are comparisons, and what cannot overflow and is done to masks and hashes.
 * promotions.c makes the results agree with C's.
 */
#include "values/values.h"

const expression *apply_unary(const scope *in, operation op, const expression *operand, span place)
{
    const bool keeps_kind =
        op == OP_COMPLEMENT ? operand->value == VALUE_UNSIGNED : operand->value == VALUE_FLOATING;
    const value_kind value = op == OP_NOT ? VALUE_TRUTH
                             : keeps_kind ? operand->value
                                          : VALUE_SIGNED;
    if (op == OP_NEGATE && value == VALUE_SIGNED)
        return apply_binary(in, OP_SUBTRACT, new_integer(in->l, 0), operand,
                            (operand_places){place, place});
    operand = convert(in, operand, value, place);
    if (operand == NULL || op == OP_PLUS)
        return operand;
    const expression *result =
        is_known(operand)
            ? new_known(in->l, value, op == OP_NOT ? !operand->integer : ~operand->integer)
            : new_node(in->l, (expression){EXPRESSION_UNARY, value, .op = op, .left = operand});
    return with_c_type(in->l, result, operand->c_type);
}

/* Folding */

static bool fold_comparison(operation op, int order)
{
    switch (op) {
    case OP_EQUAL:
        return order == 0;
    case OP_NOT_EQUAL:
        return order != 0;
    case OP_LESS:
        return order < 0;
    case OP_LESS_EQUAL:
        return order <= 0;
    case OP_GREATER:
        return order > 0;
    default:
        return order >= 0;
    }
}

static int compare_known(const expression *left, const expression *right)
{
    if (is_negative(left) != is_negative(right))
        return is_negative(left) ? -1 : 1;
    const uint64_t a = (uint64_t)left->integer, b = (uint64_t)right->integer;
    return (a > b) - (a < b);
}

/* Returns false on overflow. The divisor and the shift are known to be in range. */
static bool fold(operation op, bool is_unsigned, int64_t a, int64_t b, int64_t *result)
{
    const bool cannot_divide = !is_unsigned && a == INT64_MIN && b == -1;
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(a, b, result);
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case OP_DIVIDE:
        *result = is_unsigned ? (int64_t)((uint64_t)a / (uint64_t)b) : cannot_divide ? 0 : a / b;
        return !cannot_divide;
    case OP_REMAINDER:
        *result = is_unsigned ? (int64_t)((uint64_t)a % (uint64_t)b) : cannot_divide ? 0 : a % b;
        return true;
    case OP_SHIFT_LEFT:
        *result = (int64_t)((uint64_t)a << b);
        return is_unsigned || *result >> b == a;
    case OP_SHIFT_RIGHT:
        *result = is_unsigned ? (int64_t)((uint64_t)a >> b) : a >> b;
        return true;
    default:
        *result = op == OP_BIT_XOR ? a ^ b : op == OP_BIT_AND || op == OP_AND ? a & b : a | b;
        return true;
    }
}

/* Comparisons */

static bool is_comparison(operation op)
{
    return op >= OP_EQUAL && op <= OP_GREATER_EQUAL;
}

static bool can_hold(const builtin *facts, int bits, bool is_char, const expression *known)
{
    if (is_negative(known))
        return !facts->is_unsigned && (bits == 64 || known->integer >= -(INT64_C(1) << (bits - 1)));
    const int magnitude_bits = bits - !(facts->is_unsigned || is_char);
    return magnitude_bits == 64 || (uint64_t)known->integer >> magnitude_bits == 0;
}

/*
 * A constant that a field can never equal is refused: an array that it is to end would have no end.
 * In C, an unsigned int does equal -1 when all its bits are set, but an unsigned short does not.
 */
static const expression *fit_constant(const scope *in, operation op, const expression *place,
                                      const expression *constant, span at)
{
    lowering *l = in->l;
    if (place->type == NULL || !is_known(constant))
        return constant;
    const bool is_equality = op == OP_EQUAL || op == OP_NOT_EQUAL;
    if (is_equality && place->value == VALUE_FOREIGN && is_negative(constant))
        return new_node(l, (expression){EXPRESSION_FIT, VALUE_SIGNED, .subject = place->type,
                                        .left = constant, .c_type = constant->c_type});

    const builtin *facts = builtin_of(place->type);
    const expression *width = place->field != NULL ? place->field->width : NULL;
    const int bits = facts == NULL                      ? 0
                     : width != NULL && is_known(width) ? (int)width->integer
                                                        : facts->bits;
    if (bits == 0 || (is_equality && bits >= 32 && facts->is_unsigned && is_negative(constant)))
        return constant;
    /* A signed field is converted to the type of `const all = ~0u`, and so can equal it. */
    const bool is_mask = constant->symbol != NULL && (constant->c_type.rank == RANK_UNSIGNED ||
                                                      constant->value == VALUE_UNSIGNED);
    if (is_mask && !facts->is_unsigned)
        return constant;
    if (can_hold(facts, bits, is_builtin(place->type, "char"), constant) ||
        !(is_equality || (facts->is_unsigned && is_negative(constant))))
        return constant;

    report(l->log, at, "the other side of this comparison can never be %s",
           span_text(l->memory, at));
    advise(l->log, "compare it with a value of its own type, which is %s and has %d bit%s",
           facts->is_unsigned ? "unsigned" : "signed", bits, bits == 1 ? "" : "s");
    return NULL;
}

/* Two operands on their way to an operator. Both are NULL once either has been refused. */
typedef struct operands {
    const expression *left, *right;
    c_type type;
} operands;

static operands pair(const scope *in, const expression *left, const expression *right)
{
    return (operands){left, right, common_type(in->l, left->c_type, right->c_type)};
}

static bool has_value(operands both, value_kind value)
{
    return both.left->value == value || both.right->value == value;
}

static operands convert_both(const scope *in, operands both, value_kind to, operand_places at)
{
    both.left = convert(in, both.left, to, at.left);
    both.right = both.left != NULL ? convert(in, both.right, to, at.right) : NULL;
    return both.right != NULL ? both : (operands){0};
}

/* Each becomes a VALUE_SIGNED unless it is a VALUE_UNSIGNED. */
static operands as_integers(const scope *in, operands both, operand_places at, purpose why)
{
    if (both.left->value != VALUE_UNSIGNED)
        both.left = convert(in, both.left, VALUE_SIGNED, at.left);
    if (both.left != NULL && both.right->value != VALUE_UNSIGNED)
        both.right = convert(in, both.right, VALUE_SIGNED, at.right);
    if (both.left == NULL || both.right == NULL)
        return (operands){0};
    if (both.type.rank == RANK_UNSIGNED_LONG)
        both.type.unknown.count = 0;
    return (operands){widen(in->l, both.left, both.type, why),
                      widen(in->l, both.right, both.type, why), both.type};
}

static operands wrap_both(const scope *in, operands both, purpose why)
{
    return (operands){wrap(in->l, both.left, both.type, why),
                      wrap(in->l, both.right, both.type, why), both.type};
}

static operands as_reals(const scope *in, operands both, value_kind value, operand_places at)
{
    if (convert_both(in, both, value, at).left == NULL)
        return (operands){0};
    return (operands){wrap_real(in->l, both.left, both.type, value),
                      wrap_real(in->l, both.right, both.type, value), both.type};
}

static operands as_comparable(const scope *in, operands both, operand_places at)
{
    if (has_value(both, VALUE_FLOATING))
        return as_reals(in, both, VALUE_FLOATING, at);
    if (has_value(both, VALUE_FOREIGN))
        return as_reals(in, both, VALUE_EXACT, at);
    both = as_integers(in, both, at, FOR_TEST);
    if (both.left == NULL || (both.type.unknown.count > 0 && !may_wrap(both.left, both.type) &&
                              !may_wrap(both.right, both.type)))
        return both;
    return wrap_both(in, both, FOR_ORDER);
}

static const expression *compare(const scope *in, operation op, const expression *left,
                                 const expression *right, operand_places at)
{
    operands both = {0};
    if (is_address(left) || is_address(right)) {
        both.left = as_pointer(in, left, at.left);
        both.right = both.left != NULL ? as_pointer(in, right, at.right) : NULL;
    } else {
        left = fit_constant(in, op, right, left, at.left);
        right = left != NULL ? fit_constant(in, op, left, right, at.right) : NULL;
        if (right != NULL)
            both = as_comparable(in, pair(in, left, right), at);
    }
    if (both.right == NULL)
        return NULL;
    if (is_known(both.left) && is_known(both.right))
        return new_known(in->l, VALUE_TRUTH,
                         fold_comparison(op, compare_known(both.left, both.right)));
    return new_node(in->l, (expression){EXPRESSION_BINARY, VALUE_TRUTH, .op = op, .left = both.left,
                                        .right = both.right});
}

/* Arithmetic */

/* The result has the type of the left operand alone. */
static operands shift_operands(const scope *in, operation op, operands both, operand_places at)
{
    lowering *l = in->l;
    const expression *left = both.left, *right = both.right;
    both.type = left->c_type;
    if (left->value != VALUE_UNSIGNED || (op == OP_SHIFT_LEFT && !is_integer_constant(left, 1)))
        left = convert(in, left, VALUE_SIGNED, at.left);
    right = left != NULL ? convert(in, right, VALUE_SIGNED, at.right) : NULL;
    if (right == NULL)
        return (operands){0};
    if (op == OP_SHIFT_RIGHT)
        left = wrap(l, left, both.type, FOR_OPERAND);
    /* C does not say what `1u << 40` is. */
    if (is_known(right) && right->integer >= 32)
        both.type.rank |= RANK_LONG;
    return (operands){left, wrap(l, right, right->c_type, FOR_OFFSET), both.type};
}

/* Converts both operands to the kind of value that the operator works on. */
static operands arithmetic_operands(const scope *in, operation op, operands both, operand_places at)
{
    if (op == OP_AND || op == OP_OR)
        return convert_both(in, (operands){both.left, both.right, {RANK_INT}}, VALUE_TRUTH, at);
    if (op <= OP_DIVIDE && has_value(both, VALUE_FLOATING))
        return as_reals(in, both, VALUE_FLOATING, at);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return shift_operands(in, op, both, at);

    const bool divides = op == OP_DIVIDE || op == OP_REMAINDER;
    both = as_integers(in, both, at, FOR_OPERAND);
    if (both.left == NULL)
        return both;
    if (divides)
        both = wrap_both(in, both, FOR_OPERAND);
    const bool cannot_fail = op >= OP_BIT_AND || (divides && is_known(both.right));
    return convert_both(
        in, both, cannot_fail && has_value(both, VALUE_UNSIGNED) ? VALUE_UNSIGNED : VALUE_SIGNED,
        at);
}

const expression *apply_binary(const scope *in, operation op, const expression *left,
                               const expression *right, operand_places at)
{
    lowering *l = in->l;
    if (is_comparison(op))
        return compare(in, op, left, right, at);

    const operands both = arithmetic_operands(in, op, pair(in, left, right), at);
    if (both.left == NULL)
        return NULL;
    left = both.left;
    right = both.right;
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && is_integer_constant(right, 0)) {
        report(l->log, at.right, "this divides by zero");
        return NULL;
    }
    if ((op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT) && is_known(right) &&
        (uint64_t)right->integer > 63) {
        report(l->log, at.right, "a shift must be by 0 to 63 bits");
        return NULL;
    }
    if (!is_known(left) || !is_known(right)) {
        const expression *node =
            new_node(l, (expression){EXPRESSION_BINARY, left->value, .op = op, .left = left,
                                     .right = right, .c_type = both.type});
        return node->value == VALUE_FLOATING ? wrap_real(l, node, both.type, node->value) : node;
    }

    int64_t result;
    if (fold(op, left->value == VALUE_UNSIGNED, left->integer, right->integer, &result))
        return with_c_type(l, new_known(l, left->value, result), both.type);
    report(l->log, span_between(at.left, at.right), "this overflows 64 bits");
    return NULL;
}

static operands conditional_operands(const scope *in, operands both, operand_places at)
{
    if (has_value(both, VALUE_FLOATING))
        return as_reals(in, both, VALUE_FLOATING, at);
    both = as_integers(in, both, at, FOR_OPERAND);
    if (both.left == NULL || !has_value(both, VALUE_UNSIGNED))
        return both;
    /* A branch that may be negative stays signed, as a first index needs it. */
    const bool stays_signed = may_wrap(both.left, both.type) || may_wrap(both.right, both.type);
    return convert_both(in, both, stays_signed ? VALUE_SIGNED : VALUE_UNSIGNED, at);
}

const expression *apply_conditional(const scope *in, const expression *condition,
                                    const expression *left, const expression *right,
                                    operand_places at)
{
    const operands both = conditional_operands(in, pair(in, left, right), at);
    if (both.left == NULL)
        return NULL;
    expression result = {EXPRESSION_CONDITIONAL, both.left->value,    .condition = condition,
                         .left = both.left,      .right = both.right, .c_type = both.type};
    if (!is_known(condition))
        return new_node(in->l, result);

    /* The chosen branch may be of another type than the whole. */
    const expression *chosen = condition->integer != 0 ? both.left : both.right;
    if (is_known(chosen) || chosen->kind >= EXPRESSION_UNARY)
        return with_c_type(in->l, chosen, both.type);
    result.left = result.right = chosen;
    return new_node(in->l, result);
}
