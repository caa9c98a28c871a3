/*
 * The certificates that a client trusts: those in a file and those in a folder.
 *
 * Given both, libcurl parses the whole file again for each connection, on the loop's thread. Given
 * the folder alone, it reads only the certificates that it needs, and the file alone it parses
 * once. So each is tried alone first, and a server is refused only when both together do not vouch
 * for it.
 */
#ifndef CLIENT_TRUST_H
#define CLIENT_TRUST_H

#include <curl/curl.h>
#include <settle/base.h>

/* In the order in which they are tried. */
enum trust_source { TRUST_FOLDER, TRUST_FILE, TRUST_BOTH };

struct trust;

/*
 * It has SSL_CERT_FILE and SSL_CERT_DIR, or for one that is not set, what libcurl was built with.
 */
settle_status trust_new(struct trust **out);
void trust_free(struct trust *trust);

/* From now on, only this file vouches for a server. */
settle_status trust_only(struct trust *trust, const char *path);

enum trust_source trust_first_source(const struct trust *trust);

/* Moves on to the source to try after one that has failed. False if there is none. */
bool trust_next_source(enum trust_source *source);

/* Has later connections start with a source that has vouched for a server. */
void trust_note_success(struct trust *trust, enum trust_source source);

/* False without memory. */
bool trust_apply(const struct trust *trust, enum trust_source source, CURL *easy);

#endif
