/* What is known at one point of a function: what each place holds, and which tests led there. */
#ifndef IMPORT_STATE_H
#define IMPORT_STATE_H

#include "symbolic/terms.h"

typedef struct cell cell;

/* A condition that holds, after all those before it. */
typedef struct test {
    const term *condition;
    const struct test *previous;
    size_t length;
} test;

/* A copy shares everything with the original, and neither sees the other's later changes. */
struct state {
    cell *cells;
    const test *tests;
    bool is_reached;
};

typedef enum note_kind {
    NOTE_EXISTS,
    NOTE_FREED,
    NOTE_CONTAINERS,    /* of no pointer: changes whenever a standard container may have */
    NOTE_LATEST_ELEMENT /* the one element of an array of integers whose value is known */
} note_kind;

const term *note_place(const term *pointer, note_kind kind);
const term *read_place(const state *now, const term *place);
void write_places(state *now, terms places, terms values);
void write_place(state *now, const term *place, const term *value);

/* The variable or the pointer that `place` lies in. */
const term *root_of(const term *place);

/* `now`, where `condition` holds. It is not reached if the condition cannot hold. */
state assume(state now, const term *condition);

/* `condition`, or its value if the tests decide it. */
const term *decide(const state *now, const term *condition);

/* `t` without the choices that the tests decide. */
const term *simplify(const state *now, const term *t);

/* The state after two ways have met. */
state merge(state a, state b);

/* The places that hold something else in `after` than in `before`. */
terms changed_places(const state *before, const state *after);

/* One of the values that a pointer may have, and the state in which it has it. */
typedef struct alternative {
    const term *pointer;
    state when;
} alternative;

typedef LIST(alternative) alternatives;

alternatives alternatives_of(state now, const term *pointer);

/* Whether the two are equal in every case that the tests allow. */
bool are_equal(state now, const term *a, const term *b);

/* `n` for `n > 1 ? n : 1`, which allocators ask for to have a block even for no elements. */
const term *unclamped(const term *value);

#endif
