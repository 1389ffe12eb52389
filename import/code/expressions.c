/* Translates expressions. Whatever is not understood becomes a NODE_UNKNOWN over its operands. */
#include "code/translate.h"
#include "model/spelling.h"

static bool evaluate_integer(CXCursor at, int64_t *number)
{
    CXEvalResult result = clang_Cursor_Evaluate(at);
    const bool is_integer = result != NULL && clang_EvalResult_getKind(result) == CXEval_Int;
    if (is_integer)
        *number = clang_EvalResult_getAsLongLong(result);
    if (result != NULL)
        clang_EvalResult_dispose(result);
    return is_integer;
}

/* NULL unless clang knows the value. One that is all of a macro keeps that macro's name. */
static const node *translate_constant(translator *t, CXCursor at)
{
    int64_t number = 0;
    if (type_at(at)->kind != CODE_INTEGER || !evaluate_integer(at, &number))
        return NULL;
    node *result = node_at(t, NODE_CONSTANT, at, type_at(at));
    result->number = number;
    const char *name = word_text(word_from(t->file, begin_of(at)), 0);
    const CXCursor *macro = find_macro(t->file, name);
    if (macro != NULL && !clang_Cursor_isMacroFunctionLike(*macro) &&
        word_from(t->file, end_of(*macro)).index - word_from(t->file, begin_of(*macro)).index == 2)
        result->name = name;
    return result;
}

static const node *through_reference(translator *t, CXCursor at, const node *value)
{
    return value->type->is_reference ? dereference(t, at, value) : value;
}

static const node *translate_name(translator *t, CXCursor at)
{
    const CXCursor named = clang_getCursorReferenced(at);
    if (named.kind == CXCursor_FunctionDecl || named.kind == CXCursor_CXXMethod) {
        node *result = node_at(t, NODE_FUNCTION, at, &other_type);
        result->function = function_of(t, named);
        result->name = name_of(named);
        return result;
    }
    const bool is_variable = named.kind == CXCursor_VarDecl || named.kind == CXCursor_ParmDecl ||
                             named.kind == CXCursor_NonTypeTemplateParameter;
    const node *constant = !is_variable || clang_Cursor_hasVarDeclGlobalStorage(named) == 1
                               ? translate_constant(t, at)
                               : NULL;
    if (constant != NULL || !is_variable)
        return constant != NULL ? constant : node_at(t, NODE_UNKNOWN, at, type_at(at));
    return through_reference(t, at, variable_node(t, at, variable_of(t, named)));
}

const node *translate_object(translator *t, CXCursor member)
{
    const cursors parts = expressions_in(member);
    if (parts.count == 0)
        return own_object(t, member);
    const node *object = translate(t, parts.items[0]);
    return object->type->inner != NULL && !object->type->is_owned_array
               ? dereference(t, member, object)
               : object;
}

static const node *translate_member(translator *t, CXCursor at)
{
    const CXCursor named = clang_getCursorReferenced(at);
    if (named.kind == CXCursor_VarDecl || named.kind == CXCursor_EnumConstantDecl)
        return translate_name(t, at);
    const node *object = translate_object(t, at);
    code_field *member = named.kind == CXCursor_FieldDecl ? code_field_of(named) : NULL;
    if (member != NULL && member->name[0] == '\0')
        return object;
    /* In a template, clang does not look up the members of a type that depends on a parameter. */
    if (member == NULL && object->type->record != NULL)
        member = dictionary_find(&heap, object->type->record,
                                 word_text(word_from(t->file, end_of(at)), -1));
    if (member == NULL)
        return node_over(t, NODE_UNKNOWN, at, type_at(at), object, NULL);
    note_named_field(t, at);
    node *result = member_node(t, at, object, member);
    if (!member->type->is_reference && type_at(at) != &other_type)
        result->type = type_at(at);
    return through_reference(t, at, result);
}

