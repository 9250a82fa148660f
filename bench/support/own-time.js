// Loaded into a campaign, to tell its own CPU time from that of the tools it starts.
import { writeFileSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    writeFileSync(process.env.OWN_TIME_FILE, `${(user + system) / 1e6}`);
  });
}
