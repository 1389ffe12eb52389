#include "api/signature.h"

#include "base/bits.h"

#include <stdio.h>
#include <stdlib.h>

uint64_t cudagen_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = scramble(hash + 1) ^ ((const uint8_t *)bytes)[i];
        hash ^= hash >> 32;
    }
    return hash;
}

signed_struct cudagen_sign_struct(const cudagen_layout *layout)
{
    signed_struct result = {"", layout->description, 0};
    snprintf(result.name, sizeof result.name, "%s", layout->type->name);
    for (size_t i = 0; i < layout->n_measures; i++) {
        const cudagen_measure *const measure = &layout->measures[i];
        if (measure->kind == CUDAGEN_MEASURES_VIEW)
            continue;
        result.layout = cudagen_hash_bytes(result.layout, &measure->first, sizeof measure->first);
        result.layout = cudagen_hash_bytes(result.layout, &measure->size, sizeof measure->size);
    }
    return result;
}

static void add_to_signature(failure *first, type_signature *signature,
                             const cudagen_layout *layout)
{
    for (size_t i = 0; i < signature->count; i++)
        if (signature->layouts[i] == layout)
            return;
    const cudagen_layout **const grown =
        reallocarray(signature->layouts, signature->count + 1, sizeof(const cudagen_layout *));
    if (grown == NULL) {
        cudagen_fail_for_memory(first);
        return;
    }
    signature->layouts = grown;
    grown[signature->count++] = layout;
}

type_signature cudagen_sign_type(failure *first, const cudagen_layout *root)
{
    type_signature signature = {0};
    add_to_signature(first, &signature, root);
    for (size_t next = 0; next < signature.count; next++) {
        const cudagen_layout *const layout = signature.layouts[next];
        for (size_t i = 0; i < layout->n_measures; i++)
            if (layout->measures[i].reached != NULL)
                add_to_signature(first, &signature, layout->measures[i].reached());
    }
    return signature;
}

bool cudagen_check_same_type(failure *first, const void *device, const cudagen_type *copied,
                             const cudagen_type *type)
{
    if (strcmp(copied->name, type->name) != 0)
        return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT, "%p is a copy of %s, not of %s", device,
                            copied->name, type->name);
    const type_signature theirs = cudagen_sign_type(first, copied->layout());
    const type_signature ours = cudagen_sign_type(first, type->layout());
    /* A struct's description names all that it leads to, so two lists of unequal length differ
     * earlier. */
    for (size_t i = 0; i < smaller(ours.count, theirs.count); i++) {
        const signed_struct own = cudagen_sign_struct(ours.layouts[i]);
        const signed_struct other = cudagen_sign_struct(theirs.layouts[i]);
        if (memcmp(&own, &other, sizeof own) != 0)
            cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                         "%p is a copy of another %s: where it was made, %s has %s", device,
                         type->name, own.name,
                         own.description != other.description
                             ? "another description"
                             : "other sizes, offsets or constants");
    }
    free(theirs.layouts);
    free(ours.layouts);
    return !has_failed(first);
}
