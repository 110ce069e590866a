#include "hardware/code.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

G_STATIC_ASSERT(offsetof(Spin, longest_stride) == 8 && offsetof(Spin, before) == 16 && offsetof(Spin, now) == 24);

#if defined(__x86_64__)
#define PIECE                                                                                                          \
    "    endbr64                 \n"                                                                                   \
    "    push %rbp               \n"                                                                                   \
    "    mov %rsp, %rbp          \n"                                                                                   \
    "    mov (%rsi), %rax        \n"                                                                                   \
    "    test %rax, %rax         \n"                                                                                   \
    "    jz 1f                   \n"                                                                                   \
    "    add $8, %rsi            \n"                                                                                   \
    "    call *%rax              \n"                                                                                   \
    "    jmp 4f                  \n"                                                                                   \
    "1:  mov 24(%rdi), %rax      \n"                                                                                   \
    "    mov 32(%rdi), %rsi      \n"                                                                                   \
    "2:  mov %rax, %rcx          \n"                                                                                   \
    "    mov (%rsi), %r8         \n"                                                                                   \
    "    lfence                  \n"                                                                                   \
    "    rdtsc                   \n"                                                                                   \
    "    shl $32, %rdx           \n"                                                                                   \
    "    or %rdx, %rax           \n"                                                                                   \
    "    mov %rax, %rdx          \n"                                                                                   \
    "    sub %rcx, %rdx          \n"                                                                                   \
    "    cmp 8(%rdi), %rdx       \n"                                                                                   \
    "    jg 3f                   \n"                                                                                   \
    "    cmp 40(%rdi), %r8       \n"                                                                                   \
    "    jne 3f                  \n"                                                                                   \
    "    cmp (%rdi), %rax        \n"                                                                                   \
    "    jb 2b                   \n"                                                                                   \
    "3:  mov %rcx, 16(%rdi)      \n"                                                                                   \
    "    mov %rax, 24(%rdi)      \n"                                                                                   \
    "4:  pop %rbp                \n"                                                                                   \
    "    ret                     \n"
#elif defined(__aarch64__)
#define PIECE                                                                                                          \
    "    stp x29, x30, [sp, -16]!\n"                                                                                   \
    "    mov x29, sp             \n"                                                                                   \
    "    ldr x2, [x1], 8         \n"                                                                                   \
    "    cbz x2, 1f              \n"                                                                                   \
    "    blr x2                  \n"                                                                                   \
    "    b 4f                    \n"                                                                                   \
    "1:  ldp x4, x5, [x0]        \n"                                                                                   \
    "    ldr x3, [x0, 24]        \n"                                                                                   \
    "    ldp x6, x7, [x0, 32]    \n"                                                                                   \
    "2:  mov x2, x3              \n"                                                                                   \
    "    ldr x8, [x6]            \n"                                                                                   \
    "    isb                     \n"                                                                                   \
    "    mrs x3, cntvct_el0      \n"                                                                                   \
    "    sub x9, x3, x2          \n"                                                                                   \
    "    cmp x9, x5              \n"                                                                                   \
    "    b.gt 3f                 \n"                                                                                   \
    "    cmp x8, x7              \n"                                                                                   \
    "    b.ne 3f                 \n"                                                                                   \
    "    cmp x3, x4              \n"                                                                                   \
    "    b.lo 2b                 \n"                                                                                   \
    "3:  stp x2, x3, [x0, 16]    \n"                                                                                   \
    "4:  ldp x29, x30, [sp], 16  \n"                                                                                   \
    "    ret                     \n"
#else
#define PIECE ""
#endif

// The original is only ever copied, so it is kept as data. Its labels are global, since link-time optimization may put
// the code that uses them in another object.
__asm__(".globl piece_begin, piece_end\n.hidden piece_begin, piece_end\n"
        ".pushsection .rodata\n.balign 16\npiece_begin:\n" PIECE "piece_end:\n.popsection");
extern const char piece_begin[] __attribute__((visibility("hidden"))),
    piece_end[] __attribute__((visibility("hidden")));

// One blank piece comes first, as sanitizers read the bytes before a function that is called through a pointer.
static size_t mapped_bytes(size_t count) {
    return (count + 1) * PIECE_BYTES;
}

static bool make_pieces(Code *code, GError **error) {
    size_t length = (uintptr_t)piece_end - (uintptr_t)piece_begin, bytes = mapped_bytes(code->count);
    if (length == 0) return fail_run(error, "workloads can be played on x86-64 and AArch64 only");
    g_assert(length <= PIECE_BYTES);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return fail_run(error, "no memory for the workload's code: %s", g_strerror(errno));
    code->pieces = memory + PIECE_BYTES;
    for (size_t i = 0; i < code->count; i++) memcpy(code->pieces + i * PIECE_BYTES, piece_begin, length);
    __builtin___clear_cache(memory, memory + bytes);
    if (mprotect(memory, bytes, PROT_READ | PROT_EXEC) == 0) return true;
    return fail_run(error,
                    "cannot make the workload's code executable: %s. Run simprof where no policy forbids that, as "
                    "SELinux's execmem and systemd's MemoryDenyWriteExecute can",
                    g_strerror(errno));
}

Code *code_new(size_t count, GError **error) {
    g_autoptr(Code) code = g_new0(Code, 1);
    code->count = count;
    return make_pieces(code, error) ? g_steal_pointer(&code) : NULL;
}

void code_free(Code *code) {
    if (code && code->pieces) munmap(code->pieces - PIECE_BYTES, mapped_bytes(code->count));
    g_free(code);
}
