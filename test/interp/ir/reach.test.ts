import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../interp/base/errors.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { extract, mergeModules, reachedBy } from '../../../interp/ir/reach.ts';
import { hasTool, needTools } from '../../support/environment.ts';

function optimised(module, tool = 'opt-22', passes = 'verify') {
  const { stdout, stderr } = spawnSync(tool, [`-passes=${passes}`, '-S'], {
    input: printModule(module),
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  return stdout;
}

const library = readModule(`
%Inner = type { half }
%Outer = type { i8, %Inner }
%Unused = type { i32 }
$callee = comdat any
$other = comdat any
@0 = private constant i8 1
@1 = private constant %Outer zeroinitializer
@table = constant [2 x ptr] [ptr @stored, ptr getelementptr (i8, ptr @1, i64 2)]
@nickname = alias half (), ptr @callee
declare void @stored()
define linkonce_odr half @callee() comdat {
  %v = load half, ptr @table, align 2, !noundef !0
  ret half %v
}
define linkonce_odr i8 @other() comdat {
  %v = load i8, ptr @0, align 1, !range !1
  ret i8 %v
}
define half @f() {
  %v = call half @nickname()
  %w = call half @f()
  ret half %v
}
!0 = !{}
!1 = !{i8 0, i8 2}
`);

test('a function reaches through calls, aliases, initialisers and constant expressions', () => {
  const { functions, globals } = reachedBy(programOf(library, 'f'));
  expect(functions.map(({ name }) => name)).toEqual(['f', 'callee', 'stored']);
  expect(globals.map(({ type }) => type.text)).toEqual(['[2 x ptr]', '%Outer']);
});

describe('extract', () => {
  test('keeps only what is needed, in a form that old and new LLVM read', (context) => {
    const extracted = extract(library, ['f']);
    expect([...extracted.types.keys()].sort()).toEqual(['Inner', 'Outer']);
    expect([...extracted.metadata.keys()]).toEqual(['!0']);
    expect(extracted.directives).toEqual(['$callee = comdat any']);
    needTools(context, 'opt-16', 'opt-22');
    for (const tool of ['opt-16', 'opt-22']) expect(optimised(extracted, tool)).not.toContain('@other');
  });

  test.for([
    ['opt-22', 'ptr'],
    ['opt-14', 'half*'],
  ])('does not let %s fold a variable that another function writes', ([tool, pointer], context) => {
    if (tool === 'opt-14' && !hasTool(tool)) context.skip('needs opt-14, for typed pointers');
    needTools(context, tool);
    const module = readModule(`
      @g = internal global half 1.0
      define void @set(half %x) {
        store half %x, ${pointer} @g
        ret void
      }
      define half @get() {
        %v = load half, ${pointer} @g
        ret half %v
      }`);
    const reader = extract(extract(module, ['get']), ['get']);
    expect(reader.globals.get('g').linkage).toEqual(['internal']);
    expect(optimised(reader, tool, 'default<O2>')).toContain('load half');
    expect(optimised(extract(module, ['set']), tool, 'default<O2>')).toContain('store half');
    expect([...extract(module, ['get', 'set']).globals.keys()]).toEqual(['g']);
  });

  test('keeps debug information valid, without that of the rest', (context) => {
    const module = readModule(`
      define void @f() !dbg !3 {
        ret void, !dbg !5
      }
      define void @g() !dbg !4 {
        ret void
      }
      !llvm.dbg.cu = !{!0}
      !llvm.module.flags = !{!2}
      !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug, retainedTypes: !6)
      !1 = !DIFile(filename: "a@g!4.c", directory: "")
      !2 = !{i32 2, !"Debug Info Version", i32 3}
      !3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, spFlags: DISPFlagDefinition, unit: !0)
      !4 = distinct !DISubprogram(name: "g", scope: !1, file: !1, spFlags: DISPFlagDefinition, unit: !0)
      !5 = !DILocation(line: 7, scope: !3)
      !6 = !{}`);
    const extracted = extract(module, ['f']);
    expect([...extracted.metadata.keys()].sort().join(' ')).toBe('!0 !1 !2 !3 !5 !llvm.dbg.cu !llvm.module.flags');
    needTools(context, 'opt-22');
    expect(optimised(extracted)).toContain('!DILocation(line: 7');
  });
});

describe('mergeModules', () => {
  const unit = (name, value) =>
    readModule(
      `
      @k = internal constant i8 ${value}
      declare i8 @a()
      define i8 @${name}() {
        %v = load i8, ptr @k, !range !0
        ret i8 %v
      }
      !0 = !{i8 ${value}, i8 9}`.replace(`declare i8 @${name}()`, ''),
    );

  test('keeps internal namesakes and metadata apart, and lets a definition replace a declaration', (context) => {
    const merged = mergeModules([unit('b', 2), unit('a', 1)]);
    expect(printModule(extract(merged, ['a']))).toContain('!{i8 1, i8 9}');
    needTools(context, 'opt-22');
    expect(optimised(merged, 'opt-22', 'instcombine')).toMatch(/@a\(\) \{\s+ret i8 1[\s\S]*@b\(\) \{\s+ret i8 2/);
  });

  test('refuses two different definitions of a visible function', () => {
    expect(() => mergeModules([unit('b', 1), unit('b', 2)])).toThrow(InputError);
  });
});
