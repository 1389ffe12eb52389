/* What the tests of this folder ask of the library. Each is a process, which a failed check ends.
 */
#ifndef PROCESS_WORK_H
#define PROCESS_WORK_H

#include "tree_cudagen.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK((call) == CUDAGEN_OK)

/* Enough to start the workers. */
enum { MANY_NODES = 1 << 16, SKIPPED = 77 };

static inline void check_that(bool holds, const char *text, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s is false. The last error: %s\n", file, line, text,
                cudagen_last_error());
        abort();
    }
}

/* One array, to be freed. */
tree *new_tree(size_t count);

/* Makes every kind of call on a new tree, a failing one too, and checks the results. */
void use_every_call(size_t count, unsigned threads);

/* How many threads the process has, and how many of them may run on at least `processors`. */
size_t count_threads(int processors);

/* Whether the process is soon down to `count` threads. The kernel lists a joined one a while. */
bool settles_at_threads(size_t count);

#endif
