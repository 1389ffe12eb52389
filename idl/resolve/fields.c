/* A struct's parameters and fields: their names, their C types, and where each may stand. */
#include "resolve/resolve.h"

#include "base/bounds.h"

static bool check_head(lowering *l, const ast_item *item)
{
    const span place = item->name.place;
    if (item->tag == TAG_UNION) {
        report(l->log, place, "a union is described inside the struct that holds its tag");
        advise(l->log, "write 'union < ... > name;' as a field there");
    } else if (item->tag == TAG_CLASS || item->template_parameters.count > 0) {
        if (item->is_extern && l->program->language == LANGUAGE_CPP)
            return true;
        report(l->log, place, "a %s needs 'extern' and --lang=c++",
               item->tag == TAG_CLASS ? "class" : "template");
    } else if (item->members.count == 0 && item->bases.count == 0 &&
               !(item->is_extern && l->program->language == LANGUAGE_CPP)) {
        report(l->log, place, "'%s' has no fields", item->name.text);
    } else {
        return true;
    }
    return false;
}

static bool require_fixed_size(lowering *l, const type *t, span place)
{
    if (!require_complete(l, t, place))
        return false;
    const record *inner = record_of(innermost_element(t));
    if (inner == NULL || !inner->has_flexible_member)
        return true;
    report(l->log, place, "'%s' has a flexible array member, so it cannot be held by value",
           inner->declaration->name);
    advise(l->log, "point at it instead");
    return false;
}

static bool check_parameter_type(lowering *l, const ast_field *written, const type *t,
                                 variable_kind kind)
{
    const value_kind value = value_of(t);
    if (kind == VARIABLE_TEMPLATE_PARAMETER) {
        if (written->parts == 0 && (value == VALUE_SIGNED || value == VALUE_UNSIGNED))
            return true;
        report(l->log, written->place, "a template's parameter must be an integer or a 'typename'");
        return false;
    }
    if (written->parts > 0 || underlying(t)->kind != TYPE_NAMED || form_of(t) != STANDARD_NONE) {
        report(l->log, written->place, "a parameter must be a number or a struct, by value");
        advise(l->log, "pass the numbers that the extents need");
        return false;
    }
    return require_fixed_size(l, t, written->type->place);
}

/* In an expression it is a number that only the C++ compiler knows, as an extern scalar is. */
static const variable *new_type_parameter(lowering *l, ast_name name)
{
    const symbol *named = NEW(l->memory, symbol,
                              {DECLARED_SCALAR, name.text, .is_extern = true, .is_parameter = true},
                              .progress = RESOLVED);
    need_deduction(l);
    return NEW(l->memory, variable, VARIABLE_TYPE_PARAMETER, name.text, named_type(l, named));
}

static bool declare_parameters(const scope *in, ast_fields list, variable_kind kind,
                               variables *into)
{
    lowering *l = in->l;
    for (size_t i = 0; i < list.count; i++) {
        const ast_field *written = list.items[i];
        const bool is_type = kind == VARIABLE_TEMPLATE_PARAMETER && is_type_parameter(written);
        const ast_name name =
            is_type && written->name.text == NULL ? written->type->name : written->name;
        if (name.text == NULL || i == MAX_PARAMETERS) {
            if (name.text == NULL)
                report(l->log, written->place,
                       "a parameter needs a type and a name, as in 'int n'");
            else
                report(l->log, written->place, "too many parameters; the limit is %d",
                       MAX_PARAMETERS);
            return false;
        }
        const symbol *global = dictionary_find(l->memory, &l->globals, name.text);
        if (global != NULL || find_variable(in, name.text) != NULL) {
            report_duplicate(l, name, (global != NULL ? global : in->owner)->declared.place);
            return false;
        }
        if (is_type) {
            if (!check_name(l, name, NAMES_LOCAL, false))
                return false;
            APPEND(l->memory, *into, new_type_parameter(l, name));
            continue;
        }
        const type *t = lower_base_type(in, written->type, false);
        if (t == NULL || !check_name(l, name, NAMES_LOCAL, false) ||
            !check_parameter_type(l, written, t, kind))
            return false;
        APPEND(l->memory, *into, NEW(l->memory, variable, kind, name.text, t));
    }
    return true;
}

