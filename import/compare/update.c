/* Edits the text of a description. All that no edit touches stays as the user wrote it. */
#include "compare/compare.h"
#include "model/spelling.h"

#include <stdlib.h>

typedef struct edit {
    size_t begin, end, order;
    const char *text;
} edit;

typedef struct editor {
    const existing *old;
    const char *text;
    LIST(edit) edits;
    strings externs;
    outlines added;
} editor;

static void replace(editor *e, size_t begin, size_t end, const char *text)
{
    ADD(e->edits, {begin, end, e->edits.count, text});
}

static bool is_declared(const editor *e, const char *name)
{
    return dictionary_find(&heap, &e->old->names, name) != NULL;
}

static void need_record(editor *e, outline *structure)
{
    if (!is_declared(e, structure->name) && is_first(e, structure->name))
        ADD(e->added, structure);
}

static void need_types_of(editor *e, const member *entry)
{
    add_externs_of(entry, &e->externs);
    EACH (structure, entry->reached)
        if (entry->attribute == NULL && !entry->is_hole)
            need_record(e, structure);
    if (entry->nested != NULL && is_first(entry->nested, "has its types"))
        EACH (inner, entry->nested->members)
            need_types_of(e, inner);
}

static const ast_field *neighbour(const mismatch *found, long distance)
{
    EACH (one, found->siblings) {
        const size_t other = one_at + (size_t)distance;
        if (one == found->written && other < found->siblings.count &&
            found->siblings.items[other]->type == one->type)
            return found->siblings.items[other];
    }
    return NULL;
}

static size_t after(const editor *e, size_t offset, const char *wanted)
{
    return offset + strcspn(e->text + offset, wanted) + 1;
}

/* Whether only blanks and comments follow `offset` on its line. */
static bool ends_line(const editor *e, size_t offset)
{
    const size_t length = line_end(e->old->file, offset) - offset;
    return matches(substring(&heap, e->text + offset, length),
                   "[ \t]*(//.*|/\\*([^*]|\\*+[^*/])*\\*+/[ \t]*)?");
}

static int indent_at(const editor *e, size_t offset)
{
    return (int)strspn(e->text + line_begin(e->old->file, offset), " \t");
}

/* Returns how many fields it added: those of one union or struct share a declaration. */
static size_t add_field(editor *e, const mismatch *found)
{
    const ast_field *previous = found->written;
    const size_t anchor = previous != NULL ? previous->place.end : found->holder.end;
    const bool is_on_own_line =
        previous != NULL && line_number(span_after(previous->place)) > line_number(found->holder);
    const int indent = indent_at(e, anchor) + (is_on_own_line ? 0 : 4);
    size_t next = found->position;
    const char *lines = print_member(found->owner, &next, indent);
    for (size_t i = found->position; i < next; i++)
        need_types_of(e, found->owner->members.items[i]);
    lines = substring(&heap, lines, strlen(lines) - 1);

    const ast_field *following =
        previous != NULL && !found->owner->is_union ? neighbour(found, 1) : NULL;
    const size_t end = after(e, anchor, previous != NULL ? ";" : "<");
    if (following != NULL) {
        /* `int a, c;` is parted to let b in between. */
        if (is_first(following, "parted")) {
            replace(e, anchor, anchor, ";");
            replace(e, anchor, following->place.begin,
                    TEXT("\n%*s%s%s ", indent, "", spell_qualifiers(previous->type->qualifiers),
                         span_text(&heap, previous->type->place)));
        }
        replace(e, anchor, anchor, TEXT("\n%s", lines));
    } else if (ends_line(e, end)) {
        replace(e, line_end(e->old->file, end), line_end(e->old->file, end), TEXT("\n%s", lines));
    } else {
        replace(e, end, end, TEXT("\n%s", lines));
        if (is_first(e, TEXT("line break %zu", end)))
            replace(e, end, end + strspn(e->text + end, " \t"), TEXT("\n%*s", indent, ""));
    }
    return next - found->position;
}

static bool is_gone(mismatches all, const ast_field *written)
{
    EACH (one, all)
        if (one.kind == MISMATCH_GONE && one.written == written)
            return true;
    return false;
}

