/* Rank 0 builds linked tables. Every rank gets them onto its device, uses them and checks them. */
#include "../example.h"
#include "lookup.h"
#include "tables_cudagen_mpi.h"

enum { N_TABLES = 50, N_POINTS = 20000, N_MATERIALS = 1000, NAME_BYTES = 16 };

/* The tables follow formulas, so that a rank can check what it never built. */

static double value_of(size_t substance, int point)
{
    return (double)substance * 1000 + point;
}

static int parts_of(size_t mixture)
{
    return 1 << mixture % 4;
}

static size_t substance_of(size_t mixture, int part)
{
    return (mixture + 7 * (size_t)part) % N_TABLES;
}

static void *allocate(size_t count, size_t size)
{
    void *const block = calloc(count, size);
    require(block != NULL, "out of memory");
    return block;
}

static table tables[N_TABLES];

static material *build_materials(void)
{
    for (size_t i = 0; i < N_TABLES; i++) {
        tables[i] = (table){allocate(NAME_BYTES, 1), N_POINTS, allocate(N_POINTS, sizeof(double))};
        snprintf(tables[i].name, NAME_BYTES, "substance %zu", i);
        for (int point = 0; point < N_POINTS; point++)
            tables[i].values[point] = value_of(i, point);
    }
    material *const materials = allocate(N_MATERIALS, sizeof *materials);
    for (size_t i = 0; i < N_MATERIALS; i++) {
        const int n = parts_of(i);
        materials[i] = (material){n, allocate((size_t)n, sizeof(double)),
                                  allocate((size_t)n, sizeof(table *)), &materials[i ^ 1], 0};
        for (int part = 0; part < n; part++) {
            materials[i].fractions[part] = 1.0 / n;
            materials[i].parts[part] = &tables[substance_of(i, part)];
        }
    }
    return materials;
}

static void free_materials(material *materials)
{
    for (size_t i = 0; i < N_MATERIALS; i++) {
        free(materials[i].fractions);
        free(materials[i].parts);
    }
    for (size_t i = 0; i < N_TABLES; i++) {
        free(tables[i].name);
        free(tables[i].values);
    }
    free(materials);
}

static void check_materials(const material *materials, size_t count, int point)
{
    require(count == N_MATERIALS, "the count is wrong");
    require(materials[0].parts[0] == materials[N_TABLES].parts[0], "a table is no longer shared");
    for (size_t i = 0; i < count; i++) {
        double expected = 0;
        for (int part = 0; part < parts_of(i ^ 1); part++)
            expected += value_of(substance_of(i ^ 1, part), point) / parts_of(i ^ 1);
        require(materials[i].molten->molten == &materials[i], "a cycle is broken");
        require(materials[i].property == expected, "a property is wrong");
    }
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    lookup_start_device();

    material *materials = rank == 0 ? build_materials() : NULL, *device;
    size_t count = rank == 0 ? N_MATERIALS : 0;
    check(material_mpi_bcast(&materials, &count, 0, MPI_COMM_WORLD));

    /* Each rank works at a temperature of its own. */
    const int point = (1000 * rank + 7) % N_POINTS;
    check(material_to_device(&device, materials, count));
    lookup_properties(device, count, point);
    check(material_from_device(materials, device));
    check_materials(materials, count, point);
    printf("Rank %d: %zu materials in %zu bytes; the first melts into %s, with property %g.\n",
           rank, count, cudagen_size(device), materials[0].molten->parts[0]->name,
           materials[0].property);

    check(cudagen_free(device));
    if (rank == 0)
        free_materials(materials);
    else
        check(cudagen_free(materials));
    cudagen_release_caches();
    MPI_Finalize();
    return 0;
}
