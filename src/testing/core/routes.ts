import { GoogleError } from './google-error';
import type { Handler, Method } from './http';

interface Route {
  readonly method: Method;
  readonly pattern: RegExp;
  readonly handler: Handler;
}

export class Routes {
  private readonly routes: Route[] = [];

  add(method: Method, pattern: string, handler: Handler): void {
    const source = pattern
      .replaceAll('.', '\\.')
      .replace(/\{(\w+)(\*?)\}/g, (_, name: string, many: string) => `(?<${name}>${many ? '.+' : '[^/]+'})`);
    const route = { method, pattern: new RegExp(`^${source}$`), handler };
    // `topics/{topic}` would also match `topics/T:getIamPolicy`, so custom verbs are tried first.
    if (/:\w+$/.test(pattern)) this.routes.unshift(route);
    else this.routes.push(route);
  }

  find(method: string, path: string): { handler: Handler; params: Readonly<Record<string, string>> } {
    for (const route of this.routes) {
      const match = route.method === method ? route.pattern.exec(path) : null;
      if (match) return { handler: route.handler, params: match.groups ?? {} };
    }
    // Not 404, which a caller reads as "it is gone", and not 501, which it retries.
    throw new GoogleError(400, `The sandbox does not serve ${method} ${path}`, { status: 'UNIMPLEMENTED' });
  }
}
