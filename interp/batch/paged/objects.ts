import { Unsupported } from '../../base/errors.ts';
import { isLaidOutHere } from '../../ir/interposition.ts';
import { layoutOf } from '../../ir/layout.ts';
import { isVisible, type Module } from '../../ir/module.ts';
import { declaredAlignment } from '../../signature/global-alignment.ts';
import { mark } from '../marks.ts';
import { initialisedObject } from '../objects.ts';
import { workspace } from '../workspace.ts';
import { type Extent, type GivenMemory, nextExtent, pagesIn, uniformMap } from './given-memory.ts';
import { byteWord, farthest, objectField, objectKind, pageLength, provenance, region } from './regions.ts';

export interface PagedObject extends Extent {
  readonly number: number;
  /** An access that asks for more alignment is left to the reference. */
  alignLimit: number;
  isConstant: boolean;
  /** Its name, if the caller decides how large it is or how it is aligned. */
  callersAs?: string;
  /** For one that no input fills. */
  readonly map?: Int32Array;
}

const numbered = (extent: Extent): Extent & { number: number } => ({
  ...extent,
  number: extent.provenance & provenance.object,
});

/** The objects of one program: those that inputs fill, and then its other variables and its allocas. */
export class PagedObjects {
  readonly given: GivenMemory;
  readonly all: PagedObject[];
  private readonly module: Module;
  private readonly globals = new Map<string, PagedObject>();

  constructor(module: Module, given: GivenMemory) {
    this.module = module;
    this.given = given;
    this.all = given.shape.objects.map(({ role, name }, at) => ({
      ...numbered(given.extents[at]),
      alignLimit: role === 'buffer' ? farthest : 1,
      isConstant: false,
      callersAs: role === 'buffer' ? name : undefined,
    }));
  }

  get pageCount(): number {
    return pagesIn(this.all);
  }

  addStack(sizeBytes: number, alignLimit: number, isCallees: boolean): PagedObject {
    const extent = nextExtent(this.all, isCallees ? objectKind.calleeStack : objectKind.stack, sizeBytes);
    return this.add(extent, alignLimit, uniformMap(extent.pageCount * pageLength, mark.undef));
  }

  global(name: string): PagedObject {
    const known = this.globals.get(name);
    if (known) return known;
    const global = this.module.globals.get(name);
    const at = this.given.shape.objects.findIndex(({ role, owner }) => role === 'global' && owner === name);
    if (!global || (at < 0 && !global.constant && isVisible(global))) throw new Unsupported(`@${name}`);
    if (global.linkage.includes('extern_weak')) throw new Unsupported(`@${name}, which may be null`);
    const layout = layoutOf(this.module);
    let object = this.all[at];
    if (at < 0) {
      const { sizeBytes, initialAt } = initialisedObject(global, layout);
      const extent = nextExtent(this.all, objectKind.global, sizeBytes);
      const map = uniformMap(extent.pageCount * pageLength, 0);
      for (let byte = 0; initialAt && byte < sizeBytes; byte++) {
        const { offsetBytes, bits } = initialAt(byte);
        map[2 * byte] = Number((bits >> BigInt(8 * (byte - offsetBytes))) & 255n) << byteWord.dataShift;
      }
      object = this.add(extent, 1, map);
    }
    object.alignLimit = declaredAlignment(global, layout);
    object.isConstant = global.constant;
    if (!isLaidOutHere(global)) object.callersAs = `@${name}`;
    this.globals.set(name, object);
    return object;
  }

  /** Describes them in the workspace. */
  bringIn(): void {
    const { words } = workspace();
    words.fill(0, region.objects >> 2, (region.objects + objectField.sizeBytes) >> 2);
    words[(region.objects + objectField.alignLimit) >> 2] = farthest;
    for (const { number, position, address, alignLimit, isConstant, firstPage, map } of this.all) {
      words.set(
        [position, address, alignLimit, Number(isConstant)],
        (region.objects + number * objectField.sizeBytes) >> 2,
      );
      if (map) words.set(map, (region.map >> 2) + 2 * firstPage * pageLength);
    }
  }

  private add(extent: Extent, alignLimit: number, map: Int32Array): PagedObject {
    const object = { ...numbered(extent), alignLimit, isConstant: false, map };
    this.all.push(object);
    return object;
  }
}
