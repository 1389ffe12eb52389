/* What the runs showed about each pointer, and what the files of this folder do with it. */
#ifndef IMPORT_OBSERVATIONS_H
#define IMPORT_OBSERVATIONS_H

#include "extents/extents.h"
#include "symbolic/run.h"

/* One struct at one moment, and the row of it that is meant. */
typedef struct viewpoint {
    const run *in;
    state when;
    const code_record *record;
    const term *object;
    const term *indices[MAX_LEVELS];
} viewpoint;

/* A pointer's place in a field: the field itself at level 0, its elements at level 1, and so on. */
typedef struct position_in_field {
    const code_field *field;
    int level;
    viewpoint view;
    const code_type *target; /* for a template's field: what it points at in this instance */
} position_in_field;

typedef LIST(position_in_field) positions;

typedef enum observation_kind {
    SEEN_COUNT,
    SEEN_STRING,
    SEEN_COPY,   /* of the pointer at `origin` */
    SEEN_INSIDE, /* it points somewhere within a block */
    SEEN_STEP,   /* it was moved along */
    SEEN_DEVICE,
    SEEN_UNKNOWN
} observation_kind;

typedef struct observation {
    observation_kind kind;
    viewpoint view;
    const node *at;
    const term *count, *first;
    const term *pointer;
    position_in_field origin;
    /* Set if it points into memory of the same struct: an inline array, or that of `owner`. */
    bool is_cursor;
    const code_field *owner;
    bool is_shared;        /* a field of another struct holds the same block */
    bool is_of_other_type; /* than the field declares */
    const char *problem;
} observation;

typedef LIST(observation) observations;

/* Everything about one level of one field. */
typedef struct slot {
    const code_field *field;
    int level;
    const code_type *target;
    observations seen;
    extent result;
    bool is_solved, is_final;
    bool has_given_count; /* some function allocates it by an argument that it does not keep */
} slot;

typedef LIST(slot *) slots;

/* positions.c */

slot *slot_of(const code_field *field, int level);

/* The type at a level of the field's own; NULL beyond its last. */
const code_type *type_at_level(const code_field *field, int level);

/* The fields that `place` is, or is an element of. There are several if they share a table. */
positions positions_of(const run *in, state when, const term *place);

/* The fields that hold the viewpoint's struct or point at it. */
positions holders_of(const viewpoint *view);

/* Whether `place` lies in memory that the run itself allocated or declared. */
bool is_fresh(const term *place);

/* classify.c. Returns false if the pointer is NULL, or has not been set. */
bool classify(const position_in_field *where, const term *place, const term *pointer,
              observation *result);
observation observe_tail(const run *in, field_event allocation);

/* observe.c: adds the run's observations to their slots, and returns the slots. */
slots observe_run(const run *finished);

/* express.c */

/* A count in terms of a struct's fields. TERM_PARAMETER number k stands for `foreign.items[k]`. */
typedef struct formula {
    const term *count;
    terms foreign;
    bool is_coincidence; /* it rests only on two constants being equal */
    bool has_folded;     /* a variable's value stands in it as a number */
} formula;

typedef LIST(formula) formulas;

formulas express(const viewpoint *view, const term *value);

/* The value of an extent's count at the viewpoint. */
const term *value_for(const viewpoint *view, const term *count);
bool gives(const viewpoint *view, const term *count, const term *value);

/* Sorts formulas so that the plainest comes first. */
void rank_formulas(formulas *list, const char *pointer_name);

/* changes.c */

void log_changes(const run *finished);

/* An assignment that may leave `count` wrong for the slot, or NULL. */
const field_event *find_harmful_change(const slot *pointer, const term *count, bool is_own);

/* owners.c */

/* The count with its foreign values as parameters, or NULL. `is_trial` checks less and keeps
 * nothing. */
const term *count_from_owners(const slot *pointer, observations seen, bool is_trial);

/* parameters.c */

/* Names the parameters that `count` uses, and gives them to their records. */
void keep_parameters(const term *count);

/* evidence.c: "a.c:12 gives it a length of n" */
const char *evidence_of(const observation *one);

/* solve.c */

void solve_slots(slots all);

/* Whether the function's callers must be asked, because this depends on its arguments. */
bool needs_callers(const slot *pointer, const observation *one);

/* spell.c: for messages, with the sources' own names. */
const char *describe_term(const term *t);

#endif
