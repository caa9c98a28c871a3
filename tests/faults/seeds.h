/* The fuzzers' seeds, which between them take most paths of the readers. */
#ifndef FAULTS_SEEDS_H
#define FAULTS_SEEDS_H

#include "starve.h"

/* Starves a scene on each of a target's seeds. Its context is the seed, a settle_str. */
void starve_on_seeds(const char *target, scene_fn *scene);

#endif
