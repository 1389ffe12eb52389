/* Conditions, choices, pointers and places in their normal forms, and the rebuilding of terms. */
#include "symbolic/terms.h"

bool is_condition(const term *t)
{
    return t->kind >= TERM_IS_NEGATIVE && t->kind <= TERM_BOTH;
}

const term *negation(const term *condition)
{
    if (is_constant(condition))
        return constant(condition->number == 0);
    return condition->kind == TERM_NOT ? condition->a : TERM(TERM_NOT, .a = condition);
}

const term *both(const term *a, const term *b)
{
    if (is_constant(a) || is_constant(b))
        return is_number(a, 0) || is_number(b, 1) ? a : b;
    if (a == b || a == negation(b))
        return a == b ? a : constant(0);
    return TERM(TERM_BOTH, .a = a, .b = b);
}

const term *either(const term *a, const term *b)
{
    return negation(both(negation(a), negation(b)));
}

static bool is_truth(const term *t)
{
    return is_condition(t) || is_number(t, 0) || is_number(t, 1);
}

const term *choice(const term *condition, const term *if_true, const term *if_false)
{
    if (is_constant(condition))
        return condition->number != 0 ? if_true : if_false;
    if (condition->kind == TERM_NOT)
        return choice(condition->a, if_false, if_true);
    if (if_true->kind == TERM_CHOICE && if_true->a == condition)
        if_true = if_true->b;
    if (if_false->kind == TERM_CHOICE && if_false->a == condition)
        if_false = if_false->c;
    if (if_true == if_false)
        return if_true;
    if (is_truth(if_true) && is_constant(if_false) && is_truth(if_false))
        return if_false->number == 0 ? both(condition, if_true)
                                     : either(negation(condition), if_true);
    if (is_truth(if_false) && is_constant(if_true) && is_truth(if_true))
        return if_true->number == 0 ? both(negation(condition), if_false)
                                    : either(condition, if_false);
    return TERM(TERM_CHOICE, .a = condition, .b = if_true, .c = if_false);
}

static bool is_never_null(const term *t)
{
    return t->kind >= TERM_BLOCK && t->kind <= TERM_OFFSET;
}

static bool leads_with_minus(const term *t)
{
    return part_of(t, 0).coefficient < 0;
}

/* An allocation is taken to succeed: a program that carries on after a failure sends nothing. */
static const term *test_for_zero(const term *t)
{
    if (is_constant(t) || is_condition(t))
        return negation(t);
    if (is_never_null(t))
        return constant(0);
    if (t->kind == TERM_CHOICE && (is_constant(is_zero(t->b)) || is_constant(is_zero(t->c))))
        return choice(t->a, is_zero(t->b), is_zero(t->c));
    return TERM(TERM_IS_ZERO, .a = leads_with_minus(t) ? difference(constant(0), t) : t);
}

const term *is_zero(const term *t)
{
    if (t->cache->zero_test == NULL)
        t->cache->zero_test = test_for_zero(is_never_null(t) ? t : folded(t));
    return t->cache->zero_test;
}

const term *truth_of(const term *t)
{
    return negation(is_zero(t));
}

static const term *is_negative(const term *t)
{
    t = folded(t);
    if (is_constant(t))
        return constant(t->number < 0);
    if (t->kind == TERM_CHOICE && is_constant(t->b) && is_constant(t->c))
        return choice(t->a, is_negative(t->b), is_negative(t->c));
    return leads_with_minus(t) ? negation(is_negative(difference(constant(-1), t)))
                               : TERM(TERM_IS_NEGATIVE, .a = t);
}

static const term *apply_to_bits(operation op, const term *a, const term *b)
{
    const int64_t x = a->number, y = b->number;
    const bool is_shift = is_constant(b) && y >= 0 && y < 62;
    if (op == OP_SHIFT_LEFT && is_shift)
        return product(a, constant(INT64_C(1) << y));
    if (op == OP_SHIFT_LEFT && !is_number(a, 1))
        return product(a, TERM(TERM_OPERATION, op, constant(1), b));
    if (op == OP_DIVIDE && is_constant(b) && exact_quotient(a, y) != NULL)
        return exact_quotient(a, y);
    if (is_constant(a) && is_constant(b)) {
        if ((op == OP_DIVIDE || op == OP_REMAINDER) && y > 0)
            return constant(op == OP_DIVIDE ? x / y : x % y);
        if (op == OP_SHIFT_RIGHT && is_shift)
            return constant(x >> y);
        if (op >= OP_BIT_AND)
            return constant(op == OP_BIT_AND ? x & y : op == OP_BIT_OR ? x | y : x ^ y);
    }
    return TERM(TERM_OPERATION, op, a, b);
}

const term *apply(operation op, const term *a, const term *b)
{
    switch (op) {
    case OP_ADD:
        return sum(a, b);
    case OP_SUBTRACT:
        return difference(a, b);
    case OP_MULTIPLY:
        return product(a, b);
    case OP_EQUAL:
        return is_zero(difference(a, b));
    case OP_NOT_EQUAL:
        return truth_of(difference(a, b));
    case OP_LESS:
        return is_negative(difference(a, b));
    case OP_GREATER:
        return is_negative(difference(b, a));
    case OP_LESS_EQUAL:
        return negation(is_negative(difference(b, a)));
    case OP_GREATER_EQUAL:
        return negation(is_negative(difference(a, b)));
    case OP_AND:
        return both(truth_of(a), truth_of(b));
    case OP_OR:
        return either(truth_of(a), truth_of(b));
    case OP_NOT:
        return is_zero(a);
    case OP_COMPLEMENT:
        return difference(constant(-1), a);
    case OP_NEGATE:
        return difference(constant(0), a);
    case OP_PLUS:
        return a;
    default:
        return apply_to_bits(op, a, b);
    }
}

