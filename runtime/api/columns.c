/* The public calls of the columns layout. Each checks its arguments, and leaves the work to
 * columns/. */
#include "api/blocks.h"
#include "api/entry.h"

typedef struct column_call {
    /* First, so that the api_call can be cast to this struct. */
    api_call base;
    const cudagen_schema *schema;
} column_call;

static bool begin_column_call(api_call *self, const cudagen_schema *schema, const char *function,
                              const void *view, const cudagen_options *options)
{
    return cudagen_begin_call(self, schema->tables->type, function, options) &&
           require(self, view != NULL, "the view is NULL");
}

static bool fill_columns(api_call *self, device_copy *record, bool speculates)
{
    record->columns = cudagen_new_column_copy(((column_call *)self)->schema, record->start);
    if (record->columns == NULL)
        return cudagen_fail_for_memory(failure_of(self));
    column_transfer job = {.link = &self->link, .record = record->columns};
    owned_block *const block = &record->block;
    if (!cudagen_lay_out_columns(&job, speculates) ||
        !cudagen_allocate_block(self, block, record->columns->size, COLUMN_ALIGNMENT))
        return false;
    block->handle = (range){block->address, block->address + block->bytes};
    return cudagen_send_new_columns(&job, block->address);
}

cudagen_status cudagen_to_columns_body(const cudagen_schema *schema, void *view, const void *host,
                                       size_t count, const void *arguments,
                                       const cudagen_options *options)
{
    column_call self = {.schema = schema};
    if (view != NULL)
        memset(view, 0, schema->view_size);
    if (begin_column_call(&self.base, schema, "to_columns", view, options) &&
        require(&self.base, self.base.options.reserve == 0,
                "a copy in columns cannot have a reserve")) {
        const device_copy *const made = cudagen_make_copy(
            &self.base, (roots){schema->tables->type, (uintptr_t)host, count, arguments},
            cudagen_may_speculate(schema, count), fill_columns);
        if (made != NULL)
            cudagen_fill_view(view, made->columns);
    }
    return cudagen_end_call(&self.base);
}

/* `job` comes with its choice of columns. */
static cudagen_status exchange(column_transfer job, const cudagen_schema *schema,
                               const char *function, traffic direction, const void *view,
                               const void *host, const cudagen_options *options)
{
    api_call self;
    if (begin_column_call(&self, schema, function, view, options) &&
        cudagen_open_copy(&self, schema->tables->type, schema,
                          (const void *)load_pointer((uintptr_t)view)) &&
        cudagen_check_host(&self, host)) {
        job.link = &self.link;
        job.record = self.record->columns;
        job.shape_unchanged = self.options.shape_unchanged != 0;
        cudagen_exchange_columns(&job, direction);
    }
    return cudagen_end_call(&self);
}

/* An empty list chooses nothing, even if it is NULL. */
static column_transfer choosing(const cudagen_column *chosen, size_t count)
{
    static const cudagen_column none;
    return (column_transfer){.chosen = count > 0 ? chosen : &none, .n_chosen = count};
}

cudagen_status cudagen_from_columns_body(const cudagen_schema *schema, void *host, const void *view,
                                         const cudagen_options *options)
{
    return exchange((column_transfer){.chosen = NULL}, schema, "from_columns", TRAFFIC_FETCH, view,
                    host, options);
}

cudagen_status cudagen_update_columns_body(const cudagen_schema *schema, const void *view,
                                           const void *host, const cudagen_options *options)
{
    return exchange((column_transfer){.chosen = NULL}, schema, "update_columns", TRAFFIC_SEND, view,
                    host, options);
}

cudagen_status cudagen_pull_columns_body(const cudagen_schema *schema, void *host, const void *view,
                                         const cudagen_column *chosen, size_t count,
                                         const cudagen_options *options)
{
    return exchange(choosing(chosen, count), schema, "pull_columns", TRAFFIC_FETCH, view, host,
                    options);
}

cudagen_status cudagen_push_columns_body(const cudagen_schema *schema, const void *view,
                                         const void *host, const cudagen_column *chosen,
                                         size_t count, const cudagen_options *options)
{
    return exchange(choosing(chosen, count), schema, "push_columns", TRAFFIC_SEND, view, host,
                    options);
}
