/* Random changes to a heap, by the host or by a kernel, and whether the copy can take them. */
#ifndef EDIT_H
#define EDIT_H

#include "trial.h"

typedef enum side { HOST, KERNEL } side;

typedef struct change {
    site place;
    uint64_t old_value, old_raw;
} change;

/* One step of a reshaping, such as a swap. It is made in the trial's planes alone. */
typedef struct edit {
    side side;
    change changes[2];
    size_t n_changes;
} edit;

/* Changes some data, and no pointer or count. */
void scribble(trial *t, side by);

/* Changes a pointer or a count that `shape` lists. The result may be invalid, or have no changes.
 */
edit random_edit(trial *t, side by, const description *whole);
void undo(trial *t, const edit *made);

/* fit.c */

typedef enum verdict { FITS, DOES_NOT_FIT, UNCLEAR } verdict;

description describe_side(const trial *t, side which);

/* Whether the contract has a transfer from that side succeed, or fail, when it looks like `whole`.
 */
verdict judge_fit(const trial *t, side from, const description *whole);

#endif
