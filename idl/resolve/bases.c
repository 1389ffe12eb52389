/*
 * A class's bases and virtual methods. fields.c then reads each ancestor's description again as
 * part of the class's own, so all later steps see one flat list of fields.
 */
#include "resolve/resolve.h"

#include "base/bounds.h"
#include "model/spelling.h"

static bool needs_class(const scope *in, span place, const char *what)
{
    if (in->owner->declared.is_extern && in->l->program->language == LANGUAGE_CPP)
        return true;
    report(in->l->log, place, "%s needs 'extern' and --lang=c++", what);
    return false;
}

bool is_method(const ast_field *written)
{
    return written->type != NULL && written->type->name.text != NULL &&
           equal(written->type->name.text, "virtual");
}

bool declare_method(const scope *in, const ast_field *written, bool is_in_body)
{
    lowering *l = in->l;
    if (!needs_class(in, written->type->place, "a virtual method"))
        return false;
    if (!is_in_body || written->name.text == NULL || written->parts > 0 || written->width != NULL ||
        written->attributes.count > 0) {
        report(l->log, written->place,
               "'virtual' takes only the name of one of the class's methods");
        advise(l->log, "write it as in 'virtual area;'");
        return false;
    }
    add_once(l->memory, &in->owner->declared.record->methods, written->name.text);
    return true;
}

static bool add_ancestor(const scope *in, const type *ancestor, span place)
{
    lowering *l = in->l;
    record *r = in->owner->declared.record;
    const char *name = spell_type(l->program, ancestor);
    if (dictionary_add(l->memory, &r->ancestors, name, r) != NULL) {
        report(l->log, place, "'%s' would inherit from '%s' twice", r->declaration->name,
               ancestor->named->name);
        advise(l->log, "hold one of the two bases as a field; a virtual base cannot travel");
        return false;
    }
    if (r->ancestors.count == MAX_TYPE_DEPTH || !has_few_parts(ancestor)) {
        report(l->log, place, "this class has too many bases, or their arguments too many parts");
        return false;
    }
    APPEND(l->memory, r->ancestors, ancestor);
    return true;
}

/* The base's extents are read again, and find their numbers among the class's parameters. */
static bool check_parameters(const scope *in, const record *base, span place)
{
    for (size_t i = 0; i < base->parameters.count; i++) {
        const char *name = base->parameters.items[i]->name;
        if (find_variable(in, name) != NULL)
            continue;
        report(in->l->log, place, "'%s' has the parameter '%s', and this class does not",
               base->declaration->name, name);
        advise(in->l->log, "give it one of the same name");
        return false;
    }
    return true;
}

static bool inherit(const scope *in, const type *base, span place)
{
    lowering *l = in->l;
    record *r = in->owner->declared.record;
    symbol *named = symbol_of(base->named);
    record *inherited = named->declared.record;
    if (!require(l, named, place) || !check_parameters(in, inherited, place))
        return false;
    for (size_t i = 0; i < inherited->ancestors.count; i++)
        if (!add_ancestor(in, instantiate(l, inherited->ancestors.items[i], base), place))
            return false;
    for (size_t i = 0; i < inherited->methods.count; i++)
        add_once(l->memory, &r->methods, inherited->methods.items[i]);
    /* A pointer to the base may lead to this class. */
    if (named->unit == l->unit) {
        APPEND(l->memory, inherited->heirs, r);
        APPEND(l->memory, named->leads_to, in->owner);
    }
    return add_ancestor(in, base, place);
}

bool resolve_bases(const scope *in)
{
    lowering *l = in->l;
    const ast_types bases = in->owner->syntax->bases;
    for (size_t i = 0; i < bases.count; i++) {
        const span place = bases.items[i]->place;
        const type *base = needs_class(in, place, "a base class")
                               ? lower_base_type(in, bases.items[i], false)
                               : NULL;
        if (base == NULL)
            return false;
        APPEND(l->memory, in->owner->declared.record->bases, base);
        if (form_of(base) == STANDARD_BASE)
            continue;
        if (record_of(base) == NULL) {
            report(l->log, place, "a base must be a described class");
            advise(l->log, "hold a '%s' as a field instead", span_text(l->memory, place));
            return false;
        }
        if (!inherit(in, underlying(base), place))
            return false;
    }
    return true;
}
