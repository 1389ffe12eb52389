/* Each form writes a field's text and its meaning side by side, as the manual's tables do. */
#include "forms.h"

/* A type with its declarator, built from the innermost shape outwards. */
typedef struct declaration {
    const shape *shape;
    const char *idl_type, *c_type, *stars, *extents, *c_extents, *attributes;
} declaration;

typedef struct scalar {
    const char *name;
    size_t size, alignment;
    bool is_signed;
} scalar;

static const scalar data_types[] = {
    {"char", 1, 1, true},   {"unsigned char", 1, 1, false}, {"short int", 2, 2, true},
    {"int", 4, 4, true},    {"float", 4, 4, true},          {"real", 8, 8, true},
    {"double", 8, 8, true}, {"uint64_t", 8, 8, false},      {"triple", 3, 1, false},
};

static const scalar number_types[] = {
    {"int", 4, 4, true},       {"unsigned", 4, 4, false}, {"size_t", 8, 8, false},
    {"long long", 8, 8, true}, {"int16_t", 2, 2, true},   {"uint8_t", 1, 1, false},
};

static const expression self = {.operation = SELF, .text = ""};
static const expression it = {.operation = IT, .text = "it"};
static const expression index_i = {.operation = INDEX, .text = "i"};

/* Declarations */

static const shape *new_shape(shape model)
{
    shape *const made = lasting(sizeof *made);
    *made = model;
    return made;
}

static declaration declare(shape model, const char *idl_type, const char *c_type)
{
    return (declaration){new_shape(model), idl_type, c_type, "", "", "", ""};
}

static declaration data_of(size_t type)
{
    const scalar *const bits = &data_types[type];
    return declare((shape){BITS, type, .size = bits->size, .alignment = bits->alignment},
                   bits->name, bits->name);
}

static declaration any_data(void)
{
    return data_of(below(LENGTH(data_types)));
}

static declaration number_of(const scalar *type, int64_t least, int64_t most)
{
    most = MIN(most, INT64_MAX >> (64 - 8 * type->size));
    return declare((shape){NUMBER, FIRST_NUMBER_TYPE + (size_t)(type - number_types), type->size,
                           type->alignment, least, most, .lanes = 1},
                   type->name, type->name);
}

static declaration any_number(void)
{
    return number_of(&ANY_OF(number_types), 0, INT32_MAX);
}

/* `model` says how many elements there are, and `extent` says so in IDL. */
static declaration pointer_to(declaration element, shape model, const char *extent)
{
    model.kind = POINTER;
    model.type = element.shape->type + TYPES_PER_STAR;
    model.size = model.alignment = sizeof(void *);
    model.element = element.shape;
    element.shape = new_shape(model);
    element.stars = format("*%s", element.stars);
    element.extents = format("%s%s", extent, element.extents);
    return element;
}

static declaration counted(declaration element, const expression *count)
{
    const bool needs_colon = count->operation == CONSTANT || one_in(6);
    return pointer_to(element, (shape){.count = count},
                      format("[%s%s]", needs_colon ? ":" : "", count->text));
}

static declaration array_of(declaration element, size_t length, bool binds_index)
{
    const char *const spellings[] = {"", "one", "TWO", "three"};
    const char *const extent =
        length < LENGTH(spellings) && one_in(3) ? spellings[length] : format("%zu", length);
    element.shape =
        new_shape((shape){ARRAY, .element = element.shape, .length = length,
                          .count = constant((int64_t)length), .binds_index = binds_index});
    element.extents = format("[%s%s]%s", binds_index ? "i < " : "", extent, element.extents);
    element.c_extents = format("[%zu]%s", length, element.c_extents);
    return element;
}

/* Gives the outermost shape of `whole` the changes made to a copy of it. */
static declaration amended(declaration whole, shape outermost, const char *attribute_text)
{
    whole.shape = new_shape(outermost);
    whole.attributes = format("%s %s", whole.attributes, attribute_text);
    return whole;
}

static bool holds_pointer(const shape *form)
{
    if (form->kind == ARRAY)
        return holds_pointer(form->element);
    return form->kind == RECORD ? form->record->has_pointers
                                : form->kind == POINTER || form->kind == UNION;
}

