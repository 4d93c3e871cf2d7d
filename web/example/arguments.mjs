// The command line of the examples.

import { parseArgs } from 'node:util';

/** Gives the options' values in order, or ends the program. Each option is `[default, least, most]`. */
export function readNumbers(usage, numbers) {
  const options = { help: { type: 'boolean' } };
  for (const name in numbers) options[name] = { type: 'string' };
  try {
    const { values } = parseArgs({ options });
    if (values.help) {
      console.log(usage);
      process.exit(0);
    }
    return Object.entries(numbers).map(([name, [usual, least, most]]) => {
      const value = Number(values[name] ?? usual);
      if (Number.isInteger(value) && value >= least && value <= most) return value;
      throw new Error(`--${name} must be a whole number from ${least} to ${most}`);
    });
  } catch (error) {
    console.error(`${error.message}\n${usage}`);
    process.exit(2);
  }
}
