/*
 * A type's signature is the name and two hashes of each struct that it can reach. Two plugins, or
 * two MPI ranks, compare signatures to tell whether they mean the same type.
 */
#ifndef CUDAGEN_API_SIGNATURE_H
#define CUDAGEN_API_SIGNATURE_H

#include "base/failure.h"
#include "cudagen_layout.h"

typedef struct signed_struct {
    char name[112];
    /* Hashes of what the IDL says, and of the sizes, offsets and constants that C gave it. */
    uint64_t description, layout;
} signed_struct;

signed_struct cudagen_sign_struct(const cudagen_layout *layout);

/* The structs that a type can reach, starting with itself. The caller frees `layouts`. */
typedef struct type_signature {
    const cudagen_layout **layouts;
    size_t count;
} type_signature;

/* The list is cut short if memory runs out, which is a failure. */
type_signature cudagen_sign_type(failure *first, const cudagen_layout *root);

uint64_t cudagen_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/*
 * Checks that a call for `type` suits the copy of `copied` at `device`. Each plugin that compiles
 * the generated code has its own descriptors, so two of them may describe the same type.
 */
bool cudagen_check_same_type(failure *first, const void *device, const cudagen_type *copied,
                             const cudagen_type *type);

#endif
