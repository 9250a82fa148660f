import { beforeEach } from 'vitest';

/** Slow tests of a kind that quicker ones cover too. With them, CI would take more than its 20 minutes. */
const long = {
  'backends/nvptx': /sm_52: generated|llc-16 .*: generated|finds by itself|kernel from llc-16/,
  'campaign/shortfalls': /far short of its time-out/,
  'cli/blame': /^fuzz > .*endless loop/,
  'cli/jobs': /with a plugin/,
  'gate/excuses': /on nvptx64|own bug on|a longer rewrite|swapped operands|excuses fadd by/,
  'gate/fault-pairs': /a campaign knows/,
  'gate/gate': /on one worker and on three|counts what a back end/,
  'interp/ir/printer': /LLVM 16 accepts/,
  'lit/gate': /only under the RUN line/,
  'real-ir/optimised': /-O2 of LLVM 16/,
  reports: /by running the code/,
  'subjects/identity': /refuses a plugin whose import/,
  'triage/groups': /same ids for different seeds|on other versions/,
};

beforeEach(({ task, skip }) => {
  const pattern = long[task.file.name.replace(/^test\/|\.test\.ts$/g, '')];
  skip(!process.env.LONG && pattern?.test(task.fullTestName) === true, 'it is slow: set LONG=1');
});