static const char *next_name(const maker *m)
{
    return format("f%zu", m->record->n_fields);
}

static const char *idl_text(declaration whole, const char *name)
{
    return format("%s %s%s%s%s", whole.idl_type, whole.stars, name, whole.extents,
                  whole.attributes);
}

static const char *c_text(declaration whole, const char *name)
{
    return format("%s %s%s%s", whole.c_type, whole.stars, name, whole.c_extents);
}

static field *add_as(maker *m, declaration whole, const char *name, attribute direction)
{
    static const char *const spellings[] = {[PLAIN] = "", [IN] = " @in", [OUT] = " @out"};
    field *const added = &m->record->fields[m->record->n_fields++];
    *added = (field){name, format("%s%s", idl_text(whole, name), spellings[direction]),
                     c_text(whole, name), whole.shape, .attribute = direction};
    m->record->has_pointers |= holds_pointer(whole.shape);
    return added;
}

static field *add(maker *m, declaration whole)
{
    return add_as(m, whole, next_name(m), PLAIN);
}

static bool is_terminated(const shape *form)
{
    return form != NULL && (form->key != NULL || is_terminated(form->element));
}

static field *add_with_direction(maker *m, declaration whole)
{
    static const attribute directions[] = {PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, IN, OUT};
    const attribute direction = ANY_OF(directions);
    return add_as(m, whole, next_name(m),
                  direction == OUT && is_terminated(whole.shape) ? PLAIN : direction);
}

/* Expressions */

static const expression *address_of(const expression *object, const field *member)
{
    return new_expression((expression){MEMBER, .offset = &member->offset, .operands = {object}});
}

static const expression *number_at(const expression *address, const shape *number, const char *text)
{
    const bool is_signed = number_types[number->type - FIRST_NUMBER_TYPE].is_signed;
    return new_expression((expression){is_signed ? LOAD_SIGNED : LOAD, (int64_t)number->size,
                                       .operands = {address}, .text = text});
}

static const expression *unsigned_at(const expression *address, int64_t size, const char *text)
{
    return new_expression((expression){LOAD, size, .operands = {address}, .text = text});
}

static const expression *member_value(const expression *object, const char *prefix,
                                      const field *member)
{
    return number_at(address_of(object, member), member->shape,
                     format("%s%s", prefix, member->name));
}

static const expression *pointer_value(const field *member)
{
    return spelled(unary(LOAD_POINTER, address_of(&self, member)), member->name);
}

static const expression *element_value(const field *numbers, const expression *index)
{
    const shape *const number = numbers->shape->element;
    const expression *const start = numbers->shape->kind == ARRAY
                                        ? address_of(&self, numbers)
                                        : unary(NOT_NULL, pointer_value(numbers));
    return number_at(binary(start, ADD, binary(index, MULTIPLY, constant((int64_t)number->size))),
                     number, format("%s[%s]", numbers->name, index->text));
}

static void offer(maker *m, const expression *variable)
{
    m->variables[m->n_variables++] = variable;
}

static const expression *any_variable(const maker *m)
{
    return m->variables[below(m->n_variables)];
}

static const expression *any_constant(void)
{
    static const char *const names[] = {"one", "TWO", "three", "sizeof(int)"};
    const size_t value = 1 + below(LENGTH(names));
    const expression *const number = constant((int64_t)value);
    return one_in(3) ? spelled(number, names[value - 1]) : number;
}

static const expression *any_test(const maker *m, const expression *subject, size_t depth)
{
    const expression *const limit = any_constant();
    if (depth > 0 && one_in(4)) {
        const expression *const left = any_test(m, subject, depth - 1);
        const expression *const right = any_test(m, any_variable(m), depth - 1);
        return binary(left, one_in(2) ? AND : OR, right);
    }
    if (one_in(3))
        return binary(subject, LESS, limit);
    return binary(binary(subject, REMAINDER, constant(2)), EQUAL, constant((int64_t)below(2)));
}

