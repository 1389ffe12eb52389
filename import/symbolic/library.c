/* What calls do when there is no body to follow: allocators, a few others, and the unknown rest. */
#include "symbolic/run.h"

#include <ctype.h>

typedef struct library_call {
    machine *m;
    const node *at;
    const char *name;
    /* One letter for each argument: i for an integer, p for a pointer, and ? for anything else. */
    const char *signature;
    const term *const *values;
} library_call;

static bool is(const library_call *call, const char *names, const char *signature)
{
    return starts_with(call->signature, signature) && matches(call->name, names);
}

/* For the allocators of other libraries, such as g_malloc, whose names say what they do. */
static bool is_exactly(const library_call *call, const char *names, const char *signature)
{
    return equal(call->signature, signature) && matches(call->name, names);
}

static const node *argument(const library_call *call, size_t index)
{
    return without_casts(call->at->operands.items[index]);
}

static const code_type *target_type(const library_call *call, size_t index)
{
    const code_type *given = argument(call, index)->type;
    return given->inner != NULL ? given->inner : given;
}

static const term *allocate(const library_call *call)
{
    const term *const *v = call->values;
    if (is_exactly(call, ".*malloc|alloca|valloc|operator new(\\[\\])?", "i") ||
        is(call, "_mm_malloc|mkl_malloc|_aligned_malloc|omp_alloc", "i"))
        return new_block(call->m, v[0], NULL);
    if (is_exactly(call, ".*calloc", "ii"))
        return new_block(call->m, product(v[0], v[1]), NULL);
    if (is_exactly(call, "aligned_alloc|memalign", "ii") || is(call, "mmap", "pi"))
        return new_block(call->m, v[1], NULL);
    if (is_exactly(call, ".*realloc", "pi"))
        return new_block(call->m, v[1], v[0]);
    if (is_exactly(call, ".*reallocarray", "pii"))
        return new_block(call->m, product(v[1], v[2]), v[0]);
    if (is(call, ".*strn?dup|getenv|realpath|strtok(_r)?|strerror", "") &&
        call->at->type->kind == CODE_POINTER)
        return TERM(TERM_STRING, 0);
    return NULL;
}

/* Those that store the pointer through their first argument, and return a status. */
static const term *allocate_through_argument(const library_call *call)
{
    const term *const *v = call->values;
    if (is(call, "(cuda|hip)(MallocManaged|MallocHost|HostAlloc|HostMalloc)", "pi"))
        return new_block(call->m, v[1], NULL);
    if (is(call, "(cuda|hip)Malloc(Async)?|cuMemAlloc.*", "pi"))
        return TERM(TERM_DEVICE_BLOCK, new_serial(), v[1]);
    if (is(call, "posix_memalign", "pii"))
        return new_block(call->m, v[2], NULL);
    return is(call, "v?asprintf", "pp") ? TERM(TERM_STRING, 0) : NULL;
}

static void store_through(const library_call *call, size_t index, const term *value)
{
    const node *given = argument(call, index);
    const node *target = given->kind == NODE_ADDRESS
                             ? given->operands.items[0]
                             : MAKE(node, NODE_DEREFERENCE, .type = target_type(call, index));
    store(call->m, call->at, target, target_of(call->values[index]), value);
}

/* The functions of namespace std that take references. */
static const term *call_standard(const library_call *call)
{
    machine *m = call->m;
    const term *const *v = call->values;
    if (is_exactly(call, "move|forward", "p"))
        return v[0];
    if (!is_exactly(call, "min|max|swap|exchange", "pp") ||
        !call->at->operands.items[0]->type->is_reference ||
        target_type(call, 0)->kind > CODE_POINTER)
        return NULL;
    const term *a = read_place(&m->now, target_of(v[0])), *b = read_place(&m->now, target_of(v[1]));
    if (call->name[0] == 'm') {
        const term *result = new_temporary(target_type(call, 0));
        write_place(&m->now, result,
                    choice(apply(equal(call->name, "min") ? OP_LESS : OP_GREATER, a, b), a, b));
        return pointer_at(result);
    }
    store_through(call, 0, b);
    if (equal(call->name, "swap"))
        store_through(call, 1, a);
    return a;
}

