import { AuditLogRoute } from 'cdktf-warehouse-guardrails';
import { newStack, synth } from './synth';

const route = (props) =>
  new AuditLogRoute(newStack(), 'route', { project: 'acme-dw', filter: 'severity>=ERROR', ...props });

it('makes a pull subscription that never expires, with backoff and dead letters', () => {
  const [deadLetters, subscription] = synth(route({})).all('pubsub_subscription');
  expect(subscription).not.toHaveProperty('push_config');
  expect(subscription).toMatchObject({
    expiration_policy: { ttl: '' },
    retry_policy: { minimum_backoff: '10s' },
    dead_letter_policy: { dead_letter_topic: deadLetters.topic },
  });
});

it.each([
  [{ projects: ['one', 'two', 'one'] }, 'logging_project_sink', 2],
  [{ folder: '12' }, 'logging_folder_sink', 1],
  [{ organization: '34' }, 'logging_organization_sink', 1],
])('lets each sink of %j publish', (props, type, count) => {
  const { ids, all } = synth(route(props));
  expect(ids(type)).toHaveLength(count);
  expect(all('pubsub_topic_iam_member').map(({ member }) => member)).toEqual(
    expect.arrayContaining(ids(type).map((id) => `\${google_${type}.${id}.writer_identity}`)),
  );
});

it('keeps Terraform from reading the filter as a template', () => {
  expect(synth(route({ filter: '"${a} %{b}"' })).all('logging_project_sink')[0].filter).toBe('"$${a} %%{b}"');
});

it.each([
  [{ filter: ' ' }, 'An empty one would route every log'],
  [{ folder: '1', projects: ['one'] }, 'Give only one of projects, folder and organization'],
  [{ maxDeliveryAttempts: 4 }, 'from 5 to 100'],
])('refuses %j', (props, message) => expect(() => route(props)).toThrow(message));