/* Never a constant, and not negative unless a variable is. */
static const expression *any_count(const maker *m, size_t depth)
{
    static const operation by_constant[] = {ADD,     MULTIPLY,   DIVIDE,     REMAINDER,
                                            BIT_AND, SHIFT_LEFT, SHIFT_RIGHT};
    if (depth == 0 || !one_in(3))
        return any_variable(m);
    const expression *const left = any_count(m, depth - 1);
    const expression *const right = any_count(m, depth - 1);
    const expression *const small = any_constant();
    switch (below(6)) {
    case 0:
        return binary(left, one_in(2) ? ADD : MULTIPLY, right);
    case 1:
        return conditional(any_test(m, left, 1), right, small);
    case 2:
        return binary(binary(left, MULTIPLY, binary(left, SUBTRACT, constant(1))), DIVIDE,
                      constant(2));
    default:
        return binary(left, ANY_OF(by_constant), small);
    }
}

/* Elements */

/* An argument never grows on its way round a cycle. */
static const expression *any_argument(const maker *m)
{
    const expression *const variable = any_variable(m);
    if (one_in(4))
        return binary(binary(variable, ADD, constant(1)), REMAINDER, constant(3));
    return one_in(4) ? any_constant() : variable;
}

static declaration record_of(const maker *m, const record *type)
{
    shape model = {RECORD, type->type, .record = type};
    const char *text = type->name;
    for (size_t i = 0; i < type->n_parameters; i++) {
        const bool is_last = i + 1 == type->n_parameters;
        model.arguments[i] = is_last && type->takes_pair ? m->pair : any_argument(m);
        text = format("%s%s%s%s", text, i == 0 ? "(" : ", ", model.arguments[i]->text,
                      is_last ? ")" : "");
    }
    return declare(model, text, format("struct %s", type->name));
}

typedef bool record_test(const maker *m, const record *type);

static bool is_usable(const maker *m, const record *type)
{
    return !type->takes_pair || m->pair != NULL;
}

static bool fits_in_array(const maker *m, const record *type)
{
    return is_usable(m, type) && !type->has_tail;
}

static bool has_kind(const maker *m, const record *type)
{
    return is_usable(m, type) && type->has_kind;
}

static bool can_embed(const maker *m, const record *type)
{
    return fits_in_array(m, type) && type < m->record &&
           (type->is_extern || !m->record->is_extern) && (type->is_packed || !m->record->is_packed);
}

/* NULL if no record passes. */
static const record *any_record(const maker *m, record_test *passes)
{
    const size_t count = m->schema->n_records, start = below(count);
    for (size_t i = 0; i < count; i++) {
        const record *const type = &m->schema->records[(start + i) % count];
        if (passes(m, type))
            return type;
    }
    return NULL;
}

static declaration any_element(const maker *m, record_test *passes)
{
    const record *const type = any_record(m, passes);
    return type != NULL && one_in(2) ? record_of(m, type) : any_data();
}

/* Pointers */

static declaration single(const maker *m, declaration element)
{
    const bool is_implied = element.shape->kind == RECORD && !m->record->is_extern;
    return pointer_to(element, (shape){.count = constant(1)}, is_implied ? "" : "[:1]");
}

static declaration any_single(const maker *m)
{
    const record *const type = any_record(m, is_usable);
    return single(m, type != NULL ? record_of(m, type) : any_data());
}

static declaration string(void)
{
    return pointer_to(data_of(0), (shape){.key = unsigned_at(&it, 1, ""), .last_key = constant(0)},
                      "[string]");
}

static declaration terminated(const maker *m)
{
    const record *const type = any_record(m, fits_in_array);
    declaration element = any_number();
    shape model = {.key = number_at(&it, element.shape, "it"), .last_key = constant(0)};
    if (type != NULL && one_in(2)) {
        element = record_of(m, type);
        model.key = member_value(&it, "it.", type->counter);
    }
    if (one_in(3))
        model.last_key = binary(any_variable(m), BIT_AND, constant(3));
    return pointer_to(element, model,
                      format("[until %s]", binary(model.key, EQUAL, model.last_key)->text));
}

static declaration biased(const maker *m, declaration element)
{
    static const int64_t firsts[] = {-2, -1, 1, 1, 5};
    const expression *const small = binary(any_variable(m), BIT_AND, constant(7));
    shape model = {.first = constant(ANY_OF(firsts))};
    if (one_in(3))
        model.first = one_in(2) ? small : binary(constant(0), SUBTRACT, small);
    model.count = any_count(m, 1);
    return pointer_to(element, model, format("[%s:%s]", model.first->text, model.count->text));
}

