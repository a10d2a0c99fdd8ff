/* An instrument that answers lines on its UART, in the form that `pulsecrete verify` reads.
 *
 *   300,71.4         a path in mm and a time in us
 *   site 1,2,3,...   a SITE.json's device_values; "site none" goes back to screening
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

static const char *const names[PULSECRETE_INPUTS] = PULSECRETE_NAMES;
static char line[PULSECRETE_SITE_VALUES * MOST_CHARACTERS_PER_NUMBER];
static double site_values[PULSECRETE_SITE_VALUES];
static const double *site = NULL;

/* Returns 0 for a line that is too long. */
static int read_line(void)
{
    size_t length = 0;
    int fits = 1;

    for (char next = uart_read(); next != '\n' && next != '\r'; next = uart_read()) {
        if (length + 1 < sizeof line) line[length++] = next;
        else fits = 0;
    }
    line[length] = '\0';
    return fits;
}

/* Cells between commas, with NAN for an empty one. Returns their count, or 0 if one is bad. */
static size_t read_numbers(const char *text, double *numbers, size_t most)
{
    for (size_t count = 0; count < most;) {
        char *end;
        const double number = strtod(text, &end);

        numbers[count++] = end == text ? (double)NAN : number;
        text = end + strspn(end, " ");
        if (*text == '\0') return count;
        if (*text++ != ',') return 0;
    }
    return 0;
}

static void write_cell(double number, int digits, const char *after)
{
    char text[MOST_CHARACTERS_PER_NUMBER] = "";

    if (!isnan(number)) snprintf(text, sizeof text, "%.*g", digits, number);
    uart_write(text);
    uart_write(after);
}

static void write_header(void)
{
    uart_write("path_mm,time_us,");
    for (int i = 0; i < PULSECRETE_INPUTS; i++) {
        uart_write(names[i]);
        uart_write(",");
    }
    uart_write("strength_mpa,lower_mpa,upper_mpa,status,cores\n");
}

static void answer(double path_mm, double time_us, const double *features)
{
    double mpa[3];
    int cores;
    const int status = pulsecrete_predict_cores(features, site, mpa, &cores);

    write_cell(path_mm, 15, ",");
    write_cell(time_us, 15, ",");
    for (int i = 0; i < PULSECRETE_INPUTS; i++) write_cell(features[i], 15, ",");
    for (int i = 0; i < 3; i++) write_cell(mpa[i], 6, ",");
    write_cell(status, 1, ",");
    write_cell(cores, 9, "\n");
}

static void take_reading(const char *text)
{
    double cells[VECTOR_CELLS];
    const size_t count = read_numbers(text, cells, VECTOR_CELLS);

    if (count == VECTOR_CELLS) {
        answer(NAN, NAN, cells);
#ifdef PULSECRETE_HAS_VELOCITY
    } else if (count == 2) {
        double features[PULSECRETE_INPUTS];

        for (int i = 0; i < PULSECRETE_INPUTS; i++) features[i] = NAN;
        features[PULSECRETE_INPUT_VELOCITY_M_S] = pulsecrete_velocity(cells[0], cells[1], 0);
        answer(cells[0], cells[1], features);
#endif
    } else {
        uart_write("# unreadable\n");
    }
}

/* After values that do not fit, each reading is refused: the operator believes them calibrated. */
static void take_site(const char *text)
{
    const int is_none = strcmp(text, "none") == 0;
    const size_t count = read_numbers(text, site_values, PULSECRETE_SITE_VALUES);

    site = is_none ? NULL : site_values;
    if (is_none) {
        uart_write("# no site\n");
    } else if (pulsecrete_site_fits(site_values, count)) {
        uart_write("# site taken\n");
    } else {
        memset(site_values, 0, sizeof site_values);
        uart_write("# site refused: it is damaged, or for another model\n");
    }
}

static int starts_with(const char *start)
{
    return strncmp(line, start, strlen(start)) == 0;
}

int main(void)
{
    write_header();
    for (;;) {
        const int fits = read_line();

        if (strcmp(line, "quit") == 0) return 0;
        if (starts_with("site ")) take_site(fits ? line + strlen("site ") : "");
        else if (!fits) uart_write("# too long\n");
        else if (line[0] != '\0' && !starts_with(names[0])) take_reading(line);
    }
}
