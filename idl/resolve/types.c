/* C types: what a type's name means, and which of a declarator's extents are inline arrays. */
#include "resolve/resolve.h"

#include "base/bounds.h"

#include <string.h>

/* Keeps every struct far below the size at which a C compiler gives up. */
static const int64_t max_inline_elements = INT32_MAX;

bool require_complete(lowering *l, const type *t, span place)
{
    t = innermost_element(t);
    if (t->kind == TYPE_FUNCTION || is_builtin(t, "void")) {
        report(l->log, place, "%s has no size", t->kind == TYPE_FUNCTION ? "a function" : "void");
        advise(l->log, "point at it instead");
        return false;
    }
    if (is_builtin(t, "long double")) {
        report(l->log, place, "the device lays out 'long double' differently from the host");
        advise(l->log, "use 'double'");
        return false;
    }
    const bool is_pair = form_of(t) == STANDARD_PAIR;
    if (is_pair || form_of(t) == STANDARD_OPTIONAL)
        return require_complete(l, type_argument(t, 0), place) &&
               (!is_pair || require_complete(l, type_argument(t, 1), place));
    if (record_of(t) == NULL)
        return true;
    return require(l, symbol_of(t->named), place);
}

/* Base types */

static symbol *undeclared(lowering *l, const ast_type *written, declaration_kind kind)
{
    static const char *const tags[] = {"", "struct ", "class ", "union ", "enum "};
    const char *arguments = written->angle_arguments.text;
    program_note_name(l->program, written->name.text);
    const char *name = format(l->memory, "%s%s%s", tags[written->tag], written->name.text,
                              arguments != NULL ? arguments : "");
    return NEW(l->memory, symbol, {kind, name, .is_extern = true}, .progress = RESOLVED);
}

static bool check_tag(lowering *l, const ast_type *written, symbol *named)
{
    const declaration_kind kind = named->declared.kind;
    if (written->tag == TAG_ENUM && kind == DECLARED_SCALAR && named->unit == l->unit)
        named->declared.is_tagged = true;
    const bool agrees = written->tag == TAG_ENUM
                            ? kind == DECLARED_ENUM || kind == DECLARED_SCALAR
                            : written->tag != TAG_UNION &&
                                  (kind == DECLARED_RECORD || named->declared.builtin.components);
    if (written->tag == TAG_NONE || agrees)
        return true;
    report(l->log, written->place, "'%s' is not %s", written->name.text,
           written->tag == TAG_ENUM    ? "an enum"
           : written->tag == TAG_UNION ? "a union"
                                       : "a struct");
    advise(l->log, "write its name alone");
    correct(l->log, span_between(written->place, written->name.place), "%s", written->name.text);
    return false;
}

static symbol *find_named(const scope *in, const ast_type *written, bool may_be_unknown)
{
    lowering *l = in->l;
    const bool is_qualified = strchr(written->name.text, ':') != NULL;
    const bool has_angles = written->angle_arguments.text != NULL;
    symbol *named = find_symbol(l, written->name.text);
    if (named != NULL && named->declared.kind >= DECLARED_CONSTANT) {
        report(l->log, written->name.place, "'%s' is a value, not a type", written->name.text);
        return NULL;
    }
    if (named != NULL && !(has_angles && may_be_unknown))
        return check_tag(l, written, named) ? named : NULL;

    if (written->tag == TAG_ENUM && in->owner != NULL && in->owner->declared.is_extern)
        return undeclared(l, written, DECLARED_SCALAR);
    if (!may_be_unknown) {
        report_unknown_type(in, written);
        return NULL;
    }
    if ((has_angles || is_qualified) && l->program->language != LANGUAGE_CPP) {
        report(l->log, written->place, "this C++ type needs --lang=c++");
        return NULL;
    }
    return has_angles || written->tag != TAG_NONE || is_qualified ||
                   check_name(l, written->name, NAMES_FIELD, true)
               ? undeclared(l, written, DECLARED_OPAQUE)
               : NULL;
}

