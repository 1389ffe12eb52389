/* Makes records, lays them out as the C ABI does, and prints them. forms.c makes their fields. */
#include "schema.h"

#include "forms.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

size_t size_of(const shape *form)
{
    if (form->kind == ARRAY)
        return form->length * size_of(form->element);
    return form->kind == RECORD ? form->record->size : form->size;
}

size_t alignment_of(const shape *form)
{
    if (form->kind == ARRAY)
        return alignment_of(form->element);
    return form->kind == RECORD ? form->record->alignment : form->alignment;
}

shape root_shape(const record *type)
{
    static const expression parameters[MAX_PARAMETERS] = {{.operation = PARAMETER, .value = 0},
                                                          {.operation = PARAMETER, .value = 1}};
    return (shape){RECORD, type->type, .record = type,
                   .arguments = {&parameters[0], &parameters[1]}};
}

scope enter_record(const shape *form, uintptr_t address, const scope *names, reader *from)
{
    scope inner = {.self = address};
    for (size_t i = 0; i < form->record->n_parameters; i++) {
        inner.arguments[i] = evaluate(form->arguments[i], names, from);
        if (inner.arguments[i] != (int32_t)inner.arguments[i])
            give_up(from, UNSPECIFIED);
    }
    return inner;
}

static void shuffle_fields(record *type)
{
    const size_t first = type->has_kind, end = type->n_fields - type->has_tail;
    for (size_t i = 0; i < type->n_fields; i++) {
        const size_t other = i > first && i < end ? first + below(i - first + 1) : i;
        type->declared[i] = type->declared[other];
        type->declared[other] = &type->fields[i];
    }
}

static void lay_out(record *type)
{
    type->alignment = MAX(type->forced_alignment, 1);
    for (size_t i = 0; i < type->n_fields; i++) {
        field *const member = type->declared[i];
        const size_t alignment = type->is_packed ? 1 : alignment_of(member->shape);
        member->offset = round_up(type->size, alignment);
        type->size = member->offset + size_of(member->shape);
        type->alignment = MAX(type->alignment, alignment);
    }
    if (!type->has_tail)
        type->size = round_up(type->size, type->alignment);
}

/* A field's name stands once in its declaration, and otherwise only in expressions. */
static void find_named_fields(record *type)
{
    const char *const text = record_in_idl(type);
    for (field *member = type->fields; member < type->fields + type->n_fields; member++) {
        const size_t length = strlen(member->name);
        size_t mentions = 0, depth = 0;
        for (const char *at = text + 1; *at != '\0'; at++) {
            depth = depth + (*at == '[') - (*at == ']');
            if (strncmp(at, member->name, length) == 0 && !isdigit((unsigned char)at[length]) &&
                at[-1] != '.' && at[-1] != '>') {
                mentions++;
                member->is_in_extent |= depth > 0;
            }
        }
        member->is_named = mentions > 1;
    }
}

static void choose_traits(record *type)
{
    static const size_t alignments[] = {16, 32, 64, 256};
    type->is_extern = one_in(3);
    type->is_packed = type->is_extern && one_in(2);
    if (type->is_extern && !type->is_packed && one_in(2))
        type->forced_alignment = ANY_OF(alignments);
    type->has_kind = !type->is_packed && one_in(2);
    type->has_tail = one_in(7);
    type->n_parameters = one_in(3) ? 1 + below(MAX_PARAMETERS) : 0;
    type->takes_pair = type->n_parameters > 0 && one_in(3);
}

const schema *random_schema(uint64_t seed)
{
    schema *const made = lasting(sizeof *made);
    maker makers[MAX_RECORDS];
    seed_random(seed);
    made->n_records = 2 + below(MAX_RECORDS - 1);
    for (size_t i = 0; i < made->n_records; i++) {
        record *const type = &made->records[i];
        type->name = format("s%" PRIu64 "_%c", seed, (char)('a' + i));
        type->type = FIRST_RECORD_TYPE + i;
        choose_traits(type);
        makers[i] = (maker){.schema = made, .record = type};
        add_numbers(&makers[i]);
    }
    for (size_t i = 0; i < made->n_records; i++) {
        add_other_fields(&makers[i]);
        shuffle_fields(&made->records[i]);
        lay_out(&made->records[i]);
        find_named_fields(&made->records[i]);
    }
    return made;
}

const char *record_in_idl(const record *type)
{
    const char *parameters = "", *body = "", *rest = "";
    for (size_t i = 0; i < type->n_parameters; i++) {
        const bool is_last = i + 1 == type->n_parameters;
        parameters = format("%s%s%s p%zu%s", parameters, i == 0 ? "(" : ", ",
                            is_last && type->takes_pair ? "pair" : "int", i, is_last ? ")" : "");
    }
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->declared[i]->idl != NULL)
            body = format("%s    %s;\n", body, type->declared[i]->idl);
        else
            rest = "    ... @host;\n";
    }
    return format("%s%s%s <\n%s%s>\n", type->is_extern ? "extern struct " : "", type->name,
                  parameters, body, rest);
}

const char *record_in_c(const record *type)
{
    const char *layout = type->is_packed ? "__attribute__((packed)) " : "", *body = "";
    if (type->forced_alignment != 0)
        layout = format("__attribute__((aligned(%zu))) ", type->forced_alignment);
    for (size_t i = 0; i < type->n_fields; i++)
        body = format("%s    %s;\n", body, type->declared[i]->c);
    return format("struct %s%s {\n%s};\n", layout, type->name, body);
}
