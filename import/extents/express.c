/*
 * Rewrites a count in terms of a struct's fields. If `s->cells` holds `w * h` and the count is
 * `2 * w * h + 1`, it divides the one by the other to get `2 * cells + 1`. What it returns are only
 * suggestions, which the caller checks.
 */
#include "extents/observations.h"

#include <stdlib.h>

/* The `name`, as an extent writes it, has this value. */
typedef struct fact {
    const term *name, *value;
} fact;

typedef LIST(fact) facts;

static bool is_leaf(const term *t)
{
    return t->kind == TERM_LOAD || t->kind == TERM_UNKNOWN || t->kind == TERM_LENGTH ||
           t->kind == TERM_NAMED;
}

static terms leaves_of(const term *t)
{
    static const term_kind kinds[] = {TERM_LOAD, TERM_UNKNOWN, TERM_LENGTH, TERM_NAMED};
    terms found = {0};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        collect_parts(t, kinds[i], &found);
    EACH (leaf, found)
        if (leaf->kind == TERM_LOAD && leaf->a->kind == TERM_ELEMENT &&
            found.count < MAX_CANDIDATES)
            collect_parts(leaf->a->b, TERM_LOAD, &found);
    return found;
}

static const term *value_at(const term *path)
{
    return TERM(TERM_VALUE_AT, .a = path);
}

static void index_name(const char *key, const term *value, const term *name)
{
    terms leaves = leaves_of(value);
    if (is_constant(folded(value)))
        ADD(leaves, folded(value));
    EACH (leaf, leaves) {
        terms *names = ENTRY(terms, leaf, key);
        if (names->count < MAX_CANDIDATES)
            ADD(*names, name);
    }
}

/* `end - begin`, for each pointer into memory whose start a field that never moves holds. */
static void index_distances(const viewpoint *view, const char *key, terms paths)
{
    const char *starts = TEXT("%s starts", key);
    EACH (one, paths) {
        const term *value = value_for(view, value_at(one));
        if (one->field->type->kind == CODE_POINTER && !one->field->uses.is_stepped &&
            !is_constant(value))
            dictionary_add(&heap, value, starts, arena_copy(&heap, &one, sizeof one));
    }
    EACH (one, paths) {
        const term *value = value_for(view, value_at(one));
        const term *const *start =
            value->kind == TERM_OFFSET ? dictionary_find(&heap, value->a, starts) : NULL;
        const code_type *element = one->field->type->inner;
        if (start == NULL || element == NULL || (*start)->field->type->inner->size != element->size)
            continue;
        const term *name = distance(value_at(one), value_at(*start), element->size);
        index_name(key, value_for(view, name), name);
    }
}

/* Those of a short inline array, such as `int shape[3]`. */
static void index_elements(const viewpoint *view, const char *key, const term *path)
{
    enum { MAX_ELEMENTS = 8 };
    const code_type *type = path->field->type;
    if (type->kind != CODE_ARRAY || type->inner->kind != CODE_INTEGER ||
        type->size > MAX_ELEMENTS * type->inner->size)
        return;
    for (int64_t offset = 0; offset + type->inner->size <= type->size;
         offset += type->inner->size) {
        const term *name =
            value_at(target_of(offset_by(TERM(TERM_ARRAY, .a = path), constant(offset))));
        index_name(key, value_for(view, name), name);
    }
}

static void index_fields(const viewpoint *view, const char *key, const code_record *record,
                         const term *path, bool may_follow)
{
    const terms paths = scalars_in(record, path);
    EACH (one, paths) {
        const code_type *type = one->field->type;
        const term *name = value_at(one), *value = value_for(view, name);
        if (type->kind == CODE_INTEGER)
            index_name(key, value, name);
        else if (may_follow && type->inner->record != NULL && type->inner->record != record &&
                 root_of(target_of(value))->kind == TERM_BLOCK)
            index_fields(view, key, type->inner->record, target_of(name), false);
    }
    EACH (field, record->fields)
        index_elements(view, key, member_of(path, field));
    if (may_follow)
        index_distances(view, key, paths);
}

