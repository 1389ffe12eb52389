/* How many elements an array has: counts, ranges, terminators, row-major blocks and @used. */
#include "shapes/builder.h"

scope scope_at(const builder *b, size_t at)
{
    scope in = b->in;
    in.indices.count = 0;
    for (size_t i = 0; i < at; i++)
        in.indices.count += b->index_at[i] != NULL;
    in.hidden_indices = b->in.indices.count - in.indices.count;
    return in;
}

const expression *note_uses(builder *b, const expression *e)
{
    APPEND(b->l->memory, b->lowered, e);
    need_inputs(b->l, b->in.owner, e, b->member->field.place);
    return e;
}

static const expression *lower_count(builder *b, const scope *in, const ast_expression *written,
                                     const char *what)
{
    const expression *count = lower_integer(in, written, what);
    if (count == NULL || count->kind != EXPRESSION_INTEGER || count->integer >= 0)
        return note_uses(b, count);
    report(b->l->log, written->place, "%s cannot be negative", what);
    return NULL;
}

static bool is_byte(const type *t)
{
    return builtin_of(t) != NULL && builtin_of(t)->bits == 8;
}

/* Whether `string` in an extent is a number of that name rather than the word. */
static bool has_number_named_string(const scope *in)
{
    const field *namesake = find_field(in, "string");
    if (namesake != NULL && namesake->type != NULL)
        return value_of(namesake->type) != VALUE_NONE && value_of(namesake->type) != VALUE_POINTER;
    return find_variable(in, "string") != NULL;
}

bool is_terminated(const builder *b, const ast_extent *extent)
{
    return extent->kind == AST_EXTENT_UNTIL ||
           (is_string_extent(extent) && !has_number_named_string(&b->in));
}

static bool add_terminator(builder *b, scope in, const ast_extent *extent, shape *array)
{
    lowering *l = b->l;
    const type *element = array->inner->type;
    if (extent->kind != AST_EXTENT_UNTIL && is_byte(element))
        return true;
    array->it = NEW(l->memory, variable, VARIABLE_OBJECT, "it", element);
    in.it = new_variable(l, array->it);
    if (extent->kind == AST_EXTENT_UNTIL) {
        array->until = note_uses(b, lower_condition(&in, extent->value));
    } else if (in.it->value != VALUE_NONE) {
        array->until = apply_unary(&in, OP_NOT, in.it, extent->place);
    } else {
        report(l->log, extent->place,
               "[string] ends at a zero, and these elements are not numbers");
        advise(l->log, "say what ends the array, as in [until it.index == -1]");
    }
    if (array->until == NULL || expression_mentions(array->until, array->it))
        return array->until != NULL;
    report(l->log, extent->value->place, "this condition does not look at 'it', the element");
    advise(l->log, "say what the last element is like, as in [until it.index == -1]");
    return false;
}

static bool add_block(builder *b, const scope *in, const level *step, shape *array)
{
    lowering *l = b->l;
    for (size_t i = 0; i < step->n_extents; i++) {
        const ast_extent *extent = &step->extents[i];
        if (is_terminated(b, extent) || extent->first != NULL || extent->index.text != NULL) {
            report(
                l->log, extent->place,
                "with more extents than stars this is a row-major block, which takes plain counts");
            advise(l->log, "add a star if each row has a pointer of its own");
            correct(l->log, span_before(b->member->field.place), "*");
            return false;
        }
        const expression *count = lower_count(b, in, extent->value, "an extent");
        if (count == NULL)
            return false;
        APPEND(l->memory, array->factors, count);
    }
    return true;
}

/* `leading`, times the block's other factors. Two negative factors must not make a count. */
static const expression *times_row(const builder *b, const expression *leading, const shape *block)
{
    const operand_places at = {block->written, block->written};
    const expression *product = NULL;
    for (size_t i = 0; i < block->factors.count && (i == 0 || product != NULL); i++) {
        const expression *factor = i == 0 ? leading : block->factors.items[i];
        if (factor->kind != EXPRESSION_INTEGER)
            factor = NEW(b->l->memory, expression, EXPRESSION_FACTOR, VALUE_SIGNED, .left = factor);
        product = i == 0 ? factor : apply_binary(&b->in, OP_MULTIPLY, product, factor, at);
    }
    return block->factors.count > 0 ? product : leading;
}

bool add_count(builder *b, const scope *in, const level *step, shape *array)
{
    const ast_extent *extent = step->extents;
    if (step->n_extents > 1) {
        array->written.end = extent[step->n_extents - 1].value->place.end;
        if (add_block(b, in, step, array))
            array->count = times_row(b, array->factors.items[0], array);
        return array->count != NULL;
    }
    if (is_terminated(b, extent))
        return add_terminator(b, *in, extent, array);
    if (is_string_extent(extent) && is_byte(array->inner->type)) {
        report(b->l->log, extent->place,
               "[string] could mean a NUL at the end, or the number 'string'");
        advise(b->l->log, "write [until it == 0] for the first, or [:string] for the second");
        return false;
    }
    if (extent->first != NULL &&
        (array->first = note_uses(b, lower_integer(in, extent->first, "the first index"))) == NULL)
        return false;
    array->count = lower_count(b, in, extent->value, "an extent");
    return array->count != NULL && check_not_bytes(b->l, array, extent->value);
}

bool add_used(builder *b, const scope *in, const ast_attribute *used, shape *array)
{
    if (array->count == NULL) {
        report(b->l->log, used->place,
               "@used needs a capacity, and this array ends at a terminator");
        advise(b->l->log, "give the capacity as the extent");
        return false;
    }
    const expression *count = lower_count(b, in, used->argument, "the argument of @used");
    array->used = count != NULL ? times_row(b, count, array) : NULL;
    array->written_used = used->argument->place;
    return array->used != NULL;
}
