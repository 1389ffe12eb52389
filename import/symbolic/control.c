/* Branches, loops, jumps and calls. */
#include "symbolic/run.h"

static const state unreached;

/* While probing, both ways are taken, since a later round of the loop may go the other. */
static const term *evaluate_condition(machine *m, const node *at)
{
    const term *condition = truth_of(evaluate(m, at));
    return m->is_probing ? truth_of(unknown("a branch")) : decide(&m->now, condition);
}

static const term *evaluate_if_reached(machine *m, const node *at)
{
    const bool holds_labels =
        at->kind == NODE_SEQUENCE || at->kind == NODE_CASE || at->kind == NODE_LABEL;
    return m->now.is_reached || holds_labels ? evaluate(m, at) : constant(0);
}

static const term *execute_choice(machine *m, const node *at)
{
    const term *condition = evaluate_condition(m, at->operands.items[0]);
    const state before = m->now;
    m->now = assume(before, condition);
    const term *if_true = evaluate_if_reached(m, at->operands.items[1]);
    const state after_true = m->now;
    m->now = assume(before, negation(condition));
    const term *if_false = evaluate_if_reached(m, at->operands.items[2]);
    m->now = merge(after_true, m->now);
    return at->type->kind >= CODE_INTEGER ? choice(condition, if_true, if_false)
                                          : unknown("a choice");
}

static void add_assigned_variables(const machine *m, const node *at, terms *places)
{
    EACH (operand, at->operands)
        add_assigned_variables(m, operand, places);
    if ((at->kind == NODE_ASSIGN || at->kind == NODE_UPDATE) &&
        at->operands.items[0]->kind == NODE_VARIABLE)
        ADD(*places, variable_place(m, at->operands.items[0]->variable));
}

/* Leaves the state at the round's end, merged with those that broke out of it. */
static void execute_round(machine *m, const node *loop)
{
    frame *f = m->top;
    const state outer_broken = f->broken, outer_continued = f->continued;
    f->broken = f->continued = unreached;
    const term *condition = evaluate_condition(m, loop->operands.items[0]);
    m->now = assume(m->now, condition);
    evaluate_if_reached(m, loop->operands.items[1]);
    m->now = merge(f->continued, m->now);
    evaluate_if_reached(m, loop->operands.items[2]);
    m->now = merge(f->broken, m->now);
    f->broken = outer_broken;
    f->continued = outer_continued;
}

/* The places that a round of the loop may change. */
static terms probe(const machine *m, const node *loop, size_t *steps)
{
    frame copy = *m->top;
    copy.jumps.count = 0;
    machine trial = *m;
    trial.top = &copy;
    trial.is_probing = true;
    execute_round(&trial, loop);
    *steps = trial.steps;
    return trial.now.is_reached ? changed_places(&m->now, &trial.now) : (terms){0};
}

static void execute_loop(machine *m, const node *loop)
{
    const term *is_entered = truth_of(unknown("a loop"));
    const state before = m->now;
    terms variables = {0};
    add_assigned_variables(m, loop, &variables);
    EACH (place, variables)
        note_escape(m, loop, read_place(&m->now, place));
    forget_places(m, variables);
    if (!m->is_probing)
        forget_places(m, probe(m, loop, &m->steps));
    m->now = assume(m->now, is_entered);
    execute_round(m, loop);
    m->now = merge(m->now, assume(before, negation(is_entered)));
    m->now.tests = before.tests;
    evaluate(m, loop->operands.items[0]);
}

static void execute_switch(machine *m, const node *at)
{
    frame *f = m->top;
    const frame outer = *f;
    f->switch_value = evaluate(m, at->operands.items[0]);
    f->switch_start = m->now;
    f->has_default = false;
    m->now = f->broken = unreached;
    evaluate_if_reached(m, at->operands.items[1]);
    m->now = merge(f->broken, m->now);
    if (!f->has_default)
        m->now = merge(m->now, f->switch_start);
    f->broken = outer.broken;
    f->switch_value = outer.switch_value;
    f->switch_start = outer.switch_start;
    f->has_default = outer.has_default;
}

