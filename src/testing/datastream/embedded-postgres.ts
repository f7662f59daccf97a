import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Answer, Call, PostgresCalls } from './postgres-protocol';

const PROGRAM = join(__dirname, '../../../assets/sandbox/pglite.js');

function start(): ChildProcess {
  try {
    createRequire(PROGRAM).resolve('@electric-sql/pglite');
  } catch {
    throw new Error(
      "The sandbox's source database needs PGlite: npm install --save-dev @electric-sql/pglite",
    );
  }
  // The optimizing compiler would spend seconds of CPU on a database that lives for one test.
  return fork(PROGRAM, {
    execArgv: ['--liftoff-only'],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
}

/** A PostgreSQL with one session, started on first use. */
export class EmbeddedPostgres {
  private child?: ChildProcess;
  private stopped = false;
  private readonly inTurn = pLimit(1);

  /** Gives `work` the session to itself, so that no other caller lands inside its transaction. */
  use<T>(work: (calls: PostgresCalls) => Promise<T>): Promise<T> {
    return this.inTurn(() =>
      work({
        run: (argument) => this.call({ name: 'run', argument }),
        takeChanges: () => this.call({ name: 'takeChanges', argument: undefined }),
        read: (argument) => this.call({ name: 'read', argument }),
        snapshot: (argument) => this.call({ name: 'snapshot', argument }),
      }),
    );
  }

  async stop(): Promise<void> {
    this.stopped = true;
    if (!this.child?.connected) return;
    const exited = once(this.child, 'exit');
    this.child.kill('SIGKILL');
    await exited;
  }

  private call<T>(call: Call): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.stopped) throw new Error('The sandbox is stopped');
      const child = (this.child ??= start());
      const ended = (): void => reject(new Error("The sandbox's source database has ended"));
      child.once('exit', ended).once('message', (answer: Answer) => {
        child.off('exit', ended);
        if ('failure' in answer) reject(new Error(`The sandbox's source database failed: ${answer.failure}`));
        else resolve(answer.value as T);
      });
      child.send(call, (error) => error && ended());
    });
  }
}
