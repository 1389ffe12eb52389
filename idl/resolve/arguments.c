/* The arguments of templates: the described ones, and those of C++'s standard library. */
#include "resolve/resolve.h"

#include "syntax/syntax.h"

bool is_type_parameter(const ast_field *written)
{
    const ast_type *t = written->type;
    if (t == NULL || written->parts > 0)
        return false;
    return written->name.text == NULL ? t->tag == TAG_CLASS && t->name.text != NULL
                                      : t->name.text != NULL && equal(t->name.text, "typename");
}

const ast_type *innermost_written(const lowering *l, const ast_type *written)
{
    const ast_type *held = dictionary_find(l->memory, written, "held");
    return held != NULL ? innermost_written(l, held) : written;
}

static const expression *as_argument(lowering *l, const type *t)
{
    return t != NULL ? NEW(l->memory, expression, EXPRESSION_TYPE, .subject = t) : NULL;
}

/* The `T[]` of a std::unique_ptr, which no field can have. */
static bool is_open_array(const ast_field *written)
{
    const ast_layer *layer = written->layers.items;
    return layer->extents.count == 1 && layer->extents.items[0].kind == AST_EXTENT_EMPTY;
}

static const type *lower_held(const scope *in, const ast_type *container, span place)
{
    lowering *l = in->l;
    ast_field *written = parse_argument(place, true, l->log).type;
    if (written == NULL)
        return NULL;
    if (written->type == NULL || written->name.text != NULL) {
        report(l->log, place, "expected a type, found '%s'", span_text(l->memory, place));
        return NULL;
    }
    if (container != NULL)
        dictionary_add(l->memory, container, "held", written->type);
    const bool is_open = is_open_array(written);
    written->layers.items[0].extents.count -= is_open;

    levels steps = {0};
    const type *t = lower_base_type(in, written->type, false);
    t = t != NULL ? lower_declarator(in, written, t, &steps) : NULL;
    for (size_t i = 0; t != NULL && i < steps.count; i++) {
        if (steps.items[i].type->is_reference ||
            (steps.items[i].kind != LEVEL_INLINE && steps.items[i].n_extents > 0)) {
            report(l->log, place, "a template's argument cannot be a reference, or have an extent");
            advise(l->log, "use a pointer for one struct, and a std::vector for several");
            return NULL;
        }
    }
    return t != NULL && is_open ? NEW(l->memory, type, TYPE_ARRAY, .inner = t) : t;
}

static const expression *lower_value(const scope *in, span place)
{
    const ast_expression *written = parse_argument(place, false, in->l->log).value;
    return written != NULL ? lower_constant(in, written, "a template's argument") : NULL;
}

/* Only a container of one kind of thing can pass a struct's parameters on. */
static const type *without_parameters(lowering *l, const type *t, span place)
{
    const record *held = t != NULL ? record_of(innermost_held(t)) : NULL;
    if (held == NULL || symbol_of(held->declaration)->syntax->parameters.count == 0)
        return t;
    report(l->log, place, "'%s' takes parameters, which this template cannot pass on",
           held->declaration->name);
    advise(l->log, "keep those numbers in its fields, or hold it in a struct that gives them");
    return NULL;
}

/* The standard library */

/* An allocator or a deleter stays on the host, so it may be any C++. */
static const expression *unseen_argument(lowering *l, span place)
{
    const symbol *named =
        NEW(l->memory, symbol, {DECLARED_OPAQUE, span_text(l->memory, place), .is_extern = true},
            .progress = RESOLVED);
    return as_argument(l, named_type(l, named));
}

static bool check_standard_arguments(lowering *l, const ast_type *written,
                                     const standard_type *facts, size_t count)
{
    const size_t least = facts->n_held + (facts->form == STANDARD_ARRAY);
    if (l->program->language != LANGUAGE_CPP)
        report(l->log, written->place, "this C++ type needs --lang=c++");
    else if (count < least || count > facts->n_held + facts->n_more || written->arguments.count > 0)
        report(l->log, written->place, "'%s' takes %zu argument%s, between < and >", facts->name,
               least, least == 1 ? "" : "s");
    else
        return true;
    return false;
}

static const type *check_held(lowering *l, const standard_type *facts, const type *held, span place)
{
    if (held == NULL)
        return NULL;
    const bool is_open = held->kind == TYPE_ARRAY && held->length == NULL;
    if (facts->form == STANDARD_NUMBER && (value_of(held) == VALUE_NONE || has_pointer(held))) {
        report(l->log, place, "only a %s of a number can travel", facts->name);
        advise(l->log, "mark the field @host");
    } else if (is_open && facts->form != STANDARD_UNIQUE) {
        report(l->log, place, "nothing can say how long this array is");
        advise(l->log, "hold a std::vector, or write 'std::unique_ptr<T[]> name[n];'");
    } else {
        return facts->form == STANDARD_PAIR ? without_parameters(l, held, place) : held;
    }
    return NULL;
}