static node *operation_node(translator *t, node_kind kind, CXCursor at, operation op, const node *a,
                            const node *b)
{
    const code_type *own_type = type_at(at);
    if (own_type == &other_type || at.kind == CXCursor_ArraySubscriptExpr)
        own_type = a->type->inner != NULL ? pointer_to(a->type->inner) : a->type;
    node *result = node_over(t, kind, at, own_type, a, b);
    result->op = op;
    return result;
}

static bool find_operation(const char *text, size_t length, operation from, operation *found)
{
    for (*found = from; *found <= OP_PLUS; (*found)++)
        if (strlen(spell_operator(*found)) == length &&
            !strncmp(spell_operator(*found), text, length))
            return true;
    return false;
}

static const node *translate_binary(translator *t, CXCursor at, CXCursor left, CXCursor right)
{
    const char *text = binary_operator(t->file, left, right);
    const node *a = translate(t, left), *b = translate(t, right);
    const bool is_update = at.kind == CXCursor_CompoundAssignOperator;
    /* Any other operator has an implicit conversion around an operand that lies in memory. */
    const bool is_in_memory =
        left.kind != CXCursor_UnexposedExpr &&
        (a->kind == NODE_VARIABLE || a->kind == NODE_MEMBER || a->kind == NODE_DEREFERENCE);
    operation op;
    if (!is_update && (equal(text, "=") || (text[0] == '\0' && is_in_memory)))
        return node_over(t, NODE_ASSIGN, at, a->type, a, b);
    if (equal(text, ","))
        return node_over(t, NODE_SEQUENCE, at, b->type, a, b);
    if (text[0] != '\0' && find_operation(text, strlen(text) - is_update, OP_ADD, &op)) {
        return operation_node(t, is_update ? NODE_UPDATE : NODE_OPERATION, at, op, a, b);
    }
    return node_over(t, is_update ? NODE_FORGET : NODE_UNKNOWN, at, type_at(at), a, b);
}

static const node *translate_unary(translator *t, CXCursor at, CXCursor operand)
{
    const char *text = unary_operator(t->file, at, operand);
    const node *a = translate(t, operand);
    operation op;
    if (equal(text, "*"))
        return dereference(t, at, a);
    if (equal(text, "&"))
        return address_node(t, at, a);
    if (is_among(text, " ++ -- x++ x-- ")) {
        node *result = operation_node(t, NODE_UPDATE, at, text[1] == '+' ? OP_ADD : OP_SUBTRACT, a,
                                      constant_node(t, at, 1));
        result->is_postfix = text[0] == 'x';
        return result;
    }
    if (find_operation(text, strlen(text), OP_NOT, &op))
        return operation_node(t, NODE_OPERATION, at, op, a, NULL);
    if (equal(text, "__extension__"))
        return a;
    return node_over(t, text[0] == '\0' ? NODE_FORGET : NODE_UNKNOWN, at, type_at(at), a, NULL);
}

static const node *translate_cast(translator *t, CXCursor at, CXCursor operand)
{
    const node *value = translate(t, operand);
    const code_type *to = type_at(at), *from = value->type;
    const bool is_same = to->kind == from->kind && to->is_bool == from->is_bool &&
                         (to->inner == NULL || to->inner->record == from->inner->record);
    if (to == &other_type || to->is_owned_array || to->kind == CODE_RECORD ||
        from->kind == CODE_RECORD ||
        (is_same && (to->inner == NULL || to->inner->size == from->inner->size)))
        return value;
    return node_over(t, NODE_CAST, at, to, value, NULL);
}

static const node *translate_sizeof(translator *t, CXCursor at)
{
    const node *constant = translate_constant(t, at);
    const cursors parts = children_of(at);
    if (constant != NULL)
        return constant;
    if (parts.count == 1 && equal(word_text(word_from(t->file, begin_of(at)), 0), "sizeof")) {
        const bool is_of_pointer = equal(word_text(word_from(t->file, end_of(at)), -2), "*");
        if (type_at(parts.items[0])->size == DEPENDENT_SIZE)
            return constant_node(t, at, is_of_pointer ? (int64_t)sizeof(void *) : DEPENDENT_SIZE);
    }
    return node_at(t, NODE_UNKNOWN, at, type_at(at));
}

