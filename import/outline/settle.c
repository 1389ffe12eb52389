/* Gives each pointer what the header states, else what the sources show, else a hole and a guess.
 */
#include "outline/outline.h"

typedef struct settler {
    const description *whole;
    bool accepts_guesses;
} settler;

bool is_open(const member *entry)
{
    EACH (one, entry->levels)
        if (one.needs_extent && one.text == NULL && entry->attribute == NULL)
            return true;
    return entry->is_hole || entry->needs_condition;
}

typedef struct describer {
    rewriter how;
    const parsed_file *file;
} describer;

/* Generated code sees only the headers, so a macro of a source file becomes its number. A struct
 * that is written in place has no parameters, and uses the fields around it. */
static const term *as_described(rewriter *how, const term *t)
{
    const parameter *given = t->kind == TERM_PARAMETER ? parameter_numbered(t->number) : NULL;
    if (given != NULL && given->record->is_in_place)
        return rewrite(how, given->arguments.items[0].value);
    const bool is_seen = t->kind == TERM_NAMED && t->name != NULL &&
                         find_macro(((describer *)how)->file, t->name) != NULL;
    return t->kind == TERM_NAMED && !is_seen ? t->a : NULL;
}

static const char *index_name(const member *entry, int64_t number)
{
    const char *name = TEXT("%c", (int)('i' + number));
    while (dictionary_find(&heap, entry->field->owner, name) != NULL)
        name = TEXT("%s%c", name, name[0]);
    return name;
}

/* Also names the indices, and declares the constants and globals, that `value` uses. */
static const char *spell_for(const settler *s, member *entry, const term *value)
{
    value = rewrite(&(describer){{.before = as_described}, s->whole->from->file}.how, value);
    const char *names[MAX_LEVELS] = {0};
    terms indices = {0}, macros = {0}, globals = {0};
    collect_parts(value, TERM_INDEX, &indices);
    collect_parts(value, TERM_NAMED, &macros);
    collect_parts(value, TERM_VARIABLE, &globals);
    EACH (index, indices)
        entry->levels.items[index->number].index = names[index->number] =
            index_name(entry, index->number);
    EACH (macro, macros)
        add_text(&heap, &entry->externs, "extern const %s;", macro->name);
    EACH (global, globals)
        if (!global->variable->is_template_parameter)
            add_text(&heap, &entry->externs, "extern %s %s;", global->variable->type->declared_as,
                     global->variable->name);
    return spell_term(value, names);
}

/* An extent without such a part would be taken for the length of an inline array. */
static bool is_known_late(const term *t)
{
    return t->kind == TERM_SELF || t->kind == TERM_INDEX || t->kind == TERM_PARAMETER ||
           (t->kind == TERM_VARIABLE && !t->variable->is_template_parameter);
}

static const char *spell_count(const settler *s, member *entry, const level *at, extent found)
{
    const char *count = spell_for(s, entry, found.count);
    if (found.first != NULL)
        return TEXT("%s:%s", spell_for(s, entry, found.first), count);
    const bool is_pointer = at->type == NULL || at->type->kind == TYPE_POINTER;
    return is_pointer && find_part(found.count, is_known_late) == NULL ? TEXT(":%s", count) : count;
}

static bool is_index(const term *t)
{
    return t->kind == TERM_INDEX;
}

/* Returns whether names may still be used to guess: they could contradict an allocation. */
static bool fill_from_sources(const settler *s, member *entry)
{
    bool may_use_names = true;
    for (size_t i = 0; i < entry->levels.count; i++) {
        level *at = &entry->levels.items[i];
        const extent found = extent_of(entry->field, (int)i);
        if (!at->needs_extent || at->text != NULL)
            continue;
        if (found.kind == EXTENT_DEVICE) {
            entry->attribute = "@raw";
            add_text(&heap, &entry->remarks, "%s assigns a device pointer", line_of(found.at));
            break;
        }
        if (found.kind != EXTENT_HOLE) {
            at->text = found.kind == EXTENT_COUNT    ? spell_count(s, entry, at, found)
                       : found.kind == EXTENT_STRING ? "string"
                                                     : ":0";
            add_once(&heap, &entry->remarks, line_of(found.at));
        } else if (found.evidence != NULL) {
            if (found.count != NULL && find_part(found.count, is_index) == NULL)
                at->guess = spell_count(s, entry, at, found);
            may_use_names &= !found.is_allocated;
            add_once(&heap, &entry->remarks, found.evidence);
        }
    }
    return may_use_names;
}

