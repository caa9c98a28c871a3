/* The commit boundary: whether a response that has ended is an answer that can be sent back. */
#ifndef MESSAGE_VALIDATE_H
#define MESSAGE_VALIDATE_H

#include "message/draft.h"

struct verdict {
    settle_message *message; /* the caller's to free, after the draft's last retraction */
    bool is_piece;           /* the draft has failed, but only for wanting to be continued */
};

/* Unless the draft has failed afterwards, the message is valid and has its stop. */
struct verdict draft_validate(struct draft *draft);

#endif