static void execute_case(machine *m, const node *at)
{
    frame *f = m->top;
    state entering = f->switch_start;
    f->has_default |= at->operands.count == 0;
    if (at->operands.count > 0 && f->switch_value != NULL && !m->is_probing)
        entering =
            assume(entering, apply(OP_EQUAL, f->switch_value, evaluate(m, at->operands.items[0])));
    m->now = merge(m->now, entering);
}

/* Each merge costs as much as the function has changed, so their number is limited. */
static state merge_jump(machine *m, const node *at, state from, state into)
{
    if (!from.is_reached || ++m->top->n_jumps <= MAX_JUMPS)
        return merge(from, into);
    if (!m->is_probing)
        m->log->irregular = at;
    return into.is_reached ? into : from;
}

static void execute_label(machine *m, const node *at)
{
    for (size_t i = 0; i < m->top->jumps.count; i++) {
        pending_jump *jump = &m->top->jumps.items[i];
        if (equal(jump->label, at->name)) {
            m->now = merge_jump(m, jump->at, jump->from, m->now);
            jump->from = unreached;
        }
    }
}

/* The constant that a function's last statement returns, or NULL. After a label it may be an error.
 */
static const node *final_status(const node *at)
{
    while (at->operands.count > 0 &&
           (at->kind == NODE_SEQUENCE || at->kind == NODE_RETURN || at->kind == NODE_CAST)) {
        EACH (operand, at->operands)
            if (operand->kind == NODE_SEQUENCE && operand->operands.count > 0 &&
                operand->operands.items[0]->kind == NODE_LABEL)
                return NULL;
        at = LAST(at->operands);
    }
    return at->kind == NODE_CONSTANT ? at : NULL;
}

/* A function that reports a failure may leave its work half done. */
static bool is_failure(const frame *f, const term *result)
{
    const code_function *function = f->function;
    result = folded(result);
    if (!is_constant(result))
        return false;
    if (function->result->kind == CODE_POINTER || function->result->is_bool)
        return result->number == 0;
    const node *usual = f->final_status;
    return result->number < 0 || (usual != NULL && result->number != usual->number);
}

static void execute_return(machine *m, const node *at)
{
    frame *f = m->top;
    const code_type *type = f->function->result;
    if (at->operands.count > 0 && type->kind == CODE_RECORD)
        assign(m, at, at, f->result, type, at->operands.items[0]);
    else if (at->operands.count > 0)
        write_place(&m->now, f->result, evaluate(m, at->operands.items[0]));
    if (f->caller == NULL && !m->is_probing && is_failure(f, read_place(&m->now, f->result)))
        ADD(m->log->failures, m->now);
    else
        f->returned = merge_jump(m, at, f->returned, m->now);
}

const term *execute(machine *m, const node *at)
{
    frame *f = m->top;
    const term *value = constant(0);
    switch (at->kind) {
    case NODE_SEQUENCE:
        EACH (operand, at->operands) {
            if (f->caller == NULL)
                m->statement_start = m->now;
            value = evaluate_if_reached(m, operand);
        }
        return value;
    case NODE_CHOICE:
        return execute_choice(m, at);
    case NODE_LOOP:
        execute_loop(m, at);
        return value;
    case NODE_SWITCH:
        execute_switch(m, at);
        return value;
    case NODE_CASE:
        execute_case(m, at);
        return value;
    case NODE_LABEL:
        execute_label(m, at);
        return value;
    case NODE_GOTO:
        ADD(f->jumps, {at->name, m->now, at});
        break;
    case NODE_BREAK:
        f->broken = merge(f->broken, m->now);
        break;
    case NODE_CONTINUE:
        f->continued = merge(f->continued, m->now);
        break;
    case NODE_RETURN:
        execute_return(m, at);
        break;
    default:
        break;
    }
    m->now = unreached;
    return value;
}

static void execute_body(machine *m, frame *f)
{
    const test *tests = m->now.tests;
    m->top = f;
    evaluate(m, f->function->body);
    m->now = merge(f->returned, m->now);
    m->top = f->caller;
    EACH (jump, f->jumps)
        if (jump.from.is_reached && !m->is_probing)
            m->log->irregular = jump.at;
    if (f->caller != NULL)
        m->now.tests = tests;
}

static const frame *running(const machine *m, const code_function *function)
{
    const frame *f = m->top;
    while (f != NULL && f->function != function)
        f = f->caller;
    return f;
}

