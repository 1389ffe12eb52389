/*
 * Checks, at compile time, that what the IDL says of the user's own code is true.
 *
 * Descriptors take every offset from the real struct, so it may be packed or over-aligned. What
 * must hold is that the fields have the types listed, come in that order, and are all there is.
 */
#include "emit/emit.h"

#include <string.h>

typedef struct checker {
    generator *g;
    strings lines;
} checker;

static const char *check_text(const generator *g, const char *condition, const char *message)
{
    return FORMAT(g, "CUDAGEN_CHECK(%s, \"%s\");", condition, message);
}

static void check(checker *c, const char *condition, const char *message)
{
    APPEND(c->g->memory, c->lines, check_text(c->g, condition, message));
}

/* A check whose message cudagen_checks.h makes from the field's name. */
static void check_field(checker *c, const char *macro, const field *member, const char *rest)
{
    ADD(c->g, c->lines, "CUDAGEN_CHECK_%s(\"%s\", %s);", macro, field_title(c->g, member), rest);
}

static const char *scalar_name(const generator *g, const declaration *scalar)
{
    return spell_type(g->program, &(type){TYPE_NAMED, .named = scalar});
}

void emit_extern_checks(generator *g, const declaration *declared)
{
    const bool is_scalar = declared->kind == DECLARED_SCALAR;
    if (declared->is_raw) {
        ADD(g, g->definitions, "CUDAGEN_CHECK_RAW(\"%s\", \"\", %s);", declared->name,
            scalar_name(g, declared));
        return;
    }
    if (!is_scalar && declared->kind != DECLARED_CONSTANT)
        return;
    const char *condition = is_scalar
                                ? FORMAT(g, "CUDAGEN_IS_NUMBERS(%s)", scalar_name(g, declared))
                                : FORMAT(g, "CUDAGEN_IS_INTEGER(__typeof__(%s))", declared->name);
    const char *message = is_scalar
                              ? FORMAT(g,
                                       "extern scalar %s must be an integer, a float, a double, an "
                                       "enum or an array of them",
                                       declared->name)
                              : FORMAT(g, "extern const %s must be an integer", declared->name);
    APPEND(g->memory, g->definitions, check_text(g, condition, message));
}

static const char *member_of_self(const generator *g, const field *member)
{
    return member_in(g, g->names.self, member);
}

static void check_type(checker *c, const field *member)
{
    generator *g = c->g;
    const char *place = member_of_self(g, member),
               *type_name = spell_type(g->program, member->type);
    if (member->width != NULL) {
        ADD(g, c->lines, "(void)sizeof((int)%s);", place);
        return;
    }
    if (!is_flexible(member) && is_exposed(member) && member == outermost_field(member)) {
        check_field(c, "MEMBER", member,
                    FORMAT(g, "%s, (%s), %s", member->name, g->type, type_name));
        return;
    }
    if (!is_flexible(member)) {
        check_field(c, "TYPE", member, FORMAT(g, "%s, %s", place, type_name));
        return;
    }
    /* Older code gives a flexible array the length 1 or 0. */
    check(c,
          FORMAT(g, "CUDAGEN_IS_ARRAY(%s) && CUDAGEN_HAS_TYPE(%s[0], %s)", place, place,
                 spell_type(g->program, member->type->inner)),
          FORMAT(g, "%s is not of the type %s, as in the IDL", field_title(g, member), type_name));
}

/* That of the field's type. The field's own is less in a packed struct. */
static const char *natural_alignment(const generator *g, const field *member)
{
    if (member->width != NULL)
        return alignment_of(g, member->type);
    return FORMAT(g, "__alignof__(__typeof__(%s))", member_of_self(g, member));
}

/* Adds the alignments that can cause padding inside an anonymous struct or union. */
static void add_inner_alignments(const generator *g, const group *fields, strings *alignments)
{
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (is_anonymous(member))
            add_inner_alignments(g, member->type->group, alignments);
        else
            APPEND(g->memory, *alignments, natural_alignment(g, member));
    }
}

/*
 * Padding among `fields` is shorter than one of these: the alignment of the nearest type around
 * them that has a name, or, since that one may be packed, of a member of an anonymous type within
 * it.
 */
static strings padding_bounds(const generator *g, const group *fields)
{
    strings bounds = {0};
    const group *outermost = NULL;
    for (; fields->holder != NULL && is_anonymous(fields->holder); fields = fields->holder->parent)
        outermost = fields;
    APPEND(g->memory, bounds,
           fields->holder != NULL ? natural_alignment(g, fields->holder)
                                  : alignment_of(g, g->record->self->type));
    if (outermost != NULL)
        add_inner_alignments(g, outermost, &bounds);
    return bounds;
}

