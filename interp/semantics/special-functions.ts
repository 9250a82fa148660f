// The functions of C and OpenCL that JavaScript lacks, in doubles.

const infinity = Number.POSITIVE_INFINITY;
const rootOfPi = Math.sqrt(Math.PI);
const signOf = (x: number): number => (x < 0 || Object.is(x, -0) ? -1 : 1);

export function sinpi(x: number): number {
  const turn = Math.abs(x) % 2;
  const part = turn % 1;
  if (part === 0) return signOf(x) * 0;
  return signOf(x) * (turn > 1 ? -1 : 1) * Math.sin(Math.PI * Math.min(part, 1 - part));
}

export function cospi(x: number): number {
  const turn = Math.abs(x) % 2;
  const fromPeak = Math.min(turn, 2 - turn);
  return fromPeak < 0.25 ? Math.cos(Math.PI * fromPeak) : Math.sin(Math.PI * (0.5 - fromPeak));
}

/** `exp(-x * x)`, without the rounding of the square, which `exp` would magnify. */
function gaussian(x: number): number {
  const high = Math.fround(x);
  return Math.exp(-high * high) * Math.exp((high - x) * (high + x));
}

/** Below this the series is used, and from it on the continued fraction. */
const erfSwitch = 1;

export function erf(x: number): number {
  if (!(Math.abs(x) < erfSwitch)) return signOf(x) * (1 - erfc(Math.abs(x)));
  let sum = 0;
  for (let n = 24; n >= 0; n--) sum = 1 / (2 * n + 1) - (sum * x * x) / (n + 1);
  return x * ((2 * sum) / rootOfPi);
}

export function erfc(x: number): number {
  if (Number.isNaN(x)) return x;
  if (x <= -erfSwitch) return 2 - erfc(-x);
  if (x < erfSwitch) return 1 - erf(x);
  if (x > 28) return 0;
  let fraction = x;
  for (let n = 240; n > 0; n--) fraction = x + n / 2 / fraction;
  return gaussian(x) / (rootOfPi * fraction);
}

/** Stirling's series is good to a double's precision from here on. */
const stirlingFrom = 16;
const stirlingTerms = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360_360];
const stirlingTail = (x: number): number => stirlingTerms.reduceRight((sum, term) => term + sum / (x * x), 0) / x;

export function tgamma(x: number): number {
  if (x === 0) return 1 / x;
  if (x > 172) return infinity;
  if (Number.isNaN(x) || x === -infinity || (x < 0 && Number.isInteger(x))) return Number.NaN;
  if (x < -170) return Math.sign(sinpi(x)) * Math.exp(lgamma(x));
  if (x < -1) return Math.PI / (sinpi(x) * -x) / tgamma(-x);
  if (Number.isInteger(x)) return x === 1 ? 1 : (x - 1) * tgamma(x - 1);
  if (x < stirlingFrom) return tgamma(x + 1) / x;
  const halfPower = x ** (x / 2 - 0.25);
  return Math.sqrt(2 * Math.PI) * halfPower * Math.exp(-x) * halfPower * Math.exp(stirlingTail(x));
}

export function lgamma(x: number): number {
  if (Math.abs(x) === infinity || (x <= 0 && Number.isInteger(x))) return infinity;
  if (x <= -stirlingFrom) return Math.log(Math.PI / Math.abs(sinpi(x) * x)) - lgamma(-x);
  if (x >= stirlingFrom) return (x - 0.5) * (Math.log(x) - 1) + (Math.log(2 * Math.PI) - 1) / 2 + stirlingTail(x);
  return Math.abs(x) < 2 ** -60 ? -Math.log(Math.abs(x)) : Math.log(Math.abs(tgamma(x)));
}

/** `pow` as `exp(y * log(x))`: a NaN wherever that is one. */
export function powr(x: number, y: number): number {
  return x < 0 || Number.isNaN(y * Math.log(x)) ? Number.NaN : Math.abs(x) ** y;
}

export function rootn(x: number, n: number): number {
  const isOdd = n % 2 !== 0;
  if (n === 0 || (x < 0 && !isOdd)) return Number.NaN;
  return (isOdd ? signOf(x) : 1) * Math.abs(x) ** (1 / n);
}

/** One lane of a vector's direction. With infinite lanes, only those count. */
export function normalize(...lanes: number[]): number {
  const largest = Math.max(...lanes.map(Math.abs));
  if (largest === 0) return lanes[0];
  const scaled = lanes.map((x) => (Math.abs(x) === largest ? signOf(x) : x / largest));
  return scaled[0] / Math.hypot(...scaled);
}
