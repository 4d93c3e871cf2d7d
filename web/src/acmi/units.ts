// Converts the metres and seconds of a recording to the units that pilots use.

/** The units in which to show a measurement. Everything else in this module is metric. */
export interface Units {
  /** Converts an altitude, or a difference between two. */
  altitude(metres: number): number;
  distance(metres: number): number;
  speed(metresPerSecond: number): number;
}

const METRES_PER_FOOT = 0.3048;
const METRES_PER_NAUTICAL_MILE = 1852;
const unchanged = (value: number) => value;

export const Units: {
  /** Metres, and metres a second. */
  readonly metric: Units;
  /** Feet for altitudes, nautical miles for distances, and knots. */
  readonly aviation: Units;
} = {
  metric: { altitude: unchanged, distance: unchanged, speed: unchanged },
  aviation: {
    altitude: (metres) => metres / METRES_PER_FOOT,
    distance: (metres) => metres / METRES_PER_NAUTICAL_MILE,
    speed: (metresPerSecond) => (metresPerSecond * 3600) / METRES_PER_NAUTICAL_MILE,
  },
};
