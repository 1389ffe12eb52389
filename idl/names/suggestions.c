/* Reports unknown names and missing extents, with the nearest name or likeliest count as a fix. */
#include "names/names.h"

#include "model/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

typedef struct nearest {
    const char *wanted, *name;
    size_t distance;
} nearest;

static nearest start_search(const char *wanted)
{
    const size_t length = strlen(wanted);
    return (nearest){wanted, NULL, length < 3 ? 1 : length < 6 ? 2 : 3};
}

static void consider(nearest *best, const char *name)
{
    if (name == NULL || best->distance == 0)
        return;
    const char *last_scope = strrchr(name, ':');
    const bool lacks_scope = last_scope != NULL && equal(last_scope + 1, best->wanted);
    const size_t distance = lacks_scope ? 0 : edit_distance(best->wanted, name, best->distance - 1);
    if (distance < best->distance)
        *best = (nearest){best->wanted, name, distance};
}

static void consider_fields(nearest *best, const group *fields)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        consider(best, member->name);
        if (is_anonymous(member))
            consider_fields(best, member->type->group);
    }
}

static void consider_variables(nearest *best, variables list)
{
    for (size_t i = 0; i < list.count; i++)
        consider(best, list.items[i]->name);
}

static void consider_symbols(nearest *best, const lowering *l, bool wants_type)
{
    for (size_t i = 0; i < l->symbols.count && !l->log->is_full; i++) {
        const declaration *declared = &l->symbols.items[i]->declared;
        if ((declared->kind < DECLARED_CONSTANT) == wants_type)
            consider(best, declared->name);
    }
}

static bool suggest(const lowering *l, nearest best, span place)
{
    if (best.name != NULL) {
        advise(l->log, "did you mean '%s'?", best.name);
        correct(l->log, place, "%s", best.name);
    }
    return best.name != NULL;
}

void report_own_struct(const lowering *l, ast_name name)
{
    const char *after = name.place.file->text + name.place.end;
    report(l->log, name.place, "a struct's own fields are named without '%s'", name.text);
    advise(l->log, "write the field's name alone");
    name.place.end += starts_with(after, "->") ? 2 : *after == '.';
    correct(l->log, name.place, "%s", "");
}

/* A declaration that is missing is one mistake, however often its name is used. */
static bool is_first_mention(const lowering *l, const void *within, const char *name)
{
    return dictionary_add(l->memory, within, name, l->unit) == NULL;
}

static bool is_in_capitals(const char *name)
{
    return strpbrk(name, "abcdefghijklmnopqrstuvwxyz") == NULL;
}

void report_unknown_name(const scope *in, ast_name name)
{
    const lowering *l = in->l;
    if (is_among(name.text, " this self ")) {
        report_own_struct(l, name);
        return;
    }
    if (equal(name.text, "it")) {
        report(l->log, name.place, "'it' has a meaning only after 'until' and in @as");
        return;
    }

    for (size_t i = 0; i < in->hidden_indices; i++) {
        if (equal(in->indices.items[in->indices.count + i]->name, name.text)) {
            report(l->log, name.place, "the index '%s' can be used only to the right of its extent",
                   name.text);
            return;
        }
    }
    if (!is_first_mention(l, in->owner != NULL ? &in->owner->drafts : (const void *)&l->unit->file,
                          name.text))
        return;

    nearest best = start_search(name.text);
    consider_variables(&best, in->indices);
    for (const group *fields = in->group; fields != NULL;
         fields = fields->holder != NULL ? fields->holder->parent : NULL)
        consider_fields(&best, fields);
    if (in->owner != NULL) {
        consider_variables(&best, in->owner->declared.record->parameters);
        consider_variables(&best, in->owner->declared.record->template_parameters);
        consider(&best, "string");
    }
    consider_symbols(&best, l, false);
    consider(&best, "NULL");
    if (best.name == NULL && in->indices.count > 0 && strlen(name.text) == 1)
        best.name = LAST(in->indices)->name;

    report(l->log, name.place, "unknown name '%s'", name.text);
    /* In capitals it is more likely a header's macro than a typo for a field in lower case. */
    if (best.name != NULL && is_in_capitals(name.text) && !is_in_capitals(best.name))
        advise(l->log, "write 'extern const %s;' if a header defines it, or did you mean '%s'?",
               name.text, best.name);
    else if (!suggest(l, best, name.place))
        advise(l->log,
               "declare it: as a field, a parameter, 'extern const %s;' or 'extern int %s;'",
               name.text, name.text);
}

