/* Makes nodes, and finds the variables and functions that they name. */
#include "code/translate.h"

node *node_at(translator *t, node_kind kind, CXCursor at, const code_type *type)
{
    const position place = position_of(clang_getCursorLocation(at));
    if (place.file != t->latest_file || t->latest_path == NULL) {
        t->latest_file = place.file;
        t->latest_path = path_of(place.file);
    }
    return MAKE(node, kind, .type = type, .name = "", .path = t->latest_path, .line = place.line);
}

node *node_over(translator *t, node_kind kind, CXCursor at, const code_type *type, const node *a,
                const node *b)
{
    node *result = node_at(t, kind, at, type);
    ADD(result->operands, a);
    if (a->kind == NODE_VARIABLE && a->variable->lambda_depth < t->lambda_depth &&
        (kind == NODE_ASSIGN || kind == NODE_UPDATE || kind == NODE_FORGET || kind == NODE_ADDRESS))
        a->variable->is_volatile = true;
    if (b != NULL)
        ADD(result->operands, b);
    return result;
}

const node *constant_node(translator *t, CXCursor at, int64_t number)
{
    node *result = node_at(t, NODE_CONSTANT, at, &integer_type);
    result->number = number;
    return result;
}

const node *dereference(translator *t, CXCursor at, const node *pointer)
{
    if (pointer->kind == NODE_ADDRESS)
        return pointer->operands.items[0];
    const code_type *target = pointer->type->inner != NULL ? pointer->type->inner : &other_type;
    return node_over(t, NODE_DEREFERENCE, at, target, pointer, NULL);
}

const node *address_node(translator *t, CXCursor at, const node *object)
{
    if (object->kind == NODE_DEREFERENCE)
        return object->operands.items[0];
    return node_over(t, NODE_ADDRESS, at, pointer_to(object->type), object, NULL);
}

node *member_node(translator *t, CXCursor at, const node *object, code_field *member)
{
    node *result = node_over(t, NODE_MEMBER, at, member->type, object, NULL);
    result->field = member;
    return result;
}

const node *variable_node(translator *t, CXCursor at, code_variable *named)
{
    node *result = node_at(t, NODE_VARIABLE, at, named->type);
    result->variable = named;
    return result;
}

const node *own_object(translator *t, CXCursor at)
{
    if (t->function->self == NULL)
        return node_at(t, NODE_UNKNOWN, at, &other_type);
    return dereference(t, at, variable_node(t, at, t->function->self));
}

/* A class's description has the same parameters, so an extent may use them. */
static code_variable *template_parameter_of(CXCursor declaration)
{
    code_variable *found = global_of(declaration);
    found->is_template_parameter = true;
    found->is_described = is_record(clang_getCursorSemanticParent(declaration));
    return found;
}

code_variable *variable_of(translator *t, CXCursor declaration)
{
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)
        return global_of(declaration);
    if (declaration.kind == CXCursor_NonTypeTemplateParameter)
        return template_parameter_of(declaration);
    const char *name = name_of(declaration);
    code_variable *found =
        ENTRY(code_variable, &t->locals, TEXT("%s %x", name, clang_hashCursor(declaration)));
    if (found->name == NULL) {
        *found = (code_variable){name, .type = code_type_of(clang_getCursorType(declaration))};
        found->lambda_depth = t->lambda_depth;
        found->is_parameter = declaration.kind == CXCursor_ParmDecl;
        if (found->is_parameter && found->type->kind == CODE_ARRAY)
            found->type = pointer_to(found->type->inner);
    }
    *ENTRY(code_variable *, &t->local_names, name) = found;
    return found;
}

code_function *function_of(translator *t, CXCursor declaration)
{
    static const char by_identity;
    const char *identity = identity_of(declaration);
    code_function *declared = ENTRY(code_function, &by_identity, identity);
    declared->name = declared->name != NULL ? declared->name : name_of(declaration);
    declared->is_standard =
        is_in_system_header(declaration) || starts_with(declared->name, "__builtin");
    const CXCursor definition = clang_getCursorDefinition(declaration);
    if (clang_Cursor_isNull(definition) || is_in_system_header(definition) ||
        clang_CXXMethod_isDefaulted(definition))
        return declared;

    /* Two programs among the sources may each define a function of this name. */
    const position at = position_of(clang_getCursorLocation(definition));
    CXFileUniqueID file = {{0}};
    clang_getFileUniqueID(at.file, &file);
    code_function *defined =
        ENTRY(code_function, declared, TEXT("%llx %llx %u", file.data[0], file.data[1], at.offset));
    if (defined->name == NULL) {
        defined->name = declared->name;
        const CXCursor owner = clang_getCursorSemanticParent(definition);
        defined->is_instance = pattern_of(owner).kind == CXCursor_ClassTemplate &&
                               owner.kind != CXCursor_ClassTemplate &&
                               !clang_equalCursors(pattern_of(definition), definition);
        ADD(declared->definitions, defined);
        ADD(t->pending, {defined, definition});
    }
    return defined;
}

const code_type *type_at(CXCursor at)
{
    return code_type_of(clang_getCursorType(at));
}

const node *element_node(translator *t, CXCursor at, const node *array, const node *index)
{
    node *sum = node_over(t, NODE_OPERATION, at, pointer_to(array->type->inner), array, index);
    sum->op = OP_ADD;
    return dereference(t, at, sum);
}
