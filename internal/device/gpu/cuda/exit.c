// The driver and its assembler register exit handlers as they start, after which they refuse every call
// or hang. Handlers run latest first, so one that the application registered before its first OpenCL
// call, such as the destructor of a static object, would find the GPU gone. CUDA has no switch for this.
// So we point those libraries' import of __cxa_atexit at a list of our own, and run that list as this
// library is finalised.
#define _GNU_SOURCE
#include "exit.h"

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

static const ElfW(Phdr) *segment_of(const struct dl_phdr_info *object, ElfW(Word) type) {
    for (const ElfW(Phdr) *p = object->dlpi_phdr; p < object->dlpi_phdr + object->dlpi_phnum; p++)
        if (p->p_type == type)
            return p;
    return NULL;
}

static uintptr_t page_of(uintptr_t address) { return address & -(uintptr_t)getpagesize(); }

// The dynamic linker may have made the page of the slot read-only.
static void redirect(const struct dl_phdr_info *object, uintptr_t offset) {
    const ElfW(Phdr) *relro = segment_of(object, PT_GNU_RELRO);
    const bool protected = relro && offset >= page_of(relro->p_vaddr) && offset < page_of(relro->p_vaddr + relro->p_memsz);
    void *page = (void *)page_of(object->dlpi_addr + offset);
    if (protected && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void **)(object->dlpi_addr + offset) = (void *)postpone;
    if (protected)
        mprotect(page, 1, PROT_READ);
}

static int redirect_if_driver(struct dl_phdr_info *object, size_t size, void *unused) {
    // glibc relocates the addresses in a dynamic section if it is writable, as the driver's are.
    const ElfW(Phdr) *section = segment_of(object, PT_DYNAMIC);
    if (!section || !(section->p_flags & PF_W))
        return 0;
    uintptr_t dynamic[DT_NUM] = {0};
    for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(object->dlpi_addr + section->p_vaddr); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            dynamic[entry->d_tag] = entry->d_un.d_val;
    const char *names = (const char *)dynamic[DT_STRTAB];
    if (!dynamic[DT_SONAME] || dynamic[DT_STRTAB] < object->dlpi_addr)
        return 0;
    if (strcmp(names + dynamic[DT_SONAME], HEDDLE_CU_DRIVER) != 0 && strcmp(names + dynamic[DT_SONAME], HEDDLE_CU_ASSEMBLER) != 0)
        return 0;

    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic[DT_SYMTAB];
    const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        const ElfW(Rela) *relocations = (const ElfW(Rela) *)dynamic[tables[t][0]];
        for (size_t i = 0; i < dynamic[tables[t][1]] / sizeof *relocations; i++) {
            const size_t symbol = ELF64_R_SYM(relocations[i].r_info);
            if (symbol != 0 && strcmp(names + symbols[symbol].st_name, "__cxa_atexit") == 0)
                redirect(object, relocations[i].r_offset);
        }
    }
    return 0;
}

void heddle_cu_postpone_exit_handlers(void) { dl_iterate_phdr(redirect_if_driver, NULL); }
