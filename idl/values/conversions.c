/* Turns one kind of value into another, such as a pointer into a truth, or says why it cannot. */
#include "values/values.h"

static bool is_array(const expression *e)
{
    return e->type != NULL && underlying(e->type)->kind == TYPE_ARRAY;
}

bool is_address(const expression *e)
{
    return e->value == VALUE_POINTER || is_array(e);
}

const char *describe_value(const expression *e)
{
    if (e->value == VALUE_FLOATING)
        return "a floating-point number";
    if (is_address(e))
        return is_array(e) ? "an array" : "a pointer";
    return e->value == VALUE_NONE ? "not a plain number" : "an integer";
}

static const expression *refuse(const scope *in, const expression *e, span place,
                                const char *needed)
{
    report(in->l->log, place, "%s is needed here, and '%s' is %s", needed,
           span_text(in->l->memory, place), describe_value(e));
    return NULL;
}

const expression *as_pointer(const scope *in, const expression *e, span place)
{
    const variable *root = place_root(e)->variable;
    if (is_integer_constant(e, 0))
        return NEW(in->l->memory, expression, .kind = EXPRESSION_NULL, .value = VALUE_POINTER);
    if (is_array(e) && root != NULL && root->kind == VARIABLE_PARAMETER) {
        report(in->l->log, place, "an array in a parameter has no address");
        return NULL;
    }
    if (is_array(e))
        return new_node(in->l, (expression){EXPRESSION_ADDRESS, VALUE_POINTER, .left = e});
    return e->value == VALUE_POINTER ? e : refuse(in, e, place, "a pointer");
}

static void note_integer(const scope *in, const declaration *scalar)
{
    if (in->owner != NULL && dictionary_add(in->l->memory, &in->owner->declared.record->integers,
                                            scalar->name, in->owner) == NULL)
        APPEND(in->l->memory, in->owner->declared.record->integers, scalar);
}

static const expression *convert_known(const scope *in, const expression *e, value_kind to,
                                       span place)
{
    if (to == VALUE_TRUTH)
        return new_known(in->l, to, e->integer != 0);
    if (to == VALUE_SIGNED && e->integer < 0) {
        report(in->l->log, place, "this does not fit in a signed 64-bit integer");
        return NULL;
    }
    return with_c_type(in->l, new_known(in->l, to, e->integer), e->c_type);
}

const expression *convert(const scope *in, const expression *e, value_kind to, span place)
{
    if (e == NULL || e->value == to)
        return e;
    const bool to_integer = to == VALUE_SIGNED || to == VALUE_UNSIGNED;
    if (to == VALUE_TRUTH && e->value == VALUE_SIGNED)
        e = wrap(in->l, e, e->c_type, FOR_TEST);
    if (to == VALUE_TRUTH && is_address(e))
        e = as_pointer(in, e, place);
    else if (e->value == VALUE_NONE || e->value == VALUE_POINTER)
        return refuse(in, e, place, "a number");
    else if (to_integer && e->value == VALUE_FLOATING)
        return refuse(in, e, place, "an integer");
    else if (is_known(e) && (to_integer || to == VALUE_TRUTH))
        return convert_known(in, e, to, place);
    else if (to_integer && e->value == VALUE_FOREIGN)
        note_integer(in, underlying(e->type)->named);
    if (e == NULL)
        return NULL;
    return new_node(in->l, (expression){EXPRESSION_CONVERSION, to, .left = e,
                                        .c_type = to != VALUE_TRUTH ? e->c_type : (c_type){0}});
}

const expression *convert_argument(const scope *in, const expression *e, const type *wanted,
                                   span place)
{
    lowering *l = in->l;
    const value_kind value = value_of(wanted);
    const c_type to = promoted_type(l, wanted, NULL);
    if (value == VALUE_FOREIGN && e->value != VALUE_NONE && e->value != VALUE_POINTER)
        return NEW(l->memory, expression, EXPRESSION_CONVERSION, value, .subject = wanted,
                   .left = widen(l, e, to, FOR_OPERAND));
    if (value == VALUE_FLOATING)
        return convert(in, e, value, place) != NULL ? wrap_real(l, e, to, value) : NULL;
    return narrow(l, convert(in, widen(l, e, to, FOR_OPERAND), value, place), wanted);
}
