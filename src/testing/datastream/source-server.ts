import { keyword, splitAt, tokenize } from '../../rules/source/ddl-tokens';
import type { Instance } from '../../rules/source/settings';
import type { Cloud } from '../core/cloud';
import { pgAuditEntries, serverLogEntries } from './ddl-log';
import { EmbeddedPostgres } from './embedded-postgres';
import type { SourceBehavior } from './options';
import type { Outcome, PostgresCalls, TableChanges } from './postgres-protocol';

const DDL_LOGS = { pgaudit: pgAuditEntries, log_statement: serverLogEntries, off: () => [] };

/** One source database, which several streams can read. */
export class SourceServer {
  readonly postgres = new EmbeddedPostgres();
  readonly subscribers: ((changes: TableChanges) => void)[] = [];
  ddlLog: Required<SourceBehavior>['ddlLog'] = 'pgaudit';
  dataApi = true;
  private statements = 0;

  constructor(
    private readonly cloud: Cloud,
    readonly instance: Instance | undefined,
    readonly database: string,
  ) {
    cloud.onStop(() => this.postgres.stop());
  }

  sql(text: string): Promise<Record<string, unknown>[]> {
    return this.postgres.use(async (calls) => {
      let last: Outcome | undefined;
      for (const tokens of splitAt(';', tokenize('postgres', text))) {
        const end = tokens.at(-1);
        const statement = text.slice(tokens[0]?.at, end && end.at + end.text.length);
        last = await this.run(calls, statement, `${keyword(tokens[0])} ${keyword(tokens[1])}`);
      }
      if (last?.inTransaction) {
        await calls.run('ROLLBACK');
        throw new Error('The SQL left a transaction open, so it was rolled back. End it in the same call.');
      }
      return last?.rows ?? [];
    });
  }

  private async run(calls: PostgresCalls, statement: string, command: string): Promise<Outcome> {
    const outcome = await calls.run(statement);
    const { instance, database, cloud } = this;
    const { error } = outcome;
    if (instance && /^(CREATE|ALTER|DROP) /.test(command)) {
      const ddl = {
        instance,
        database,
        time: cloud.clock.now(),
        number: ++this.statements,
        command,
        statement,
        error,
      };
      for (const entry of DDL_LOGS[this.ddlLog](ddl)) cloud.log(entry);
    }
    if (error !== undefined) throw new Error(`The source database refused a statement: ${error}`);
    for (const changes of outcome.committed) this.subscribers.forEach((subscriber) => subscriber(changes));
    return outcome;
  }
}