/* Names */

static bool declare_rest(lowering *l, symbol *owner, const group *fields, const ast_field *written,
                         bool is_last)
{
    const bool is_host = written->attributes.count == 1 &&
                         equal(written->attributes.items[0].name.text, "host") &&
                         written->attributes.items[0].argument == NULL;
    if (!owner->declared.is_extern || fields->holder != NULL || !is_last) {
        report(l->log, written->place, "'...' can only be the last line of an extern struct");
        return false;
    }
    if (!is_host) {
        report(l->log, written->place, "unlisted fields can only stay behind");
        advise(l->log, "write '... @host;'");
        return false;
    }
    owner->declared.record->hides_rest = true;
    return true;
}

static bool declare_name(const scope *in, draft *member)
{
    lowering *l = in->l;
    const ast_field *written = member->syntax;
    if (written->name.text == NULL) {
        if (written->width != NULL || written->type->has_members)
            return true;
        report(l->log, written->type->place, "a field needs a type and a name");
        return false;
    }
    if (find_variable(in, written->name.text) != NULL) {
        report_duplicate(l, written->name, in->owner->declared.place);
        return false;
    }
    const bool is_new = add_field_name(l, &member->field);
    return check_name(l, written->name, NAMES_FIELD, in->owner->declared.is_extern) && is_new;
}

static bool declare_fields(const scope *in, group *fields, ast_fields list)
{
    lowering *l = in->l;
    for (size_t i = 0; i < list.count; i++) {
        const ast_field *written = list.items[i];
        if (written->type == NULL) {
            if (!declare_rest(l, in->owner, fields, written, i + 1 == list.count))
                return false;
            continue;
        }
        if (is_method(written)) {
            if (!declare_method(in, written, fields->holder == NULL))
                return false;
            continue;
        }
        if (in->owner->drafts.count == MAX_FIELDS) {
            report(l->log, written->place, "too many fields; the limit is %d", MAX_FIELDS);
            return false;
        }

        const span place = written->name.text != NULL ? written->name.place : written->place;
        draft *member = NEW(l->memory, draft,
                            {written->name.text, written->comment, place, .parent = fields,
                             .inherited_from = in->inherited_from},
                            .syntax = written);
        APPEND(l->memory, fields->fields, &member->field);
        APPEND(l->memory, in->owner->drafts, member);
        member->is_broken = !declare_name(in, member);
        if (!written->type->has_members)
            continue;

        group *inner =
            NEW(l->memory, group, written->type->tag == TAG_UNION, .holder = &member->field);
        member->field.type =
            NEW(l->memory, type, TYPE_GROUP, written->type->qualifiers, .group = inner);
        if (!declare_fields(in, inner, written->type->members))
            return false;
    }
    return true;
}

static bool inherit_fields(scope in, record *r)
{
    for (size_t i = 0; i < r->ancestors.count; i++) {
        in.inherited_from = r->ancestors.items[i];
        if (!declare_fields(&in, &r->body, symbol_of(in.inherited_from->named)->syntax->members))
            return false;
    }
    return true;
}

/* The `n_items` of `items[n_items]`, if nothing declares it. */
static const ast_name *undeclared_count(const scope *in, const draft *member)
{
    const ast_field *written = member->syntax;
    for (size_t i = 0; i < written->layers.count && member->field.name != NULL; i++) {
        for (size_t j = 0; j < written->layers.items[i].extents.count; j++) {
            const ast_extent *extent = &written->layers.items[i].extents.items[j];
            if (extent->value == NULL || extent->value->kind != AST_NAME)
                continue;
            const ast_name *name = &extent->value->name;
            if (starts_with(name->text, "n_") && equal(name->text + 2, member->field.name) &&
                find_field(in, name->text) == NULL && find_variable(in, name->text) == NULL &&
                find_symbol(in->l, name->text) == NULL)
                return name;
        }
    }
    return NULL;
}

