/* The library's neutral JSON, as parts of the command's lines. A `name` is as in json.h. */
#ifndef REPORT_ENCODE_H
#define REPORT_ENCODE_H

#include "report/json.h"

#include <settle/json.h>

void encode_usage(struct json *json, const char *name, const settle_usage *usage);
void encode_calls(struct json *json, const char *name, const settle_message *message);

/* These are elements of an array, or stand alone. */
void encode_message(struct json *json, const settle_message *message);
void encode_attempt(struct json *json, const settle_attempt *attempt);
void encode_conversation(struct json *json, const settle_conversation *conversation);
void encode_finding(struct json *json, const settle_finding *finding);
void encode_event(struct json *json, const settle_event *event);

/* These are the members that say how a response or a turn ended. */
void encode_committed(struct json *json, const settle_message *answer);
void encode_discarded(struct json *json, settle_dialect dialect, const settle_usage *usage,
                      const settle_fault *fault, const settle_decision *decision);
void encode_turn_outcome(struct json *json, const settle_turn *turn);

#endif
