/* From libclang's tree of a source file to the trees of code.h. */
#ifndef IMPORT_TRANSLATE_H
#define IMPORT_TRANSLATE_H

#include "code/declarations.h"
#include "clang/tokens.h"

/* Adds the file's functions that `functions` lacks. The initialiser of a global counts as one. */
void translate_file(const parsed_file *file, code_functions *functions);

/* The rest is for the files of this folder. */

typedef struct pending_body {
    code_function *function;
    CXCursor definition;
} pending_body;

typedef struct translator {
    const parsed_file *file;
    code_functions *functions;
    LIST(pending_body) pending;
    code_function *function;
    int depth;
    int lambda_depth;
    bool is_cut_short; /* something nested too deeply */
    CXFile latest_file;
    const char *latest_path;
    /* Scopes in the dictionary: locals by identity, the latest local of each name, and the
     * offsets in each file at which a field is named. */
    char locals, local_names, named_fields;
} translator;

/* nodes.c */

node *node_at(translator *t, node_kind kind, CXCursor at, const code_type *type);
node *node_over(translator *t, node_kind kind, CXCursor at, const code_type *type, const node *a,
                const node *b);
const node *constant_node(translator *t, CXCursor at, int64_t number);
const node *dereference(translator *t, CXCursor at, const node *pointer);
const node *address_node(translator *t, CXCursor at, const node *object);
node *member_node(translator *t, CXCursor at, const node *object, code_field *member);
const node *variable_node(translator *t, CXCursor at, code_variable *named);
const node *element_node(translator *t, CXCursor at, const node *array, const node *index);
const code_type *type_at(CXCursor at);
const node *own_object(translator *t, CXCursor at);
code_variable *variable_of(translator *t, CXCursor declaration);

/* Queues its body for translation, if this file has one that no other file had. */
code_function *function_of(translator *t, CXCursor declaration);

/* lost.c */

void note_named_field(translator *t, CXCursor at);

/* Adds a NODE_FORGET for each local that the text between the two places changes. */
void forget_between(translator *t, node *sequence, CXCursor at, position begin, position end);

/* Marks the fields that the main file assigns in statements that clang left out. */
void find_lost_assignments(translator *t);

/* statements.c, expressions.c, calls.c and lists.c */

const node *translate(translator *t, CXCursor at);
const node *translate_expression(translator *t, CXCursor at);
const node *translate_call(translator *t, CXCursor at);
const node *translate_new(translator *t, CXCursor at);
const node *translate_list(translator *t, CXCursor at);
node *translate_children(translator *t, node_kind kind, CXCursor at);

/* The object of `a.b`, `a->b` or a bare `b`. */
const node *translate_object(translator *t, CXCursor member);

/* `value` as what initialises something of type `wanted`, which may be a reference. */
const node *translate_for(translator *t, const code_type *wanted, CXCursor value);
const node *initialise(translator *t, const node *target, CXCursor value);

#endif
