/* Expressions: what their names mean, and what they may read. Operators are in values/. */
#include "resolve/resolve.h"

#include "base/bounds.h"

static bool is_in_parameter(const expression *place)
{
    const expression *root = place_root(place);
    return root->variable != NULL && root->variable->kind == VARIABLE_PARAMETER;
}

static const expression *check_reading(const scope *in, const expression *e, span place)
{
    lowering *l = in->l;
    if (in->is_unevaluated || !is_in_parameter(e) || !has_pointer(e->type))
        return e;
    report(l->log, place, "'%s' is a pointer in a parameter, which is passed by value",
           span_text(l->memory, place));
    advise(l->log, "pass the number that you need from it as a parameter of its own");
    return NULL;
}

static bool type_fits(const type *t, int *parts_left);

static bool expression_fits(const expression *e, int *parts_left)
{
    return e == NULL ||
           (--*parts_left >= 0 && expression_fits(e->condition, parts_left) &&
            expression_fits(e->left, parts_left) && expression_fits(e->right, parts_left) &&
            type_fits(e->subject, parts_left));
}

/* A template's arguments can double with each member that an expression passes through. */
static bool type_fits(const type *t, int *parts_left)
{
    if (t != NULL && t->spelled_as != NULL)
        return type_fits(t->spelled_as, parts_left);
    for (size_t i = 0; t != NULL && i < t->template_arguments.count; i++)
        if (!expression_fits(t->template_arguments.items[i], parts_left))
            return false;
    return t == NULL || (expression_fits(t->length, parts_left) && type_fits(t->inner, parts_left));
}

bool has_few_parts(const type *t)
{
    return type_fits(t, &(int){MAX_EXPRESSION_PARTS});
}

/* Numbers with an @out of their own. A count within something that is @out is simply sent. */
static bool is_marked_to_start_as_zero(const field *member)
{
    const field *holder = member->parent->holder;
    const type *element = innermost_element(member->type);
    return member->direction == DIRECTION_OUT &&
           (holder == NULL || holder->direction != DIRECTION_OUT) &&
           underlying(element)->kind == TYPE_NAMED && record_of(element) == NULL &&
           form_of(element) <= STANDARD_NUMBER;
}

static const expression *subscript(const scope *in, const expression *whole,
                                   const expression *index, span place);

static const expression *select_field(const scope *in, const expression *whole, const field *member,
                                      span place)
{
    lowering *l = in->l;
    if (!draft_of(member)->is_laid_out)
        report(l->log, place, "the size of '%s' is not known yet", member->name);
    if (!draft_of(member)->is_laid_out || draft_of(member)->is_broken)
        return NULL;
    if (!in->is_unevaluated &&
        (member->treatment == TREAT_HOST || member->treatment == TREAT_SCRATCH)) {
        const bool is_host = member->treatment == TREAT_HOST;
        report(l->log, place, "'%s' is %s, so an expression cannot read it", member->name,
               is_host ? "@host and stays behind" : "@scratch and exists on the device only");
        advise(l->log, is_host ? "mark it @in instead, so that both sides know its value"
                               : "keep the value in a field that travels");
        return NULL;
    }
    if (!in->is_unevaluated && is_marked_to_start_as_zero(member)) {
        report(l->log, place, "'%s' decides what is copied, so it cannot start as zero under @out",
               member->name);
        advise(l->log, "remove its @out and set it to 0 on the host; it still comes back");
        draft_of(member)->is_broken = true;
        return NULL;
    }
    const expression *selected = new_member(l, whole, member);
    if (!has_few_parts(selected->type)) {
        report(l->log, place, "the type of this has too many parts; the limit is %d",
               MAX_EXPRESSION_PARTS);
        return NULL;
    }
    selected = check_reading(in, selected, place);
    return selected != NULL && selected->type->is_reference
               ? subscript(in, selected, new_integer(l, 0), place)
               : selected;
}

