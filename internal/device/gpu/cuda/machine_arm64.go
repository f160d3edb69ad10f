package cuda

import "debug/elf"

const machine = elf.EM_AARCH64
