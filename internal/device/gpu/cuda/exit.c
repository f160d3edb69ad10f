// The driver registers an exit handler as it starts, after which it refuses every call. Handlers run
// latest first, so one that the application registered before its first OpenCL call, such as the
// destructor of a static object, would find the GPU gone. CUDA has no switch for this. So we point the
// driver's import of __cxa_atexit at a list of our own, and run that as this library is finalised.
#define _GNU_SOURCE
#include "exit.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "calls.h"

static atomic_int background_calls, background_process;
static atomic_bool exiting;

static void await_background(void) {
    const int64_t deadline = heddle_cu_now() + 2000000000;
    if (atomic_exchange(&exiting, true))
        return;
    // A forked child has the count, but not the threads.
    while (background_calls > 0 && background_process == getpid() && heddle_cu_now() < deadline)
        usleep(500);
}

bool heddle_cu_begin_background(void) {
    if (atomic_exchange(&background_process, getpid()) == 0)
        atexit(await_background);
    background_calls++;
    return !exiting;
}

void heddle_cu_end_background(void) { background_calls--; }

void heddle_cu_renew_exit_guard(void) {
    if (background_calls > 0)
        atexit(await_background);
}

struct handler {
    void (*run)(void *);
    void *argument;
    struct handler *earlier;
};

static struct handler *_Atomic postponed;

static int postpone(void (*run)(void *), void *argument, void *library) {
    struct handler *h = malloc(sizeof *h);
    if (!h)
        return -1;
    *h = (struct handler){run, argument, postponed};
    while (!atomic_compare_exchange_weak(&postponed, &h->earlier, h))
        continue;
    return 0;
}

// Libraries are finalised after all exit handlers. Neither this one nor the driver is ever unloaded.
__attribute__((destructor)) static void run_postponed(void) {
    await_background();
    for (struct handler *h = atomic_exchange(&postponed, NULL); h; h = h->earlier)
        h->run(h->argument);
}

// Finds whether the dynamic linker has made the page of a slot read-only.
static int is_protected(struct dl_phdr_info *object, size_t size, void *slot) {
    const uintptr_t page_mask = -(uintptr_t)getpagesize(), address = (uintptr_t)slot;
    for (const ElfW(Phdr) *p = object->dlpi_phdr; p < object->dlpi_phdr + object->dlpi_phnum; p++) {
        const uintptr_t start = object->dlpi_addr + p->p_vaddr;
        if (p->p_type == PT_GNU_RELRO && address >= (start & page_mask) && address < ((start + p->p_memsz) & page_mask))
            return 1;
    }
    return 0;
}

static void redirect(void **slot) {
    void *page = (void *)((uintptr_t)slot & -(uintptr_t)getpagesize());
    const bool protected = dl_iterate_phdr(is_protected, slot);
    if (protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = (void *)postpone;
    if (protected)
        mprotect(page, 1, PROT_READ);
}

void heddle_cu_postpone_exit_handlers(void *library) {
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return;
    uintptr_t dynamic[DT_NUM] = {0}; // glibc has relocated the addresses among these
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            dynamic[entry->d_tag] = entry->d_un.d_val;
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic[DT_SYMTAB];
    const char *names = (const char *)dynamic[DT_STRTAB];
    const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic[tables[t][0]];
        for (size_t i = 0; i < dynamic[tables[t][1]] / sizeof *relocations; i++) {
            const size_t symbol = ELF64_R_SYM(relocations[i].r_info);
            if (symbol != 0 && strcmp(names + symbols[symbol].st_name, "__cxa_atexit") == 0)
                redirect((void **)(map->l_addr + relocations[i].r_offset));
        }
    }
}
