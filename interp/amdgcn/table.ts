import { divisionRows } from './division.ts';
import { floatRows } from './float-rows.ts';
import { integerRows } from './integer-rows.ts';
import type { Row } from './rows.ts';
import { scalarRows } from './scalar-rows.ts';

const rows = new Map(Object.entries({ ...floatRows, ...divisionRows, ...integerRows, ...scalarRows }));

/** The names of RDNA, and what gfx9 calls the same. */
const renamings: readonly (readonly [RegExp, string])[] = [
  [/_nc_/, '_'],
  [/^v_add_co_ci_/, 'v_addc_co_'],
  [/^v_sub(rev)?_co_ci_/, 'v_subb$1_co_'],
  [/_not0_/, 'n1_'],
  [/_not1_/, 'n2_'],
  [/_dx9_zero_/, '_legacy_'],
  [/^v_cvt_pk_(rtz|norm)_/, 'v_cvt_pk$1_'],
  [/^v_cvt_floor_/, 'v_cvt_flr_'],
  [/^v_cvt_nearest_/, 'v_cvt_rpi_'],
  [/^v_clz_i32_u32/, 'v_ffbh_u32'],
  [/^v_ctz_i32_b32/, 'v_ffbl_b32'],
  [/^v_cls_i32/, 'v_ffbh_i32'],
  [/^s_clz_i32_u/, 's_flbit_i32_b'],
  [/^s_ctz_/, 's_ff1_'],
  [/^s_cls_/, 's_flbit_'],
  [/^v_accvgpr_(?:read|write|mov)_b32/, 'v_mov_b32'],
  [/^v_cmpx_/, 'v_cmp_'],
  [/^v_dot2acc_/, 'v_dot2c_'],
];

export const usualName = (name: string): string =>
  rows.has(name) ? name : renamings.reduce((renamed, [pattern, text]) => renamed.replace(pattern, text), name);

export const rowNamed = (name: string): Row | undefined => rows.get(usualName(name));
