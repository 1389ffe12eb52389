/*
 * Where a bit cannot tell whether objects have been dealt with, or testing every bit would take too
 * long, a thread claims their addresses in a set of intervals. It gets only the parts that are new.
 */
#ifndef CUDAGEN_MARK_CLAIMS_H
#define CUDAGEN_MARK_CLAIMS_H

#include "mark/marker.h"

/* Queues those of the objects that have not been walked with these arguments. */
void cudagen_repeat_visit(marker *self, const task *objects);

/* Offers the new parts of a large array to all threads, and tells whether there were any. */
bool cudagen_offer_array(marker *self, const task *objects);

#endif
