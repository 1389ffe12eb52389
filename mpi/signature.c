#include "signature.h"

#include "base/bits.h"

#include <stdio.h>
#include <stdlib.h>

/* Changes with anything that ranks say to each other. */
enum { PROTOCOL = 2 };

typedef struct signed_struct {
    char name[112];
    uint64_t description, layout;
} signed_struct;

/* The structs that a type can reach, as this build knows them. */
typedef struct signature_list {
    const cudagen_layout **layouts;
    size_t count;
    failure *failure;
} signature_list;

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = scramble(hash + 1) ^ ((const uint8_t *)bytes)[i];
        hash ^= hash >> 32;
    }
    return hash;
}

static signed_struct sign_layout(const cudagen_layout *layout)
{
    signed_struct result = {"", layout->description, 0};
    snprintf(result.name, sizeof result.name, "%s", layout->type->name);
    for (size_t i = 0; i < layout->n_measures; i++) {
        const cudagen_measure *const measure = &layout->measures[i];
        if (measure->kind == CUDAGEN_MEASURES_VIEW)
            continue;
        result.layout = hash_bytes(result.layout, &measure->first, sizeof measure->first);
        result.layout = hash_bytes(result.layout, &measure->size, sizeof measure->size);
    }
    return result;
}

static void add_layout(signature_list *signature, const cudagen_layout *layout)
{
    for (size_t i = 0; i < signature->count; i++)
        if (signature->layouts[i] == layout)
            return;
    const cudagen_layout **const grown =
        reallocarray(signature->layouts, signature->count + 1, sizeof(const cudagen_layout *));
    if (grown == NULL) {
        cudagen_fail_for_memory(signature->failure);
        return;
    }
    signature->layouts = grown;
    grown[signature->count++] = layout;
}

static void sign_all(signature_list *signature, const cudagen_layout *root)
{
    add_layout(signature, root);
    for (size_t next = 0; next < signature->count; next++) {
        const cudagen_layout *const layout = signature->layouts[next];
        for (size_t i = 0; i < layout->n_measures; i++)
            if (layout->measures[i].reached != NULL)
                add_layout(signature, layout->measures[i].reached());
    }
}

static void compare_structs(failure *first, const signed_struct *mine, const signed_struct *sent)
{
    if (strcmp(mine->name, sent->name) != 0)
        cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT, "%s was expected, but the sender has %s",
                     mine->name, sent->name);
    else if (mine->description != sent->description)
        cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                     "%s is not described as on the sender; generate both from the same IDL",
                     mine->name);
    else if (mine->layout != sent->layout)
        cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                     "%s has other sizes, offsets or constants than on the sender; compile both "
                     "with the same headers and flags",
                     mine->name);
}

/* A struct's description names all that it leads to, so a list differs before it runs out. */
static bool find_difference(party *ranks, const signature_list *signature, spread lengths)
{
    for (size_t i = 0; i < smaller((size_t)lengths.least, signature->count); i++) {
        const signed_struct mine = sign_layout(signature->layouts[i]);
        signed_struct sent = mine;
        if (cudagen_mpi_share(ranks, &sent, sizeof sent))
            compare_structs(ranks->failure, &mine, &sent);
    }
    return cudagen_mpi_agree(ranks, 0, NULL);
}

static bool agree_on_signature(party *ranks, const cudagen_mpi_contents *contents,
                               const signature_list *signature)
{
    uint64_t of_structs = PROTOCOL;
    for (size_t i = 0; i < signature->count; i++) {
        const signed_struct each = sign_layout(signature->layouts[i]);
        of_structs = hash_bytes(of_structs, &each, sizeof each);
    }
    const uint64_t of_all =
        hash_bytes(of_structs, contents->arguments,
                   contents->arguments ? contents->layout->type->arguments_size : 0);
    spread hashes, lengths;
    if (!cudagen_mpi_agree(ranks, (int64_t)of_all, &hashes))
        return false;
    if (hashes.least == hashes.most)
        return true;
    return cudagen_mpi_agree(ranks, (int64_t)signature->count, &lengths) &&
           find_difference(ranks, signature, lengths) &&
           cudagen_mpi_agree(ranks, (int64_t)of_structs, &hashes) &&
           cudagen_fail(ranks->failure, CUDAGEN_ERROR_ARGUMENT,
                        hashes.least == hashes.most
                            ? "the ranks gave different parameters for %s"
                            : "the ranks were built with different releases of cudagen for %s",
                        contents->layout->type->name);
}

bool cudagen_mpi_agree_on_contents(party *ranks, const cudagen_mpi_contents *contents)
{
    signature_list signature = {.failure = ranks->failure};
    sign_all(&signature, contents->layout);
    const bool agreed = agree_on_signature(ranks, contents, &signature);
    free(signature.layouts);
    return agreed;
}
