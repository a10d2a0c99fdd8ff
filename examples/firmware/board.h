/* All that the example needs of a board. Write these for yours. */
#ifndef BOARD_H
#define BOARD_H

char uart_read(void);
void uart_write(const char *text);
void board_stop(void);

#endif
