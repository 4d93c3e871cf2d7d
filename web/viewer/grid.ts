// Lines of longitude and latitude around the middle of the view. The map has no detail at the scale of a
// fight, so these show where the ground is and how things move over it.

import * as Cesium from 'cesium';

import type { Mesh } from './shapes.js';

const { Cartesian2, Cartesian3, Cartographic, Color } = Cesium;

const METRES_PER_DEGREE = 111_000;
/** The grid fades out over this many cells. */
const CELLS = 12;
/** From farther away, the map itself has enough detail. */
const MAX_RANGE_METRES = 2e6;

export function addGrid(mesh: Mesh, { camera, canvas }: Cesium.Scene): void {
  const middle = camera.pickEllipsoid(new Cartesian2(canvas.clientWidth / 2, canvas.clientHeight / 2));
  const range = middle ? Cartesian3.distance(middle, camera.positionWC) : Infinity;
  if (!middle || range > MAX_RANGE_METRES) return;
  const step = 2 ** Math.round(Math.log2(range / 8 / METRES_PER_DEGREE));
  const { longitude, latitude } = Cartographic.fromCartesian(middle);
  const [lon, lat] = [longitude, latitude].map((radians) => Cesium.Math.toDegrees(radians) / step) as [
    number,
    number,
  ];
  const add = (east: number, north: number) => {
    const [x, y] = [Math.round(lon) + east, Math.round(lat) + north];
    const strength = Math.max(0, 1 - Math.hypot(x - lon, y - lat) / CELLS);
    mesh.add(Cartesian3.fromDegrees(x * step, y * step), Color.WHITE, 0.13 * strength);
  };
  for (let line = -CELLS; line <= CELLS; line++) {
    for (let cell = -CELLS; cell < CELLS; cell++) {
      for (const end of [cell, cell + 1]) add(line, end);
      for (const end of [cell, cell + 1]) add(end, line);
    }
  }
}
