/* Gives each of libclang's types and declarations its counterpart, the same in every file. */
#ifndef IMPORT_DECLARATIONS_H
#define IMPORT_DECLARATIONS_H

#include "code/code.h"
#include "clang/cursors.h"

extern const code_type other_type, integer_type;

const code_type *code_type_of(CXType declared);
const code_type *pointer_to(const code_type *target);
code_record *code_record_of(CXCursor declaration);
code_field *code_field_of(CXCursor declaration);
code_variable *global_of(CXCursor declaration);

/* The fields of that name, in any record. */
code_fields fields_named(const char *name);

#endif
