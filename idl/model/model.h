/*
 * The checked model, which is all that the emitters see. It holds no offsets and no C text.
 *
 * A field has a type, which is how C declares it, and a shape, which is what a transfer does with
 * it. Strings, row-major blocks, unions, @if and @as are all made of the same few shapes.
 */
#ifndef IDL_MODEL_H
#define IDL_MODEL_H

#include "base/operators.h"
#include "base/source.h"

typedef struct column_plan column_plan;
typedef struct declaration declaration;
typedef struct expression expression;
typedef struct field field;
typedef struct group group;
typedef struct record record;
typedef struct shape shape;
typedef struct type type;
typedef struct unit unit;
typedef struct variable variable;

typedef LIST(const declaration *) declarations;
typedef LIST(const expression *) expressions;
typedef LIST(const type *) types;
typedef LIST(const variable *) variables;

typedef enum language { LANGUAGE_C, LANGUAGE_CPP } language;

/* What an expression is evaluated as. */
typedef enum value_kind {
    VALUE_NONE,     /* a struct or an array */
    VALUE_SIGNED,   /* an integer that int64_t holds */
    VALUE_UNSIGNED, /* a uint64_t */
    VALUE_FLOATING,
    VALUE_FOREIGN, /* an extern scalar: only the C compiler knows what kind of number it is */
    VALUE_EXACT,   /* any number without loss, to compare two of different kinds */
    VALUE_TRUTH,
    VALUE_POINTER
} value_kind;

/* Types */

typedef enum type_kind {
    TYPE_NAMED,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_GROUP
} type_kind;

struct type {
    type_kind kind;
    unsigned qualifiers;
    const declaration *named;
    expressions template_arguments;
    const type *inner;        /* what is pointed at, repeated or returned */
    const expression *length; /* NULL for a flexible array */
    types parameters;
    bool is_variadic;
    /* For a pointer or an array that C++ spells as a class: that std::unique_ptr or std::array. */
    const type *spelled_as;
    /* A pointer that always leads to one object, and so takes no extent. */
    bool is_single, is_reference;
    const group *group;
};

/* Where a built-in type comes from. */
typedef enum header {
    HEADER_NONE,
    HEADER_BOOL,
    HEADER_VECTORS,
    HEADER_COMPLEX,
    HEADER_HALF,
    HEADER_BFLOAT
} header;

typedef struct builtin {
    value_kind value;
    int bits; /* of an integer, on the 64-bit systems that CUDA runs on */
    bool is_unsigned;
    header header;
    const char *c_stand_in; /* for a type that CUDA defines in C++ only */
    const group *components;
} builtin;

/* What a type of C++'s standard library is like. */
typedef enum standard_form {
    STANDARD_NONE,
    STANDARD_NUMBER, /* complex, atomic */
    STANDARD_ARRAY,
    STANDARD_PAIR,
    STANDARD_OPTIONAL,
    STANDARD_VECTOR,
    STANDARD_STRING,
    STANDARD_VIEW, /* string_view, span */
    STANDARD_UNIQUE,
    STANDARD_SHARED, /* shared_ptr, weak_ptr */
    STANDARD_BASE    /* enable_shared_from_this */
} standard_form;

typedef enum declaration_kind {
    DECLARED_BUILTIN,
    DECLARED_OPAQUE, /* a type that is named only under @host or @raw */
    DECLARED_SCALAR, /* extern scalar, or a template's type parameter */
    DECLARED_STANDARD,
    DECLARED_ENUM,
    DECLARED_TYPEDEF,
    DECLARED_RECORD,
    DECLARED_CONSTANT,
    DECLARED_GLOBAL
} declaration_kind;

struct declaration {
    declaration_kind kind;
    const char *name; /* NULL for an enum without one */
    const char *comment;
    span place;
    bool is_extern;
    bool is_tagged; /* C knows it as `struct name` or `enum name` */
    bool is_raw;    /* an extern scalar that is any plain bits, and no number */
    bool is_parameter;
    /* For a type within a class, which may be private: the name that generated code gives it. */
    const char *alias;
    standard_form form;
    builtin builtin;
    const type *type;        /* of a typedef or a global */
    const expression *value; /* of a constant; NULL if it is extern, or an enumerator without one */
    declarations enumerators;
    record *record;
};

/* Expressions. Each conversion is explicit, so an operator's operands are of the same kind. */

typedef enum variable_kind {
    VARIABLE_OBJECT, /* the struct itself, or `it` after `until` */
    VARIABLE_PARAMETER,
    VARIABLE_TEMPLATE_PARAMETER,
    VARIABLE_TYPE_PARAMETER, /* whose `type` is the one that it names */
    VARIABLE_INDEX,
    VARIABLE_POINTER /* the value of the pointer under @as */
} variable_kind;

