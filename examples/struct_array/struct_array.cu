// An array of structs with methods, defined right here. A kernel fills their 1D and 2D members.
#include "../launch.cuh"

struct table {
    size_t rows, columns;
    float *d1_vals;
    float **d2_vals;

    table(size_t n_rows, size_t n_columns)
        : rows(n_rows), columns(n_columns), d1_vals(new float[rows]()), d2_vals(new float *[rows])
    {
        for (size_t row = 0; row < rows; row++)
            d2_vals[row] = new float[columns]();
    }
    table(const table &) = delete;
    table &operator=(const table &) = delete;
    ~table()
    {
        for (size_t row = 0; row < rows; row++)
            delete[] d2_vals[row];
        delete[] d2_vals;
        delete[] d1_vals;
    }

    // A row of the multiplication table, and its sum.
    CUDAGEN_HOST_DEVICE void fill_row(size_t row)
    {
        for (size_t column = 0; column < columns; column++) {
            d2_vals[row][column] = static_cast<float>((row + 1) * (column + 1));
            d1_vals[row] += d2_vals[row][column];
        }
    }

#ifdef __CUDACC__
    __device__ void fill_with_block()
    {
        for (size_t row = threadIdx.x; row < rows; row += blockDim.x)
            fill_row(row);
    }
#endif
};

#include "table_cudagen.hpp"

#ifdef __CUDACC__
static __global__ void fill_kernel(table *tables)
{
    tables[blockIdx.x].fill_with_block();
}
#endif

static void fill(table *tables, unsigned count)
{
#ifdef __CUDACC__
    if (!on_host_device()) {
        fill_kernel<<<count, 32>>>(tables);
        check(cudaGetLastError());
        return;
    }
#endif
    for (unsigned i = 0; i < count; i++) {
        for (size_t row = 0; row < tables[i].rows; row++)
            tables[i].fill_row(row);
    }
}

static void print_and_check(const table &t)
{
    printf("%zu by %zu\n", t.rows, t.columns);
    for (size_t row = 0; row < t.rows; row++) {
        size_t sum = 0;
        for (size_t column = 0; column < t.columns; column++) {
            const size_t product = (row + 1) * (column + 1);
            printf("%4g", t.d2_vals[row][column]);
            require(t.d2_vals[row][column] == static_cast<float>(product), "a product is wrong");
            sum += product;
        }
        printf("  | %g\n", t.d1_vals[row]);
        require(t.d1_vals[row] == static_cast<float>(sum), "a sum is wrong");
    }
}

int main()
{
    start_device();
    constexpr unsigned count = 3;
    table tables[count] = {{2, 3}, {4, 2}, {3, 7}};

    table *device;
    check(table_to_device(&device, tables, count));
    fill(device, count);
    check(table_from_device(tables, device));
    check(cudagen_free(device));

    for (const table &t : tables)
        print_and_check(t);
    cudagen_release_caches();
    return 0;
}
