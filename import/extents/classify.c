/* Says what one pointer value leads to: so many elements, a string, the inside of a block. */
#include "extents/observations.h"

static bool give_up(observation *result, const char *problem)
{
    result->kind = SEEN_UNKNOWN;
    result->problem = problem;
    return true;
}

/* `strlen(a) + strlen(b) + 2` has room for its text and little else. */
static bool is_string_size(const term *bytes)
{
    for (size_t i = 0; i < part_count(bytes); i++)
        if (part_of(bytes, i).coefficient != 1 || part_of(bytes, i).factors->kind != TERM_LENGTH)
            return false;
    return part_count(bytes) > 0 && constant_part(bytes) >= 1 &&
           constant_part(bytes) <= (int64_t)part_count(bytes);
}

static bool set_count(observation *result, const code_type *target, const term *bytes)
{
    bytes = simplify(&result->view.when, bytes);
    result->count = exact_quotient(bytes, target->size);
    if (result->count == NULL)
        result->count = exact_quotient(folded(bytes), target->size);
    if (result->count == NULL)
        return give_up(result, "gives it a number of bytes that need not be whole elements");
    result->kind = target->is_character && is_string_size(folded(bytes)) ? SEEN_STRING : SEEN_COUNT;
    return true;
}

static bool is_main_argument(const observation *result, const term *place)
{
    const term *table = place->kind == TERM_ELEMENT ? place->a : place;
    return table->kind == TERM_LOAD && table->a->kind == TERM_VARIABLE &&
           table->a->variable->is_parameter && equal(result->view.in->function->name, "main");
}

static bool classify_load(const position_in_field *where, const term *place, observation *result)
{
    const term *load = base_of(result->pointer);
    const bool is_moved = result->pointer != load;
    if (load->a == place && load->number == 0 && is_fresh(place))
        return false;
    if (load->a == place && is_moved) {
        result->kind = SEEN_STEP;
        return true;
    }
    if (is_main_argument(result, load->a)) {
        result->kind = SEEN_STRING;
        return true;
    }

    state then = {load->since != NULL ? load->since->cells : NULL, where->view.when.tests, true};
    const positions origins = positions_of(where->view.in, then, load->a);
    if (origins.count == 0)
        return give_up(result, TEXT("assigns %s, of unknown length", describe_term(load)));
    result->origin = origins.items[0];
    result->kind = is_moved ? SEEN_INSIDE : SEEN_COPY;
    result->is_cursor =
        result->origin.view.object == where->view.object && result->origin.field != where->field;
    result->owner = result->is_cursor ? result->origin.field : NULL;
    return true;
}

/* What the other fields of the same struct hold of the block. */
typedef struct sharers {
    const code_field *owner; /* the first that holds its start, and is never moved along */
    terms offsets;
    bool has_stepped, is_held_elsewhere;
} sharers;

static sharers find_sharers(const position_in_field *where, const term *place, const term *block)
{
    sharers found = {0};
    const terms holders = log_of(where->view.in, block)->holders;
    EACH (holder, holders) {
        const term *held = read_place(&where->view.when, holder);
        if (holder_at == MAX_CASES)
            break;
        if (base_of(held) != block || holder->kind != TERM_MEMBER)
            continue;
        if (holder->a != where->view.object) {
            found.is_held_elsewhere |= held == block;
            continue;
        }
        found.has_stepped |= holder->field->uses.is_stepped;
        if (held == block && found.owner == NULL && !holder->field->uses.is_stepped)
            found.owner = holder->field;
        if (holder != place)
            ADD(found.offsets, offset_of(held));
    }
    return found;
}

/* Arrays that are carved from one block each end where the next begins. */
static const term *bytes_until_next(const sharers *others, const term *offset, const term *size)
{
    const term *bytes = NULL;
    EACH (other, others->offsets) {
        const term *gap = difference(other, offset);
        if (!others->has_stepped && !is_number(gap, 0) && looks_nonnegative(gap) &&
            (bytes == NULL || looks_nonnegative(difference(bytes, gap))))
            bytes = gap;
    }
    return bytes != NULL ? bytes : difference(size, offset);
}

/* The bytes between rows, if `rows[i] = block + i * stride` spreads the table over all the block.
 */
static const term *row_stride(const position_in_field *where, const term *place, const term *block)
{
    const term *table = place->kind == TERM_ELEMENT ? place->a : place;
    if (table->kind != TERM_BLOCK)
        return NULL;
    const term *n_rows = exact_quotient(table->a, sizeof(void *));
    const terms rows = log_of(where->view.in, table)->elements;
    EACH (row, rows) {
        const term *index = exact_quotient(row->b, sizeof(void *));
        const alternatives cases =
            alternatives_of(where->view.when, read_place(&where->view.when, row));
        EACH (one, cases) {
            const term *offset = offset_of(one.pointer), *stride = constant(0);
            if (base_of(one.pointer) != block || n_rows == NULL || index == NULL ||
                index->kind != TERM_LOAD)
                continue;
            for (size_t i = 0; i < part_count(offset); i++) {
                const term *rest = without_factors(part_of(offset, i).factors, index);
                stride = rest ? scaled_sum(stride, part_of(offset, i).coefficient, rest) : stride;
            }
            if (product(stride, index) == offset &&
                are_equal(one.when, product(stride, n_rows), block->a))
                return stride;
        }
    }
    return NULL;
}

