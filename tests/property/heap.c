/*
 * New objects are filled with junk and small numbers at once, and get their pointers later, breadth
 * first. Pointers lead to new objects while the budget lasts, or into pools with equal arguments.
 */
#include "heap.h"

#include <stdlib.h>
#include <string.h>

enum { TRIES_TO_SHARE = 4, MOST_POOLS_OF_MEMBERS = 256 };

typedef struct unlinked {
    const shape *element;
    uintptr_t address;
    size_t count;
    scope names;
    bool binds_index;
} unlinked;

typedef struct builder {
    reader reader;
    heap *heap;
    LIST(unlinked) queue;
    size_t budget;
    /* The heap's character: its largest count, and how rare large counts, NULL and sharing are. */
    size_t largest_count, large_count_odds, null_odds, sharing_odds;
} builder;

/* What a pointer is to lead to. */
typedef struct request {
    const shape *pointer, *element;
    const scope *names;
    scope inner;
    size_t count, n_linked;
} request;

static unsigned char *bytes_at(uintptr_t address)
{
    return (unsigned char *)address;
}

static uint64_t load_directly(reader *from, uintptr_t address, size_t size, bool is_pointer)
{
    (void)from, (void)is_pointer;
    return get_bits(bytes_at(address), size);
}

static void set_pointer(uintptr_t slot, uintptr_t value)
{
    put_bits(bytes_at(slot), sizeof value, value);
}

static size_t length_of(const shape *array)
{
    return array->length != 0 ? array->length : MAX_TAIL;
}

static void fill_numbers(const builder *b, const shape *form, uintptr_t address, size_t count)
{
    for (size_t i = 0; i < count && form->kind != BITS; i++, address += size_of(form)) {
        for (size_t lane = 0; form->kind == NUMBER && lane < form->lanes; lane++) {
            const size_t size = form->size / form->lanes;
            const int64_t wish = (int64_t)below(one_in(b->large_count_odds) ? b->largest_count : 5);
            put_bits(bytes_at(address + lane * size), size,
                     (uint64_t)(form->least + wish % (form->most - form->least + 1)));
        }
        if (form->kind == ARRAY)
            fill_numbers(b, form->element, address, length_of(form));
        for (size_t f = 0; form->kind == RECORD && f < form->record->n_fields; f++) {
            const field *const member = &form->record->fields[f];
            fill_numbers(b, member->shape, address + member->offset, 1);
        }
    }
}

static bool has_tail(const shape *form)
{
    return form->kind == RECORD && form->record->has_tail;
}

static size_t room_for(const shape *element, size_t count)
{
    if (!has_tail(element))
        return count * size_of(element);
    const shape *const tail = element->record->fields[element->record->n_fields - 1].shape;
    return size_of(element) + MAX_TAIL * size_of(tail->element);
}

/* Whether a pointer means the same in whichever table it is found. */
static bool stands_alone(const shape *pointer)
{
    if (pointer->guard != NULL || pointer->choice != NULL || pointer->first != NULL)
        return false;
    if (pointer->element->kind == BITS)
        return pointer->key != NULL;
    return pointer->element->kind == RECORD && pointer->element->record->n_parameters == 0 &&
           pointer->count != NULL && pointer->count->operation == CONSTANT &&
           pointer->count->value == 1;
}

static bool can_share(const pool *old, const request *wanted)
{
    const shape *const element = wanted->element, *const pointer = wanted->pointer;
    if (pointer->key != NULL &&
        (old->terminated_for == NULL || pointer->last_key->operation != CONSTANT ||
         (element->kind != BITS && old->terminated_for != pointer) ||
         old->element->type != element->type))
        return false;
    if (element->kind == POINTER)
        return stands_alone(element) && old->element->kind == POINTER && stands_alone(old->element);
    return element->kind != RECORD ||
           memcmp(old->inner.arguments, wanted->inner.arguments, sizeof old->inner.arguments) == 0;
}

