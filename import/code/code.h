/*
 * The sources' functions as small trees that outlive libclang's, so that a call can be followed
 * from one file into another. A reference has become a pointer, and `a[i]` has become `*(a + i)`.
 */
#ifndef IMPORT_CODE_H
#define IMPORT_CODE_H

#include "base/operators.h"
#include "support/support.h"

typedef struct code_field code_field;
typedef struct code_function code_function;
typedef struct code_record code_record;
typedef struct code_type code_type;
typedef struct node node;
typedef struct usage usage;

typedef LIST(code_field *) code_fields;
typedef LIST(code_function *) code_functions;
typedef LIST(const node *) nodes;

typedef enum code_kind {
    CODE_OTHER,
    CODE_VOID,
    CODE_FLOATING,
    CODE_INTEGER,
    CODE_POINTER,
    CODE_ARRAY,
    CODE_RECORD
} code_kind;

/* Stands for the size of a template's type parameter. It is a prime, so only itself divides it. */
enum { DEPENDENT_SIZE = 1000003 };

struct code_type {
    code_kind kind;
    int64_t size;           /* 1 for void, and for a type without one */
    const code_type *inner; /* what is pointed at or repeated */
    code_record *record;
    const char *declared_as; /* of an integer: its own spelling */
    const char *spelling;    /* and the type of a parameter that can hold it */
    bool is_const, is_reference, is_character, is_bool, is_function;
    bool is_owned_array; /* std::unique_ptr<T[]>, which is taken for a pointer */
};

typedef struct write_site {
    const code_function *function;
    const node *at;
} write_site;

/* What the sources do with the values that a variable, a field or a function's result holds. */
struct usage {
    bool is_indexed;      /* anything but its first element may be reached through one */
    bool is_dereferenced; /* with `*` or `->` */
    bool is_text;         /* it is given to strcmp or the like */
    bool is_stepped;      /* by `++`, `-=` or the like */
    LIST(write_site) assignments;
    strings functions;     /* those that are assigned to it */
    usage *rows;           /* of the pointers that it points at */
    LIST(usage *) origins; /* whose values are assigned to it */
};

struct code_field {
    const char *name;
    code_record *owner; /* for a member of an anonymous struct or union, the record around that */
    const code_type *type;
    usage uses;
    code_functions writers; /* those that assign it or take its address */
    bool is_described;
    bool is_tracked;   /* it is described, or its pointers end up in a field that is */
    code_fields twins; /* the same field in structs that its own is cast to or from */
    /* An assignment that clang could not parse, and so left out. */
    const node *lost_assignment;
};

struct code_record {
    const char *name;
    code_fields fields; /* those of its bases first */
    LIST(const code_record *) bases;
    LIST(code_type *) early_types; /* made before its size was known */
    bool is_complete, is_polymorphic;
    bool is_in_arrays, is_allocated_alone;
    code_function *defaults; /* its default constructor, if the compiler writes that */
    code_functions writers;  /* those that assign a whole one, or hand one to unknown code */
    const char *sentinel;    /* what some loop over an array of them stops at */
    /* From the description: the fields that hold or lead to one, and whether they can all give it
     * arguments. */
    code_fields holders;
    bool may_take_parameters, is_in_place;
    /* A last field that an allocation may lengthen, if there is one. */
    code_field *tail;
    int64_t size, tail_offset, tail_length;
};

typedef struct code_variable {
    const char *name;
    const code_type *type;
    bool is_global, is_parameter, is_template_parameter;
    int lambda_depth;      /* of its declaration */
    bool is_volatile;      /* a lambda assigns it, at some time that is not known */
    bool sizes_allocation; /* a parameter that a deferred extent depends on */
    bool is_described;     /* the headers declare it, so an extent may use it */
    usage uses;
} code_variable;

struct code_function {
    const char *name;
    const code_type *result;
    code_variable *self; /* `this` */
    LIST(code_variable *) parameters;
    const node *body; /* NULL if the sources do not have it */
    bool is_constructor, is_taken_by_address;
    bool is_standard; /* a system header declares it */
    bool is_instance; /* of a template's method, for which the template itself answers */
    /* For a function that a file only declares, the bodies that other files have for it. */
    code_functions definitions;
    code_functions callers;
    /* The fields whose extents depend on its arguments, and so are sought in its callers. */
    LIST(const code_field *) deferred;
    usage result_uses;
};

typedef enum node_kind {
    NODE_UNKNOWN, /* its operands are evaluated, and nothing is known of its value */
    NODE_CONSTANT,
    NODE_STRING,
    NODE_FUNCTION,
    NODE_VARIABLE,
    NODE_MEMBER,
    NODE_DEREFERENCE,
    NODE_ADDRESS,
    NODE_CAST,
    NODE_OPERATION,
    NODE_ASSIGN,
    NODE_UPDATE,     /* a += b, or a++ */
    NODE_FORGET,     /* its operand is changed in an unknown way */
    NODE_INITIALISE, /* a list in braces, as assignments to the parts of a NODE_TARGET */
    NODE_TARGET,
    NODE_CALL, /* a method's first operand is `this`; a constructor has none for it */
    NODE_NEW,  /* the count, then an initialiser if there is one */
    NODE_SEQUENCE,
    NODE_CHOICE, /* `if` or `?:`: the condition and both branches */
    NODE_LOOP,   /* the condition, the body and the step */
    NODE_SWITCH,
    NODE_CASE, /* its value, unless it is `default` */
    NODE_LABEL,
    NODE_GOTO,
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_STOP /* `throw` */
} node_kind;

struct node {
    node_kind kind;
    operation op;
    const code_type *type;
    nodes operands;
    int64_t number;
    const char *name; /* of a label, a called function, or the macro that a constant comes from */
    code_variable *variable;
    code_field *field;
    code_function *function;
    bool is_postfix;
    bool is_constructor; /* of a call */
    const char *path;
    unsigned line;
};

/* The one body that a call to `called` runs, or NULL. */
code_function *definition_of(code_function *called);

const node *without_casts(const node *expression);

/* Whether `derived` is `base` or has it among its bases. */
bool derives_from(const code_record *derived, const code_record *base);

/* The type within any arrays. */
const code_type *element_type(const code_type *whole);

/* Whether `at` is `n++`, `n = n - k` or the like. */
bool is_step(const node *at);

/* Whether the function's own text names the field. */
bool mentions(const code_function *function, const code_field *field);

/* Whether it is a global of the headers that keeps its first value, and so may stand in an extent.
 */
bool is_set_once(const code_variable *global);

bool is_deferred(const code_function *function, const code_field *field);

/* "file.c:12" */
const char *line_of(const node *at);

/* Whether the function, or one that it calls, may change the field. */
bool may_change(const code_function *function, const code_field *field);

/* Fills in each usage, each function's callers, and which records are found in arrays. */
void trace_uses(code_functions functions);

#endif
