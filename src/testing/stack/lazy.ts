import type { Block } from '../core/cloud';

/** An object whose members are worked out when first read, so that references resolve in any order. */
export function lazyObject(makers: Iterable<readonly [name: string, make: () => unknown]>): Block {
  const target = {};
  for (const [name, make] of makers) {
    Object.defineProperty(target, name, { enumerable: true, configurable: true, get: once(name, make) });
  }
  return target;
}

export function lazyMap(source: Block | undefined, make: (value: unknown, name: string) => unknown): Block {
  return lazyObject(Object.entries(source ?? {}).map(([name, value]) => [name, () => make(value, name)]));
}

function once(name: string, make: () => unknown): () => unknown {
  let made: { value: unknown } | undefined;
  let making = false;
  return () => {
    if (making) throw new Error(`${name} refers to itself`);
    making = true;
    try {
      return (made ??= { value: make() }).value;
    } finally {
      making = false;
    }
  };
}
