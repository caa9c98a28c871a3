/* A request's header lines, checked, and lists of them. */
#ifndef CONFIG_HEADER_H
#define CONFIG_HEADER_H

#include "base/arena.h"

/* Whether text can be a header's value, and nothing more. */
bool is_header_safe(settle_str text);

/* Why a line cannot be sent, as static words that follow "header N"; or NULL. */
const char *header_find_flaw(const char *line);

bool headers_share_name(const char *line, const char *other);

/* Its value's last word, which is all of a key or a token but its scheme. */
settle_str header_credential(const char *line);

settle_str header_name(const char *line);
settle_str header_value(const char *line);

/* Copies lines that NULL ends, and that NULL. `arena` has any failure. */
const char *const *lines_copy(struct arena *arena, const char *const *lines);

/* A list is a buffer of `const char *`, which it borrows. A bare name may stand for `line`. */
bool headers_have(const struct buf *list, const char *line);
void headers_remove(struct buf *list, const char *line);

/* The second takes the place of any line with the same name. */
void headers_add_line(struct buf *list, const char *line);
void headers_put(struct buf *list, const char *line);

#endif
