#include "run.h"

#include "growth.h"
#include "steps.h"

#include <inttypes.h>
#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>

static const schema **schemas;

static _Atomic uint64_t latest_seed;

/* AddressSanitizer calls this before its report. */
void __asan_on_error(void)
{
    fprintf(stderr, "seed %" PRIu64 " was the last to start\n", (uint64_t)latest_seed);
}

void make_schemas(void)
{
    schemas = lasting(n_schemas * sizeof *schemas);
    for (size_t i = 0; i < n_schemas; i++)
        schemas[i] = random_schema(i);
}

/* Mostly small heaps, where edges are dense and a failure is easy to read. */
static size_t random_budget(void)
{
    const size_t least = one_in(60) ? 16384 : 256;
    return least << below(5);
}

static const record *choose_root(const schema *types, size_t budget)
{
    const record *root = &types->records[below(types->n_records)];
    for (size_t try = 0; try < 3 && (!root->has_pointers || (root->has_tail && budget > 4096));
         try++)
        root = &types->records[below(types->n_records)];
    return root;
}

static void free_trial(trial *t)
{
    free(t->host);
    free(t->told);
    free_copy_records(t);
    free_heap(&t->heap);
}

size_t run_trial(uint64_t seed, settings how)
{
    _Alignas(LARGEST_ALIGNMENT) unsigned char stack[ARENA_SIZE];
    const schema *const types = schemas[seed % n_schemas];
    trial t = {seed, .settings = how};
    latest_seed = seed;
    seed_random(~seed);
    const size_t budget = how.budget != 0 ? how.budget : random_budget();
    const size_t spare = how.grows ? MIN(budget, SPARE_BYTES) : 0;
    build_heap(&t.heap, choose_root(types, budget), budget, spare, stack);
    /* A heap may run out of pointers long before its budget. */
    for (size_t try = 0; try < 16 && t.heap.memory.n_cells - spare < how.budget / 3 * 2; try++) {
        free_heap(&t.heap);
        build_heap(&t.heap, choose_root(types, budget), budget, spare, stack);
    }
    const record *const root = t.heap.root.record;
    t.calls = &bindings[seed % n_schemas][root - types->records];

    for (size_t i = 0; i < types->n_records && is_verbose; i++)
        note("%s", record_in_idl(&types->records[i]));
    note("seed %" PRIu64 ": %zu of %s at %#" PRIxPTR, seed, t.heap.n_roots, root->name,
         t.heap.roots);

    t.n_cells = t.heap.memory.n_cells;
    t.host = zeroed(t.n_cells, 1);
    t.told = zeroed(t.n_cells, 1);
    read_plane(&t.heap.memory, t.host);
    run_steps(&t, how.budget != 0 ? 4 : 2 + below(7));
    free_trial(&t);
    return t.size;
}
