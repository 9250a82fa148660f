import { Unsupported } from '../../interp/base/errors.ts';
import { type Attribute, isConvention } from '../../interp/ir/attributes.ts';
import { bindingOf } from '../../interp/ir/binding.ts';
import { layoutOf } from '../../interp/ir/layout.ts';
import { type IrFunction, isDefined, isVisible, type Module, type Program } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { hasKnownMeaning } from '../../interp/semantics/callees.ts';
import { type Liberties, variableChange } from '../subjects/common/exported-variables.ts';
import { blamed, type CheckResult, isBlamed } from './verdict.ts';

// What other modules rely on, and no run shows: how a function is linked to and called, and how variables start.

const passing =
  /^(?:signext|zeroext|inreg|byval|byref|sret|inalloca|preallocated|nest|swiftself|swiftasync|swifterror)$/;
const numberedConventions: Readonly<Record<string, string>> = {
  0: 'ccc',
  8: 'fastcc',
  9: 'coldcc',
  10: 'ghccc',
  71: 'ptx_kernel',
  72: 'ptx_device',
  75: 'spir_func',
  76: 'spir_kernel',
  91: 'amdgpu_kernel',
};

function conventionIn({ resultAttributes }: IrFunction): string {
  const found = resultAttributes.find((each) => isConvention(each) || /_pcs$|^cc\d+$/.test(each.name));
  const spelled = found ? found.name + (found.argument ?? '') : 'ccc';
  return numberedConventions[spelled.replace(/^cc/, '')] ?? spelled;
}

/** A copied argument counts by its size, since `half` may become `i16` inside it. */
function passingOf(attributes: readonly Attribute[] | undefined, module: Module): string {
  const spell = ({ name, type }: Attribute): string => {
    try {
      return type && name !== 'sret' ? `${name} of ${layoutOf(module).allocSize(type)} bytes` : name;
    } catch (error) {
      if (error instanceof Unsupported) return name;
      throw error;
    }
  };
  const kept = attributes?.filter(({ name }) => passing.test(name)) ?? [];
  return kept.map(spell).sort().join(' ') || 'plain';
}

function callingChange(old: IrFunction, now: IrFunction, before: Module, after: Module): string | undefined {
  const [was, is] = [old, now].map(conventionIn);
  // LLVM turns a kernel's annotation into a convention as it reads.
  const isUpgrade = was === 'ccc' && is === 'ptx_kernel' && before.metadata.has('!nvvm.annotations');
  if (was !== is && !isUpgrade) return `the calling convention was ${was}, and is now ${is}`;
  if (old.variadic !== now.variadic) return `it is ${now.variadic ? 'now' : 'no longer'} variadic`;
  const [first, second] = [old, now].map(({ resultAttributes, parameters }) =>
    [resultAttributes, ...parameters.map(({ attributes }) => attributes)].map((list) => passingOf(list, after)),
  );
  for (let at = 0; at < Math.max(first.length, second.length); at++) {
    const [from = 'plain', to = 'plain'] = [first[at], second[at]];
    if (from !== to) return `${at === 0 ? 'the result' : `parameter ${at}`} was ${from}, and is now ${to}`;
  }
  return undefined;
}

function ownChange(before: Program, after: Program): string | undefined {
  // Under another name it is a `@tgt`, or what an alias stands for.
  const [was, is] = [before, after].map(({ fn }) => bindingOf(fn) || 'external');
  if (before.fn.name === after.fn.name && was !== is) return `it was ${was}, and is now ${is}`;
  return callingChange(before.fn, after.fn, before.module, after.module);
}

function calleeChange(functions: readonly IrFunction[], before: Module, after: Module): string | undefined {
  for (const old of functions) {
    const now = after.functions.get(old.name);
    // LLVM knows better than a declaration how a C library function is called.
    if (!now || isDefined(old) || isDefined(now) || hasKnownMeaning(old.name, old.attributes)) continue;
    const change = callingChange(old, now, before, after);
    if (change) return `in the declaration of @${spellName(old.name)}, ${change}`;
  }
  return undefined;
}

/** Why a module that was linked with `before` may not work with `after`. */
export function interfaceChange(before: Program, after: Program, may: Liberties): string | undefined {
  const { functions, globals } = reachedBy(before);
  const isFree = may.internalizes && !isVisible(after.fn);
  return (
    (isFree ? undefined : ownChange(before, after)) ??
    calleeChange(functions, before.module, after.module) ??
    variableChange(globals, before.module, after.module, may)
  );
}

/** A mismatch, or blame that is already laid, says more. */
export function withChangeBlamed(result: CheckResult, change: string | undefined): CheckResult {
  if (change === undefined || result.verdict === 'mismatch' || isBlamed(result)) return result;
  return blamed(change);
}
