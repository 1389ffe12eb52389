/*
 * Operators: the kind of value that each works on, and its result where both operands are known.
 *
 * Integer arithmetic is in int64_t, and a uint64_t that does not fit is an error at run time. The
 * exceptions are what cannot overflow and is done to masks and hashes, and comparisons, which are
 * exact.
 */
#include "lower.h"

#include <inttypes.h>

static const expression *new_node(lowering *l, expression e)
{
    e.is_constant = e.value != VALUE_FLOATING && e.left->is_constant &&
                    (e.right == NULL || e.right->is_constant) &&
                    (e.condition == NULL || e.condition->is_constant);
    return arena_copy(l->memory, &e, sizeof e);
}

static const expression *new_known(lowering *l, value_kind value, int64_t bits)
{
    return NEW(l->memory, expression, EXPRESSION_INTEGER, value, .is_constant = true,
               .integer = bits);
}

static bool is_known(const expression *e)
{
    return e->kind == EXPRESSION_INTEGER;
}

static bool is_negative(const expression *e)
{
    return is_known(e) && e->value == VALUE_SIGNED && e->integer < 0;
}

static bool is_array(const expression *e)
{
    return e->type != NULL && underlying(e->type)->kind == TYPE_ARRAY;
}

static bool is_address(const expression *e)
{
    return e->value == VALUE_POINTER || is_array(e);
}

const char *describe_value(const expression *e)
{
    if (e->value == VALUE_FLOATING)
        return "a floating-point number";
    if (is_address(e))
        return is_array(e) ? "an array" : "a pointer";
    return e->value == VALUE_NONE ? "not a plain number" : "an integer";
}

static const expression *refuse(const scope *in, const expression *e, span place,
                                const char *needed)
{
    report(in->l->log, place, "%s is needed here, and '%s' is %s", needed,
           span_text(in->l->memory, place), describe_value(e));
    return NULL;
}

static const expression *as_pointer(const scope *in, const expression *e, span place)
{
    const variable *root = place_root(e)->variable;
    if (is_integer_constant(e, 0))
        return NEW(in->l->memory, expression, .kind = EXPRESSION_NULL, .value = VALUE_POINTER);
    if (is_array(e) && root != NULL && root->kind == VARIABLE_PARAMETER) {
        report(in->l->log, place, "an array in a parameter has no address");
        return NULL;
    }
    if (is_array(e))
        return new_node(in->l, (expression){EXPRESSION_ADDRESS, VALUE_POINTER, .left = e});
    return e->value == VALUE_POINTER ? e : refuse(in, e, place, "a pointer");
}

static void note_integer(const scope *in, const declaration *scalar)
{
    if (in->owner != NULL && dictionary_add(in->l->memory, &in->owner->declared.record->integers,
                                            scalar->name, in->owner) == NULL)
        APPEND(in->l->memory, in->owner->declared.record->integers, scalar);
}

static const expression *convert_known(const scope *in, const expression *e, value_kind to,
                                       span place)
{
    if (to == VALUE_TRUTH)
        return new_known(in->l, to, e->integer != 0);
    if (to == VALUE_SIGNED && e->integer < 0) {
        report(in->l->log, place, "this does not fit in a signed 64-bit integer");
        return NULL;
    }
    return new_known(in->l, to, e->integer);
}

const expression *convert(const scope *in, const expression *e, value_kind to, span place)
{
    if (e == NULL || e->value == to)
        return e;
    const bool to_integer = to == VALUE_SIGNED || to == VALUE_UNSIGNED;
    if (to == VALUE_TRUTH && is_address(e))
        e = as_pointer(in, e, place);
    else if (e->value == VALUE_NONE || e->value == VALUE_POINTER)
        return refuse(in, e, place, "a number");
    else if (to_integer && e->value == VALUE_FLOATING)
        return refuse(in, e, place, "an integer");
    else if (is_known(e) && (to_integer || to == VALUE_TRUTH))
        return convert_known(in, e, to, place);
    else if (to_integer && e->value == VALUE_FOREIGN)
        note_integer(in, underlying(e->type)->named);
    return e != NULL ? new_node(in->l, (expression){EXPRESSION_CONVERSION, to, .left = e}) : NULL;
}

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
    if (is_known(operand))
        return new_known(in->l, value, op == OP_NOT ? !operand->integer : ~operand->integer);
    return new_node(in->l, (expression){EXPRESSION_UNARY, value, .op = op, .left = operand});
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
 * In C, an unsigned int equals -1 when all its bits are set, and people end arrays that way. So a
 * constant that is compared with a field takes that field's type where C would give it that, and
 * one that the field can never equal is refused: such an array would have no end.
 */
