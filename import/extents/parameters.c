/* The parameters that records may take, and the names of those that filled extents need. */
#include "extents/observations.h"

static const char by_serial;

parameter *parameter_numbered(int64_t serial)
{
    parameter *found = ENTRY(parameter, &by_serial, TEXT("%jd", (intmax_t)serial));
    found->serial = serial;
    return found;
}

parameters parameters_of(const code_record *record)
{
    return *ENTRY(parameters, record, "its parameters");
}

static bool is_taken(const code_record *record, const char *name)
{
    const parameters others = parameters_of(record);
    EACH (other, others)
        if (equal(other->name, name))
            return true;
    EACH (field, record->fields)
        if (equal(field->name, name))
            return true;
    return false;
}

void keep_parameters(const term *count)
{
    terms used = {0};
    collect_parts(count, TERM_PARAMETER, &used);
    EACH (one, used) {
        parameter *kept = parameter_numbered(one->number);
        if (!is_first(kept, "kept"))
            continue;
        const term *value = kept->arguments.items[0].value;
        EACH (given, kept->arguments)
            keep_parameters(given.value);
        const code_field *field = value->kind == TERM_VALUE_AT ? value->a->field : NULL;
        const parameter *outer =
            value->kind == TERM_PARAMETER ? parameter_numbered(value->number) : NULL;
        kept->name = field != NULL ? field->name : outer != NULL ? outer->name : "length";
        kept->type = field != NULL ? field->type->spelling : outer != NULL ? outer->type : "long";
        while (is_taken(kept->record, kept->name))
            kept->name = TEXT("owner_%s", kept->name);
        parameters *list = ENTRY(parameters, kept->record, "its parameters");
        ADD(*list, kept);
    }
}
