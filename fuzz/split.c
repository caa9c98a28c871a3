/* split FOLDER FILE... saves each response that `settle replay` finds, as a seed of its own. */
#include "oracle/require.h"
#include "recorded/recording.h"

#include <stdlib.h>

static bool
write_piece(settle_str piece, void *seed)
{
    REQUIRE(fwrite(piece.data, 1, piece.size, seed) == piece.size, "a seed cannot be written");
    return true;
}

static void
save_next(struct recording *recording, const char *path)
{
    FILE *seed = fopen(path, "wb");
    settle_stream *stream;
    struct played played;

    REQUIRE(seed, "%s cannot be made", path);
    REQUIRE_OK(settle_stream_new(&stream, SETTLE_DIALECT_AUTO));
    played = recording_play(recording, stream, write_piece, seed);
    REQUIRE(fclose(seed) == 0, "%s cannot be written", path);
    if (played.is_unreadable)
        remove(path);
    settle_stream_free(stream);
}

/* A seed is named after its file's path, so that several runs can fill one folder. */
static void
split(const char *folder, const char *path)
{
    FILE *file = fopen(path, "rb");
    struct recording *recording;
    struct buf name = {0};

    REQUIRE(file, "%s cannot be read", path);
    recording = recording_open(file, 0);
    for (size_t number = 1; recording_has_more(recording); number++) {
        buf_clear(&name);
        buf_printf(&name, "%s/%llx-%zu", folder, (unsigned long long)str_key(str_of(path)), number);
        save_next(recording, buf_text(&name));
    }
    recording_close(recording);
    fclose(file);
    buf_fini(&name);
}

int
main(int count, char **arguments)
{
    for (int i = 2; i < count; i++)
        split(arguments[1], arguments[i]);
    return EXIT_SUCCESS;
}
