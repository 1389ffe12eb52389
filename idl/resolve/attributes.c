/* Which attributes a field has, and whether they agree. What they apply to is left to shapes/. */
#include "resolve/resolve.h"

#include <stddef.h>

static const struct attribute_rule {
    const char *name;
    size_t offset;
    const char *example; /* of its argument, if it takes one */
    const char *contradicts;
} rules[] = {
    {"in", offsetof(attributes, in), NULL, " out scratch host "},
    {"out", offsetof(attributes, out), NULL, " in scratch host "},
    {"scratch", offsetof(attributes, scratch), NULL, " in out host raw used functions "},
    {"host", offsetof(attributes, host), NULL, " in out scratch raw if used as functions "},
    {"raw", offsetof(attributes, raw), NULL, " scratch host if used as functions "},
    {"if", offsetof(attributes, guard), "tag == 1", " host raw "},
    {"used", offsetof(attributes, used), "n", " scratch host raw "},
    {"as", offsetof(attributes, as), "node", " host raw functions "},
    {"functions", offsetof(attributes, functions), "relu, sigmoid", " scratch host raw as "},
};

static const struct attribute_rule *find_rule(lowering *l, const ast_attribute *given)
{
    for (size_t i = 0; i < LENGTH(rules); i++)
        if (equal(rules[i].name, given->name.text))
            return &rules[i];

    if (equal(given->name.text, "columns")) {
        report(l->log, given->name.place, "@columns is for a root type, not for a field");
        advise(l->log, "write it after the type's name");
        return NULL;
    }
    report(l->log, given->name.place, "unknown attribute '@%s'", given->name.text);
    advise(l->log,
           "the attributes are @in, @out, @scratch, @host, @raw, @if, @used, @as and @functions");
    if (equal(given->name.text, "inout")) {
        advise(l->log, "remove it; a field with no attribute goes both ways");
        correct(l->log, given->place, "%s", "");
    }
    for (size_t i = 0; i < LENGTH(rules); i++)
        if ((rules[i].example != NULL) == (given->argument != NULL) &&
            edit_distance(given->name.text, rules[i].name, 1) <= 1)
            correct(l->log, given->name.place, "@%s", rules[i].name);
    return NULL;
}

static bool check_argument(lowering *l, const struct attribute_rule *rule,
                           const ast_attribute *given)
{
    if (given->is_hole) {
        report(l->log, given->place, "a person has to settle this attribute: '?' marks a hole");
        advise(l->log, "write when the union holds this member, or mark it @host or @raw");
        return false;
    }
    if (given->arguments.count > 1 && rule->example != NULL && !equal(rule->name, "functions")) {
        report(l->log, given->arguments.items[1]->place, "@%s takes one argument", rule->name);
        return false;
    }
    if ((rule->example != NULL) == (given->argument != NULL))
        return true;
    if (rule->example != NULL) {
        report(l->log, given->place, "@%s needs an argument", rule->name);
        advise(l->log, "write it as in @%s(%s)", rule->name, rule->example);
    } else {
        report(l->log, given->place, "@%s takes no argument", rule->name);
        advise(l->log, "remove it");
        correct(l->log, given->place, "@%s", rule->name);
    }
    return false;
}

/* Whether `outer`, on a union or struct, rules out a member's attribute that contradicts it. */
static bool binds_members(const ast_attribute *outer, const struct attribute_rule *inner)
{
    if (is_among(outer->name.text, " in out "))
        return is_among(inner->name, " in out ");
    return outer->argument == NULL;
}

/* Against the attributes before it, and those of the unions and structs around the field. */
static bool check_agreement(lowering *l, const struct attribute_rule *rule,
                            const ast_attribute *given, const field *member)
{
    for (const field *owner = member; owner != NULL; owner = owner->parent->holder) {
        const ast_field *written = draft_of(owner)->syntax;
        for (size_t i = 0; i < written->attributes.count; i++) {
            const ast_attribute *other = &written->attributes.items[i];
            if (other == given)
                break;
            if (owner == member && equal(other->name.text, rule->name)) {
                report(l->log, given->place, "@%s is given twice", rule->name);
                advise(l->log, "keep one");
                return false;
            }
            if (is_among(other->name.text, rule->contradicts) &&
                (owner == member || binds_members(other, rule))) {
                report(l->log, given->place, "@%s contradicts @%s", rule->name, other->name.text);
                advise(l->log, "keep one; a field with no attribute goes both ways");
                return false;
            }
        }
    }
    return true;
}

static bool read_functions(lowering *l, field *f, ast_expressions names)
{
    for (size_t i = 0; i < names.count; i++) {
        const ast_expression *name = names.items[i];
        if (name->kind != AST_NAME) {
            report(l->log, name->place, "@functions takes the names of functions");
            return false;
        }
        if (!check_name(l, name->name, NAMES_LOCAL, true))
            return false;
        add_once(l->memory, &f->functions, name->name.text);
    }
    return true;
}

bool read_attributes(lowering *l, draft *member)
{
    field *f = &member->field;
    for (size_t i = 0; i < member->syntax->attributes.count; i++) {
        const ast_attribute *given = &member->syntax->attributes.items[i];
        const struct attribute_rule *rule = find_rule(l, given);
        if (rule == NULL || !check_argument(l, rule, given) || !check_agreement(l, rule, given, f))
            return false;
        *(const ast_attribute **)((char *)&member->given + rule->offset) = given;
    }

    const attributes *given = &member->given;
    if (f->parent->holder != NULL) {
        f->direction = f->parent->holder->direction;
        f->treatment = f->parent->holder->treatment;
    }
    if (given->in != NULL || given->out != NULL)
        f->direction = given->in != NULL ? DIRECTION_IN : DIRECTION_OUT;
    if (given->host != NULL || given->raw != NULL)
        f->treatment = given->host != NULL ? TREAT_HOST : TREAT_RAW;
    if (given->scratch != NULL)
        f->treatment = TREAT_SCRATCH;
    if (f->treatment == TREAT_HOST || f->treatment == TREAT_SCRATCH)
        f->direction = DIRECTION_BOTH;
    return given->functions == NULL || read_functions(l, f, given->functions->arguments);
}
