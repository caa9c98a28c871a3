/* A store of format 1, on either back end. */
#ifndef HISTORY_OLD_STORE_H
#define HISTORY_OLD_STORE_H

#include "history/script.h"

/*
 * Fills the test's place with the rows of tests/fixtures/history-v1.db. Unless `image_count` is 0,
 * it adds the conversation "images", with that many prompts "i:bytes" and as many attempts.
 */
void make_old_store(int image_count);

bool place_is_migrated(void);

/* Checks all that came from the fixture. */
void assert_holds_old_store(settle_history *history);

#endif