static declaration row_major(const maker *m, declaration element)
{
    const expression *const rows = any_count(m, 1), *const columns = any_count(m, 0);
    const shape model = {
        .count = binary(unary(NOT_NEGATIVE, rows), MULTIPLY, unary(NOT_NEGATIVE, columns))};
    return pointer_to(element, model, format("[%s][%s]", rows->text, columns->text));
}

/* A pointer to something that is not a pointer. */
static declaration last_pointer(const maker *m)
{
    const declaration element = any_element(m, fits_in_array);
    switch (below(16)) {
    case 0:
        return string();
    case 1:
        return terminated(m);
    case 2:
        return biased(m, element);
    case 3:
        return row_major(m, element);
    case 4:
        return counted(element, constant((int64_t)below(4)));
    case 5:
    case 6:
    case 7:
    case 8:
    case 9:
        return any_single(m);
    default:
        return counted(element, any_count(m, 2));
    }
}

static declaration guarded(declaration whole, const expression *guard)
{
    shape model = *whole.shape;
    model.guard = guard;
    return amended(whole, model, format("@if(%s)", guard->text));
}

static declaration partly_used(const maker *m, declaration whole)
{
    shape model = *whole.shape;
    const expression *const used = any_variable(m);
    model.used = conditional(binary(used, LESS, model.count), used, model.count);
    return amended(whole, model, format("@used(%s)", model.used->text));
}

/* A `void *` whose target is one of two records, or NULL in `shape` if there are none. */
static declaration chosen(const maker *m, const expression *subject)
{
    const record *const yes = any_record(m, is_usable), *const no = any_record(m, is_usable);
    if (yes == NULL)
        return (declaration){.shape = NULL};
    const declaration first = record_of(m, yes), second = record_of(m, no);
    const shape model = {
        .count = constant(1), .choice = any_test(m, subject, 0), .alternative = second.shape};
    declaration whole = pointer_to(first, model, m->record->is_extern ? "[:1]" : "");
    whole.idl_type = whole.c_type = "void";
    whole.attributes =
        format(" @as(%s ? %s : %s)", model.choice->text, first.idl_type, second.idl_type);
    return whole;
}

/* Forms */

static void add_data(maker *m)
{
    declaration whole = any_data();
    for (size_t i = 0; i < 2 && one_in(3); i++)
        whole = array_of(whole, 1 + below(5), false);
    add_with_direction(m, whole);
}

static void add_huge_array(maker *m)
{
    add_with_direction(m, array_of(data_of(0), 16000 + below(20000), false));
}

static void add_read_only(maker *m)
{
    const declaration element = any_data();
    declaration whole = one_in(2) ? string() : counted(element, any_count(m, 1));
    whole.idl_type = whole.c_type = format("const %s", whole.c_type);
    add_as(m, whole, next_name(m), one_in(2) ? IN : PLAIN);
}

static void add_pointer(maker *m)
{
    declaration whole = last_pointer(m);
    if (one_in(6))
        whole = guarded(whole, any_test(m, any_variable(m), 1));
    add_with_direction(m, one_in(6) ? array_of(whole, 1 + below(4), false) : whole);
}

static void add_table(maker *m)
{
    declaration whole = one_in(2) ? any_single(m) : last_pointer(m);
    if (one_in(5))
        whole = counted(whole, any_count(m, 0));
    whole = one_in(8) ? biased(m, whole) : counted(whole, any_count(m, 1));
    add_with_direction(m, one_in(8) ? guarded(whole, any_test(m, any_variable(m), 0)) : whole);
}

static void add_successors(maker *m)
{
    const declaration successor = single(m, record_of(m, m->record));
    add(m, counted(successor, any_variable(m)));
}

static void add_null_terminated(maker *m)
{
    const shape model = {.key = unary(LOAD_POINTER, &it), .last_key = constant(0)};
    add_with_direction(m, pointer_to(one_in(2) ? string() : any_single(m), model, "[until !it]"));
}

