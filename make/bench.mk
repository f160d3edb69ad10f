# `make bench` compares Heddle with other runtimes; ARGS go to heddle-bench.

.PHONY: bench $(BUILD)/bin/heddle-bench

all: $(BUILD)/bin/heddle-bench

bench: all
	$(BUILD)/bin/heddle-bench $(ARGS)

$(BUILD)/bin/heddle-bench: | build-packages
	$(TARGET_GO) build -trimpath -buildvcs=false -o $@ ./bench
