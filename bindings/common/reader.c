#include "reader.h"

#include "writer.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { LONGEST_CAUSE = 1024, MS_PER_SECOND = 1000 };

struct allocation {
    struct allocation *next;
    max_align_t memory[];
};

void
reader_fail(struct reader *reader, settle_status status, const char *format, ...)
{
    char cause[LONGEST_CAUSE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    reader_check(reader, status, cause);
}

void
reader_check(struct reader *reader, settle_status status, const char *cause)
{
    if (reader_is_ok(reader))
        reader->failure = reply_of_status(status, cause);
}

struct binding_reply
reader_finish(struct reader *reader)
{
    while (reader->allocations) {
        struct allocation *first = reader->allocations;

        reader->allocations = first->next;
        free(first);
    }
    return reader->failure;
}

void *
reader_allocate(struct reader *reader, size_t size)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + size);

    if (!allocation) {
        reader_check(reader, SETTLE_ERR_NOMEM, NULL);
        return NULL;
    }
    allocation->next = reader->allocations;
    reader->allocations = allocation;
    return allocation->memory;
}

static char *
copy_bytes(struct reader *reader, const void *bytes, size_t size)
{
    char *copy = reader_allocate(reader, size + 1);

    return copy ? memcpy(copy, bytes, size) : NULL;
}

/*
 * Splits one container into its values. yajl's tree would not do: it cuts a string at a NUL, and
 * does not keep the JSON of a value, which the library wants for a schema or metadata.
 */
struct split {
    struct reader *reader;
    yajl_handle parser;
    settle_str json;
    size_t depth;
    size_t done; /* The container's last key or value ended before this byte. */
    const char *name;
    struct value **end;
};

static int
add_value(struct split *split, settle_value_type type, const void *string, size_t string_size)
{
    const char *start = split->json.data + split->done;
    struct value *value;

    if (split->depth != 1)
        return true;
    value = reader_allocate(split->reader, sizeof *value);
    if (!value)
        return false;
    while (strchr(":, \t\r\n", *start))
        start++;
    split->done = yajl_get_bytes_consumed(split->parser);
    *value = (struct value){
        .name = split->name,
        .type = type,
        .json = {start, (size_t)(split->json.data + split->done - start)},
        .string = string ? copy_bytes(split->reader, string, string_size) : NULL,
        .string_size = string_size,
    };
    *split->end = value;
    split->end = &value->next;
    return reader_is_ok(split->reader);
}

static int
on_null(void *split)
{
    return add_value(split, SETTLE_VALUE_NULL, NULL, 0);
}

static int
on_bool(void *split, int is_true)
{
    (void)is_true;
    return add_value(split, SETTLE_VALUE_BOOL, NULL, 0);
}

static int
on_number(void *split, const char *digits, size_t size)
{
    return add_value(split, SETTLE_VALUE_NUMBER, digits, size);
}

static int
on_string(void *split, const unsigned char *string, size_t size)
{
    return add_value(split, SETTLE_VALUE_STRING, string, size);
}

static int
on_key(void *context, const unsigned char *key, size_t size)
{
    struct split *split = context;

    if (split->depth != 1)
        return true;
    split->name = copy_bytes(split->reader, key, size);
    split->done = yajl_get_bytes_consumed(split->parser);
    return split->name != NULL;
}

static int
on_open(void *context)
{
    struct split *split = context;

    if (split->depth++ == 0)
        split->done = yajl_get_bytes_consumed(split->parser);
    return true;
}

static int
on_object_end(void *context)
{
    struct split *split = context;

    split->depth--;
    return add_value(split, SETTLE_VALUE_OBJECT, NULL, 0);
}

static int
on_array_end(void *context)
{
    struct split *split = context;

    split->depth--;
    return add_value(split, SETTLE_VALUE_ARRAY, NULL, 0);
}