/* Rows whose length, condition or type depends on their index. */
static void add_ragged(maker *m)
{
    const size_t length = one_in(4) ? 1 + below(4) : 0;
    const expression *const rows = any_count(m, 1);
    const expression *const shifted = binary(&index_i, ADD, any_variable(m));
    declaration row = {.shape = NULL};
    /* The elements' arguments may use the index too. */
    maker indexed = *m;
    offer(&indexed, binary(&index_i, BIT_AND, constant(3)));
    const declaration element = any_element(&indexed, fits_in_array);
    if (one_in(2)) {
        const declaration number = any_number();
        const field *const lengths =
            add(m, length > 0 ? array_of(number, length, false) : counted(number, rows));
        row = counted(element, element_value(lengths, &index_i));
    } else if (one_in(3)) {
        row = last_pointer(m);
        row = guarded(row, any_test(m, shifted, 0));
    } else if (one_in(2)) {
        row = chosen(m, shifted);
    }
    if (row.shape == NULL)
        row = counted(element, shifted);
    add_with_direction(m, length > 0 ? array_of(row, length, true)
                                     : pointer_to(row, (shape){.count = rows, .binds_index = true},
                                                  format("[i < %s]", rows->text)));
}

static void add_capacity(maker *m)
{
    declaration whole;
    if (one_in(3)) {
        whole = one_in(2) ? any_single(m) : any_element(m, can_embed);
        whole = array_of(whole, 2 + below(4), false);
    } else {
        whole = one_in(3) ? last_pointer(m) : any_element(m, fits_in_array);
        whole = counted(whole, any_count(m, 1));
    }
    add_with_direction(m, partly_used(m, whole));
}

static void add_cursors(maker *m)
{
    const declaration element = any_element(m, fits_in_array);
    const field *const end =
        add(m, pointer_to(element, (shape){.count = constant(0), .is_end = true}, "[:0]"));
    field *const begin = &m->record->fields[m->record->n_fields];
    begin->name = next_name(m);
    const expression *const count = new_expression(
        (expression){DIFFERENCE,
                     .offset = element.shape->kind == RECORD ? &element.shape->record->size
                                                             : &element.shape->size,
                     .operands = {pointer_value(end), pointer_value(begin)}});
    add_with_direction(m, pointer_to(element, (shape){.count = count, .end = end},
                                     format("[%s - %s]", end->name, begin->name)));
}

static void add_embedded(maker *m)
{
    const record *const type = any_record(m, can_embed);
    if (type == NULL)
        return;
    const declaration whole = record_of(m, type);
    if (one_in(3)) {
        add_with_direction(m, array_of(whole, 1 + below(3), false));
    } else if (type->has_pointers && one_in(4)) {
        const expression *const guard = any_test(m, any_variable(m), 0);
        const shape model = {ARRAY, .element = whole.shape, .length = 1, .count = constant(1),
                             .used = conditional(guard, constant(1), constant(0))};
        add(m, amended(whole, model, format("@if(%s)", guard->text)));
    } else {
        const field *const inner = add_with_direction(m, whole);
        if (inner->attribute != OUT)
            offer(m, member_value(address_of(&self, inner), format("%s.", inner->name),
                                  type->counter));
    }
}

/* An array whose length is in the struct that another field points at. */
static void add_borrowed_count(maker *m)
{
    const record *const type = any_record(m, is_usable);
    if (type == NULL)
        return;
    const field *const owner = add(m, single(m, record_of(m, type)));
    const expression *const count = member_value(unary(NOT_NULL, pointer_value(owner)),
                                                 format("%s->", owner->name), type->counter);
    const declaration element = any_element(m, fits_in_array);
    add_with_direction(
        m, counted(element,
                   one_in(2) ? count : conditional(pointer_value(owner), count, constant(0))));
}

static void add_rows_of_three(maker *m)
{
    const expression *const rows = any_count(m, 1);
    const shape model = {.count = binary(rows, MULTIPLY, constant(3))};
    declaration whole = pointer_to(any_data(), model, format("[%s])[3]", rows->text));
    whole.stars = "(*";
    whole.c_extents = ")[3]";
    add_with_direction(m, whole);
}

