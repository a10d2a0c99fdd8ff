# make MODEL=FOLDER      builds FOLDER/firmware.elf from what `pulsecrete embed` wrote there
# make MODEL=FOLDER run  runs it in QEMU, with its UART on standard input and output
MODEL ?= model
MAIN ?= $(HERE)main.c
HERE := $(dir $(lastword $(MAKEFILE_LIST)))

CROSS_CC = arm-none-eabi-gcc
CORE = -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16
CFLAGS = -std=c99 -Os -Wall -Wextra -pedantic -Werror -ffunction-sections -fdata-sections
LDFLAGS = -nostartfiles --specs=nano.specs --specs=nosys.specs -Wl,--gc-sections
FLOAT_PRINTING ?= -u _printf_float

$(MODEL)/firmware.elf: $(MAIN) $(HERE)board.c $(MODEL)/pulsecrete.o
	$(CROSS_CC) $(CORE) $(CFLAGS) -I$(HERE) -I$(MODEL) $^ \
		$(LDFLAGS) $(FLOAT_PRINTING) -T $(HERE)board.ld -lm -o $@

$(MODEL)/pulsecrete.o: $(MODEL)/pulsecrete.c $(MODEL)/pulsecrete.h
	$(CROSS_CC) $(CORE) $(CFLAGS) -c $< -o $@

run: $(MODEL)/firmware.elf
	@qemu-system-arm -machine mps2-an386 -display none -monitor none -serial stdio -no-reboot \
		$(QEMU_OPTIONS) -kernel $<

.PHONY: run
