#include "compare/compare.h"

#include "syntax/syntax.h"

#include <stdlib.h>
#include <unistd.h>

static void declare_names(existing *old, const source *file, ast_items items, strings folders)
{
    EACH (item, items) {
        if (item->name.text == NULL || !is_first(&old->names, item->name.text) ||
            item->kind != AST_IMPORT)
            continue;
        const char *path = TEXT("%.*s%s", (int)(base_name(file->path) - file->path), file->path,
                                item->name.text),
                   *problem = NULL;
        EACH (folder, folders)
            path = access(path, F_OK) == 0 ? path : TEXT("%s/%s", folder, item->name.text);
        const source *imported = source_read(&heap, path, &problem);
        if (imported == NULL)
            fail("cannot import '%s': %s", item->name.text, problem);
        declare_names(old, imported, parse(imported, &(diagnostics){.memory = &heap}), folders);
    }
}

existing *read_existing(const char *path, strings folders)
{
    const char *problem = NULL;
    existing *old = MAKE(existing, .file = source_read(&heap, path, &problem));
    if (old->file == NULL)
        fail("%s: %s", path, problem);
    diagnostics log = {.memory = &heap};
    old->items = parse(old->file, &log);
    if (log.count > 0) {
        diagnostics_print(&log, stderr, false);
        exit(1);
    }
    EACH (item, old->items)
        if (item->kind == AST_INCLUDE)
            ADD(old->includes, item->name.text);
    declare_names(old, old->file, old->items, folders);
    return old;
}

static outline *outline_for(description *whole, const ast_item *item)
{
    const CXCursor *found = item->kind == AST_RECORD && item->is_extern
                                ? find_record(whole->from, item->name.text)
                                : NULL;
    return found != NULL ? outline_of(whole, pattern_of(*found)) : NULL;
}

void choose_described(description *whole, const existing *old, diagnostics *log)
{
    EACH (item, old->items) {
        outline *structure = outline_for(whole, item);
        if (structure != NULL && structure->cursor.kind != CXCursor_ClassTemplate)
            structure->name = item->name.text;
        if (structure != NULL || item->kind != AST_RECORD || !item->is_extern)
            continue;
        report(log, item->name.place, "the headers define no '%s'", item->name.text);
        advise(log, "remove it, or name the file that defines it after the description");
    }
}

/* A written count as a polynomial over the struct's fields, or NULL if it is more than that. */
static const term *as_term(const code_record *structure, const ast_expression *written)
{
    if (written->kind == AST_NUMBER && matches(written->name.text, "[1-9][0-9]{0,8}"))
        return constant(strtol(written->name.text, NULL, 10));
    const code_field *named =
        written->kind == AST_NAME ? dictionary_find(&heap, structure, written->name.text) : NULL;
    if (named != NULL)
        return TERM(TERM_VALUE_AT, .a = member_of(TERM(TERM_SELF, 0), named));
    if (written->kind != AST_BINARY || written->op > OP_MULTIPLY)
        return NULL;
    const term *a = as_term(structure, written->operands.items[0]);
    const term *b = as_term(structure, written->operands.items[1]);
    return a != NULL && b != NULL ? apply(written->op, a, b) : NULL;
}

static const term *at_least_one(rewriter *how, const term *t)
{
    (void)how;
    return t->kind == TERM_VALUE_AT ? sum(t, constant(1)) : NULL;
}

static bool is_too_short(const member *entry, size_t depth, const ast_extent *written)
{
    const extent found = extent_of(entry->field, (int)depth);
    const bool is_count = written->kind <= AST_EXTENT_TARGET && written->first == NULL;
    const term *given = is_count ? as_term(entry->field->owner, written->value) : NULL;
    if (found.kind != EXTENT_COUNT || found.first != NULL || given == NULL)
        return false;
    const term *lack =
        rewrite(&(rewriter){.before = at_least_one}, folded(difference(found.count, given)));
    return !is_number(lack, 0) && looks_nonnegative(lack);
}

static bool has_attribute(const ast_field *written, const char *names)
{
    EACH (given, written->attributes)
        if (is_among(given.name.text, names))
            return true;
    return false;
}

static void compare_members(mismatches *found, const outline *structure, ast_fields written,
                            span holder, bool names_bases);

static void compare_extents(mismatches *found, mismatch about)
{
    const member *entry = about.owner->members.items[about.position];
    LIST(const ast_extent *) extents = {0};
    size_t n_stars = 0, n_pointers = 0;
    EACH (layer, about.written->layers) {
        n_stars += layer.stars.count;
        for (size_t i = 0; i < layer.extents.count; i++)
            ADD(extents, &layer.extents.items[i]);
    }
    EACH (one, entry->levels)
        n_pointers += one.type != NULL && one.type->kind == TYPE_POINTER;
    about.kind = MISMATCH_STARS;
    if (n_stars > n_pointers && entry->kind < BASE_FUNCTION && !entry->is_reference)
        ADD(*found, about);
    EACH (one, extents) {
        const bool matches_levels = extents.count == entry->levels.count && entry->field != NULL;
        about.extent = one;
        about.needed =
            matches_levels && entry->attribute == NULL ? entry->levels.items[one_at].text : NULL;
        about.kind = one->kind == AST_EXTENT_HOLE ? MISMATCH_HOLE : MISMATCH_TOO_SHORT;
        if (about.kind == MISMATCH_HOLE ||
            (about.needed != NULL && is_too_short(entry, one_at, one)))
            ADD(*found, about);
    }
    about = (mismatch){MISMATCH_HOLE, about.owner, about.position, .written = about.written};
    EACH (given, about.written->attributes)
        if (given.is_hole)
            ADD(*found, about);
}

