/* The syntax tree: what a file says, before any name is looked up. */
#ifndef IDL_AST_H
#define IDL_AST_H

#include "base/operators.h"
#include "base/source.h"

typedef struct ast_expression ast_expression;
typedef struct ast_field ast_field;
typedef struct ast_type ast_type;
typedef LIST(ast_expression *) ast_expressions;
typedef LIST(ast_field *) ast_fields;
typedef LIST(ast_type *) ast_types;

typedef struct ast_name {
    const char *text;
    span place;
} ast_name;

typedef enum ast_expression_kind {
    AST_NAME,
    AST_NUMBER, /* a number or a character, as written */
    AST_TYPE,   /* a type that starts with a keyword; others parse as names and calls */
    AST_POINTER_TYPE,
    AST_CALL,
    AST_MEMBER,
    AST_METHOD_CALL,
    AST_ARROW,
    AST_SUBSCRIPT,
    AST_SIZEOF,
    AST_UNARY,
    AST_BINARY,
    AST_CONDITIONAL
} ast_expression_kind;

struct ast_expression {
    ast_expression_kind kind;
    span place;
    ast_name name;
    ast_type *type;
    operation op;
    ast_expressions operands;          /* of a call, its arguments */
    int depth, subscript_depth, parts; /* below it */
    bool in_parentheses;
};

typedef enum ast_extent_kind {
    AST_EXTENT_COUNT,  /* [n] */
    AST_EXTENT_TARGET, /* [:n] and [first:n] */
    AST_EXTENT_UNTIL,
    AST_EXTENT_EMPTY,
    AST_EXTENT_HOLE /* [?] */
} ast_extent_kind;

typedef struct ast_extent {
    ast_extent_kind kind;
    span place;
    ast_name index;
    ast_expression *first;
    ast_expression *value; /* the count, or the condition after `until` */
    /* The same text with `index <` read as a comparison. NULL if it cannot be read so. */
    const struct ast_extent *as_comparison;
} ast_extent;

/* In place of a star's qualifiers: the `&` of a reference. */
enum { AST_AMPERSAND = 8 };

/* The stars and suffixes within one pair of parentheses, or outside all of them. */
typedef struct ast_layer {
    LIST(unsigned) stars; /* each one's qualifiers, starting next to the name */
    LIST(ast_extent) extents;
    bool is_function;
    ast_fields parameters;
    span suffix_end; /* where one more extent would go */
} ast_layer;

typedef struct ast_attribute {
    ast_name name; /* without the @ */
    span place;
    ast_expression *argument; /* the first */
    ast_expressions arguments;
    bool is_hole; /* @if(?) */
} ast_attribute;

typedef enum ast_tag { TAG_NONE, TAG_STRUCT, TAG_CLASS, TAG_UNION, TAG_ENUM } ast_tag;

struct ast_type {
    span place;
    unsigned qualifiers;
    ast_tag tag;
    ast_name name;
    strings words;             /* of a type that C spells with keywords, in place of a name */
    ast_name angle_arguments;  /* the <int> of std::vector<int>, for parse_argument */
    ast_expressions arguments; /* the (dim) of kdnode(dim) */
    bool has_members;          /* a struct or union written in place */
    ast_fields members;
};

/* A field, a parameter or a typedef. `...` is one without a type. */
struct ast_field {
    span place;
    ast_type *type;
    ast_name name;
    LIST(ast_layer) layers; /* starting next to the name */
    int parts;
    ast_expression *width;
    LIST(ast_attribute) attributes;
    const char *comment;
};

typedef enum ast_item_kind {
    AST_INCLUDE,
    AST_IMPORT,
    AST_CONSTANT,
    AST_ENUM,
    AST_TYPEDEF,
    AST_EXTERN_CONSTANT,
    AST_EXTERN_SCALAR,
    AST_GLOBAL,
    AST_INSTANCE, /* extern Buffer<float>; */
    AST_RECORD
} ast_item_kind;

typedef struct ast_item ast_item;
typedef LIST(ast_item *) ast_items;

struct ast_item {
    ast_item_kind kind;
    ast_name name; /* of an #include, with its quotes or brackets; of an import, without */
    const char *comment;
    ast_expression *value;
    ast_items enumerators;
    ast_field *declared; /* of a typedef, a global or an instance */
    bool is_extern, is_raw;
    ast_tag tag;
    ast_name layout; /* the attribute after a struct's name, if it has one */
    ast_fields template_parameters, parameters, members;
    ast_types bases;
};

/* Whether the extent is the bare word `string`. */
bool is_string_extent(const ast_extent *extent);

#endif
