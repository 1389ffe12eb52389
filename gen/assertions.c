/*
 * Checks, at compile time, that what the IDL says of the user's own code is true.
 *
 * Descriptors take every offset from the real struct, so it may be packed or over-aligned. What
 * must hold is that the fields have the types listed, come in that order, and are all there is.
 */
#include "emit.h"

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
    const char *title = field_title(g, member), *type_name = spell_type(g->program, member->type);
    if (member->width != NULL)
        ADD(g, c->lines, "(void)sizeof((int)%s);", member_of_self(g, member));
    else
        check(c, FORMAT(g, "CUDAGEN_HAS_TYPE(%s, %s)", member_of_self(g, member), type_name),
              FORMAT(g, "%s is not of the type %s, which the IDL gives it", title, type_name));
}

static void check_order(checker *c, const field *member, const char *next_offset, bool is_adjacent)
{
    generator *g = c->g;
    if (is_anonymous(member)) {
        const group *inner = member->type->group;
        for (size_t i = 0; i < inner->fields.count; i++)
            check_order(c, inner->fields.items[i], next_offset, false);
        return;
    }
    const char *end = field_end(g, g->type, member), *title = field_title(g, member);
    check(c, FORMAT(g, "%s <= %s", end, next_offset),
          FORMAT(g, "%s is not where the IDL lists it: keep the order of the definition", title));
    if (is_adjacent)
        check(c,
              FORMAT(g, "%s < %s + %s", next_offset, end, alignment_of(g, g->record->self->type)),
              FORMAT(g, "%s is followed by a field that the IDL does not list", title));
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
            check(
                c,
                FORMAT(g, "std::is_trivially_copyable_v<%s>", spell_type(g->program, member->type)),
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

static const char *count_in_c(const generator *g)
{
    const bool is_flexible_struct = g->record->has_flexible_member;
    strings values = {0};
    add_values(g, &g->record->body, !is_flexible_struct, &values);
    return EXPAND(g, is_flexible_struct ? "count_flexible_fields.c" : "count_fields.c",
                  {"type", g->type}, {"name", g->record->declaration->name},
                  {"values", join(g->memory, values, ", ")});
}

static const char *count_in_cpp(const generator *g)
{
    const group *fields = &g->record->body;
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
    return first == NULL ? ""
                         : EXPAND(g, "count_fields.cpp", {"first", first},
                                  {"names", join(g->memory, names, ", ")});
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
    if (r->declaration->is_extern && !r->hides_rest)
        APPEND(g->memory, c.lines,
               g->is_cpp
                   ? count_in_cpp(g)
                   : EXPAND(g, "either_language", {"c", count_in_c(g)}, {"cpp", count_in_cpp(g)}));
    if (c.lines.count == 0)
        return false;

    define_function(g, IN_SOURCE, g->is_cpp ? "void " : "inline __attribute__((unused)) void ",
                    part_name(g, r, "check"), FORMAT(g, "%s *%s", g->type, g->names.self),
                    FORMAT(g, "(void)%s;\n%s", g->names.self, join(g->memory, c.lines, "\n")));
    g->has_checks = true;
    return true;
}
