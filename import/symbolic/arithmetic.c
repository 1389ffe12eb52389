/* Polynomials. A sum's parts, and a product's factors, are in the order of their ids. */
#include "symbolic/terms.h"

const term *constant(int64_t number)
{
    return TERM(TERM_SUM, number);
}

bool is_constant(const term *t)
{
    return t->kind == TERM_SUM && t->parts.count == 0;
}

bool is_number(const term *t, int64_t number)
{
    return is_constant(t) && t->number == number;
}

int64_t constant_part(const term *t)
{
    return t->kind == TERM_SUM ? t->number : 0;
}

size_t part_count(const term *t)
{
    return t->kind == TERM_SUM ? t->parts.count : 1;
}

term_part part_of(const term *t, size_t index)
{
    return t->kind == TERM_SUM ? t->parts.items[index] : (term_part){1, t};
}

static const term *sum_of_parts(int64_t number, term_part *parts, size_t count)
{
    if (count > MAX_TERM_PARTS)
        return unknown("a sum too long to follow");
    if (count == 1 && number == 0 && parts[0].coefficient == 1)
        return parts[0].factors;
    return TERM(TERM_SUM, number, .parts = {parts, count});
}

/* a + factor * b. Keeps well inside 64 bits, so that any result can be negated. */
static bool add_product(int64_t a, int64_t factor, int64_t b, int64_t *result)
{
    *result = 0;
    return !__builtin_mul_overflow(factor, b, &b) && !__builtin_add_overflow(a, b, result) &&
           *result > INT64_MIN / 2 && *result < INT64_MAX / 2;
}

const term *scaled_sum(const term *a, int64_t factor, const term *b)
{
    term_part parts[2 * MAX_TERM_PARTS];
    size_t count = 0;
    int64_t number = 0;
    bool fits = add_product(constant_part(a), factor, constant_part(b), &number);
    for (size_t i = 0, k = 0; i < part_count(a) || k < part_count(b);) {
        const size_t left = i < part_count(a) ? part_of(a, i).factors->id : SIZE_MAX;
        const size_t right = k < part_count(b) ? part_of(b, k).factors->id : SIZE_MAX;
        const term_part x = left <= right ? part_of(a, i++) : (term_part){0};
        const term_part y = right <= left ? part_of(b, k++) : (term_part){0};
        parts[count].factors = left <= right ? x.factors : y.factors;
        fits &= add_product(x.coefficient, factor, y.coefficient, &parts[count].coefficient);
        count += parts[count].coefficient != 0;
    }
    return fits ? sum_of_parts(number, parts, count) : unknown("a number that overflows");
}

const term *sum(const term *a, const term *b)
{
    return scaled_sum(a, 1, b);
}

const term *difference(const term *a, const term *b)
{
    return scaled_sum(a, -1, b);
}

static const term *first_factor(const term *factors)
{
    return factors->kind == TERM_PRODUCT ? factors->a : factors;
}

static const term *other_factors(const term *factors)
{
    return factors->kind == TERM_PRODUCT ? factors->b : NULL;
}

static const term *merge_factors(const term *x, const term *y)
{
    if (x == NULL || y == NULL)
        return x != NULL ? x : y;
    if (first_factor(x)->id > first_factor(y)->id)
        return merge_factors(y, x);
    return TERM(TERM_PRODUCT, .a = first_factor(x), .b = merge_factors(other_factors(x), y));
}

const term *product(const term *a, const term *b)
{
    if (part_count(a) * part_count(b) > MAX_TERM_PARTS)
        return unknown("a sum too long to follow");
    const term *result = scaled_sum(constant(0), constant_part(a), b);
    for (size_t i = 0; i < part_count(a); i++) {
        const term_part x = part_of(a, i);
        const term *row = scaled_sum(constant(0), constant_part(b), x.factors);
        for (size_t k = 0; k < part_count(b); k++)
            row = scaled_sum(row, part_of(b, k).coefficient,
                             merge_factors(x.factors, part_of(b, k).factors));
        result = scaled_sum(result, x.coefficient, row);
    }
    return result;
}

static const term *divide_within(const term *t, int64_t divisor, int choices_left)
{
    if (constant_part(t) % divisor != 0)
        return NULL;
    const term *result = constant(constant_part(t) / divisor);
    for (size_t i = 0; i < part_count(t); i++) {
        const term_part part = part_of(t, i);
        const term *x = part.factors;
        if (part.coefficient % divisor == 0) {
            result = scaled_sum(result, part.coefficient / divisor, x);
            continue;
        }
        if (x->kind != TERM_CHOICE || choices_left == 0)
            return NULL;
        const term *factor = constant(part.coefficient);
        const term *b = divide_within(product(factor, x->b), divisor, choices_left - 1);
        const term *c = divide_within(product(factor, x->c), divisor, choices_left - 1);
        if (b == NULL || c == NULL)
            return NULL;
        result = sum(result, TERM(TERM_CHOICE, .a = x->a, .b = b, .c = c));
    }
    return result;
}

const term *exact_quotient(const term *t, int64_t divisor)
{
    return divisor != 0 ? divide_within(t, divisor, 4) : NULL;
}

const term *without_factors(const term *whole, const term *part)
{
    const term *rest = NULL;
    for (; whole != NULL; whole = other_factors(whole)) {
        if (part != NULL && first_factor(whole) == first_factor(part))
            part = other_factors(part);
        else
            rest = merge_factors(rest, first_factor(whole));
    }
    return part != NULL ? NULL : rest != NULL ? rest : constant(1);
}

void add_factors(terms *list, const term *factors)
{
    for (; factors != NULL; factors = other_factors(factors))
        ADD(*list, first_factor(factors));
}

bool looks_nonnegative(const term *t)
{
    for (size_t i = 0; i < part_count(t); i++)
        if (part_of(t, i).coefficient < 0)
            return false;
    return constant_part(t) >= 0;
}
