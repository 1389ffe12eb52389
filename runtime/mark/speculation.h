/*
 * In a graph whose vertices are all listed somewhere, the tables of edges hold most of the bytes
 * and lead to nothing new. A walk that sees this goes on to mark such tables without reading them.
 * They are checked afterwards a page at a time, which is several times quicker, and almost free
 * while the page is being packed. One stray pointer means walking again, without speculations.
 */
#ifndef CUDAGEN_MARK_SPECULATION_H
#define CUDAGEN_MARK_SPECULATION_H

#include "marks/flags.h"

struct marker;

/* Told of the table being walked, each pointer of which leads to one of the `targets`. */
void cudagen_weigh_table(struct marker *self, object_kind *targets, bool all_in_largest_array);

/* Readies the speculations of a walk that has just been sealed. False if memory runs out. */
bool cudagen_index_speculations(mark_set *marks);

/* Whether an speculation of `marks` fails in the page. */
bool cudagen_page_misses(const mark_set *marks, const marked_page *page);

/* Checks every page, and drops the speculations if they hold. */
bool cudagen_confirm_speculations(const context *call, mark_set *marks);

#endif
