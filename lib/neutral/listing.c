/*
 * What a history lists besides messages and attempts: its conversations, and an import's findings.
 */
#include "neutral/members.h"

settle_status
settle_json_conversation(const settle_conversation *conversation, char **json, size_t *size)
{
    struct buf out = {0};

    member_open(&out, NULL, '{');
    member_text(&out, "name", conversation->name);
    member_number(&out, "turns", conversation->turns);
    member_number(&out, "time_ms", conversation->time_ms);
    member_metadata(&out, conversation->metadata);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}

settle_status
settle_json_finding(const settle_finding *finding, char **json, size_t *size)
{
    struct buf out = {0};

    member_open(&out, NULL, '{');
    member_text(&out, "kind", finding->kind);
    member_number(&out, "index", finding->index);
    member_text(&out, "message", finding->message);
    buf_add_char(&out, '}');
    return buf_release(&out, json, size);
}
