/* Ends the library's threads when they would keep the process alive, or outlive their own code. */
#ifndef CUDAGEN_API_LIFETIME_H
#define CUDAGEN_API_LIFETIME_H

/* Every call starts with this. The library's threads end with the last thread that has called. */
void cudagen_count_caller(void);

/* cudagen_release_caches, on the caller's own stack. */
void cudagen_release_everything(void);

#endif
