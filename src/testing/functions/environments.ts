import { join } from 'node:path';
import { LOOPBACK, serveOnLoopback } from '../core/loopback';
import { TIME_VARIABLE } from '../core/process-protocol';
import type { RunningCloud } from '../core/start-cloud';

const TOKEN_SECONDS = 3600;

/** The bundle of a file in `processes/`. */
export function preload(name: 'clock' | 'function-host'): string {
  return join(__dirname, '../../../assets/sandbox', `${name}.js`);
}

/** Gives a child process the sandbox's APIs and time, and an identity from a token server of its own. */
export class Environments {
  private readonly tokenServers = new Map<string, Promise<string>>();

  /** @param home An empty directory, in which Google's libraries find none of the user's credentials. */
  constructor(
    private readonly cloud: RunningCloud,
    private readonly home: string,
  ) {}

  async of(principal: string, project: string): Promise<Record<string, string>> {
    const key = `${principal} ${project}`;
    const host = this.tokenServers.get(key) ?? this.serveTokens(principal, project);
    this.tokenServers.set(key, host);
    return {
      GUARDRAILS_API_ENDPOINT: this.cloud.url,
      GCE_METADATA_HOST: await host,
      GCE_METADATA_IP: await host,
      METADATA_SERVER_DETECTION: 'assume-present',
      GOOGLE_APPLICATION_CREDENTIALS: '',
      CLOUDSDK_CONFIG: this.home,
      HOME: this.home,
      APPDATA: this.home,
      NO_PROXY: LOOPBACK,
      [TIME_VARIABLE]: String(this.cloud.clock.now()),
    };
  }

  private async serveTokens(principal: string, project: string): Promise<string> {
    const token = { access_token: principal, expires_in: TOKEN_SECONDS, token_type: 'Bearer' };
    const answers = new Map([
      ['instance', ''],
      ['instance/service-accounts/default/email', principal],
      ['instance/service-accounts/default/token', JSON.stringify(token)],
      ['project/project-id', project],
      ['universe/universe-domain', 'googleapis.com'],
    ]);
    const server = await serveOnLoopback((request, response) => {
      const answer = answers.get(/^\/computeMetadata\/v1\/([^?]*)/.exec(request.url ?? '')?.[1] ?? '');
      response.writeHead(answer === undefined ? 404 : 200, { 'metadata-flavor': 'Google' }).end(answer);
    });
    this.cloud.onStop(server.close);
    return server.host;
  }
}