static void add_arguments(const settler *s, member *entry)
{
    const parameters wanted = parameters_of(entry->target->record);
    strings arguments = {0};
    EACH (one, wanted) {
        const char *text = one->name;
        EACH (given, one->arguments)
            text = given.holder == entry->field ? spell_for(s, entry, given.value) : text;
        ADD(arguments, text);
    }
    if (arguments.count > 0)
        entry->base->name = TEXT("%s(%s)", entry->base->name, join(&heap, arguments, ", "));
}

/* A field that no extent can describe. */
static void settle_attribute(member *entry)
{
    const strings functions = entry->field->uses.functions;
    entry->is_hole = entry->kind != BASE_HOST_ONLY;
    entry->attribute = entry->is_hole ? NULL : "@host";
    entry->guessed_attribute = entry->kind == BASE_FUNCTION && functions.count > 0
                                   ? TEXT("@functions(%s)", join(&heap, functions, ", "))
                                   : "@host";
    if (entry->is_hole && equal(entry->guessed_attribute, "@host"))
        ADD(entry->remarks, entry->kind == BASE_FUNCTION ? "a kernel cannot call it under @host"
                            : entry->kind == BASE_INCOMPLETE
                                ? "its target is a union, or is not defined here"
                                : "this type cannot be sent");
}

static void offer_guess(const settler *s, member *entry)
{
    const char *guess = "";
    bool is_whole = true, has_any = false;
    EACH (one, entry->levels) {
        if (!one.needs_extent)
            continue;
        const char *text = one.text != NULL ? one.text : one.guess;
        guess = TEXT("%s[%s]", guess, text != NULL ? text : "?");
        is_whole &= text != NULL;
        has_any |= one.text == NULL && one.guess != NULL;
    }
    if (entry->guessed_attribute == NULL && !has_any)
        return;
    strings remarks = {0};
    if (s->accepts_guesses && (entry->guessed_attribute != NULL || is_whole)) {
        ADD(remarks, "guessed");
        entry->attribute = entry->guessed_attribute;
        entry->needs_condition &= entry->attribute == NULL;
        entry->is_hole = false;
        for (size_t i = 0; i < entry->levels.count; i++)
            if (entry->levels.items[i].text == NULL)
                entry->levels.items[i].text = entry->levels.items[i].guess;
    } else {
        add_text(&heap, &remarks, "guess: %s",
                 entry->guessed_attribute ? entry->guessed_attribute : guess);
    }
    EACH (remark, entry->remarks)
        ADD(remarks, remark);
    entry->remarks = remarks;
}

/* `std::vector<T *>` takes each pointer for one struct, which is wrong if one leads to an array. */
static void settle_inner_pointers(const settler *s, member *entry)
{
    bool is_sure = true;
    EACH (target, entry->pointed_at)
        is_sure &= target->record->is_polymorphic ||
                   (target->record->is_allocated_alone && !target->record->is_in_arrays);
    if (is_sure)
        return;
    entry->is_hole = !s->accepts_guesses;
    ADD(entry->remarks, s->accepts_guesses
                            ? "guessed: each pointer in it leads to one struct"
                            : "guess: no extent, if each pointer in it leads to one struct");
}

static void settle_member(const settler *s, member *entry)
{
    if (entry->kind >= BASE_FUNCTION) {
        settle_attribute(entry);
    } else if (entry->levels.count > 0) {
        level *first = entry->levels.items;
        while (first < &LAST(entry->levels) && !first->needs_extent)
            first++;
        first->text = first->needs_extent ? stated_count(s->whole, entry) : NULL;
        const bool may_use_names = fill_from_sources(s, entry);
        if (is_open(entry))
            guess_extents(entry, may_use_names);
    }
    if (entry->kind < BASE_FUNCTION)
        settle_inner_pointers(s, entry);
    if (entry->target != NULL)
        add_arguments(s, entry);
    entry->needs_condition &= entry->attribute == NULL;
    if (!is_open(entry))
        return;
    offer_guess(s, entry);
    if (comment_of(entry)[0] != '\0')
        add_text(&heap, &entry->remarks, "the header says \"%s\"", comment_of(entry));
}

static void settle_record(const settler *s, const outline *structure)
{
    if (!is_first(structure, "settled"))
        return;
    EACH (entry, structure->members) {
        if (entry->nested != NULL)
            settle_record(s, entry->nested);
        if (entry->field != NULL)
            settle_member(s, entry);
        if (entry->needs_condition)
            ADD(entry->remarks, "say when the union holds this member");
    }
}

void settle_extents(const description *whole, bool accepts_guesses)
{
    EACH (structure, whole->records)
        settle_record(&(settler){whole, accepts_guesses}, structure);
}
