import { Cron } from 'croner';
import { isToken } from '../support/tokens';

const DAY_MINUTES = 24 * 60;

/** The longest wait between two runs. Undefined if some days have no run, and a day for a token. */
export function longestGapMinutes(schedule: string): number | undefined {
  if (isToken(schedule)) return DAY_MINUTES;
  if (!schedule.endsWith(' * * *')) return undefined;
  const cron = new Cron(schedule, { utcOffset: 0, mode: '5-part' });
  const after = (minute: number): number => Number(cron.nextRun(new Date(minute * 60_000))) / 60_000;

  const first = after(0);
  let longest = 0;
  for (let run = first; run < first + DAY_MINUTES;) {
    const next = after(run);
    longest = Math.max(longest, next - run);
    run = next;
  }
  return longest;
}
