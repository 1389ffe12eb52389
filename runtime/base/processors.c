/*
 * Finds the processors that the process started with, which are those that taskset or mpiexec
 * allowed. Linux keeps an affinity only for each thread, and the program may have narrowed those
 * since. So this takes the union of what is left: the affinity at load, two threads', and OpenMP's
 * places.
 */
#include "base/processors.h"

#include "base/bits.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* One cpu_set_t is too small for the largest kernels. */
enum { MOST_PROCESSORS = 8192 };
typedef struct processor_set {
    cpu_set_t parts[MOST_PROCESSORS / CPU_SETSIZE];
} processor_set;

/* Present in a program that uses OpenMP. */
extern int omp_get_num_places(void) __attribute__((weak));
extern int omp_get_place_num_procs(int place) __attribute__((weak));
extern void omp_get_place_proc_ids(int place, int *processors) __attribute__((weak));

static processor_set process_affinity;
static unsigned n_usable_processors;
static pthread_once_t processors_once = PTHREAD_ONCE_INIT;

static void add_affinity_of(pid_t thread)
{
    processor_set own;
    if (sched_getaffinity(thread, sizeof own, own.parts) == 0)
        CPU_OR_S(sizeof own, process_affinity.parts, process_affinity.parts, own.parts);
}

__attribute__((constructor)) static void add_affinity_at_load(void)
{
    add_affinity_of(0);
}

/* Under OMP_PROC_BIND, OpenMP binds the first thread before any constructor of ours runs. It has
 * made its places out of the affinity that it found. */
static void add_openmp_places(void)
{
    const int n_places = omp_get_num_places != NULL ? omp_get_num_places() : 0;
    for (int place = 0; place < n_places; place++) {
        int processors[MOST_PROCESSORS];
        const int count = omp_get_place_num_procs(place);
        if (count > MOST_PROCESSORS)
            continue;
        omp_get_place_proc_ids(place, processors);
        for (int i = 0; i < count; i++)
            CPU_SET_S((size_t)processors[i], sizeof process_affinity, process_affinity.parts);
    }
}

/* Reads up to two numbers. What is missing, or says "max", stays as it was. */
static void read_numbers(const char *folder, const char *name, long *first, long *second)
{
    char path[2 * PATH_MAX], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *const file = fopen(path, "re");
    if (file == NULL)
        return;
    if (fgets(text, sizeof text, file) != NULL) {
        char *rest;
        *first = strtol(text, &rest, 10);
        if (second != NULL)
            *second = strtol(rest, NULL, 10);
    }
    fclose(file);
}

static size_t quota_of_folder(const char *folder, bool is_version_2)
{
    long quota = 0, period = 0;
    if (is_version_2) {
        read_numbers(folder, "cpu.max", &quota, &period);
    } else {
        read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
        read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
    }
    return quota > 0 && period > 0 ? (size_t)((quota - 1) / period + 1) : UINT_MAX;
}

/* In a container the cgroup's own folder is often the mount, which the walk upwards reaches. */
static size_t quota_along_path(const char *mount_folder, const char *path, bool is_version_2)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s/", mount_folder, is_version_2 ? "" : "/cpu", path);
    size_t tightest = UINT_MAX;
    for (char *slash; (slash = strrchr(folder + strlen(mount_folder), '/')) != NULL;) {
        *slash = '\0';
        tightest = smaller(tightest, quota_of_folder(folder, is_version_2));
    }
    return tightest;
}

unsigned cudagen_cgroup_quota(const char *membership_file, const char *mount_folder)
{
    FILE *const file = fopen(membership_file, "re");
    if (file == NULL)
        return UINT_MAX;
    size_t tightest = UINT_MAX;
    /* A line is "number:controllers:path". Version 2 names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file) != NULL;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *const path = strsep(&rest, "\n");
        if (path == NULL)
            continue;
        const bool is_version_2 = *controllers == '\0';
        while (controllers != NULL)
            if (strcmp(strsep(&controllers, ","), is_version_2 ? "" : "cpu") == 0)
                tightest = smaller(tightest, quota_along_path(mount_folder, path, is_version_2));
    }
    fclose(file);
    return (unsigned)tightest;
}

static size_t count_processors(void)
{
    return (size_t)CPU_COUNT_S(sizeof process_affinity, process_affinity.parts);
}

static void find_processors(void)
{
    add_affinity_of(0);
    add_affinity_of(getpid());
    /* Asking for OpenMP's places may start OpenMP, so ask only if it has bound threads. */
    if (getenv("OMP_PROC_BIND") != NULL || getenv("OMP_PLACES") != NULL ||
        getenv("GOMP_CPU_AFFINITY") != NULL || getenv("KMP_AFFINITY") != NULL)
        add_openmp_places();
    const unsigned quota = cudagen_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    n_usable_processors = (unsigned)larger(smaller(count_processors(), quota), 1);
}

unsigned cudagen_usable_processors(void)
{
    pthread_once(&processors_once, find_processors);
    return n_usable_processors;
}

/* If this fails, the thread keeps its creator's affinity. */
void cudagen_unbind_thread(pthread_t thread)
{
    pthread_once(&processors_once, find_processors);
    pthread_setaffinity_np(thread, sizeof process_affinity, process_affinity.parts);
}
