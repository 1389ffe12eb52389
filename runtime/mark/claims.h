/*
 * Keeps a walk from repeating work where the marks cannot: for a large array, whose bits would take
 * too long to test, and for objects that are reached again with other arguments. A thread claims
 * their addresses in a shared set of intervals, and gets only the ranges that are new.
 */
#ifndef CUDAGEN_MARK_CLAIMS_H
#define CUDAGEN_MARK_CLAIMS_H

#include "mark/marker.h"

/* Queues those of the objects that have not been walked with these arguments. */
void cudagen_repeat_visit(marker *self, const task *objects);

/* Offers the unclaimed ranges of a large array to all threads, and tells whether there were any. */
bool cudagen_offer_array(marker *self, const task *objects);

#endif
