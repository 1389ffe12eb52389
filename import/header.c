#include "header.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *include_lines(strings names)
{
    const char *lines = "";
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (strpbrk(name, "\">\r\n") != NULL)
            fail("'%s' cannot be written in an #include", name);
        lines = access(name, F_OK) == 0 ? format("%s#include \"%s\"\n", lines, name)
                                        : format("%s#include <%s>\n", lines, name);
    }
    return lines;
}

/* After an error libclang carries on with `int` for each unknown type, so none can be let pass. */
static void require_no_errors(CXTranslationUnit unit)
{
    bool failed = false;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error) {
            const unsigned style = clang_defaultDiagnosticDisplayOptions();
            fprintf(stderr, "%s\n", text_of(clang_formatDiagnostic(diagnostic, style)));
            failed = true;
        }
        clang_disposeDiagnostic(diagnostic);
    }
    if (failed)
        fail("the header does not compile as C. Give the -I and -D options that your build uses, "
             "and name first any header that it needs");
}

static CXCursor record_named_by(CXCursor alias)
{
    const CXType type = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(alias));
    const bool qualified = clang_isConstQualifiedType(type) || clang_isVolatileQualifiedType(type);
    return type.kind == CXType_Record && !qualified ? clang_getTypeDeclaration(type)
                                                    : clang_getNullCursor();
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    header *parsed = data;
    switch (clang_getCursorKind(cursor)) {
    case CXCursor_InclusionDirective:
        if (clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
            append(&parsed->inclusions, cursor);
        return CXChildVisit_Continue;
    case CXCursor_TypedefDecl:
        if (!clang_Cursor_isNull(record_named_by(cursor)))
            append(&parsed->typedefs, cursor);
        return CXChildVisit_Continue;
    case CXCursor_StructDecl:
        if (clang_isCursorDefinition(cursor))
            append(&parsed->structs, cursor);
        return CXChildVisit_Recurse;
    default:
        return CXChildVisit_Continue;
    }
}

header parse_headers(strings names, strings clang_arguments)
{
    header parsed = {.index = clang_createIndex(0, 0), .includes = include_lines(names)};
    struct CXUnsavedFile source = {"command-line.c", parsed.includes, strlen(parsed.includes)};
    const unsigned options =
        CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies;
    if (clang_parseTranslationUnit2(parsed.index, source.Filename, clang_arguments.items,
                                    (int)clang_arguments.count, &source, 1, options,
                                    &parsed.unit) != CXError_Success)
        fail("libclang could not start; check the options");
    require_no_errors(parsed.unit);
    clang_visitChildren(clang_getTranslationUnitCursor(parsed.unit), collect, &parsed);
    return parsed;
}

void close_header(header *parsed)
{
    clang_disposeTranslationUnit(parsed->unit);
    clang_disposeIndex(parsed->index);
}

static const char *typedef_name(const header *parsed, CXCursor record)
{
    for (size_t i = 0; i < parsed->typedefs.count; i++)
        if (clang_equalCursors(record_named_by(parsed->typedefs.items[i]), record))
            return name_of(parsed->typedefs.items[i]);
    return NULL;
}

bool has_typedef(const header *parsed, CXCursor record)
{
    return typedef_name(parsed, record) != NULL;
}

const char *record_name(const header *parsed, CXCursor record)
{
    const char *name = typedef_name(parsed, record);
    return name != NULL ? name : name_of(record);
}

static CXCursor find_struct(const header *parsed, const char *name)
{
    const char *bare = strncmp(name, "struct ", 7) == 0 ? name + 7 : name;
    for (size_t i = 0; i < parsed->typedefs.count; i++) {
        const CXCursor alias = parsed->typedefs.items[i];
        if (strcmp(name_of(alias), name) == 0 && contains(&parsed->structs, record_named_by(alias)))
            return record_named_by(alias);
    }
    for (size_t i = 0; i < parsed->structs.count; i++)
        if (bare[0] != '\0' && strcmp(name_of(parsed->structs.items[i]), bare) == 0)
            return parsed->structs.items[i];
    fail("no struct named '%s' is defined here", name);
}

static bool is_in_named_header(const header *parsed, CXCursor cursor)
{
    for (size_t i = 0; i < parsed->inclusions.count; i++)
        if (clang_File_isEqual(clang_getIncludedFile(parsed->inclusions.items[i]), file_of(cursor)))
            return true;
    return false;
}

cursors choose_structs(const header *parsed, strings names)
{
    cursors chosen = {0};
    for (size_t i = 0; i < names.count; i++) {
        const CXCursor record = find_struct(parsed, names.items[i]);
        if (!contains(&chosen, record))
            append(&chosen, record);
    }
    for (size_t i = 0; names.count == 0 && i < parsed->structs.count; i++) {
        const CXCursor record = parsed->structs.items[i];
        if (is_in_named_header(parsed, record) && record_name(parsed, record)[0] != '\0')
            append(&chosen, record);
    }
    if (chosen.count == 0)
        fail("the header itself defines no struct; name one that it includes with --type");
    return chosen;
}
