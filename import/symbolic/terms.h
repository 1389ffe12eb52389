/*
 * Symbolic values, and the places that hold them. Equal terms are the same object, and integers are
 * kept as polynomials, so `(n + 1) * 8` and `8 * n + 8` compare equal with ==.
 */
#ifndef IMPORT_TERMS_H
#define IMPORT_TERMS_H

#include "code/code.h"

typedef struct state state;
typedef struct term term;
typedef LIST(const term *) terms;

typedef enum term_kind {
    /* Integers. Any other term may be a part of a sum or a factor of a product. */
    TERM_SUM,       /* `number` and the parts; a constant has no parts, and NULL is 0 */
    TERM_PRODUCT,   /* a * b, where b may be another product */
    TERM_OPERATION, /* a / b and the like; `number` is the operator */
    TERM_NAMED,     /* the constant `a`, told apart by the variable or macro that it came from */
    TERM_LENGTH,    /* strlen(a) */
    TERM_DISTANCE,  /* a - b, pointers to things of `number` bytes */
    TERM_UNKNOWN,
    TERM_LOAD,   /* what the place `a` held at the start, or after the unknown change `number` */
    TERM_CHOICE, /* a ? b : c */

    /* Conditions, which are 0 or 1 */
    TERM_IS_NEGATIVE,
    TERM_IS_ZERO,
    TERM_NOT,
    TERM_BOTH,

    /* Pointers that are not NULL */
    TERM_BLOCK, /* an allocation of `a` bytes, which may be a reallocation of `b` */
    TERM_DEVICE_BLOCK,
    TERM_STRING,
    TERM_ADDRESS, /* of the place `a` */
    TERM_ARRAY,   /* of the first element of the array in the place `a` */
    TERM_OFFSET,  /* `b` bytes after `a` */

    /* Places */
    TERM_VARIABLE, /* in the call `number` */
    TERM_MEMBER,
    TERM_ELEMENT, /* `b` bytes after where `a` points */
    TERM_NOTE,    /* holds what is known about the pointer `a`; `number` says of what kind */

    /* What an extent is written with */
    TERM_SELF,
    TERM_VALUE_AT, /* the place `a`, at the time of the transfer */
    TERM_INDEX,    /* of the extent at level `number` */
    TERM_PARAMETER
} term_kind;

typedef struct term_part {
    int64_t coefficient;
    const term *factors;
} term_part;

/* What has been worked out about a term, to save doing so again. */
typedef struct term_cache {
    const term *folded, *zero_test, *non_null, *rewritten;
    size_t rewriting, visited; /* the serial numbers of the latest passes over it */
    const code_record *record; /* that a block was first cast to */
} term_cache;

struct term {
    term_kind kind;
    int64_t number;
    const term *a, *b, *c;
    const code_field *field;
    const code_variable *variable;
    const state *since; /* of a load: memory just after the change, or NULL at the start */
    const char *name;   /* for messages; of a named constant, its macro */
    LIST(term_part) parts;

    size_t id;
    int depth;
    bool has_named;
    term_cache *cache;
    const term *next_in_bucket;
};

/* The one term with these members. One that nests too deeply becomes an unknown. */
const term *intern(term wanted);
#define TERM(...) intern((term){.kind = __VA_ARGS__})

/* A number that no term has yet. */
int64_t new_serial(void);
const term *unknown(const char *name);

/* arithmetic.c */

const term *constant(int64_t number);
bool is_constant(const term *t);
bool is_number(const term *t, int64_t number);

/* `t` seen as a sum. */
int64_t constant_part(const term *t);
size_t part_count(const term *t);
term_part part_of(const term *t, size_t index);

const term *scaled_sum(const term *a, int64_t factor, const term *b); /* a + factor * b */
const term *sum(const term *a, const term *b);
const term *difference(const term *a, const term *b);
const term *product(const term *a, const term *b);

/* NULL unless every coefficient is a multiple of `divisor`, in each case of a choice. */
const term *exact_quotient(const term *t, int64_t divisor);

/* `whole` without the factors of `part`, or NULL if it lacks one. */
const term *without_factors(const term *whole, const term *part);
void add_factors(terms *list, const term *factors);

/* Whether no coefficient is negative, so that `t` is not if no count is. */
bool looks_nonnegative(const term *t);

/* logic.c */

const term *is_zero(const term *t);
const term *truth_of(const term *t);
const term *negation(const term *condition);
const term *both(const term *a, const term *b);
const term *either(const term *a, const term *b);
const term *choice(const term *condition, const term *if_true, const term *if_false);
bool is_condition(const term *t);

/* C's operator on integers. `b` is NULL for a unary one. */
const term *apply(operation op, const term *a, const term *b);

const term *offset_by(const term *pointer, const term *bytes);
const term *base_of(const term *pointer);
const term *offset_of(const term *pointer);
const term *distance(const term *a, const term *b, int64_t element_size);

/* The place that `pointer` leads to, given that it is not NULL. */
const term *target_of(const term *pointer);
const term *pointer_at(const term *place);
const term *member_of(const term *object, const code_field *field);

/* `t` with the values of its named constants. */
const term *folded(const term *t);

/* Rebuilds a term. `before` may replace a part, else `after` gets it once its own parts are done.
 */
typedef struct rewriter {
    const term *(*before)(struct rewriter *self, const term *t); /* NULL to carry on */
    const term *(*after)(struct rewriter *self, const term *t);
    size_t serial;
} rewriter;

const term *rewrite(rewriter *how, const term *t);

/* The first part of `t` that passes the test, or NULL. It does not look into a load's place. */
const term *find_part(const term *t, bool (*test)(const term *part));

/* Adds each part of `t` that is of this kind. */
void collect_parts(const term *t, term_kind kind, terms *found);

#endif