static void note_builtin(lowering *l, symbol *named)
{
    if (named->declared.builtin.header != HEADER_NONE && named->unit != l->unit) {
        named->unit = l->unit;
        APPEND(l->memory, l->unit->builtins, &named->declared);
    }
}

const type *lower_base_type(const scope *in, const ast_type *written, bool may_be_unknown)
{
    lowering *l = in->l;
    if (written->has_members) {
        report(l->log, written->place, "only a field can have a struct or union written in place");
        advise(l->log, "describe it as a type of its own");
        return NULL;
    }
    if (written->qualifiers & QUALIFIER_RESTRICT) {
        report(l->log, written->place, "'restrict' goes after a star");
        return NULL;
    }
    const char *name = written->name.text;
    const expression *argument = name != NULL ? find_template_argument(in, name) : NULL;
    if (argument != NULL && argument->kind == EXPRESSION_TYPE) {
        if (written->arguments.count == 0 && written->angle_arguments.text == NULL)
            return qualified(l, argument->subject, written->qualifiers);
        report_argument_count(l, written, 0);
        return NULL;
    }
    if (name != NULL && !may_be_unknown && find_standard(name) != NULL &&
        find_symbol(l, name) == NULL)
        return lower_standard_type(in, written, find_standard(name));

    symbol *named = written->words.count > 0 || name == NULL
                        ? builtin_of_words(l, written)
                        : find_named(in, written, may_be_unknown);
    if (named == NULL)
        return NULL;

    note_builtin(l, named);
    if (named->declared.kind != DECLARED_RECORD && !require(l, named, written->place))
        return NULL;
    if (named->declared.kind == DECLARED_RECORD && named != l->resolving &&
        named->progress < RESOLVED)
        named->declared.record->is_named_early = true;

    type *result = NEW(l->memory, type, TYPE_NAMED, written->qualifiers, .named = &named->declared);
    return lower_template_arguments(in, written, result) ? result : NULL;
}

const ast_type *as_type(const scope *in, const ast_expression *written)
{
    if (written->kind == AST_TYPE)
        return written->type;
    if (written->kind != AST_NAME && written->kind != AST_CALL)
        return NULL;
    return NEW(in->l->memory, ast_type, written->place, .name = written->name,
               .arguments = written->operands);
}

/* Declarators */

typedef enum timing { AT_COMPILE_TIME, AT_RUN_TIME, NOT_KNOWN } timing;

static timing timing_of_name(const scope *in, const ast_field *written, ast_name name)
{
    if (find_template_argument(in, name.text) != NULL)
        return AT_COMPILE_TIME;
    const variable *v = find_variable(in, name.text);
    if (v != NULL)
        return v->kind == VARIABLE_TEMPLATE_PARAMETER ? AT_COMPILE_TIME : AT_RUN_TIME;
    if (find_field(in, name.text) != NULL || find_index(written, name.text) != NULL)
        return AT_RUN_TIME;
    const symbol *named = find_symbol(in->l, name.text);
    if (named != NULL || is_literal_name(name.text))
        return named != NULL && named->declared.kind == DECLARED_GLOBAL ? AT_RUN_TIME
                                                                        : AT_COMPILE_TIME;
    report_unknown_name(in, name);
    return NOT_KNOWN;
}

static timing timing_of(const scope *in, const ast_field *written, const ast_expression *e)
{
    if (e->kind == AST_NAME)
        return timing_of_name(in, written, e->name);
    timing latest = AT_COMPILE_TIME;
    for (size_t i = 0; i < e->operands.count && e->kind != AST_SIZEOF && latest != NOT_KNOWN; i++) {
        const timing operand = timing_of(in, written, e->operands.items[i]);
        latest = operand > latest ? operand : latest;
    }
    return latest;
}

static bool check_extent(const scope *in, const ast_field *written, const ast_extent *extent)
{
    lowering *l = in->l;
    if (extent->kind == AST_EXTENT_HOLE) {
        report(l->log, extent->place, "a person has to settle this extent: '[?]' marks a guess");
        advise(l->log, "check the code that allocates '%s', then write its extent or an attribute",
               written->name.text != NULL ? written->name.text : "it");
        return false;
    }
    if (extent->kind == AST_EXTENT_EMPTY) {
        report(l->log, extent->place, "this extent is empty");
        advise(l->log, "say how many elements there are, as in [n]");
        return false;
    }
    return true;
}