static const term *call_on_memory(const library_call *call)
{
    machine *m = call->m;
    const term *const *v = call->values;
    if (is_exactly(call, ".*free|cudaFreeHost|operator delete.*", "p")) {
        note_free(m, v[0]);
        return constant(0);
    }
    if (is_exactly(call, "strlen", "p"))
        return TERM(TERM_LENGTH, .a = v[0]);
    const code_type *target = call->signature[0] == 'p' ? target_type(call, 0) : NULL;
    if (target == NULL || target->record == NULL)
        return NULL;
    if (is(call, "memset|bzero", "pi")) {
        clear_record(m, target->record, target_of(v[0]));
        return v[0];
    }
    if (!is(call, "memcpy|memmove", "ppi") || target_type(call, 1)->record != target->record)
        return NULL;
    copy_record(m, target->record, target_of(v[0]), target_of(v[1]));
    return v[0];
}

/* The same unknown each time that it is asked for, until some container may have changed. */
static const term *property_of(const library_call *call, const char *name)
{
    const term *version = read_place(&call->m->now, note_place(constant(0), NOTE_CONTAINERS));
    const term **known = ENTRY(const term *, call->values[0], TEXT("%s %zu", name, version->id));
    return *known != NULL ? *known : (*known = unknown(name));
}

/* The methods of std::vector, std::string and the smart pointers that only look. */
static const term *call_on_container(const library_call *call)
{
    const code_record *record = call->signature[0] == 'p' ? target_type(call, 0)->record : NULL;
    const code_type *result = call->at->type->inner;
    if (record == NULL || record->is_complete)
        return NULL;
    if (is_among(record->name, " unique_ptr shared_ptr __shared_ptr ") &&
        is_exactly(call, "get|operator(->|\\*)", "p"))
        return property_of(call, "a smart pointer");
    if (!is_among(record->name, " vector basic_string array span "))
        return NULL;
    if (is_exactly(call, "size|length", "p"))
        return property_of(call, "size()");
    if (is_exactly(call, "c_str", "p"))
        return TERM(TERM_STRING, 0);
    if (is_exactly(call, "data", "p") && result != NULL && !result->is_character)
        return new_block(call->m, product(property_of(call, "size()"), constant(result->size)),
                         NULL);
    if (is_exactly(call, "operator\\[\\]|at", "pi") && result != NULL)
        return offset_by(property_of(call, "a container's element"),
                         product(call->values[1], constant(result->size)));
    return is_exactly(call, "back|front", "p") ? property_of(call, TEXT("%s()", call->name)) : NULL;
}

/* Anything else may change whatever its arguments point at. */
static void forget_targets(const library_call *call)
{
    const bool only_reads = matches(
        call->name, "f?printf|fwrite|f?puts|write|str(n?cmp|to[a-z]+|r?chr)|ato[a-z]+|memcmp");
    EACH (given, call->at->operands) {
        const code_type *target = target_type(call, given_at);
        const bool is_const = given->type->is_const && given->kind == NODE_CAST;
        if (call->signature[given_at] != 'p' || is_const || target->is_const ||
            (given->type->inner != NULL && given->type->inner->is_const) ||
            is_constant(call->values[given_at]))
            continue;
        if (only_reads && target->kind != CODE_POINTER)
            continue;
        if (target->kind >= CODE_INTEGER)
            forget(call->m, call->at, target, target_of(call->values[given_at]));
    }
}

const term *call_library(machine *m, const node *at, terms arguments)
{
    char *signature = arena_allocate(&heap, arguments.count + 1);
    EACH (given, at->operands) {
        const code_kind kind = given->type->kind;
        signature[given_at] = *(kind == CODE_INTEGER                         ? "i"
                                : kind == CODE_POINTER || kind == CODE_ARRAY ? "p"
                                                                             : "?");
    }
    const size_t prefix = starts_with(at->name, "__builtin_") ? strlen("__builtin_") : 0;
    const library_call call = {m, at, at->name + prefix, signature, arguments.items};
    if (is(&call, "_?exit|abort|__assert_fail|v?errx?|longjmp|terminate|unreachable|MPI_Abort", ""))
        m->now.is_reached = false;
    if (is_exactly(&call, "expect", "ii"))
        return arguments.items[0];

    const term *result = definition_of(at->function) == NULL ? allocate(&call) : NULL;
    if (result == NULL && (result = allocate_through_argument(&call)) != NULL) {
        store_through(&call, 0, result);
        return constant(0);
    }
    if (result == NULL && (result = call_standard(&call)) == NULL)
        result = call_on_memory(&call);
    if (result == NULL)
        result = call_on_container(&call);
    if (result != NULL)
        return result;
    forget_targets(&call);
    return unknown(isalpha((unsigned char)at->name[0]) ? TEXT("%s()", at->name) : "a call");
}
