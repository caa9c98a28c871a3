#include "message/patch.h"

#define FIRST_LINE "*** Begin Patch\n"
#define LAST_LINE "*** End Patch"

static const struct operation {
    const char *type, *heading;
} operations[] = {
    {"create_file", "*** Add File: "},
    {"update_file", "*** Update File: "},
    {"delete_file", "*** Delete File: "},
};

bool
patch_add_start(struct buf *out, const struct patch *patch)
{
    if (patch->path.size == 0 || str_has(patch->path, "\n"))
        return false;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (str_is(patch->type, operations[i].type)) {
            buf_printf(out, FIRST_LINE "%s", operations[i].heading);
            buf_add(out, patch->path);
            buf_add_char(out, '\n');
            return true;
        }
    }
    return false;
}

static bool
has_whole_lines(settle_str text)
{
    return text.size == 0 || str_ends(text, "\n");
}

void
patch_add_rest(struct buf *out, settle_str diff)
{
    buf_add(out, diff);
    buf_add_text(out, has_whole_lines(diff) ? LAST_LINE "\n" : "\n" LAST_LINE);
}

/* Takes off what patch_add_rest() puts after a diff, and says whether that was there. */
static bool
take_last_line(settle_str *rest)
{
    bool ends_line = str_ends(*rest, "\n");

    rest->size -= ends_line;
    if (!str_ends(*rest, LAST_LINE))
        return false;
    rest->size -= strlen(LAST_LINE);
    if (!has_whole_lines(*rest))
        return false;
    rest->size -= !ends_line && rest->size > 0;
    return true;
}

static const struct operation *
operation_at(settle_str text)
{
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (str_starts(text, operations[i].heading))
            return &operations[i];
    return NULL;
}

bool
patch_read(settle_str text, struct patch *out)
{
    settle_str rest = str_after(text, strlen(FIRST_LINE)), path;
    const struct operation *operation = operation_at(rest);
    const char *line_end = str_find(rest, STR("\n"));

    *out = (struct patch){STR(""), STR(""), STR("")};
    if (!str_starts(text, FIRST_LINE) || !operation || !line_end)
        return false;
    path = str_between(rest.data + strlen(operation->heading), line_end);
    rest = str_between(line_end + 1, text.data + text.size);
    if (path.size == 0 || !take_last_line(&rest))
        return false;
    *out = (struct patch){str_of(operation->type), path, rest};
    return true;
}

bool
patch_is_single(settle_str text)
{
    struct patch patch;

    return patch_read(text, &patch) && (patch_has_diff(&patch) || patch.diff.size == 0) &&
           !str_starts(patch.diff, "*** ") && !str_has(patch.diff, "\n*** ");
}