/* A place in a pool, or 0. Data may lie over data and numbers of any type. */
static uintptr_t shared(builder *b, const request *wanted)
{
    const shape *const element = wanted->element;
    const size_t stride = size_of(element), bytes = wanted->count * stride;
    for (size_t try = 0; try < TRIES_TO_SHARE && bytes / 4 <= b->budget; try++) {
        const size_t type =
            element->kind == BITS && one_in(3) ? below(FIRST_RECORD_TYPE) : element->type;
        if (b->heap->pools[type].count == 0)
            continue;
        /* In a graph, most pointers lead into the oldest pool: the roots. */
        const pool *const old =
            one_in(2) ? b->heap->pools[type].items : &ANY_IN(b->heap->pools[type]);
        if (old->bytes < bytes || !can_share(old, wanted))
            continue;
        const size_t slack = (old->bytes - bytes) / stride;
        const uintptr_t place = old->address + stride * (one_in(4) ? slack : below(slack + 1));
        if (place % alignment_of(element) == 0) {
            b->budget -= MIN(b->budget, (wanted->pointer->key != NULL ? old->bytes : bytes) / 4);
            return place;
        }
    }
    return 0;
}

static void terminate(builder *b, const request *wanted, uintptr_t last)
{
    const expression *const key = wanted->pointer->key;
    scope names = *wanted->names;
    names.it = last;
    const int64_t place = evaluate(key->operands[0], &names, &b->reader);
    put_bits(bytes_at((uintptr_t)place),
             key->operation == LOAD_POINTER ? sizeof(void *) : (size_t)key->value,
             (uint64_t)evaluate(wanted->pointer->last_key, &names, &b->reader));
}

static uintptr_t create(builder *b, const request *wanted)
{
    const shape *const element = wanted->element, *const pointer = wanted->pointer;
    const size_t bytes = room_for(element, wanted->count), stride = size_of(element);
    const uintptr_t address = (uintptr_t)allocate(&b->heap->memory, bytes, alignment_of(element));
    unlinked later = {element, address, wanted->n_linked, *wanted->names, pointer->binds_index};
    b->budget -= MIN(b->budget, bytes + 16);
    random_bytes(bytes_at(address), bytes);
    fill_numbers(b, element, address, wanted->count);
    if (pointer->key != NULL) {
        terminate(b, wanted, address + bytes - stride);
        later.count -= element->kind == POINTER;
    }
    if (element->kind == RECORD || element->kind == POINTER)
        APPEND(b->queue, later);
    APPEND(b->heap->pools[element->type], (pool){address, wanted->n_linked * stride, element,
                                                 wanted->inner, pointer->key ? pointer : NULL});
    return address;
}

/* Where the pointer's first element is to be, or 0. */
static uintptr_t target_for(builder *b, request wanted)
{
    const shape *const pointer = wanted.pointer;
    const uintptr_t old = one_in(b->sharing_odds) ? shared(b, &wanted) : 0;
    if (old != 0)
        return old;
    if (wanted.count == 0 && pointer->end == NULL && one_in(2))
        return random_bits() >> (one_in(2) ? 0 : 56);
    if (pointer->key != NULL)
        wanted.n_linked = wanted.count +=
            below(one_in(b->large_count_odds) ? b->largest_count : 12);
    /* Spare elements give later slices something to overlap, and kernels somewhere to go. */
    const bool can_grow = !pointer->binds_index && !has_tail(wanted.element);
    if (wanted.count == 0 || (can_grow && wanted.n_linked == wanted.count && one_in(4))) {
        wanted.count += 1 + below(4);
        wanted.n_linked = can_grow ? wanted.count : 0;
    }
    return room_for(wanted.element, wanted.count) <= b->budget / 2 ? create(b, &wanted)
                                                                   : shared(b, &wanted);
}

static void link_pointer(builder *b, const shape *form, uintptr_t slot, const scope *names)
{
    reader *const from = &b->reader;
    request wanted = {form, form->element, names, .count = 1};
    from->outcome = FINE;
    if (form->choice != NULL &&
        (form->choice_reads_target ? one_in(2) : evaluate(form->choice, names, from) == 0))
        wanted.element = form->alternative;
    if (wanted.element->kind == RECORD)
        wanted.inner = enter_record(wanted.element, 0, names, from);
    const int64_t first = form->first != NULL ? evaluate(form->first, names, from) : 0;
    if (form->key == NULL)
        wanted.count = form->end != NULL ? below(6) : (size_t)evaluate(form->count, names, from);
    wanted.n_linked =
        form->used != NULL && one_in(2) ? (size_t)evaluate(form->used, names, from) : wanted.count;

    const bool is_null = from->outcome != FINE || wanted.count > INT32_MAX || one_in(b->null_odds);
    const uintptr_t target = is_null ? 0 : target_for(b, wanted);
    const size_t stride = size_of(wanted.element);
    set_pointer(slot, target != 0 ? target - (size_t)first * stride : 0);
    if (form->end != NULL)
        set_pointer(names->self + form->end->offset,
                    target != 0 ? target + wanted.count * stride : 0);
}

