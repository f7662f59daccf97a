import type { GoogleApi } from './google-api';

export interface Message {
  /** Base64. */
  readonly data?: string;
  readonly attributes?: Readonly<Record<string, string>>;
}

export interface ReceivedMessage {
  readonly ackId: string;
  readonly message: Message & { readonly messageId: string; readonly publishTime: string };
}

const MESSAGES_PER_CALL = 500;

export function jsonMessage(value: object): Message {
  return { data: Buffer.from(JSON.stringify(value)).toString('base64') };
}

export function textOf(message: Message): string {
  return Buffer.from(message.data ?? '', 'base64').toString();
}

/** Topics and subscriptions are given by full name, such as `projects/P/topics/T`. */
export class PubSub {
  constructor(private readonly api: GoogleApi) {}

  async publish(topic: string, messages: readonly Message[]): Promise<void> {
    for (let start = 0; start < messages.length; start += MESSAGES_PER_CALL) {
      await this.post(`${topic}:publish`, { messages: messages.slice(start, start + MESSAGES_PER_CALL) });
    }
  }

  /** An empty answer does not prove that the subscription is empty. */
  async pull(subscription: string, maxMessages: number): Promise<ReceivedMessage[]> {
    const reply = await this.post<{ receivedMessages?: ReceivedMessage[] }>(`${subscription}:pull`, {
      maxMessages,
    });
    return reply.receivedMessages ?? [];
  }

  async acknowledge(subscription: string, ackIds: readonly string[]): Promise<void> {
    if (ackIds.length > 0) await this.post(`${subscription}:acknowledge`, { ackIds });
  }

  /** Hands messages back for redelivery. */
  async release(subscription: string, ackIds: readonly string[]): Promise<void> {
    if (ackIds.length > 0)
      await this.post(`${subscription}:modifyAckDeadline`, { ackIds, ackDeadlineSeconds: 0 });
  }

  private post<T>(call: string, body: object): Promise<T> {
    return this.api.json<T>({
      service: 'pubsub',
      method: 'POST',
      path: `/v1/${call}`,
      body,
      timeoutMs: 100_000,
    });
  }
}
