/*
 * Finds how pointers are used, regardless of the order of statements. `p = &a[i]` may point at one
 * element or start a run of them, and only the uses of `p`, and of its copies, tell which.
 */
#include "code/code.h"

typedef struct tracer {
    code_function *function;
    LIST(usage *) changed; /* those whose origins have yet to hear of their uses */
} tracer;

typedef LIST(usage *) usages;

static usage *rows_of(usage *table)
{
    return table->rows != NULL ? table->rows : (table->rows = MAKE(usage, 0));
}

static void collect_origins(const node *value, usages *found)
{
    if (value->kind == NODE_DEREFERENCE) {
        const node *table = value->operands.items[0];
        size_t i = found->count;
        collect_origins(table->kind == NODE_OPERATION ? table->operands.items[0] : table, found);
        for (; i < found->count; i++)
            found->items[i] = rows_of(found->items[i]);
    }
    code_function *called = value->kind == NODE_CALL ? definition_of(value->function) : NULL;
    if (value->kind == NODE_VARIABLE)
        ADD(*found, &value->variable->uses);
    else if (value->kind == NODE_MEMBER)
        ADD(*found, &value->field->uses);
    else if (called != NULL)
        ADD(*found, &called->result_uses);
    if (value->kind == NODE_CHOICE)
        collect_origins(value->operands.items[1], found);
    if (value->operands.count > 0 && (value->kind == NODE_CHOICE || value->kind == NODE_CAST ||
                                      value->kind == NODE_ASSIGN || value->kind == NODE_SEQUENCE))
        collect_origins(LAST(value->operands), found);
}

static usages origins_of(const node *value)
{
    usages found = {0};
    collect_origins(value, &found);
    return found;
}

static void mark(tracer *t, usage *uses, bool is_indexed, bool is_dereferenced)
{
    if (is_indexed <= uses->is_indexed && is_dereferenced <= uses->is_dereferenced)
        return;
    uses->is_indexed |= is_indexed;
    uses->is_dereferenced |= is_dereferenced;
    ADD(t->changed, uses);
}

static void use(tracer *t, const node *pointer, bool is_indexed)
{
    if (pointer->type->kind != CODE_POINTER)
        return;
    const usages origins = origins_of(pointer);
    EACH (origin, origins)
        mark(t, origin, is_indexed, !is_indexed);
}

static void flow(usage *target, const node *value)
{
    const node *bare = without_casts(value);
    if (bare->kind == NODE_ADDRESS)
        bare = bare->operands.items[0];
    if (bare->kind == NODE_FUNCTION)
        add_once(&heap, &target->functions, bare->name);
    if (value->type->kind != CODE_POINTER)
        return;
    const usages origins = origins_of(value);
    EACH (origin, origins) {
        ADD(target->origins, origin);
        if (value->type->inner->kind == CODE_POINTER)
            ADD(rows_of(target)->origins, rows_of(origin));
    }
}

static usage *usage_of(const node *target)
{
    const usages found = origins_of(target);
    return found.count > 0 ? found.items[0] : NULL;
}

bool is_step(const node *at)
{
    if (at->kind != NODE_ASSIGN)
        return at->kind == NODE_UPDATE;
    const node *value = without_casts(LAST(at->operands));
    const usage *target = usage_of(at->operands.items[0]);
    return value->kind == NODE_OPERATION && target != NULL &&
           (usage_of(value->operands.items[0]) == target ||
            usage_of(LAST(value->operands)) == target);
}

static void note_writer(const tracer *t, code_functions *writers)
{
    if (writers->count == 0 || LAST(*writers) != t->function)
        ADD(*writers, t->function);
}

static void note_written(const tracer *t, const node *target)
{
    if (target->kind == NODE_MEMBER)
        note_writer(t, &target->field->writers);
}

static void note_overwritten(const tracer *t, const code_type *type)
{
    code_record *record = type != NULL && !type->is_const ? type->record : NULL;
    if (record == NULL || (record->writers.count > 0 && LAST(record->writers) == t->function))
        return;
    ADD(record->writers, t->function);
    EACH (field, record->fields)
        note_overwritten(t, field->type);
}

static void add_with_callers(const void *set, code_functions functions)
{
    EACH (function, functions)
        if (is_first(set, TEXT("%p", (void *)function)))
            add_with_callers(set, function->callers);
}

bool may_change(const code_function *function, const code_field *field)
{
    if (is_first(&field->writers, "with their callers")) {
        add_with_callers(&field->writers, field->writers);
        add_with_callers(&field->writers, field->owner->writers);
    }
    return dictionary_find(&heap, &field->writers, TEXT("%p", (const void *)function)) != NULL;
}

static void trace_assignment(tracer *t, const node *at)
{
    const node *target = at->operands.items[0], *value = without_casts(LAST(at->operands));
    usage *uses = usage_of(target);
    if (uses == NULL) {
        use(t, value, true);
        return;
    }
    ADD(uses->assignments, {t->function, at});
    uses->is_stepped |= is_step(at);
    flow(uses, LAST(at->operands));
}