/* The lengths of ragged rows: `length[i]`, for each array of integers. */
static void add_row_facts(const viewpoint *view, const term *index, facts *found)
{
    EACH (field, view->record->fields) {
        const code_type *element = field->type->inner;
        if (element == NULL || element->kind != CODE_INTEGER || found->count > 2 * MAX_CANDIDATES)
            continue;
        const term *path = member_of(TERM(TERM_SELF, 0), field);
        const term *array =
            field->type->kind == CODE_ARRAY ? TERM(TERM_ARRAY, .a = path) : value_at(path);
        const term *name =
            value_at(target_of(offset_by(array, product(index, constant(element->size)))));
        ADD(*found, {name, value_for(view, name)});
    }
}

/* The fields whose values have something in common with `value`, or with those in turn. */
static facts facts_about(const viewpoint *view, const term *value)
{
    const char *key = TEXT("%p %zu %p", (const void *)view->when.cells, view->object->id,
                           (const void *)view->record);
    viewpoint unconditional = *view;
    unconditional.when.tests = view->when.cells == view->in->end.cells ? view->in->end.tests : NULL;
    if (is_first(view->record, key))
        index_fields(&unconditional, key, view->record, TERM(TERM_SELF, 0), true);

    facts found = {0};
    terms leaves = leaves_of(value);
    const size_t n_own = leaves.count + 1;
    ADD(leaves, folded(value));
    EACH (leaf, leaves) {
        const terms *names = dictionary_find(&heap, leaf, key);
        for (size_t i = 0; names != NULL && i < names->count && found.count < MAX_CANDIDATES; i++) {
            bool is_known = false;
            EACH (known, found)
                is_known |= known.name == names->items[i];
            if (is_known)
                continue;
            ADD(found, {names->items[i], simplify(&view->when, value_for(view, names->items[i]))});
            const terms more = leaf_at < n_own ? leaves_of(LAST(found).value) : (terms){0};
            EACH (other, more)
                ADD(leaves, other);
        }
    }
    for (int level = 0; level < MAX_LEVELS; level++) {
        if (view->indices[level] == NULL || is_constant(view->indices[level]))
            continue;
        ADD(found, {TERM(TERM_INDEX, level), view->indices[level]});
        add_row_facts(view, TERM(TERM_INDEX, level), &found);
    }
    return found;
}

typedef struct reducer {
    rewriter how;
    const viewpoint *view;
    facts known;
    const fact *preferred;
    int steps_left;
} reducer;

/* The part of a fact's value to eliminate: the one with the most factors, then the newest. */
static term_part pivot_of(const term *value)
{
    term_part best = {0};
    int most = 0;
    for (size_t i = 0; i < part_count(value); i++) {
        int count = 1;
        for (const term *rest = part_of(value, i).factors; rest->kind == TERM_PRODUCT;
             rest = rest->b)
            count++;
        if (count >= most) {
            best = part_of(value, i);
            most = count;
        }
    }
    return best;
}

static const term *eliminate(const term *t, const fact *by)
{
    const term_part pivot = pivot_of(by->value);
    for (size_t i = 0; pivot.factors != NULL && i < part_count(t); i++) {
        const term_part part = part_of(t, i);
        const term *rest = without_factors(part.factors, pivot.factors);
        if (rest != NULL && part.coefficient % pivot.coefficient == 0)
            return scaled_sum(t, part.coefficient / pivot.coefficient,
                              product(rest, difference(by->name, by->value)));
    }
    return NULL;
}

