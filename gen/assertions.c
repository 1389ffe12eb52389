/*
 * Checks, at compile time, that what the IDL says of the user's own code is true.
 *
 * Descriptors take every offset from the real struct, so it may be packed or over-aligned. What
 * must hold is that the fields have the types listed, come in that order, and are all there is.
 */
#include "emit.h"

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

static const char *scalar_name(const generator *g, const declaration *scalar)
{
    return spell_type(g->program, &(type){TYPE_NAMED, .named = scalar});
}

void emit_extern_checks(generator *g, const declaration *declared)
{
    const bool is_scalar = declared->kind == DECLARED_SCALAR;
    if (declared->is_raw) {
        APPEND(g->memory, g->definitions,
               check_text(g, FORMAT(g, "CUDAGEN_IS_BITS(%s)", declared->name),
                          FORMAT(g, "%s is @raw, but its bits alone are not a copy of it",
                                 declared->name)));
        g->has_checks = true;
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
    g->has_checks = true;
}

static const char *member_of_self(const generator *g, const field *member)
{
    return FORMAT(g, "%s->%s", g->names.self, field_path(g->memory, member));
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
    /* Older code gives a flexible array the length 1 or 0. */
    check(c,
          is_flexible(member) ? FORMAT(g, "CUDAGEN_IS_ARRAY(%s) && CUDAGEN_HAS_TYPE(%s[0], %s)",
                                       place, place, spell_type(g->program, member->type->inner))
                              : FORMAT(g, "CUDAGEN_HAS_TYPE(%s, %s)", place, type_name),
          FORMAT(g, "%s is not of the type %s, as in the IDL", field_title(g, member), type_name));
}

static const char *reaches(const generator *g, const group *fields, const char *offset,
                           const char *alignment);

/* Whether only padding lies between. If the order is wrong, the difference wraps around. */
static const char *is_followed_at(const generator *g, const field *member, const char *offset,
                                  const char *alignment)
{
    if (member->width != NULL)
        return FORMAT(g, "%s - %s <= %s", offset, field_begin(g, g->type, member),
                      size_of(g, member->type));
    if (!is_anonymous(member))
        return FORMAT(g, "%s - %s < %s", offset, field_end(g, g->type, member), alignment);
    return reaches(g, member->type->group, offset, alignment);
}

/* The same for the last member of a struct, or the largest of a union. */
static const char *reaches(const generator *g, const group *fields, const char *offset,
                           const char *alignment)
{
    strings choices = {0};
    for (size_t i = fields->is_union ? 0 : fields->fields.count - 1; i < fields->fields.count; i++)
        APPEND(g->memory, choices, is_followed_at(g, fields->fields.items[i], offset, alignment));
    return join(g->memory, choices, " || ");
}

static void check_order(checker *c, const field *member, const char *next_offset, bool is_adjacent)
{
    generator *g = c->g;
    const char *end =
        is_anonymous(member) ? field_begin(g, g->type, member) : field_end(g, g->type, member);
    check(c,
          is_adjacent
              ? is_followed_at(g, member, next_offset, alignment_of(g, g->record->self->type))
              : FORMAT(g, "%s >= %s", next_offset, end),
          FORMAT(g, "the IDL does not list what follows %s: list every field, and keep the order",
                 field_title(g, member)));
}

/* A member that was left out shows if it makes the union larger, or aligned more strictly. */
static void check_union_size(checker *c, const field *holder)
{
    generator *g = c->g;
    const group *fields = holder->type->group;
    const char *alignment = FORMAT(g, "__alignof__(%s)", member_of_self(g, holder));
    strings as_strict = {0};
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const char *own = is_anonymous(member) ? alignment_of(g, g->record->self->type)
                          : member->width != NULL
                              ? alignment_of(g, member->type)
                              : FORMAT(g, "__alignof__(%s)", member_of_self(g, member));
        ADD(g, as_strict, "%s >= %s", own, alignment);
    }
    check(
        c,
        FORMAT(g, "(%s) && (%s)", reaches(g, fields, field_end(g, g->type, holder), alignment),
               join(g->memory, as_strict, " || ")),
        FORMAT(g, "the union %s has a member that the IDL does not list", field_title(g, holder)));
}

