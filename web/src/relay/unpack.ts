// MessagePack to plain values.

/** Reads what the core wrote, so it checks nothing. */
export function unpack(source: Uint8Array): unknown {
  const numbers = new DataView(source.buffer, source.byteOffset);
  let at = 0;

  const skip = (count: number): number => (at += count) - count;
  const integer = (power: number, isSigned = false): number => {
    let sum = isSigned ? numbers.getInt8(at++) : source[at++]!;
    for (let left = 1 << power; --left;) sum = sum * 256 + source[at++]!;
    return sum;
  };
  const text = (length: number): string => {
    const part = source.subarray(skip(length), at);
    return part.every((byte) => byte < 0x80) && length < 32
      ? String.fromCharCode.apply(null, part as unknown as number[])
      : new TextDecoder('utf-8', { ignoreBOM: true }).decode(part);
  };
  const list = (length: number): unknown[] => Array.from({ length }, read);
  const map = (length: number): object => {
    const entries: Record<string, unknown> = {};
    while (length--) entries[read() as string] = read();
    return entries;
  };

  function read(): unknown {
    const marker = source[at++]!;
    if (marker < 0x80 || marker >= 0xe0) return (marker << 24) >> 24;
    if (marker < 0x90) return map(marker & 0x0f);
    if (marker < 0xa0) return list(marker & 0x0f);
    if (marker < 0xc0) return text(marker & 0x1f);
    if (marker < 0xca) return marker === 0xc0 ? null : marker === 0xc3;
    if (marker < 0xcc) return marker === 0xca ? numbers.getFloat32(skip(4)) : numbers.getFloat64(skip(8));
    if (marker < 0xd4) return integer(marker & 3, marker >= 0xd0);
    if (marker < 0xdc) return text(integer(marker - 0xd9));
    return (marker < 0xde ? list : map)(integer(1 + (marker & 1)));
  }
  return read();
}
