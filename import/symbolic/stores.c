/* Changes memory, and logs the changes that bear on extents. */
#include "base/bounds.h"
#include "symbolic/run.h"

const history *history_of(const run *in, const term *place)
{
    static const history none;
    const history *found = dictionary_find(&heap, place, in->key);
    return found != NULL ? found : &none;
}

const pointer_log *log_of(const run *in, const term *base)
{
    static const pointer_log none;
    const pointer_log *found = dictionary_find(&heap, base->cache, in->key);
    return found != NULL ? found : &none;
}

static pointer_log *open_log(machine *m, const term *base)
{
    return ENTRY(pointer_log, base->cache, m->log->key);
}

static history *open_history(machine *m, const term *place)
{
    history *past = ENTRY(history, place, m->log->key);
    if (past->place != NULL)
        return past;
    past->place = place;
    ADD(m->log->histories, past);
    if (place->kind == TERM_ELEMENT)
        ADD(open_log(m, place->a)->elements, place);
    else
        ADD(open_log(m, root_of(place))->fields, place);
    return past;
}

const code_type *type_in(const term *place)
{
    if (place->kind == TERM_VARIABLE || place->kind == TERM_MEMBER)
        return place->kind == TERM_MEMBER ? place->field->type : place->variable->type;
    const bool is_typed = place->kind == TERM_ELEMENT &&
                          (place->a->kind == TERM_LOAD || place->a->kind == TERM_ARRAY ||
                           place->a->kind == TERM_VALUE_AT);
    const code_type *outer = is_typed ? type_in(place->a->a) : NULL;
    return outer != NULL ? outer->inner : NULL;
}

const term *new_temporary(const code_type *type)
{
    return TERM(TERM_VARIABLE, new_serial(),
                .variable = MAKE(code_variable, "a temporary", .type = type));
}

const term *new_block(machine *m, const term *bytes, const term *replaced)
{
    const term *block = TERM(TERM_BLOCK, new_serial(), bytes, replaced);
    write_place(&m->now, note_place(block, NOTE_EXISTS), constant(1));
    return block;
}

static void remember(machine *m, const term *place)
{
    history *past = dictionary_find(&heap, place, m->log->key);
    if (past != NULL && !m->is_probing)
        ADD(past->earlier, m->statement_start);
}

/* A function that assigns `s->p` answers for it, unless it has left that to its callers. */
static bool is_answered_for(const machine *m, const node *target)
{
    while ((target->kind == NODE_DEREFERENCE || target->kind == NODE_OPERATION ||
            target->kind == NODE_CAST) &&
           target->operands.count > 0)
        target = target->operands.items[0];
    for (const frame *f = m->top; target->kind == NODE_MEMBER && f->caller != NULL; f = f->caller)
        if (target->field->is_tracked && !is_deferred(f->function, target->field))
            return true;
    return false;
}

void note_escape(machine *m, const node *at, const term *pointer)
{
    const alternatives cases = alternatives_of(m->now, pointer);
    EACH (one, cases) {
        const term *place = base_of(one.pointer)->a;
        if (base_of(one.pointer)->kind == TERM_ADDRESS && place->kind == TERM_MEMBER &&
            place->field->type->kind == CODE_POINTER && !m->is_probing)
            ADD(m->log->escapes, {place, at});
    }
}

static int64_t outermost_call(const machine *m)
{
    const frame *f = m->top;
    while (f->depth > 1)
        f = f->caller;
    return f->depth == 1 ? f->serial : 0;
}

static void log_change(machine *m, const node *at, const term *place, bool is_by_name)
{
    if (m->is_probing || place->kind != TERM_MEMBER || !place->field->is_tracked)
        return;
    if (m->top->depth == 0 || !is_by_name)
        ADD(m->log->changes, {place, at});
    else if (m->top->depth == 1)
        ADD(m->log->inner_changes, {place, at});
}