const node *translate_for(translator *t, const code_type *wanted, CXCursor value)
{
    const node *result = translate(t, value);
    return wanted->is_reference ? address_node(t, value, result) : result;
}

const node *initialise(translator *t, const node *target, CXCursor value)
{
    return node_over(t, NODE_ASSIGN, value, target->type, target,
                     translate_for(t, target->type, value));
}

static const node *translate_choice(translator *t, CXCursor at, size_t n_parts)
{
    node *result = translate_children(t, n_parts == 3 ? NODE_CHOICE : NODE_UNKNOWN, at);
    if (result->type == &other_type)
        result->type = LAST(result->operands)->type;
    return result;
}

/* libclang exposes neither implicit conversions nor what stands for an expression with an error. */
static const node *translate_unexposed(translator *t, CXCursor at, cursors parts)
{
    if (parts.count == 1 &&
        clang_equalRanges(clang_getCursorExtent(at), clang_getCursorExtent(parts.items[0])))
        return translate_cast(t, at, parts.items[0]);
    /* The parentheses of `count(n)` among a template's initialisers. */
    if (parts.count <= 1 && clang_getCursorType(at).kind == CXType_Invalid)
        return parts.count == 1 ? translate(t, parts.items[0]) : constant_node(t, at, 0);
    /* The value in `pointer()`, which stands nowhere in the text. */
    if (parts.count == 0 && begin_of(at).file == NULL && type_at(at)->kind == CODE_POINTER)
        return constant_node(t, at, 0);
    const node *constant = translate_constant(t, at);
    if (constant != NULL)
        return constant;
    node *result = translate_children(t, NODE_UNKNOWN, at);
    forget_between(t, result, at, begin_of(at), end_of(at));
    return result;
}

const node *translate_expression(translator *t, CXCursor at)
{
    const cursors parts = expressions_in(at);
    const CXCursor first = parts.count > 0 ? parts.items[0] : at;
    const CXCursor last = parts.count > 0 ? LAST(parts) : at;
    switch (at.kind) {
    case CXCursor_DeclRefExpr:
        return translate_name(t, at);
    case CXCursor_MemberRefExpr:
        return translate_member(t, at);
    case CXCursor_CallExpr:
        return translate_call(t, at);
    case CXCursor_UnaryExpr:
        return translate_sizeof(t, at);
    case CXCursor_InitListExpr:
        return translate_list(t, at);
    case CXCursor_CXXNewExpr:
        return translate_new(t, at);
    case CXCursor_StringLiteral:
        return node_at(t, NODE_STRING, at, type_at(at));
    case CXCursor_GNUNullExpr:
    case CXCursor_CXXNullPtrLiteralExpr:
        return constant_node(t, at, 0);
    case CXCursor_CXXThisExpr:
        return address_node(t, at, own_object(t, at));
    case CXCursor_CXXThrowExpr:
        return node_at(t, NODE_STOP, at, &other_type);
    default:
        break;
    }
    if (parts.count == 0)
        return translate_unexposed(t, at, parts);
    switch (at.kind) {
    case CXCursor_ParenExpr:
    case CXCursor_CompoundLiteralExpr:
        return translate(t, last);
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return translate_cast(t, at, last);
    case CXCursor_UnaryOperator:
        return translate_unary(t, at, first);
    case CXCursor_BinaryOperator:
    case CXCursor_CompoundAssignOperator:
        return translate_binary(t, at, first, last);
    case CXCursor_ArraySubscriptExpr:
        return dereference(
            t, at,
            operation_node(t, NODE_OPERATION, at, OP_ADD, translate(t, first), translate(t, last)));
    case CXCursor_ConditionalOperator:
        return translate_choice(t, at, parts.count);
    case CXCursor_CXXDeleteExpr: {
        node *call = node_over(t, NODE_CALL, at, &other_type, translate(t, last), NULL);
        call->name = "free";
        return call;
    }
    default:
        return translate_unexposed(t, at, parts);
    }
}
