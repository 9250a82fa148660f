/* Calls the compiled functions on a file of input blocks: main INPUTS OUT [brief]. docs/targets.md describes the blocks. */
#if __STDC_HOSTED__
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static void run_on_stack(void (*function)(void), char *stack, size_t size) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  makecontext(&context, function, 0);
  setcontext(&context);
}
#else
#include "freestanding/linux.h"
#endif

void halfcheck_call(uint32_t function, const void *input, void *output);

enum { STOPPED_BY_SIGNAL = 200 };
/* The code hangs if one row takes all of so many slices of CPU time. */
enum { HANG_SLICES = 4 };
static const struct itimerval slice = {{0, 250000}, {0, 250000}}, brief_slice = {{0, 5000}, {0, 5000}};

static int inputs, out;
static char *results;
static volatile size_t finished_bytes;
static volatile sig_atomic_t progressed;
/* The reference lets a run allocate 64 MiB. */
static _Alignas(64) char stack[96 << 20], signal_stack[1 << 18];

static int read_all(void *into, size_t size) {
  for (char *at = into; size > 0; progressed = 1) {
    ssize_t got = read(inputs, at, size);
    if (got <= 0) return 0;
    at += got;
    size -= got;
  }
  return 1;
}

static void write_finished_rows(void) {
  for (size_t done = 0; done < finished_bytes; progressed = 1) {
    ssize_t put = write(out, results + done, finished_bytes - done);
    if (put <= 0) _exit(1);
    done += put;
  }
  finished_bytes = 0;
}

/* MIPS numbers two of the signals in its own way. */
static int usual_number(int signal) {
#ifdef __mips__
  if (signal == SIGBUS) return 7;
  if (signal == SIGVTALRM) return 26;
#endif
  return signal;
}

/* The length of the output then tells which row it was. */
static void stop(int signal) {
  static int idle_slices;
  if (signal == SIGVTALRM) {
    idle_slices = progressed ? 0 : idle_slices + 1;
    progressed = 0;
    if (idle_slices < HANG_SLICES) return;
  }
  write_finished_rows();
  _exit(STOPPED_BY_SIGNAL + usual_number(signal));
}

static uint32_t little_endian(const uint8_t *at) { return at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24; }

static void run_blocks(void) {
  uint8_t head[16];
  while (read_all(head, sizeof head)) {
    const struct { uint32_t function, rows, input_bytes, output_bytes; } block = {
        little_endian(head), little_endian(head + 4), little_endian(head + 8), little_endian(head + 12)};
    char *rows = calloc(block.rows, block.input_bytes);
    results = calloc(block.rows, block.output_bytes);
    if (!rows || !results || !read_all(rows, (size_t)block.rows * block.input_bytes)) _exit(1);
    for (size_t row = 0; row < block.rows; row++) {
      halfcheck_call(block.function, rows + row * block.input_bytes, results + finished_bytes);
      finished_bytes += block.output_bytes;
      progressed = 1;
    }
    write_finished_rows();
    free(rows);
    free(results);
  }
  _exit(0);
}

int main(int count, char **arguments) {
  if (count < 3) return 2;
  inputs = open(arguments[1], O_RDONLY);
  out = open(arguments[2], O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (inputs < 0 || out < 0) return 2;

  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  struct sigaction action = {.sa_handler = stop, .sa_flags = SA_ONSTACK | SA_RESTART};
  sigfillset(&action.sa_mask);
  static const int signals[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGVTALRM};
  for (size_t at = 0; at < sizeof signals / sizeof *signals; at++) sigaction(signals[at], &action, 0);
  progressed = 1;
  setitimer(ITIMER_VIRTUAL, count > 3 ? &brief_slice : &slice, 0);

  run_on_stack(run_blocks, stack, sizeof stack);
  return 1;
}
