#include "image/copy.h"

#include <stdlib.h>

image_copy *cudagen_new_image_copy(roots start)
{
    image_copy *const record = aligned_alloc(_Alignof(image_copy), sizeof *record);
    if (record != NULL)
        *record =
            (image_copy){start, .kinds.memory = LASTING_ARENA, .placed.memory = LASTING_ARENA};
    return record;
}

void cudagen_drop_marks(const image_copy *record, mark_set *marks)
{
    if (marks != record->first_marks && marks != record->last_marks)
        cudagen_free_mark_set(marks);
}

void cudagen_set_last_marks(image_copy *record, mark_set *marks)
{
    mark_set *const before = record->last_marks;
    record->last_marks = marks;
    cudagen_drop_marks(record, before);
}

void cudagen_free_image_copy(image_copy *record)
{
    if (record == NULL)
        return;
    cudagen_set_last_marks(record, NULL);
    cudagen_free_mark_set(record->first_marks);
    cudagen_release_arena(&record->placed.memory);
    cudagen_release_arena(&record->kinds.memory);
    cudagen_release_reserve(&record->placed.reserve);
    free(record->idly_held.items);
    free(record->host_members);
    free(record);
}

page_at_hand cudagen_page_at_hand(const image_transfer *self, const mark_set *marks, size_t index,
                                  uint8_t *image)
{
    const layout *const placed = &self->record->placed;
    return (page_at_hand){
        .placed = placed,
        .marks = marks,
        .marked = cudagen_marked_page(&self->link->call, marks, placed->addresses[index]),
        .simd = cudagen_simd_steps(self->link->call.instructions),
        .pair = {placed->addresses[index], placed->cells[index], image},
        .offset = placed->offsets[index],
        .image_bytes = placed->offsets[index + 1] - placed->offsets[index],
        .unaligned_pointers = self->record->kinds.has_unaligned_pointers,
    };
}
