/* The library's values as JSON, for programs. docs/command.md describes each. */
#ifndef REPORT_ENCODE_H
#define REPORT_ENCODE_H

#include "report/json.h"

void encode_usage(struct json *json, const char *name, const settle_usage *usage);
void encode_calls(struct json *json, const char *name, const settle_message *message);

/* The member "metadata", if there is any. */
void encode_metadata(struct json *json, settle_str metadata);

/* The members "error" and "decision". */
void encode_fault(struct json *json, const settle_fault *fault);
void encode_decision(struct json *json, const settle_decision *decision);

/* These are elements of an array. */
void encode_message(struct json *json, const settle_message *message);
void encode_loss(struct json *json, const settle_loss *loss);
void encode_attempt(struct json *json, const settle_attempt *attempt);

/* These are the members that say how a turn ended. */
void encode_committed(struct json *json, const settle_message *answer);
void encode_discarded(struct json *json, settle_dialect dialect, const settle_usage *usage,
                      const settle_fault *fault, const settle_decision *decision);

#endif