static bool
has_type(struct reader *reader, const struct value *value, settle_value_type type, const char *what)
{
    if (value && value->type != type)
        reader_fail(reader, SETTLE_ERR_USAGE, "%s must be %s", value->name, what);
    return value && reader_is_ok(reader);
}

static struct value *
split_container(struct reader *reader, const struct value *container)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_bool,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_open,
        .yajl_map_key = on_key,
        .yajl_end_map = on_object_end,
        .yajl_start_array = on_open,
        .yajl_end_array = on_array_end,
    };
    struct value *values = NULL;
    struct split split = {
        .reader = reader, .json = container->json, .name = container->name, .end = &values};

    split.parser = yajl_alloc(&callbacks, NULL, &split);
    /* The library mends bad UTF-8 wherever it takes text. */
    yajl_config(split.parser, yajl_dont_validate_strings, 1);
    if (yajl_parse(split.parser, (const unsigned char *)split.json.data, split.json.size) !=
            yajl_status_ok ||
        yajl_complete_parse(split.parser) != yajl_status_ok)
        reader_fail(reader, SETTLE_ERR_INPUT, "%s is not JSON", container->name);
    yajl_free(split.parser);
    return reader_is_ok(reader) ? values : NULL;
}

struct value *
read_root(struct reader *reader, settle_str json)
{
    bool is_object = json.size > 0 && json.data[0] == '{';

    return read_object(reader,
                       &(struct value){.name = "the request",
                                       .type = is_object ? SETTLE_VALUE_OBJECT : SETTLE_VALUE_NULL,
                                       .json = json});
}

struct value *
read_object(struct reader *reader, const struct value *object)
{
    return has_type(reader, object, SETTLE_VALUE_OBJECT, "an object")
               ? split_container(reader, object)
               : NULL;
}

struct value *
read_array(struct reader *reader, const struct value *array)
{
    return has_type(reader, array, SETTLE_VALUE_ARRAY, "a list") ? split_container(reader, array)
                                                                 : NULL;
}

size_t
values_count(const struct value *values)
{
    size_t count = 0;

    for (; values; values = values->next)
        count++;
    return count;
}

struct value *
member(struct value *members, const char *name)
{
    for (struct value *value = members; value; value = value->next) {
        if (strcmp(value->name, name) == 0) {
            value->is_read = true;
            return value->type == SETTLE_VALUE_NULL ? NULL : value;
        }
    }
    return NULL;
}

void
reject_unread_with(struct reader *reader, const struct value *members, const char *advice)
{
    for (const struct value *value = members; value; value = value->next)
        if (!value->is_read)
            reader_fail(reader, SETTLE_ERR_USAGE, "there is no option \"%s\" here%s", value->name,
                        advice);
}

void
reject_unread(struct reader *reader, const struct value *members)
{
    reject_unread_with(reader, members, "");
}

settle_str
read_text(struct reader *reader, const struct value *value)
{
    return has_type(reader, value, SETTLE_VALUE_STRING, "a string")
               ? (settle_str){value->string, value->string_size}
               : (settle_str){0};
}

const char *
read_string(struct reader *reader, const struct value *value)
{
    settle_str text = read_text(reader, value);

    if (text.data && strlen(text.data) != text.size)
        reader_fail(reader, SETTLE_ERR_USAGE, "%s must not hold a NUL", value->name);
    return reader_is_ok(reader) ? text.data : NULL;
}

const char *
read_needed(struct reader *reader, struct value *members, const char *name)
{
    const char *string = read_string(reader, member(members, name));

    if (!string)
        reader_fail(reader, SETTLE_ERR_USAGE, "%s is needed", name);
    return string ? string : "";
}

settle_str
read_json(const struct value *value)
{
    return value ? value->json : (settle_str){0};
}

settle_str
read_blob(struct reader *reader, const struct value *index)
{
    int64_t number = read_integer(reader, index, -1);

    if (number >= 0 && (uint64_t)number < reader->request.blob_count)
        return reader->request.blobs[number];
    if (index)
        reader_fail(reader, SETTLE_ERR_USAGE, "%s names no blob", index->name);
    return (settle_str){0};
}