/* The levels of a layer that come after its inline arrays: its stars, and then `more`. */
static levels pointer_levels(arena *memory, const ast_layer *layer, levels more)
{
    levels steps = {0};
    for (size_t i = 0; i < layer->stars.count; i++)
        APPEND(memory, steps,
               {LEVEL_POINTER, layer,
                .qualifiers = layer->stars.items[i] & ~(unsigned)AST_AMPERSAND,
                .is_single = layer->stars.items[i] == AST_AMPERSAND});
    for (size_t i = 0; i < more.count; i++)
        APPEND(memory, steps, more.items[i]);
    return steps;
}

static bool takes_extent(const level *step)
{
    return step->kind == LEVEL_POINTER && !step->is_single;
}

/* Leading compile-time extents are inline. Each star then takes one, and the last takes the rest.
 */
static bool split_layer(const scope *in, const ast_field *written, const ast_layer *layer,
                        levels in_base, levels *steps)
{
    arena *memory = in->l->memory;
    const levels pointers = pointer_levels(memory, layer, in_base);
    size_t takers = 0;
    for (size_t i = 0; i < pointers.count; i++)
        takers += takes_extent(&pointers.items[i]);
    const ast_extent *extents = layer->extents.items;
    const size_t count = layer->extents.count;
    for (size_t i = 0; i < count; i++)
        if (!check_extent(in, written, &extents[i]))
            return false;

    size_t next = 0;
    if (layer->is_function)
        APPEND(memory, *steps, {.kind = LEVEL_FUNCTION, .layer = layer});
    for (; next < count; next++) {
        const ast_extent *extent = &extents[next];
        const timing when = extent->kind != AST_EXTENT_COUNT || is_string_extent(extent)
                                ? AT_RUN_TIME
                                : timing_of(in, written, extent->value);
        if (when == NOT_KNOWN)
            return false;
        if (when == AT_RUN_TIME && takers > 0)
            break;
        APPEND(
            memory, *steps,
            {when == AT_RUN_TIME ? LEVEL_FLEXIBLE : LEVEL_INLINE, layer, extent, .n_extents = 1});
    }
    for (size_t i = 0; i < pointers.count; i++) {
        level step = pointers.items[i];
        if (takes_extent(&step))
            step.n_extents = --takers == 0 ? count - next : next < count;
        step.extents = step.n_extents > 0 ? &extents[next] : NULL;
        next += step.n_extents;
        APPEND(memory, *steps, step);
    }
    return true;
}

static const type *lower_function(const scope *in, const ast_layer *layer, const type *result)
{
    lowering *l = in->l;
    type *function = NEW(l->memory, type, TYPE_FUNCTION, .inner = result);
    for (size_t i = 0; i < layer->parameters.count; i++) {
        const ast_field *written = layer->parameters.items[i];
        if (written->type == NULL && (i == 0 || i + 1 < layer->parameters.count)) {
            report(l->log, written->place, "'...' goes last, after another parameter");
            return NULL;
        }
        function->is_variadic = written->type == NULL;
        if (function->is_variadic)
            break;
        const type *t = lower_base_type(in, written->type, true);
        t = t != NULL ? lower_declarator(in, written, t, &(levels){0}) : NULL;
        if (t == NULL || (layer->parameters.count > 1 && is_builtin(t, "void") &&
                          !require_complete(l, t, written->place)))
            return NULL;
        APPEND(l->memory, function->parameters, t);
    }
    return function;
}

static int64_t known_elements(const type *t)
{
    int64_t count = 1;
    for (; (t = underlying(t))->kind == TYPE_ARRAY; t = t->inner)
        if (t->length != NULL && t->length->kind == EXPRESSION_INTEGER)
            count *= t->length->integer;
    return count;
}

