/* What the public API reads straight from a message, and the names of its enums. */
#include "message/message.h"

const char *
settle_role_name(settle_role role)
{
    static const char *const names[] = {SETTLE_ROLES(NAME_ROW)};

    return NAME_IN(names, role);
}

const char *
settle_block_kind_name(settle_block_kind kind)
{
    static const char *const names[] = {SETTLE_BLOCK_KINDS(NAME_ROW)};

    return NAME_IN(names, kind);
}

const char *
settle_stop_name(settle_stop stop)
{
    static const char *const names[] = {SETTLE_STOPS(NAME_ROW)};

    return NAME_IN(names, stop);
}

settle_role
settle_message_role(const settle_message *message)
{
    return message->role;
}

bool
settle_message_is_note(const settle_message *message)
{
    return message->role == SETTLE_ROLE_USER && (message->flags & MESSAGE_SYNTHETIC);
}

bool
settle_message_is_corrected(const settle_message *message)
{
    return (message->flags & MESSAGE_CORRECTED) != 0;
}

settle_stop
settle_message_stop(const settle_message *message)
{
    return message->stop;
}

const settle_usage *
settle_message_usage(const settle_message *message)
{
    return &message->usage;
}

settle_dialect
settle_message_dialect(const settle_message *message)
{
    return message->origin.dialect;
}

const char *
settle_message_model(const settle_message *message)
{
    return message->origin.model.data;
}

int64_t
settle_message_turn(const settle_message *message)
{
    return message->turn;
}

int64_t
settle_message_id(const settle_message *message)
{
    return message->id;
}

int64_t
settle_message_time_ms(const settle_message *message)
{
    return message->time_ms;
}

settle_str
settle_message_metadata(const settle_message *message)
{
    return message->metadata;
}