/* The struct, or the named union or struct within it, whose member `own` is. */
static const expression *holder_of(const scope *in, const field *own)
{
    const field *holder = own->parent->holder;
    if (holder == NULL)
        return new_variable(in->l, in->owner->declared.record->self);
    const expression *outer = holder_of(in, holder);
    return holder->name != NULL ? new_member(in->l, outer, holder) : outer;
}

static const expression *refuse_type(const scope *in, span place)
{
    report(in->l->log, place, "'%s' is a type, and a value is needed here",
           span_text(in->l->memory, place));
    advise(in->l->log, "an expression has no casts; it is evaluated in 64 bits");
    return NULL;
}

static const expression *refuse_void(lowering *l, span place)
{
    report(l->log, place, "this reads through a void pointer");
    advise(l->log, "declare the pointer with the type that the expression needs");
    return NULL;
}

static const expression *lower_name(const scope *in, ast_name name)
{
    lowering *l = in->l;
    if (in->it != NULL && equal(name.text, "it"))
        return is_builtin(in->it->type, "void") ? refuse_void(l, name.place) : in->it;
    const expression *argument = find_template_argument(in, name.text);
    if (argument != NULL)
        return argument->kind == EXPRESSION_TYPE ? refuse_type(in, name.place) : argument;
    const variable *v = find_variable(in, name.text);
    if (v != NULL)
        return new_variable(l, v);
    const field *own = find_field(in, name.text);
    if (own != NULL)
        return select_field(in, holder_of(in, own), own, name.place);
    if (is_literal_name(name.text))
        return lower_literal(l, name);

    symbol *named = find_symbol(l, name.text);
    if (named == NULL) {
        report_unknown_name(in, name);
        return NULL;
    }
    if (named == in->owner && name.place.file->text[name.place.end] == '.') {
        report_own_struct(l, name);
        return NULL;
    }
    if (named->declared.kind < DECLARED_CONSTANT)
        return refuse_type(in, name.place);
    if (!require(l, named, name.place))
        return NULL;
    if (named->declared.kind == DECLARED_CONSTANT)
        return named->meaning;
    return new_global(l, &named->declared);
}

static bool is_of_kind(const expression *e, type_kind kind)
{
    return e->type != NULL && underlying(e->type)->kind == kind;
}

static const expression *subscript(const scope *in, const expression *whole,
                                   const expression *index, span place)
{
    lowering *l = in->l;
    const char *text = span_text(l->memory, place);
    if (is_of_kind(whole, TYPE_ARRAY)) {
        const expression *length = underlying(whole->type)->length;
        const bool is_past = length != NULL && length->kind == EXPRESSION_INTEGER &&
                             index->integer >= length->integer;
        if (index->kind != EXPRESSION_INTEGER || (index->integer >= 0 && !is_past))
            return new_element(l, whole, index);
        report(l->log, place, "'%s' has no element %lld", text, (long long)index->integer);
    } else if (whole->type != NULL && form_of(whole->type) > STANDARD_NUMBER) {
        report(l->log, place, "an expression cannot read what the %s '%s' holds",
               underlying(whole->type)->named->name, text);
        advise(l->log, "keep the number in a field, or use a container's size()");
    } else if (!is_of_kind(whole, TYPE_POINTER)) {
        report(l->log, place, "'%s' is neither a pointer nor an array", text);
    } else if (whole->is_raw && !in->is_unevaluated) {
        report(l->log, place, "'%s' is @raw, so what it points at is not copied", text);
        advise(l->log, "give it an extent, or keep the value in a field that travels");
    } else if (is_builtin(underlying(whole->type)->inner, "void")) {
        refuse_void(l, place);
    } else if (require_complete(l, underlying(whole->type)->inner, place)) {
        return new_target(l, whole, index);
    }
    return NULL;
}

static const group *members_of(const expression *e)
{
    if (e->type == NULL)
        return NULL;
    if (record_of(e->type) != NULL)
        return &record_of(e->type)->body;
    return builtin_of(e->type) != NULL ? builtin_of(e->type)->components : e->type->group;
}