bool
read_bool(struct reader *reader, const struct value *value, bool otherwise)
{
    return has_type(reader, value, SETTLE_VALUE_BOOL, "true or false") ? value->json.data[0] == 't'
                                                                       : otherwise;
}

int64_t
read_integer(struct reader *reader, const struct value *value, int64_t otherwise)
{
    char *end;
    long long number;

    if (!has_type(reader, value, SETTLE_VALUE_NUMBER, "a whole number"))
        return otherwise;
    errno = 0;
    number = strtoll(value->string, &end, 10);
    if (*end != '\0')
        reader_fail(reader, SETTLE_ERR_USAGE, "%s must be a whole number", value->name);
    else if (errno != 0)
        reader_fail(reader, SETTLE_ERR_USAGE, "%s is out of range", value->name);
    return reader_is_ok(reader) ? number : otherwise;
}

/* strtod() follows the host's locale, in which the point may be a comma. */
static double
read_decimal(struct reader *reader, const struct value *number)
{
    char *digits = copy_bytes(reader, number->string, number->string_size);
    char *point = digits ? strchr(digits, '.') : NULL;

    if (point)
        *point = localeconv()->decimal_point[0];
    return digits ? strtod(digits, NULL) : 0;
}

int64_t
read_seconds(struct reader *reader, const struct value *value)
{
    double ms;
    int64_t whole_ms;

    if (!has_type(reader, value, SETTLE_VALUE_NUMBER, "a number of seconds"))
        return 0;
    ms = read_decimal(reader, value) * MS_PER_SECOND;
    if (!(ms >= 0 && ms <= INT32_MAX)) {
        reader_fail(reader, SETTLE_ERR_USAGE, "%s must be from 0 to %d seconds", value->name,
                    INT32_MAX / MS_PER_SECOND);
        return 0;
    }
    whole_ms = (int64_t)(ms + 0.5);
    /* A time of 0 is off, which a short one must not become. */
    return whole_ms == 0 && ms > 0 ? 1 : whole_ms;
}

static void
fail_choice(struct reader *reader, const struct value *value, const char *const *names,
            size_t count)
{
    struct writer list = {0};

    for (size_t i = 0; i < count; i++) {
        if (names[i]) {
            write_raw(&list, list.size > 0 ? ", " : "");
            write_raw(&list, names[i]);
        }
    }
    reader_fail(reader, SETTLE_ERR_USAGE, "%s must be one of: %s", value->name,
                list.text ? list.text : "");
    free(list.text);
}

int
read_choice(struct reader *reader, const struct value *value, const char *const *names,
            size_t count)
{
    const char *name = read_string(reader, value);

    if (!name)
        return 0;
    for (size_t i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], name) == 0)
            return (int)i;
    fail_choice(reader, value, names, count);
    return 0;
}

settle_dialect
read_dialect(struct reader *reader, const struct value *value)
{
    const char **names;
    size_t count = SETTLE_DIALECT_AUTO + 1;

    while (settle_dialect_name((settle_dialect)count))
        count++;
    names = reader_allocate(reader, count * sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = settle_dialect_name((settle_dialect)i);
    return names ? (settle_dialect)read_choice(reader, value, names, count) : SETTLE_DIALECT_AUTO;
}

const char *const *
read_headers(struct reader *reader, const struct value *object)
{
    const struct value *headers = read_object(reader, object);
    const char **lines = reader_allocate(reader, (values_count(headers) + 1) * sizeof *lines);

    for (size_t i = 0; lines && headers; i++, headers = headers->next) {
        const char *value = read_string(reader, headers);
        size_t size = strlen(headers->name) + headers->string_size + sizeof ": ";
        char *line = value ? reader_allocate(reader, size) : NULL;

        if (line)
            snprintf(line, size, "%s: %s", headers->name, value);
        lines[i] = line;
    }
    return object ? lines : NULL;
}
