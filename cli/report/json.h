/* A writer of one line of JSON. `name` is a literal, or NULL at the top and in an array. */
#ifndef REPORT_JSON_H
#define REPORT_JSON_H

#include "shell/text.h"

struct json {
    FILE *out;
    bool is_for_terminal;
    bool needs_comma;
};

/* What is written to `out` is bound for standard output, at once or later. */
struct json json_writer(FILE *out);

/* These start and end a line that holds one object. */
struct json json_start_line(FILE *out);
void json_end_line(struct json *json);

void json_open(struct json *json, const char *name, char bracket);
void json_close(struct json *json, char bracket);

void json_str(struct json *json, const char *name, settle_str text);
void json_bool(struct json *json, const char *name, bool value);

/* These write null for NULL or "", and for SETTLE_UNREPORTED. */
void json_text(struct json *json, const char *name, const char *text);
void json_number(struct json *json, const char *name, int64_t number);

/* Writes what is already JSON. */
void json_value(struct json *json, const char *name, settle_str value);

/* The same for JSON that is known to have no line break. */
void json_one_line_value(struct json *json, const char *name, settle_str value);

#endif
