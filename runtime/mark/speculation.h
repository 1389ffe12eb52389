/*
 * Spares a walk from reading tables (arrays of pointers) that lead to nothing new.
 *
 * In a graph whose vertices are all listed somewhere, the tables of edges hold most of the bytes. A
 * walk that sees many such tables in a row speculates: it marks the rest without reading them. They
 * are checked afterwards a page at a time, which is several times quicker, and almost free while
 * the page is being packed. One miss, a pointer to an unmarked object, means walking again without
 * speculation.
 */
#ifndef CUDAGEN_MARK_SPECULATION_H
#define CUDAGEN_MARK_SPECULATION_H

#include "marks/flags.h"

struct marker;

/*
 * Counts the table being walked as evidence for or against a speculation. Each of its pointers
 * leads to one object of the kind `targets`.
 */
void cudagen_weigh_table(struct marker *self, object_kind *targets, bool all_in_largest_array);

/* Builds the look-up tables of a sealed mark set's speculations. False if memory runs out. */
bool cudagen_index_speculations(mark_set *marks);

/* Ends in cudagen_miss if an unread table in the page has a pointer to an unmarked object. */
bool cudagen_confirm_page(failure *first, const mark_set *marks, const marked_page *page);

/* Checks every page for misses. If there are none, it drops the speculations and returns true. */
bool cudagen_confirm_speculations(const context *call, mark_set *marks);

#endif
