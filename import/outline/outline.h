/* A description in the making: the headers' records, with what is known of each extent. */
#ifndef IMPORT_OUTLINE_H
#define IMPORT_OUTLINE_H

#include "extents/extents.h"
#include "model/model.h"
#include "outline/headers.h"

typedef struct outline outline;
typedef LIST(outline *) outlines;

/* One array or pointer of a field's type. */
typedef struct level {
    const type *type;  /* NULL for the block of a std::unique_ptr<T[]> */
    bool needs_extent; /* a pointer, or an array that an allocation may lengthen */
    const char *text;  /* between the brackets; NULL for a hole */
    const char *guess;
    const char *index; /* the name of its index, if a later extent uses it */
} level;

typedef enum base_kind {
    BASE_NUMBER,
    BASE_CHARACTER,
    BASE_VOID,
    BASE_RECORD,
    BASE_CONTAINER, /* a type of the C++ library that needs no extent */
    /* No extent can describe the rest. */
    BASE_FUNCTION,
    BASE_HOST_ONLY, /* a FILE, a lock */
    BASE_INCOMPLETE,
    BASE_UNSUPPORTED
} base_kind;

typedef struct member {
    CXCursor cursor;
    const char *name; /* empty for an anonymous union, and for a bit-field that only pads */
    code_field *field;
    const type *type;
    LIST(level) levels;
    bool is_reference;
    outlines pointed_at; /* by plain pointers among the arguments of a template */

    base_kind kind;
    declaration *base; /* its name has any arguments */
    outline *nested;   /* a union or struct that is written in place */
    outline *target;
    outlines reached; /* the target, and the records among a template's arguments */
    strings scalars;  /* the types that it needs `extern scalar` for */
    strings externs;  /* the declarations of the constants and globals in its extents */

    const char *attribute; /* in place of extents */
    const char *guessed_attribute;
    bool is_hole; /* as a whole: it has no extents to leave open */
    bool needs_condition;
    strings remarks;
} member;

struct outline {
    CXCursor cursor;
    const char *name;
    code_record *record;
    bool is_union, is_tagged;
    strings template_parameters, bases, virtual_methods;
    outlines base_outlines;
    LIST(member *) members;
    size_t size; /* its fields, with those written in place */
    enum { POINTERS_UNKNOWN, POINTERS_NONE, POINTERS_HELD } pointers;
};

typedef struct description {
    const headers *from;
    outlines records; /* those that were asked for, then those that they reach */
    code_fields fields;
} description;

/* types.c */

/* The record's outline, which is empty until read_records. */
outline *outline_of(description *whole, CXCursor structure);

/* Fills in all that the field's type decides. A nested outline is left empty. */
void read_type(description *whole, member *entry, bool is_last);

/* A base class or a template's argument. `user` is told what it reaches. */
const char *spell_named_type(description *whole, member *user, CXType named);

/* records.c */

void read_records(description *whole);

/* guesses.c */

/* The argument of the field's counted_by attribute, or NULL. */
const char *stated_count(const description *whole, const member *entry);
const char *comment_of(const member *entry);
void guess_extents(member *entry, bool may_use_names);

/* settle.c: gives each level its extent or its guess. */
void settle_extents(const description *whole, bool accepts_guesses);
bool is_open(const member *entry);

/* print.c */

/* The lines of members from `*next` on that share one declaration, which moves past them. */
const char *print_member(const outline *owner, size_t *next, int indent);
const char *print_record(const outline *structure);

/* Adds the `extern` lines that the member needs. */
void add_externs_of(const member *entry, strings *lines);
const char *print_description(const description *whole);
size_t count_open_fields(const outline *structure);

#endif
