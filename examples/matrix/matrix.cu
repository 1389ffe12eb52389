// A matrix whose size is known only at run time, indexed by row and column in a kernel.
#include "../launch.cuh"
#include "matrix_cudagen.h"

#include <vector>

constexpr size_t height = 300, width = 501;

static CUDAGEN_HOST_DEVICE int increment(size_t y, size_t x)
{
    return static_cast<int>(1000 * y + x);
}

static CUDAGEN_HOST_DEVICE void add_through_rows(size_t cell, matrix view)
{
    const size_t y = cell / view.width, x = cell % view.width;
    view.m[y][x] += increment(y, x);
}

static CUDAGEN_HOST_DEVICE void add_in_block(size_t cell, flat_matrix view)
{
    const size_t y = cell / view.width, x = cell % view.width;
    flat_matrix_m_row(&view, static_cast<int64_t>(y))[x] += increment(y, x);
}

static CUDAGEN_HOST_DEVICE void add_in_columns(size_t cell, matrix_columns view)
{
    const auto m = view[0].m;
    const size_t y = cell / m[0].size(), x = cell % m[0].size();
    m[y][x] += increment(y, x);
}

// Every cell starts as 1.
static void check_rows(const char *form, int *const *rows, const void *device)
{
    for (size_t y = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++)
            require(rows[y][x] == 1 + increment(y, x), "a cell came back wrong");
    }
    printf("%-26s m[2][3] = %d, %zu bytes on the device\n", form, rows[2][3], cudagen_size(device));
}

static std::vector<int *> cut_into_rows(std::vector<int> &block)
{
    std::vector<int *> rows(height);
    for (size_t y = 0; y < height; y++)
        rows[y] = &block[y * width];
    return rows;
}

static void run_row_pointers(const char *form, std::vector<int *> rows)
{
    matrix host = {height, width, rows.data()}, view, *device;
    check(matrix_to_device(&device, &host, 1));
    // A view is passed by value, which saves each thread the load of the struct.
    check(matrix_device_view(&view, device));
    launch<add_through_rows>(height * width, view);
    check(matrix_from_device(&host, device));
    check_rows(form, host.m, device);
    check(cudagen_free(device));
}

static void run_columns(std::vector<int *> rows)
{
    matrix host = {height, width, rows.data()};
    matrix_columns view;
    check(matrix_to_columns(&view, &host, 1));
    launch<add_in_columns>(height * width, view);
    check(matrix_from_columns(&host, &view));
    check_rows("the same, in columns:", host.m, view.copy);
    check(cudagen_free(view.copy));
}

static void run_row_major()
{
    std::vector<int> block(height * width, 1);
    flat_matrix host = {height, width, block.data()}, view, *device;
    check(flat_matrix_to_device(&device, &host, 1));
    check(flat_matrix_device_view(&view, device));
    launch<add_in_block>(height * width, view);
    check(flat_matrix_from_device(&host, device));
    check_rows("row-major:", cut_into_rows(block).data(), device);
    check(cudagen_free(device));
}

int main()
{
    start_device();

    std::vector<std::vector<int>> separate(height, std::vector<int>(width, 1));
    std::vector<int *> rows(height);
    for (size_t y = 0; y < height; y++)
        rows[y] = separate[y].data();
    run_row_pointers("rows allocated one by one:", rows);

    for (std::vector<int> &row : separate)
        row.assign(width, 1);
    run_columns(rows);

    std::vector<int> block(height * width, 1);
    run_row_pointers("rows cut from one block:", cut_into_rows(block));

    run_row_major();
    cudagen_release_caches();
    return 0;
}
