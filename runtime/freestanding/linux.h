/* The little of a C library that a driver needs, for loongarch64 Linux. Only the file with `main` includes it. */
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __SIZE_TYPE__ size_t;
typedef long ssize_t;
typedef int sig_atomic_t;
typedef struct { void *ss_sp; int ss_flags; size_t ss_size; } stack_t;
struct sigaction { void (*sa_handler)(int); unsigned long sa_flags, sa_mask; };
struct itimerval { struct { long seconds, microseconds; } interval, value; };

enum { O_RDONLY = 0, O_WRONLY = 1, O_CREAT = 0100, O_TRUNC = 01000, ITIMER_VIRTUAL = 1 };
enum { SIGILL = 4, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV = 11, SIGVTALRM = 26 };
enum { SA_ONSTACK = 0x08000000, SA_RESTART = 0x10000000 };

static long system_call(long number, long first, long second, long third, long fourth, long fifth) {
  register long a7 __asm__("$a7") = number, a0 __asm__("$a0") = first, a1 __asm__("$a1") = second;
  register long a2 __asm__("$a2") = third, a3 __asm__("$a3") = fourth, a4 __asm__("$a4") = fifth, a5 __asm__("$a5") = 0;
  __asm__ volatile("syscall 0" : "+r"(a0) : "r"(a7), "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5)
                   : "$t0", "$t1", "$t2", "$t3", "$t4", "$t5", "$t6", "$t7", "$t8", "memory");
  return a0;
}

static int open(const char *path, int flags, ...) { return system_call(56, -100, (long)path, flags, 0600, 0); }
static ssize_t read(int file, void *into, size_t size) { return system_call(63, file, (long)into, size, 0, 0); }
static ssize_t write(int file, const void *from, size_t size) { return system_call(64, file, (long)from, size, 0, 0); }
static void _exit(int status) { system_call(94, status, 0, 0, 0, 0); }
static void setitimer(int which, const struct itimerval *timer, void *old) { system_call(103, which, (long)timer, (long)old, 0, 0); }
static void sigaltstack(stack_t *stack, void *old) { system_call(132, (long)stack, (long)old, 0, 0, 0); }
static void sigfillset(unsigned long *mask) { *mask = -1; }
static void sigaction(int signal, struct sigaction *action, void *old) {
  system_call(134, signal, (long)action, (long)old, sizeof action->sa_mask, 0);
}

/* Each object is a private, anonymous mapping that starts with its size. */
enum { OBJECT_HEAD = 64 };
static void *calloc(size_t count, size_t size) {
  const long mapped = OBJECT_HEAD + count * size, start = system_call(222, 0, mapped, 3, 0x22, -1);
  if (start < 0) return 0;
  *(long *)start = mapped;
  return (char *)start + OBJECT_HEAD;
}
static void free(void *object) {
  long *start = (long *)((char *)object - OBJECT_HEAD);
  system_call(215, (long)start, *start, 0, 0, 0);
}

/* The function must not return. */
static void run_on_stack(void (*function)(void), char *stack, size_t size) {
  __asm__ volatile("move $sp, %0\n jr %1" : : "r"(stack + size), "r"(function) : "memory");
}

int main(int count, char **arguments);
void start_main(long *stack) { _exit(main(stack[0], (char **)(stack + 1))); }
__asm__(".text\n.globl _start\n_start:\n move $a0, $sp\n b start_main");