static field *declare_count(const scope *in, draft *member, ast_name name)
{
    lowering *l = in->l;
    const draft *similar = misspelt_count(l, member->field.parent, name.text);
    if (similar != NULL) {
        report(l->log, name.place, "'%s' looks like a misspelling of '%s'", name.text,
               similar->field.name);
        advise(l->log, "correct one of them, or declare '%s' if it is another field", name.text);
        correct(l->log, name.place, "%s", similar->field.name);
        member->is_broken = true;
        return NULL;
    }
    const type *size = named_type(l, find_builtin(l, "size_t"));
    draft *count = NEW(l->memory, draft, .base = size, .is_laid_out = true);
    count->field = (field){.name = name.text,
                           .place = name.place,
                           .parent = member->field.parent,
                           .inherited_from = member->field.inherited_from,
                           .type = size,
                           .shape = NEW(l->memory, shape, SHAPE_BITS, .type = size)};
    add_field_name(l, &count->field);
    return &count->field;
}

static void declare_counts(scope in, group *fields)
{
    arena *memory = in.l->memory;
    group complete = {0};
    in.group = fields;
    for (size_t i = 0; i < fields->fields.count; i++) {
        draft *member = draft_of(fields->fields.items[i]);
        in.inherited_from = member->field.inherited_from;
        const ast_name *name = fields->is_union ? NULL : undeclared_count(&in, member);
        field *count = name != NULL ? declare_count(&in, member, *name) : NULL;
        if (count != NULL)
            APPEND(memory, complete.fields, count);
        APPEND(memory, complete.fields, &member->field);
    }
    fields->fields = complete.fields;
    for (size_t i = 0; i < fields->fields.count; i++) {
        field *member = fields->fields.items[i];
        member->position = i;
        if (member->type != NULL && member->type->kind == TYPE_GROUP)
            declare_counts(in, (group *)(uintptr_t)member->type->group);
    }
}

/* Types */

static bool check_group(lowering *l, const draft *member)
{
    const ast_field *written = member->syntax;
    const attributes *given = &member->given;
    const bool is_guardable = member->field.parent->is_union;
    const ast_attribute *misplaced = given->scratch ? given->scratch
                                     : given->used  ? given->used
                                     : given->as    ? given->as
                                     : is_guardable ? NULL
                                                    : given->guard;
    if (written->parts > 0 || written->width != NULL) {
        report(l->log, written->place, "a struct or union written in place takes only a name");
        advise(l->log, "wrap it in a type of its own, and use that here");
    } else if (written->type->members.count == 0) {
        report(l->log, written->type->place, "this has no fields");
    } else if (misplaced != NULL) {
        report(l->log, misplaced->place, "@%s does not apply to a whole struct or union",
               misplaced->name.text);
        advise(l->log, "put it on the members");
    } else {
        return true;
    }
    return false;
}

/* C cannot tell where such a member ends, and so where the bit-fields after it begin. */
static bool follows_anonymous(const field *f)
{
    const field *before = f->position > 0 ? f->parent->fields.items[f->position - 1] : NULL;
    return before != NULL && is_anonymous(before) && !f->parent->is_union;
}

