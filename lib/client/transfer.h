/*
 * One request of a turn on libcurl, with its response going into the turn's stream.
 *
 * Its times are milliseconds on any clock of its owner's that never goes back.
 */
#ifndef CLIENT_TRANSFER_H
#define CLIENT_TRANSFER_H

#include "client/network.h"
#include "client/trust.h"

/* All is borrowed. */
struct transfer_terms {
    struct network *network;
    struct trust *trust;
    settle_turn *turn;
    /* Asks for transfer_tend() once libcurl has returned. It may run in libcurl's callbacks. */
    void (*notify)(void *owner);
    void *owner;
};

struct transfer;

/* Starts to send the turn's request. It is NULL without memory. */
struct transfer *transfer_new(const struct transfer_terms *terms, int64_t now);

/* Stops it. Do not call it while libcurl runs. NULL is harmless. */
void transfer_free(struct transfer *transfer);

/* The network's network_end_fn. */
void transfer_note_end(void *ended, CURLcode result);

/*
 * Acts on its end or its deadline. Says whether the turn's stream has had news since the last call.
 */
bool transfer_tend(struct transfer *transfer, int64_t now);

/* When it needs transfer_tend() unasked; INT64_MAX for never. */
int64_t transfer_deadline(const struct transfer *transfer);

/*
 * The turn is being freed, so from now on nothing of it is touched. It is safe while libcurl runs.
 */
void transfer_forget_turn(struct transfer *transfer);

/* The turn has waited in vain, so no later transfer is to use this one's connection. */
void transfer_shun_connection(struct transfer *transfer);

#endif
