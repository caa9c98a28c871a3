#include "sse/split.h"

#include "base/utf8.h"

static settle_str
without_bom(const struct sse_splitter *splitter, settle_str bytes)
{
    return splitter->offset == 0 ? str_without_prefix(bytes, UTF8_BOM) : bytes;
}

/* Takes `size` bytes off the input, and gives all of the unit so far. */
static settle_str
gather(struct sse_splitter *splitter, settle_str *input, size_t size)
{
    buf_add(&splitter->pending, str_prefix(*input, size));
    *input = str_after(*input, size);
    return buf_str(&splitter->pending);
}

static struct sse_unit
deliver(struct sse_splitter *splitter, settle_str bytes)
{
    settle_str text = without_bom(splitter, bytes);
    struct sse_unit unit = {text, splitter->offset,
                            text.size == bytes.size ? splitter->head_size : 0,
                            bytes.size - splitter->last_line};

    splitter->offset += bytes.size;
    splitter->in_frame = false;
    splitter->head_size = splitter->last_line = 0;
    buf_clear(&splitter->pending);
    return unit;
}

/* Returns the offset after the line end at `at`. */
static size_t
pass_line_end(struct sse_splitter *splitter, settle_str input, size_t at)
{
    if (input.data[at++] == '\r') {
        splitter->after_cr = at == input.size;
        at += !splitter->after_cr && input.data[at] == '\n';
    }
    return at;
}

void
sse_pass_late_lf(struct sse_splitter *splitter, settle_str *input)
{
    if (!splitter->after_cr || input->size == 0)
        return;
    splitter->after_cr = false;
    if (input->data[0] != '\n')
        return;
    if (splitter->in_frame) {
        gather(splitter, input, 1);
    } else {
        *input = str_after(*input, 1);
        splitter->offset++;
    }
}

settle_status
sse_split(struct sse_splitter *splitter, settle_str *input, struct sse_unit *unit)
{
    size_t at = 0;

    unit->bytes.data = NULL;
    sse_pass_late_lf(splitter, input);
    for (;;) {
        size_t size = sse_line_size(splitter->scans, str_after(*input, at));
        bool is_blank = size == 0 && !splitter->in_line;
        settle_str bytes;

        if (size > 0 && !splitter->in_line)
            splitter->last_line = splitter->pending.size + at;
        at += size;
        if (splitter->pending.size + at > splitter->max_bytes)
            return SETTLE_ERR_LIMIT;
        splitter->in_line = at == input->size && !is_blank;
        if (at == input->size) {
            gather(splitter, input, at);
            return buf_status(&splitter->pending);
        }
        if (!splitter->in_frame)
            splitter->head_size = splitter->pending.size + at;
        at = pass_line_end(splitter, *input, at);
        if (splitter->in_frame && !is_blank)
            continue;

        bytes = str_prefix(*input, at);
        if (splitter->pending.size > 0) {
            bytes = gather(splitter, input, at);
            at = 0;
        }
        if (splitter->pending.failed)
            return SETTLE_ERR_NOMEM;
        if (is_blank || !sse_starts_with_field(without_bom(splitter, bytes))) {
            *input = str_after(*input, at);
            *unit = deliver(splitter, bytes);
            return SETTLE_OK;
        }
        splitter->in_frame = true;
    }
}

struct sse_unit
sse_split_rest(struct sse_splitter *splitter)
{
    splitter->in_line = false;
    return deliver(splitter, buf_str(&splitter->pending));
}
