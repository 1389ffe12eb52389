/* Translates statements, and finds the functions of a file. */
#include "code/translate.h"

#include <sys/param.h>

static node *new_sequence(translator *t, CXCursor at)
{
    return node_at(t, NODE_SEQUENCE, at, &other_type);
}

static const node *unknown_condition(translator *t, CXCursor at)
{
    return node_at(t, NODE_UNKNOWN, at, &integer_type);
}

node *translate_children(translator *t, node_kind kind, CXCursor at)
{
    node *result = node_at(t, kind, at, code_type_of(clang_getCursorType(at)));
    const cursors children = children_of(at);
    EACH (child, children)
        if (clang_isExpression(child.kind) || clang_isStatement(child.kind) ||
            child.kind == CXCursor_VarDecl)
            ADD(result->operands, translate(t, child));
    return result;
}

static const node *translate_block(translator *t, CXCursor at)
{
    node *result = new_sequence(t, at);
    const cursors children = children_of(at);
    position done = begin_of(at);
    EACH (child, children) {
        forget_between(t, result, child, done, begin_of(child));
        ADD(result->operands, translate(t, child));
        done = end_of(child);
    }
    forget_between(t, result, at, done, end_of(at));
    return result;
}

static const node *translate_variable(translator *t, CXCursor at)
{
    const node *named = variable_node(t, at, variable_of(t, at));
    const CXCursor value = clang_Cursor_getVarDeclInitializer(at);
    return clang_Cursor_isNull(value) ? new_sequence(t, at) : initialise(t, named, value);
}

/* `kind` over the last children of `at`, after any that declare something. */
static const node *translate_branches(translator *t, node_kind kind, CXCursor at)
{
    node *whole = new_sequence(t, at), *result = node_at(t, kind, at, &other_type);
    const cursors children = children_of(at);
    EACH (child, children) {
        const bool declares = child.kind == CXCursor_VarDecl || child.kind == CXCursor_DeclStmt;
        node *into = declares && result->operands.count == 0 ? whole : result;
        ADD(into->operands, translate(t, child));
    }
    while (result->operands.count < 3)
        ADD(result->operands, new_sequence(t, at));
    ADD(whole->operands, result);
    return whole;
}

static const node *loop_node(translator *t, CXCursor at, const node *condition, const node *body,
                             const node *step)
{
    node *result = node_over(t, NODE_LOOP, at, &other_type, condition, body);
    ADD(result->operands, step);
    return result;
}

/* libclang lists only those of the three parts of `for (...)` that are present. */
static const node *translate_loop(translator *t, CXCursor at)
{
    const cursors children = children_of(at);
    node *whole = new_sequence(t, at), *step = new_sequence(t, at);
    const node *condition = unknown_condition(t, at);
    if (children.count == 0)
        return whole;
    for (size_t i = 0; i + 1 < children.count; i++) {
        const CXCursor part = children.items[i];
        const node *translated = translate(t, part);
        if (at.kind == CXCursor_WhileStmt
                ? i + 2 == children.count
                : at.kind == CXCursor_ForStmt && children.count == 4 && i == 1)
            condition = translated;
        else if (at.kind == CXCursor_ForStmt && i == 0 &&
                 (children.count == 4 || equal(word_before(t->file, part, " ( ; "), "(")))
            ADD(whole->operands, translated);
        else if (at.kind == CXCursor_ForStmt && children.count == 4)
            ADD(step->operands, translated);
        else
            condition = node_over(t, NODE_UNKNOWN, part, &integer_type, condition, translated);
    }
    ADD(whole->operands, loop_node(t, at, condition, translate(t, LAST(children)), step));
    return whole;
}

/* `do ... while (0)` runs once, which a switch with only a default also does. */
static const node *translate_do(translator *t, CXCursor at)
{
    const cursors children = children_of(at);
    const node *body = translate(t, children.items[0]), *condition = translate(t, LAST(children));
    if (without_casts(condition)->kind != NODE_CONSTANT || without_casts(condition)->number != 0)
        return loop_node(t, at, unknown_condition(t, at), body, condition);
    const node *label = node_at(t, NODE_CASE, at, &other_type);
    return node_over(t, NODE_SWITCH, at, &other_type, condition,
                     node_over(t, NODE_SEQUENCE, at, &other_type, label, body));
}

