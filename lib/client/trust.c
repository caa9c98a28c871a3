#include "client/trust.h"

#include "base/str.h"

#include <stdlib.h>

struct trust {
    char *file, *folder; /* Either may be NULL. */
    char *hosts_file;    /* If the host has named one, the other two serve only for a proxy. */
    enum trust_source first;
};

static const char *
variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

static bool
copy_path(char **out, const char *named, CURL *easy, CURLINFO built_in)
{
    const char *path = named;

    if (!path)
        curl_easy_getinfo(easy, built_in, &path);
    return !path || (*out = strdup(path)) != NULL;
}

settle_status
trust_new(struct trust **out)
{
    const char *file = variable("SSL_CERT_FILE"), *folder = variable("SSL_CERT_DIR");
    struct trust *trust = calloc(1, sizeof *trust);
    CURL *easy = curl_easy_init();
    bool is_made = trust && easy && copy_path(&trust->file, file, easy, CURLINFO_CAINFO) &&
                   copy_path(&trust->folder, folder, easy, CURLINFO_CAPATH);

    curl_easy_cleanup(easy);
    *out = NULL;
    if (!is_made) {
        trust_free(trust);
        return SETTLE_ERR_NOMEM;
    }
    if (!trust->file || !trust->folder)
        trust->first = TRUST_BOTH;
    else
        trust->first = file && !folder ? TRUST_FILE : TRUST_FOLDER;
    *out = trust;
    return SETTLE_OK;
}

void
trust_free(struct trust *trust)
{
    if (!trust)
        return;
    free(trust->file);
    free(trust->folder);
    free(trust->hosts_file);
    free(trust);
}

settle_status
trust_only(struct trust *trust, const char *path)
{
    char *copy = strdup(path ? path : "");

    if (!copy)
        return SETTLE_ERR_NOMEM;
    free(trust->hosts_file);
    trust->hosts_file = copy;
    trust->first = TRUST_BOTH;
    return SETTLE_OK;
}

enum trust_source
trust_first_source(const struct trust *trust)
{
    return trust->first;
}

bool
trust_next_source(enum trust_source *source)
{
    if (*source == TRUST_BOTH)
        return false;
    *source = *source == TRUST_FOLDER ? TRUST_FILE : TRUST_BOTH;
    return true;
}

void
trust_note_success(struct trust *trust, enum trust_source source)
{
    trust->first = MAX(trust->first, source);
}

/* Some of libcurl's TLS libraries lack some of these options, and then have no use for them. */
static bool
set_path(CURL *easy, CURLoption option, const char *path)
{
    return curl_easy_setopt(easy, option, path) != CURLE_OUT_OF_MEMORY;
}

bool
trust_apply(const struct trust *trust, enum trust_source source, CURL *easy)
{
    const char *file = source == TRUST_FOLDER ? NULL : trust->file;
    const char *folder = source == TRUST_FILE ? NULL : trust->folder;

    return set_path(easy, CURLOPT_PROXY_CAINFO, file) &&
           set_path(easy, CURLOPT_PROXY_CAPATH, folder) &&
           set_path(easy, CURLOPT_CAINFO, trust->hosts_file ? trust->hosts_file : file) &&
           set_path(easy, CURLOPT_CAPATH, trust->hosts_file ? NULL : folder);
}
