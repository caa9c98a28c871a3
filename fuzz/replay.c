/* Runs a target on files, and on the files under folders, without a fuzzer. */
#include "target.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_OPEN_FOLDERS = 16 };

static size_t replayed;

static int
replay(const char *path, const struct stat *about, int type, struct FTW *place)
{
    size_t size = (size_t)about->st_size;
    FILE *file;
    char *bytes;

    (void)place;
    if (type != FTW_F)
        return 0;
    name_case("%s", path);
    file = fopen(path, "rb");
    bytes = malloc(MAX(size, 1));
    REQUIRE(file && bytes && fread(bytes, 1, size, file) == size, "it cannot be read");
    fclose(file);
    check_input((settle_str){bytes, size});
    free(bytes);
    replayed++;
    return 0;
}

int
main(int count, char **arguments)
{
    for (int i = 1; i < count; i++)
        REQUIRE(nftw(arguments[i], replay, MOST_OPEN_FOLDERS, 0) == 0, "%s cannot be read",
                arguments[i]);
    printf("%zu inputs replayed\n", replayed);
    return replayed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
