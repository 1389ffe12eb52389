#include "image/tables.h"

#include "device/pipeline.h"

#include <unistd.h>

enum {
    /* Below this size the kernel's fixed costs outweigh what it saves. */
    SMALLEST_HELPED_IMAGE = 4 << 20,
    /* With fewer pointers than this, plain copies are quicker. */
    PAGES_PER_POINTER_PAGE = 32,
    /* The tables may add one part in this many to a copy. */
    IMAGE_PER_TABLE_BYTE = 10,
    /* The tables are written in parts. One holds a region's pages. */
    TABLE_PART = REGION_PAGES * sizeof(mapped_page),
    PAGE_CELL_BYTES = PAGE_CELLS * sizeof(cell)
};

/* Where each table starts, in bytes from the results. All are multiples of TABLE_PART. */
typedef struct table_offsets {
    size_t entries, regions, mapped_pages, cells, codes, end;
} table_offsets;

static_assert(RESULT_COPIES * sizeof(kernel_results) <= TABLE_PART, "the results fill one part");

static size_t count_map_entries(const layout *placed)
{
    return (UINT64_MAX >> placed->map.shift) + 1;
}

static table_offsets lay_out_tables(const layout *placed)
{
    table_offsets at = {.entries = TABLE_PART};
    at.regions = at.entries + round_up((placed->n_pages + 1) * sizeof(placed_page), TABLE_PART);
    at.mapped_pages =
        at.regions + round_up(count_map_entries(placed) * sizeof(mapped_region), TABLE_PART);
    at.cells = at.mapped_pages + placed->marks->n_regions * TABLE_PART;
    at.codes = at.cells + round_up(placed->n_pages * PAGE_CELL_BYTES, TABLE_PART);
    at.end = at.codes + placed->image_size / GRANULE;
    return at;
}

/* A kernel has to wait for free multiprocessors, which a call in a stream promises not to do. */
bool cudagen_may_launch(const image_transfer *self)
{
    const transfer *const link = self->link;
    return link->kernel_use != KERNEL_NEVER && link->scope.stream == NULL &&
           link->device->load_kernel != NULL && link->device->load_kernel(link->ring->queue);
}

/* The kernel knows aligned pointers that lead into the image or get a stand-in, and no others. */
static bool suits_kernel(const image_copy *record)
{
    const layout *const placed = &record->placed;
    const kind_table *const kinds = &record->kinds;
    return placed->n_pages > 0 && placed->marks->n_scratch == 0 && placed->reserve.capacity == 0 &&
           !kinds->has_unaligned_pointers && kinds->code_words == NULL &&
           !(kinds->flags_in_use & (FLAG(HOST_MEMBER) | FLAG(EXPIRED)));
}

size_t cudagen_size_of_tables(const image_transfer *self)
{
    const image_copy *const record = self->record;
    const layout *const placed = &record->placed;
    const size_t bytes = lay_out_tables(placed).end;
    const bool pays = self->link->device == &cudagen_cuda_device &&
                      placed->image_size >= SMALLEST_HELPED_IMAGE &&
                      placed->n_pointer_pages >= placed->n_pages / PAGES_PER_POINTER_PAGE &&
                      bytes <= placed->image_size / IMAGE_PER_TABLE_BYTE;
    return suits_kernel(record) && (pays || self->link->kernel_use == KERNEL_ALWAYS) &&
                   cudagen_may_launch(self)
               ? bytes
               : 0;
}

typedef struct table_writer {
    const layout *placed;
    table_offsets at;
    uintptr_t device;
} table_writer;

static void write_entries(placed_page *entries, const layout *placed, size_t first)
{
    for (size_t i = first; i < smaller(first + TABLE_PART / sizeof *entries, placed->n_pages + 1);
         i++)
        entries[i - first] = (placed_page){placed->addresses[i], placed->offsets[i]};
}

static void write_regions(mapped_region *regions, const table_writer *writer, size_t first)
{
    const layout *const placed = writer->placed;
    for (size_t i = first;
         i < smaller(first + TABLE_PART / sizeof *regions, count_map_entries(placed)); i++) {
        const mapped_region *const own = &placed->map.regions[i];
        if (own->pages == NULL)
            continue;
        const size_t index = (size_t)(cudagen_region_at(placed->marks, own->number << REGION_BITS) -
                                      placed->marks->regions);
        regions[i - first] =
            (mapped_region){own->number, (mapped_page *)(writer->device + writer->at.mapped_pages +
                                                         index * TABLE_PART)};
    }
}

