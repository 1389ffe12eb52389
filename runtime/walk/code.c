/* Checks the function pointers and virtual-table pointers that walkers report, and lists their
 * values. */
#include "walk/code.h"

#include "base/locks.h"
#include "walk/host_memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { CLASS_NAME_BYTES = 160 };

/* Under LOCK_CODE, which also guards additions to a copy's list. */
static cudagen_code *registered_code;

void cudagen_register_code(cudagen_code *code)
{
    cudagen_lock(LOCK_CODE);
    code->next = registered_code;
    registered_code = code;
    cudagen_unlock(LOCK_CODE);
}

void cudagen_unregister_code(cudagen_code *code)
{
    cudagen_lock(LOCK_CODE);
    cudagen_code **link = &registered_code;
    while (*link != code)
        link = &(*link)->next;
    *link = code->next;
    cudagen_unlock(LOCK_CODE);
}

const cudagen_code *cudagen_find_device_side(const cudagen_code *code, const cudagen_code **rival)
{
    const cudagen_code *found = NULL;
    *rival = NULL;
    cudagen_lock(LOCK_CODE);
    for (const cudagen_code *each = registered_code; each != NULL; each = each->next) {
        if (each->symbol == NULL || strcmp(each->name, code->name) != 0 ||
            strcmp(each->scope, code->scope) != 0)
            continue;
        if (found != NULL && !(found->is_relocatable && each->is_relocatable))
            *rival = each;
        else if (found == NULL || each->host == code->host)
            found = each;
    }
    cudagen_unlock(LOCK_CODE);
    return found;
}

/* LOCK_CODE is held. */
static code_word *add_code_word(kind_table *kinds, const cudagen_code *code, uintptr_t host,
                                const char *listed, size_t offset)
{
    spin_acquire(&kinds->lock);
    code_word *const added = cudagen_allocate(&kinds->memory, sizeof *added);
    spin_release(&kinds->lock);
    if (added == NULL)
        return NULL;
    *added = (code_word){host, 0, code, listed, false, offset, kinds->code_words};
    kinds->code_words = added;
    return added;
}

static void refuse_in_message(walk_state *self, const char *what)
{
    if (self->kinds->sends_results)
        cudagen_refuse(&self->walk,
                       "it holds the address of %s, which means nothing in another process; send a "
                       "tag in its place, and choose by that",
                       what);
}

/* Functions */

static bool lists_function(const char *scope, const char *listed, const cudagen_code *code)
{
    const size_t length = strlen(code->name);
    for (const char *at = listed; (at = strstr(at, code->name)) != NULL; at++)
        if ((at == listed || at[-1] == ' ') && (at[length] == ',' || at[length] == '\0'))
            return strcmp(scope, code->scope) == 0;
    return false;
}

static bool has_list(const code_word *words, const char *listed)
{
    while (words != NULL && words->listed != listed)
        words = words->next;
    return words != NULL;
}

/* All at once, since a kernel may set the pointer to any of them. */
static void add_functions(walk_state *self, const char *scope, const char *listed)
{
    bool has_memory = true;
    cudagen_lock(LOCK_CODE);
    const bool is_new = !has_list(self->kinds->code_words, listed);
    for (const cudagen_code *each = registered_code; is_new && each != NULL; each = each->next)
        if (lists_function(scope, listed, each))
            has_memory &= add_code_word(self->kinds, each, each->host, listed, 0) != NULL;
    cudagen_unlock(LOCK_CODE);
    cudagen_need_memory(self, has_memory);
}

static const code_word *match_function(walk_state *self, uintptr_t value, const char *scope,
                                       const char *listed)
{
    for (code_word *each = self->kinds->code_words; each != NULL; each = each->next) {
        if (self->walk.image != 0) {
            if (each->device == value && lists_function(scope, listed, each->code))
                return each;
        } else if (each->host == value && each->listed == listed) {
            if (!each->is_in_use)
                each->is_in_use = true;
            return each;
        }
    }
    return NULL;
}

/* NULL for a NULL pointer. */
static const code_word *find_function(walk_state *self, uintptr_t value, const char *scope,
                                      const char *listed)
{
    const bool is_on_host = self->walk.image == 0;
    if (value == 0) {
        if (is_on_host && !self->kinds->sends_results && !has_list(self->kinds->code_words, listed))
            add_functions(self, scope, listed);
        return NULL;
    }
    refuse_in_message(self, "a function");
    const code_word *found = match_function(self, value, scope, listed);
    if (found == NULL && is_on_host) {
        add_functions(self, scope, listed);
        found = match_function(self, value, scope, listed);
    }
    if (found == NULL)
        cudagen_refuse(&self->walk, "the function at %p is none of @functions(%s)", (void *)value,
                       listed);
    return found;
}