static void log_pointer(machine *m, const node *at, bool is_ours, const term *place,
                        const term *value)
{
    const term *old = base_of(read_place(&m->now, place));
    if (base_of(value) != old && (value->kind != TERM_BLOCK || value->b == NULL))
        remember(m, place);
    const alternatives cases = alternatives_of(m->now, value);
    EACH (one, cases) {
        const term *base = base_of(one.pointer);
        if (!is_constant(base))
            ADD(open_log(m, base)->holders, place);
        if (is_ours)
            ADD(open_history(m, place)->assignments, {base, at, outermost_call(m)});
    }
}

void store(machine *m, const node *at, const node *target, const term *place, const term *value)
{
    const code_type *type = target->type;
    const code_field *field = place->kind == TERM_MEMBER ? place->field : NULL;
    if (type->kind == CODE_INTEGER && is_constant(value) && !type->is_bool)
        value = TERM(TERM_NAMED, new_serial(), value);
    if (type->kind == CODE_INTEGER && place->kind == TERM_ELEMENT &&
        (!is_constant(place->b) ||
         !is_number(read_place(&m->now, note_place(place->a, NOTE_LATEST_ELEMENT)), 0)))
        write_place(&m->now, note_place(place->a, NOTE_LATEST_ELEMENT),
                    TERM(TERM_LOAD, new_serial(), place));
    /* `*(c ? &s->a : &s->b) = x` */
    if (place->kind == TERM_ELEMENT && place->a->kind == TERM_CHOICE) {
        note_escape(m, at, place->a);
        const alternatives cases = alternatives_of(m->now, place->a);
        EACH (one, cases)
            if (one.pointer->kind == TERM_ADDRESS && type->kind == CODE_INTEGER)
                forget(m, at, type, one.pointer->a);
    }

    if (!m->is_probing && type->kind == CODE_POINTER && place->kind != TERM_VARIABLE) {
        note_escape(m, at, value);
        log_pointer(m, at, (field == NULL || field->is_tracked) && !is_answered_for(m, target),
                    place, value);
    }
    log_change(m, at, place, target->kind == NODE_MEMBER);
    write_place(&m->now, place, value);
}

static void add_scalars(const code_record *record, const term *object, terms *places)
{
    EACH (field, record->fields) {
        if (places->count == MAX_FIELDS * 4)
            return;
        if (field->type->kind == CODE_RECORD)
            add_scalars(field->type->record, member_of(object, field), places);
        else if (field->type->kind == CODE_INTEGER || field->type->kind == CODE_POINTER)
            ADD(*places, member_of(object, field));
    }
}

terms scalars_in(const code_record *record, const term *object)
{
    terms places = {0};
    add_scalars(record, object, &places);
    return places;
}

void copy_record(machine *m, const code_record *record, const term *to, const term *from)
{
    const terms targets = scalars_in(record, to), origins = scalars_in(record, from);
    const term *root = root_of(from);
    terms values = {0};
    m->steps += 4 * targets.count;
    const bool is_move =
        root->kind == TERM_VARIABLE && !root->variable->is_global &&
        (root->number > m->log->first_serial || root_of(to)->kind != TERM_VARIABLE);
    EACH (target, targets) {
        const term *value = read_place(&m->now, origins.items[target_at]);
        history *past = dictionary_find(&heap, origins.items[target_at], m->log->key);
        if (target->field->type->kind == CODE_POINTER && !m->is_probing && !m->is_passing)
            log_pointer(m, NULL, false, target, value);
        if (past != NULL && is_move && !m->is_probing && to != from && !m->is_passing) {
            past->is_moved = true;
            EACH (made, past->assignments)
                ADD(open_history(m, target)->assignments, made);
        }
        ADD(values, value);
    }
    write_places(&m->now, targets, values);
    if (!m->is_passing)
        write_place(&m->now, note_place(constant(0), NOTE_CONTAINERS), unknown("a copy"));
}