static const type *as_inline_array(lowering *l, const type *spelled, span place)
{
    const expression *length = spelled->template_arguments.items[1];
    if (!is_known(length) || (length->integer > 0 && length->integer <= INT32_MAX))
        return NEW(l->memory, type, TYPE_ARRAY, spelled->qualifiers,
                   .inner = type_argument(spelled, 0), .length = length, .spelled_as = spelled);
    report(l->log, place, "an inline array holds from 1 to %d elements", INT32_MAX);
    return NULL;
}

/* One object's deleter may have state, and its pointer then lies further in. */
static const type *as_pointer_type(lowering *l, const type *spelled)
{
    const type *held = type_argument(spelled, 0);
    const bool is_single = held->kind != TYPE_ARRAY || held->length != NULL;
    if (is_single && spelled->template_arguments.count > 1)
        return spelled;
    return NEW(l->memory, type, TYPE_POINTER, spelled->qualifiers,
               .inner = is_single ? held : held->inner, .spelled_as = spelled,
               .is_single = is_single);
}

const type *lower_standard_type(const scope *in, const ast_type *written,
                                const standard_type *facts)
{
    lowering *l = in->l;
    const spans places = written->angle_arguments.text != NULL
                             ? split_arguments(l->memory, written->angle_arguments.place)
                             : (spans){0};
    if (!check_standard_arguments(l, written, facts, places.count))
        return NULL;
    type *result = NEW(l->memory, type, TYPE_NAMED, written->qualifiers,
                       .named = &standard_symbol(l, facts)->declared);
    for (size_t i = 0; i < places.count; i++) {
        const span place = places.items[i];
        const expression *argument =
            i < facts->n_held
                ? as_argument(l, check_held(l, facts, lower_held(in, written, place), place))
            : facts->counts ? lower_value(in, place)
                            : unseen_argument(l, place);
        if (argument == NULL)
            return NULL;
        APPEND(l->memory, result->template_arguments, argument);
    }
    if (facts->form == STANDARD_ARRAY && places.count > 0)
        return as_inline_array(l, result, LAST(places));
    return facts->form == STANDARD_UNIQUE ? as_pointer_type(l, result) : result;
}

/* Described templates */

static const char *name_of_parameter(const ast_field *parameter)
{
    if (parameter->name.text != NULL)
        return parameter->name.text;
    return is_type_parameter(parameter) ? parameter->type->name.text : "0";
}

void report_argument_count(lowering *l, const ast_type *written, size_t wanted)
{
    const bool has_angles = written->angle_arguments.text != NULL;
    const size_t given =
        written->arguments.count +
        (has_angles ? split_arguments(l->memory, written->angle_arguments.place).count : 0);
    report(l->log, written->place, "'%s' takes %zu argument%s, not %zu", written->name.text, wanted,
           wanted == 1 ? "" : "s", given);
    const symbol *named = find_symbol(l, written->name.text);
    strings names = {0};
    for (size_t i = 0; i < wanted; i++) {
        const ast_fields fixed = named->syntax->template_parameters;
        APPEND(l->memory, names,
               name_of_parameter(i < fixed.count
                                     ? fixed.items[i]
                                     : named->syntax->parameters.items[i - fixed.count]));
    }
    advise(l->log, "write it as it is declared");
    correct(l->log, span_between(written->name.place, written->place),
            wanted > 0 ? "%s(%s)" : "%s%s", written->name.text, join(l->memory, names, ", "));
}

/* Run-time arguments are left to shapes.c, and need not be given where nothing is followed. */
static bool has_enough_arguments(const ast_type *written, spans angled, size_t fixed, size_t all)
{
    const size_t given = angled.count + written->arguments.count;
    return (given == fixed || given == all) &&
           (written->angle_arguments.text == NULL || (fixed > 0 && angled.count == fixed));
}

static const expression *lower_argument_at(const scope *in, const ast_field *parameter, span place)
{
    if (!is_type_parameter(parameter))
        return lower_value(in, place);
    return as_argument(in->l, without_parameters(in->l, lower_held(in, NULL, place), place));
}

bool lower_template_arguments(const scope *in, const ast_type *written, type *result)
{
    lowering *l = in->l;
    const ast_item *item = symbol_of(result->named)->syntax;
    const size_t fixed = result->named->record != NULL ? item->template_parameters.count : 0;
    const size_t all = result->named->record != NULL ? fixed + item->parameters.count : 0;
    const bool has_angles =
        written->angle_arguments.text != NULL && result->named->kind != DECLARED_OPAQUE;
    const spans angled =
        has_angles ? split_arguments(l->memory, written->angle_arguments.place) : (spans){0};
    if (result->named->kind == DECLARED_OPAQUE
            ? written->arguments.count > 0
            : !has_enough_arguments(written, angled, fixed, all)) {
        report_argument_count(l, written, all);
        return false;
    }
    for (size_t i = 0; i < fixed; i++) {
        const ast_field *parameter = item->template_parameters.items[i];
        const ast_expression *given = has_angles ? NULL : written->arguments.items[i];
        const expression *value =
            has_angles || is_type_parameter(parameter)
                ? lower_argument_at(in, parameter, has_angles ? angled.items[i] : given->place)
                : lower_constant(in, given, "a template's argument");
        if (value == NULL)
            return false;
        APPEND(l->memory, result->template_arguments, value);
    }
    return true;
}