static const char *ends_at(const generator *g, const group *fields, const char *offset);

/* Whether only padding lies between. If the order is wrong, the difference wraps around. */
static const char *is_followed_at(const generator *g, const field *member, const char *offset)
{
    if (member->width != NULL)
        return FORMAT(g, "%s - %s <= %s", offset, field_begin(g, g->type, member),
                      size_of(g, member->type));
    if (is_anonymous(member))
        return ends_at(g, member->type->group, offset);
    strings choices = padding_bounds(g, member->parent);
    for (size_t i = 0; i < choices.count; i++)
        choices.items[i] =
            FORMAT(g, "%s - %s < %s", offset, field_end(g, g->type, member), choices.items[i]);
    return join(g->memory, choices, " || ");
}

/* The same for the last member of a struct, or the largest of a union. */
static const char *ends_at(const generator *g, const group *fields, const char *offset)
{
    strings choices = {0};
    for (size_t i = fields->is_union ? 0 : fields->fields.count - 1; i < fields->fields.count; i++)
        APPEND(g->memory, choices, is_followed_at(g, fields->fields.items[i], offset));
    return join(g->memory, choices, " || ");
}

static void check_order(checker *c, const field *member, const char *next_offset, bool is_adjacent)
{
    generator *g = c->g;
    const char *end =
        is_anonymous(member) ? field_begin(g, g->type, member) : field_end(g, g->type, member);
    check_field(c, "NEXT", member,
                is_adjacent ? is_followed_at(g, member, next_offset)
                            : FORMAT(g, "%s >= %s", next_offset, end));
}

/* A member that was left out shows if it makes the union larger, or aligned more strictly. */
static void check_union_size(checker *c, const field *holder)
{
    generator *g = c->g;
    const group *fields = holder->type->group;
    const char *alignment = natural_alignment(g, holder);
    strings as_strict = {0};
    add_inner_alignments(g, fields, &as_strict);
    for (size_t i = 0; i < as_strict.count; i++)
        as_strict.items[i] = FORMAT(g, "%s >= %s", as_strict.items[i], alignment);
    /* More than a pointer's alignment is likelier to come from an attribute than from a member. */
    ADD(g, as_strict, "%s > sizeof(void *)", alignment);
    check(
        c,
        FORMAT(g, "(%s) && (%s)", ends_at(g, fields, field_end(g, g->type, holder)),
               join(g->memory, as_strict, " || ")),
        FORMAT(g, "the union %s has a member that the IDL does not list", field_title(g, holder)));
}

/* A class's own fields follow its bases, and the pointer to its virtual table. */
static const char *comes_first(const generator *g, const char *offset)
{
    strings classes = {0};
    APPEND(g->memory, classes, g->type);
    for (size_t i = 0; i < g->record->bases.count; i++)
        APPEND(g->memory, classes, spell_instance(g, g->record->bases.items[i]));
    return FORMAT(g, "cudagen_detail::comes_first<%s>(%s)", join(g->memory, classes, ", "), offset);
}

/* The bases' own descriptions check what is inherited. */
static size_t first_own_field(const group *fields)
{
    size_t first = 0;
    while (first < fields->fields.count && fields->fields.items[first]->inherited_from != NULL)
        first++;
    return first;
}

static void check_places(checker *c, const group *fields)
{
    generator *g = c->g;
    const field *holder = fields->holder, *previous = NULL;
    const char *begin = holder != NULL ? field_begin(g, g->type, holder) : "0";
    const size_t first = first_own_field(fields);
    if (first == fields->fields.count)
        check(c,
              FORMAT(g, "std::is_empty_v<%s> || %s", g->type,
                     comes_first(g, FORMAT(g, "sizeof(%s)", g->type))),
              FORMAT(g, "%s has a field that the IDL does not list", g->record->declaration->name));
    for (size_t i = first; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->width != NULL)
            continue;
        const char *offset = field_begin(g, g->type, member);
        if (i == first && holder == NULL && g->is_cpp) {
            check_field(c, "FIRST", member, comes_first(g, offset));
        } else if (fields->is_union || i == 0) {
            if (!equal(offset, begin))
                check_field(c, "FIRST", member, FORMAT(g, "%s == %s", offset, begin));
        } else if (previous != NULL) {
            check_order(c, previous, offset, previous->position + 1 == i);
        }
        previous = member;
    }

    if (fields->is_union && holder != NULL && holder->name != NULL)
        check_union_size(c, holder);
    const bool has_end = !fields->is_union && (holder == NULL || holder->name != NULL);
    if (has_end && previous != NULL && previous == LAST(fields->fields) && !is_flexible(previous))
        check_order(c, previous,
                    holder != NULL ? field_end(g, g->type, holder)
                                   : FORMAT(g, "sizeof(%s)", g->type),
                    true);
}

