/* All that the command does differently on each system, beyond what libuv does for it. */
#ifndef SHELL_SYSTEM_H
#define SHELL_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

/* MinGW has its own printf(), and to its compiler `printf` means Microsoft's. */
#ifdef __MINGW32__
#define PRINTF_FORMAT __MINGW_PRINTF_FORMAT
#else
#define PRINTF_FORMAT printf
#endif

/* These only save the time of a lock, and not every C library has them. */
#ifdef _WIN32
#define putc_unlocked putc
#endif
#ifndef __linux__
#define fwrite_unlocked fwrite
#endif

/* It comes first in main(). From then on every stream is binary, and a terminal takes UTF-8. */
void system_start(void);

/* Where what is written to a FILE goes. It must not move while that is open. */
struct sink {
    bool (*take)(struct sink *sink, const char *bytes, size_t size);
};

/* Gives NULL if it fails. The sink may get nothing until system_flush_sink(). */
FILE *system_open_sink(struct sink *sink);
bool system_flush_sink(FILE *file, struct sink *sink);
void system_close_sink(FILE *file);

bool system_is_terminal(FILE *file);

/* Readies a terminal for the control sequences of ECMA-48. False if it is none, or takes none. */
bool system_start_drawing(FILE *file);

struct terminal_size {
    int width, height;
};

bool system_terminal_size(FILE *file, struct terminal_size *out);

/* How many columns a terminal gives a character, or -1 if that is not known. */
int system_character_width(uint32_t code);

bool system_local_time(time_t seconds, struct tm *out);

/* Makes a file to write that only its owner can use; or gives NULL, and sets `errno`. */
FILE *system_create_private_file(const char *path);

/* Makes such a folder if there is none. False, with `errno` set, unless it can be written to. */
bool system_ensure_private_folder(const char *path);

/* Has malloc() keep freed memory, which would else be faulted in again for the next large input. */
void system_keep_freed_memory(void);

/* Raises the number of files and sockets that may be open, as far as it can, and gives it. */
size_t system_allow_many_files(void);

/* Makes a write to a closed connection fail, instead of ending the process. */
void system_ignore_broken_pipes(void);

#endif
