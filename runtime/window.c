#include "window.h"

#include "compare.h"

bool cudagen_open_window(transfer *self, const void *device, const void *host_address, size_t bytes,
                         range *window)
{
    *window = (range){(uintptr_t)host_address, (uintptr_t)host_address + bytes};
    if (!cudagen_open_copy(self, NULL, device) || bytes == 0)
        return false;
    if (window->begin == 0 || window->end < window->begin)
        return cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT,
                            "%zu bytes at %p cannot be in the copy", bytes, host_address);
    return true;
}

static void survey_page(window_survey *survey, const marked_page *page, range window)
{
    static const plane wanted[] = {PLANE_UPDATE, PLANE_BACK, PLANE_SHAPE, PLANE_SPARE};
    byte_mask inside, mask;
    mask_of_window(&inside, page->address, window);
    if (!(page->all & IN_PLANE(HELD))) {
        byte_mask unreached = inside;
        cudagen_render(&mask, page, PLANE_HELD);
        mask_remove(&unreached, &mask);
        survey->unreached = first_address_in(&unreached, page->address);
    }
    for (size_t i = 0; i < sizeof wanted / sizeof *wanted; i++) {
        if (!(page->some & ~survey->planes & 1u << wanted[i]))
            continue;
        if (wanted[i] == PLANE_SPARE) {
            cudagen_render(&mask, page, PLANE_UPDATE);
            cudagen_render_onto(&mask, page, PLANE_BACK);
            mask_remove(&inside, &mask);
        }
        cudagen_render(&mask, page, wanted[i]);
        mask_keep(&mask, &inside);
        survey->planes |= mask_is_empty(&mask) ? 0 : 1u << wanted[i];
    }
}

window_survey cudagen_survey_window(const transfer *self, const shadow *marks, range window)
{
    window_survey survey = {0};
    for (uintptr_t address = page_of(window.begin); address < window.end && survey.unreached == 0;
         address += PAGE_BYTES) {
        const marked_page page = cudagen_marked_page(&self->call, marks, address);
        if (page.some & IN_PLANE(HELD))
            survey_page(&survey, &page, window);
        else
            survey.unreached = larger(address, window.begin);
    }
    return survey;
}

bool cudagen_check_window(transfer *self, const shadow *marks, range window, window_survey survey)
{
    const char *complaint = NULL;
    if (survey.unreached == window.begin &&
        cudagen_is_in_plane(self->record->first_marks, window.begin, PLANE_HELD))
        complaint = "has been unlinked; transfer a pointer that leads to it first";
    else if (survey.unreached != 0)
        complaint = survey.unreached == window.begin
                        ? "is not in the copy"
                        : "runs past the end of what the copy has there";
    else if (survey.planes & IN_PLANE(SHAPE) &&
             (cudagen_pointer_overhang(marks, window.begin, PLANE_POINTER) != 0 ||
              cudagen_pointer_overhang(marks, window.end, PLANE_POINTER) != 0))
        complaint = "holds only part of a pointer";
    return complaint == NULL ||
           cudagen_fail(&self->call.failure, CUDAGEN_ERROR_ARGUMENT, "the %zu-byte range at %p %s",
                        (size_t)(window.end - window.begin), (void *)window.begin, complaint);
}
