/* A caller's header line, checked. */
#ifndef CONFIG_HEADER_H
#define CONFIG_HEADER_H

#include "base/str.h"

/* Whether text can be a header's value, and nothing more. */
bool is_header_safe(settle_str text);

/* Why a line cannot be sent, as static words that follow "header N"; or NULL. */
const char *header_find_flaw(const char *line);

/* As strcmp() does, for the names of two lines in lower case. */
int header_compare_names(const char *line, const char *other);
bool headers_share_name(const char *line, const char *other);

/* Its value's last word, which is all of a key or a token but its scheme. */
settle_str header_credential(const char *line);

settle_str header_name(const char *line);
settle_str header_value(const char *line);

#endif
