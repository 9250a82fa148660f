/* qemu 7 fails an assertion on an RVV conversion that rounds toward zero, unless an instruction with the dynamic
   rounding mode was translated just before it. So before main, each such conversion is moved, unchanged, behind one
   that does nothing else. A conversion that is out of a jump's reach stays where it is. */
#include <elf.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { PLACES = 4096, PLACE_BYTES = 16, PAGE_BYTES = 4096 };
/* fcvt.w.s zero, ft0, dyn */
static const uint32_t harmless = 0xc0007053;

extern char halfcheck_moved[];
__asm__(".pushsection .text\n.balign 16\nhalfcheck_moved: .space 4096 * 16\n.popsection");

/* vfcvt.rtz, vfwcvt.rtz and vfncvt.rtz. */
static int truncates(uint32_t word) { return (word & 0xfc03707f) == 0x48031057; }

static uint32_t jump(const char *from, const char *to) {
  const uint32_t by = to - from;
  return (by >> 20 & 1) << 31 | (by >> 1 & 0x3ff) << 21 | (by >> 11 & 1) << 20 | (by & 0xff000) | 0x6f;
}

static void move_conversions(char *start, char *end) {
  char *const page = (char *)((uintptr_t)start & -PAGE_BYTES), *const full = halfcheck_moved + PLACES * PLACE_BYTES;
  char *place = halfcheck_moved;
  if (mprotect(page, end - page, PROT_READ | PROT_WRITE | PROT_EXEC)) return;
  for (char *at = start; at + 4 <= end && place < full; at += (*at & 3) == 3 ? 4 : 2) {
    if (at == halfcheck_moved) at = full;
    uint32_t word;
    if ((*at & 0x7f) != 0x57) continue;
    memcpy(&word, at, 4);
    if (!truncates(word) || (at > place ? at - place : place - at) >= (1 << 20) - PLACE_BYTES) continue;
    const uint32_t moved[] = {harmless, word, jump(place + 8, at + 4)}, there = jump(at, place);
    memcpy(place, moved, sizeof moved);
    memcpy(at, &there, 4);
    place += PLACE_BYTES;
  }
  mprotect(page, end - page, PROT_READ | PROT_EXEC);
  __builtin___clear_cache(start, end);
}

__attribute__((constructor)) static void prepare(void) {
  const Elf64_Phdr *const segments = (const Elf64_Phdr *)getauxval(AT_PHDR);
  for (const Elf64_Phdr *each = segments; each < segments + getauxval(AT_PHNUM); each++)
    if (each->p_type == PT_LOAD && each->p_flags & PF_X)
      move_conversions((char *)each->p_vaddr, (char *)each->p_vaddr + each->p_memsz);
}
