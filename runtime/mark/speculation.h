/*
 * In a graph whose vertices are all listed somewhere, the tables of edges hold most of the bytes
 * and lead to nothing new. A walk that sees this goes on to mark such tables without reading them.
 * They are checked afterwards a page at a time, which is several times quicker, and almost free
 * while the page is being packed. One stray pointer means walking again, without assumptions.
 */
#ifndef CUDAGEN_MARK_SPECULATION_H
#define CUDAGEN_MARK_SPECULATION_H

#include "marks/flags.h"

/* Readies the assumptions of a walk that has just been sealed. False if memory runs out. */
bool cudagen_index_assumptions(shadow *marks);

/* Whether an assumption of `marks` fails in the page. */
bool cudagen_has_strays(const shadow *marks, const marked_page *page);

/* Checks every page, and drops the assumptions if they hold. */
bool cudagen_confirm_assumptions(const context *call, shadow *marks);

#endif
