import { randomUUID } from 'node:crypto';
import type { Message, ReceivedMessage } from '../../clients/pubsub';
import type { Deployment, Route } from '../deployment/deployment';
import { needing } from '../deployment/permission';

/** `waiting` is what a dry run leaves. `failed-again` came back while this replay was still at work. */
export type Outcome = 'replayed' | 'discarded' | 'waiting' | 'failed-again';

export interface Letter {
  readonly outcome: Outcome;
  readonly cause: string;
  readonly message: ReceivedMessage['message'];
}

export interface ReplayOptions {
  readonly dryRun?: boolean;
  /** Messages whose cause holds this text are dropped. */
  readonly discard?: string;
}

/** Stays on a message that fails again, whoever parks it, so a replay knows its own and ends. */
const REPLAY_MARK = 'guardrailsReplay';
/** What a message gained as a dead letter, and the keys that Pub/Sub lets nobody publish. */
const NOT_REPUBLISHED = /^(guardrailsCause$|CloudPubSubDeadLetter|goog)/;

const MESSAGES_PER_PULL = 200;
/** Pub/Sub takes 10 MB in one request. */
const CHARACTERS_PER_PUBLISH = 5_000_000;
/** One empty answer does not prove that a subscription is empty. */
const IDLE_PULLS = 2;

function causeOf({ attributes = {} }: Message): string {
  const deliveries = attributes.CloudPubSubDeadLetterSourceDeliveryCount;
  return (
    attributes.guardrailsCause ?? (deliveries ? `Pub/Sub gave up after ${deliveries} deliveries` : 'unknown')
  );
}

function bySize(messages: readonly Message[]): Message[][] {
  const batches: Message[][] = [];
  let room = 0;
  for (const message of messages) {
    const size = JSON.stringify(message).length;
    if (size > room) {
      batches.push([]);
      room = CHARACTERS_PER_PUBLISH;
    }
    batches.at(-1)?.push(message);
    room -= size;
  }
  return batches;
}

/** Moves one route's dead letters back to its topic. A message is acknowledged only once it is published again. */
export async function replayRoute(
  deployment: Deployment,
  { topic, deadLetterSubscription: subscription }: Route,
  { dryRun, discard }: ReplayOptions,
  report: (letter: Letter) => void,
): Promise<void> {
  const { pubsub } = deployment;
  const mark = randomUUID();
  const outcomeOf = (message: Message): Outcome => {
    if (message.attributes?.[REPLAY_MARK] === mark) return 'failed-again';
    if (dryRun) return 'waiting';
    return discard && causeOf(message).includes(discard) ? 'discarded' : 'replayed';
  };
  const fresh = ({ data, attributes = {} }: Message): Message => {
    const kept = Object.entries(attributes).filter(([key]) => !NOT_REPUBLISHED.test(key));
    return { data, attributes: { ...Object.fromEntries(kept), [REPLAY_MARK]: mark } };
  };
  const staysParked = ({ message }: ReceivedMessage): boolean =>
    ['waiting', 'failed-again'].includes(outcomeOf(message));

  const seen = new Set<string>();
  /** The ack id of each message that we hold, by message id. */
  const held = new Map<string, string>();
  try {
    for (let idle = 0; idle < IDLE_PULLS;) {
      const pulled = await needing(
        'pubsub.subscriptions.consume',
        subscription,
        pubsub.pull(subscription, MESSAGES_PER_PULL),
      );
      for (const { message, ackId } of pulled) held.set(message.messageId, ackId);
      const letters = pulled
        .filter(({ message }) => !seen.has(message.messageId) && seen.add(message.messageId))
        .map(({ message }) => ({ message, outcome: outcomeOf(message), cause: causeOf(message) }));
      idle = letters.length > 0 ? 0 : idle + 1;

      const replayed = letters
        .filter(({ outcome }) => outcome === 'replayed')
        .map(({ message }) => fresh(message));
      for (const batch of bySize(replayed)) await deployment.publish(topic, batch);
      letters.forEach(report);
      const done = pulled.filter((received) => !staysParked(received));
      await pubsub.acknowledge(
        subscription,
        done.map(({ ackId }) => ackId),
      );
      for (const { message } of done) held.delete(message.messageId);
    }
  } finally {
    const ackIds = [...held.values()];
    for (let start = 0; start < ackIds.length; start += MESSAGES_PER_PULL) {
      // If this fails, they come back by themselves when their deadline passes.
      await pubsub
        .release(subscription, ackIds.slice(start, start + MESSAGES_PER_PULL))
        .catch(() => undefined);
    }
  }
}
