/*
 * A random schema: IDL text for cudagen, and what that text means for the oracle. A seed always
 * gives the same schema, so the program that writes the text and the test both just make it.
 */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "expression.h"

enum {
    MAX_RECORDS = 5,
    MAX_FIELDS = 48,
    /* Room that every flexible array member gets, in elements. */
    MAX_TAIL = 7,
    /* Shapes with the same `type` have the same C type. Scalars come first. */
    FIRST_NUMBER_TYPE = 16,
    FIRST_RECORD_TYPE = 32,
    TYPES_PER_STAR = 40,
    N_TYPES = 4 * TYPES_PER_STAR
};

typedef enum shape_kind {
    BITS,
    NUMBER, /* bits that an expression may read */
    OPAQUE, /* @host */
    SCRATCH,
    RECORD,
    ARRAY,
    POINTER,
    UNION
} shape_kind;

typedef struct record record;
typedef struct field field;
typedef struct shape shape;

struct shape {
    shape_kind kind;
    size_t type;
    /* Use size_of and alignment_of. */
    size_t size, alignment;

    /* NUMBER: `lanes` numbers side by side, each from `least` to `most`. */
    int64_t least, most;
    size_t lanes;

    /* RECORD */
    const record *record;
    const expression *arguments[MAX_PARAMETERS];

    /* ARRAY, POINTER and SCRATCH. A flexible array has a count and no length. */
    const shape *element;
    size_t length;
    const expression *first, *count, *used;
    bool binds_index;

    /* POINTER. A UNION's pointers are the list that `next_member` makes. */
    const expression *guard;
    const shape *next_member;
    /* Where `choice` is false the element is `alternative`. */
    const expression *choice;
    const shape *alternative;
    bool choice_reads_target;
    /* In place of a count: the last element is the first whose `key` loads as `last_key`. */
    const expression *key, *last_key;
    /* The cursor that this pointer's count is measured to. */
    const field *end;
    bool is_end;
};

typedef enum attribute { PLAIN, IN, OUT } attribute;

struct field {
    const char *name;
    /* The whole declaration in IDL, where it is NULL if left to `... @host`, and in C. */
    const char *idl, *c;
    const shape *shape;
    attribute attribute;
    bool is_bit_field;
    /* By an expression of its own record; by an extent, which unlike an argument is never unused.
     */
    bool is_named, is_in_extent;
    size_t offset;
};

struct record {
    const char *name;
    size_t type;
    bool is_extern, is_packed, has_kind, has_tail, has_pointers;
    size_t n_parameters;
    /* Whether the last parameter is a `pair` and not an `int`. */
    bool takes_pair;
    /* A field comes after those that it reads through. `declared` is the order in memory. */
    field fields[MAX_FIELDS];
    field *declared[MAX_FIELDS];
    size_t n_fields;
    /* A plain count that other records may read. */
    const field *counter;
    /* With a flexible array member, `size` is that member's offset. */
    size_t size, alignment, forced_alignment;
};

typedef struct schema {
    record records[MAX_RECORDS];
    size_t n_records;
} schema;

const schema *random_schema(uint64_t seed);

size_t size_of(const shape *form);
size_t alignment_of(const shape *form);

/* The record as a shape whose arguments are the parameters in scope. */
shape root_shape(const record *type);

/* The names that a RECORD's fields see, for the one at `address`. */
scope enter_record(const shape *form, uintptr_t address, const scope *names, reader *from);

const char *record_in_idl(const record *type);
const char *record_in_c(const record *type);

#endif
