/* Output that knows where its cursor is, so that it can take text back and keep a status line. */
#ifndef LIVE_SCREEN_H
#define LIVE_SCREEN_H

#include "shell/text.h"

struct place {
    long row; /* from the first that was written */
    int column;
};

struct screen {
    FILE *out;
    bool can_draw; /* else it only ever appends plain text */
    bool has_status;
    int width, height;
    struct place cursor;
    long first_sure_row; /* above it, the terminal may have wrapped lines otherwise than we did */
};

enum shade { SHADE_PLAIN, SHADE_DIM };

void screen_init(struct screen *screen, FILE *out);

/* Writes any text, as print_text() does, in place of the status line. */
void screen_write(struct screen *screen, settle_str text, enum shade shade);

/* Moves to the start of a line, unless it is there. */
void screen_end_line(struct screen *screen);

/* Where the next text will start. */
struct place screen_place(struct screen *screen);

/* Erases all that was written since. Returns false, and erases nothing, if it is out of reach. */
bool screen_erase_from(struct screen *screen, struct place place);

/* Shows a line below the text, until the next call of any kind. It must hold no control. */
void screen_set_status(struct screen *screen, settle_str line);
void screen_clear_status(struct screen *screen);

#endif
