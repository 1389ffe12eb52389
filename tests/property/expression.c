#include "expression.h"

#include "prelude.h"

#include <inttypes.h>

int order = 2;

static const struct {
    const char *symbol;
    int looseness;
} operators[] = {
    [MULTIPLY] = {"*", 1}, [DIVIDE] = {"/", 1},      [REMAINDER] = {"%", 1},    [ADD] = {"+", 2},
    [SUBTRACT] = {"-", 2}, [SHIFT_LEFT] = {"<<", 3}, [SHIFT_RIGHT] = {">>", 3}, [LESS] = {"<", 4},
    [EQUAL] = {"==", 5},   [BIT_AND] = {"&", 6},     [AND] = {"&&", 7},         [OR] = {"||", 8},
};

const expression *new_expression(expression model)
{
    expression *const made = lasting(sizeof *made);
    *made = model;
    if (made->text == NULL)
        made->text = "";
    return made;
}

const expression *constant(int64_t value)
{
    return new_expression((expression){CONSTANT, value, .text = format("%" PRId64, value)});
}

const expression *unary(operation kind, const expression *operand)
{
    return new_expression((expression){kind, .operands = {operand}, .text = operand->text,
                                       .looseness = operand->looseness});
}

const expression *spelled(const expression *value, const char *text)
{
    expression model = *value;
    model.text = text;
    model.looseness = 0;
    return new_expression(model);
}

static const char *operand_text(const expression *operand, int loosest)
{
    return operand->looseness > loosest ? format("(%s)", operand->text) : operand->text;
}

const expression *binary(const expression *left, operation kind, const expression *right)
{
    const int looseness = operators[kind].looseness;
    const char *const text = format("%s %s %s", operand_text(left, looseness),
                                    operators[kind].symbol, operand_text(right, looseness - 1));
    const expression *const made = new_expression(
        (expression){kind, .operands = {left, right}, .text = text, .looseness = looseness});
    /* At the start of an extent, `name <` would bind an index. */
    return kind == LESS ? spelled(made, format("(%s)", text)) : made;
}

const expression *conditional(const expression *test, const expression *yes, const expression *no)
{
    const char *const text = format("(%s ? %s : %s)", test->text, yes->text, no->text);
    return new_expression((expression){CONDITIONAL, .operands = {test, yes, no}, .text = text});
}

int64_t give_up(reader *from, outcome why)
{
    if (from->outcome == FINE)
        from->outcome = why;
    return 0;
}

static int64_t load(const expression *tree, int64_t address, reader *from)
{
    const size_t size = tree->operation == LOAD_POINTER ? sizeof(void *) : (size_t)tree->value;
    if (from->outcome != FINE)
        return 0;
    const uint64_t bits =
        from->load(from, (uintptr_t)address, size, tree->operation == LOAD_POINTER);
    if (tree->operation == LOAD_SIGNED) {
        const size_t unused_bits = 64 - 8 * size;
        return (int64_t)(bits << unused_bits) >> unused_bits;
    }
    return tree->operation == LOAD && bits > INT64_MAX ? give_up(from, UNSPECIFIED) : (int64_t)bits;
}

static int64_t difference(int64_t end, int64_t begin, size_t stride, reader *from)
{
    if ((end == 0) != (begin == 0))
        return give_up(from, IMPOSSIBLE);
    const int64_t bytes = (int64_t)((uint64_t)end - (uint64_t)begin);
    return bytes % (int64_t)stride != 0 ? give_up(from, IMPOSSIBLE) : bytes / (int64_t)stride;
}

static int64_t calculate(const expression *tree, int64_t left, int64_t right, reader *from)
{
    int64_t result = 0;
    switch (tree->operation) {
    case DIFFERENCE:
        return difference(left, right, *tree->offset, from);
    case MULTIPLY:
        return __builtin_mul_overflow(left, right, &result) ? give_up(from, IMPOSSIBLE) : result;
    case ADD:
        return __builtin_add_overflow(left, right, &result) ? give_up(from, IMPOSSIBLE) : result;
    case SUBTRACT:
        return __builtin_sub_overflow(left, right, &result) ? give_up(from, IMPOSSIBLE) : result;
    case DIVIDE:
        return right == 0 ? give_up(from, IMPOSSIBLE) : left / right;
    case REMAINDER:
        return right == 0 ? give_up(from, IMPOSSIBLE) : left % right;
    case SHIFT_LEFT:
        return left < 0 || left > INT32_MAX ? give_up(from, UNSPECIFIED) : left << right;
    case SHIFT_RIGHT:
        return left < 0 ? give_up(from, UNSPECIFIED) : left >> right;
    case LESS:
        return left < right;
    case EQUAL:
        return left == right;
    default:
        return left & right;
    }
}

int64_t evaluate(const expression *tree, const scope *names, reader *from)
{
    const expression *const *const operands = tree->operands;
    const int64_t first = operands[0] != NULL ? evaluate(operands[0], names, from) : 0;
    switch (tree->operation) {
    case CONSTANT:
        return tree->value;
    case GLOBAL:
        return order;
    case PARAMETER:
        return names->arguments[tree->value];
    case INDEX:
        return names->index;
    case SELF:
        return (int64_t)names->self;
    case IT:
        return (int64_t)names->it;
    case MEMBER:
        return (int64_t)((uint64_t)first + *tree->offset);
    case LOAD:
    case LOAD_SIGNED:
    case LOAD_POINTER:
        return load(tree, first, from);
    case NOT_NULL:
        return first == 0 ? give_up(from, IMPOSSIBLE) : first;
    case NOT_NEGATIVE:
        return first < 0 ? give_up(from, IMPOSSIBLE) : first;
    case CONDITIONAL:
        return evaluate(operands[first != 0 ? 1 : 2], names, from);
    case AND:
        return first != 0 && evaluate(operands[1], names, from) != 0;
    case OR:
        return first != 0 || evaluate(operands[1], names, from) != 0;
    default:
        return calculate(tree, first, evaluate(operands[1], names, from), from);
    }
}
