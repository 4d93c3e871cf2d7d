// Converts the metres and seconds of a recording to the units that pilots use.

export const toFeet = (metres: number): number => metres / 0.3048;
export const toNauticalMiles = (metres: number): number => metres / 1852;
export const toKnots = (metresPerSecond: number): number => toNauticalMiles(metresPerSecond * 3600);
