import { i8, i32, i64, type Type } from '../../../interp/ir/types.ts';
import { pageBytes } from '../../../interp/signature/buffer-promises.ts';

/** The arena that buffers lie in, and what fills them, which is compiled once instead of in every case. */
export function memorySupport(arena: Type, pointerTo: (type: Type) => Type): string {
  const [bytes, words, longs, pointers] = [i8, i32, i64, pointerTo(i8)].map((type) => pointerTo(type).text);
  return `@halfcheck.arena = internal global ${arena.text} zeroinitializer, align ${pageBytes}

define internal void @halfcheck.copy(${bytes} %to, ${bytes} %from, i32 %size) noinline nounwind {
entry:
  br label %test
test:
  %at = phi i32 [ 0, %entry ], [ %afterLong, %long ], [ %afterByte, %byte ]
  %source = getelementptr i8, ${bytes} %from, i32 %at
  %target = getelementptr i8, ${bytes} %to, i32 %at
  %afterLong = add i32 %at, 8
  %fits = icmp ule i32 %afterLong, %size
  br i1 %fits, label %long, label %rest
long:
  %longSource = bitcast ${bytes} %source to ${longs}
  %longTarget = bitcast ${bytes} %target to ${longs}
  %eight = load i64, ${longs} %longSource, align 1
  store i64 %eight, ${longs} %longTarget, align 1
  br label %test
rest:
  %more = icmp ult i32 %at, %size
  br i1 %more, label %byte, label %done
byte:
  %one = load i8, ${bytes} %source
  store i8 %one, ${bytes} %target
  %afterByte = add i32 %at, 1
  br label %test
done:
  ret void
}

define internal void @halfcheck.relocate(${bytes} %object, ${bytes} %list, ${bytes} %bases, i32 %count) noinline nounwind {
entry:
  %first = bitcast ${bytes} %list to ${words}
  %starts = bitcast ${bytes} %bases to ${longs}
  br label %put
put:
  %left = phi i32 [ %count, %entry ], [ %fewer, %put ]
  %placeWord = phi ${words} [ %first, %entry ], [ %next, %put ]
  %baseWord = getelementptr i32, ${words} %placeWord, i32 1
  %offsetWord = getelementptr i32, ${words} %placeWord, i32 2
  %next = getelementptr i32, ${words} %placeWord, i32 3
  %place = load i32, ${words} %placeWord, align 4
  %base = load i32, ${words} %baseWord, align 4
  %offset = load i32, ${words} %offsetWord, align 4
  %entry.start = getelementptr i64, ${longs} %starts, i32 %base
  %start = load i64, ${longs} %entry.start, align 8
  %distance = sext i32 %offset to i64
  %address = add i64 %start, %distance
  %pointer = inttoptr i64 %address to ${bytes}
  %at = getelementptr i8, ${bytes} %object, i32 %place
  %target = bitcast ${bytes} %at to ${pointers}
  store ${bytes} %pointer, ${pointers} %target, align 1
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %put, label %done
done:
  ret void
}
`;
}
