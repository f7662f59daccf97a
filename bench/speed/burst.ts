import { atMost, type Figure, whole } from '../support/figures';
import { Warehouse } from '../support/warehouse';

const TABLES = 500;
const EVENTS_PER_TABLE = 10;

/** Every seat of every instance that the deployment allows is kept busy, and a table's events arrive together. */
export function burst(): Promise<Figure[]> {
  return Warehouse.use(async (warehouse) => {
    const service = warehouse.guardrails.stream?.function.function.serviceConfigInput;
    const instances = Array.from({ length: service?.maxInstanceCount ?? 1 }, () => warehouse.start());
    const seats = Array.from({ length: service?.maxInstanceRequestConcurrency ?? 1 }, () => instances).flat();
    const created = [];
    while (created.length < TABLES) created.push(await warehouse.createTable());
    const pushes = created.flatMap(({ push }) => Array<object>(EVENTS_PER_TABLE).fill(push));

    let refused = 0;
    const startedAt = performance.now();
    const queue = pushes.values();
    await Promise.all(
      seats.map(async (instance) => {
        for (const push of queue) if ((await instance.call(push)) >= 300) refused++;
      }),
    );
    const seconds = (performance.now() - startedAt) / 1000;

    const { calls } = warehouse;
    const patches = calls.filter(({ method, status }) => method === 'PATCH' && status === 200);
    const deadLetters = calls.filter(({ path }) => path.endsWith(':publish'));
    const tags = await Promise.all(created.map(({ table }) => warehouse.emailTag(table)));
    const memory = Math.max(...(await Promise.all(instances.map((instance) => instance.peakMemory()))));
    return [
      {
        what: `Burst of ${whole(pushes.length)} events on ${TABLES} tables`,
        figure: `${seconds.toFixed(1)} s, ${whole(calls.length)} API calls, ${refused} to redeliver`,
      },
      atMost('Burst: tables left untagged', tags.filter((tag) => !tag).length, 0),
      atMost('Burst: dead letters', deadLetters.length, 0),
      atMost('Burst: successful patches a table', patches.length / TABLES, 1.1),
      atMost('Burst: peak memory of an instance', Math.round(memory), 256, ' MB'),
    ];
  });
}
