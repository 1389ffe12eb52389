#include "signature.h"

#include "geometry.h"

#include <stdio.h>
#include <stdlib.h>

/* Changes with anything that ranks say to each other. */
enum { PROTOCOL = 1 };

typedef struct signed_struct {
    char name[112];
    uint64_t description, layout;
} signed_struct;

struct cudagen_mpi_signature {
    signed_struct *structs;
    size_t count;
    failure *failure;
};

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = scramble(hash + 1) ^ ((const uint8_t *)bytes)[i];
        hash ^= hash >> 32;
    }
    return hash;
}

int cudagen_mpi_sign(cudagen_mpi_signature *signature, const char *name, uint64_t description,
                     const uint64_t *layout, size_t layout_bytes)
{
    signed_struct added = {"", description, hash_bytes(0, layout, layout_bytes)};
    snprintf(added.name, sizeof added.name, "%s", name);
    for (size_t i = 0; i < signature->count; i++)
        if (memcmp(&signature->structs[i], &added, sizeof added) == 0)
            return false;
    signed_struct *const grown =
        reallocarray(signature->structs, signature->count + 1, sizeof added);
    if (grown == NULL)
        return cudagen_fail_for_memory(signature->failure);
    signature->structs = grown;
    grown[signature->count++] = added;
    return true;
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
static bool find_difference(party *ranks, const cudagen_mpi_signature *signature, spread lengths)
{
    for (size_t i = 0; i < (size_t)lengths.least; i++) {
        signed_struct sent = signature->structs[i];
        if (cudagen_mpi_share(ranks, &sent, sizeof sent))
            compare_structs(ranks->failure, &signature->structs[i], &sent);
    }
    return cudagen_mpi_agree(ranks, 0, NULL);
}

static bool agree_on_signature(party *ranks, const cudagen_mpi_contents *contents,
                               const cudagen_mpi_signature *signature)
{
    const uint64_t of_structs =
        hash_bytes(PROTOCOL, signature->structs, signature->count * sizeof *signature->structs);
    const uint64_t of_all = hash_bytes(of_structs, contents->arguments,
                                       contents->arguments ? contents->type->arguments_size : 0);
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
                        contents->type->name);
}

bool cudagen_mpi_agree_on_contents(party *ranks, const cudagen_mpi_contents *contents)
{
    cudagen_mpi_signature signature = {.failure = ranks->failure};
    contents->sign(&signature);
    const bool agreed = agree_on_signature(ranks, contents, &signature);
    free(signature.structs);
    return agreed;
}
