/* An instrument that answers lines on its UART, in the form that `pulsecrete verify` reads.
 *
 *   300,71.4         a path in mm and a time in us
 *   site 1,2,3,...   what `pulsecrete site-values` writes; "site none" goes back to screening
 *   quit
 *
 * It also answers each row of vectors.csv.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"
#include "pulsecrete.h"

#define VECTOR_CELLS (PULSECRETE_INPUTS + 4) /* the inputs and the answers */
#define MOST_CHARACTERS_PER_NUMBER 28
#ifndef SITE_ROOM /* A small board may take less. It then refuses a plant with many mixes. */
#define SITE_ROOM PULSECRETE_SITE_VALUES
#endif

static const char *const names[PULSECRETE_INPUTS] = PULSECRETE_NAMES;
static double sites[2][SITE_ROOM]; /* the one in use, and the one that is arriving */
static const double *site = NULL;

/* One cell of a line. It returns whether more follow. */
static int read_cell(char text[MOST_CHARACTERS_PER_NUMBER])
{
    size_t length = 0;
    char next = uart_read();

    for (; next != ',' && next != '\n' && next != '\r'; next = uart_read()) {
        if (length + 1 < MOST_CHARACTERS_PER_NUMBER) text[length++] = next;
        else text[length - 1] = '?'; /* so that it is no number */
    }
    text[length] = '\0';
    return next == ',';
}

/* `first` and the rest of its line, with NAN for an empty cell. It returns their count, or 0 if
   one is bad or there are too many. */
static size_t read_numbers(const char *first, int has_more, double *numbers, size_t most)
{
    char later[MOST_CHARACTERS_PER_NUMBER];
    size_t count = 0;
    int is_sound = 1;

    for (const char *text = first;; text = later) {
        char *end;
        const double number = strtod(text, &end);

        is_sound = is_sound && count < most && end[strspn(end, " ")] == '\0';
        if (is_sound) numbers[count++] = end == text ? (double)NAN : number;
        if (!has_more) return is_sound ? count : 0;
        has_more = read_cell(later);
    }
}

static void write_cell(double number, int digits, const char *after)
{
    char text[MOST_CHARACTERS_PER_NUMBER] = "";

    if (!isnan(number)) snprintf(text, sizeof text, "%.*g", digits, number);
    uart_write(text);
    uart_write(after);
}

/* In quotation marks if CSV needs them, with its own doubled. */
static void write_name(const char *name)
{
    const int is_quoted = strpbrk(name, ",\"\r\n") != NULL;

    if (is_quoted) uart_write("\"");
    for (; *name; name++) {
        const char letter[] = {*name, '\0'};

        uart_write(*name == '"' ? "\"\"" : letter);
    }
    uart_write(is_quoted ? "\"," : ",");
}

static void write_header(void)
{
#ifdef PULSECRETE_HAS_VELOCITY
    uart_write("path_mm,time_us,");
#endif
    for (int i = 0; i < PULSECRETE_INPUTS; i++) write_name(names[i]);
    uart_write("strength_mpa,lower_mpa,upper_mpa,status,cores\n");
}

static void answer(const double *features)
{
    double mpa[3];
    int cores;
    const int status = pulsecrete_predict_cores(features, site, mpa, &cores);

    for (int i = 0; i < PULSECRETE_INPUTS; i++) write_cell(features[i], 15, ",");
    for (int i = 0; i < 3; i++) write_cell(mpa[i], 6, ",");
    write_cell(status, 1, ",");
    write_cell(cores, 9, "\n");
}

static void take_reading(const char *first, int has_more)
{
    double cells[VECTOR_CELLS];
    const size_t count = read_numbers(first, has_more, cells, VECTOR_CELLS);

    if (count == VECTOR_CELLS) {
#ifdef PULSECRETE_HAS_VELOCITY
        uart_write(",,");
#endif
        answer(cells);
#ifdef PULSECRETE_HAS_VELOCITY
    } else if (count == 2) {
        double features[PULSECRETE_INPUTS];

        for (int i = 0; i < PULSECRETE_INPUTS; i++) features[i] = NAN;
        features[PULSECRETE_INPUT_VELOCITY_M_S] = pulsecrete_velocity(cells[0], cells[1], 0);
        write_cell(cells[0], 15, ",");
        write_cell(cells[1], 15, ",");
        answer(features);
#endif
    } else if (strcmp(first, names[0]) != 0) { /* the header of vectors.csv */
        uart_write("# unreadable\n");
    }
}

static void write_site(const char *before)
{
    char name[PULSECRETE_SITE_NAME_SIZE], date[PULSECRETE_SITE_DATE_SIZE];

    uart_write(before);
    if (pulsecrete_site_label(site, name, date)) {
        uart_write("site: ");
        uart_write(name);
        uart_write(" ");
        uart_write(date);
    } else {
        uart_write("no site");
    }
    uart_write("\n");
}

/* The site in use stays until the new one is known to be whole. */
static void take_site(const char *first, int has_more)
{
    double *const arriving = sites[site == sites[0]];

    if (strcmp(first, "none") == 0 && !has_more) {
        site = NULL;
    } else if (pulsecrete_site_fits(arriving, read_numbers(first, has_more, arriving, SITE_ROOM))) {
        site = arriving;
    } else {
        write_site("# refused: it is damaged, too long or for another model; still ");
        return;
    }
    write_site("# ");
}

int main(void)
{
    write_header();
    for (;;) {
        char first[MOST_CHARACTERS_PER_NUMBER];
        const int has_more = read_cell(first);

        if (strcmp(first, "quit") == 0 && !has_more) return 0;
        if (strncmp(first, "site ", 5) == 0) take_site(first + 5, has_more);
        else if (first[0] != '\0' || has_more) take_reading(first, has_more);
    }
}
