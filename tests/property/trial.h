/* One heap and its copy, and what the oracle expects each of them to hold. */
#ifndef TRIAL_H
#define TRIAL_H

#include "bindings.h"
#include "oracle.h"

typedef struct scratch_block {
    uintptr_t device;
    /* `cell` is that of its pointer. */
    size_t size, cell;
} scratch_block;

typedef struct trial trial;

/* Makes the runtime's calls fail; see tests/faults. */
typedef struct saboteur {
    void (*before_call)(void);
    /* Whether the call failed as it was made to. It is then tried again, undisturbed. */
    bool (*after_call)(const trial *t, cudagen_status status);
} saboteur;

typedef struct settings {
    /* Of each heap, in bytes. 0 is a random small one. */
    size_t budget;
    /* Other threads run trials too, so the environment must stay as it is. */
    bool has_company;
    const saboteur *saboteur;
    /* The copy has a reserve, and both sides allocate. */
    bool grows;
} settings;

struct trial {
    uint64_t seed;
    settings settings;
    const binding *calls;
    heap heap;
    size_t n_cells;

    /* Planes: the host's bytes, and the device's. */
    unsigned char *host, *raw;
    /* The heap when it was sent, and when the last transfer ended. */
    description sent, current;

    /* The cell of the latest edit, for failures that have no byte of their own. */
    size_t last_edited;

    void *device;
    uintptr_t base;
    size_t size, allocated;
    /* The whole allocation. `raw` overrides it within the runs. */
    unsigned char *image;
    layout layout;
    pointer_map pointers;
    /* The size in bytes of each @scratch block, at its pointer's cell. */
    unsigned char *scratch_sizes;
    LIST(scratch_block) scratch_blocks;

    /* During T_resend: the allocation that is to replace the one above. */
    bool is_resending;
    uintptr_t next_base;
    size_t next_allocated;
    /* The bytes taken of the spare region, and how many of the last runs await their host blocks.
     */
    size_t spare_used, n_ungiven;
    /* A plane: whether the callback has been told of the byte, in the latest return. */
    unsigned char *told;
};

/* The cells that a transfer must move. If `moves_more`, a push may move any that an update would.
 */
typedef struct cell_range {
    size_t start, end;
    bool moves_more;
} cell_range;

extern bool is_verbose;

/* Frees what the trial knows of its copy. */
void free_copy_records(trial *t);

/* Prints the message if the run is verbose. */
__attribute__((format(printf, 1, 2))) void note(const char *pattern, ...);

/* Says what is wrong, and how the heap reaches `cell` unless that is NO_CELL, and exits. */
__attribute__((format(printf, 3, 4))) _Noreturn void fail(const trial *t, size_t cell,
                                                          const char *pattern, ...);

uintptr_t pointer_in(const unsigned char *plane, size_t cell);

/* Where, relative to the roots, a copy or clone keeps a run; see place_runs. */
typedef struct window {
    uintptr_t roots, base;
    size_t size;
    /* The address at which the test can read `base`. */
    uintptr_t bytes;
} window;

/* check_layout.c: finds the runs by following pointers from the roots, and checks the result. */
layout place_runs(const trial *t, const description *whole, window view);
void check_layout(trial *t);

/* check_device.c */

/* What the contract says a followed pointer is sent as. */
uintptr_t translation(const trial *t, const slot *view);
void write_image(trial *t);
void check_device_unchanged(trial *t);
void check_sent(trial *t, const description *whole, cell_range moved);
void check_twin(const trial *t, const void *twin);
void check_clone(const trial *t, const description *whole, const void *clone);

/* carry.c: adds to what the new copy is expected to hold. */
void expect_carried_over(trial *t, const trial *old);

/* check_host.c */

/* A new plane: the host after the cells in `moved` have returned, and what they unlink. */
unsigned char *predict_return(const trial *t, const description *linked, const description *all,
                              cell_range moved);
void check_host(const trial *t, const unsigned char *expected);
/* Only bytes that can return may have changed. */
void check_host_after_doubt(trial *t);

#endif
