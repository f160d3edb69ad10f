# The GPU has no SLEEF. lgamma comes from libclc instead, as one more built-in module.

LIBCLC := /usr/lib/clc/nvptx64--.bc
LIBCLC_MODULE := $(BUILTIN_OBJ)/nvptx_libclc.bc
libclc_functions := _Z6lgammaf _Z6lgammad

# The edits make it a spir64 module like the others, and rename its functions for nvptx_sleef.cl to wrap.
$(LIBCLC_MODULE): make/ptx.mk $(BUILTIN_OBJ)/work_item.bc | build-packages
	@$(LLVM)/bin/opt -passes=internalize,globaldce $(libclc_functions:%=-internalize-public-api-list=%) \
		$(LIBCLC) -S -o $(@:.bc=.ll)
	@{ grep '^target' $(BUILTIN_OBJ)/work_item.ll; sed -E -e '/^(target|!llvm\.|!opencl\.|attributes)/d' \
		-e 's/ #[0-9]+//' -e 's/, !fpmath ![0-9]+//' -e 's/addrspace\(4\)/addrspace(2)/g' \
		-e 's/@_Z6lgamma/@_Z15__libclc_lgamma/' -e 's/^define dso_local /define linkonce_odr /' $(@:.bc=.ll); } | \
		$(LLVM)/bin/llvm-as -o $@

builtin_modules += $(LIBCLC_MODULE)
$(BUILTINS): $(LIBCLC_MODULE)