/* A field that was set to `condition ? 0 : -1` tells whether the condition held. */
static const term *condition_from(const term *condition, const fact *by)
{
    const term *flag = folded(by->value);
    if (flag->kind != TERM_CHOICE || flag->a != condition || !is_constant(flag->b) ||
        !is_constant(flag->c))
        return NULL;
    if ((flag->b->number < 0) == (flag->c->number < 0))
        return apply(OP_EQUAL, by->name, flag->b);
    return apply(flag->b->number < 0 ? OP_LESS : OP_GREATER_EQUAL, by->name, constant(0));
}

static const term *use_fact(const term *t, const fact *by)
{
    if (is_condition(t) && by->value == negation(t))
        return is_zero(by->name);
    if (is_condition(t))
        return by->value == t ? truth_of(by->name) : condition_from(t, by);
    return eliminate(t, by);
}

/* The place that has the pointer `base`; for a new block, a field of the struct itself. */
static const term *holder_of(const viewpoint *view, const term *base)
{
    if (base->kind == TERM_LOAD || base->kind == TERM_ARRAY)
        return base->a;
    const terms holders = log_of(view->in, base)->holders;
    EACH (holder, holders)
        if (holder->kind == TERM_MEMBER && holder->a == view->object)
            return holder;
    return NULL;
}

/* The way from the struct to `place`, through fields, pointers and elements, or NULL. */
static const term *path_to(reducer *r, const term *place)
{
    if (place == r->view->object)
        return TERM(TERM_SELF, 0);
    if (place->kind == TERM_VARIABLE)
        return is_set_once(place->variable) ? place : NULL;
    const term *outer = place->kind == TERM_MEMBER    ? place->a
                        : place->kind == TERM_ELEMENT ? holder_of(r->view, place->a)
                                                      : NULL;
    const term *path = outer != NULL ? path_to(r, outer) : NULL;
    if (path == NULL || path->kind == TERM_VARIABLE)
        return NULL;
    if (place->kind == TERM_MEMBER)
        return place->field->is_tracked ? member_of(path, place->field) : NULL;
    const code_type *element = type_in(outer) != NULL ? type_in(outer)->inner : NULL;
    const term *index = element != NULL ? exact_quotient(place->b, element->size) : NULL;
    if (index == NULL)
        return NULL;
    const term *array = place->a->kind == TERM_ARRAY ? TERM(TERM_ARRAY, .a = path) : value_at(path);
    return target_of(offset_by(array, product(rewrite(&r->how, index), constant(element->size))));
}

static const term *reduce(rewriter *how, const term *t)
{
    reducer *r = (reducer *)how;
    if (t->kind == TERM_VALUE_AT || is_constant(t) || --r->steps_left < 0)
        return t;
    const term *reduced = r->preferred != NULL ? use_fact(t, r->preferred) : NULL;
    for (size_t most = 1; most <= 2 && reduced == NULL; most++)
        for (size_t i = 0; i < r->known.count && reduced == NULL; i++) {
            const term *value = r->known.items[i].value;
            if ((part_count(value) == 1 && part_of(value, 0).factors->kind != TERM_PRODUCT) ==
                (most == 1))
                reduced = use_fact(t, &r->known.items[i]);
        }
    if (reduced != NULL)
        return rewrite(how, reduced);
    const term *path = t->kind == TERM_LOAD ? path_to(r, t->a) : NULL;
    return path != NULL ? value_at(path) : NULL;
}

typedef struct abstracter {
    rewriter how;
    terms foreign;
} abstracter;

static const term *abstract_leaf(rewriter *how, const term *t)
{
    abstracter *a = (abstracter *)how;
    const bool is_macro = t->kind == TERM_NAMED && t->name != NULL;
    if (is_macro || (!is_leaf(t) && !(t->kind >= TERM_BLOCK && t->kind <= TERM_ADDRESS)))
        return NULL;
    ADD(a->foreign, t);
    return TERM(TERM_PARAMETER, -(int64_t)a->foreign.count);
}

static void add_formula(formulas *list, const term *count, bool is_coincidence, bool has_folded)
{
    abstracter how = {.how.before = abstract_leaf};
    count = rewrite(&how.how, count);
    EACH (known, *list)
        if (known.count == count && how.foreign.count == 0)
            return;
    ADD(*list, {count, how.foreign, is_coincidence, has_folded});
}

