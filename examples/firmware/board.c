/* Arm's MPS2 board with the AN386 image, a Cortex-M4, as QEMU emulates it. */
#include "board.h"

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* The first CMSDK APB UART */
#define UART_DATA REGISTER(0x40004000u)
#define UART_STATE REGISTER(0x40004004u)
#define UART_CONTROL REGISTER(0x40004008u)
#define UART_DIVIDER REGISTER(0x40004010u)
#define TRANSMITTING 1u
#define RECEIVING 2u
#define CLOCK_HZ 25000000u
#define BAUD 115200u

/* The core's system control block */
#define RESET_CONTROL REGISTER(0xE000ED0Cu)
#define REQUEST_RESET 0x05FA0004u
#define COPROCESSOR_ACCESS REGISTER(0xE000ED88u)
#define ALLOW_FPU (0xFu << 20)

extern uint32_t data_in_flash[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);
void reset(void);

char uart_read(void)
{
    while (!(UART_STATE & RECEIVING)) {}
    return (char)UART_DATA;
}

void uart_write(const char *text)
{
    for (; *text; text++) {
        while (UART_STATE & TRANSMITTING) {}
        UART_DATA = (uint8_t)*text;
    }
}

/* With -no-reboot, a reset ends QEMU. */
void board_stop(void)
{
    while (UART_STATE & TRANSMITTING) {}
    RESET_CONTROL = REQUEST_RESET;
    for (;;) {}
}

void reset(void)
{
    const uint32_t *source = data_in_flash;

    COPROCESSOR_ACCESS |= ALLOW_FPU;
    __asm__ volatile("dsb\n\tisb");
    for (uint32_t *word = data_start; word < data_end; word++) *word = *source++;
    for (uint32_t *word = bss_start; word < bss_end; word++) *word = 0;
    UART_DIVIDER = CLOCK_HZ / BAUD;
    UART_CONTROL = TRANSMITTING | RECEIVING;
    main();
    board_stop();
}

static void fault(void)
{
    uart_write("fault\n");
    board_stop();
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