static const expression *lower_length(const scope *in, const level *step, const type *element)
{
    lowering *l = in->l;
    const ast_expression *written = step->extents->value;
    const expression *length = lower_constant(in, written, "an array's length");
    if (length == NULL || length->kind != EXPRESSION_INTEGER)
        return length;
    if (length->integer > 0 && length->integer <= max_inline_elements / known_elements(element))
        return length;

    report(l->log, written->place, "an inline array holds from 1 to %lld elements",
           (long long)max_inline_elements);
    if (step->layer->stars.count > 0 && length->integer >= 0) {
        advise(l->log, "add a colon to describe what the pointer points at");
        correct(l->log, span_before(written->place), ":");
    }
    return NULL;
}

static const type *lower_array(const scope *in, const ast_field *written, const level *step,
                               bool is_outermost, const type *element)
{
    lowering *l = in->l;
    if (step->kind == LEVEL_FLEXIBLE && !is_outermost) {
        report(l->log, step->extents->place, "the length of a row must be known at compile time");
        advise(l->log, "for a row-major block, write a pointer with two extents: *m[rows][cols]");
        return NULL;
    }
    if (!require_complete(l, element, written->type->place))
        return NULL;
    const expression *length = step->kind == LEVEL_INLINE ? lower_length(in, step, element) : NULL;
    if (step->kind == LEVEL_INLINE && length == NULL)
        return NULL;
    return NEW(l->memory, type, TYPE_ARRAY, .inner = element, .length = length);
}

static const type *lower_pointer(const scope *in, const ast_field *written, const level *step,
                                 bool is_outermost, const type *target)
{
    lowering *l = in->l;
    if (step->is_single && l->program->language != LANGUAGE_CPP) {
        report(l->log, written->place, "a reference needs --lang=c++");
        return NULL;
    }
    if (step->is_single && !is_outermost) {
        report(l->log, written->place,
               "a reference leads to one object, and has no extent or star of its own");
        advise(l->log, "for several objects, make it a pointer");
        return NULL;
    }
    return NEW(l->memory, type, TYPE_POINTER, step->qualifiers, .inner = target,
               .is_single = step->is_single, .is_reference = step->is_single);
}

static const type *lower_levels(const scope *in, const ast_field *written, const type *base,
                                levels in_base, levels *steps)
{
    if (!settle_indices(in, written))
        return NULL;
    for (size_t i = 0; i < written->layers.count; i++)
        if (!split_layer(in, written, &written->layers.items[i],
                         i + 1 == written->layers.count ? in_base : (levels){0}, steps))
            return NULL;

    const type *t = base;
    for (size_t i = steps->count - in_base.count; i > 0 && t != NULL; i--) {
        level *step = &steps->items[i - 1];
        if (step->kind == LEVEL_POINTER)
            t = lower_pointer(in, written, step, i == 1, t);
        else if (step->kind == LEVEL_FUNCTION)
            t = lower_function(in, step->layer, t);
        else
            t = lower_array(in, written, step, i == 1, t);
        step->type = t;
    }
    return t;
}

const type *lower_declarator(const scope *in, const ast_field *written, const type *base,
                             levels *steps)
{
    return lower_levels(in, written, base, (levels){0}, steps);
}

const type *lower_field_type(const scope *in, const ast_field *written, const type **base,
                             levels *steps)
{
    const type *whole = *base;
    levels in_base = {0};
    /* A typedef's own pointers and arrays stay hidden. */
    while ((*base)->kind == TYPE_POINTER || (*base)->kind == TYPE_ARRAY ||
           underlying(*base)->spelled_as != NULL) {
        const type *t = underlying(*base);
        if (in_base.count + (size_t)written->parts >= MAX_DECLARATOR_PARTS) {
            report(in->l->log, written->type->place, "this nests too deeply; the limit is %d",
                   MAX_DECLARATOR_PARTS);
            return NULL;
        }
        APPEND(in->l->memory, in_base,
               {t->kind == TYPE_POINTER ? LEVEL_POINTER : LEVEL_INLINE, &LAST(written->layers),
                .type = t, .is_single = t->is_single, .is_in_base = true});
        *base = t->inner;
    }
    return lower_levels(in, written, whole, in_base, steps);
}
