/* The processors that the process may use, which are often more than the calling thread may. */
#ifndef CUDAGEN_BASE_PROCESSORS_H
#define CUDAGEN_BASE_PROCESSORS_H

#include <pthread.h>

/* How many threads are worth running: the processors, within the cgroup's quota. At least 1. */
unsigned cudagen_usable_processors(void);

/* Lets a thread that has just been started run on all of the processors. */
void cudagen_unbind_thread(pthread_t thread);

/*
 * The tightest CPU quota of a process's cgroups and their ancestors, in processors and rounded up,
 * or UINT_MAX. The arguments stand for /proc/self/cgroup and /sys/fs/cgroup.
 */
unsigned cudagen_cgroup_quota(const char *membership_file, const char *mount_folder);

#endif