void report_unknown_member(lowering *l, const group *fields, ast_name name, span whole)
{
    nearest best = start_search(name.text);
    consider_fields(&best, fields);
    report(l->log, name.place, "'%s' has no field '%s'", span_text(l->memory, whole), name.text);
    suggest(l, best, name.place);
}

static const char *const nicknames[][2] = {{"uchar", "unsigned char"}, {"ushort", "unsigned short"},
                                           {"uint", "unsigned int"},   {"ulong", "unsigned long"},
                                           {"byte", "unsigned char"},  {"ssize_t", "ptrdiff_t"}};

/* A built-in type of another sign or width is a near miss in spelling only. */
static bool keeps_meaning(const char *written, const char *candidate)
{
    const char *digits = written + strcspn(written, "0123456789");
    const char *other_digits = candidate + strcspn(candidate, "0123456789");
    return (*written == 'u') == (*candidate == 'u') &&
           strtol(digits, NULL, 10) == strtol(other_digits, NULL, 10);
}

void report_unknown_type(const scope *in, const ast_type *written)
{
    const lowering *l = in->l;
    const ast_name name = written->name;
    if (starts_with(name.text, "std::")) {
        report_unsupported_standard(l, written);
        return;
    }

    if (!is_first_mention(l, &l->unit->declarations, name.text))
        return;
    report(l->log, name.place, "unknown type '%s'", name.text);
    if (equal(name.text, "string") && l->program->language == LANGUAGE_C) {
        advise(l->log, "a C string is written 'char *name[string];'");
        return;
    }
    if (find_standard(format(l->memory, "std::%s", name.text)) != NULL) {
        advise(l->log, "write its namespace too");
        correct(l->log, name.place, "std::%s", name.text);
        return;
    }
    if (written->angle_arguments.text != NULL) {
        advise(
            l->log,
            "describe it, with 'extern template(typename T) %s < ... >', or mark the field @host",
            name.text);
        return;
    }
    nearest best = start_search(name.text);
    for (size_t i = 0; i < LENGTH(nicknames); i++)
        if (equal(nicknames[i][0], name.text))
            best = (nearest){name.text, nicknames[i][1], 0};
    consider_symbols(&best, l, true);
    for (size_t i = 0; builtin_name(i) != NULL; i++)
        if (keeps_meaning(name.text, builtin_name(i)))
            consider(&best, builtin_name(i));
    if (!suggest(l, best, name.place))
        advise(l->log,
               "describe or import it; or declare 'extern scalar %s;' for a number, with @raw for "
               "other plain bits; or mark the field @host",
               name.text);
}

static bool counts_another_field(const lowering *l, const group *fields, const char *name)
{
    return starts_with(name, "n_") && find_member(l, fields, name + strlen("n_")) != NULL;
}

const draft *misspelt_count(const lowering *l, const group *fields, const char *name)
{
    const size_t limit = strlen(name) < 8 ? 1 : 2;
    for (size_t i = 0; i < fields->fields.count; i++) {
        const draft *other = draft_of(fields->fields.items[i]);
        const char *other_name = other->field.name;
        if (other->syntax == NULL || other_name == NULL || other->syntax->parts > 0 ||
            counts_another_field(l, fields, other_name))
            continue;
        if (edit_distance(name, other_name, limit) <= limit ||
            (starts_with(other_name, "num_") && equal(other_name + strlen("num"), name + 1)))
            return other;
    }
    return NULL;
}

static bool could_count(const field *member)
{
    if (member->name == NULL || member->type == NULL || member->treatment == TREAT_HOST)
        return false;
    const builtin *facts = builtin_of(member->type);
    return facts != NULL && facts->bits > 8;
}

