#include "serve/cors.h"

#include <strings.h>

#define CORS_PREFIX "Access-Control-"
#define ANY_ORIGIN CORS_PREFIX "Allow-Origin: *\r\n"

/* The headers are named, since a "*" would not cover Authorization. */
void
cors_write_preflight(FILE *out, settle_str asked_headers)
{
    fprintf(out,
            "HTTP/1.1 204 No Content\r\n" ANY_ORIGIN "Access-Control-Allow-Methods: *\r\n"
            "Access-Control-Allow-Headers: %.*s\r\n"
            "Access-Control-Allow-Private-Network: true\r\n\r\n",
            (int)asked_headers.size, asked_headers.data);
}

static bool
is_cors_header(settle_str line)
{
    return line.size >= strlen(CORS_PREFIX) &&
           strncasecmp(line.data, CORS_PREFIX, strlen(CORS_PREFIX)) == 0;
}

/* A recorded Allow-Origin names another page, and a browser takes no second one. */
void
cors_write_headers(FILE *out, settle_str status_and_headers)
{
    settle_str rest = str_slice(status_and_headers, 0, status_and_headers.size - strlen("\r\n"));
    const char *end;

    while ((end = memchr(rest.data, '\n', rest.size)) != NULL) {
        settle_str line = str_slice(rest, 0, (size_t)(end + 1 - rest.data));

        if (!is_cors_header(line))
            fwrite(line.data, 1, line.size, out);
        rest = str_slice(rest, line.size, rest.size);
    }
    fputs(ANY_ORIGIN "Access-Control-Expose-Headers: *\r\n\r\n", out);
}