static const expression *lower_member(const scope *in, const ast_expression *written)
{
    lowering *l = in->l;
    const span whole_place = written->operands.items[0]->place;
    const span between = {whole_place.file, whole_place.end, written->name.place.begin};
    const expression *whole = lower_expression(in, written->operands.items[0]);
    if (whole == NULL)
        return NULL;

    const bool has_arrow = written->kind == AST_ARROW;
    if (has_arrow ? members_of(whole) != NULL : is_of_kind(whole, TYPE_POINTER)) {
        report(l->log, whole_place, "'%s' is %sa pointer", span_text(l->memory, whole_place),
               has_arrow ? "not " : "");
        advise(l->log, "use '%s'", has_arrow ? "." : "->");
        correct(l->log, between, has_arrow ? "." : "->");
        return NULL;
    }
    if (has_arrow && (whole = subscript(in, whole, new_integer(l, 0), whole_place)) == NULL)
        return NULL;

    const group *fields = members_of(whole);
    if (fields == NULL) {
        report(l->log, whole_place, "'%s' has no fields", span_text(l->memory, whole_place));
        return NULL;
    }
    const field *member = find_member(l, fields, written->name.text);
    if (member != NULL)
        return select_field(in, whole, member, written->place);
    report_unknown_member(l, fields, written->name, whole_place);
    return NULL;
}

static bool names_type(const scope *in, const ast_expression *written)
{
    if (written->kind != AST_NAME)
        return written->kind == AST_TYPE || written->kind == AST_CALL;
    const char *name = written->name.text;
    if (find_template_argument(in, name) != NULL)
        return find_template_argument(in, name)->kind == EXPRESSION_TYPE;
    if (find_variable(in, name) != NULL || find_field(in, name) != NULL)
        return false;
    const symbol *named = find_symbol(in->l, name);
    return named != NULL && named->declared.kind < DECLARED_CONSTANT;
}

static const type *measured_type(scope in, const ast_expression *written)
{
    lowering *l = in.l;
    if (written->kind == AST_POINTER_TYPE) {
        const ast_type *target = as_type(&in, written->operands.items[0]);
        const type *t = target != NULL ? lower_base_type(&in, target, false) : NULL;
        if (target == NULL)
            report(l->log, written->place, "expected an operand after '*'");
        return t != NULL ? NEW(l->memory, type, TYPE_POINTER, .inner = t) : NULL;
    }
    if (names_type(&in, written))
        return lower_base_type(&in, as_type(&in, written), false);

    in.is_unevaluated = true;
    const expression *e = lower_expression(&in, written);
    if (e == NULL)
        return NULL;
    if (e->type != NULL && e->type->kind != TYPE_GROUP &&
        (e->field == NULL || (e->field->width == NULL && !is_flexible(e->field))))
        return e->type;
    report(l->log, written->place,
           "sizeof needs a type, or a field whose type has a name and a size");
    return NULL;
}

static const expression *lower_sizeof(const scope *in, const ast_expression *operand)
{
    const type *t = measured_type(*in, operand);
    if (t == NULL || !require_complete(in->l, t, operand->place))
        return NULL;
    return NEW(in->l->memory, expression, EXPRESSION_SIZEOF, VALUE_SIGNED, .is_constant = true,
               .subject = t, .c_type.rank = RANK_UNSIGNED_LONG);
}

static const expression *refuse_call(lowering *l, const ast_expression *call)
{
    report(l->log, call->place, "an expression cannot call a function");
    advise(l->log, equal(call->name.text, "strlen")
                       ? "the extent of a C string, with its NUL, is [string]"
                       : "keep the result in a field, or write it with operators and '?:'");
    return NULL;
}

static const expression *lower_size(const scope *in, const ast_expression *call)
{
    lowering *l = in->l;
    const expression *whole = lower_expression(in, call->operands.items[0]);
    if (whole == NULL)
        return NULL;
    if (whole->type == NULL || !equal(call->name.text, "size"))
        return refuse_call(l, call);
    const type *t = underlying(whole->type);
    if (t->kind == TYPE_ARRAY && t->spelled_as != NULL)
        return t->length;
    if (form_of(t) < STANDARD_VECTOR || form_of(t) > STANDARD_VIEW || is_in_parameter(whole))
        return refuse_call(l, call);
    return new_node(l, (expression){EXPRESSION_CONVERSION, VALUE_UNSIGNED, .left = whole,
                                    .c_type.rank = RANK_UNSIGNED_LONG});
}