/* Up to `wanted` integer fields: one named after `member`, else the nearest, in their order. */
static strings guess_counts(const lowering *l, const field *member, size_t wanted)
{
    const group *fields = member->parent;
    strings names = {0};
    for (size_t i = 0; i < fields->fields.count && wanted == 1; i++) {
        const field *other = fields->fields.items[i];
        if (could_count(other) && strlen(member->name) > 2 && strstr(other->name, member->name)) {
            APPEND(l->memory, names, other->name);
            return names;
        }
    }

    size_t first = member->position;
    for (size_t found = 0; first > 0 && found < wanted;)
        found += could_count(fields->fields.items[--first]);
    for (size_t i = first; i < fields->fields.count && names.count < wanted; i++)
        if (could_count(fields->fields.items[i]))
            APPEND(l->memory, names, fields->fields.items[i]->name);
    return names;
}

/* In `float *p[3]`, the inline extent that was probably meant for the pointer. */
static const ast_extent *mistaken_extent(const draft *member, size_t at_level, size_t missing)
{
    if (at_level < missing)
        return NULL;
    const level *candidate = &member->levels.items[at_level - missing];
    const bool fits = member->levels.items[at_level - 1].kind == LEVEL_INLINE &&
                      candidate->kind == LEVEL_INLINE && !candidate->is_in_base &&
                      candidate->extents->index.text == NULL &&
                      candidate->layer == member->levels.items[at_level].layer;
    return fits ? candidate->extents : NULL;
}

void report_missing_extent(const scope *in, const draft *member, size_t at_level)
{
    const lowering *l = in->l;
    const field *f = &member->field;
    const level *steps = member->levels.items;
    size_t end = at_level;
    while (end < member->levels.count && steps[end].layer == steps[at_level].layer)
        end++;
    const bool reaches_base = end == member->levels.count;
    const bool ends_in_text = reaches_base && is_builtin(member->base, "char");
    const bool ends_in_struct = reaches_base && record_of(member->base) != NULL;
    size_t open = 0;
    for (size_t i = at_level; i < end; i++)
        open += !steps[i].is_single && (steps[i].kind == LEVEL_POINTER || !steps[i].is_in_base);
    const size_t missing = MAX(open - ends_in_struct, 1);

    const ast_extent *mistaken = mistaken_extent(member, at_level, missing);
    if (mistaken != NULL)
        report(l->log, f->place, "'%s' is an array of pointers with no extent: in C it is '%s'",
               f->name, spell_declaration(l->program, f->type, f->name));
    else
        report(l->log, f->place, "'%s' does not say how much %s at", f->name,
               at_level > 0 ? "each of its pointers points" : "it points");

    if (mistaken != NULL && !ends_in_text) {
        advise(l->log, "add an extent for what they point at, or a colon if you meant one pointer");
        correct(l->log, span_before(mistaken->value->place), ":");
        return;
    }

    const strings counts = guess_counts(l, f, missing - ends_in_text);
    strings extents = {0};
    for (size_t i = 0; i < missing - ends_in_text; i++)
        add_text(l->memory, &extents, "[%s]", i < counts.count ? counts.items[i] : ":1");
    if (ends_in_text)
        APPEND(l->memory, extents, "[string]");
    advise(l->log, "give an extent ([:1] for one), or mark it @host or @raw");
    correct(l->log, steps[at_level].layer->suffix_end, "%s", join(l->memory, extents, ""));
}

void report_bare_pointer(const lowering *l, const draft *member)
{
    const level *last = &LAST(member->levels);
    const strings counts = guess_counts(l, &member->field, 1);
    const bool has_guess = counts.count > 0 && member->levels.count == 1;
    report(l->log, member->field.place,
           "'%s' does not say whether it points at one '%s' or at an array of them",
           member->field.name, record_of(member->base)->declaration->name);
    advise(l->log, "in an extern struct, give an extent ([:1] for one)");
    correct(l->log, last->layer->suffix_end, "[%s]", has_guess ? counts.items[0] : ":1");
}