static const expression *fit_constant(const scope *in, operation op, const expression *place,
                                      const expression *constant, span at)
{
    lowering *l = in->l;
    if (place->type == NULL || !constant->is_constant)
        return constant;
    const bool is_equality = op == OP_EQUAL || op == OP_NOT_EQUAL;
    const builtin *facts = builtin_of(place->type);
    const expression *width = place->field != NULL ? place->field->width : NULL;
    const int bits = facts == NULL                      ? 0
                     : width != NULL && is_known(width) ? (int)width->integer
                                                        : facts->bits;
    const bool wraps = is_equality && bits >= 32 && facts->is_unsigned;

    if ((wraps && !is_known(constant)) ||
        (is_equality && place->value == VALUE_FOREIGN && is_negative(constant)))
        return NEW(l->memory, expression, EXPRESSION_CONVERSION, place->value, .type = place->type,
                   .subject = place->type, .left = constant);
    if (bits == 0 || !is_known(constant))
        return constant;
    if (wraps && is_negative(constant))
        return new_known(l, place->value,
                         (int64_t)((uint64_t)constant->integer << (64 - bits) >> (64 - bits)));
    if (can_hold(facts, bits, is_builtin(place->type, "char"), constant) ||
        !(is_equality || (facts->is_unsigned && is_negative(constant))))
        return constant;

    report(l->log, at, "the other side of this comparison can never be %s",
           span_text(l->memory, at));
    advise(l->log, "compare it with a value of its own type, which is %s and has %d bit%s",
           facts->is_unsigned ? "unsigned" : "signed", bits, bits == 1 ? "" : "s");
    return NULL;
}

static bool fits_unsigned(const expression *e)
{
    return e->value == VALUE_UNSIGNED || e->value == VALUE_TRUTH ||
           (is_known(e) && !is_negative(e));
}

static value_kind comparison_kind(const expression *left, const expression *right)
{
    const value_kind a = left->value, b = right->value;
    if (a == VALUE_FLOATING || b == VALUE_FLOATING)
        return VALUE_FLOATING;
    if (a == VALUE_FOREIGN || b == VALUE_FOREIGN)
        return VALUE_EXACT;
    if (a != VALUE_UNSIGNED && b != VALUE_UNSIGNED)
        return VALUE_SIGNED;
    return fits_unsigned(left) && fits_unsigned(right) ? VALUE_UNSIGNED : VALUE_EXACT;
}

static const expression *compare(const scope *in, operation op, const expression *left,
                                 const expression *right, operand_places at)
{
    if (is_known(left) && is_known(right))
        return new_known(in->l, VALUE_TRUTH, fold_comparison(op, compare_known(left, right)));
    if (is_address(left) || is_address(right)) {
        left = as_pointer(in, left, at.left);
        right = left != NULL ? as_pointer(in, right, at.right) : NULL;
    } else {
        left = fit_constant(in, op, right, left, at.left);
        right = left != NULL ? fit_constant(in, op, left, right, at.right) : NULL;
        if (right == NULL)
            return NULL;
        const value_kind value = comparison_kind(left, right);
        left = convert(in, left, value, at.left);
        right = left != NULL ? convert(in, right, value, at.right) : NULL;
    }
    if (right == NULL)
        return NULL;
    return new_node(in->l, (expression){EXPRESSION_BINARY, VALUE_TRUTH, .op = op, .left = left,
                                        .right = right});
}

/* Arithmetic */

