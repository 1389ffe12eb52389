/* The user's own names, as prelude.idl declares them. */
#ifndef PRELUDE_H
#define PRELUDE_H

#define TWO 2

typedef unsigned char triple[3];

#ifdef __cplusplus
extern "C" int order;
#else
extern int order;
#endif

#endif
