# The command-line tool. Go decides whether it is out of date. It looks up no hosts, and without netgo
# it would need the resolver of glibc 2.34.

.PHONY: tool

all: tool

tool: | build-packages
	$(TARGET_GO) build -trimpath -tags netgo -o $(BUILD)/bin/heddle ./cmd/heddle
