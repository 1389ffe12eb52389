/*
 * What the emitters share. C and C++ come from the same emitters: each thing that is generated for
 * a record is an "artifact" of it, such as its spans or its walker, which in C is a name at file
 * scope and in C++ a static member of cudagen::description<T>, where CUDAGEN_FRIEND applies.
 */
#ifndef GEN_EMIT_H
#define GEN_EMIT_H

#include "model/model.h"
#include "model/spelling.h"
#include "text/line_breaks.h"
#include "text/template.h"

/* The names of generated parameters and variables, chosen not to hide any of the user's. */
typedef struct locals {
    const char *walk, *objects, *count, *closure, *arguments, *self, *i, *first;
    const char *view, *object, *probe;
} locals;

typedef struct generator {
    arena *memory;
    const program *program;
    const unit *unit;
    bool is_cpp;
    locals names;
    const hole *name_holes;

    /* The record being generated, its type, and the declarations of its artifacts. */
    const record *record;
    const char *type;
    strings declared;

    /* The sections of the output files. */
    strings definitions, descriptions, interface, messages;
    strings header_globals, source_globals;
    bool with_mpi;
} generator;

#define FORMAT(g, ...) format((g)->memory, __VA_ARGS__)
#define ADD(g, list, ...) add_text((g)->memory, &(list), __VA_ARGS__)

/* offsets.c */

const char *spell_instance(const generator *g, const type *t);
const char *size_of(const generator *g, const type *t);
const char *alignment_of(const generator *g, const type *t);

/* Whether generated code finds the field through cudagen_members.hpp, and not by its name. */
bool is_exposed(const field *member);

/* The field as an lvalue, in the record that `object` points at. */
const char *member_in(const generator *g, const char *object, const field *member);

/* A bit-field's bytes are all those between its addressable neighbours. */
const char *field_begin(const generator *g, const char *owner, const field *member);
const char *field_end(const generator *g, const char *owner, const field *member);
const char *field_size(const generator *g, const char *owner, const field *member);

/* definitions.c */

/* EXPAND(g, "walker", {"body", body}). The locals are holes in every template. */
#define EXPAND(g, name, ...) expand(g, name, (const hole[]){__VA_ARGS__, {NULL, NULL}})
const char *expand(const generator *g, const char *name, const hole *holes);

void choose_locals(generator *g);
const char *local_name(const generator *g, const char *wanted);

/* "vertex.successors", for messages. */
const char *field_title(const generator *g, const field *member);

/* An artifact's own name, and a stem for more that no others of the current record have. */
const char *artifact_name(const generator *g, const record *owner, const char *artifact);
const char *new_stem(const generator *g, const char *wanted);

/* How code anywhere refers to an artifact of `instance`, a record's type, or to its arguments'
 * type. */
const char *artifact_of(const generator *g, const type *instance, const char *artifact);
const char *arguments_type(const generator *g, const type *instance);

const char *spell_template_parameter(const generator *g, const variable *parameter);

/* "int N", and "template <int N>\n" or nothing, for the current record. */
const char *template_parameters(const generator *g);
const char *template_prefix(const generator *g);

typedef enum visibility {
    IN_SOURCE,
    EXPORTED,
    WITH_LAYOUT, /* exported, and declared by the macro of the record's layout */
    IN_HEADER
} visibility;

/* `declarator` starts with the artifact's name. Returns the definition's place in g->definitions.
 */
size_t define_object(generator *g, visibility where, const char *type_name, const char *declarator,
                     const char *value);
const char *object_definition(const generator *g, visibility where, const char *type_name,
                              const char *declarator, const char *value);

/* `result` is what stands before the name, with its last space. */
void define_function(generator *g, visibility where, const char *result, const char *name,
                     const char *parameters, const char *body);
void define_struct(generator *g, visibility where, const char *name, strings members);

/* Lines between braces: `head {` ... `}tail;`, and a function. */
const char *braced(const generator *g, const char *head, strings lines, const char *tail);
const char *function_text(const generator *g, const char *head, const char *parameters,
                          const char *body);

/* layouts.c */

/* The macro that gives each file its own layout of the current record. */
void emit_layout(generator *g);

/* How a descriptor or a schema refers to that. */
const char *own_layout(const generator *g);

/* classes.c */

/* What goes before the file's own types: the aliases of nested ones, and its raw scalars. */
void emit_exposed_types(const generator *g, strings *lines);

/* The lines that expose the members of `instance`: a class, or an instance of a template. */
const char *exposure_of(const generator *g, const type *instance);

/* "cudagen_is_x, cudagen_is_y", each after `before`, for the current record's exposed members. */
strings member_tags(const generator *g, const char *before);

/* Adds the current record's bases and virtual methods, and a template's members, to its
 * description. */
void describe_class(generator *g);

/* The class whose pointers to virtual tables a plain field may hold, or NULL. */
const type *class_with_tables_in(const generator *g, const field *member);

/* functions.c */

/* Registers the functions that the current record's own fields list. */
void emit_listed_functions(generator *g, const group *fields);

/* The `scope` and `listed` arguments of cudagen_function. */
const char *function_list(const generator *g, const field *member);

/* types.c */

const char *emit_types(generator *g);
const char *emit_comment(const generator *g, const char *text);

/* assertions.c */

void emit_extern_checks(generator *g, const declaration *declared);

/* Returns whether the current record got a function of checks. */
bool emit_record_checks(generator *g);

#endif
