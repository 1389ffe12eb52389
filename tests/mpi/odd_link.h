#ifndef MPI_ODD_LINK_H
#define MPI_ODD_LINK_H

typedef struct __attribute__((packed)) odd_link {
    char tag;
    struct odd_link *next;
} odd_link;

#endif
