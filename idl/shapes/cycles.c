/*
 * In an extern struct, a pointer to a struct may go without an extent only if that struct can lead
 * back. Tarjan's algorithm finds the sets of types that lead to each other; it keeps its own stack,
 * because a chain of types can be as long as the file.
 */
#include "shapes/shapes.h"

#include <sys/param.h>

typedef struct visit {
    symbol *node;
    size_t next_edge;
} visit;

typedef struct search {
    size_t visited;
    visit *path;
    symbol **open;
    size_t n_path, n_open;
} search;

static void enter(search *s, symbol *node)
{
    node->order = node->lowest = ++s->visited;
    s->path[s->n_path++] = (visit){node, 0};
    s->open[s->n_open++] = node;
}

static void leave(search *s, symbol *node)
{
    if (--s->n_path > 0) {
        symbol *parent = s->path[s->n_path - 1].node;
        parent->lowest = MIN(parent->lowest, node->lowest);
    }
    while (node->lowest == node->order && node->component == NULL)
        s->open[--s->n_open]->component = node;
}

static void find_components(search *s, symbol *start)
{
    enter(s, start);
    while (s->n_path > 0) {
        visit *at = &s->path[s->n_path - 1];
        if (at->next_edge == at->node->leads_to.count) {
            leave(s, at->node);
            continue;
        }
        symbol *next = at->node->leads_to.items[at->next_edge++];
        if (next->order == 0)
            enter(s, next);
        else if (next->component == NULL)
            at->node->lowest = MIN(at->node->lowest, next->order);
    }
}

void check_bare_pointers(lowering *l)
{
    for (size_t i = 0; i < l->symbols.count && l->bare_pointers.count > 0; i++) {
        const symbol *node = l->symbols.items[i];
        if (node->progress == BROKEN || node->is_incomplete)
            l->bare_pointers.count = 0;
    }
    if (l->bare_pointers.count == 0)
        return;
    search s = {.path = arena_allocate(l->memory, l->symbols.count * sizeof *s.path),
                .open = arena_allocate(l->memory, l->symbols.count * sizeof *s.open)};
    for (size_t i = 0; i < l->bare_pointers.count; i++) {
        const bare_pointer *pointer = &l->bare_pointers.items[i];
        if (pointer->owner->order == 0)
            find_components(&s, pointer->owner);
        if (pointer->owner->component != pointer->target->component)
            report_bare_pointer(l, pointer->member);
    }
    l->bare_pointers.count = 0;
}
