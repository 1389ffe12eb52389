/* The parser's actions. Whatever can nest is measured here, before anything recurses over it. */
#include "base/bounds.h"
#include "syntax/syntax.h"

#include <string.h>
#include <sys/param.h>

static void give_up(syntax *s, span place, const char *what, int limit)
{
    if (!s->gave_up)
        report(s->log, place, "%s; the limit is %d", what, limit);
    s->gave_up = true;
}

static void add_operand(syntax *s, ast_expression *parent, ast_expression *operand)
{
    if (operand == NULL)
        return;
    const bool is_index = parent->kind == AST_SUBSCRIPT && parent->operands.count == 1;
    APPEND(s->memory, parent->operands, operand);
    parent->depth = MAX(parent->depth, operand->depth + 1);
    parent->subscript_depth = MAX(parent->subscript_depth, operand->subscript_depth + is_index);
    parent->parts += operand->parts + 1;
    if (parent->parts >= MAX_EXPRESSION_PARTS)
        give_up(s, parent->place, "this expression has too many parts", MAX_EXPRESSION_PARTS);
    if (parent->depth > MAX_EXPRESSION_DEPTH)
        give_up(s, parent->place, "this expression nests too deeply", MAX_EXPRESSION_DEPTH);
    if (parent->subscript_depth > MAX_SUBSCRIPT_DEPTH)
        give_up(s, parent->place, "these subscripts nest too deeply", MAX_SUBSCRIPT_DEPTH);
}

ast_expression *new_expression(syntax *s, ast_expression_kind kind, span place, ast_expression *a,
                               ast_expression *b, ast_expression *c)
{
    ast_expression *result = NEW(s->memory, ast_expression, .kind = kind, .place = place);
    add_operand(s, result, a);
    add_operand(s, result, b);
    add_operand(s, result, c);
    return result;
}

ast_expression *new_operation(syntax *s, operation op, span place, ast_expression *left,
                              ast_expression *right)
{
    ast_expression *result =
        new_expression(s, right != NULL ? AST_BINARY : AST_UNARY, place, left, right, NULL);
    result->op = op;
    return result;
}

ast_expression *new_named(syntax *s, ast_expression_kind kind, span place, ast_name name,
                          ast_expression *operand)
{
    ast_expression *result = new_expression(s, kind, place, operand, NULL, NULL);
    result->name = name;
    return result;
}

ast_expression *new_call(syntax *s, span place, ast_name name, ast_expressions arguments)
{
    ast_expression *call = new_named(s, AST_CALL, place, name, NULL);
    for (size_t i = 0; i < arguments.count; i++)
        add_operand(s, call, arguments.items[i]);
    return call;
}

ast_expression *new_type_expression(syntax *s, ast_type *type)
{
    ast_expression *result = new_call(s, type->place, type->name, type->arguments);
    result->kind = AST_TYPE;
    result->type = type;
    return result;
}

ast_type *add_word(syntax *s, ast_type *type, const char *word, span place)
{
    type->place = place;
    APPEND(s->memory, type->words, word);
    if (type->words.count > MAX_TYPE_WORDS)
        give_up(s, place, "this type has too many words", MAX_TYPE_WORDS);
    return type;
}

ast_name qualify_name(syntax *s, ast_name scope, ast_name name)
{
    const ast_name whole = {format(s->memory, "%s::%s", scope.text, name.text),
                            span_between(scope.place, name.place)};
    if (strlen(whole.text) > MAX_NAME_LENGTH)
        give_up(s, whole.place, "this name has too many characters", MAX_NAME_LENGTH);
    return whole;
}

/* Whether `a < b op c` means `(a < b) op c`. */
static bool binds_no_tighter_than_less(const ast_expression *e)
{
    return !e->in_parentheses &&
           (e->kind == AST_CONDITIONAL || (e->kind == AST_BINARY && e->op >= OP_BIT_AND));
}

/* The tree of `name < rest`, given that of `rest` alone. */
static ast_expression *compare_first(syntax *s, ast_name name, ast_expression *rest)
{
    const span place = span_between(name.place, rest->place);
    if (!binds_no_tighter_than_less(rest))
        return new_operation(s, OP_LESS, place, new_named(s, AST_NAME, name.place, name, NULL),
                             rest);
    ast_expression *const *operands = rest->operands.items;
    ast_expression *first = compare_first(s, name, operands[0]);
    return rest->kind == AST_BINARY
               ? new_operation(s, rest->op, place, first, operands[1])
               : new_expression(s, AST_CONDITIONAL, place, first, operands[1], operands[2]);
}

