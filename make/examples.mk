# `make run` runs a plain OpenCL program on Heddle, through the system's loader.

.PHONY: run

run: all $(BUILD)/examples/mandelbrot
	OCL_ICD_VENDORS=$(BUILD)/vendors/ $(BUILD)/examples/mandelbrot

$(BUILD)/examples/%: examples/c/%.c | build-packages
	@mkdir -p $(@D)
	$(TARGET_CC) -O2 -Wall -Wextra -Werror $< -lOpenCL -o $@
