/* What llc calls for an atomic access that the target has no instruction for. There is only one thread. The orderings,
   which come last, are ignored. */
typedef __SIZE_TYPE__ size;
typedef unsigned char u8;

/* Clang takes these names for its own builtins. */
#define NAMED(result, name, parameters)                            \
  result atomic_##name parameters __asm__("__atomic_" #name);      \
  result atomic_##name parameters

static void copy(size bytes, volatile u8 *to, const u8 *from) {
  while (bytes--) to[bytes] = from[bytes];
}

NAMED(void, load, (size bytes, void *place, void *result)) { copy(bytes, result, place); }
NAMED(void, store, (size bytes, void *place, void *value)) { copy(bytes, place, value); }

NAMED(void, exchange, (size bytes, u8 *place, u8 *value, u8 *result)) {
  while (bytes--) {
    const u8 old = place[bytes];
    place[bytes] = value[bytes];
    result[bytes] = old;
  }
}

NAMED(_Bool, compare_exchange, (size bytes, u8 *place, u8 *expected, u8 *value)) {
  size same = 0;
  while (same < bytes && place[same] == expected[same]) same++;
  copy(bytes, same == bytes ? place : expected, same == bytes ? value : place);
  return same == bytes;
}

#define UPDATE(name, T, Passed, formula)           \
  NAMED(T, name, (T *place, Passed given)) {       \
    const T old = *place, value = given;           \
    *place = formula;                              \
    return old;                                    \
  }

/* llc need not extend a narrow value, so it is taken as the whole register or stack slot that it is `Passed` in. */
#define DEFINE(bytes, T, Passed)                                                      \
  NAMED(T, load_##bytes, (T *place)) { return *place; }                               \
  NAMED(void, store_##bytes, (T *place, Passed value)) { *place = value; }            \
  NAMED(_Bool, compare_exchange_##bytes, (T *place, T *expected, Passed given)) {     \
    T value = given;                                                                  \
    return atomic_compare_exchange(bytes, (u8 *)place, (u8 *)expected, (u8 *)&value); \
  }                                                                                   \
  UPDATE(exchange_##bytes, T, Passed, value)                                          \
  UPDATE(fetch_add_##bytes, T, Passed, old + value)                                   \
  UPDATE(fetch_sub_##bytes, T, Passed, old - value)                                   \
  UPDATE(fetch_and_##bytes, T, Passed, old & value)                                   \
  UPDATE(fetch_or_##bytes, T, Passed, old | value)                                    \
  UPDATE(fetch_xor_##bytes, T, Passed, old ^ value)                                   \
  UPDATE(fetch_nand_##bytes, T, Passed, ~(old & value))

DEFINE(1, u8, size)
DEFINE(2, __UINT16_TYPE__, size)
DEFINE(4, __UINT32_TYPE__, size)
DEFINE(8, __UINT64_TYPE__, __UINT64_TYPE__)
#ifdef __SIZEOF_INT128__
DEFINE(16, unsigned __int128, unsigned __int128)
#endif

/* libgcc has the other `__sync` functions, but not these. */
#define EXTREME(name, bytes, T, comparison)                                                \
  size sync_##name##_##bytes(T *place, size given) __asm__("__sync_fetch_and_" #name "_" #bytes); \
  __attribute__((weak)) size sync_##name##_##bytes(T *place, size given) {                 \
    const T old = *place, value = given;                                                   \
    if (value comparison old) *place = value;                                              \
    return old & ((1ULL << 8 * bytes) - 1);                                                \
  }
#define EXTREMES(bytes, T)          \
  EXTREME(min, bytes, signed T, <)  \
  EXTREME(max, bytes, signed T, >)  \
  EXTREME(umin, bytes, unsigned T, <) \
  EXTREME(umax, bytes, unsigned T, >)

EXTREMES(1, char)
EXTREMES(2, short)
EXTREMES(4, int)
