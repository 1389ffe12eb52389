/* Layouts that the IDL cannot declare by itself. */
#ifndef LAYOUTS_H
#define LAYOUTS_H

typedef struct __attribute__((packed)) tight {
    char mark;
    struct tight *next;
    short value;
} tight;

typedef struct __attribute__((aligned(128))) roomy {
    int value;
} roomy;

#endif
