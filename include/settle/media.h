/* Images, PDFs and texts, for prompts and for the results of tools. */
#ifndef SETTLE_MEDIA_H
#define SETTLE_MEDIA_H

#include <settle/message.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * An attachment: set one of `bytes`, `url` and `file_id`, and zero what you do not set. A model
 * whose dialect has no way to take it gets a note that an attachment was left out.
 */
typedef struct settle_media {
    /** Set this to sizeof (settle_media), so that the struct can grow. */
    size_t size;
    /**
     * A PNG, JPEG, GIF, WebP or PDF, told by its start. Or text, which becomes a block of text:
     * UTF-8, or UTF-16 with a byte order mark.
     */
    settle_str bytes;
    /** Where the provider is to fetch an image or a PDF. settle itself never does. */
    const char *url;
    /** The id of an image or a PDF that was uploaded to a provider; for Gemini, its URI. */
    const char *file_id;
    /** The dialect of the provider that gave `file_id`. OpenAI's two dialects share their ids. */
    settle_dialect dialect;
    /**
     * "image/png", "image/jpeg", "image/gif", "image/webp" or "application/pdf". A file id needs
     * it, and so does a URL whose path does not end as such a file's name does. Bytes overrule it.
     */
    const char *type;
} settle_media;

/**
 * Tell whether a prompt or a result would take an attachment, without storing anything.
 * @param[out] cause A static sentence, such as "it is empty", that says why not; NULL on success.
 * @retval SETTLE_ERR_INPUT The bytes, the URL or the type are of no kind that settle knows.
 * @retval SETTLE_ERR_USAGE The struct has an unknown size, or not the members that it needs.
 */
SETTLE_API SETTLE_MUST_USE settle_status settle_media_check(const settle_media *media,
                                                            const char **cause);

/** How many images and documents a block has: one if it is one, and any number in a result. */
SETTLE_API size_t settle_block_media_count(const settle_block *block);

/**
 * A block's image or document at `index`, from 0; NULL past the last. It lasts as long as the
 * block's message. Imported media may lack a type, and has no bytes if its base64 was broken.
 */
SETTLE_API const settle_media *settle_block_media(const settle_block *block, size_t index);

#ifdef __cplusplus
}
#endif

#endif
