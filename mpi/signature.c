#include "signature.h"

#include <stdlib.h>

/* Changes with anything that ranks say to each other. */
enum { PROTOCOL = 3 };

static void compare_structs(failure *first, const signed_struct *mine, const signed_struct *sent)
{
    if (strcmp(mine->name, sent->name) != 0)
        cudagen_engine.fail(first, CUDAGEN_ERROR_ARGUMENT, "%s was expected, but the sender has %s",
                            mine->name, sent->name);
    else if (mine->description != sent->description)
        cudagen_engine.fail(first, CUDAGEN_ERROR_ARGUMENT,
                            "%s is not described as on the sender; generate both from the same IDL",
                            mine->name);
    else if (mine->layout != sent->layout)
        cudagen_engine.fail(
            first, CUDAGEN_ERROR_ARGUMENT,
            "%s has other sizes, offsets or constants than on the sender; compile both "
            "with the same headers and flags",
            mine->name);
}

/* A struct's description names all that it leads to, so a list differs before it runs out. */
static bool find_difference(party *ranks, const type_signature *signature, spread lengths)
{
    for (size_t i = 0; i < smaller((size_t)lengths.least, signature->count); i++) {
        const signed_struct mine = cudagen_engine.sign_struct(signature->layouts[i]);
        signed_struct sent = mine;
        if (cudagen_mpi_share(ranks, &sent, sizeof sent))
            compare_structs(ranks->failure, &mine, &sent);
    }
    return cudagen_mpi_agree(ranks, 0, NULL);
}

static bool agree_on_signature(party *ranks, const message_call *call,
                               const type_signature *signature)
{
    uint64_t of_structs = PROTOCOL;
    for (size_t i = 0; i < signature->count; i++) {
        const signed_struct each = cudagen_engine.sign_struct(signature->layouts[i]);
        of_structs = cudagen_engine.hash_bytes(of_structs, &each, sizeof each);
    }
    const uint64_t of_all = cudagen_engine.hash_bytes(
        of_structs, call->arguments, call->arguments ? call->layout->type->arguments_size : 0);
    spread hashes, lengths;
    if (!cudagen_mpi_agree(ranks, (int64_t)of_all, &hashes))
        return false;
    if (hashes.least == hashes.most)
        return true;
    return cudagen_mpi_agree(ranks, (int64_t)signature->count, &lengths) &&
           find_difference(ranks, signature, lengths) &&
           cudagen_mpi_agree(ranks, (int64_t)of_structs, &hashes) &&
           cudagen_engine.fail(
               ranks->failure, CUDAGEN_ERROR_ARGUMENT,
               hashes.least == hashes.most
                   ? "the ranks gave different parameters for %s"
                   : "the ranks were built with different releases of cudagen for %s",
               call->layout->type->name);
}

bool cudagen_mpi_agree_on_contents(party *ranks, const message_call *call)
{
    const type_signature signature = cudagen_engine.sign_type(ranks->failure, call->layout);
    const bool agreed = agree_on_signature(ranks, call, &signature);
    free(signature.layouts);
    return agreed;
}
