/*
 * An operation of OpenAI's apply_patch as one text, in the form that its models know:
 *
 *     *** Begin Patch
 *     *** Update File: PATH
 *     DIFF
 *     *** End Patch
 *
 * The text ends with a line break unless the diff lacks its own, so that nothing is lost.
 */
#ifndef MESSAGE_PATCH_H
#define MESSAGE_PATCH_H

#include "base/buf.h"

#define PATCH_TOOL_NAME "apply_patch"

/* What a model is told of the tool where its server does not have it. */
#define PATCH_TOOL_DESCRIPTION                                                                  \
    "Creates, changes or deletes one file. The input is the line \"*** Begin Patch\", then "    \
    "\"*** Add File: PATH\", \"*** Update File: PATH\" or \"*** Delete File: PATH\", then the " \
    "diff, and last the line \"*** End Patch\". Each line of a new file starts with +. A "      \
    "change has hunks that start with the line @@, in which each line starts with a space if "  \
    "it stays, with - if it goes, or with + if it is new. A deletion has no diff."

struct patch {
    settle_str type; /* "create_file", "update_file" or "delete_file". */
    settle_str path;
    settle_str diff;
};

/* Appends the lines before the diff. It adds nothing and fails if the type or the path is bad. */
bool patch_add_start(struct buf *out, const struct patch *patch);

/* Appends the diff and what follows it. */
void patch_add_rest(struct buf *out, settle_str diff);

/*
 * Whether `text` is such a text. `out` borrows from it, and after a failure its strings are empty.
 */
bool patch_read(settle_str text, struct patch *out);

/* Whether `text` is such a text, and has no more than one operation can hold. */
bool patch_is_single(settle_str text);

static inline bool
patch_has_diff(const struct patch *patch)
{
    return !str_is(patch->type, "delete_file");
}

#endif