static const term *fold_variable(rewriter *how, const term *t)
{
    (void)how;
    return t->kind == TERM_NAMED && t->name == NULL ? t->a : NULL;
}

static void add_formulas(const viewpoint *view, const term *value, facts known, bool has_folded,
                         formulas *list)
{
    for (size_t i = 0; i <= known.count; i++) {
        const fact *preferred = i > 0 ? &known.items[i - 1] : NULL;
        reducer r = {{.before = reduce}, view, known, preferred, MAX_CASES};
        const term *count = rewrite(&r.how, value);
        add_formula(list, count, false, has_folded);
        if (count->has_named)
            add_formula(list, rewrite(&(rewriter){.before = fold_variable}, count), false, true);
        if (preferred != NULL && is_constant(value) && preferred->value == value)
            add_formula(list, preferred->name, true, has_folded);
    }
}

formulas express(const viewpoint *view, const term *value)
{
    formulas list = {0};
    const term *variants[] = {unclamped(value), value};
    for (size_t i = variants[0] == value; i < LENGTH(variants); i++) {
        const term *variant = simplify(&view->when, variants[i]);
        const facts known = facts_about(view, variant);
        add_formulas(view, variant, known, false, &list);
        for (size_t k = 0; k < known.count; k++)
            known.items[k].value = folded(known.items[k].value);
        add_formulas(view, folded(variant), known, variant->has_named, &list);
    }
    return list;
}

typedef struct instance {
    rewriter how;
    const viewpoint *view;
} instance;

static const term *bind(rewriter *how, const term *t)
{
    const viewpoint *view = ((instance *)how)->view;
    if (t->kind == TERM_INDEX)
        return view->indices[t->number] != NULL ? view->indices[t->number] : unknown("an index");
    if (t->kind == TERM_VALUE_AT)
        return read_place(&view->when, rewrite(how, t->a));
    return t->kind == TERM_SELF ? view->object : NULL;
}

const term *value_for(const viewpoint *view, const term *count)
{
    return rewrite(&(instance){{.before = bind}, view}.how, count);
}

bool gives(const viewpoint *view, const term *count, const term *value)
{
    const term *found = value_for(view, count);
    return found == value || are_equal(view->when, found, unclamped(value)) ||
           are_equal(view->when, found, value);
}

static int cost_of(const formula *one, const char *pointer_name)
{
    terms names = {0};
    collect_parts(one->count, TERM_VALUE_AT, &names);
    int cost =
        8 * (int)part_count(one->count) + 2 * one->count->depth + 64 * (int)one->foreign.count;
    bool is_apt = false;
    EACH (name, names) {
        const char *text = name->a->kind == TERM_MEMBER ? name->a->field->name : "";
        const bool is_tied = strlen(pointer_name) > 2 && strcasestr(text, pointer_name) != NULL;
        is_apt |= is_tied || matches(text, "[nm]|n_.*|.*(num|count|len|size|cap|dim).*");
        cost += 4 - 2 * is_tied - 3 * matches(text, ".*(cap|alloc|max|reserve|room).*");
    }
    /* A constant is right only until someone edits the source, so a field that holds it is better.
     */
    if (names.count == 0)
        return cost + (is_number(one->count, 1) ? 0 : 48);
    return cost + (one->is_coincidence && !is_apt ? 64 : 0);
}

void rank_formulas(formulas *list, const char *pointer_name)
{
    for (size_t i = 1; i < list->count; i++) {
        const formula moved = list->items[i];
        const int cost = cost_of(&moved, pointer_name);
        size_t k = i;
        for (; k > 0 && cost_of(&list->items[k - 1], pointer_name) > cost; k--)
            list->items[k] = list->items[k - 1];
        list->items[k] = moved;
    }
}
