/* The user's own names, which declarations.idl declares. */
#ifndef DECLARATIONS_H
#define DECLARATIONS_H

#define USER_LENGTH 3
enum { user_rank = 2 };

typedef float user_real;
typedef enum { user_off, user_on } user_switch;
typedef double user_triple[3];

extern int user_order;

#endif
