/* Random changes to a heap, by the host or by a kernel, and whether the copy can take them. */
#ifndef EDIT_H
#define EDIT_H

#include "trial.h"

typedef enum side { HOST, KERNEL } side;

/* Up to eight bytes. */
typedef struct change {
    site place;
    uint64_t old_value;
} change;

/* Enough for three records of 160 bytes. */
enum { MOST_CHANGES = 60 };

/* One step of a reshaping, such as a swap. It is made in the trial's planes alone. */
typedef struct edit {
    side side;
    enum { SMALL_EDIT, SORTING, DETACHING } kind;
    change changes[MOST_CHANGES];
    size_t n_changes;
} edit;

/* Changes some data, and no pointer or count. */
void scribble(trial *t, side by);

/* Changes what `whole` lists. The result may be invalid, or have no changes. */
edit random_edit(trial *t, side by, const description *whole);
void undo(trial *t, const edit *made);

/* fit.c */

typedef enum verdict { FITS, DOES_NOT_FIT, UNCLEAR } verdict;

/* What that side's roots reach; for a kernel, as the host will have it after a return. */
description describe_side(const trial *t, side which);

/* The same for a kernel, with the objects that it has unlinked. */
description describe_return(const trial *t, const description *linked);

/* Whether the contract has a transfer from that side succeed, or fail, when it looks like `whole`.
 */
verdict judge_fit(const trial *t, side from, const description *whole);

#endif