/* Returns false if the field shares its declaration with another that is gone too. */
static bool remove_field(editor *e, mismatches all, const mismatch *found)
{
    const ast_field *entry = found->written, *before = neighbour(found, -1),
                    *next = neighbour(found, 1);
    if (before != NULL || next != NULL) {
        if (is_gone(all, before) || is_gone(all, next))
            return false;
        replace(e, before != NULL ? before->place.end : entry->place.begin,
                before != NULL ? entry->place.end : next->place.begin, "");
        return true;
    }
    size_t begin = entry->type->place.begin, end = after(e, entry->place.end, ";");
    while (begin > 0 && strchr(";<\n/", e->text[begin - 1]) == NULL)
        begin--;
    if (begin > 0 && e->text[begin - 1] == '\n' && ends_line(e, end)) {
        begin--;
        end = line_end(e->old->file, end);
    }
    replace(e, begin, end, "");
    return true;
}

static void fill_hole(editor *e, const mismatch *found)
{
    const member *entry = found->owner->members.items[found->position];
    EACH (one, entry->levels)
        if (one.index != NULL && !one.needs_extent)
            return;
    const char *index = NULL;
    EACH (one, entry->levels)
        index = one.text == found->needed ? one.index : index;
    replace(
        e, found->extent->place.begin, found->extent->place.end,
        TEXT("[%s%s%s]", index != NULL ? index : "", index != NULL ? " < " : "", found->needed));
    add_externs_of(entry, &e->externs);

    /* The guess is the importer's own comment, and is now out of date. */
    const size_t end = after(e, found->written->place.end, ";"), last = line_end(e->old->file, end);
    if (!is_open(entry) && (end == last || starts_with(e->text + end, " // guess: ")) &&
        entry->remarks.count > 0 && is_first(found->written, "remarked"))
        replace(e, end, last, TEXT(" // %s", join(&heap, entry->remarks, "; ")));
}

static void add_declarations(editor *e)
{
    const source *file = e->old->file;
    EACH (structure, e->added) {
        EACH (base, structure->base_outlines)
            need_record(e, base);
        EACH (entry, structure->members)
            need_types_of(e, entry);
        replace(e, file->size, file->size, TEXT("\n%s", print_record(structure)));
    }
    size_t top = 0;
    EACH (item, e->old->items)
        if (item->kind == AST_INCLUDE || (item->is_extern && item->kind != AST_RECORD))
            top = line_end(file, item->name.place.end);
    EACH (line, e->externs) {
        const char *name = strrchr(line, ' ') + 1;
        if (!is_declared(e, substring(&heap, name, strlen(name) - 1)))
            replace(e, top, top, TEXT(top > 0 ? "\n%s" : "%s\n", line));
    }
}

/* At one place, what is inserted comes before what is replaced. */
static int compare_edits(const void *left, const void *right)
{
    const edit *a = left, *b = right;
    if (a->begin != b->begin)
        return a->begin < b->begin ? -1 : 1;
    return a->end != b->end ? (a->end < b->end ? -1 : 1) : a->order < b->order ? -1 : 1;
}

const char *updated_text(const existing *old, mismatches found, diagnostics *log)
{
    editor *e = MAKE(editor, old, .text = old->file->text);
    for (size_t i = 0; i < found.count; i++) {
        const mismatch *one = &found.items[i];
        if (one->kind == MISMATCH_MISSING)
            i += add_field(e, one) - 1;
        else if (one->kind == MISMATCH_HOLE && one->needed != NULL)
            fill_hole(e, one);
        else if (one->kind == MISMATCH_GONE ? !remove_field(e, found, one)
                                            : one->kind != MISMATCH_HOLE)
            report_mismatch(log, one);
    }
    add_declarations(e);
    if (e->edits.count > 0)
        qsort(e->edits.items, e->edits.count, sizeof(edit), compare_edits);

    size_t done = 0;
    EACH (one, e->edits) {
        arena_add_text(&heap, e->text + done, one.begin > done ? one.begin - done : 0);
        arena_add_text(&heap, one.text, strlen(one.text));
        done = one.end > done ? one.end : done;
    }
    arena_add_text(&heap, e->text + done, old->file->size - done);
    return arena_finish_text(&heap);
}
