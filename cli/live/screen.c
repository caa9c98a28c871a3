#include "live/screen.h"

#include "shell/print.h"

#include <stdlib.h>

/* From ECMA-48. */
#define DIM "\033[2m"
#define PLAIN "\033[0m"
#define ERASE_REST "\033[K"
#define ERASE_LINE "\r" ERASE_REST
#define UP "\033[A"
#define TO_COLUMN "\033[%dG"

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 24, TAB_WIDTH = 8 };

static void
lose_track(struct screen *screen)
{
    screen->first_sure_row = screen->cursor.row + 1;
}

static void
read_size(struct screen *screen)
{
    struct terminal_size size;

    if (!system_terminal_size(screen->out, &size))
        return;
    if (size.width != screen->width && (screen->cursor.row > 0 || screen->cursor.column > 0))
        lose_track(screen);
    screen->width = size.width;
    screen->height = size.height;
}

void
screen_init(struct screen *screen, FILE *out)
{
    const char *type = getenv("TERM");

    *screen = (struct screen){
        .out = out,
        .can_draw = !(type && strcmp(type, "dumb") == 0) && system_start_drawing(out),
        .width = DEFAULT_WIDTH,
        .height = DEFAULT_HEIGHT,
    };
    if (screen->can_draw)
        read_size(screen);
}

static void
move_past(struct screen *screen, uint32_t character)
{
    struct place *cursor = &screen->cursor;
    int width = character == 0 ? -1 : system_character_width(character);

    if (character == '\n') {
        *cursor = (struct place){cursor->row + 1, 0};
    } else if (character == '\t') {
        do
            cursor->column += cursor->column < screen->width - 1;
        while (cursor->column < screen->width - 1 && cursor->column % TAB_WIDTH != 0);
    } else if (width < 0) {
        cursor->column++;
        lose_track(screen);
    } else if (cursor->column + width > screen->width) {
        *cursor = (struct place){cursor->row + 1, width};
    } else {
        cursor->column += width;
    }
}

static void
follow(struct screen *screen, settle_str text)
{
    while (text.size > 0) {
        struct character character = str_first_character(text);

        move_past(screen, character.code);
        text = str_slice(text, character.size, text.size);
    }
}

void
screen_clear_status(struct screen *screen)
{
    if (screen->has_status) {
        fputs(ERASE_LINE, screen->out);
        fflush(screen->out);
    }
    screen->has_status = false;
}

void
screen_write(struct screen *screen, settle_str text, enum shade shade)
{
    bool is_dim = shade == SHADE_DIM && screen->can_draw;
    struct text safe;

    screen_clear_status(screen);
    print_text(text_open(&safe), text, "");
    fprintf(screen->out, "%s%s%s", is_dim ? DIM : "", text_str(&safe).data, is_dim ? PLAIN : "");
    fflush(screen->out);
    follow(screen, text_str(&safe));
    text_close(&safe);
}

void
screen_end_line(struct screen *screen)
{
    screen_clear_status(screen);
    if (screen->cursor.column > 0)
        screen_write(screen, str_from("\n"), SHADE_PLAIN);
}

struct place
screen_place(struct screen *screen)
{
    read_size(screen);
    if (screen->cursor.column >= screen->width) /* no cursor can be moved past the last column */
        screen_end_line(screen);
    return screen->cursor;
}

bool
screen_erase_from(struct screen *screen, struct place place)
{
    long rows_up = screen->cursor.row - place.row;

    read_size(screen);
    if (!screen->can_draw || place.row < screen->first_sure_row || rows_up >= screen->height)
        return false;
    screen_clear_status(screen);
    /* Row by row: asked to erase a whole screen at once, some terminals save it as scrollback. */
    while (rows_up-- > 0)
        fputs(ERASE_LINE UP, screen->out);
    fprintf(screen->out, TO_COLUMN ERASE_REST, place.column + 1);
    screen->cursor = place;
    return true;
}

void
screen_set_status(struct screen *screen, settle_str line)
{
    if (!screen->can_draw)
        return;
    if (!screen->has_status)
        screen_end_line(screen);
    line = str_start(line, (size_t)screen->width - 1); /* no character is wider than its bytes */
    fprintf(screen->out, ERASE_LINE DIM "%.*s" PLAIN, (int)line.size, line.data);
    fflush(screen->out);
    screen->has_status = true;
}
