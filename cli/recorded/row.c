#include "recorded/row.h"

#include "recorded/heads.h"

enum { MOST_BYTES_PAST_A_LIMIT = 64 << 20, HEAD_LOOKAHEAD = 4096 };

void
player_copy(struct player *player, settle_str bytes)
{
    if (player->copy && !player->is_full)
        player->is_full = !player->copy(bytes, player->user);
}

void
player_feed(struct player *player, settle_str bytes)
{
    player_copy(player, bytes);
    while (bytes.size > 0) {
        size_t size = bytes.size < player->chunk ? bytes.size : player->chunk;

        if (settle_capture_feed(player->capture, bytes.data, size) != SETTLE_OK)
            return;
        bytes = str_past(bytes, size);
    }
}

static void
pass(struct row *row, size_t size)
{
    source_pass(row->source, size);
    row->clear -= size;
}

static void
scan(struct row *row)
{
    struct head_place next =
        head_search(str_past(source_view(row->source), row->clear), row->source->is_at_end);

    row->clear += next.offset;
    row->is_bounded = next.is_found || row->source->is_at_end;
}

/* The head that the view starts with, once the view also has what follows it; or nothing. */
static settle_str
hold_head(struct source *source)
{
    for (;; source_widen(source)) {
        settle_str view = source_view(source), head = head_at(view);

        if (source->is_at_end || view.size > MOST_HEAD_BYTES + HEAD_LOOKAHEAD ||
            (head.size > 0 && view.size > head.size + HEAD_LOOKAHEAD))
            return head;
    }
}

/* How much to pass over, if the head only leads to another: a 100, a redirect or a proxy's. */
static size_t
interim_size(settle_str view, settle_str head)
{
    settle_str after = str_past(view, head.size);
    struct head_place next;
    int status = head_status(head);
    bool has_body;

    after.size = after.size < HEAD_LOOKAHEAD ? after.size : HEAD_LOOKAHEAD;
    next = head_search(after, true);
    has_body = str_bare(str_slice(after, 0, next.offset)).size > 0;
    if (!next.is_found)
        return 0;
    if (status / 100 == 3 || status == 407 || (!has_body && (status < 200 || status == 401)) ||
        (!has_body && status < 300 && head_value(head, "content-type").size == 0))
        return head.size + next.offset;
    return 0;
}

/* A page of text may quote a whole head. Any other body is trusted over its stated length. */
static size_t
page_size(settle_str head)
{
    settle_str digits = head_value(head, "content-length");
    size_t size = 0;

    if (!str_begins_any(head_value(head, "content-type"), WORD_LIST("text/html", "text/plain")))
        return 0;
    for (size_t i = 0; i < str_span(digits, "0123456789") && size < HEAD_LOOKAHEAD; i++)
        size = 10 * size + (size_t)(digits.data[i] - '0');
    return size < HEAD_LOOKAHEAD ? size : HEAD_LOOKAHEAD;
}

/* Moves to the next response's own head, if it has one. */
static bool
find_head(struct row *row)
{
    settle_str view = source_view(row->source), text = str_without_indent(str_without_mark(view));
    size_t size = view.size - text.size;
    settle_str head;

    if (!str_begins(text, "HTTP/"))
        return false;
    do {
        source_pass(row->source, size);
        head = hold_head(row->source);
        view = source_view(row->source);
        size = head.size > 0 ? interim_size(view, head) : 0;
    } while (size > 0);
    size = head.size > 0 ? head.size + page_size(head) : 1;
    row->clear = size < view.size ? size : view.size;
    return true;
}

static bool
is_past_a_limit(const struct player *player)
{
    const settle_fault *fault = settle_stream_fault(player->stream);

    return fault && fault->kind == SETTLE_FAULT_TOO_LARGE;
}

/* Offers what is clear of heads. Returns false once the response has ended before the rest. */
static bool
offer_bare(struct row *row, struct player *player)
{
    for (size_t wanted = player->chunk;;) {
        settle_str view = source_view(row->source);
        size_t size = wanted < row->clear ? wanted : row->clear, taken;
        bool is_all = size == row->clear;
        bool is_followed = settle_capture_take(player->capture, view.data, size,
                                               is_all && row->is_bounded, &taken);

        player_copy(player, str_slice(view, 0, taken));
        pass(row, taken);
        if (is_followed || is_all)
            return !is_followed;
        wanted = taken > 0 ? player->chunk : 2 * wanted;
    }
}

void
row_play(struct row *row, struct player *player)
{
    bool has_head = find_head(row);
    uint64_t excess = 0;

    for (scan(row);; scan(row)) {
        if (is_past_a_limit(player) && !player->copy)
            excess += row->clear;
        if (has_head) {
            player_feed(player, str_slice(source_view(row->source), 0, row->clear));
            pass(row, row->clear);
        } else if (!offer_bare(row, player)) {
            return;
        }
        row->is_abandoned = excess > MOST_BYTES_PAST_A_LIMIT || player->is_full;
        if (row->is_bounded || row->is_abandoned)
            return;
        source_widen(row->source);
    }
}

bool
row_has_more(const struct row *row)
{
    return !row->is_abandoned && source_view(row->source).size > 0;
}
