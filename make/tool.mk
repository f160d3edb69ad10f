# The command-line tool. Go decides whether it is out of date.

.PHONY: tool

all: tool

tool: | build-packages
	$(TARGET_GO) build -trimpath -o $(BUILD)/bin/heddle ./cmd/heddle
