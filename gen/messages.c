/*
 * The header that --mpi adds: three messages for each record, and a function that signs it. All of
 * it is in a file of its own, so that no other needs mpi.h.
 */
#include "fingerprint.h"

#include <inttypes.h>

/* In C++ it belongs to a cudagen::description, so that it may see private fields. */
static const char *signer_of(const generator *g, const type *instance)
{
    return g->is_cpp ? FORMAT(g, "cudagen::description<cudagen::message<%s>>::sign",
                              spell_instance(g, instance))
                     : part_name(g, record_of(instance), "sign");
}

static void emit_signer(generator *g, hole storage)
{
    const fingerprint print = take_fingerprint(g);
    const hole signature = {"signature", local_name(g, "signature")};
    const hole signer = {"signer", signer_of(g, g->record->self->type)};
    strings calls = {0};
    for (size_t i = 0; i < print.reached.count; i++)
        ADD(g, calls, "%s(%s);", signer_of(g, print.reached.items[i]), signature.value);

    APPEND(g->memory, g->mpi.declarations,
           EXPAND(g, g->is_cpp ? "signer_declaration.cpp" : "signer_declaration.c", signature,
                  signer, {"template_parameters", template_parameters(g)}, {"type", g->type}));
    APPEND(g->memory, g->mpi.signers,
           EXPAND(g, "signer", storage, signer, signature, {"layout", local_name(g, "layout")},
                  {"name", g->record->declaration->name},
                  {"hash", FORMAT(g, "0x%016" PRIx64, print.hash)},
                  {"numbers", join(g->memory, print.numbers, ",\n")},
                  {"calls", join(g->memory, calls, "\n")}));
}

void emit_messages(generator *g, const hole *of_record)
{
    static const char *const own_locals[] = {"contents", "root",        "comm",  "source",
                                             "tag",      "destination", "status"};
    emit_signer(g, of_record[0]);
    LIST(hole) holes = {0};
    for (; of_record->name != NULL; of_record++)
        APPEND(g->memory, holes, *of_record);
    for (size_t i = 0; i < LENGTH(own_locals); i++)
        APPEND(g->memory, holes, {own_locals[i], local_name(g, own_locals[i])});
    APPEND(g->memory, holes, {"name", g->record->short_name});
    APPEND(g->memory, holes, {"type", g->type});
    APPEND(g->memory, holes, {"descriptor", part_of(g, g->record->self->type, "type")});
    APPEND(g->memory, holes, {"signer", signer_of(g, g->record->self->type)});
    APPEND(g->memory, holes, {NULL, NULL});
    APPEND(g->memory, g->mpi.messages, expand(g, "messages", holes.items));
}