/* C++ moves a pointer when it converts it to a base that does not come first, and @as does not. */
static void check_targets(checker *c, const field *member, const type *declared, const shape *s)
{
    generator *g = c->g;
    if (s == NULL || s->within != NULL)
        return;
    if (s->kind == SHAPE_POINTER || s->kind == SHAPE_SCRATCH)
        declared = underlying(s->type)->inner;
    check_targets(c, member, declared, s->inner);
    check_targets(c, member, declared, s->otherwise);

    const declaration *base = declared != NULL ? underlying(declared)->named : NULL;
    const declaration *derived =
        s->inner == NULL && s->type != NULL ? underlying(s->type)->named : NULL;
    if (base == NULL || derived == NULL || base == derived || !derived->is_extern ||
        (base->record == NULL && !base->is_raw))
        return;
    const char *condition = FORMAT(g, "CUDAGEN_STARTS_WITH_BASE(%s, %s)",
                                   spell_instance(g, declared), spell_instance(g, s->type));
    const char *message = FORMAT(g,
                                 "%s cannot be @as(%s), which does not start with its %s: declare "
                                 "the pointer with the first base, or with the class itself",
                                 field_title(g, member), derived->name, base->name);
    add_once(g->memory, &c->lines, check_text(g, condition, message));
}

static void check_fields(checker *c, const group *fields)
{
    generator *g = c->g;
    const bool is_extern = g->record->declaration->is_extern;
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->type->is_reference)
            check_field(c, "REFERENCE", member, field_begin(g, g->type, member));
        if (member->inherited_from != NULL)
            continue;
        if (member->type->kind == TYPE_GROUP)
            check_fields(c, member->type->group);
        else if (is_extern && member->name != NULL)
            check_type(c, member);

        const type *held = innermost_element(member->type);
        if (member->treatment == TREAT_RAW && held->kind == TYPE_NAMED && held->named->is_extern)
            check_field(c, "RAW", member,
                        FORMAT(g, "\": mark it @host\", %s", spell_type(g->program, held)));
        check_targets(c, member, NULL, member->shape);
    }
    if (is_extern && !(g->record->hides_rest && fields->holder == NULL))
        check_places(c, fields);
}

/* Counting the fields finds one that fits in padding. */

static const char *any_value(const generator *g, const field *member)
{
    const type *t = underlying(member->type);
    const declaration_kind kind = t->kind == TYPE_NAMED ? t->named->kind : DECLARED_RECORD;
    if (member->width != NULL || t->kind == TYPE_POINTER || kind == DECLARED_ENUM ||
        (kind == DECLARED_BUILTIN && t->named->builtin.header <= HEADER_BOOL))
        return "0";
    if (kind == DECLARED_OPAQUE || kind == DECLARED_SCALAR)
        return FORMAT(g, "CUDAGEN_ANY(%s)", member_of_self(g, member));
    return "{0}";
}

static void add_values(const generator *g, const group *fields, bool designates, strings *values)
{
    for (size_t i = 0; i < (fields->is_union ? 1 : fields->fields.count); i++) {
        const field *member = fields->fields.items[i];
        if ((member->name == NULL && !is_anonymous(member)) || is_flexible(member))
            continue;
        if (!designates || values->count > 0)
            APPEND(g->memory, *values, any_value(g, member));
        else if (is_anonymous(member))
            add_values(g, member->type->group, true, values);
        else
            ADD(g, *values, "[0].%s = %s", member->name, any_value(g, member));
    }
}

/* An array of such structs cannot be initialised, but a compiler can tell that a value is missing.
 */
static const char *count_flexible_in_c(const generator *g)
{
    const group *fields = &g->record->body;
    strings values = {0}, stand_ins = {0};
    add_values(g, fields, false, &values);
    if (values.count == 0)
        return "";
    /* Compilers take a lone 0 for "all the rest too". */
    const type *first = underlying(fields->fields.items[0]->type);
    if (values.count == 1 && first->kind == TYPE_NAMED && first->named->record == NULL &&
        first->named->kind != DECLARED_OPAQUE && !first->named->is_raw)
        values.items[0] = "1";

    for (size_t i = 0; i < values.count; i++) {
        const char *any = strchr(values.items[i], '(');
        ADD(g, stand_ins, "%s%s field%zu%s;", any != NULL ? "__typeof__" : "int",
            any != NULL ? any : "", i, equal(values.items[i], "{0}") ? "[1]" : "");
    }
    return EXPAND(g, "count_flexible_fields.c", {"last", member_of_self(g, LAST(fields->fields))},
                  {"stand_ins", join(g->memory, stand_ins, "\n")},
                  {"values", join(g->memory, values, ", ")});
}

