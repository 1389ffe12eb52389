/* What a copy that T_resend has made must hold of the one that it replaced. */
#include "device_memory.h"
#include "trial.h"

#include <stdlib.h>
#include <string.h>

static void expect_results(trial *t, const trial *old)
{
    EACH (const run, part, t->layout.runs) {
        for (size_t i = 0, cell = part->cell; i < part->size; i++, cell++) {
            const marks now = t->sent.marks[cell], then = old->current.marks[cell];
            if (!(now & RETURNED) || !(then & RETURNABLE) || (now | then) & SENT)
                continue;
            /* Whether such a number counts as sent is open, so it may be carried over or not. */
            unsigned char seen = old->raw[cell];
            if ((now | then) & MAYBE_SENT)
                read_device(&seen, part->device + i, 1);
            if (seen == old->raw[cell])
                t->raw[cell] = seen;
        }
    }
}

static void expect_scratch(trial *t, const trial *old)
{
    EACH (const scratch_block, now, t->scratch_blocks) {
        EACH (const scratch_block, then, old->scratch_blocks) {
            if (then->cell == now->cell && old->current.marks[now->cell] & ROOM)
                memcpy(t->image + (now->device - t->base), old->image + (then->device - old->base),
                       MIN(now->size, then->size));
        }
    }
}

void expect_carried_over(trial *t, const trial *old)
{
    expect_results(t, old);
    expect_scratch(t, old);
}
