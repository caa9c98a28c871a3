/*
 * The parts of what the user and the tools say. Each goes to the open result, or else to a prompt.
 */
#ifndef IMPORT_PARTS_H
#define IMPORT_PARTS_H

#include "import/collect.h"

/* `part` has further members to keep, but for these NAMES(). */
void import_text(struct importer *importer, struct json *text, struct json *part,
                 const char *const *except);

/*
 * An image or a document, which is held to the media type that it is labelled with. If it is a
 * document, `part` has further members to keep, but for these NAMES().
 */
void import_media(struct importer *importer, settle_str label, struct json *base64,
                  struct json *part, const char *const *except);
void import_image_url(struct importer *importer, struct json *url);

/* What becomes of a part that has no neutral view. */
enum part_standing {
    PART_PROVIDERS, /* It is kept as it is. */
    PART_UNKNOWN,   /* It is left out, and reported. */
    PART_MISPLACED  /* It has no type, or one that only an answer has, so the file is rejected. */
};

/* Judges a part by its member "type". Both lists are NAMES(). */
enum part_standing part_standing_of(struct json *part, const char *const *providers,
                                    const char *const *misplaced);

/* `type` is a string that names it. */
void import_other(struct importer *importer, struct json *part, struct json *type,
                  enum part_standing standing);

/* Rejects the file if a message's content is there, but is neither a string nor an array. */
void import_check_content(struct importer *importer, struct json *content);

typedef void import_part_fn(struct importer *importer, struct json *part);

/* Reads a message's content: a string, or an array of parts. */
void import_content(struct importer *importer, struct json *content, import_part_fn *read_part);

/* Reads a result's content: the same if `read_part` is given, or any other JSON as its text. */
void import_result_content(struct importer *importer, struct json *content,
                           import_part_fn *read_part);

#endif
