import type { Clock } from './cloud';

interface TimerOptions {
  readonly awaited?: boolean;
  /** Fired by `advanceTo` alone. Were `settle` to fire schedules, a failing one would feed it for ever. */
  readonly scheduled?: boolean;
}

interface Timer extends TimerOptions {
  readonly time: number;
  readonly task: () => void | Promise<void>;
  /** The length of the chain of work that led to it. */
  round: number;
}

const MAX_ROUNDS = 1000;
const MAX_TASKS_AT_A_STRETCH = 200_000;

/** Time that moves only when told to, and the work that waits on it. Nothing runs outside `settle` and `advanceTo`. */
export class VirtualClock implements Clock {
  /** Sorted by time, then by arrival. */
  private timers: Timer[] = [];
  private readonly runningByRound = new Map<number, number>();
  private readonly failures: unknown[] = [];
  private readonly sleepers: (() => void)[] = [];

  private cleared = false;

  constructor(private time: number) {}

  now(): number {
    return this.time;
  }

  /** Moves forward, never back, without firing anything. */
  reach(time: number): void {
    this.time = Math.max(this.time, Math.ceil(time));
    this.wake();
  }

  at(time: number, task: Timer['task'], options: TimerOptions = {}): () => void {
    if (this.cleared) return () => undefined;
    const timer = { ...options, time, task, round: this.nextRound() };
    this.timers.splice(this.timers.findLastIndex((other) => other.time <= time) + 1, 0, timer);
    this.wake();
    return () => {
      this.timers = this.timers.filter((other) => other !== timer);
    };
  }

  track(work: Promise<unknown>, round = this.nextRound()): void {
    const count = (change: number): void => {
      const running = (this.runningByRound.get(round) ?? 0) + change;
      if (running === 0) this.runningByRound.delete(round);
      else this.runningByRound.set(round, running);
    };
    count(1);
    void work
      .catch((error: unknown) => this.failures.push(error))
      .then(() => {
        count(-1);
        this.wake();
      });
  }

  async settle(): Promise<void> {
    const fires = (timer: Timer): boolean => !timer.scheduled;
    for (;;) {
      await this.drain(fires);
      const next = this.timers.some((timer) => timer.awaited) ? this.timers.find(fires) : undefined;
      if (!next) return;
      this.reach(next.time);
    }
  }

  async advanceTo(end: number): Promise<void> {
    const fires = (timer: Timer): boolean => !timer.scheduled || timer.time <= end;
    for (;;) {
      await this.drain(fires);
      const [next] = this.timers;
      if (!next || next.time > end) return this.reach(end);
      // A chain that takes time to grow ends with the journey.
      next.round = 0;
      this.reach(next.time);
    }
  }

  /** Forgets what has not yet run, and takes nothing more. */
  clear(): void {
    this.cleared = true;
    this.timers = [];
  }

  /** Runs what is due, and what that makes due, until all of it has finished. */
  private async drain(fires: (timer: Timer) => boolean): Promise<void> {
    for (let tasks = 0; ;) {
      if (this.failures.length > 0) throw this.failures.splice(0)[0];
      const index = this.timers.findIndex((timer) => timer.time > this.time || fires(timer));
      const timer = this.timers[index];
      if (timer && timer.time <= this.time) {
        this.timers.splice(index, 1);
        if (timer.round > MAX_ROUNDS || ++tasks > MAX_TASKS_AT_A_STRETCH) throw neverAtRest();
        this.track(Promise.resolve().then(timer.task), timer.round);
      } else if (this.runningByRound.size > 0) {
        await new Promise<void>((resolve) => this.sleepers.push(resolve));
      } else {
        return;
      }
    }
  }

  private nextRound(): number {
    return this.runningByRound.size === 0 ? 0 : Math.min(...this.runningByRound.keys()) + 1;
  }

  private wake(): void {
    for (const resolve of this.sleepers.splice(0)) resolve();
  }
}

function neverAtRest(): Error {
  return new Error(
    'The handlers never come to rest: each delivery causes another, or a failing message is never ' +
      'dead-lettered. The ends of sandbox.records and sandbox.requests show what repeats.',
  );
}