static const node *translate_label(translator *t, node_kind kind, CXCursor at)
{
    const cursors children = children_of(at);
    node *label = node_at(t, kind, at, &other_type);
    label->name = name_of(at);
    if (children.count > 1)
        ADD(label->operands,
            children.count == 2 ? translate(t, children.items[0]) : unknown_condition(t, at));
    return node_over(t, NODE_SEQUENCE, at, &other_type, label,
                     children.count > 0 ? translate(t, LAST(children)) : NULL);
}

/* Code that may run any number of times, at about this point. */
static const node *translate_optional(translator *t, CXCursor at, bool is_lambda)
{
    const cursors children = children_of(at);
    t->lambda_depth += is_lambda;
    const node *body = children.count > 0 ? translate(t, LAST(children)) : new_sequence(t, at);
    t->lambda_depth -= is_lambda;
    return loop_node(t, at, unknown_condition(t, at), body, new_sequence(t, at));
}

static const node *translate_statement(translator *t, CXCursor at)
{
    const cursors children = at.kind == CXCursor_CompoundStmt ? (cursors){0} : children_of(at);
    node *result = NULL;
    switch (at.kind) {
    case CXCursor_CompoundStmt:
        return translate_block(t, at);
    case CXCursor_IfStmt:
        return translate_branches(t, NODE_CHOICE, at);
    case CXCursor_SwitchStmt:
        return translate_branches(t, NODE_SWITCH, at);
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_CXXForRangeStmt:
        return translate_loop(t, at);
    case CXCursor_DoStmt:
        return translate_do(t, at);
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        return translate_label(t, NODE_CASE, at);
    case CXCursor_LabelStmt:
        return translate_label(t, NODE_LABEL, at);
    case CXCursor_CXXCatchStmt:
        return translate_optional(t, at, false);
    case CXCursor_BreakStmt:
        return node_at(t, NODE_BREAK, at, &other_type);
    case CXCursor_ContinueStmt:
        return node_at(t, NODE_CONTINUE, at, &other_type);
    case CXCursor_GotoStmt:
    case CXCursor_IndirectGotoStmt:
        result = node_at(t, NODE_GOTO, at, &other_type);
        result->name = children.count > 0 ? name_of(children.items[0]) : "";
        return result;
    case CXCursor_ReturnStmt:
        result = node_at(t, t->lambda_depth > 0 ? NODE_UNKNOWN : NODE_RETURN, at, &other_type);
        if (children.count > 0)
            ADD(result->operands, translate_for(t, t->function->result, children.items[0]));
        return result;
    default:
        return translate_children(t, NODE_SEQUENCE, at);
    }
}

const node *translate(translator *t, CXCursor at)
{
    if (t->depth == MAX_CODE_DEPTH) {
        t->is_cut_short = true;
        return node_at(t, NODE_UNKNOWN, at, &other_type);
    }
    t->depth++;
    const node *result = at.kind == CXCursor_VarDecl      ? translate_variable(t, at)
                         : at.kind == CXCursor_LambdaExpr ? translate_optional(t, at, true)
                         : at.kind == CXCursor_StmtExpr   ? translate_children(t, NODE_SEQUENCE, at)
                         : clang_isExpression(at.kind)    ? translate_expression(t, at)
                                                          : translate_statement(t, at);
    t->depth--;
    return result;
}

static void start_function(translator *t, code_function *function, CXCursor owner)
{
    t->function = function;
    function->result = &other_type;
    if (is_record(owner)) {
        code_record *record = code_record_of(owner);
        const code_type *own = MAKE(code_type, CODE_RECORD, MAX(record->size, 1), .record = record);
        function->self = MAKE(code_variable, "this", .type = pointer_to(own));
    }
    ADD(*t->functions, function);
}

