#include "outline/headers.h"

#include "base/bounds.h"
#include "code/declarations.h"

#include <stdio.h>

const char *qualified_name(const headers *all, CXCursor declaration)
{
    const char *name = name_of(declaration);
    for (CXCursor scope = clang_getCursorSemanticParent(declaration);
         all->file->language != DIALECT_C && name[0] != '\0' && clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (name_of(scope)[0] != '\0' && !clang_Cursor_isInlineNamespace(scope))
            name = TEXT("%s::%s", name_of(scope), name);
    return name;
}

static void note_typedef(headers *all, CXCursor alias)
{
    const CXType type = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(alias));
    const CXCursor structure = clang_getTypeDeclaration(type);
    if (type.kind != CXType_Record || clang_isConstQualifiedType(type) ||
        clang_isVolatileQualifiedType(type) || !clang_isCursorDefinition(pattern_of(structure)))
        return;
    const char *name = qualified_name(all, alias);
    *ENTRY(CXCursor, &all->by_name, name) = structure;
    /* In C++ a class's own name serves, and an alias may be private or a template's instance. */
    if (all->file->language == DIALECT_C || name_of(structure)[0] == '\0')
        dictionary_add(&heap, &all->typedefs, identity_of(structure),
                       substring(&heap, name, strlen(name)));
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    headers *all = data;
    if (cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl)
        note_typedef(all, cursor);
    if (cursor.kind == CXCursor_VarDecl && !is_in_system_header(cursor) &&
        parent.kind == CXCursor_TranslationUnit &&
        clang_getCursorLinkage(cursor) == CXLinkage_External)
        global_of(cursor)->is_described = true;
    if (cursor.kind == CXCursor_Namespace)
        return equal(name_of(cursor), "std") ? CXChildVisit_Continue : CXChildVisit_Recurse;
    if (cursor.kind == CXCursor_LinkageSpec || cursor.kind == CXCursor_UnexposedDecl)
        return CXChildVisit_Recurse;
    if (!is_record(cursor) || !clang_isCursorDefinition(cursor) ||
        !clang_equalCursors(pattern_of(cursor), cursor))
        return CXChildVisit_Continue;
    ADD(all->records, cursor);
    if (name_of(cursor)[0] != '\0')
        dictionary_add(&heap, &all->by_name, qualified_name(all, cursor),
                       arena_copy(&heap, &cursor, sizeof cursor));
    return cursor.kind == CXCursor_ClassTemplate ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

/* A .h file may be in any of the languages. It is taken for the first in which it compiles. */
static const parsed_file *parse_text(compilation job, const char *text)
{
    const dialect last = job.language == DIALECT_UNKNOWN ? DIALECT_CUDA : job.language;
    job.language = job.language == DIALECT_UNKNOWN ? DIALECT_C : job.language;
    const parsed_file *file = parse_file(job, text);
    while (file->errors.count > 0 && job.language++ < last) {
        const parsed_file *other = parse_file(job, text);
        file = other->errors.count < file->errors.count ? other : file;
    }
    EACH (error, file->errors)
        if (error_at < MAX_ERRORS)
            fprintf(stderr, "%s\n", error);
    if (file->errors.count > 0)
        fail("the header does not compile as %s. Give the -I and -D options that your build uses, "
             "and name first any header that it needs",
             file->language == DIALECT_C ? "C" : "C++");
    return file;
}

headers *parse_headers(strings includes, compilation job)
{
    headers *all = MAKE(headers, 0);
    strings lines = {0};
    EACH (name, includes) {
        add_text(&heap, &lines, "#include %s\n", name);
        if (!is_source_file(substring(&heap, name, strlen(name) - 1)))
            ADD(all->includes, LAST(lines));
    }
    all->file = parse_text(job, join(&heap, lines, ""));
    EACH (directive, all->file->inclusions)
        if (clang_Location_isFromMainFile(clang_getCursorLocation(directive)))
            ADD(all->named_files, clang_getIncludedFile(directive));
    clang_visitChildren(clang_getTranslationUnitCursor(all->file->unit), collect, all);
    return all;
}

const char *record_name(const headers *all, CXCursor structure)
{
    const char *alias = dictionary_find(&heap, &all->typedefs, identity_of(structure));
    return alias != NULL ? alias : qualified_name(all, structure);
}

bool needs_tag(const headers *all, CXCursor structure)
{
    return all->file->language == DIALECT_C &&
           dictionary_find(&heap, &all->typedefs, identity_of(structure)) == NULL;
}

const CXCursor *find_record(const headers *all, const char *name)
{
    return dictionary_find(&heap, &all->by_name, starts_with(name, "struct ") ? name + 7 : name);
}

static bool is_in_named_file(const headers *all, CXCursor cursor)
{
    EACH (file, all->named_files)
        if (clang_File_isEqual(file, position_of(clang_getCursorLocation(cursor)).file))
            return true;
    return false;
}

cursors choose_records(const headers *all, strings names)
{
    cursors chosen = {0};
    EACH (name, names) {
        const CXCursor *structure = find_record(all, name);
        if (structure == NULL || structure->kind == CXCursor_UnionDecl)
            fail("no struct named '%s' is defined here", name);
        ADD(chosen, pattern_of(*structure));
    }
    EACH (structure, all->records)
        if (names.count == 0 && structure.kind != CXCursor_UnionDecl &&
            is_in_named_file(all, structure) && record_name(all, structure)[0] != '\0' &&
            code_record_of(structure)->fields.count > 0)
            ADD(chosen, structure);
    if (chosen.count == 0)
        fail("the header itself defines no struct; name one that it includes with --type");
    return chosen;
}