/* The same walker runs over the device's pointers, which never equal the host's. */
static bool refuses_global_address(lowering *l, const expression *e, span place)
{
    if (!is_address(e) || !is_in_global(e))
        return false;
    report(l->log, place, "what a global leads to is not copied, so its address has no use here");
    advise(l->log, "read its elements, or test it against NULL");
    return true;
}

/* `pointer == function`, or NULL if `name` is not among the @functions of that pointer. */
static const expression *compare_function(const scope *in, const expression *pointer,
                                          const ast_expression *name)
{
    const expression *member = pointer;
    while (member->kind == EXPRESSION_ELEMENT || member->kind == EXPRESSION_TARGET)
        member = member->left;
    if (member->kind != EXPRESSION_MEMBER || name->kind != AST_NAME ||
        function_pointer_in(pointer->type) != pointer->type || is_in_global(pointer))
        return NULL;
    for (size_t i = 0; i < member->field->functions.count; i++)
        if (equal(member->field->functions.items[i], name->name.text))
            return new_node(in->l,
                            (expression){EXPRESSION_IS_FUNCTION, VALUE_TRUTH, .integer = (int64_t)i,
                                         .field = member->field, .left = pointer});
    return NULL;
}

static bool is_unknown_name(const scope *in, const ast_expression *e)
{
    const char *name = e->name.text;
    return e->kind == AST_NAME && !is_literal_name(name) && !equal(name, "it") &&
           find_variable(in, name) == NULL && find_field(in, name) == NULL &&
           find_symbol(in->l, name) == NULL && find_template_argument(in, name) == NULL;
}

static const expression *subtract_pointers(const scope *in, const expression *left,
                                           const expression *right, operand_places at)
{
    lowering *l = in->l;
    const span whole = span_between(at.left, at.right);
    const type *a = left->type != NULL ? underlying(left->type)->inner : NULL;
    const type *b = right->type != NULL ? underlying(right->type)->inner : NULL;
    if (a == NULL || b == NULL || underlying(a)->kind != underlying(b)->kind ||
        underlying(a)->named != underlying(b)->named) {
        report(l->log, whole, "only pointers to the same type can be subtracted");
        return NULL;
    }
    if (is_builtin(a, "void"))
        a = named_type(l, find_builtin(l, "char"));
    left = require_complete(l, a, whole) ? as_pointer(in, left, at.left) : NULL;
    right = left != NULL ? as_pointer(in, right, at.right) : NULL;
    if (right == NULL)
        return NULL;
    return new_node(l, (expression){EXPRESSION_DIFFERENCE, VALUE_SIGNED, .subject = a, .left = left,
                                    .right = right, .c_type.rank = RANK_LONG});
}

static const expression *lower_binary(const scope *in, const ast_expression *written)
{
    ast_expression *const *operands = written->operands.items;
    const operand_places at = {operands[0]->place, operands[1]->place};
    const bool is_equality = written->op == OP_EQUAL || written->op == OP_NOT_EQUAL;
    /* A function's name means something only beside a pointer that lists it. */
    const size_t first =
        is_equality && is_unknown_name(in, operands[0]) && !is_unknown_name(in, operands[1]);
    const expression *sides[2] = {NULL, NULL};
    if ((sides[first] = lower_expression(in, operands[first])) == NULL)
        return NULL;
    const expression *is_function =
        is_equality ? compare_function(in, sides[first], operands[!first]) : NULL;
    if (is_function != NULL)
        return written->op == OP_EQUAL ? is_function
                                       : apply_unary(in, OP_NOT, is_function, written->place);
    if ((sides[!first] = lower_expression(in, operands[!first])) == NULL)
        return NULL;

    const expression *left = sides[0], *right = sides[1];
    if (written->op < OP_AND && is_address(left) && is_address(right) &&
        left->kind != EXPRESSION_NULL && right->kind != EXPRESSION_NULL &&
        (refuses_global_address(in->l, left, at.left) ||
         refuses_global_address(in->l, right, at.right)))
        return NULL;
    if (written->op == OP_SUBTRACT && is_address(left) && is_address(right))
        return subtract_pointers(in, left, right, at);
    return apply_binary(in, written->op, left, right, at);
}

