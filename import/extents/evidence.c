/* Puts an observation into words, for the comment beside a hole. */
#include "extents/observations.h"

static bool is_nameless(const term *t)
{
    return t->kind == TERM_UNKNOWN && !ends_with(t->name, "()");
}

static bool is_describable(const term *count)
{
    enum { MAX_LENGTH_IN_MESSAGE = 60 };
    return find_part(count, is_nameless) == NULL &&
           strlen(describe_term(count)) <= MAX_LENGTH_IN_MESSAGE;
}

static const char *what_it_does(const observation *one)
{
    switch (one->kind) {
    case SEEN_COUNT:
        if (one->first != NULL)
            return "points it into the middle of a block";
        return is_describable(one->count)
                   ? TEXT("gives it a length of %s", describe_term(one->count))
                   : "gives it a computed length";
    case SEEN_STRING:
        return "assigns a string";
    case SEEN_COPY:
        return TEXT("copies it from '%s'", one->origin.field->name);
    case SEEN_INSIDE:
        return "points it into the middle of a block";
    case SEEN_STEP:
        return "moves it along";
    default:
        return one->problem;
    }
}

const char *evidence_of(const observation *one)
{
    return TEXT("%s %s", line_of(one->at), what_it_does(one));
}
