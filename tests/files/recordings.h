/* Responses, the forms in which people save them, and what `settle replay` makes of a file. */
#ifndef FILES_RECORDINGS_H
#define FILES_RECORDINGS_H

#include "cli/command.h"
#include "cli/traces.h"

#define KEY "dummy-key-0123456789"
#define SLOW_DOWN "{'type':'error','error':{'type':'rate_limit_error','message':'Slow down'}}"

/* Whole streams, whose ids differ where their texts do. */
const char *claude_says(const char *text);
const char *chat_says(const char *text);

/* A stream up to the frame that holds `part`. */
const char *cut_before(const char *stream, const char *part);

const char *with_margin(const char *margin, const char *text);
const char *as_json_string(const char *text);
const char *as_base64(settle_str bytes);

/* What the program gzip makes of a shell command's output. */
settle_str gzip_of_output(const char *command);
settle_str gzip_of(const char *text);

/* For each response, its text if it committed and else <its fault>, with a space after it. */
const char *verdicts_in(struct run replayed);

/* Replays a file whole and byte by byte. Neither may show KEY. */
void assert_replays(settle_str contents, const char *verdicts);
#define ASSERT_REPLAYS(text, verdicts) assert_replays(str_of(text), verdicts)

/* The file's only verdict is this fault, with these words, and nothing is to be retried. */
void assert_refused(const char *path, const char *fault, const char *words);

#endif
