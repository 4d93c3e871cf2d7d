// WebTransport and WebSocket, as the one kind of transport that a session knows.

export type TransportName = 'webtransport' | 'websocket';

export interface Receiver {
  receive(bytes: Uint8Array, isDatagram: boolean): void;
  /** `code` is the reason that the relay closed the connection with, if it gave one. */
  lost(detail: string, code?: number): void;
}

export interface Transport {
  readonly name: TransportName;
  listen(receiver: Receiver): void;
  stream(bytes: Uint8Array<ArrayBuffer>): void;
  /** Absent where the stream carries everything. */
  datagram?: (bytes: Uint8Array) => void;
  /** The largest datagram that it carries now. A larger one is dropped with no error. */
  maxDatagramSize?: () => number | undefined;
  /** Delivers what is on the stream first. */
  close(): void;
}

/** How long the relay has to receive our last messages before the connection closes. */
const CLOSE_TIMEOUT_MS = 900;
/** After a stream has failed, how long to wait for the relay to close the connection with its reason. */
const CLOSE_REASON_MS = 2000;
/** By default the browser queues one datagram, and a busy room sends several at once. */
const DATAGRAM_QUEUE = 256;

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function ignore(): void {}

/** These members differ between versions of the WebTransport standard. */
interface Datagrams {
  readable: ReadableStream<Uint8Array>;
  maxDatagramSize?: number;
  writable?: WritableStream<Uint8Array>;
  createWritable?: () => WritableStream<Uint8Array>;
}

async function readAll(source: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => void): Promise<void> {
  const reader = source.getReader();
  for (let chunk; !(chunk = await reader.read()).done;) take(chunk.value);
}

/** A browser discards the unread part of a stream that fails, which may hold the relay's close frame. */
async function reportFailure(session: WebTransport, error: unknown, receiver: Receiver): Promise<void> {
  const timeout = new Promise<void>((resolve) => setTimeout(resolve, CLOSE_REASON_MS));
  const closed = await Promise.race([session.closed.catch(ignore), timeout]);
  if (closed?.closeCode) receiver.lost(closed.reason ?? '', closed.closeCode);
  else receiver.lost(describe(error));
}

/** `signal` gives up the attempt, and does nothing once it has succeeded. */
export async function openWebTransport(
  url: string,
  digests: Uint8Array<ArrayBuffer>[],
  signal: AbortSignal,
): Promise<Transport> {
  const serverCertificateHashes = digests.map((value) => ({ algorithm: 'sha-256', value }));
  const session = new WebTransport(url, digests.length > 0 ? { serverCertificateHashes } : {});
  const end = (): void => {
    try {
      session.close();
    } catch {
      // Some browsers throw if it has not opened, or has ended.
    }
  };
  session.closed.catch(ignore);
  signal.addEventListener('abort', end);
  try {
    await session.ready;
    const stream = await session.createBidirectionalStream();
    const writer = stream.writable.getWriter();
    const datagrams = session.datagrams as Datagrams;
    const queue = 'incomingMaxBufferedDatagrams' in datagrams ? 'MaxBufferedDatagrams' : 'HighWaterMark';
    Object.assign(datagrams, { [`incoming${queue}`]: DATAGRAM_QUEUE });
    const sender = (datagrams.createWritable?.() ?? datagrams.writable)?.getWriter();
    return {
      name: 'webtransport',
      listen(receiver) {
        readAll(datagrams.readable, (bytes) => receiver.receive(bytes, true)).catch(ignore);
        void readAll(stream.readable as ReadableStream<Uint8Array>, (bytes) => receiver.receive(bytes, false))
          .then(
            () => receiver.lost('the relay ended its stream'),
            (error) => reportFailure(session, error, receiver),
          )
          .then(end);
      },
      // A failure is reported by the reader.
      stream: (bytes) => void writer.write(bytes).catch(ignore),
      datagram: sender && ((bytes) => void sender.write(bytes).catch(ignore)),
      maxDatagramSize: () => datagrams.maxDatagramSize,
      close() {
        writer.close().catch(ignore);
        setTimeout(end, CLOSE_TIMEOUT_MS);
      },
    };
  } catch (error) {
    end();
    throw error;
  } finally {
    signal.removeEventListener('abort', end);
  }
}

export function openWebSocket(url: string, signal: AbortSignal): Promise<Transport> {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url);
    const close = (): void => socket.close();
    socket.binaryType = 'arraybuffer';
    signal.addEventListener('abort', close);
    // A browser does not tell a page why.
    socket.onerror = socket.onclose = () => reject(new Error('it did not open'));
    socket.onopen = () => {
      signal.removeEventListener('abort', close);
      resolve({
        name: 'websocket',
        listen(receiver) {
          socket.onerror = socket.onclose = () => receiver.lost('the WebSocket closed');
          socket.onmessage = ({ data }) => {
            if (typeof data === 'string') receiver.lost('the server sends text, so it is no relay');
            else receiver.receive(new Uint8Array(data as ArrayBuffer), false);
          };
        },
        stream: (bytes) => socket.readyState === socket.OPEN && socket.send(bytes),
        close,
      });
    };
  });
}
