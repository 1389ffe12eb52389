/*
 * Growth in a random heap. Either side moves runs of objects to new memory, as realloc would, and
 * redirects every pointer to them. The new memory is part of the heap's spare region. For a kernel
 * it is what the test's host allocator will give, so the oracle knows each address beforehand.
 */
#ifndef GROWTH_H
#define GROWTH_H

#include "edit.h"

enum { RESERVE_BYTES = 40000, SPARE_BYTES = 24000 };

/* Sets the reserve, the host allocator and the callback. */
void add_growth_options(const trial *t, cudagen_options *options);

/* Tries to move one run that `whole` reaches, and keeps `whole` up to date. Returns whether it did.
 */
bool move_run(trial *t, side by, description *whole);

/*
 * After a return whose roots reach `linked`, and while `current` is the shape before it: checks
 * that each new block was allocated, and what the callback was told.
 */
void check_growth(trial *t, const description *linked);

#endif
