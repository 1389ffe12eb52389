#include "code/declarations.h"

const code_type other_type = {.kind = CODE_OTHER, .size = 1};
const code_type integer_type = {.kind = CODE_INTEGER, .size = 8, .spelling = "long"};

/* Scopes in the dictionary. */
static const char records, globals, by_field_name, types, pointers;

const code_type *pointer_to(const code_type *target)
{
    code_type *pointer = dictionary_find(&heap, target, &pointers);
    if (pointer == NULL) {
        pointer = MAKE(code_type, CODE_POINTER, sizeof(void *), .inner = target);
        dictionary_add(&heap, target, &pointers, pointer);
    }
    return pointer;
}

static void classify(code_type *result, CXType declared)
{
    const enum CXTypeKind kind = declared.kind;
    const CXCursor record = record_declaration(declared);
    const CXType owned =
        clang_getArrayElementType(clang_Type_getTemplateArgumentAsType(declared, 0));
    result->is_reference = kind == CXType_LValueReference || kind == CXType_RValueReference;
    result->is_function = kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
    if (kind == CXType_Pointer || result->is_reference) {
        result->kind = CODE_POINTER;
        result->size = sizeof(void *);
        result->inner = code_type_of(clang_getPointeeType(declared));
    } else if (clang_getArrayElementType(declared).kind != CXType_Invalid) {
        result->kind = CODE_ARRAY;
        result->inner = code_type_of(clang_getArrayElementType(declared));
    } else if (owned.kind != CXType_Invalid && equal(name_of(record), "unique_ptr")) {
        result->kind = CODE_POINTER;
        result->is_owned_array = true;
        result->inner = code_type_of(owned);
    } else if (!clang_Cursor_isNull(record)) {
        result->kind = CODE_RECORD;
        result->record = code_record_of(record);
        if (!result->record->is_complete)
            ADD(result->record->early_types, result);
    } else if (is_integer_kind(kind)) {
        result->kind = CODE_INTEGER;
        result->is_bool = kind == CXType_Bool;
        result->is_character = kind == CXType_Char_S || kind == CXType_Char_U;
        result->declared_as =
            kind == CXType_Enum ? "int" : text_of(clang_getTypeSpelling(declared));
        result->spelling = result->size > 4 || kind == CXType_UInt ? "long" : "int";
    } else if (kind >= CXType_Float && kind <= CXType_LongDouble) {
        result->kind = CODE_FLOATING;
    } else if (kind == CXType_Void) {
        result->kind = CODE_VOID;
    }
}

const code_type *code_type_of(CXType declared)
{
    declared = clang_getCanonicalType(declared);
    if (declared.kind == CXType_Invalid || declared.kind == CXType_Dependent ||
        declared.kind == CXType_Overload || declared.kind == CXType_Auto)
        return &other_type;
    /* libclang may crash when asked for the size of one of its own placeholder types. */
    const char *spelling = text_of(clang_getTypeSpelling(declared));
    if (spelling[0] == '<')
        return &other_type;
    const long long size = clang_Type_getSizeOf(declared);
    /* A struct that one file only declares is the same type as in the file that defines it. */
    const bool is_struct = declared.kind == CXType_Record;
    code_type *result =
        ENTRY(code_type, &types, is_struct ? spelling : TEXT("%s %lld", spelling, size));
    if (is_struct && size > 0 && result->size != 0)
        result->size = size;
    if (result->size == 0) {
        result->size = size == CXTypeLayoutError_Dependent ? DEPENDENT_SIZE : size > 0 ? size : 1;
        result->is_const = clang_isConstQualifiedType(declared);
        classify(result, declared);
    }
    return result;
}

static code_field *field_in(code_record *owner, CXCursor declaration)
{
    code_field *found = ENTRY(code_field, owner, name_of(declaration));
    if (found->name == NULL) {
        *found = (code_field){name_of(declaration), owner, .type = &other_type};
        found->type = code_type_of(clang_getCursorType(declaration));
        code_fields *namesakes = ENTRY(code_fields, &by_field_name, found->name);
        ADD(*namesakes, found);
    }
    return found;
}

static void add_fields(code_record *owner, CXCursor declaration)
{
    const cursors fields = fields_of(declaration);
    EACH (member, fields) {
        const CXCursor inner = record_declaration(clang_getCursorType(member));
        if (name_of(member)[0] != '\0')
            ADD(owner->fields, field_in(owner, member));
        else if (!clang_Cursor_isNull(inner))
            add_fields(owner, inner);
    }
    const CXType last = clang_getCanonicalType(
        clang_getCursorType(fields.count > 0 ? LAST(fields) : clang_getNullCursor()));
    if (!clang_Cursor_isAnonymousRecordDecl(declaration) &&
        (last.kind == CXType_IncompleteArray ||
         (last.kind == CXType_ConstantArray && clang_getArraySize(last) <= 1))) {
        owner->tail = LAST(owner->fields);
        owner->tail_offset = clang_Cursor_getOffsetOfField(LAST(fields)) / 8;
        owner->tail_length = clang_getArraySize(last) == 1;
    }
}

code_record *code_record_of(CXCursor declaration)
{
    declaration = pattern_of(declaration);
    code_record *found = ENTRY(code_record, &records, identity_of(declaration));
    if (found->name == NULL)
        found->name = name_of(declaration)[0] != '\0'
                          ? name_of(declaration)
                          : text_of(clang_getTypeSpelling(clang_getCursorType(declaration)));
    /* The insides of a library's C++ classes are of no use here, and are large. */
    if (found->is_complete || !clang_isCursorDefinition(declaration) ||
        (is_in_system_header(declaration) &&
         clang_getCursorSemanticParent(declaration).kind == CXCursor_Namespace))
        return found;

    found->is_complete = true;
    found->size = clang_Type_getSizeOf(clang_getCursorType(declaration));
    EACH (early, found->early_types)
        early->size = found->size > 0 ? found->size : early->size;
    const cursors children = children_of(declaration);
    EACH (child, children) {
        found->is_polymorphic |= clang_CXXMethod_isVirtual(child);
        const code_record *base = child.kind == CXCursor_CXXBaseSpecifier
                                      ? code_type_of(clang_getCursorType(child))->record
                                      : NULL;
        if (base == NULL || base == found)
            continue;
        ADD(found->bases, base);
        found->is_polymorphic |= base->is_polymorphic;
        EACH (inherited, base->fields)
            ADD(found->fields, inherited);
    }
    add_fields(found, declaration);
    return found;
}

code_field *code_field_of(CXCursor declaration)
{
    CXCursor owner = clang_getCursorSemanticParent(declaration);
    while (clang_Cursor_isAnonymousRecordDecl(owner) &&
           is_record(clang_getCursorSemanticParent(owner)))
        owner = clang_getCursorSemanticParent(owner);
    code_record *known = dictionary_find(&heap, &records, identity_of(pattern_of(owner)));
    return field_in(known != NULL && known->is_complete ? known : code_record_of(owner),
                    declaration);
}

code_variable *global_of(CXCursor declaration)
{
    code_variable *found = ENTRY(code_variable, &globals, identity_of(declaration));
    if (found->name == NULL)
        *found = (code_variable){name_of(declaration),
                                 code_type_of(clang_getCursorType(declaration)), .is_global = true};
    return found;
}

code_fields fields_named(const char *name)
{
    const code_fields *found = dictionary_find(&heap, &by_field_name, name);
    return found != NULL ? *found : (code_fields){0};
}