ast_extent add_index(syntax *s, ast_name index, ast_extent range, span place)
{
    range.place = place;
    if (!s->gave_up && (range.kind == AST_EXTENT_COUNT || range.first != NULL)) {
        ast_extent *other = arena_copy(s->memory, &range, sizeof range);
        ast_expression **leading = range.first != NULL ? &other->first : &other->value;
        *leading = compare_first(s, index, *leading);
        range.as_comparison = other;
    }
    range.index = index;
    return range;
}

ast_field *new_declarator(syntax *s, ast_name name, span place)
{
    ast_field *declarator = NEW(s->memory, ast_field, .place = place, .name = name);
    APPEND(s->memory, declarator->layers, {.suffix_end = span_after(place)});
    return declarator;
}

static ast_layer *extend(syntax *s, ast_field *declarator, span place)
{
    declarator->place.begin = MIN(declarator->place.begin, place.begin);
    declarator->place.end = MAX(declarator->place.end, place.end);
    if (++declarator->parts > MAX_DECLARATOR_PARTS)
        give_up(s, declarator->place, "this has too many stars, extents and parentheses",
                MAX_DECLARATOR_PARTS);
    return &LAST(declarator->layers);
}

ast_field *add_star(syntax *s, ast_field *declarator, unsigned qualifiers, span place)
{
    ast_layer *layer = extend(s, declarator, place);
    APPEND(s->memory, layer->stars, qualifiers);
    return declarator;
}

static void refuse_suffix(syntax *s, span place)
{
    report(s->log, place, "C has no arrays of functions, and no function returns one or an array");
    advise(s->log, "write an array of function pointers as 'void (*name[4])(int)'");
}

ast_field *add_extent(syntax *s, ast_field *declarator, ast_extent extent)
{
    ast_layer *layer = extend(s, declarator, extent.place);
    if (layer->is_function)
        refuse_suffix(s, extent.place);
    APPEND(s->memory, layer->extents, extent);
    layer->suffix_end = span_after(extent.place);
    return declarator;
}

ast_field *add_parameters(syntax *s, ast_field *declarator, ast_fields parameters, span place)
{
    ast_layer *layer = extend(s, declarator, place);
    if (layer->is_function || layer->extents.count > 0)
        refuse_suffix(s, place);
    layer->is_function = true;
    layer->parameters = parameters;
    return declarator;
}

ast_field *add_parentheses(syntax *s, ast_field *declarator, span place)
{
    extend(s, declarator, place);
    APPEND(s->memory, declarator->layers, {.suffix_end = span_after(place)});
    return declarator;
}

ast_fields add_members(syntax *s, ast_fields members, ast_type *type, ast_fields declarators,
                       span place)
{
    for (size_t i = 0; i < declarators.count; i++) {
        ast_field *member = declarators.items[i];
        member->type = type;
        want_comment(s, &member->comment,
                     span_between(i == 0 ? place : member->place, member->place));
        APPEND(s->memory, members, member);
    }
    return members;
}

void add_item(syntax *s, ast_item *item, span place)
{
    want_comment(s, &item->comment, place);
    APPEND(s->memory, s->items, item);
}

void add_externs(syntax *s, ast_item_kind kind, ast_type *type, ast_fields names, span place)
{
    if (type != NULL && type->name.text != NULL && equal(type->name.text, "scalar"))
        kind = AST_EXTERN_SCALAR;
    for (size_t i = 0; i < names.count; i++) {
        ast_field *declared = names.items[i];
        if (kind == AST_EXTERN_SCALAR && declared->parts > 0)
            report(s->log, declared->place, "'extern scalar' takes only a type's name");
        declared->type = type;
        add_item(
            s,
            NEW(s->memory, ast_item, kind, declared->name, .declared = declared, .is_extern = true),
            i == 0 ? place : declared->place);
    }
}

void add_raw_scalars(syntax *s, ast_type *type, ast_fields names, ast_name attribute, span place)
{
    add_externs(s, AST_GLOBAL, type, names, place);
    if (LAST(s->items)->kind != AST_EXTERN_SCALAR || !equal(attribute.text, "raw"))
        report(s->log, attribute.place,
               "outside a struct, only 'extern scalar' takes an attribute, @raw");
    for (size_t i = s->items.count - names.count; i < s->items.count; i++)
        s->items.items[i]->is_raw = true;
}

bool is_string_extent(const ast_extent *extent)
{
    return extent->kind == AST_EXTENT_COUNT && extent->value->kind == AST_NAME &&
           !extent->value->in_parentheses && equal(extent->value->name.text, "string");
}
