/* How C and C++ write the model's types and constants, for messages and for generated code. */
#ifndef IDL_SPELLING_H
#define IDL_SPELLING_H

#include "model/model.h"

/* "float *name[3]". With an empty name, the type alone. */
const char *spell_declaration(const program *whole, const type *t, const char *name);
const char *spell_type(const program *whole, const type *t);

/* A record's own type; a template's has its parameters for arguments. */
const char *spell_record(const program *whole, const record *owner);

/* A constant expression, in parentheses unless it is one word. */
const char *spell_constant(const program *whole, const expression *e);

const char *spell_operator(operation op);
const char *spell_qualifiers(unsigned qualifiers);

#endif