static void add_void_pointer(maker *m)
{
    declaration whole = one_in(2) ? chosen(m, any_variable(m)) : (declaration){.shape = NULL};
    if (whole.shape == NULL) {
        const record *const type = one_in(2) ? any_record(m, fits_in_array) : NULL;
        whole = type != NULL ? record_of(m, type) : data_of(0);
        whole = counted(whole, any_count(m, 2));
        whole.attributes = type != NULL ? format(" @as(%s)", whole.idl_type) : "";
        whole.idl_type = whole.c_type = "void";
    }
    add_with_direction(m, whole);
}

static void add_common_prefix(maker *m)
{
    const record *const yes = any_record(m, has_kind), *const no = any_record(m, has_kind);
    if (yes == NULL)
        return;
    const declaration first = record_of(m, yes), second = record_of(m, no);
    const shape model = {.count = constant(1),
                         .choice = binary(member_value(&it, "it.", &yes->fields[0]), EQUAL,
                                          constant((int64_t)yes->type)),
                         .alternative = yes != no ? second.shape : first.shape,
                         .choice_reads_target = true};
    declaration whole = pointer_to(first, model, m->record->is_extern ? "[:1]" : "");
    whole.idl_type = whole.c_type = "head";
    whole.attributes = format(" @as(%s ? %s : %s)", model.choice->text, first.idl_type,
                              yes != no ? second.idl_type : first.idl_type);
    add_with_direction(m, one_in(3) ? counted(whole, any_count(m, 0)) : whole);
}

static void add_union(maker *m)
{
    const field *const tag = add(m, number_of(&ANY_OF(number_types), 0, 3));
    const size_t n_words = 1 + below(2), n_pointers = 1 + below(3);
    const char *idl = format("double words[%zu];", n_words), *c = idl;
    shape model = {UNION, .size = n_words * sizeof(double), .alignment = sizeof(double)};
    for (size_t i = 1; i <= n_pointers; i++) {
        const char *const name = format("m%zu", i);
        const expression *const guard =
            binary(member_value(&self, "", tag), EQUAL, constant((int64_t)i));
        const declaration pointer = last_pointer(m), member = guarded(pointer, guard);
        shape linked = *member.shape;
        linked.next_member = model.next_member;
        model.next_member = new_shape(linked);
        if (one_in(4)) {
            idl = format("%s struct < %s; > in_%s @if(%s);", idl, idl_text(pointer, name), name,
                         guard->text);
            c = format("%s struct { %s; } in_%s;", c, c_text(pointer, name), name);
        } else {
            idl = format("%s %s;", idl, idl_text(member, name));
            c = format("%s %s;", c, c_text(member, name));
        }
    }
    add(m, declare(model, format("union < %s >", idl), format("union { %s }", c)));
}

static void add_scratch(maker *m)
{
    const declaration element = any_data();
    const declaration whole = counted(element, binary(any_variable(m), BIT_AND, constant(15)));
    shape model = *whole.shape;
    model.kind = SCRATCH;
    add(m, amended(whole, model, "@scratch"));
}

static bool can_leave_unlisted(const record *type)
{
    for (size_t i = 0; i < type->n_fields; i++)
        if (type->fields[i].is_bit_field)
            return false;
    return type->is_extern && !type->has_tail;
}

static void add_host_or_raw(maker *m)
{
    const bool is_raw = one_in(3);
    declaration whole = any_data();
    if (one_in(2))
        whole = array_of(whole, 1 + below(5), false);
    shape model = {OPAQUE, .size = size_of(whole.shape), .alignment = alignment_of(whole.shape)};
    if (is_raw || one_in(2)) {
        const bool is_function = one_in(2);
        const char *const parameters = is_function ? ")(int)" : "";
        whole =
            (declaration){NULL, "int", "int", is_function ? "(*" : "*", parameters, parameters, ""};
        model =
            (shape){is_raw ? BITS : OPAQUE, .size = sizeof(void *), .alignment = sizeof(void *)};
    }
    field *const added = add(m, amended(whole, model, is_raw ? "@raw" : "@host"));
    if (!is_raw && can_leave_unlisted(m->record) && one_in(2))
        added->idl = NULL;
}