static const expression *subtract_pointers(const scope *in, const expression *left,
                                           const expression *right, operand_places at)
{
    lowering *l = in->l;
    const span whole = span_between(at.left, at.right);
    const type *a = left->type != NULL ? underlying(left->type)->inner : NULL;
    const type *b = right->type != NULL ? underlying(right->type)->inner : NULL;
    if (a == NULL || b == NULL || underlying(a)->kind != underlying(b)->kind ||
        underlying(a)->named != underlying(b)->named) {
        report(l->log, whole, "only pointers to the same type can be subtracted");
        return NULL;
    }
    if (is_builtin(a, "void"))
        a = named_type(l, find_builtin(l, "char"));
    left = require_complete(l, a, whole) ? as_pointer(in, left, at.left) : NULL;
    right = left != NULL ? as_pointer(in, right, at.right) : NULL;
    if (right == NULL)
        return NULL;
    return new_node(l, (expression){EXPRESSION_DIFFERENCE, VALUE_SIGNED, .subject = a, .left = left,
                                    .right = right});
}

static value_kind arithmetic_kind(operation op, const expression *left, const expression *right)
{
    const bool left_is_unsigned = left->value == VALUE_UNSIGNED;
    if (op == OP_AND || op == OP_OR)
        return VALUE_TRUTH;
    if (op <= OP_DIVIDE && (left->value == VALUE_FLOATING || right->value == VALUE_FLOATING))
        return VALUE_FLOATING;
    switch (op) {
    case OP_DIVIDE:
    case OP_REMAINDER:
        return left_is_unsigned && is_known(right) && !is_negative(right) ? VALUE_UNSIGNED
                                                                          : VALUE_SIGNED;
    case OP_SHIFT_LEFT:
        return left_is_unsigned && is_integer_constant(left, 1) ? VALUE_UNSIGNED : VALUE_SIGNED;
    case OP_SHIFT_RIGHT:
        return left_is_unsigned ? VALUE_UNSIGNED : VALUE_SIGNED;
    case OP_BIT_AND:
    case OP_BIT_OR:
    case OP_BIT_XOR:
        return left_is_unsigned || right->value == VALUE_UNSIGNED ? VALUE_UNSIGNED : VALUE_SIGNED;
    default:
        return VALUE_SIGNED;
    }
}

const expression *apply_binary(const scope *in, operation op, const expression *left,
                               const expression *right, operand_places at)
{
    lowering *l = in->l;
    if (is_comparison(op))
        return compare(in, op, left, right, at);
    if (op == OP_SUBTRACT && is_address(left) && is_address(right))
        return subtract_pointers(in, left, right, at);

    const bool is_shift = op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
    const value_kind value = arithmetic_kind(op, left, right);
    left = convert(in, left, value, at.left);
    right = left != NULL ? convert(in, right, is_shift ? VALUE_SIGNED : value, at.right) : NULL;
    if (right == NULL)
        return NULL;
    if ((op == OP_DIVIDE || op == OP_REMAINDER) && is_integer_constant(right, 0)) {
        report(l->log, at.right, "this divides by zero");
        return NULL;
    }
    if (is_shift && is_known(right) && (uint64_t)right->integer > 63) {
        report(l->log, at.right, "a shift must be by 0 to 63 bits");
        return NULL;
    }
    if (!is_known(left) || !is_known(right))
        return new_node(
            l, (expression){EXPRESSION_BINARY, value, .op = op, .left = left, .right = right});

    int64_t result;
    if (fold(op, value == VALUE_UNSIGNED, left->integer, right->integer, &result))
        return new_known(l, value, result);
    report(l->log, span_between(at.left, at.right), "this overflows 64 bits");
    return NULL;
}

const expression *apply_conditional(const scope *in, const expression *condition,
                                    const expression *left, const expression *right,
                                    operand_places at)
{
    value_kind value = comparison_kind(left, right);
    value = value == VALUE_EXACT ? VALUE_SIGNED : value;
    left = convert(in, left, value, at.left);
    right = left != NULL ? convert(in, right, value, at.right) : NULL;
    if (right == NULL)
        return NULL;
    if (is_known(condition))
        return condition->integer != 0 ? left : right;
    return new_node(in->l, (expression){EXPRESSION_CONDITIONAL, value, .condition = condition,
                                        .left = left, .right = right});
}
