import { constants } from 'node:os';
import type { ToolResult } from './tool.ts';

const longestMessage = 300;
/** Only the end of a log can tell why the tool died; dumps may stand before it. */
const tailBytes = 256 * 1024;

export const succeeded = ({ status, overflowed }: ToolResult): boolean => status === 0 && !overflowed;

export const logTail = ({ stderr }: ToolResult): string => stderr.subarray(-tailBytes).toString();

export function firstLine(text: string): string {
  return (text.match(/\S.*/)?.[0] ?? '')
    .replace(/\p{Cc}/gu, ' ')
    .trim()
    .slice(0, longestMessage);
}

/** One line, without what differs from run to run. */
export function stableLine(text: string): string {
  return firstLine(
    text
      .replace(/[^\s'"]*\/halfcheck-\w{12}\//g, '')
      .replace(/\b0x[0-9a-f]{8,}\b/g, '0x...')
      .replace(/(\.ll|<stdin>):\d+:\d+/g, '$1'),
  );
}

/** A shell reports a signal as a status above 128. */
function signalOf({ signal, status }: ToolResult): string | undefined {
  return signal ?? Object.entries(constants.signals).find(([, number]) => status === 128 + number)?.[0];
}

/** The verifier prints its reasons, each with indented IR after it, and then a verdict that is the same for all. */
function brokenIrIn(log: string): string | undefined {
  const verdict = /^LLVM ERROR: Broken (?:module|function) found/m.exec(log);
  if (!verdict) return undefined;
  const reason = log.slice(0, verdict.index).match(/^(?!.*\b(?:warning|WARNING|remark|note):)[A-Za-z'].*/m)?.[0];
  return reason && `${verdict[0]}: ${reason.replace(/ in function '.*?'/, '')}`;
}

/** Why a tool failed, in words that are the same for each program that meets the same fault. */
export function describeFailure(result: ToolResult, timeoutMs: number): string {
  if (result.timedOut) return `timed out after ${timeoutMs / 1000} s`;
  if (result.overflowed) return 'printed too much output';
  const log = logTail(result);
  const stated =
    log.match(/\bAssertion (?:[`'].*failed|failed:.*)/)?.[0] ??
    brokenIrIn(log) ??
    log.match(/^LLVM ERROR: .*/m)?.[0].replace(/ on \S+ did not reach/, ' did not reach') ??
    log.match(/^UNREACHABLE executed.*/m)?.[0].replace(/ at \S*\//, ' at ');
  if (stated) return stableLine(stated);
  const signal = signalOf(result);
  if (signal) return `killed by ${signal}`;
  const complaint = stableLine(log.match(/^.*\berror\b.*/im)?.[0] ?? log);
  return `exited with status ${result.status}${complaint && `: ${complaint}`}`;
}

/** The innermost pass in LLVM's stack dump, as it is spelled there. */
export function passInStackDump(result: ToolResult): string | undefined {
  return [...logTail(result).matchAll(/^\d+\.\s+Running pass "([^"<(]+)/gm)].at(-1)?.[1];
}

const framesShown = 8;
/** The frames that only report the failure. */
const reportingFrame =
  /PrintStackTrace|RunSignalHandlers|SignalHandler|report_?[fF]atal|llvm_unreachable|^(?:_*(?:GI_+)?(?:g?signal|raise|abort|assert_fail\w*|pthread_kill\w*|restore_rt))\b/;

/** The function of a frame, in either of LLVM's two forms: with a symbolizer and without. */
function functionIn(line: string): string | undefined {
  const named = /^ *#\d+ 0x[0-9a-f]+ ([^(\s].*)/.exec(line) ?? /^\d+ +\S+ +0x[0-9a-f]+ (\S.*)/.exec(line);
  return named?.[1]
    .replace(/(?<!operator)\((?!anonymous).*| \+ \d+$| \S*[/:]\d\S*$| \/.*/, '')
    .trim()
    .slice(0, longestMessage);
}

/** The innermost "Running pass" line of LLVM's stack dump, and its top frames that have names. */
export function stackIn(result: ToolResult): { passes: string[]; frames: string[] } {
  const lines = logTail(result).split('\n');
  const running = lines.flatMap((line) => /^\d+\.\s+(Running pass .*)/.exec(line)?.[1] ?? []);
  // The outer ones are pass managers, which spell out their whole pipelines.
  const passes = running.slice(-1).map((line) => line.slice(0, longestMessage));
  const frames = lines.flatMap((line) => functionIn(line) ?? []).filter((name) => !reportingFrame.test(name));
  return { passes, frames: frames.slice(0, framesShown) };
}

/** The tool's complaint, if it could not parse or verify the input that it knows by this name. */
export function refusalIn(result: ToolResult, inputName: string): string | undefined {
  if (succeeded(result) || result.timedOut) return undefined;
  const lines = result.stderr.subarray(0, tailBytes).toString().split('\n');
  const isAboutInput = (line: string): boolean =>
    /^(?::\d+:\d+: error: |: error: input module is broken|': input module cannot be verified)/.test(
      line.split(inputName)[1] ?? '',
    );
  const complaint = lines.find(isAboutInput);
  // The verifier gives its reason first, and its verdict last.
  const reasons = lines.filter((line) => !line.startsWith('warning: ')).join('\n');
  return complaint && firstLine(complaint.includes('input module') ? reasons : complaint);
}
