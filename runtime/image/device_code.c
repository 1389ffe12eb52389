/*
 * nvcc emits a virtual table only for a class that a kernel constructs. So the tables are built
 * here, in __device__ variables of the user's own file, from the addresses of generated thunks.
 */
#include "image/device_code.h"

#include "walk/code.h"

static bool read_symbol(transfer *link, const void *symbol, uintptr_t *value)
{
    uintptr_t address;
    return link->device->find_symbol(&link->scope, symbol, &address) &&
           link->device->download(&link->scope, link->ring->queue, value, address, sizeof *value) &&
           link->device->drain(&link->scope, link->ring->queue);
}

/* A kernel may be using the table, which only ever gets the same values again. */
static bool build_table(transfer *link, const cudagen_code *code, const cudagen_method *first,
                        uintptr_t *address)
{
    uintptr_t table[CUDAGEN_TABLE_SLOTS], trap;
    if (!read_symbol(link, code->symbol, &trap))
        return false;
    for (size_t slot = 0; slot < CUDAGEN_TABLE_SLOTS; slot++)
        table[slot] = trap;
    for (const cudagen_method *each = first; each < code->methods + code->n_methods; each++)
        if (each->offset == first->offset && table[each->slot] == trap &&
            !read_symbol(link, each->symbol, &table[each->slot]))
            return false;
    return link->device->find_symbol(&link->scope, first->table_symbol, address) &&
           link->device->upload(&link->scope, link->ring->queue, *address, table, sizeof table) &&
           link->device->drain(&link->scope, link->ring->queue);
}

static const cudagen_method *first_method_at(const cudagen_code *code, size_t offset)
{
    for (size_t i = 0; i < code->n_methods; i++)
        if (code->methods[i].offset == offset)
            return &code->methods[i];
    return NULL;
}

static bool check_methods(failure *first, const cudagen_code *code)
{
    for (size_t i = 0; i < code->n_methods; i++)
        if (code->methods[i].slot >= CUDAGEN_TABLE_SLOTS)
            return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                                "%s::%s is listed as virtual, but %s", code->type->name,
                                code->methods[i].name,
                                code->methods[i].slot == CUDAGEN_NOT_VIRTUAL
                                    ? "it is not; remove it from the IDL"
                                    : "comes after 256 other virtual methods; declare it earlier");
    return true;
}

static const cudagen_code *require_device_side(failure *first, const cudagen_code *code)
{
    const char *const name = code->type != NULL ? code->type->name : code->name;
    const cudagen_code *rival, *const found = cudagen_find_device_side(code, &rival);
    if (found == NULL)
        cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                     "%s has no code on the device; include its generated header in the .cu file "
                     "whose kernels call it",
                     name);
    else if (rival != NULL)
        cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                     "%s has code on the device in both %s and %s, and a kernel can call only its "
                     "own file's; compile both with -rdc=true",
                     name, found->file, rival->file);
    return rival == NULL ? found : NULL;
}

static bool load_word(transfer *link, code_word *word)
{
    const bool is_table = word->code->type != NULL;
    if (is_table && !check_methods(&link->call.failure, word->code))
        return false;
    if (link->device->find_symbol == NULL) {
        word->device = word->host;
        return true;
    }
    if (is_table && first_method_at(word->code, word->offset) == NULL) {
        word->device = word->host ^ STAND_IN_TAG;
        return true;
    }
    const cudagen_code *const code = require_device_side(&link->call.failure, word->code);
    if (code == NULL)
        return false;
    return is_table ? build_table(link, code, first_method_at(code, word->offset), &word->device)
                    : read_symbol(link, code->symbol, &word->device);
}

bool cudagen_load_device_code(const image_transfer *self)
{
    layout *const placed = &self->record->placed;
    code_word *const newest = self->record->kinds.code_words;
    for (code_word *each = newest; each != placed->code_words; each = each->next)
        if (!load_word(self->link, each))
            return false;
    placed->code_words = newest;
    return true;
}
