/* Counts the instructions and the stack of a call, under QEMU's -icount shift=0.
   work.h gives CALLS and call(i), for i from 0. */
#include <stdint.h>
#include <stdio.h>

#include "board.h"
#include "work.h"

#define SYSTICK(offset) (*(volatile uint32_t *)(0xE000E010u + (offset)))
#define TICKS 0xFFFFFFu
#define KNOWN_TURNS 1000000u /* of a loop of two instructions, which gives those of a tick */
#define PAINT 0xA5A5A5A5u
#define PAINTED_WORDS 16384

static void nothing(int i) { (void)i; }

static void known_loop(int i)
{
    uint32_t turns = i ? 1 : KNOWN_TURNS + 1;
    __asm__ volatile("1: subs %0, #1\n\tbne 1b" : "+r"(turns) : : "cc");
}

static __attribute__((noinline)) uint32_t ticks_of(void (*volatile work)(int), int calls)
{
    const uint32_t start = SYSTICK(8);
    for (int i = 0; i < calls; i++) work(i);
    return (start - SYSTICK(8)) & TICKS;
}

static __attribute__((noinline)) int stack_of(void (*volatile work)(int))
{
    volatile uint32_t *top;
    int used = PAINTED_WORDS;

    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= PAINTED_WORDS; i++) top[-i] = PAINT;
    for (int i = 0; i < CALLS; i++) work(i);
    while (used && top[-used] == PAINT) used--;
    return 4 * used;
}

int main(void)
{
    char text[40];
    uint64_t ticks;

    SYSTICK(4) = TICKS;
    SYSTICK(0) = 5; /* on, from the processor's clock */
    ticks = ticks_of(call, CALLS) - ticks_of(nothing, CALLS);
    ticks = ticks * 2 * KNOWN_TURNS / ticks_of(known_loop, 1) / CALLS;
    snprintf(text, sizeof text, "%lu %d", (unsigned long)ticks, stack_of(call));
    uart_write(text);
}
