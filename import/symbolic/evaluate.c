/* The values of expressions, and the places that they name. */
#include "symbolic/run.h"

const term *variable_place(const machine *m, const code_variable *named)
{
    const term *place =
        TERM(TERM_VARIABLE, named->is_global ? 0 : m->top->serial, .variable = named);
    const bool may_vary = named->is_global && named->type->kind == CODE_INTEGER &&
                          !named->type->is_const && !named->is_template_parameter &&
                          !is_set_once(named);
    if (may_vary && is_first(named, m->log->key))
        ADD(m->log->globals, place);
    return place;
}

static const term *locate(machine *m, const node *at)
{
    const node *first = at->operands.count > 0 ? at->operands.items[0] : at;
    switch (at->kind) {
    case NODE_VARIABLE:
        return variable_place(m, at->variable);
    case NODE_MEMBER:
        return member_of(locate(m, first), at->field);
    case NODE_DEREFERENCE:
        return target_of(evaluate(m, first));
    case NODE_TARGET:
        return m->target;
    default: {
        const term *place = new_temporary(at->type);
        assign(m, at, at, place, at->type, at);
        return place;
    }
    }
}

static bool is_in_memory(const node *at)
{
    return at->kind == NODE_VARIABLE || at->kind == NODE_MEMBER || at->kind == NODE_DEREFERENCE ||
           at->kind == NODE_TARGET;
}

static void assign_aggregate(machine *m, const node *at, const term *place, const code_type *type,
                             const node *value)
{
    if (value->kind == NODE_INITIALISE) {
        const term *outer = m->target;
        /* `*s = (S){.n = s->n + 1}` reads the old value, so the new one is built beside it. */
        const bool is_direct = type->record == NULL || place->kind == TERM_VARIABLE;
        const term *built = m->target = is_direct ? place : new_temporary(type);
        if (type->record != NULL)
            clear_record(m, type->record, built);
        EACH (item, value->operands)
            evaluate(m, item);
        m->target = outer;
        if (!is_direct)
            copy_record(m, type->record, place, built);
    } else if (value->kind == NODE_CALL) {
        evaluate_call(m, value, place);
    } else if (is_in_memory(value) && type->record != NULL) {
        copy_record(m, type->record, place, locate(m, value));
    } else {
        if (value->kind != NODE_STRING)
            evaluate(m, value);
        forget(m, at, type, place);
    }
}

void assign(machine *m, const node *at, const node *target, const term *place,
            const code_type *type, const node *value)
{
    if (type->kind == CODE_RECORD || type->kind == CODE_ARRAY)
        assign_aggregate(m, at, place, type, value);
    else
        store(m, at, target, place, evaluate(m, value));
}

static bool is_address(const code_type *type)
{
    return type->kind == CODE_POINTER || type->kind == CODE_ARRAY;
}

static const term *operate(const node *at, const term *a, const term *b)
{
    const code_type *left = at->operands.items[0]->type, *right = LAST(at->operands)->type;
    if (left->kind == CODE_FLOATING || right->kind == CODE_FLOATING)
        return unknown("a floating-point number");
    if (b == NULL || (!is_address(left) && !is_address(right)))
        return apply(at->op, a, b);
    if (at->op == OP_EQUAL || at->op == OP_NOT_EQUAL) {
        const term *is_same = is_number(b, 0) ? is_zero(a) : apply(OP_EQUAL, a, b);
        return at->op == OP_EQUAL ? is_same : negation(is_same);
    }
    if (is_address(left) && is_address(right))
        return at->op == OP_SUBTRACT ? distance(a, b, left->inner->size)
                                     : apply(at->op, distance(a, b, 1), constant(0));
    if (!is_address(left))
        return offset_by(b, product(a, constant(right->inner->size)));
    return offset_by(
        a, product(b, constant(at->op == OP_ADD ? left->inner->size : -left->inner->size)));
}

/* The right operand of && and || is evaluated in one case only. */
static const term *evaluate_logical(machine *m, const node *at)
{
    const term *left = decide(&m->now, truth_of(evaluate(m, at->operands.items[0])));
    const term *goes_on = at->op == OP_AND ? left : negation(left);
    const state skipped = assume(m->now, negation(goes_on));
    m->now = assume(m->now, goes_on);
    const term *right = m->now.is_reached ? evaluate(m, at->operands.items[1]) : constant(0);
    m->now = merge(m->now, skipped);
    return apply(at->op, left, right);
}