void cudagen_function(cudagen_walk *walk, const void *slot, const char *scope, const char *listed)
{
    find_function(state_of(walk), load_pointer((uintptr_t)slot), scope, listed);
    cudagen_cursor(walk, slot);
}

int cudagen_is_function(cudagen_walk *walk, const void *value, const char *scope,
                        const char *listed, const char *name)
{
    const code_word *const found = find_function(state_of(walk), (uintptr_t)value, scope, listed);
    return found != NULL && strcmp(found->code->name, name) == 0;
}

/* Virtual tables, in the Itanium C++ ABI that Linux uses */

/* What lies just before the address that objects hold. */
typedef struct table_header {
    ptrdiff_t offset_to_top;
    const struct type_information {
        const void *table;
        const char *name;
    } * type;
} table_header;

static const table_header *header_of_table(walk_state *self, uintptr_t table)
{
    const uintptr_t address = table - sizeof(table_header);
    if (table < PAGE_BYTES || table % POINTER_BYTES != 0)
        cudagen_refuse(&self->walk, "%p is no virtual table; has the object been constructed?",
                       (void *)table);
    cudagen_check_mapped(self, address, sizeof(table_header));
    const table_header *const header = (const table_header *)address;
    cudagen_check_mapped(self, (uintptr_t)header->type, sizeof *header->type);
    cudagen_check_mapped(self, (uintptr_t)header->type->name, 1);
    return header;
}

/* A class may have a std::type_info in each library, so equal names count too. LOCK_CODE is held.
 */
static const cudagen_code *find_class(const struct type_information *type)
{
    const cudagen_code *found = NULL;
    for (const cudagen_code *each = registered_code; each != NULL; each = each->next)
        if (each->type != NULL && (each->host == (uintptr_t)type ||
                                   (found == NULL && strcmp(each->name, type->name) == 0)))
            found = each;
    return found;
}

static _Noreturn void refuse_class(walk_state *self, const char *mangled,
                                   cudagen_demangler *demangle)
{
    char name[CLASS_NAME_BYTES];
    int status;
    mangled += *mangled == '*';
    char *const readable = demangle(mangled, NULL, NULL, &status);
    snprintf(name, sizeof name, "%s", readable != NULL ? readable : mangled);
    free(readable);
    cudagen_refuse(&self->walk,
                   "the object is a %s, which is not described; add 'extern %s%s' to the IDL", name,
                   name, strchr(name, '<') != NULL ? ";" : " : ... < ... >");
}

static const code_word *match_table(walk_state *self, uintptr_t value)
{
    const code_word *each = self->kinds->code_words;
    while (each != NULL &&
           (each->listed != NULL || value != (self->walk.image != 0 ? each->device : each->host)))
        each = each->next;
    return each;
}

static const code_word *add_table(walk_state *self, uintptr_t table, cudagen_demangler *demangle)
{
    refuse_in_message(self, "its virtual functions");
    if (self->walk.image != 0)
        cudagen_refuse(&self->walk, "its virtual table is not one that was sent; a kernel cannot "
                                    "construct or overwrite such an object");
    const table_header *const header = header_of_table(self, table);
    cudagen_lock(LOCK_CODE);
    const cudagen_code *const code = find_class(header->type);
    const code_word *added = match_table(self, table);
    if (code != NULL && added == NULL)
        added = add_code_word(self->kinds, code, table, NULL, (size_t)-header->offset_to_top);
    cudagen_unlock(LOCK_CODE);
    if (code == NULL)
        refuse_class(self, header->type->name, demangle);
    cudagen_need_memory(self, added != NULL);
    return added;
}

void cudagen_virtual_table(cudagen_walk *walk, const void *slot, const cudagen_type *own,
                           cudagen_demangler *demangle)
{
    walk_state *const self = state_of(walk);
    const uintptr_t table = load_pointer((uintptr_t)slot);
    cudagen_enter(walk, own->name, CUDAGEN_INHERIT);
    const code_word *found = match_table(self, table);
    if (found == NULL)
        found = add_table(self, table, demangle);
    visit_bytes(self, host_of_slot(self, (uintptr_t)slot), POINTER_BYTES,
                cudagen_flags_of_role(CUDAGEN_POINTERS, self->directions) | FLAG(IDLE));

    const cudagen_type *const whole = found->code->type;
    if (whole == own || (whole->arguments_size > 0 && strcmp(whole->name, own->name) == 0))
        return;
    if (whole->arguments_size > 0)
        cudagen_refuse(walk,
                       "the object is a %s, whose parameters nothing gives; keep those "
                       "numbers in its fields",
                       whole->name);
    cudagen_reach_enclosing(self, slot, (uintptr_t)cudagen_pointer_to(walk, slot), found->offset,
                            whole, NULL);
}