static void offer_members(builder *b, const shape *form, uintptr_t address, size_t count,
                          const scope *names)
{
    const bool is_element = form->kind == BITS || form->kind == NUMBER || form->kind == RECORD ||
                            (form->kind == POINTER && stands_alone(form));
    if (!is_element || address % alignment_of(form) != 0 ||
        (b->heap->pools[form->type].count > MOST_POOLS_OF_MEMBERS && !one_in(16)))
        return;
    pool members = {address, count * size_of(form), .element = form};
    if (form->kind == RECORD)
        members.inner = enter_record(form, 0, names, &b->reader);
    APPEND(b->heap->pools[form->type], members);
}

static void link_elements(builder *b, unlinked elements);

static bool holds(builder *b, const expression *guard, const scope *names)
{
    b->reader.outcome = FINE;
    return guard == NULL || evaluate(guard, names, &b->reader) != 0;
}

static void link_object(builder *b, const shape *form, uintptr_t address, const scope *names)
{
    b->reader.outcome = FINE;
    if (form->kind == RECORD) {
        const scope inner = enter_record(form, address, names, &b->reader);
        for (size_t i = 0; i < form->record->n_fields; i++) {
            const field *const member = &form->record->fields[i];
            link_object(b, member->shape, address + member->offset, &inner);
            offer_members(b, member->shape, address + member->offset, 1, &inner);
        }
    } else if (form->kind == ARRAY) {
        const expression *const live = form->used != NULL && one_in(2) ? form->used : form->count;
        const size_t count = (size_t)evaluate(live, names, &b->reader);
        offer_members(b, form->element, address, count, names);
        link_elements(b, (unlinked){form->element, address, count, *names, form->binds_index});
    } else if (form->kind == UNION) {
        for (const shape *member = form->next_member; member != NULL; member = member->next_member)
            if (holds(b, member->guard, names))
                link_pointer(b, member, address, names);
    } else if (form->kind == POINTER && !form->is_end) {
        /* A pointer whose condition fails is junk, or ready for when it holds. */
        if (holds(b, form->guard, names) || one_in(2))
            link_pointer(b, form, address, names);
    }
}

static void link_elements(builder *b, unlinked elements)
{
    for (size_t i = 0; i < elements.count; i++) {
        if (elements.binds_index)
            elements.names.index = (int64_t)i;
        link_object(b, elements.element, elements.address + i * size_of(elements.element),
                    &elements.names);
    }
}

static size_t choose_root_count(const record *root, size_t budget)
{
    const size_t share = root->has_pointers ? (size_t)4 << below(5) : 1;
    const size_t most = budget / share / root->size;
    return root->has_tail ? 1 : 1 + most / 2 + below(most / 2 + 1);
}

void build_heap(heap *made, const record *root, size_t budget, size_t spare, unsigned char *stack)
{
    static const shape plain_pointer = {.kind = POINTER};
    builder b = {{load_directly, FINE}, made, .budget = budget};
    b.largest_count = 8 + (budget / 64 >> below(10));
    b.large_count_odds = 8 + (b.largest_count >> below(8));
    b.null_odds = (size_t)3 << below(4);
    b.sharing_odds = 1 + below(6);

    *made = (heap){.root = root_shape(root), .n_roots = choose_root_count(root, budget)};
    open_memory(&made->memory, stack);
    for (size_t i = 0; i < root->n_parameters; i++)
        made->root_names.arguments[i] = (int64_t)below(4);
    if (root->takes_pair)
        made->root_names.arguments[root->n_parameters - 1] |= (int64_t)below(4) << 16;
    made->roots = create(&b, &(request){&plain_pointer, &made->root, &made->root_names,
                                        made->root_names, made->n_roots, made->n_roots});
    if (!root->has_tail && one_in(3))
        made->n_roots -= below(made->n_roots / (1 + below(4)) + 1);

    for (size_t next = 0; next < b.queue.count; next++)
        link_elements(&b, b.queue.items[next]);
    free(b.queue.items);
    if (spare != 0)
        add_spare_region(&made->memory, spare);
    seal_memory(&made->memory);
}

void free_heap(heap *made)
{
    for (size_t i = 0; i < N_TYPES; i++)
        free(made->pools[i].items);
    close_memory(&made->memory);
}