void note_free(machine *m, const term *pointer)
{
    const term *base = root_of(target_of(pointer));
    const pointer_log *known = log_of(m->log, base);
    EACH (place, known->holders)
        remember(m, place);
    EACH (place, known->fields)
        remember(m, place);
    if (!is_constant(base))
        write_place(&m->now, note_place(base, NOTE_FREED), constant(1));
}

void note_cast(machine *m, const node *at, const term *pointer)
{
    code_record *record = at->type->inner->record;
    const term *block = record != NULL ? root_of(target_of(pointer)) : pointer;
    if (record == NULL || block->kind != TERM_BLOCK || block->cache->record != NULL ||
        pointer->kind == TERM_OFFSET)
        return;
    block->cache->record = record;
    const term *count = exact_quotient(folded(block->a), at->type->inner->size);
    record->is_allocated_alone |= count != NULL && is_number(count, 1);
    record->is_in_arrays |= count != NULL && !is_number(count, 1) && record->tail == NULL;
    if (record->tail != NULL && record->tail->is_tracked && !m->is_probing)
        ADD(m->log->tails, {member_of(target_of(block), record->tail), at});
}

void forget_places(machine *m, terms places)
{
    state *after = MAKE(state, 0);
    const int64_t change = new_serial();
    m->steps += places.count;
    terms values = {0};
    EACH (place, places)
        ADD(values, TERM(TERM_LOAD, change, place, .since = after));
    write_places(&m->now, places, values);
    *after = m->now;
}

/* Such a pointer has no count to keep in step with, and its target may hold the lengths of others.
 */
static bool holds_one_struct(const machine *m, const term *place)
{
    const term *value = read_place(&m->now, place);
    const code_record *made = value->kind == TERM_BLOCK ? value->cache->record : NULL;
    return made != NULL && is_number(folded(value->a), made->size);
}

/* A call that is not followed, but whose body is known, changes only the fields that it assigns. */
static terms changed_by(const machine *m, const node *at, const code_type *type, const term *place)
{
    const code_function *called =
        at->kind == NODE_CALL && at->type != type ? definition_of(at->function) : NULL;
    terms all = scalars_in(type->record, place), changed = {all.items, 0};
    EACH (one, all)
        if ((called == NULL || may_change(called, one->field)) && !holds_one_struct(m, one))
            changed.items[changed.count++] = one;
    return changed;
}

void forget(machine *m, const node *at, const code_type *type, const term *place)
{
    terms places = {0};
    if (type->kind == CODE_RECORD)
        places = changed_by(m, at, type, place);
    else if (type->kind == CODE_ARRAY || place->kind == TERM_ELEMENT)
        ADD(places, note_place(type->kind == CODE_ARRAY ? TERM(TERM_ARRAY, .a = place) : place->a,
                               NOTE_LATEST_ELEMENT));
    else
        ADD(places, place);
    if (type->kind == CODE_RECORD && strstr(type->record->name, "stream") == NULL)
        ADD(places, note_place(constant(0), NOTE_CONTAINERS));
    if (type->kind == CODE_POINTER)
        note_escape(m, at, pointer_at(place));
    if (type->kind == CODE_POINTER && place->kind == TERM_ELEMENT && !m->is_probing) {
        const term *value = unknown("something that code beyond the sources sets");
        log_pointer(m, at, true, place, value);
        write_place(&m->now, place, value);
        return;
    }
    if (type->kind == CODE_INTEGER)
        log_change(m, at, place, true);
    EACH (one, places)
        remember(m, one);
    forget_places(m, places);
}

void clear_record(machine *m, const code_record *record, const term *place)
{
    const terms places = scalars_in(record, place);
    EACH (one, places)
        remember(m, one);
    forget_places(m, places);
    EACH (one, places)
        if (one->field->type->kind == CODE_POINTER)
            write_place(&m->now, one, constant(0));
}
