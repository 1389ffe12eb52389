#include "work.h"

#include <dirent.h>
#include <sched.h>
#include <unistd.h>

size_t count_threads(int processors)
{
    DIR *const folder = opendir("/proc/self/task");
    CHECK(folder != NULL);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        cpu_set_t allowed;
        count += thread != 0 && sched_getaffinity(thread, sizeof allowed, &allowed) == 0 &&
                 CPU_COUNT(&allowed) >= processors;
    }
    closedir(folder);
    return count;
}

bool settles_at_threads(size_t count)
{
    for (int tries = 0; tries < 10000 && count_threads(1) != count; tries++)
        usleep(1000);
    return count_threads(1) == count;
}
