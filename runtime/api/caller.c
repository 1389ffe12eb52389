/*
 * Compares the layouts that a calling file sees with those of the descriptors.
 *
 * Each file has its own layout of each type, and that leads to the same file's layouts of the types
 * that it reaches. A search starts at the caller's. It compares each layout with that of its
 * descriptor's file, and goes on from both, since a walker reads other types as its own file sees
 * them. Layouts that agreed are marked, so later calls search nothing.
 */
#include "api/caller.h"

#include "base/locks.h"

#include <inttypes.h>
#include <stdio.h>

enum { MEASURE_TEXT_BYTES = 64 };

static bool is_checked(const cudagen_layout *seen)
{
    return __atomic_load_n(&seen->is_checked, __ATOMIC_RELAXED) != 0;
}

static const char *print_measure(char text[MEASURE_TEXT_BYTES], const cudagen_measure *measure)
{
    if (measure->kind == CUDAGEN_MEASURES_CONSTANT)
        snprintf(text, MEASURE_TEXT_BYTES, "%" PRId64, (int64_t)measure->first);
    else
        snprintf(text, MEASURE_TEXT_BYTES, "%" PRIu64 " bytes %s %" PRIu64, measure->size,
                 measure->kind == CUDAGEN_MEASURES_FIELD ? "at offset" : "aligned to",
                 measure->first);
    return text;
}

static const char *file_of(const cudagen_layout *seen)
{
    const char *const slash = strrchr(seen->file, '/');
    return slash != NULL ? slash + 1 : seen->file;
}

static bool compare_layouts(failure *first, const cudagen_layout *seen,
                            const cudagen_layout *described)
{
    const char *const name = seen->type->name;
    if (seen->description != described->description || seen->n_measures != described->n_measures)
        return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                            "%s has one description in %s and another in %s; generate and compile "
                            "both again",
                            name, file_of(seen), file_of(described));
    for (size_t i = 0; i < seen->n_measures; i++) {
        const cudagen_measure *const here = &seen->measures[i], *const there =
                                                                    &described->measures[i];
        char texts[2][MEASURE_TEXT_BYTES];
        if (here->first != there->first || here->size != there->size)
            return cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                                "%s has two layouts: %s is %s in %s, but %s in %s; compile both "
                                "with the same macros and flags",
                                name, i > 0 ? here->name : "it", print_measure(texts[0], here),
                                file_of(seen), print_measure(texts[1], there), file_of(described));
    }
    return true;
}

/* The last layout in the queue leads to itself, so that `next` is NULL only outside it. */
static cudagen_layout *enqueue(cudagen_layout *last, cudagen_layout *added)
{
    if (added->next != NULL || is_checked(added))
        return last;
    last->next = added->next = added;
    return added;
}

static bool search_layouts(failure *first, cudagen_layout *own)
{
    bool agree = true;
    cudagen_layout *last = own->next = own;
    for (cudagen_layout *at = own, *done = NULL; agree && at != done; done = at, at = at->next) {
        cudagen_layout *const described = at->type->layout();
        agree = compare_layouts(first, at, described);
        last = enqueue(last, described);
        for (size_t i = 0; i < at->n_measures; i++)
            if (at->measures[i].reached != NULL)
                last = enqueue(last, at->measures[i].reached());
    }
    for (cudagen_layout *at = own, *next; (next = at->next) != NULL; at = next) {
        at->next = NULL;
        __atomic_store_n(&at->is_checked, agree, __ATOMIC_RELAXED);
    }
    return agree;
}

bool cudagen_check_layouts(failure *first, cudagen_layout *own)
{
    if (is_checked(own))
        return true;
    /* The lock guards the `next` of every cudagen_layout. */
    cudagen_lock(LOCK_LAYOUTS);
    const bool agree = search_layouts(first, own);
    cudagen_unlock(LOCK_LAYOUTS);
    return agree;
}

static bool is_array_of_type(const cudagen_layout *own, size_t stride, size_t count)
{
    return count <= 1 || stride == own->measures[0].size;
}

bool cudagen_check_stride(failure *first, const cudagen_layout *own, size_t stride, size_t count)
{
    return is_array_of_type(own, stride, count) ||
           cudagen_fail(first, CUDAGEN_ERROR_ARGUMENT,
                        "the roots are derived objects of %zu bytes, so they are no array of %s, "
                        "which has %" PRIu64 "; describe the derived class",
                        stride, own->type->name, own->measures[0].size);
}

int cudagen_accept_roots(cudagen_layout *own, const char *function, size_t stride, size_t count,
                         void *result, size_t result_size)
{
    if (is_checked(own) && is_array_of_type(own, stride, count))
        return true;
    failure first = {.status = CUDAGEN_OK};
    if (cudagen_check_layouts(&first, own) && cudagen_check_stride(&first, own, stride, count))
        return true;
    if (result != NULL)
        memset(result, 0, result_size);
    cudagen_report(&first, own->type->name, function);
    return false;
}
