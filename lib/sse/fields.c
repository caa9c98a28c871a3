#include "sse/fields.h"

enum field { FIELD_DATA, FIELD_EVENT, FIELD_ID, FIELD_RETRY, FIELD_NONE };

static inline bool
take_name(settle_str *line, const char *name)
{
    settle_str rest = str_after(*line, strlen(name));

    if (!str_starts(*line, name) ||
        (rest.size > 0 && rest.data[0] != ':' && rest.data[0] != '\r' && rest.data[0] != '\n'))
        return false;
    *line = str_after(rest, str_starts(rest, ": ") ? 2 : 1);
    return true;
}

static inline enum field
take_field_name(settle_str *line)
{
    if (take_name(line, "data"))
        return FIELD_DATA;
    if (take_name(line, "event"))
        return FIELD_EVENT;
    if (take_name(line, "id"))
        return FIELD_ID;
    return take_name(line, "retry") ? FIELD_RETRY : FIELD_NONE;
}

bool
sse_starts_with_field(settle_str bytes)
{
    return take_field_name(&bytes) != FIELD_NONE;
}

/* A CRLF gives an extra empty line, which within a unit means nothing. */
static settle_str
take_line(const struct scans *scans, settle_str *unit, size_t known_size)
{
    settle_str line = str_prefix(*unit, known_size > 0 ? known_size : sse_line_size(scans, *unit));

    *unit = str_after(*unit, line.size + 1);
    return line;
}

/* The splitter has been over it once, and it may be megabytes long. */
static settle_str
take_last_line(settle_str *unit)
{
    settle_str line = *unit;

    while (line.size > 0 && (line.data[line.size - 1] == '\n' || line.data[line.size - 1] == '\r'))
        line.size--;
    *unit = STR("");
    return line;
}

static bool
is_stray(settle_str line)
{
    return line.size > 0 && line.data[0] != ':' && !sse_starts_with_field(line);
}

static void
add_data(struct sse_fields *fields, struct buf *scratch, settle_str value)
{
    if (!fields->data.data) {
        fields->data = value;
        return;
    }
    if (!fields->is_joined) {
        buf_clear(scratch);
        buf_add(scratch, fields->data);
    }
    buf_add_char(scratch, '\n');
    buf_add(scratch, value);
    fields->data = buf_str(scratch);
    fields->is_joined = true;
}

void
sse_read_fields(const struct scans *scans, struct sse_unit unit, struct buf *scratch,
                struct sse_fields *fields)
{
    *fields = (struct sse_fields){.retry_ms = -1};
    for (; unit.bytes.size > 0; unit.head_size = 0) {
        settle_str value = unit.bytes.size == unit.tail_size
                               ? take_last_line(&unit.bytes)
                               : take_line(scans, &unit.bytes, unit.head_size);
        int64_t number;

        switch (take_field_name(&value)) {
        case FIELD_DATA:
            add_data(fields, scratch, value);
            break;
        case FIELD_EVENT:
            fields->type = value;
            break;
        case FIELD_ID:
            if (!memchr(value.data, '\0', value.size))
                fields->id = value;
            break;
        case FIELD_RETRY:
            number = str_take_number(&value);
            if (number >= 0 && value.size == 0)
                fields->retry_ms = number;
            break;
        case FIELD_NONE:
            fields->has_strays |= is_stray(value);
            break;
        }
    }
}

bool
sse_next_stray(const struct scans *scans, settle_str *unit, settle_str *line)
{
    while (unit->size > 0) {
        *line = take_line(scans, unit, 0);
        if (is_stray(*line))
            return true;
    }
    return false;
}
