/* Templates are text with ${name} holes. Loops and conditions stay in C. */
#ifndef GEN_TEMPLATE_H
#define GEN_TEMPLATE_H

#include "base/text.h"

typedef struct template_file {
    const char *name, *text;
} template_file;

/* The files in templates/, without their ".in". The last has no name. */
extern const template_file template_files[];

/* A list of holes ends with one that has no name. */
typedef struct hole {
    const char *name, *value;
} hole;

/*
 * Fills each hole from `holes`, else from `defaults`; returns NULL if neither has it. Values are
 * never searched for holes. A value that starts a line keeps that indentation on all its lines, and
 * an empty one that is alone there takes the line with it, and a blank line that would then double.
 * The result does not end with a newline.
 */
const char *fill_holes(arena *memory, const char *text, const hole *holes, const hole *defaults);

#endif
