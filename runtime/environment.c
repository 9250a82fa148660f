/* Sets the processor's rounding mode, and whether it flushes subnormals, around a call of the compiled code.
   Rounding modes are numbered as by llvm.get.rounding. Where there is no such register, nothing is set. */
typedef __UINTPTR_TYPE__ word;

enum { TOWARD_ZERO, TO_NEAREST, UPWARD, DOWNWARD };

/* Each processor gives READ and WRITE for its control register, the place of the two bits that hold the mode, the modes
   in the order of those bits, and the bits that flush both operands and results. */
#if defined(__x86_64__) || defined(__i386__)
#define READ(into) __asm__ volatile("stmxcsr %0" : "=m"(into))
#define WRITE(from) __asm__ volatile("ldmxcsr %0" : : "m"(from))
enum { SHIFT = 13, FLUSH = 1 << 15 | 1 << 6 };
static const int modes[] = {TO_NEAREST, DOWNWARD, UPWARD, TOWARD_ZERO};
#elif defined(__aarch64__)
#define READ(into) __asm__ volatile("mrs %0, fpcr" : "=r"(into))
#define WRITE(from) __asm__ volatile("msr fpcr, %0" : : "r"(from))
enum { SHIFT = 22, FLUSH = 1 << 24 | 1 << 19 };
static const int modes[] = {TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO};
#elif defined(__arm__) && defined(__ARM_FP)
#define READ(into) __asm__ volatile("vmrs %0, fpscr" : "=r"(into))
#define WRITE(from) __asm__ volatile("vmsr fpscr, %0" : : "r"(from))
enum { SHIFT = 22, FLUSH = 1 << 24 | 1 << 19 };
static const int modes[] = {TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO};
#elif defined(__riscv_flen)
#define READ(into) __asm__ volatile("frrm %0" : "=r"(into))
#define WRITE(from) __asm__ volatile("fsrm %0" : : "r"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, DOWNWARD, UPWARD};
#elif defined(__powerpc64__)
#define READ(into) __asm__ volatile("mffs 0\n\tmffprd %0, 0" : "=r"(into) : : "f0")
#define WRITE(from) __asm__ volatile("mtfprd 0, %0\n\tmtfsf 255, 0" : : "r"(from) : "f0")
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__s390x__)
#define READ(into) __asm__ volatile("efpc %0" : "+d"(into))
#define WRITE(from) __asm__ volatile("sfpc %0" : : "d"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__mips_hard_float)
#define READ(into) __asm__ volatile("cfc1 %0, $31" : "=r"(into))
#define WRITE(from) __asm__ volatile("ctc1 %0, $31" : : "r"(from))
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#elif defined(__loongarch_hard_float)
#define READ(into) __asm__ volatile("movfcsr2gr %0, $fcsr0" : "=r"(into))
#define WRITE(from) __asm__ volatile("movgr2fcsr $fcsr0, %0" : : "r"(from))
enum { SHIFT = 8, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD};
#else
#define READ(into)
#define WRITE(from)
enum { SHIFT = 0, FLUSH = 0 };
static const int modes[] = {TO_NEAREST, TO_NEAREST, TO_NEAREST, TO_NEAREST};
#endif

static word control(void) {
  word bits = 0;
  READ(bits);
  return bits;
}

static void change(word mask, word wanted) {
  const word bits = (control() & ~mask) | wanted;
  WRITE(bits);
}

#if defined(__x86_64__) || defined(__i386__)
static unsigned short x87_control(void) {
  unsigned short bits;
  __asm__ volatile("fnstcw %0" : "=m"(bits));
  return bits;
}
#endif

int halfcheck_get_rounding(void) {
#ifdef __i386__
  /* Code without SSE sets only this one. */
  return modes[x87_control() >> 10 & 3];
#else
  return modes[control() >> SHIFT & 3];
#endif
}

void halfcheck_set_rounding(int mode) {
  word field = 3;
  while (field > 0 && modes[field] != mode) field--;
  change((word)3 << SHIFT, field << SHIFT);
#if defined(__x86_64__) || defined(__i386__)
  const unsigned short bits = (x87_control() & ~(3 << 10)) | field << 10;
  __asm__ volatile("fldcw %0" : : "m"(bits));
#endif
}

void halfcheck_enter(int mode, int flushes) {
  halfcheck_set_rounding(mode);
  change(FLUSH, flushes ? FLUSH : 0);
}

/* Restores the defaults, and gives the rounding mode that the code left behind. */
int halfcheck_leave(void) {
  const int mode = halfcheck_get_rounding();
  halfcheck_enter(TO_NEAREST, 0);
  return mode;
}