struct variable {
    variable_kind kind;
    const char *name;
    const type *type; /* NULL for an index */
};

/*
 * C's arithmetic types, after promotion. Each has the bits of those before it, so the type that two
 * operands are converted to is their OR. Generated code has the same numbers.
 */
enum {
    RANK_INT = 0,
    RANK_UNSIGNED = 1,
    RANK_LONG = 3,
    RANK_UNSIGNED_LONG = 7,
    RANK_FLOAT = 15,
    RANK_DOUBLE = 31
};

/* The type that C gives an expression: `rank`, joined with those of some types and constants that
 * only the C compiler knows. */
typedef struct c_type {
    unsigned rank;
    declarations unknown;
} c_type;

/* What the value that C gives an unsigned number is needed for. */
typedef enum purpose {
    FOR_TEST,    /* against zero */
    FOR_ORDER,   /* a comparison */
    FOR_OPERAND, /* of /, % or >>, or of an operator of a wider type */
    FOR_OFFSET   /* a count or an index, where a number just below zero stays negative */
} purpose;

typedef enum expression_kind {
    EXPRESSION_INTEGER,
    EXPRESSION_FLOATING,
    EXPRESSION_NULL,
    EXPRESSION_SIZEOF,
    EXPRESSION_SYMBOL, /* a global, or a constant whose value only the C compiler knows */
    EXPRESSION_VARIABLE,
    EXPRESSION_MEMBER,     /* left.field */
    EXPRESSION_ELEMENT,    /* left[right], in an inline array */
    EXPRESSION_TARGET,     /* left[right], through a pointer */
    EXPRESSION_ADDRESS,    /* of the inline array `left` */
    EXPRESSION_CONVERSION, /* of `left` to `value`, by way of `subject` if there is one; the size of
                              a container */
    EXPRESSION_FACTOR,     /* `left`, which must not be negative */
    EXPRESSION_WRAP,       /* `left` as a value of `c_type`, for `purpose` */
    EXPRESSION_FIT,        /* `left`, which must not overflow `subject`, or else `c_type` */
    EXPRESSION_DIFFERENCE, /* left - right, pointers to `subject` */
    EXPRESSION_UNARY,
    EXPRESSION_BINARY,
    EXPRESSION_CONDITIONAL, /* condition ? left : right */
    EXPRESSION_IS_FUNCTION, /* whether `left`, a pointer in `field`, is its function number
                               `integer` */
    EXPRESSION_TYPE         /* `subject`, as a template's argument */
} expression_kind;

struct expression {
    expression_kind kind;
    value_kind value;
    const type *type; /* of what lies in memory; NULL for a computed value */
    bool is_constant; /* to the C compiler */
    bool is_raw;      /* it lies in a @raw field */
    int64_t integer;  /* the bits of a VALUE_UNSIGNED */
    double floating;
    const declaration *symbol; /* also the name of an integer, if it has one */
    const variable *variable;
    const field *field;
    const type *subject;
    c_type c_type;
    purpose purpose;
    const c_type *widened; /* if set, a wrap or a fit applies only if this type is wider */
    operation op;
    const expression *condition, *left, *right;
};

/* Shapes */

typedef enum shape_kind {
    SHAPE_BITS,
    SHAPE_HOST,     /* stays behind */
    SHAPE_RECORD,   /* a struct, with the values that it takes */
    SHAPE_GROUP,    /* a union or struct written in place; its fields have their own shapes */
    SHAPE_ARRAY,    /* of `inner` */
    SHAPE_POINTER,  /* to `inner`, an array or a choice of arrays; a cursor has none */
    SHAPE_SCRATCH,  /* the same, to memory on the device alone */
    SHAPE_CHOICE,   /* `inner` if the condition holds, else `otherwise`, which may be nothing */
    SHAPE_FUNCTION, /* a pointer to one of its field's `functions` */
    /* A standard type or a type parameter, whose description the C++ compiler finds. It holds
     * `inner` and `otherwise`, if those are known. */
    SHAPE_DEDUCED
} shape_kind;

struct shape {
    shape_kind kind;
    const type *type; /* of its bytes; NULL for what a pointer leads to, as a whole */
    const shape *inner;

    const record *record;
    expressions inputs; /* one for each of the record's */

    const variable *index;   /* NULL unless the extent names it */
    const expression *first; /* NULL for 0 */
    const expression *count; /* NULL if a terminator ends the array */
    const expression *used;
    expressions factors; /* of a row-major block, whose count is their product */
    const variable *it;
    const expression *until; /* about `it`; NULL for a string of bytes */

    /* Of one struct: the part of it that the pointer leads to, if that is not its start. */
    const expression *within;