static void check_places(checker *c, const group *fields)
{
    generator *g = c->g;
    const field *holder = fields->holder, *previous = NULL;
    const char *begin = holder != NULL ? field_begin(g, g->type, holder) : "0";
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (member->width != NULL)
            continue;
        const char *offset = field_begin(g, g->type, member);
        if (fields->is_union || i == 0) {
            if (!equal(offset, begin))
                check(c, FORMAT(g, "%s == %s", offset, begin),
                      FORMAT(g, "%s does not come first, as the IDL says it does",
                             field_title(g, member)));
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

static const type *base_of(const type *t)
{
    while ((t = underlying(t))->inner != NULL)
        t = t->inner;
    return t;
}

static void check_fields(checker *c, const group *fields)
{
    generator *g = c->g;
    const bool is_extern = g->record->declaration->is_extern;
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        const type *base = base_of(member->type);
        if (member->type->kind == TYPE_GROUP)
            check_fields(c, member->type->group);
        else if (is_extern && member->name != NULL)
            check_type(c, member);

        if (member->treatment == TREAT_RAW && g->is_cpp && base->kind == TYPE_NAMED &&
            base->named->is_extern)
            check(c, FORMAT(g, "CUDAGEN_IS_BITS(%s)", spell_type(g->program, member->type)),
                  FORMAT(g, "%s is @raw, but its bits alone are not a copy of it: mark it @host",
                         field_title(g, member)));
        /* A plain template has no walker that would name it, and so compile its checks. */
        if (base->template_arguments.count > 0 && member->treatment == TREAT_DESCRIBED)
            ADD(g, c->lines, "(void)&%s;", part_of(g, base, "type"));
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
    return EXPAND(
        g, "count_fields.c",
        {"type", holder != NULL ? FORMAT(g, "__typeof__(%s)", member_of_self(g, holder)) : g->type},
        {"name", holder != NULL ? field_title(g, holder) : g->record->declaration->name},
        {"values", join(g->memory, values, ", ")});
}

static const char *count_in_cpp(const generator *g, const group *fields)
{
    const char *first = NULL;
    strings names = {0};
    for (size_t i = 0; i < fields->fields.count; i++) {
        const field *member = fields->fields.items[i];
        if (is_anonymous(member))
            return "";
        if (member->name != NULL)
            ADD(g, names, "cudagen_has_%s", member->name);
        if (first == NULL && member->width == NULL)
            first = member->name;
    }
    if (first == NULL)
        return "";
    return EXPAND(g, "count_fields.cpp", {"first", first}, {"names", join(g->memory, names, ", ")},
                  {"pointer", fields->holder ? FORMAT(g, "&%s", member_of_self(g, fields->holder))
                                             : g->names.self});
}

static void count_fields(checker *c, const group *fields)
{
    generator *g = c->g;
    for (size_t i = 0; i < fields->fields.count; i++)
        if (fields->fields.items[i]->type->kind == TYPE_GROUP)
            count_fields(c, fields->fields.items[i]->type->group);
    if (fields->is_union ||
        (fields->holder != NULL ? is_anonymous(fields->holder) : g->record->hides_rest))
        return;
    const char *in_cpp = count_in_cpp(g, fields);
    APPEND(g->memory, c->lines,
           g->is_cpp ? in_cpp
                     : EXPAND(g, "either_language", {"c", count_in_c(g, fields)}, {"cpp", in_cpp}));
}

bool emit_record_checks(generator *g)
{
    const record *r = g->record;
    checker c = {.g = g};
    if (r->declaration->is_extern && g->is_cpp)
        check(&c, FORMAT(g, "!std::is_polymorphic_v<%s>", g->type),
              FORMAT(g,
                     "%s has virtual functions, whose table is a host address that the device "
                     "cannot use",
                     r->declaration->name));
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

    define_function(g, IN_SOURCE, g->is_cpp ? "void " : "inline __attribute__((unused)) void ",
                    part_name(g, r, "check"), FORMAT(g, "%s *%s", g->type, g->names.self),
                    FORMAT(g, "(void)%s;\n%s", g->names.self, join(g->memory, c.lines, "\n")));
    g->has_checks = true;
    return true;
}
