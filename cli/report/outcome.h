/* How a live turn ended. */
#ifndef REPORT_OUTCOME_H
#define REPORT_OUTCOME_H

#include "shell/text.h"

enum outcome_form {
    OUTCOME_JSON,
    OUTCOME_AFTER_EVENTS, /* JSON with a type, as the lines before it have */
    OUTCOME_WHOLE,
    OUTCOME_AFTER_STREAMING /* the answer's text is on the screen already */
};

enum exit_code outcome_report(const settle_turn *turn, enum outcome_form form);

#endif