static void add_tail(maker *m)
{
    const field *const length = add(m, number_of(&ANY_OF(number_types), 0, MAX_TAIL));
    const bool has_pointers = one_in(3);
    declaration whole = has_pointers ? any_single(m) : any_element(m, can_embed);
    const expression *const count = member_value(&self, "", length);
    whole.shape = new_shape((shape){ARRAY, .element = whole.shape, .count = count});
    whole.extents = format("[%s]%s%s", count->text, has_pointers ? ")" : "", whole.extents);
    whole.c_extents = "[]";
    const char *const in_c = c_text(whole, next_name(m));
    whole.stars = has_pointers ? "*(" : "";
    add_with_direction(m, whole)->c = in_c;
}

static void offer_pair(maker *m, const expression *pair, const expression *low,
                       const expression *high)
{
    m->pair = pair;
    offer(m, spelled(low, format("%s.low", pair->text)));
    offer(m, spelled(high, format("%s.high", pair->text)));
}

static void offer_parameters(maker *m)
{
    for (size_t i = 0; i < m->record->n_parameters; i++) {
        const expression *const value =
            new_expression((expression){PARAMETER, (int64_t)i, .text = format("p%zu", i)});
        if (m->record->takes_pair && i + 1 == m->record->n_parameters)
            offer_pair(m, value, binary(value, BIT_AND, constant(UINT16_MAX)),
                       binary(value, SHIFT_RIGHT, constant(16)));
        else
            offer(m, value);
    }
}

static void add_pair(maker *m)
{
    const shape model = {NUMBER, FIRST_RECORD_TYPE - 1, 4, 2, 0, INT16_MAX, .lanes = 2};
    const field *const pair = add(m, declare(model, "pair", "pair"));
    const expression *const address = address_of(&self, pair);
    offer_pair(m, unsigned_at(address, 4, pair->name), unsigned_at(address, 2, ""),
               unsigned_at(binary(address, ADD, constant(2)), 2, ""));
}

static void add_bit_fields(maker *m)
{
    const shape model = {NUMBER, FIRST_RECORD_TYPE - 2, 1, 1, 0, UINT8_MAX, .lanes = 1};
    declaration whole = declare(model, "unsigned char", "unsigned char");
    whole.extents = whole.c_extents = format(" : 3, %s_rest : 5", next_name(m));
    field *const bits = add(m, whole);
    bits->is_bit_field = true;
    offer(m, spelled(binary(unsigned_at(address_of(&self, bits), 1, ""), BIT_AND, constant(7)),
                     bits->name));
}

void add_numbers(maker *m)
{
    record *const type = m->record;
    if (type->has_kind)
        add_as(m, number_of(&number_types[0], (int64_t)type->type, (int64_t)type->type), "kind",
               PLAIN);
    offer_parameters(m);
    for (size_t i = 1 + below(3); i > 0; i--) {
        const declaration number = any_number();
        type->counter = add_as(m, number, next_name(m), one_in(12) ? IN : PLAIN);
        offer(m, member_value(&self, "", type->counter));
    }
    if (one_in(5))
        add_pair(m);
    if (one_in(8))
        add_bit_fields(m);
    if (one_in(6))
        offer(m, element_value(add(m, array_of(any_number(), 2, false)), constant(1)));
    if (one_in(8))
        offer(m, new_expression((expression){GLOBAL, .text = "order"}));
}

void add_other_fields(maker *m)
{
    static void (*const forms[])(maker *) = {
        add_data,          add_data,    add_data,           add_pointer,       add_pointer,
        add_pointer,       add_pointer, add_pointer,        add_table,         add_table,
        add_ragged,        add_ragged,  add_capacity,       add_capacity,      add_embedded,
        add_embedded,      add_cursors, add_borrowed_count, add_rows_of_three, add_void_pointer,
        add_common_prefix, add_union,   add_scratch,        add_host_or_raw,   add_null_terminated,
        add_read_only};
    const bool is_plain = m->record == m->schema->records && one_in(3);
    for (size_t i = 1 + below(6); i > 0; i--)
        (is_plain ? add_data : ANY_OF(forms))(m);
    if (!is_plain && one_in(3))
        add_successors(m);
    if (one_in(30))
        add_huge_array(m);
    if (m->record->has_tail)
        add_tail(m);
}