static const char *count_in_c(const generator *g, const group *fields)
{
    const field *holder = fields->holder;
    if (holder == NULL && g->record->has_flexible_member)
        return count_flexible_in_c(g);
    strings values = {0};
    add_values(g, fields, true, &values);
    if (values.count == 0)
        return "";
    return FORMAT(g, "CUDAGEN_COUNT_VALUES(\"%s\", %s, %s);",
                  holder != NULL ? field_title(g, holder) : g->record->declaration->name,
                  holder != NULL ? FORMAT(g, "__typeof__(%s)", member_of_self(g, holder)) : g->type,
                  join(g->memory, values, ", "));
}

static const char *count_in_cpp(const generator *g, const group *fields)
{
    const char *first = NULL;
    strings names = {0}, uses = {0};
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (is_anonymous(member))
            return "";
        if (member->name != NULL) {
            ADD(g, names, "cudagen_has_%s", member->name);
            ADD(g, uses, "cudagen_it->%s", member->name);
        }
        if (first == NULL && member->width == NULL && !member->type->is_reference)
            first = member->name;
    }
    if (first == NULL)
        return "";
    return FORMAT(g, "CUDAGEN_COUNT_%s(%s, %s, (%s), %s);",
                  g->record->declaration->alias != NULL ? "NESTED_NAMES" : "NAMES",
                  fields->holder ? FORMAT(g, "&%s", member_of_self(g, fields->holder))
                                 : g->names.self,
                  first, join(g->memory, uses, ", "), join(g->memory, names, ", "));
}

static void count_fields(checker *c, const group *fields)
{
    generator *g = c->g;
    for (size_t i = first_own_field(fields); i < fields->fields.count; i++)
        if (fields->fields.items[i]->type->kind == TYPE_GROUP)
            count_fields(c, fields->fields.items[i]->type->group);
    if (fields->is_union ||
        (fields->holder != NULL ? is_anonymous(fields->holder)
                                : g->record->hides_rest || g->record->bases.count > 0))
        return;
    const char *const counts[] = {g->is_cpp ? "" : count_in_c(g, fields), count_in_cpp(g, fields)};
    for (size_t i = 0; i < LENGTH(counts); i++)
        if (*counts[i] != '\0')
            APPEND(g->memory, c->lines, counts[i]);
}

static void check_class(checker *c)
{
    generator *g = c->g;
    const record *r = g->record;
    const char *name = r->declaration->name;
    const char *members = FORMAT(g, "%s%s", g->type, join(g->memory, member_tags(g, ", "), ""));
    if (r->template_parameters.count > 0)
        ADD(g, c->lines, "CUDAGEN_CHECK_TEMPLATE(\"%s\", %s);", name, members);
    else
        ADD(g, c->lines, "CUDAGEN_CHECK_MEMBERS(%s);", members);
    if (r->bases.count == 0)
        ADD(g, c->lines, "CUDAGEN_CHECK_BASES(\"%s\", %s);", name, g->type);
    for (size_t i = 0; i < r->bases.count; i++)
        ADD(g, c->lines, "CUDAGEN_CHECK_BASE(\"%s\", \"%s\", %s, %s);", name,
            underlying(r->bases.items[i])->named->name, spell_instance(g, r->bases.items[i]),
            g->type);
}

bool emit_record_checks(generator *g)
{
    const record *r = g->record;
    checker c = {.g = g};
    if (r->is_exposed)
        check_class(&c);
    else if (r->declaration->is_extern)
        ADD(g, c.lines, "CUDAGEN_CHECK_CLASS(\"%s\", %s);", r->declaration->name, g->type);
    for (size_t i = 0; i < r->integers.count; i++) {
        const char *name = scalar_name(g, r->integers.items[i]);
        check(&c, FORMAT(g, "CUDAGEN_IS_INTEGER(%s)", name),
              FORMAT(g, "%s must be an integer, because %s counts with it", name,
                     r->declaration->name));
    }
    check_fields(&c, &r->body);
    if (r->declaration->is_extern)
        count_fields(&c, &r->body);
    if (c.lines.count == 0)
        return false;

    /* Nothing calls it, so in C++ it can stand in the class. */
    strings *section = g->is_cpp ? &g->declared : &g->definitions;
    const char *head =
        FORMAT(g, "static %svoid %s", g->is_cpp ? "" : "inline __attribute__((unused)) ",
               artifact_name(g, r, "check"));
    APPEND(g->memory, *section,
           function_text(g, head, FORMAT(g, "%s *%s", g->type, g->names.self),
                         join(g->memory, c.lines, "\n")));
    return true;
}
