/* The rows of one of settle's commits, written to its tables with libpq alone. */
#ifndef BENCH_LIBPQ_H
#define BENCH_LIBPQ_H

#include <stdbool.h>

struct bare;

/* Takes its rows from a commit that settle has made there, and starts a conversation. */
struct bare *bare_connect(const char *url, bool is_pipelined);

/* One transaction: a prompt, an answer, an entry of the journal, and the conversation's head. */
void bare_commit(struct bare *bare);

void bare_close(struct bare *bare);

#endif
