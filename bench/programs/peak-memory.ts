import { readFileSync } from 'node:fs';

/** The peak resident set of this process, in MB. Linux's `maxRSS` would start at the parent's size. */
export function peakMemory(): number {
  const kibibytes =
    process.platform === 'linux'
      ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1])
      : process.resourceUsage().maxRSS;
  return (kibibytes * 1024) / 1e6;
}
