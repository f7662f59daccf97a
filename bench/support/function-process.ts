import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { frameworkMain } from '../../src/testing/functions/unpack';
import { send } from './http';

export interface Launch {
  readonly directory: string;
  readonly source: string;
  readonly probe: string;
  readonly env: Readonly<Record<string, string>>;
}

/** One instance of a function under the Functions Framework, on the real clock. */
export class FunctionProcess {
  private readonly child: ChildProcess;
  private readonly ended: Promise<unknown>;
  private readonly port: Promise<number>;

  constructor({ directory, source, probe, env }: Launch) {
    this.child = fork(frameworkMain(), ['--target=handler', `--source=${source}`], {
      cwd: directory,
      env,
      execArgv: ['--require', probe],
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    this.child.stdout?.resume();
    this.ended = once(this.child, 'close');
    this.port = this.answer();
  }

  /** Returns the status. */
  async call(body: object): Promise<number> {
    return (await send(`http://127.0.0.1:${await this.port}/`, body)).status;
  }

  /** In MB. */
  async peakMemory(): Promise<number> {
    await this.port;
    this.child.send('memory');
    return this.answer();
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.ended;
  }

  private answer(): Promise<number> {
    return Promise.race([
      once(this.child, 'message').then(([value]) => Number(value)),
      this.ended.then(() => Promise.reject(new Error('The function ended'))),
    ]);
  }
}