static void write_mapped_pages(mapped_page *pages, const table_writer *writer, uintptr_t region)
{
    const layout *const placed = writer->placed;
    for (size_t i = cudagen_first_page_from(placed, region << REGION_BITS);
         i < placed->n_pages && placed->addresses[i] >> REGION_BITS == region; i++)
        pages[page_in_region(placed->addresses[i])] =
            (mapped_page){(const cell *)(writer->device + writer->at.cells + i * PAGE_CELL_BYTES),
                          placed->offsets[i]};
}

static void write_cells(uint8_t *cells, const layout *placed, size_t first)
{
    for (size_t i = first; i < smaller(first + TABLE_PART / PAGE_CELL_BYTES, placed->n_pages); i++)
        memcpy(cells + (i - first) * PAGE_CELL_BYTES, placed->cells[i], PAGE_CELL_BYTES);
}

static bool write_table_part(void *job, size_t part, uint8_t *bytes, traffic needed)
{
    (void)needed;
    const table_writer *const writer = job;
    const table_offsets at = writer->at;
    const size_t offset = part * TABLE_PART;
    memset(bytes, 0, TABLE_PART);
    if (offset >= at.cells)
        write_cells(bytes, writer->placed, (offset - at.cells) / PAGE_CELL_BYTES);
    else if (offset >= at.mapped_pages)
        write_mapped_pages(
            (mapped_page *)bytes, writer,
            writer->placed->marks->regions[(offset - at.mapped_pages) / TABLE_PART].number);
    else if (offset >= at.regions)
        write_regions((mapped_region *)bytes, writer,
                      (offset - at.regions) / sizeof(mapped_region));
    else if (offset >= at.entries)
        write_entries((placed_page *)bytes, writer->placed,
                      (offset - at.entries) / sizeof(placed_page));
    return true;
}

static traffic send_every_part(void *job, size_t part)
{
    (void)job;
    (void)part;
    return TRAFFIC_SEND;
}

static bool upload_tables(transfer *link, table_writer *writer)
{
    const size_t n_parts = writer->at.codes / TABLE_PART;
    arena memory = {0};
    size_t *const offsets = cudagen_allocate(&memory, (n_parts + 1) * sizeof *offsets);
    if (offsets == NULL)
        return cudagen_fail_for_memory(&link->call.failure);
    for (size_t i = 0; i <= n_parts; i++)
        offsets[i] = i * TABLE_PART;
    pipeline *const started = cudagen_start_pipeline(link, (pipeline_plan){writer->device,
                                                                           offsets,
                                                                           0,
                                                                           n_parts,
                                                                           {0, writer->at.codes},
                                                                           send_every_part,
                                                                           .work = write_table_part,
                                                                           .job = writer});
    const bool sent = started != NULL && cudagen_finish_pipeline(started, true);
    cudagen_release_arena(&memory);
    return sent;
}

bool cudagen_send_tables(image_transfer *self)
{
    layout *const placed = &self->record->placed;
    kernel_help *const help = &self->record->help;
    table_writer writer = {placed, lay_out_tables(placed), placed->device + placed->size};
    size_t *const offsets =
        cudagen_allocate(&placed->memory, (placed->n_pages + 1) * sizeof *offsets);
    if (offsets == NULL)
        return cudagen_fail_for_memory(&self->link->call.failure);
    for (size_t i = 0; i <= placed->n_pages; i++)
        offsets[i] = record_offset(i, placed->offsets[i]);
    help->record_offsets = offsets;
    if (getentropy(&help->host.key, sizeof help->host.key) != 0)
        return false;
    help->job = (kernel_job){
        .image = (uint64_t *)placed->device,
        .codes = (uint8_t *)(writer.device + writer.at.codes),
        .pages = (const placed_page *)(writer.device + writer.at.entries),
        .cells = (const cell *)(writer.device + writer.at.cells),
        .map = {(mapped_region *)(writer.device + writer.at.regions), placed->map.shift},
        .key = help->host.key,
        .results = (kernel_results *)writer.device};
    return upload_tables(self->link, &writer);
}

bool cudagen_fetch_results(image_transfer *self, kernel_results *results)
{
    transfer *const link = self->link;
    staging_ring *const ring = link->ring;
    if ((ring->n_buffers == 0 && !cudagen_add_buffer(ring, &link->scope, 1)) ||
        !link->device->download(&link->scope, ring->queue, ring->buffers[0],
                                (uintptr_t)self->record->help.job.results,
                                RESULT_COPIES * sizeof *results) ||
        !link->device->drain(&link->scope, ring->queue))
        return false;
    const kernel_results *const copies = (const kernel_results *)ring->buffers[0];
    *results = (kernel_results){0};
    for (const kernel_results *each = copies; each < copies + RESULT_COPIES; each++) {
        results->host_digest += each->host_digest;
        results->image_digest += each->image_digest;
        results->lost_pointers += each->lost_pointers;
    }
    return true;
}
