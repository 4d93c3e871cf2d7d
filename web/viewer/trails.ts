// The recent path of each object: read from the player a little at a time, and drawn as lines and ribbons.

import * as Cesium from 'cesium';
import type { Frame, Player, Transform } from 'motionsync/acmi';

import { placement, positionOf, type Mesh } from './shapes.js';

const { Cartesian3, Matrix4 } = Cesium;

/** This many points make a smooth curve of any length. */
const POINTS = 100;

export interface Point {
  readonly at: number;
  readonly position: Cesium.Cartesian3;
  /** Toward the left wing tip, if the recording has an attitude. */
  readonly wing: Cesium.Cartesian3 | undefined;
}

export function pointOf(at: number, transform: Transform): Point {
  const position = positionOf(transform);
  const axes = transform.roll === null ? undefined : placement(transform, position);
  return {
    at,
    position,
    wing: axes && Matrix4.multiplyByPointAsVector(axes, Cartesian3.UNIT_Y, new Cartesian3()),
  };
}

export class Trails {
  #byLife = new Map<number, Point[]>();
  #loaded = { until: -Infinity, seconds: 0 };

  of(life: number): readonly Point[] {
    return this.#byLife.get(life) ?? [];
  }

  /** Reads only what is new, unless time has jumped or the length has changed. */
  async update(player: Player, { at }: Frame, seconds: number): Promise<void> {
    const [spacing, oldest] = [seconds / POINTS, at - seconds];
    const goesOn =
      seconds === this.#loaded.seconds && at >= this.#loaded.until && oldest < this.#loaded.until;
    if (goesOn && at - this.#loaded.until < spacing) return;
    const news =
      seconds > 0 ? await player.trails({ from: goesOn ? this.#loaded.until : oldest, to: at, spacing }) : [];
    const trails = goesOn ? this.#byLife : new Map<number, Point[]>();
    for (const [life, recorded] of news) {
      const points = trails.get(life) ?? [];
      const fresh = recorded.filter((point) => point.at >= (points.at(-1)?.at ?? -Infinity) + spacing / 2);
      trails.set(life, points.concat(fresh.map((point) => pointOf(point.at, point))));
    }
    for (const [life, points] of trails) {
      while (points[0] && points[0].at < oldest) points.shift();
      if (points.length === 0) trails.delete(life);
    }
    [this.#byLife, this.#loaded] = [trails, { until: at, seconds }];
  }
}

type Fade = (point: Point) => number;

export function addLine(mesh: Mesh, points: readonly Point[], color: Cesium.Color, fade: Fade): void {
  for (let next = 1; next < points.length; next++)
    for (const point of [points[next - 1]!, points[next]!]) mesh.add(point.position, color, fade(point));
}

/** The surface that the wings sweep out. */
export function addRibbon(
  mesh: Mesh,
  points: readonly Point[],
  color: Cesium.Color,
  fade: Fade,
  halfSpan: number,
): void {
  const addTip = (point: Point, side: number) => {
    const offset = Cartesian3.multiplyByScalar(
      point.wing ?? Cartesian3.ZERO,
      side * halfSpan,
      new Cartesian3(),
    );
    mesh.add(Cartesian3.add(point.position, offset, offset), color, fade(point) * (side > 0 ? 0.55 : 0.25));
  };
  for (let next = 1; next < points.length; next++) {
    const [a, b] = [points[next - 1]!, points[next]!];
    [a, a, b, a, b, b].forEach((point, corner) => addTip(point, corner % 2 ? -1 : 1));
  }
}
