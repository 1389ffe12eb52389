#include "clang/cursors.h"

const char *text_of(CXString string)
{
    const char *characters = clang_getCString(string);
    const char *text = characters != NULL ? substring(&heap, characters, strlen(characters)) : "";
    clang_disposeString(string);
    return text;
}

/* Newer versions of libclang spell what has no name as "(unnamed struct at ...)". */
const char *name_of(CXCursor cursor)
{
    const char *name = text_of(clang_getCursorSpelling(cursor));
    return strstr(name, "(unnamed") != NULL || strstr(name, "(anonymous") != NULL ? "" : name;
}

/* libclang gives all the anonymous members of one struct the same USR. */
const char *identity_of(CXCursor declaration)
{
    const char *usr = text_of(clang_getCursorUSR(declaration));
    if (!is_record(declaration) || !clang_Cursor_isAnonymous(declaration))
        return usr;
    return TEXT("%s@%u", usr, position_of(clang_getCursorLocation(declaration)).offset);
}

CXCursor pattern_of(CXCursor declaration)
{
    const CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    if (clang_Cursor_isNull(pattern) || clang_isInvalid(pattern.kind))
        return declaration;
    const CXCursor definition = clang_getCursorDefinition(pattern);
    return clang_Cursor_isNull(definition) ? pattern : definition;
}

position position_of(CXSourceLocation location)
{
    position at = {0};
    clang_getFileLocation(location, &at.file, &at.line, NULL, &at.offset);
    return at;
}

position begin_of(CXCursor cursor)
{
    return position_of(clang_getRangeStart(clang_getCursorExtent(cursor)));
}

position end_of(CXCursor cursor)
{
    return position_of(clang_getRangeEnd(clang_getCursorExtent(cursor)));
}

const char *path_of(CXFile file)
{
    return text_of(clang_getFileName(file));
}

bool is_in_system_header(CXCursor cursor)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static enum CXChildVisitResult collect_child(CXCursor child, CXCursor parent, CXClientData list)
{
    (void)parent;
    ADD(*(cursors *)list, child);
    return CXChildVisit_Continue;
}

cursors children_of(CXCursor parent)
{
    cursors children = {0};
    clang_visitChildren(parent, collect_child, &children);
    return children;
}

static cursors children_of_kind(CXCursor parent, enum CXCursorKind kind)
{
    cursors all = children_of(parent), chosen = {all.items, 0};
    EACH (child, all)
        if (kind == CXCursor_FirstExpr ? clang_isExpression(child.kind) : child.kind == kind)
            chosen.items[chosen.count++] = child;
    return chosen;
}

cursors expressions_in(CXCursor parent)
{
    return children_of_kind(parent, CXCursor_FirstExpr);
}

bool is_record(CXCursor declaration)
{
    return declaration.kind == CXCursor_StructDecl || declaration.kind == CXCursor_UnionDecl ||
           declaration.kind == CXCursor_ClassDecl || declaration.kind == CXCursor_ClassTemplate;
}

static enum CXVisitorResult collect_field(CXCursor field, CXClientData list)
{
    ADD(*(cursors *)list, field);
    return CXVisit_Continue;
}

cursors fields_of(CXCursor record)
{
    if (record.kind == CXCursor_ClassTemplate)
        return children_of_kind(record, CXCursor_FieldDecl);
    cursors fields = {0};
    clang_Type_visitFields(clang_getCursorType(record), collect_field, &fields);
    return fields;
}

cursors bases_of(CXCursor record)
{
    return children_of_kind(record, CXCursor_CXXBaseSpecifier);
}

CXCursor record_declaration(CXType declared)
{
    const CXCursor declaration = clang_getTypeDeclaration(clang_getCanonicalType(declared));
    if (!is_record(declaration))
        return clang_getNullCursor();
    const CXCursor pattern = pattern_of(declaration),
                   definition = clang_getCursorDefinition(pattern);
    return is_record(definition) ? definition : pattern;
}

const char *full_spelling(CXType written)
{
    const char *canonical = text_of(clang_getTypeSpelling(clang_getCanonicalType(written)));
    return strstr(canonical, "::") != NULL && strstr(canonical, "type-parameter-") == NULL
               ? canonical
               : text_of(clang_getTypeSpelling(written));
}

bool is_integer_kind(enum CXTypeKind kind)
{
    return (kind >= CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum;
}