static const term *evaluate_operation(machine *m, const node *at)
{
    if (at->op == OP_AND || at->op == OP_OR)
        return evaluate_logical(m, at);
    const term *a = evaluate(m, at->operands.items[0]);
    return operate(at, a, at->operands.count > 1 ? evaluate(m, at->operands.items[1]) : NULL);
}

static const term *evaluate_assignment(machine *m, const node *at)
{
    const node *target = at->operands.items[0], *value = at->operands.items[1];
    if (target->type->kind == CODE_RECORD || target->type->kind == CODE_ARRAY) {
        assign(m, at, target, locate(m, target), target->type, value);
        return unknown("a struct");
    }
    const term *given = evaluate(m, value), *place = locate(m, target);
    const term *old = at->kind == NODE_UPDATE ? read_place(&m->now, place) : NULL;
    store(m, at, target, place, old != NULL ? operate(at, old, given) : given);
    return at->is_postfix ? old : read_place(&m->now, place);
}

static const term *evaluate_cast(machine *m, const node *at)
{
    const code_type *from = at->operands.items[0]->type, *to = at->type;
    const term *value = evaluate(m, at->operands.items[0]);
    if (to->is_bool)
        return truth_of(value);
    if (to->kind == CODE_POINTER && from->kind == CODE_INTEGER && !is_number(folded(value), 0))
        return unknown("a pointer made from an integer");
    if (to->kind == CODE_INTEGER && (is_address(from) || from->kind == CODE_FLOATING))
        return unknown(is_address(from) ? "an address" : "a floating-point number");
    if (to->kind == CODE_POINTER)
        note_cast(m, at, value);
    return value;
}

static const term *evaluate_new(machine *m, const node *at)
{
    const term *count = evaluate(m, at->operands.items[0]);
    const term *block = new_block(m, product(count, constant(at->type->inner->size)), NULL);
    note_cast(m, at, block);
    if (at->operands.count > 1 && is_number(count, 1))
        assign_aggregate(m, at, target_of(block), at->type->inner, at->operands.items[1]);
    return block;
}

static const term *evaluate_constant(const node *at)
{
    const term *value = constant(at->number);
    if (at->name[0] == '\0' || at->number <= 1)
        return value;
    static const char serials;
    int64_t *serial = ENTRY(int64_t, &serials, at->name);
    *serial = *serial != 0 ? *serial : new_serial();
    return TERM(TERM_NAMED, *serial, value, .name = at->name);
}

const term *evaluate(machine *m, const node *at)
{
    m->steps++;
    if (at->kind == NODE_VARIABLE && at->variable->is_volatile && at->type->kind != CODE_ARRAY)
        return unknown("a variable that a lambda changes");
    if (is_in_memory(at)) {
        const term *place = locate(m, at);
        return at->type->kind == CODE_ARRAY ? TERM(TERM_ARRAY, .a = place)
                                            : read_place(&m->now, place);
    }
    switch (at->kind) {
    case NODE_CONSTANT:
        return evaluate_constant(at);
    case NODE_STRING:
        return TERM(TERM_STRING, 0);
    case NODE_ADDRESS:
        return pointer_at(locate(m, at->operands.items[0]));
    case NODE_CAST:
        return evaluate_cast(m, at);
    case NODE_OPERATION:
        return evaluate_operation(m, at);
    case NODE_ASSIGN:
    case NODE_UPDATE:
        return evaluate_assignment(m, at);
    case NODE_NEW:
        return evaluate_new(m, at);
    case NODE_CALL:
        return evaluate_call(m, at, NULL);
    case NODE_INITIALISE:
        return TERM(TERM_ARRAY, .a = locate(m, at));
    case NODE_FORGET:
        forget(m, at, at->operands.items[0]->type, locate(m, at->operands.items[0]));
        return unknown("an expression that is not understood");
    case NODE_UNKNOWN:
    case NODE_FUNCTION:
        EACH (operand, at->operands)
            evaluate(m, operand);
        return unknown("an expression that is not understood");
    default:
        return execute(m, at);
    }
}
