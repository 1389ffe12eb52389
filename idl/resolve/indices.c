/*
 * Decides what `name <` means at the start of an extent: a new index, as in `[i < n]`, or a
 * comparison, as in `[n < 0 ? a : b]`. The parser keeps both readings, since it knows no names.
 */
#include "resolve/resolve.h"

static bool mentions(const ast_expression *e, const char *name)
{
    if (e == NULL)
        return false;
    for (size_t i = 0; i < e->operands.count; i++)
        if (mentions(e->operands.items[i], name))
            return true;
    return e->kind == AST_NAME && equal(e->name.text, name);
}

/* Whether anything that could use an index of `extent` has its name. */
static bool is_used_as_index(const ast_field *written, const ast_extent *extent)
{
    const char *name = extent->index.text;
    bool is_used = false, is_later = false;
    for (size_t i = 0; i < written->layers.count; i++) {
        for (size_t j = 0; j < written->layers.items[i].extents.count; j++) {
            const ast_extent *other = &written->layers.items[i].extents.items[j];
            is_used |= is_later && (mentions(other->first, name) || mentions(other->value, name));
            is_later |= other == extent;
        }
    }
    for (size_t i = 0; i < written->attributes.count; i++)
        is_used |= mentions(written->attributes.items[i].argument, name);
    for (size_t i = 0; i < written->type->arguments.count; i++)
        is_used |= mentions(written->type->arguments.items[i], name);
    return is_used;
}

const ast_extent *find_index(const ast_field *written, const char *name)
{
    for (size_t i = 0; i < written->layers.count; i++) {
        for (size_t j = 0; j < written->layers.items[i].extents.count; j++) {
            const ast_extent *extent = &written->layers.items[i].extents.items[j];
            if (extent->index.text != NULL && equal(extent->index.text, name))
                return extent;
        }
    }
    return NULL;
}

static bool settle_index(const scope *in, const ast_field *written, ast_extent *extent)
{
    lowering *l = in->l;
    const char *name = extent->index.text;
    const bool is_declared = find_field(in, name) != NULL || find_variable(in, name) != NULL ||
                             dictionary_find(l->memory, &l->globals, name) != NULL;
    if (!is_declared && find_index(written, name) == extent)
        return true;

    /* `[n < 3][n]` would make sense both ways, so neither is assumed. */
    const ast_expression *leading = extent->first != NULL ? extent->first : extent->value;
    const bool chooses = leading->kind == AST_CONDITIONAL && !leading->in_parentheses;
    if (extent->as_comparison != NULL && (chooses || !is_used_as_index(written, extent))) {
        *extent = *extent->as_comparison;
        return true;
    }
    if (!is_declared)
        return true;
    report(l->log, extent->index.place, "'%s <' names an index here, but '%s' is taken", name,
           name);
    advise(l->log, "choose another name, or put a comparison between parentheses");
    return false;
}

bool settle_indices(const scope *in, const ast_field *written)
{
    for (size_t i = 0; i < written->layers.count; i++) {
        for (size_t j = 0; j < written->layers.items[i].extents.count; j++) {
            ast_extent *extent = &written->layers.items[i].extents.items[j];
            if (extent->index.text != NULL && !settle_index(in, written, extent))
                return false;
        }
    }
    return true;
}