static void compare_field(mismatches *found, mismatch about)
{
    const member *entry = about.owner->members.items[about.position];
    const ast_type *given = about.written->type;
    if (has_attribute(about.written, " host raw "))
        return;
    compare_extents(found, about);
    if (entry->nested != NULL && given->has_members && is_first(given, "compared"))
        compare_members(found, entry->nested, given->members, given->place, false);
}

static bool holds_name(const outline *structure, const char *name)
{
    EACH (entry, structure->members)
        if (equal(entry->name, name) ||
            (entry->name[0] == '\0' && entry->nested != NULL && holds_name(entry->nested, name)))
            return true;
    return false;
}

static bool shares_a_name(const outline *structure, ast_fields written)
{
    EACH (one, written)
        if (one->name.text != NULL
                ? holds_name(structure, one->name.text)
                : one->type != NULL && shares_a_name(structure, one->type->members))
            return true;
    return false;
}

/* What has no name is known by its members, or by being a bit-field. */
static const ast_field *find_nameless(const member *entry, ast_fields nameless)
{
    EACH (one, nameless)
        if ((entry->nested != NULL ? shares_a_name(entry->nested, one->type->members)
                                   : one->width != NULL) &&
            is_first(one, "matched"))
            return one;
    return NULL;
}

typedef struct comparison {
    mismatches *found;
    mismatch about; /* its `written` is the latest field that was matched */
    ast_fields nameless;
    bool hides_rest, names_bases;
} comparison;

static void match_fields(comparison *c, const outline *structure, bool is_inherited)
{
    /* A description that names no bases lists their fields first. */
    EACH (base, structure->base_outlines)
        if (base->members.count + base->base_outlines.count > 0)
            match_fields(c, base, true);
    c->about.owner = structure;
    EACH (entry, structure->members) {
        const ast_field *match = entry->name[0] == '\0'
                                     ? find_nameless(entry, c->nameless)
                                     : dictionary_find(&heap, c->about.siblings.items, entry->name);
        c->about.position = entry_at;
        if (match == NULL) {
            c->about.kind = MISMATCH_MISSING;
            if (!c->hides_rest && !(is_inherited && c->names_bases))
                ADD(*c->found, c->about);
            continue;
        }
        const bool is_early = !structure->is_union && c->about.written != NULL &&
                              match->place.begin < c->about.written->place.begin;
        is_first(match, "matched");
        c->about.written = match;
        c->about.kind = MISMATCH_MISPLACED;
        if (is_early)
            ADD(*c->found, c->about);
        compare_field(c->found, c->about);
    }
}

static void compare_members(mismatches *found, const outline *structure, ast_fields written,
                            span holder, bool names_bases)
{
    comparison c = {found, {.holder = holder, .siblings = written}, .names_bases = names_bases};
    EACH (one, written) {
        c.hides_rest |= one->type == NULL && one->name.text == NULL;
        if (one->type != NULL && one->type->name.text != NULL &&
            equal(one->type->name.text, "virtual"))
            is_first(one, "matched");
        else if (one->name.text != NULL)
            dictionary_add(&heap, written.items, one->name.text, one);
        else if (one->type != NULL)
            ADD(c.nameless, one);
    }
    match_fields(&c, structure, false);
    EACH (one, written)
        if (one->type != NULL && is_first(one, "matched"))
            ADD(*found, {MISMATCH_GONE, structure, .written = one, .siblings = written});
}

mismatches find_mismatches(description *whole, const existing *old)
{
    mismatches found = {0};
    EACH (item, old->items) {
        const outline *structure = outline_for(whole, item);
        if (structure != NULL)
            compare_members(&found, structure, item->members, item->name.place,
                            item->bases.count > 0);
    }
    return found;
}

static void report_missing(diagnostics *log, const mismatch *found)
{
    size_t next = found->position;
    const char *name = found->owner->members.items[next]->name;
    const char *line = print_member(found->owner, &next, 0);
    const position at =
        position_of(clang_getCursorLocation(found->owner->members.items[found->position]->cursor));
    const span near = found->written != NULL ? found->written->place : found->holder;
    report_unplaced(log, "%s:%zu: the %s '%s' (%s:%u) is not described", near.file->path,
                    line_number(near), found->owner->is_union ? "union member" : "field",
                    name[0] != '\0' ? name : "without a name", base_name(path_of(at.file)),
                    at.line);
    advise(log, "run cudagen-import --update, or add: %.*s", (int)strcspn(line, "\n"), line);
}

void report_mismatch(diagnostics *log, const mismatch *found)
{
    if (found->kind == MISMATCH_MISSING) {
        report_missing(log, found);
        return;
    }
    const char *name =
        found->written->name.text != NULL ? found->written->name.text : "this member";
    const span place = found->extent != NULL ? found->extent->place : found->written->place;
    switch (found->kind) {
    case MISMATCH_GONE:
        report(log, place, "the header has no '%s' here", name);
        advise(log, "remove it");
        break;
    case MISMATCH_MISPLACED:
        report(log, place, "'%s' comes later in the header", name);
        advise(log, "list the fields in the header's order");
        break;
    case MISMATCH_STARS:
        report(log, place, "'%s' has fewer stars in the header", name);
        advise(log, "declare it as the header does");
        break;
    case MISMATCH_HOLE:
        report(log, place, "'%s' still has a hole", name);
        advise(log, "settle it, or run cudagen-import --update with --source");
        break;
    default:
        report(log, place, "'%s' is allocated with more than this: see %s", name,
               join(&heap, found->owner->members.items[found->position]->remarks, ", "));
        advise(log, "write the extent that the source gives");
        correct(log, place, "[%s]", found->needed);
    }
}
