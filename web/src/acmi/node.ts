// The few parts of Node that are used. They are loaded at run time, so that a bundler never looks for them.

export interface NodePort {
  postMessage(message: unknown): void;
  on(event: 'message' | 'error', listener: (value: never) => void): void;
}

export interface NodeWorker extends NodePort {
  ref(): void;
  unref(): void;
  terminate(): Promise<unknown>;
}

type Transfer = (file: number, bytes: Uint8Array, offset: number, length: number, position: number) => number;

interface Modules {
  worker_threads: {
    Worker: new (source: string, options: { eval: true; execArgv: string[] }) => NodeWorker;
    parentPort: NodePort;
  };
  fs: {
    openSync(path: string, flags: string, mode?: number): number;
    closeSync(file: number): void;
    fstatSync(file: number): { size: number };
    unlinkSync(path: string): void;
    readSync: Transfer;
    writeSync: Transfer;
  };
  os: { tmpdir(): string };
}

type Load = <Name extends keyof Modules>(name: Name) => Modules[Name];

/** Undefined in a browser. */
export const nodeModule = (globalThis as { process?: { getBuiltinModule?: Load } }).process?.getBuiltinModule;
