/* The library's values in words, for a person. */
#ifndef REPORT_DESCRIBE_H
#define REPORT_DESCRIBE_H

#include "shell/text.h"

/* These write part of a line. */
void describe_fault(FILE *out, const settle_fault *fault);
void describe_decision(FILE *out, const settle_decision *decision);
void describe_usage(FILE *out, const settle_usage *usage);
void describe_place(FILE *out, const settle_message *message); /* its turn and its role */
void describe_origin(FILE *out, const settle_message *answer);

void describe_time(FILE *out, int64_t unix_ms);

/* Text in quotes; if it is long, its start, its end and its size. */
void describe_excerpt(FILE *out, settle_str text);

/* Starts an indented line with a label, after which all such lines align. */
void describe_label(FILE *out, const char *label);

#define LABEL_INDENT "            " /* as wide as a label */

/* These write whole labelled lines. */
void describe_blocks(FILE *out, const settle_message *message);
void describe_metadata(FILE *out, settle_str metadata);
void describe_attempt(FILE *out, const settle_attempt *attempt);

/* One line. */
void describe_loss(FILE *out, const settle_loss *loss);

#endif