/* A recursive call that hands on the same numbers allocates as its caller does. */
static bool repeats_numbers(const machine *m, const node *call, terms arguments)
{
    const code_function *function = m->top->function;
    if (definition_of(call->function) != function)
        return false;
    const size_t first = function->self != NULL && !call->is_constructor;
    EACH (parameter, function->parameters)
        if (parameter->type->kind == CODE_INTEGER && parameter->sizes_allocation &&
            (first + parameter_at >= arguments.count ||
             arguments.items[first + parameter_at] !=
                 read_place(&m->now, variable_place(m, parameter))))
            return false;
    return true;
}

static const term *skip_call(machine *m, const node *call, const term *object)
{
    terms arguments = {0};
    EACH (operand, call->operands)
        ADD(arguments, evaluate(m, operand));
    const code_function *called = definition_of(call->function);
    for (size_t i = 0; called != NULL && i < called->deferred.count; i++)
        if (!m->is_probing && !repeats_numbers(m, call, arguments))
            ADD(m->log->escapes,
                {member_of(unknown("an object"), called->deferred.items[i]), call});
    const term *result = call_library(m, call, arguments);
    if (result->kind == TERM_UNKNOWN && (call->function == NULL || !call->function->is_standard))
        forget_places(m, m->log->globals);
    if (object != NULL)
        forget(m, call, call->type, object);
    return result;
}

static void pass_arguments(machine *m, const node *call, const frame *f, const term *object)
{
    const code_function *called = f->function;
    const size_t first = called->self != NULL && !call->is_constructor;
    if (called->self != NULL)
        write_place(&m->now, TERM(TERM_VARIABLE, f->serial, .variable = called->self),
                    first == 0 ? pointer_at(object) : evaluate(m, call->operands.items[0]));
    for (size_t i = first; i < call->operands.count; i++) {
        const node *given = call->operands.items[i];
        if (i - first >= called->parameters.count) {
            evaluate(m, given);
            continue;
        }
        const code_variable *parameter = called->parameters.items[i - first];
        const node target = {NODE_VARIABLE, .type = parameter->type};
        m->is_passing = given->kind == NODE_VARIABLE;
        assign(m, call, &target, TERM(TERM_VARIABLE, f->serial, .variable = parameter),
               parameter->type, given);
        m->is_passing = false;
    }
}

const term *evaluate_call(machine *m, const node *call, const term *object)
{
    code_function *called = definition_of(call->function);
    if (m->top->caller == NULL)
        m->steps = 0;
    if (called == NULL || running(m, called) != NULL || m->top->depth == MAX_CALL_DEPTH ||
        m->steps > MAX_CALL_STEPS ||
        (called->self != NULL && !call->is_constructor && call->operands.count == 0))
        return skip_call(m, call, object);

    const bool is_built_in_place = object != NULL && call->is_constructor;
    frame f = {m->top, called, new_serial(), m->top->depth + 1,
               .result = is_built_in_place ? object : new_temporary(call->type)};
    pass_arguments(m, call, &f, f.result);
    execute_body(m, &f);
    if (object != NULL && !is_built_in_place && call->type->record != NULL)
        copy_record(m, call->type->record, object, f.result);
    return read_place(&m->now, f.result);
}

run *run_function(code_function *function)
{
    const term *result = new_temporary(function->result);
    frame f = {NULL, function, new_serial(), .result = result,
               .final_status = final_status(function->body)};
    run *log = MAKE(run, function, TEXT("%jd", (intmax_t)f.serial), .first_serial = f.serial);
    machine m = {log, .now = {.is_reached = true}, .top = &f};
    m.statement_start = m.now;
    EACH (parameter, function->parameters)
        if (parameter->type->kind != CODE_RECORD)
            write_place(&m.now, variable_place(&m, parameter),
                        TERM(TERM_LOAD, .a = variable_place(&m, parameter)));
    if (function->self != NULL)
        write_place(&m.now, variable_place(&m, function->self),
                    function->is_constructor
                        ? new_block(&m, constant(function->self->type->inner->size), NULL)
                        : TERM(TERM_LOAD, .a = variable_place(&m, function->self)));
    execute_body(&m, &f);
    log->end = m.now;
    return log;
}