static bool check_bit_field(const scope *in, draft *member)
{
    lowering *l = in->l;
    field *f = &member->field;
    const ast_expression *written = member->syntax->width;
    const value_kind value = value_of(f->type);
    if (value != VALUE_SIGNED && value != VALUE_UNSIGNED && value != VALUE_FOREIGN) {
        report(l->log, f->place, "a bit-field must be an integer");
        return false;
    }
    if (f->parent->holder != NULL && f->parent->holder->name == NULL) {
        report(l->log, f->place, "a bit-field cannot be a member of an anonymous struct or union");
        advise(l->log, "give that a name, or leave it out if another member covers its bytes");
        return false;
    }
    if (in->owner->declared.record->hides_rest && f->parent->holder == NULL) {
        report(l->log, f->place, "a bit-field's place is not known when fields are left unlisted");
        advise(l->log, "list every field instead of '...', or leave this one behind too");
        return false;
    }

    if (follows_anonymous(f) && (f->direction != DIRECTION_BOTH || f->treatment == TREAT_HOST)) {
        report(l->log, f->place,
               "a bit-field after an anonymous struct or union takes no attribute");
        advise(l->log, "remove it");
        return false;
    }

    f->width = lower_constant(in, written, "a bit-field's width");
    if (f->width == NULL || f->width->kind != EXPRESSION_INTEGER)
        return f->width != NULL;
    const builtin *facts = builtin_of(f->type);
    const int least = f->name != NULL, most = facts != NULL           ? facts->bits
                                              : value == VALUE_SIGNED ? 32
                                                                      : 64;
    if (f->width->integer >= least && f->width->integer <= most)
        return true;
    report(l->log, written->place, "this bit-field's width must be from %d to %d", least, most);
    return false;
}

static bool check_flexible(const scope *in, const draft *member)
{
    lowering *l = in->l;
    const field *f = &member->field;
    record *r = in->owner->declared.record;
    const ast_extent *extent = member->levels.items[0].extents;
    if (extent->kind != AST_EXTENT_COUNT || is_string_extent(extent)) {
        report(l->log, extent->place, "this extent describes a pointer, and '%s' is not one",
               f->name);
    } else if (f->parent != &r->body || f->position + 1 < f->parent->fields.count) {
        report(l->log, f->place, "'%s' is a flexible array member, so it must be the last field",
               f->name);
    } else if (f->position == 0 && !r->hides_rest) {
        report(l->log, f->place, "a flexible array member cannot be the only field");
    } else {
        r->has_flexible_member = true;
        return true;
    }
    if (is_deduced(member->base)) {
        advise(l->log, "remove the extent: a container knows its length");
        return false;
    }
    advise(l->log, "add a star if it is a pointer");
    correct(l->log, span_before(f->place), "*");
    return false;
}

/* C++ does not let a struct use a type's bare name and also have a field of that name. */
static bool check_hidden_type(const scope *in, const draft *member)
{
    const declaration *named = member->base->named;
    const field *namesake = named == NULL || named->is_tagged ? NULL : find_field(in, named->name);
    if (namesake == NULL || in->owner->declared.is_extern)
        return true;
    report(in->l->log, namesake->place,
           "C++ does not allow a field named '%s' beside a use of the type '%s'", named->name,
           named->name);
    advise(in->l->log, "rename the field");
    return false;
}

/* Nothing but an offset can find a reference, and generated code has one only for a class's own. */
static bool check_reference(const scope *in, const field *f)
{
    in->owner->declared.record->is_exposed = true;
    if (f->parent->holder == NULL)
        return true;
    report(in->l->log, f->place,
           "a reference cannot lie in a struct or union that is written in place");
    advise(in->l->log, "describe that struct as a type of its own");
    return false;
}

static bool lay_out(const scope *in, draft *member)
{
    lowering *l = in->l;
    field *f = &member->field;
    const ast_field *written = member->syntax;
    if (!read_attributes(l, member))
        return false;
    if (written->type->has_members)
        return check_group(l, member);
    if (written->layers.items[0].is_function) {
        report(l->log, f->place, "'%s' is a function, and only fields are listed", f->name);
        advise(l->log, "leave methods out; a function pointer is written (*%s)(...)", f->name);
        return false;
    }

    bool may_be_unknown = f->treatment == TREAT_HOST || f->treatment == TREAT_RAW;
    for (size_t i = 0; i < written->layers.count; i++)
        may_be_unknown |= written->layers.items[i].is_function;
    member->base = lower_base_type(in, written->type, may_be_unknown);
    if (member->base == NULL || !check_hidden_type(in, member))
        return false;
    f->type = lower_field_type(in, written, &member->base, &member->levels);
    return f->type != NULL && require_fixed_size(l, f->type, written->type->place) &&
           (!f->type->is_reference || check_reference(in, f)) &&
           (written->width == NULL || check_bit_field(in, member)) &&
           (!is_flexible(f) || check_flexible(in, member));
}

