/* Extents and conditions, each as IDL text and as a tree that the oracle evaluates. */
#ifndef EXPRESSION_H
#define EXPRESSION_H

#include "support.h"

enum { MAX_PARAMETERS = 2 };

typedef enum operation {
    CONSTANT,
    GLOBAL,
    PARAMETER,
    INDEX,
    SELF,
    IT,
    MEMBER,       /* an address plus `*offset` */
    LOAD,         /* the `value` bytes at an address */
    LOAD_SIGNED,  /* the same */
    LOAD_POINTER, /* the pointer at an address */
    NOT_NULL,
    NOT_NEGATIVE,
    DIFFERENCE, /* of two pointers to elements of `*offset` bytes */
    CONDITIONAL,
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    ADD,
    SUBTRACT,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    LESS,
    EQUAL,
    BIT_AND,
    AND,
    OR
} operation;

typedef struct expression {
    operation operation;
    int64_t value;
    /* Layouts are settled after the expressions are made. */
    const size_t *offset;
    const struct expression *operands[3];
    const char *text;
    /* How loosely `text` binds: 0 for a name. */
    int looseness;
} expression;

const expression *new_expression(expression model);
const expression *constant(int64_t value);
const expression *unary(operation kind, const expression *operand);
const expression *binary(const expression *left, operation kind, const expression *right);
const expression *conditional(const expression *test, const expression *yes, const expression *no);

/* The same value, written as `text`, which binds as tightly as a name. */
const expression *spelled(const expression *value, const char *text);

/* Worse outcomes come later. */
typedef enum outcome {
    FINE,
    IMPOSSIBLE, /* the contract demands an error: a negative count, a NULL on the way */
    OUTSIDE,    /* memory that does not exist, or is not in the copy */
    UNSPECIFIED /* the contract does not say what happens */
} outcome;

/* Where expressions get their bytes. The first outcome that is not FINE stays. */
typedef struct reader {
    uint64_t (*load)(struct reader *from, uintptr_t address, size_t size, bool is_pointer);
    outcome outcome;
} reader;

typedef struct scope {
    uintptr_t self, it;
    int64_t index;
    int64_t arguments[MAX_PARAMETERS];
} scope;

/* Returns 0, for use as the result of what went wrong. */
int64_t give_up(reader *from, outcome why);

int64_t evaluate(const expression *tree, const scope *names, reader *from);

#endif