const term *base_of(const term *pointer)
{
    return pointer->kind == TERM_OFFSET ? pointer->a : pointer;
}

const term *offset_of(const term *pointer)
{
    return pointer->kind == TERM_OFFSET ? pointer->b : constant(0);
}

const term *offset_by(const term *pointer, const term *bytes)
{
    bytes = sum(offset_of(pointer), bytes);
    return is_number(folded(bytes), 0) ? base_of(pointer)
                                       : TERM(TERM_OFFSET, .a = base_of(pointer), .b = bytes);
}

const term *distance(const term *a, const term *b, int64_t element_size)
{
    const term *bytes = difference(offset_of(a), offset_of(b));
    const term *count = exact_quotient(bytes, element_size);
    if (count == NULL)
        return TERM(TERM_DISTANCE, element_size, a, b);
    return base_of(a) == base_of(b)
               ? count
               : sum(count, TERM(TERM_DISTANCE, element_size, base_of(a), base_of(b)));
}

static const term *non_null(const term *pointer)
{
    if (pointer->kind != TERM_CHOICE)
        return pointer;
    if (pointer->cache->non_null == NULL) {
        const term *b = non_null(pointer->b), *c = non_null(pointer->c);
        pointer->cache->non_null = is_constant(b)   ? c
                                   : is_constant(c) ? b
                                                    : choice(pointer->a, b, c);
    }
    return pointer->cache->non_null;
}

const term *target_of(const term *pointer)
{
    pointer = offset_by(non_null(base_of(pointer)), offset_of(pointer));
    if (pointer->kind == TERM_ADDRESS)
        return pointer->a;
    return TERM(TERM_ELEMENT, .a = base_of(pointer), .b = folded(offset_of(pointer)));
}

const term *pointer_at(const term *place)
{
    return place->kind == TERM_ELEMENT ? offset_by(place->a, place->b)
                                       : TERM(TERM_ADDRESS, .a = place);
}

const term *member_of(const term *object, const code_field *field)
{
    return TERM(TERM_MEMBER, .a = object, .field = field);
}

/* Those whose identity is more than their parts. */
static bool is_opaque(const term *t)
{
    return t->kind == TERM_LOAD || t->kind == TERM_NAMED || t->kind == TERM_BLOCK ||
           t->kind == TERM_DEVICE_BLOCK || t->kind == TERM_LENGTH;
}

static const term *rebuild(rewriter *how, const term *t)
{
    if (t->kind == TERM_SUM) {
        const term *result = constant(t->number);
        EACH (part, t->parts)
            result = scaled_sum(result, part.coefficient, rewrite(how, part.factors));
        return result;
    }
    if (t->a == NULL || is_opaque(t))
        return t;
    const term *a = rewrite(how, t->a);
    if (t->kind == TERM_CHOICE && is_constant(a))
        return rewrite(how, a->number != 0 ? t->b : t->c);
    const term *b = t->b != NULL ? rewrite(how, t->b) : a;
    switch (t->kind) {
    case TERM_PRODUCT:
        return product(a, b);
    case TERM_OPERATION:
        return apply((operation)t->number, a, b);
    case TERM_DISTANCE:
        return distance(a, b, t->number);
    case TERM_CHOICE:
        return choice(a, b, rewrite(how, t->c));
    case TERM_IS_NEGATIVE:
        return is_negative(a);
    case TERM_IS_ZERO:
        return is_zero(a);
    case TERM_NOT:
        return negation(a);
    case TERM_BOTH:
        return both(a, b);
    case TERM_OFFSET:
        return offset_by(a, b);
    case TERM_ELEMENT:
        return target_of(offset_by(a, b));
    default:
        return TERM(t->kind, t->number, a, .field = t->field);
    }
}

const term *rewrite(rewriter *how, const term *t)
{
    if (how->serial == 0)
        how->serial = (size_t)new_serial();
    if (t->cache->rewriting == how->serial)
        return t->cache->rewritten;
    const term *result = how->before != NULL ? how->before(how, t) : NULL;
    if (result == NULL) {
        result = rebuild(how, t);
        result = how->after != NULL ? how->after(how, result) : result;
    }
    t->cache->rewriting = how->serial;
    return t->cache->rewritten = result;
}

static const term *fold_part(rewriter *how, const term *t)
{
    if (t->kind == TERM_NAMED || !t->has_named)
        return t->has_named ? t->a : t;
    if (t->cache->folded == NULL)
        t->cache->folded = rebuild(how, t);
    return t->cache->folded;
}

const term *folded(const term *t)
{
    return fold_part(&(rewriter){.before = fold_part}, t);
}

typedef struct finder {
    size_t serial;
    bool (*test)(const term *part);
    term_kind kind;
    terms found;
} finder;

/* Visits each part once, outermost first. */
static void visit(finder *search, const term *t)
{
    if (t == NULL || t->cache->visited == search->serial ||
        (search->test != NULL && search->found.count > 0))
        return;
    t->cache->visited = search->serial;
    if (search->test != NULL ? search->test(t) : t->kind == search->kind)
        ADD(search->found, t);
    if (is_opaque(t))
        return;
    visit(search, t->a);
    visit(search, t->b);
    visit(search, t->c);
    EACH (part, t->parts)
        visit(search, part.factors);
}

const term *find_part(const term *t, bool (*test)(const term *part))
{
    finder search = {.serial = (size_t)new_serial(), .test = test};
    visit(&search, t);
    return search.found.count > 0 ? search.found.items[0] : NULL;
}

void collect_parts(const term *t, term_kind kind, terms *found)
{
    finder search = {.serial = (size_t)new_serial(), .kind = kind, .found = *found};
    visit(&search, t);
    *found = search.found;
}