/* Bit-fields that share bytes cannot go different ways. */
static void check_bit_field_neighbours(lowering *l, const group *fields)
{
    const field *previous = NULL;
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *f = fields->fields.items[i];
        if (f->width == NULL || draft_of(f)->is_broken || fields->is_union) {
            previous = NULL;
        } else if (f->name == NULL) {
            continue;
        } else if (previous == NULL) {
            previous = f;
        } else if (previous->direction != f->direction ||
                   (previous->treatment == TREAT_HOST) != (f->treatment == TREAT_HOST)) {
            report(l->log, f->place, "'%s' shares bytes with '%s' but has other attributes",
                   f->name, previous->name);
            advise(l->log, "give adjacent bit-fields the same attributes");
            return;
        }
    }
}

/* What the structs that hold this one need to know of it. */
static void summarise(symbol *owner, const draft *member)
{
    const field *f = &member->field;
    const record *inner = record_of(innermost_element(f->type));
    const symbol *embedded = inner != NULL ? symbol_of(inner->declaration) : NULL;
    const bool is_described = f->treatment == TREAT_DESCRIBED;
    const bool stays = f->treatment == TREAT_HOST || f->treatment == TREAT_SCRATCH;

    owner->holds_pointers |= f->treatment == TREAT_SCRATCH;
    owner->holds_pointers |=
        is_described && (has_pointer(f->type) || is_deduced(innermost_element(f->type)) ||
                         (embedded && embedded->holds_pointers));
    owner->holds_host_fields |= stays || (is_described && embedded && embedded->holds_host_fields);
    if (stays || owner->holds_pointers || f->direction != DIRECTION_BOTH || is_flexible(f) ||
        member->given.used != NULL || (is_described && inner != NULL && !inner->is_plain))
        owner->declared.record->is_plain = false;
}

bool resolve_record(lowering *l, symbol *owner)
{
    const ast_item *item = owner->syntax;
    record *r = owner->declared.record;
    scope in = {.l = l, .owner = owner};
    if (!check_head(l, item) ||
        !declare_parameters(&in, item->template_parameters, VARIABLE_TEMPLATE_PARAMETER,
                            &r->template_parameters) ||
        !declare_parameters(&in, item->parameters, VARIABLE_PARAMETER, &r->parameters) ||
        !resolve_bases(&in) || !inherit_fields(in, r) ||
        !declare_fields(&in, &r->body, item->members))
        return false;
    r->body.record = r;
    r->is_exposed = item->is_extern && l->program->language == LANGUAGE_CPP;
    declare_counts(in, &r->body);

    type *own = NEW(l->memory, type, TYPE_NAMED, .named = &owner->declared);
    for (size_t i = 0; i < r->template_parameters.count; i++)
        APPEND(l->memory, own->template_arguments,
               new_variable(l, r->template_parameters.items[i]));
    r->self = NEW(l->memory, variable, VARIABLE_OBJECT, "self", own);
    r->is_plain = !r->hides_rest;
    owner->holds_host_fields = r->hides_rest;

    bool is_whole = true;
    for (size_t i = 0; i < owner->drafts.count; i++) {
        draft *member = owner->drafts.items[i];
        const field *holder = member->field.parent->holder;
        in.group = member->field.parent;
        in.inherited_from = member->field.inherited_from;
        member->is_broken = member->is_broken || (holder != NULL && draft_of(holder)->is_broken) ||
                            !lay_out(&in, member);
        member->is_laid_out = true;
        is_whole &= !member->is_broken;
        if (!member->is_broken)
            summarise(owner, member);
    }

    check_bit_field_neighbours(l, &r->body);
    for (size_t i = 0; i < owner->drafts.count; i++) {
        const draft *member = owner->drafts.items[i];
        if (!member->is_broken && member->field.type->kind == TYPE_GROUP)
            check_bit_field_neighbours(l, member->field.type->group);
    }
    return is_whole;
}
