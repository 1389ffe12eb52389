/*
 * clang leaves out statements that have errors, as when a library's headers are missing. An
 * assignment among them must not go unnoticed, so their words are searched for any.
 */
#include "code/translate.h"

static bool is_changed(word_place at)
{
    return is_among(word_text(at, 1), ASSIGNMENT_OPERATORS "++ -- ");
}

static bool may_be_passed_by_reference(const translator *t, const code_variable *local,
                                       word_place at)
{
    return t->file->language != DIALECT_C && local->type->kind == CODE_INTEGER &&
           !local->type->is_const && is_among(word_text(at, -1), " ( , >> ") &&
           is_among(word_text(at, 1), " ) , >> ; ");
}

static const char *offset_key(unsigned offset)
{
    return TEXT("%u", offset);
}

void note_named_field(translator *t, CXCursor at)
{
    const CXSourceLocation location = clang_getCursorLocation(at);
    is_first(&t->named_fields, offset_key(position_of(location).offset));
}

void forget_between(translator *t, node *sequence, CXCursor at, position begin, position end)
{
    if (t->file->errors.count == 0 || !clang_File_isEqual(begin.file, end.file))
        return;
    const long last = word_from(t->file, end).index;
    for (word_place name = word_from(t->file, begin); name.index < last; name.index++) {
        code_variable **local = dictionary_find(&heap, &t->local_names, word_text(name, 0));
        if (local != NULL && !is_among(word_text(name, -1), " . -> ") &&
            (is_changed(name) || is_among(word_text(name, -1), " ++ -- & ") ||
             may_be_passed_by_reference(t, *local, name)))
            ADD(sequence->operands,
                node_over(t, NODE_FORGET, at, &other_type, variable_node(t, at, *local), NULL));
    }
}

static bool is_skipped(const CXSourceRangeList *skipped, unsigned offset)
{
    for (unsigned i = 0; i < skipped->count; i++)
        if (position_of(clang_getRangeStart(skipped->ranges[i])).offset <= offset &&
            offset < position_of(clang_getRangeEnd(skipped->ranges[i])).offset)
            return true;
    return false;
}

void find_lost_assignments(translator *t)
{
    const char *path = text_of(clang_getTranslationUnitSpelling(t->file->unit));
    const position start = {clang_getFile(t->file->unit, path), 1, 0};
    CXSourceRangeList *skipped = clang_getSkippedRanges(t->file->unit, start.file);
    for (word_place at = word_from(t->file, start); at.index < (long)at.words->count; at.index++) {
        const word name = at.words->items[at.index];
        const code_fields namesakes = fields_named(name.text);
        const bool is_row = equal(word_text(at, 1), "[");
        word_place last = at;
        for (long depth = 0; is_row && (depth > 0 || equal(word_text(last, 1), "[")) &&
                             word_text(last, 1)[0] != '\0';) {
            last.index++;
            depth += equal(word_text(last, 0), "[") - equal(word_text(last, 0), "]");
        }
        if (namesakes.count == 0 || !is_changed(last) || is_skipped(skipped, name.offset) ||
            dictionary_find(&heap, &t->named_fields, offset_key(name.offset)) != NULL)
            continue;
        EACH (member, namesakes) {
            const code_type *inner = member->type->inner;
            if (is_row && (inner == NULL || inner->kind != CODE_POINTER))
                continue;
            member->uses.is_stepped |= !equal(word_text(last, 1), "=");
            if (is_among(word_text(at, -1), " . -> ; { } ) else "))
                member->lost_assignment = MAKE(node, .path = path, .line = name.line);
        }
    }
    clang_disposeSourceRangeList(skipped);
}