static void trace_call(tracer *t, const node *call)
{
    code_function *called = definition_of(call->function);
    if (called != NULL && (called->callers.count == 0 || LAST(called->callers) != t->function))
        ADD(called->callers, t->function);
    const size_t first = called != NULL && called->self != NULL && !call->is_constructor;
    for (size_t i = 0; i < call->operands.count; i++) {
        const node *argument = call->operands.items[i];
        const usages texts =
            matches(call->name, "str(n?(case)?cmp|len|r?chr|str|dup|cpy|cat)|f?puts|ato[ilf]")
                ? origins_of(argument)
                : (usages){0};
        EACH (text, texts)
            text->is_text = true;
        if (called == NULL && !ends_with(call->name, "free"))
            note_overwritten(t, without_casts(argument)->type->inner);
        if (i < first)
            flow(&called->self->uses, argument);
        else if (called != NULL && i - first < called->parameters.count)
            flow(&called->parameters.items[i - first]->uses, argument);
        else if (!ends_with(call->name, "free"))
            use(t, argument, true);
    }
}

static void note_array_of(const code_type *element)
{
    if (element_type(element)->record != NULL)
        element_type(element)->record->is_in_arrays = true;
}

static void trace_arithmetic(tracer *t, const node *at)
{
    const node *last = LAST(at->operands);
    if ((at->op != OP_ADD && at->op != OP_SUBTRACT) ||
        (last->kind == NODE_CONSTANT && last->number == 0))
        return;
    EACH (operand, at->operands) {
        use(t, operand, true);
        if (operand->type->inner != NULL)
            note_array_of(operand->type->inner);
    }
}

/* `while (p->index != -1)` */
static void note_sentinel(const node *condition)
{
    condition = without_casts(condition);
    if (condition->kind != NODE_OPERATION || condition->op != OP_NOT_EQUAL)
        return;
    const node *left = without_casts(condition->operands.items[0]),
               *right = LAST(condition->operands);
    const node *number =
        right->kind == NODE_OPERATION && right->op == OP_NEGATE ? right->operands.items[0] : right;
    if (left->kind == NODE_MEMBER && left->type->kind == CODE_INTEGER &&
        number->kind == NODE_CONSTANT)
        left->field->owner->sentinel = TEXT("it.%s == %s%jd", left->field->name,
                                            number != right ? "-" : "", (intmax_t)number->number);
}

/* C code may cast between structs that start with the same fields. */
static void note_common_prefix(const code_type *to, const code_type *from)
{
    const code_record *a = to != NULL ? to->record : NULL, *b = from != NULL ? from->record : NULL;
    if (a == NULL || b == NULL || a == b || !is_first(a, TEXT("is cast from %p", (const void *)b)))
        return;
    for (size_t i = 0; i < a->fields.count && i < b->fields.count; i++) {
        code_field *x = a->fields.items[i], *y = b->fields.items[i];
        if (x == y || x->type->kind != y->type->kind)
            return;
        ADD(x->twins, y);
        ADD(y->twins, x);
    }
}

static void trace(tracer *t, const node *at)
{
    EACH (operand, at->operands)
        trace(t, operand);
    if (at->type->kind == CODE_ARRAY)
        note_array_of(at->type);
    if (at->kind == NODE_OPERATION || at->kind == NODE_UPDATE)
        trace_arithmetic(t, at);
    if (at->kind == NODE_ASSIGN || at->kind == NODE_UPDATE || at->kind == NODE_FORGET ||
        at->kind == NODE_ADDRESS)
        note_written(t, at->operands.items[0]);
    if (at->kind == NODE_ASSIGN && at->operands.items[0]->kind != NODE_VARIABLE)
        note_overwritten(t, at->type);
    if (at->kind == NODE_ASSIGN || at->kind == NODE_UPDATE)
        trace_assignment(t, at);
    else if (at->kind == NODE_CAST)
        note_common_prefix(at->type->inner, without_casts(at)->type->inner);
    else if (at->kind == NODE_LOOP)
        note_sentinel(at->operands.items[0]);
    else if (at->kind == NODE_CALL)
        trace_call(t, at);
    else if (at->kind == NODE_DEREFERENCE)
        use(t, at->operands.items[0], false);
    else if (at->kind == NODE_RETURN && at->operands.count > 0)
        flow(&t->function->result_uses, at->operands.items[0]);
    else if (at->kind == NODE_FUNCTION && definition_of(at->function) != NULL)
        definition_of(at->function)->is_taken_by_address = true;
}

void trace_uses(code_functions functions)
{
    tracer t = {0};
    EACH (function, functions) {
        t.function = function;
        trace(&t, function->body);
    }
    EACH (uses, t.changed)
        EACH (origin, uses->origins)
            mark(&t, origin, uses->is_indexed, uses->is_dereferenced);
}
