/* A conversation as a request, without the cost of a history. */
#ifndef FUZZ_RENDER_H
#define FUZZ_RENDER_H

#include "message/chain.h"

/* The model whose answers go back as they came. */
#define OWN_MODEL "model"

/* Appends the request for OWN_MODEL in `dialect`, and requires that it is sendable. */
void render_sendable(struct buf *body, const struct chain *chain, settle_dialect dialect);

/* Imports a request or an array of messages. `findings` gains a line for each thing mended. */
settle_status import_noting(struct chain *chain, settle_str json, settle_dialect dialect,
                            struct buf *findings);

#endif
