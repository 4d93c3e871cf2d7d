// Keeps the pages of a timeline that do not fit in memory, in a temporary file.

import { nodeModule } from './node.js';

interface TemporaryFile {
  /** Both return the number of bytes. */
  read(into: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
}

/** A page is a list of blocks, so the space of any page can be used again for any other. */
const BLOCK_BYTES = 32 << 10;
const FOLDER = 'motionsync-pages';
/** A younger file may belong to a worker that has not locked it yet. */
const ABANDONED_AFTER_MS = 10_000;

export class PageStore {
  readonly #pages = new Map<number, { blocks: number[]; length: number }>();
  readonly #free: number[] = [];
  #blockCount = 0;

  constructor(
    private readonly file: TemporaryFile,
    private readonly maxBytes: number,
    /** Deletes the file. */
    readonly close: () => Promise<void> = () => Promise.resolve(),
  ) {}

  /** Where a browser has no private file system, the pages stay in memory, up to `maxMemoryBytes`. */
  static async create(maxBytes: number, maxMemoryBytes: number): Promise<PageStore> {
    if (nodeModule) return new PageStore(nodeFile(nodeModule), maxBytes);
    const opened = await privateFile().catch(() => undefined);
    return opened
      ? new PageStore(opened.file, maxBytes, opened.close)
      : new PageStore(memoryFile(), maxMemoryBytes);
  }

  put(key: number, page: Uint8Array): void {
    const blocks: number[] = [];
    this.#pages.set(key, { blocks, length: page.length });
    try {
      for (let start = 0; start < page.length; start += BLOCK_BYTES) {
        if (this.#free.length === 0 && this.#blockCount * BLOCK_BYTES >= this.maxBytes)
          throw new Error(`the store is at its limit of ${this.maxBytes} bytes`);
        const [block, bytes] = [
          this.#free.pop() ?? this.#blockCount++,
          page.subarray(start, start + BLOCK_BYTES),
        ];
        blocks.push(block);
        if (this.file.write(bytes, { at: block * BLOCK_BYTES }) !== bytes.length)
          throw new Error('the disk is full');
      }
    } catch (error) {
      this.discard(key);
      throw error;
    }
  }

  get(key: number): Uint8Array {
    const { blocks, length } = this.#pages.get(key)!;
    const page = new Uint8Array(length);
    blocks.forEach((block, index) => {
      const into = page.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
      if (this.file.read(into, { at: block * BLOCK_BYTES }) !== into.length)
        throw new Error('a page is cut off');
    });
    return page;
  }

  discard(key: number): void {
    for (const block of this.#pages.get(key)?.blocks ?? []) this.#free.push(block);
    this.#pages.delete(key);
  }
}

/** The file is created when first needed, and has no name from then on. It goes when the worker ends. */
function nodeFile(load: NonNullable<typeof nodeModule>): TemporaryFile {
  const fs = load('fs');
  let file: number | undefined;
  const open = (): number => {
    const path = `${load('os').tmpdir()}/${FOLDER}-${crypto.randomUUID()}`;
    file = fs.openSync(path, 'wx+', 0o600);
    fs.unlinkSync(path);
    return file;
  };
  return {
    read: (into, { at }) => fs.readSync(file ?? open(), into, 0, into.length, at),
    write: (bytes, { at }) => fs.writeSync(file ?? open(), bytes, 0, bytes.length, at),
  };
}

/** A file in the origin-private file system. */
async function privateFile(): Promise<{ file: TemporaryFile; close: () => Promise<void> }> {
  const root = await navigator.storage.getDirectory();
  const folder = await root.getDirectoryHandle(FOLDER, { create: true });
  // A tab that is closed leaves its file behind. One that is still in use is locked, and cannot be removed.
  for await (const old of (folder as unknown as { keys(): AsyncIterable<string> }).keys()) {
    if (Date.now() - parseInt(old) > ABANDONED_AFTER_MS) await folder.removeEntry(old).catch(() => {});
  }
  const name = `${Date.now()}-${crypto.randomUUID()}`;
  const handle = (await folder.getFileHandle(name, { create: true })) as unknown as {
    createSyncAccessHandle(): Promise<TemporaryFile & { close(): void }>;
  };
  const file = await handle.createSyncAccessHandle();
  return { file, close: () => (file.close(), folder.removeEntry(name)) };
}

function memoryFile(): TemporaryFile {
  const blocks = new Map<number, Uint8Array>();
  return {
    read: (into, { at }) => (into.set(blocks.get(at)!), into.length),
    write: (bytes, { at }) => (blocks.set(at, bytes.slice()), bytes.length),
  };
}