const expression *lower_expression(const scope *in, const ast_expression *written)
{
    ast_expression *const *operands = written->operands.items;
    const expression *a, *b, *c;
    switch (written->kind) {
    case AST_NAME:
        return lower_name(in, written->name);
    case AST_NUMBER:
        return lower_literal(in->l, written->name);
    case AST_TYPE:
    case AST_POINTER_TYPE:
        return refuse_type(in, written->place);
    case AST_CALL:
        return refuse_call(in->l, written);
    case AST_METHOD_CALL:
        return lower_size(in, written);
    case AST_MEMBER:
    case AST_ARROW:
        return lower_member(in, written);
    case AST_SIZEOF:
        return lower_sizeof(in, operands[0]);
    case AST_SUBSCRIPT:
        a = lower_expression(in, operands[0]);
        b = a != NULL ? lower_integer(in, operands[1], "a subscript") : NULL;
        return b != NULL ? subscript(in, a, b, operands[0]->place) : NULL;
    case AST_UNARY:
        a = lower_expression(in, operands[0]);
        return a != NULL ? apply_unary(in, written->op, a, operands[0]->place) : NULL;
    case AST_BINARY:
        return lower_binary(in, written);
    case AST_CONDITIONAL:
        a = lower_condition(in, operands[0]);
        b = a != NULL ? lower_expression(in, operands[1]) : NULL;
        c = b != NULL ? lower_expression(in, operands[2]) : NULL;
        return c != NULL && !refuses_global_address(in->l, b, operands[1]->place) &&
                       !refuses_global_address(in->l, c, operands[2]->place)
                   ? apply_conditional(in, a, b, c,
                                       (operand_places){operands[1]->place, operands[2]->place})
                   : NULL;
    }
    return NULL;
}

static const expression *as_integer(const scope *in, const expression *e, span place,
                                    const char *what)
{
    if (e->value != VALUE_NONE && e->value != VALUE_FLOATING && e->value != VALUE_POINTER) {
        e = wrap(in->l, convert(in, e, VALUE_SIGNED, place), e->c_type, FOR_OFFSET);
        /* The product of a block's extents is exact, even if one is written `4u`. */
        return e != NULL && is_known(e) ? with_c_type(in->l, e, (c_type){RANK_INT}) : e;
    }
    report(in->l->log, place, "%s must be an integer, and '%s' is %s", what,
           span_text(in->l->memory, place), describe_value(e));
    return NULL;
}

const expression *lower_integer(const scope *in, const ast_expression *written, const char *what)
{
    const expression *e = lower_expression(in, written);
    return e != NULL ? as_integer(in, e, written->place, what) : NULL;
}

static const expression *as_constant(const scope *in, const expression *e,
                                     const ast_expression *written, const char *what)
{
    /* A mask may need all 64 bits. */
    if (e != NULL && !(e->kind == EXPRESSION_INTEGER && e->integer < 0))
        e = as_integer(in, e, written->place, what);
    if (e == NULL || e->is_constant)
        return e;
    report(in->l->log, written->place, "%s must be known at compile time", what);
    return NULL;
}

const expression *lower_constant(const scope *in, const ast_expression *written, const char *what)
{
    return as_constant(in, lower_expression(in, written), written, what);
}

const expression *lower_mask(const scope *in, const ast_expression *written, const char *what)
{
    const expression *e = lower_expression(in, written);
    if (e != NULL && is_negative(e) && e->c_type.unknown.count == 0)
        return wrap(in->l, e, e->c_type, FOR_OPERAND);
    return as_constant(in, e, written, what);
}

const expression *lower_condition(const scope *in, const ast_expression *written)
{
    const expression *e = lower_expression(in, written);
    return e != NULL ? convert(in, e, VALUE_TRUTH, written->place) : NULL;
}