/* The assignments that `int n = 3;` and the like in a class stand for. */
static const node *translate_defaults(translator *t, CXCursor owner)
{
    node *body = new_sequence(t, owner);
    const cursors fields = fields_of(owner);
    EACH (member, fields) {
        const cursors values = expressions_in(member);
        if (values.count == 0 ||
            !(LAST(values).kind == CXCursor_InitListExpr ||
              equal(word_before(t->file, LAST(values), " = [ : "), "=") ||
              equal(word_text(word_from(t->file, begin_of(LAST(values))), -1), "=")))
            continue;
        note_named_field(t, member);
        const node *target = member_node(t, member, own_object(t, member), code_field_of(member));
        ADD(body->operands, initialise(t, target, LAST(values)));
    }
    return body;
}

static void translate_body(translator *t, code_function *function, CXCursor definition)
{
    const CXCursor owner = clang_getCursorSemanticParent(definition);
    start_function(t, function, clang_CXXMethod_isStatic(definition) ? definition : owner);
    function->result = code_type_of(clang_getCursorResultType(definition));
    function->is_constructor = definition.kind == CXCursor_Constructor;
    node *body = new_sequence(t, definition);
    if (function->is_constructor)
        ADD(body->operands, translate_defaults(t, owner));

    const cursors children = children_of(definition);
    const node *target = NULL;
    EACH (child, children) {
        if (child.kind == CXCursor_ParmDecl)
            ADD(function->parameters, variable_of(t, child));
        else if (clang_isStatement(child.kind))
            ADD(body->operands, translate(t, child));
        else if (clang_isExpression(child.kind) && function->is_constructor)
            ADD(body->operands, initialise(t, target ? target : own_object(t, child), child));
        target = child.kind != CXCursor_MemberRef
                     ? NULL
                     : member_node(t, child, own_object(t, child),
                                   code_field_of(clang_getCursorReferenced(child)));
    }
    function->body = body;
}

/* Whether the compiler writes its default constructor. */
static bool is_built_from_defaults(CXCursor record)
{
    const cursors children = children_of(record);
    bool has_constructor = false;
    EACH (child, children) {
        if (clang_CXXConstructor_isDefaultConstructor(child))
            return clang_CXXMethod_isDefaulted(child);
        has_constructor |= child.kind == CXCursor_Constructor;
    }
    return !has_constructor;
}

/* A global's initialiser, or the defaults of a class, as a function. */
static void translate_initialiser(translator *t, CXCursor declaration)
{
    static const char translated;
    if (!is_first(&translated, identity_of(declaration)))
        return;
    code_function *function = MAKE(code_function, .name = name_of(declaration));
    start_function(t, function, declaration);
    function->is_constructor = is_record(declaration);
    if (function->is_constructor)
        code_record_of(declaration)->defaults = function;
    function->body = is_record(declaration) ? translate_defaults(t, declaration)
                                            : translate_variable(t, declaration);
}

static enum CXChildVisitResult find_functions(CXCursor at, CXCursor parent, CXClientData data)
{
    (void)parent;
    translator *t = data;
    if (!clang_isDeclaration(at.kind) || is_in_system_header(at))
        return CXChildVisit_Continue;
    switch (at.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_FunctionTemplate:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction:
        if (clang_isCursorDefinition(at))
            function_of(t, at);
        return CXChildVisit_Continue;
    case CXCursor_VarDecl:
        if (!clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(at)))
            translate_initialiser(t, at);
        return CXChildVisit_Continue;
    case CXCursor_FieldDecl:
    case CXCursor_TypedefDecl:
        return CXChildVisit_Continue;
    default:
        if (is_record(at) && clang_isCursorDefinition(at) && t->file->language != DIALECT_C &&
            is_built_from_defaults(at))
            translate_initialiser(t, at);
        return CXChildVisit_Recurse;
    }
}

void translate_file(const parsed_file *file, code_functions *functions)
{
    translator *t = MAKE(translator, file, .functions = functions);
    clang_visitChildren(clang_getTranslationUnitCursor(file->unit), find_functions, t);
    EACH (next, t->pending)
        translate_body(t, next.function, next.definition);
    if (file->errors.count > 0 || t->is_cut_short)
        find_lost_assignments(t);
}
