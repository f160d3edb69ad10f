# heddle-compiler. It is linked statically, so that it starts quickly and users need no LLVM.

COMPILER := $(BUILD)/lib/heddle/heddle-compiler

clang_parts := CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis \
	AnalysisLifetimeSafety ASTMatchers AST Lex Basic Support

# lld takes from these archives only what is used, in any order. The C library comes first because on
# arm64 it reaches only the first 32 KiB of the global offset table, which lld fills in order and does not check.
compiler_link = -B$(LLVM)/bin -fuse-ld=lld -static -Wl,--gc-sections,-lc,-lm -L$(SYSROOT)$(LLVM)/lib $(clang_parts:%=-lclang%) \
	$(shell $(LLVM)/bin/llvm-config --link-static --libs) -lz -lzstd

# Go would touch the compiler at every build, and its time is part of every cache key.
$(COMPILER): $(call go_sources,cmd/heddle-compiler) make/compiler.mk | compiler-packages
	@echo "build $@"
	@$(TARGET_GO) build -trimpath -tags static -ldflags "-s -w -extldflags '$(compiler_link)'" -o $@ ./cmd/heddle-compiler

all: $(COMPILER)
