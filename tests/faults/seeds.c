#include "seeds.h"

#include "support/scratch.h"

#include <glob.h>

void
starve_on_seeds(const char *target, scene_fn *scene)
{
    glob_t found;

    cr_assert(glob(text_of(SOURCE_ROOT "/fuzz/seeds/%s/*", target), 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        settle_str seed = read_file(found.gl_pathv[i]);

        starve(found.gl_pathv[i] + strlen(SOURCE_ROOT "/"), scene, &seed);
    }
    globfree(&found);
}