static const term *bytes_of(const term *base)
{
    if (base->kind == TERM_BLOCK)
        return base->a;
    const code_type *type = type_in(base->a);
    const bool has_size =
        type != NULL && (type->kind != CODE_ARRAY || type->size > 1) &&
        (base->a->kind != TERM_MEMBER || base->a->field->owner->tail != base->a->field);
    return has_size ? constant(type->size) : NULL;
}

static const code_record *record_in(const term *base)
{
    const code_type *type = base->kind != TERM_BLOCK ? type_in(base->a) : NULL;
    return type != NULL ? element_type(type)->record : base->cache->record;
}

static bool classify_start(const position_in_field *where, const code_type *target,
                           const term *base, observation *result)
{
    const code_record *made = record_in(base), *declared = element_type(target)->record;
    const term *bytes = bytes_of(base);
    const bool is_one_object =
        made != NULL && (made->tail != NULL || is_number(folded(bytes), made->size));
    result->is_of_other_type = made != NULL && made != declared &&
                               !(is_one_object && declared != NULL &&
                                 derives_from(made, declared) && declared->is_polymorphic);
    if (result->is_of_other_type)
        return give_up(result,
                       TEXT("makes it point at type %s, which may call for @as", made->name));
    if (base->kind == TERM_ADDRESS && base->a->kind == TERM_MEMBER &&
        where->field->uses.is_indexed && where->level == 0 && type_in(base->a)->kind != CODE_ARRAY)
        return give_up(result, TEXT("assigns the address of %s, but it is used as an array",
                                    describe_term(base->a)));
    return set_count(result, target,
                     is_one_object && target->kind == CODE_RECORD ? constant(target->size) : bytes);
}

static bool classify_block(const position_in_field *where, const term *place, observation *result)
{
    const code_type *target =
        where->target != NULL ? where->target : type_at_level(where->field, where->level + 1);
    const term *base = base_of(result->pointer), *offset = offset_of(result->pointer);
    const sharers others = find_sharers(where, place, base);
    const bool is_inline = base->kind == TERM_ARRAY && base->a->kind == TERM_MEMBER &&
                           base->a->a == where->view.object;
    const bool owns_itself =
        others.owner != NULL && others.owner == where->field && where->level == 0;
    result->owner = owns_itself ? NULL : others.owner;
    result->is_cursor = result->owner != NULL || is_inline;
    result->is_shared = others.is_held_elsewhere || result->owner != NULL;
    result->kind = SEEN_INSIDE;
    if (bytes_of(base) == NULL)
        return true;

    const term *stride = base->kind == TERM_BLOCK ? row_stride(where, place, base) : NULL;
    if (stride != NULL)
        return set_count(result, target, stride);
    if (result->pointer == base)
        return classify_start(where, target, base, result);
    if (result->is_cursor || others.is_held_elsewhere || base->kind != TERM_BLOCK)
        return true;
    if (root_of(where->view.object) == base)
        return set_count(result, target, bytes_until_next(&others, offset, base->a));

    /* `malloc(...) + ghosts`, or a one-based array. */
    result->first = exact_quotient(difference(constant(0), offset), target->size);
    if (result->first != NULL && !where->field->uses.is_stepped)
        return set_count(result, target, base->a);
    result->first = NULL;
    return true;
}

bool classify(const position_in_field *where, const term *place, const term *pointer,
              observation *result)
{
    *result = (observation){.view = where->view, .pointer = pointer};
    const term *base = base_of(pointer);
    switch (base->kind) {
    case TERM_STRING:
        result->kind = SEEN_STRING;
        return true;
    case TERM_DEVICE_BLOCK:
        result->kind = SEEN_DEVICE;
        return true;
    case TERM_LOAD:
        return classify_load(where, place, result);
    case TERM_BLOCK:
    case TERM_ARRAY:
    case TERM_ADDRESS:
        return classify_block(where, place, result);
    default:
        return !is_number(folded(base), 0) &&
               give_up(result, TEXT("assigns %s, of unknown length", describe_term(base)));
    }
}

/* A size counts from `sizeof(struct)`, which includes the declared elements, or from `offsetof`. */
observation observe_tail(const run *in, field_event allocation)
{
    const code_field *tail = allocation.place->field;
    const code_record *record = tail->owner;
    const term *object = allocation.place->a, *bytes = root_of(object)->a;
    observation result = {.view = {in, in->end, record, .object = object}, .at = allocation.at};
    const int64_t size = tail->type->inner->size;
    const int64_t from_sizeof = record->size - record->tail_length * size;
    const bool is_from_sizeof = constant_part(folded(bytes)) >= from_sizeof;
    set_count(&result, tail->type->inner,
              difference(bytes, constant(is_from_sizeof ? from_sizeof : record->tail_offset)));
    return result;
}
