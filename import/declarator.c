#include "declarator.h"

#include <string.h>

static const char *own_name(CXType type)
{
    return name_of(clang_getTypeDeclaration(type));
}

static bool is_host_only(CXType type)
{
    return type.kind == CXType_FunctionProto || type.kind == CXType_FunctionNoProto ||
           (clang_Location_isInSystemHeader(
                clang_getCursorLocation(clang_getTypeDeclaration(type))) &&
            matches(own_name(type), "(_IO_)?FILE|DIR|pthread_.*|(sem|mtx|cnd|thrd|locale)_t|"
                                    "(sig)?jmp_buf|va_list"));
}

static bool is_known_by_name(CXType type)
{
    return matches(own_name(type),
                   "u?int((_least|_fast)?(8|16|32|64)|ptr|max)_t|(size|ptrdiff|wchar)_t|"
                   "__(half|nv_bfloat16)2?_raw|cu(Float|Double)?Complex|"
                   "(u?(char|short|int|long|longlong)|float|double|dim)[1-4](_16a|_32a)?") &&
           (type.kind == CXType_Typedef || type.kind == CXType_Record) &&
           matches(text_of(clang_getFileName(file_of(clang_getTypeDeclaration(type)))),
                   "(.*/)?(_*std(int|def).*|types|vector_types|cuComplex|cuda_.*)\\.h(pp)?");
}

static bool is_number(CXType type)
{
    if (type.kind == CXType_Complex)
        type = clang_getCanonicalType(clang_getElementType(type));
    return (type.kind >= CXType_Bool && type.kind <= CXType_Double && type.kind != CXType_Int128 &&
            type.kind != CXType_UInt128) ||
           type.kind == CXType_Enum;
}

static bool is_scalar(CXType type)
{
    for (type = clang_getCanonicalType(type); type.kind == CXType_ConstantArray;)
        type = clang_getArrayElementType(type);
    return is_number(type);
}

/* Whether `type` ends the declarator, and if so as what. */
static bool classify(CXType type, base_kind *kind)
{
    if (is_host_only(type))
        *kind = BASE_HOST_ONLY;
    else if (is_number(type) || is_known_by_name(type))
        *kind = BASE_NUMBER;
    else if (type.kind == CXType_Typedef && is_scalar(type))
        *kind = BASE_USER_SCALAR;
    else if (type.kind == CXType_Void)
        *kind = BASE_VOID;
    else if (type.kind == CXType_Record)
        *kind = clang_Type_getSizeOf(type) < 0 ? BASE_INCOMPLETE : BASE_RECORD;
    else
        return false;
    return true;
}

static const char *add_qualifiers(const char *known, CXType type)
{
    if (clang_isConstQualifiedType(type) && strstr(known, "const") == NULL)
        known = format("%sconst ", known);
    if (clang_isVolatileQualifiedType(type) && strstr(known, "volatile") == NULL)
        known = format("%svolatile ", known);
    return known;
}

static const char *next_extent(declarator *result, const char **count)
{
    const char *extent = *count != NULL ? *count : "?";
    result->stated += *count != NULL;
    result->holes += *count == NULL;
    *count = NULL;
    return extent;
}

/* Older code ends a struct with `[0]` or `[1]` and allocates more. */
static bool may_be_tail(CXType array)
{
    return array.kind == CXType_IncompleteArray || clang_getArraySize(array) <= 1;
}

declarator take_apart(CXCursor field, bool is_last, const char *count)
{
    const char *const name = name_of(field);
    declarator result = {.base = clang_getCursorType(field), .qualifiers = "", .text = name};
    for (;;) {
        const CXType type = result.base;
        result.qualifiers = add_qualifiers(result.qualifiers, type);
        if (type.kind == CXType_Elaborated) {
            result.base = clang_Type_getNamedType(type);
        } else if (classify(type, &result.kind)) {
            return result;
        } else if (type.kind == CXType_Typedef) {
            result.base = clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
        } else if (type.kind == CXType_Pointer) {
            result.text =
                format("*%s%s[%s]", result.qualifiers, result.text, next_extent(&result, &count));
            result.qualifiers = "";
            result.base = clang_getPointeeType(type);
        } else if (type.kind == CXType_ConstantArray || type.kind == CXType_IncompleteArray) {
            if (result.text == name && is_last && may_be_tail(type)) {
                result.is_tail = true;
                const CXType element = clang_getCanonicalType(clang_getArrayElementType(type));
                result.text = format(element.kind == CXType_Pointer ? "(%s[%s])" : "%s[%s]", name,
                                     next_extent(&result, &count));
            } else {
                result.text = format(result.text[0] == '*' ? "(%s)[%lld]" : "%s[%lld]", result.text,
                                     clang_getArraySize(type));
            }
            result.base = clang_getArrayElementType(type);
        } else if (!clang_equalTypes(type, clang_getCanonicalType(type))) {
            result.base = clang_getCanonicalType(type);
        } else {
            result.kind = BASE_UNSUPPORTED;
            return result;
        }
    }
}

/* A type's spelling lacks only the name, which goes before its first `)` or `[`. */
const char *c_declaration(CXCursor field)
{
    const char *type = text_of(clang_getTypeSpelling(clang_getCursorType(field)));
    const size_t place = strstr(type, "(*") != NULL ? strcspn(type, ")[") : strcspn(type, "[");
    const bool needs_space = place > 0 && strchr("* ", type[place - 1]) == NULL;
    return format("%.*s%s%s%s", (int)place, type, needs_space ? " " : "", name_of(field),
                  type + place);
}