    const variable *pointer;
    const expression *condition;
    const shape *otherwise;

    /* As written, for explanations: the counts or the condition, the first index, and @used. */
    span written, written_first, written_used;
};

/* Records */

typedef enum direction { DIRECTION_BOTH, DIRECTION_IN, DIRECTION_OUT } direction;
typedef enum treatment { TREAT_DESCRIBED, TREAT_HOST, TREAT_RAW, TREAT_SCRATCH } treatment;

struct field {
    const char *name; /* NULL for an anonymous union or a bit-field that only pads */
    const char *comment;
    span place;
    const group *parent;
    size_t position; /* among the parent's fields */
    const type *type;
    const expression *width; /* of a bit-field */
    direction direction;
    treatment treatment;
    strings functions;
    const type *inherited_from; /* NULL for the class's own */
    const shape *shape;
};

/* The fields of a record, or of a union or struct written in place in the field `holder`. */
struct group {
    bool is_union;
    const field *holder;
    const record *record; /* whose body this is, if any */
    LIST(field *) fields;
};

/*
 * A number that a record needs from its parameters: a parameter itself, or a part of a struct
 * parameter. Where `place` has a subscript that is not constant, it is needed for every index.
 */
typedef struct input {
    const char *name;
    const expression *place;
    variables indices;
    expressions lengths;
} input;

struct record {
    const declaration *declaration;
    const char *short_name; /* what generated names start with */
    variables template_parameters, parameters;
    const variable *self;
    group body; /* with the bases' fields first */
    /* The direct bases; the described ones at any depth; and the described classes derived from it.
     */
    types bases, ancestors;
    LIST(const record *) heirs;
    strings methods; /* that kernels may call, the bases' too */
    LIST(const input *) inputs;
    /* Extern scalars and constants that must be integers, which only the C compiler can check. */
    declarations integers;
    const column_plan *columns; /* NULL unless it is marked @columns */
    bool hides_rest;            /* `... @host` */
    bool has_flexible_member;
    bool is_exposed;     /* generated code finds its members through cudagen_members.hpp */
    bool is_plain;       /* all its bytes travel both ways as they are */
    bool is_named_early; /* something mentions it before C has seen it */
};

/* Files */

typedef struct program {
    arena *memory;
    language language;
    LIST(const unit *) units; /* imports first; the last is the file that was asked for */
} program;

struct unit {
    const source *file;
    strings includes;
    LIST(const unit *) imports;
    strings import_folders; /* for each, "sub/" as it was written; "" if C could not follow that */
    declarations declarations; /* each after those that C must see first */
    declarations builtins;     /* those that it uses */
    types instances; /* of described templates, with no parameter left in their arguments */
};

/* Whether the IDL uses `name` for anything but a field, so that generated code must not. */
bool program_uses_name(const program *whole, const char *name);
void program_note_name(program *whole, const char *name);

/* `t` without typedefs. */
const type *underlying(const type *t);

/* The record that `t` is, or NULL. */
const record *record_of(const type *t);

value_kind value_of(const type *t);
bool has_pointer(const type *t);

/* `t` with const added, which for an array goes to its elements. */
const type *made_const(arena *memory, const type *t);

const builtin *builtin_of(const type *t);
const type *innermost_element(const type *t);
bool is_builtin(const type *t, const char *name);
standard_form form_of(const type *t);
bool is_deduced(const type *t);

/* A standard type's argument, which is a type. */
const type *type_argument(const type *t, size_t index);

/* What is left of `t` without pointers, arrays, and standard types that hold one kind of thing. */
const type *innermost_held(const type *t);

/* The function pointer that `t` is or leads to, or NULL. */
const type *function_pointer_in(const type *t);

/* The named member of a record's body that `member` is, or is part of. */
const field *outermost_field(const field *member);

/* Whether `place` lies in a global, or in what one leads to. */
bool is_in_global(const expression *place);

bool is_flexible(const field *member);
bool is_anonymous(const field *member);
bool is_in_union(const field *member);
bool is_integer_constant(const expression *e, int64_t value);
bool is_plain(const shape *s);

/* Whether a pointer is the first thing in `s`, after any inline arrays that are used in full. */
bool is_pointers(const shape *s);

bool expression_mentions(const expression *e, const variable *v);

/* Where a run of members and inline elements starts. */
const expression *place_root(const expression *place);

/* For a place within a parameter: the text that identifies its input, and that input. */
const char *input_key(arena *memory, const expression *place);
const input *input_of(arena *memory, const record *owner, const expression *place);

/* The field's name as its record's user writes it: "as.text". NULL if it has none. */
const char *field_path(arena *memory, const field *member);

/* The array in `member` that is a row-major block with a row function, or NULL. */
const shape *row_major_block(const field *member);

#endif
