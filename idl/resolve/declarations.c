/* A file's declarations, each resolved when it is first needed, which is also the order C needs. */
#include "resolve/resolve.h"

#include "base/bounds.h"

#include <sys/param.h>

static const expression *name_for(lowering *l, const symbol *constant, const expression *value)
{
    if (value == NULL || value->kind != EXPRESSION_INTEGER) {
        expression *unknown = NEW(l->memory, expression, EXPRESSION_SYMBOL, VALUE_SIGNED,
                                  .is_constant = true, .symbol = &constant->declared);
        if (constant->declared.is_extern)
            APPEND(l->memory, unknown->c_type.unknown, &constant->declared);
        return unknown;
    }
    /* It has the type that the generated header gives it. */
    expression *named = arena_copy(l->memory, value, sizeof *value);
    named->symbol = &constant->declared;
    if (value->c_type.rank != RANK_UNSIGNED || value->integer <= INT32_MAX)
        named->c_type = (c_type){.rank = value->value == VALUE_UNSIGNED ? RANK_UNSIGNED_LONG
                                         : value->integer != (int32_t)value->integer ? RANK_LONG
                                                                                     : RANK_INT};
    return named;
}

static bool resolve_constant(lowering *l, symbol *constant)
{
    const ast_expression *written = constant->syntax->value;
    if (written != NULL) {
        constant->declared.value = (constant->enumeration != NULL ? lower_constant : lower_mask)(
            &(scope){.l = l}, written, "a constant");
        if (constant->declared.value == NULL)
            return false;
    }
    constant->meaning = name_for(l, constant, constant->declared.value);
    return true;
}

static bool resolve_enum(lowering *l, symbol *enumeration)
{
    const expression *next = new_integer(l, 0);
    for (size_t i = 0; i < enumeration->declared.enumerators.count; i++) {
        symbol *enumerator = symbol_of(enumeration->declared.enumerators.items[i]);
        if (!resolve_constant(l, enumerator))
            return false;
        if (enumerator->declared.value == NULL)
            enumerator->meaning = name_for(l, enumerator, next);

        const expression *value = enumerator->meaning;
        if (value->integer != (int32_t)value->integer || value->value == VALUE_UNSIGNED) {
            report(l->log, enumerator->declared.place, "the value of '%s' does not fit in an int",
                   enumerator->declared.name);
            advise(l->log, "make it a constant of its own, with 'const'");
            return false;
        }
        next = value->kind == EXPRESSION_INTEGER ? new_integer(l, value->integer + 1) : NULL;
    }
    return true;
}

static bool has_pointer_extents(levels steps)
{
    for (size_t i = 0; i < steps.count; i++)
        if (steps.items[i].kind != LEVEL_INLINE && steps.items[i].n_extents > 0)
            return true;
    return false;
}

static bool resolve_typedef(lowering *l, symbol *alias)
{
    const scope in = {.l = l};
    const ast_field *written = alias->syntax->declared;
    const type *base = lower_base_type(&in, written->type, false);
    levels steps = {0};
    alias->declared.type = base != NULL ? lower_declarator(&in, written, base, &steps) : NULL;
    if (alias->declared.type == NULL)
        return false;

    const record *held = record_of(base->kind == TYPE_NAMED && base->named->kind == DECLARED_TYPEDEF
                                       ? base
                                       : innermost_held(base));
    const bool holds_lengths =
        has_pointer_extents(steps) ||
        (held != NULL && symbol_of(held->declaration)->syntax->parameters.count > 0);
    if (holds_lengths) {
        report(l->log, written->name.place, "a typedef cannot hold extents or parameters");
        advise(l->log, "write them on each field");
    }
    return !holds_lengths;
}

static bool resolve_global(lowering *l, symbol *global)
{
    const scope in = {.l = l};
    const ast_field *written = global->syntax->declared;
    const type *t = lower_base_type(&in, written->type, false);
    levels steps = {0};
    t = global->declared.type = t != NULL ? lower_declarator(&in, written, t, &steps) : NULL;
    if (t == NULL)
        return false;
    if (has_pointer_extents(steps)) {
        report(l->log, written->place, "a global is read and not copied, so it takes no extent");
        advise(l->log, "give only the lengths that C's own declaration has");
        return false;
    }
    return require_complete(l, t, written->type->place);
}

static bool resolve(lowering *l, symbol *needed)
{
    switch (needed->declared.kind) {
    case DECLARED_CONSTANT:
        return resolve_constant(l, needed);
    case DECLARED_ENUM:
        return resolve_enum(l, needed);
    case DECLARED_TYPEDEF:
        return resolve_typedef(l, needed);
    case DECLARED_GLOBAL:
        return resolve_global(l, needed);
    case DECLARED_RECORD:
        return resolve_record(l, needed);
    default:
        return true;
    }
}

static void report_circle(lowering *l, const symbol *needed, span place)
{
    if (needed->declared.kind == DECLARED_RECORD) {
        report(l->log, place, "'%s' would contain itself", needed->declared.name);
        advise(l->log, "point at it instead");
    } else {
        report(l->log, place, "'%s' is defined in terms of itself", span_text(l->memory, place));
    }
}

/* Depth is counted both ways, so that the order of the declarations does not decide. */
static bool is_too_deep(lowering *l, int depth, span place)
{
    if (depth > MAX_TYPE_DEPTH)
        report(l->log, place, "declarations nest too deeply here; the limit is %d", MAX_TYPE_DEPTH);
    return depth > MAX_TYPE_DEPTH;
}

bool require(lowering *l, symbol *needed, span place)
{
    if (needed->enumeration != NULL)
        return needed->meaning != NULL || require(l, needed->enumeration, place);
    if (needed->progress == RESOLVING) {
        report_circle(l, needed, place);
        return false;
    }

    symbol *asker = l->resolving;
    if (needed->progress == UNRESOLVED) {
        needed->progress = RESOLVING;
        l->resolving = needed;
        l->depth++;
        const bool is_whole = !is_too_deep(l, l->depth, place) && resolve(l, needed) &&
                              !is_too_deep(l, ++needed->depth, needed->declared.place);
        l->depth--;
        l->resolving = asker;
        needed->progress = is_whole ? RESOLVED : BROKEN;
        APPEND(l->memory, l->unit->declarations, &needed->declared);
    }
    if (asker != NULL && needed->progress == RESOLVED)
        asker->depth = MAX(asker->depth, needed->depth);
    return needed->progress == RESOLVED;
}
