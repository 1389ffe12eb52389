#include "describe.h"

#include "counts.h"
#include "declarator.h"

#include <stdlib.h>
#include <string.h>

typedef struct writer {
    FILE *out;
    const header *parsed;
    /* Both grow as fields lead to new types. */
    cursors structs, scalars;
    size_t unsettled;
} writer;

/* Where a field stands. */
typedef struct place {
    const cursors *siblings;
    int indent;
    bool is_in_union;
} place;

static void write_fields(writer *state, CXType record, place outer);

static void note(cursors *list, CXCursor declaration)
{
    if (!contains(list, declaration))
        append(list, declaration);
}

static bool is_union(CXType type)
{
    return clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl;
}

static const char *number_spelling(CXType type)
{
    if (type.kind == CXType_Bool)
        return "bool";
    if (type.kind == CXType_Enum)
        type = clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type));
    const char *name = name_of(clang_getTypeDeclaration(type));
    if (name[0] != '\0')
        return name;
    name = text_of(clang_getTypeSpelling(type));
    while (matches(name, "(const|volatile) .*"))
        name = strchr(name, ' ') + 1;
    return name;
}

static void write_record(writer *state, const declarator *parts, place at)
{
    const CXCursor record = clang_getTypeDeclaration(parts->base);
    const char *name = record_name(state->parsed, record);
    const bool is_by_value = strchr(parts->text, '*') == NULL;
    if (name[0] == '\0' || (is_union(parts->base) && is_by_value)) {
        fprintf(state->out, "%s <\n", is_union(parts->base) ? "union" : "struct");
        write_fields(state, parts->base, at);
        fprintf(state->out, "%*s>", at.indent, "");
    } else if (parts->kind == BASE_RECORD && !is_union(parts->base)) {
        note(&state->structs, record);
        fputs(name, state->out);
    } else {
        const char *keyword = is_union(parts->base) ? "union " : "struct ";
        fprintf(state->out, "%s%s", has_typedef(state->parsed, record) ? "" : keyword, name);
    }
}

static void write_base(writer *state, const declarator *parts, place at)
{
    if (parts->kind == BASE_RECORD || parts->kind == BASE_INCOMPLETE) {
        write_record(state, parts, at);
        return;
    }
    if (parts->kind == BASE_USER_SCALAR)
        note(&state->scalars, clang_getTypeDeclaration(parts->base));
    fputs(number_spelling(parts->base), state->out);
}

static const char *guess_extents(CXCursor field, const declarator *parts, const cursors *siblings)
{
    const char *named = count_tied_to(field, siblings);
    const enum CXTypeKind kind = clang_getCanonicalType(parts->base).kind;
    const bool is_text = kind == CXType_Char_S || kind == CXType_Char_U;
    if (parts->kind == BASE_INCOMPLETE || (parts->kind == BASE_RECORD && is_union(parts->base)) ||
        (parts->kind == BASE_VOID && matches(name_of(field), ".*(user|opaque|priv|context|ctx).*")))
        return "@host and no extent";

    const char *guess = "", *last = "";
    const unsigned end = parts->stated + parts->holes;
    for (unsigned hole = parts->stated; hole < end; hole++) {
        const bool is_innermost = hole + 1 == end && !(hole == 0 && parts->is_tail);
        if (hole == 0 && named != NULL)
            last = named;
        else if (is_innermost && is_text)
            last = "string";
        else if (is_innermost && parts->kind == BASE_RECORD)
            last = ":1";
        else if ((last = likeliest_count(siblings, last)) == NULL)
            last = hole == 0 && parts->is_tail ? "1" : ":1";
        guess = format("%s[%s]", guess, last);
    }
    return guess;
}

/* The header's own comment often gives the length. It must not end ours, nor extend it. */
static const char *quoted_comment(CXCursor field)
{
    const char *comment = text_of(clang_Cursor_getBriefCommentText(field));
    if (comment[0] == '\0')
        return "";
    return format("; the header says \"%.*s\"", (int)strcspn(comment, "\r\n"), comment);
}

static void write_field(writer *state, CXCursor field, bool is_last, place at)
{
    const declarator parts = take_apart(field, is_last, stated_count(field, at.siblings));
    fprintf(state->out, "%*s", at.indent, "");
    if (parts.kind == BASE_HOST_ONLY) {
        fprintf(state->out, "%s @host;\n", c_declaration(field));
        return;
    }
    if (parts.kind == BASE_UNSUPPORTED) {
        fprintf(state->out, "%s[?]; // guess: @host and no extent, as this type cannot be sent\n",
                c_declaration(field));
        state->unsettled++;
        return;
    }

    fputs(parts.qualifiers, state->out);
    write_base(state, &parts, at);
    fprintf(state->out, "%s%s", parts.text[0] != '\0' ? " " : "", parts.text);
    if (clang_Cursor_isBitField(field))
        fprintf(state->out, " : %d", clang_getFieldDeclBitWidth(field));
    fputc(';', state->out);
    if (parts.holes > 0) {
        fprintf(state->out, " // guess: %s%s%s", guess_extents(field, &parts, at.siblings),
                at.is_in_union ? ", with an @if for this member" : "", quoted_comment(field));
        state->unsettled++;
    }
    fputc('\n', state->out);
}

static void write_fields(writer *state, CXType record, place outer)
{
    const cursors fields = fields_of(record);
    const place inner = {&fields, outer.indent + 4, outer.is_in_union || is_union(record)};
    for (size_t i = 0; i < fields.count; i++)
        write_field(state, fields.items[i], i + 1 == fields.count && outer.indent == 0, inner);
}

static void write_struct(writer *state, CXCursor record)
{
    fprintf(state->out, "\nextern %s%s <\n", has_typedef(state->parsed, record) ? "" : "struct ",
            record_name(state->parsed, record));
    write_fields(state, clang_getCursorType(record), (place){NULL, 0, false});
    fputs(">\n", state->out);
}

size_t describe(FILE *out, const header *parsed, cursors structs)
{
    /* The scalars come first in the file, but are known only once the structs are written. */
    char *body = NULL;
    size_t length = 0;
    writer state = {open_memstream(&body, &length), parsed, structs, {0}, 0};
    if (state.out == NULL)
        fail("out of memory");
    for (size_t i = 0; i < state.structs.count; i++)
        write_struct(&state, state.structs.items[i]);
    if (fclose(state.out) != 0)
        fail("out of memory");

    fprintf(out, "%s%s", parsed->includes, state.scalars.count > 0 ? "\n" : "");
    for (size_t i = 0; i < state.scalars.count; i++)
        fprintf(out, "extern scalar %s;\n", name_of(state.scalars.items[i]));
    fputs(body, out);
    free(body);
    return state.unsettled;
}
