// The colours and the shapes of objects, and the one kind of primitive that draws shapes, trails and ribbons.

import * as Cesium from 'cesium';
import type { AcmiObject, Transform } from 'motionsync/acmi';

const { Cartesian3, Color, ComponentDatatype, GeometryAttribute, Matrix4, PrimitiveType } = Cesium;

const COLORS: Record<string, string> = {
  red: '#ff7168',
  orange: '#ffa657',
  yellow: '#f0dc62',
  green: '#7fdc82',
  cyan: '#5fdde6',
  blue: '#62a8ff',
  violet: '#c09bff',
  grey: '#9aa5b8',
};
export const cssColor = ({ color }: AcmiObject) => COLORS[color ?? ''] ?? '#dfe5f0';

/** Triangles of the left half, as x ahead, y to the left and z up. A shape is about 1 long. */
// prettier-ignore
const HALVES: Record<string, number[]> = {
  aircraft: [
    0.25, 0, 0,   -0.25, 0.42, 0,    -0.22, 0, 0,
    -0.25, 0, 0,  -0.52, 0.2, 0,     -0.45, 0, 0,
    0.55, 0, 0,   0.1, 0.07, 0,      0.1, 0, 0.08,
    -0.5, 0, 0,   0.1, 0.07, 0,      0.1, 0, 0.08,
    -0.18, 0, 0,  -0.52, 0, 0.26,    -0.46, 0, 0,
  ],
  helicopter: [
    0.35, 0, 0,   0.1, 0.14, 0,      0.1, 0, 0.16,
    -0.55, 0, 0.1, 0.1, 0.14, 0,     0.1, 0, 0.16,
    0.08, 0, 0.2, 0.42, 0.3, 0.2,    0.36, 0.36, 0.2,
    0.08, 0, 0.2, -0.26, 0.3, 0.2,   -0.2, 0.36, 0.2,
  ],
  missile: [
    0.35, 0, 0,   -0.3, 0.05, 0,     -0.3, 0, 0.05,
    -0.1, 0, 0,   -0.35, 0.14, 0,    -0.3, 0, 0,
    -0.1, 0, 0,   -0.35, 0, 0.14,    -0.3, 0, 0,
  ],
  hull: [
    0.4, 0, 0,    0.1, 0.13, 0,      -0.1, 0, 0.16,
    0.1, 0.13, 0, -0.35, 0.13, 0,    -0.1, 0, 0.16,
    -0.35, 0, 0,  -0.35, 0.13, 0,    -0.1, 0, 0.16,
  ],
};
Object.assign(HALVES, {
  bomb: HALVES.missile,
  ship: HALVES.hull,
  vehicle: HALVES.hull,
  antiAircraft: HALVES.hull,
});

export const hasShape = ({ kind }: AcmiObject) => kind in HALVES;
export const positionOf = ({ lon, lat, alt }: Transform) => Cartesian3.fromDegrees(lon, lat, alt);

/** From a shape's own axes to the globe's. Cesium counts its heading from the east. */
export function placement(transform: Transform, position = positionOf(transform)): Cesium.Matrix4 {
  const { yaw, heading, pitch, roll } = transform;
  const angles = Cesium.HeadingPitchRoll.fromDegrees((yaw ?? heading ?? 0) - 90, pitch ?? 0, roll ?? 0);
  return Cesium.Transforms.headingPitchRollToFixedFrame(position, angles);
}

/** Collects coloured vertices. */
export class Mesh {
  readonly #positions: number[] = [];
  readonly #colors: number[] = [];

  add({ x, y, z }: Cesium.Cartesian3, { red, green, blue }: Cesium.Color, alpha = 1): void {
    this.#positions.push(x, y, z);
    this.#colors.push(red, green, blue, alpha);
  }

  toPrimitive(primitiveType: Cesium.PrimitiveType, translucent: boolean): Cesium.Primitive | undefined {
    if (this.#positions.length === 0) return undefined;
    const attributes = {
      position: new GeometryAttribute({
        componentDatatype: ComponentDatatype.DOUBLE,
        componentsPerAttribute: 3,
        values: new Float64Array(this.#positions),
      }),
      color: new GeometryAttribute({
        componentDatatype: ComponentDatatype.FLOAT,
        componentsPerAttribute: 4,
        values: new Float32Array(this.#colors),
      }),
    } as Cesium.GeometryAttributes;
    const boundingSphere = Cesium.BoundingSphere.fromVertices(this.#positions);
    return new Cesium.Primitive({
      geometryInstances: new Cesium.GeometryInstance({
        geometry: new Cesium.Geometry({ attributes, primitiveType, boundingSphere }),
      }),
      appearance: new Cesium.PerInstanceColorAppearance({ flat: true, translucent }),
      modelMatrix: Matrix4.IDENTITY.clone(),
      asynchronous: false,
      allowPicking: false,
    });
  }
}

export function shapeOf(object: AcmiObject): Cesium.Primitive {
  const [mesh, half, color] = [new Mesh(), HALVES[object.kind]!, Color.fromCssColorString(cssColor(object))];
  for (const side of [1, -1]) {
    for (let first = 0; first < half.length; first += 3) {
      const [x, y, z] = half.slice(first, first + 3) as [number, number, number];
      // High points are lighter and the right side is darker, so that the attitude can be read without light.
      const shade = z > 0 ? color.brighten(0.65, new Color()) : color.darken(side > 0 ? 0 : 0.2, new Color());
      mesh.add(new Cartesian3(x, side * y, z), shade);
    }
  }
  return mesh.toPrimitive(PrimitiveType.TRIANGLES, false)!;
}
