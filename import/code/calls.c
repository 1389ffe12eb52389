/* Translates calls, constructors and `new`. */
#include "code/translate.h"

#include <ctype.h>

static const char *called_name(const node *callee)
{
    while (callee->kind == NODE_CAST || callee->kind == NODE_DEREFERENCE)
        callee = callee->operands.items[0];
    return callee->kind == NODE_MEMBER     ? callee->field->name
           : callee->kind == NODE_VARIABLE ? callee->variable->name
                                           : "";
}

/* A copy or move that the compiler writes. */
static bool is_plain_copy(CXCursor called)
{
    return clang_CXXMethod_isDefaulted(called) &&
           (equal(name_of(called), "operator=") || clang_CXXConstructor_isCopyConstructor(called) ||
            clang_CXXConstructor_isMoveConstructor(called));
}

/* What makes or uses a `std::unique_ptr<T[]>`, as if that were a plain pointer; or else NULL. */
static const node *as_pointer_operation(translator *t, CXCursor at, const node *call)
{
    const nodes given = call->operands;
    const node *null = constant_node(t, at, 0);
    if (call->type->is_owned_array && starts_with(call->name, "make_unique") && given.count == 1)
        return node_over(t, NODE_NEW, at, call->type, given.items[0], NULL);
    const node *last = given.count > 0 ? LAST(given) : null;
    last = last->type->is_reference ? dereference(t, at, last) : last;
    if (call->type->is_owned_array && call->is_constructor)
        return given.count <= 1 ? last : NULL;
    const node *object = given.count > 0 ? dereference(t, at, without_casts(given.items[0])) : null;
    if (!object->type->is_owned_array)
        return NULL;
    if (is_among(call->name, " operator= reset "))
        return node_over(t, NODE_ASSIGN, at, object->type, object, given.count > 1 ? last : null);
    if (equal(call->name, "operator[]"))
        return element_node(t, at, object, last);
    return is_among(call->name, " get release ") || equal(call->name, "operator bool") ? object
                                                                                       : NULL;
}

/* Within a template a call may be left unresolved. Its name then often has only one meaning. */
static CXCursor callee_of(CXCursor call, cursors parts)
{
    CXCursor called = clang_getCursorReferenced(call);
    if (!clang_isDeclaration(called.kind) && parts.count > 0)
        called = clang_getCursorReferenced(parts.items[0]);
    if (called.kind == CXCursor_OverloadedDeclRef && clang_getNumOverloadedDecls(called) == 1)
        return clang_getOverloadedDecl(called, 0);
    return called;
}

const node *translate_call(translator *t, CXCursor at)
{
    const cursors parts = expressions_in(at);
    const CXCursor called = callee_of(at, parts);
    const int count = clang_Cursor_getNumArguments(at);
    const bool is_method = called.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(called);
    const bool is_direct = called.kind == CXCursor_FunctionDecl ||
                           (called.kind == CXCursor_FunctionTemplate &&
                            !is_record(clang_getCursorSemanticParent(called))) ||
                           called.kind == CXCursor_CXXMethod || called.kind == CXCursor_Constructor;
    if (count < 0)
        return translate_children(t, NODE_UNKNOWN, at);
    if (is_plain_copy(called) && count > 0) {
        const node *first = translate(t, clang_Cursor_getArgument(at, 0));
        return count == 1 ? first
                          : node_over(t, NODE_ASSIGN, at, first->type, first,
                                      translate(t, clang_Cursor_getArgument(at, 1)));
    }

    node *call = node_at(t, NODE_CALL, at, type_at(at));
    call->name = name_of(is_direct ? called : at);
    call->is_constructor = called.kind == CXCursor_Constructor;
    if (is_direct) {
        call->function = function_of(t, called);
        if (clang_CXXMethod_isVirtual(called))
            call->function = NULL;
        if (call->is_constructor && count == 0 && clang_CXXMethod_isDefaulted(called) &&
            call->type->record != NULL)
            call->function = call->type->record->defaults;
    } else if (parts.count > 0 && call->name[0] == '\0') {
        call->name = called_name(translate(t, parts.items[0]));
    }

    const CXType signature = clang_getCanonicalType(clang_getCursorType(called));
    const int first =
        is_method && count > clang_getNumArgTypes(signature) && starts_with(call->name, "operator");
    if (is_method && (first == 1 || parts.count > 0)) {
        const node *object = first == 1 ? translate(t, clang_Cursor_getArgument(at, 0))
                                        : translate_object(t, parts.items[0]);
        code_type *self = MAKE(code_type, CODE_POINTER, sizeof(void *), object->type,
                               .is_const = clang_CXXMethod_isConst(called));
        ADD(call->operands, node_over(t, NODE_CAST, at, self, address_node(t, at, object), NULL));
    }
    for (int i = first; i < count; i++) {
        const code_type *wanted = code_type_of(clang_getArgType(signature, (unsigned)(i - first)));
        const node *argument = translate_for(t, wanted, clang_Cursor_getArgument(at, (unsigned)i));
        ADD(call->operands,
            wanted->is_reference ? node_over(t, NODE_CAST, at, wanted, argument, NULL) : argument);
    }
    const node *simpler = is_in_system_header(called) ? as_pointer_operation(t, at, call) : NULL;
    if (simpler != NULL)
        return simpler;
    const code_type *result = code_type_of(clang_getResultType(signature));
    if (call->type == &other_type)
        call->type = result;
    if (!result->is_reference)
        return call;
    call->type = result;
    return dereference(t, at, call);
}

const node *translate_new(translator *t, CXCursor at)
{
    const word_place start = spelled_word(t->file, clang_getRangeStart(clang_getCursorExtent(at)));
    const long keyword = equal(word_text(start, 0), "::");
    const cursors parts = expressions_in(at);
    const node *count = constant_node(t, at, 1), *initialiser = NULL;
    if (type_at(at)->inner == NULL)
        return translate_children(t, NODE_UNKNOWN, at);
    EACH (part, parts) {
        const code_type *given = type_at(part);
        const char *before = word_before(t->file, part, " [ ( ");
        if (equal(before, "["))
            count = translate(t, part);
        else if (part_at == 0 && equal(word_text(start, keyword + 1), "(") && given->inner != NULL)
            return translate_children(t, NODE_UNKNOWN, at); /* placement */
        else if (given->kind == CODE_INTEGER && before[0] == '\0' &&
                 part.kind != CXCursor_InitListExpr && !ispunct(*word_before(t->file, part, " { ")))
            count = translate_children(t, NODE_UNKNOWN, part);
        else if (given->record != NULL && given->record == type_at(at)->inner->record)
            initialiser = translate(t, part);
    }
    return node_over(t, NODE_NEW, at, type_at(at), count, initialiser);
}
