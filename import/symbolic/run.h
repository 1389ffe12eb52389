/*
 * Runs one function on symbolic arguments, following its calls, and keeps a log of where pointers
 * went. Both ways of a branch are run and then merged; a loop runs once, from a state in which all
 * that it changes is unknown.
 */
#ifndef IMPORT_RUN_H
#define IMPORT_RUN_H

#include "symbolic/state.h"

typedef struct assignment {
    const term *base;
    const node *at;
    int64_t call; /* the serial number of the outermost call that made it, or else 0 */
} assignment;

/* What happened to one place that holds a pointer. */
typedef struct history {
    const term *place;
    LIST(assignment) assignments;
    /* States from before its pointer was freed or replaced, in case none is left at the end. */
    LIST(state) earlier;
    bool is_moved; /* its struct was then copied to where it belongs */
} history;

/* An assignment to a field, or something that may amount to one. */
typedef struct field_event {
    const term *place;
    const node *at;
} field_event;

/* What is logged about one pointer value. */
typedef struct pointer_log {
    terms holders;  /* the fields and elements that it, or a pointer into it, was stored in */
    terms elements; /* those of its own elements that were given pointers */
    terms fields;   /* those of its own fields that were given pointers */
} pointer_log;

typedef struct run {
    code_function *function;
    const char *key;      /* of its entries in the dictionary */
    int64_t first_serial; /* of its own variables; those of the calls that it makes are higher */
    state end;
    LIST(state) failures; /* where it reported a failure */
    LIST(history *) histories;
    terms globals;                   /* the places of those that it has used */
    LIST(field_event) changes;       /* to the fields that an extent may use */
    LIST(field_event) inner_changes; /* the same, by the functions that it calls */
    LIST(field_event) escapes;       /* pointer fields that code beyond our sight may assign */
    LIST(field_event) tails;         /* the last fields of allocated structs */
    bool is_outdated;                /* the function has been run again since */
    const node *irregular;           /* a jump that was not followed */
} run;

run *run_function(code_function *function);

/* Each is empty if nothing was logged. */
const history *history_of(const run *in, const term *place);
const pointer_log *log_of(const run *in, const term *base);

/* The type of what lies in `place`, or NULL if only a cast knows. */
const code_type *type_in(const term *place);

/* The places of the integers and pointers in a record, without those in arrays. */
terms scalars_in(const code_record *record, const term *object);

/* The rest is for the files of this folder. */

typedef struct pending_jump {
    const char *label;
    state from;
    const node *at;
} pending_jump;

typedef struct frame {
    struct frame *caller;
    code_function *function;
    int64_t serial;
    int depth;
    const term *result; /* a place */
    state returned, broken, continued;
    /* Of the innermost switch. */
    state switch_start;
    const term *switch_value;
    bool has_default;
    LIST(pending_jump) jumps;
    size_t n_jumps; /* those that have been merged, returns included */
    const node *final_status;
} frame;

typedef struct machine {
    run *log;
    state now;
    frame *top;
    const term *target;    /* what a list in braces initialises */
    state statement_start; /* in the outermost function */
    size_t steps;          /* since that function's latest call began */
    bool is_passing;       /* a struct is being copied into a parameter */
    bool is_probing;       /* a loop is being run only to see what it changes */
} machine;

/* stores.c */

const term *new_temporary(const code_type *type);
const term *new_block(machine *m, const term *bytes, const term *replaced);
void store(machine *m, const node *at, const node *target, const term *place, const term *value);
void copy_record(machine *m, const code_record *record, const term *to, const term *from);
void note_free(machine *m, const term *pointer);
void note_cast(machine *m, const node *at, const term *pointer);

/* Notes that the field that `pointer` may lead to can be assigned unseen. */
void note_escape(machine *m, const node *at, const term *pointer);

/* Gives the places unknown values. Pointers keep whatever relation they have with their counts. */
void forget_places(machine *m, terms places);
void forget(machine *m, const node *at, const code_type *type, const term *place);

/* Makes its pointers NULL and its numbers unknown. */
void clear_record(machine *m, const code_record *record, const term *place);

/* library.c: the result of a call whose body is not followed. */
const term *call_library(machine *m, const node *at, terms arguments);

/* evaluate.c */

const term *variable_place(const machine *m, const code_variable *named);
const term *evaluate(machine *m, const node *at);
void assign(machine *m, const node *at, const node *target, const term *place,
            const code_type *type, const node *value);

/* control.c */

const term *execute(machine *m, const node *at);

/* `object` is the place of the result, if that is a record. */
const term *evaluate_call(machine *m, const node *call, const term *object);

#endif
