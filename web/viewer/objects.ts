// Draws a frame's objects. It adds, restyles and removes only those that differ from the previous frame.

import * as Cesium from 'cesium';
import type { AcmiObject, Frame } from 'motionsync/acmi';

import { addGrid } from './grid.js';
import { altitude, byId, element, isPressed, shorten } from './page.js';
import { cssColor, hasShape, Mesh, placement, shapeOf } from './shapes.js';
import { addLine, addRibbon, pointOf, Trails, type Point } from './trails.js';

const { BoundingSphere, Cartesian2, Cartesian3, Color, Matrix4, PrimitiveType } = Cesium;

/** A shape keeps this size on the screen, until the camera is so near that the real thing is larger. */
const SHAPE_PIXELS = 38;
const REAL_METRES = 15;
/** Further objects are dots with no trail, so that a crowd stays fluent. */
const MAX_SHAPES = 300;
const MAX_LABELS = 60;
const PICK_PIXELS = 20;
/** Places for a label: how far along its width and its height the object is. */
const LABEL_SLOTS = [[0, 1], [1, 1], [0, 0], [1, 0]] as const; // prettier-ignore

const UNITS = ['aircraft', 'helicopter', 'unknown', 'ship', 'antiAircraft', 'vehicle', 'person'];
export const isUnit = ({ kind }: AcmiObject) => UNITS.includes(kind);
export const flies = ({ kind }: AcmiObject) => UNITS.slice(0, 3).includes(kind);
const isClutter = ({ kind }: AcmiObject) => ['decoy', 'shell', 'debris'].includes(kind);

interface Drawn {
  object: AcmiObject;
  point: Point;
  readonly style: string;
  readonly color: Cesium.Color;
  readonly body: Cesium.Primitive | Cesium.PointPrimitive;
  label?: HTMLElement;
  onScreen?: Cesium.Cartesian2 | undefined;
}

export class Objects {
  readonly drawn = new Map<number, Drawn>();
  trails = new Trails();
  selected: number | undefined;
  other: number | undefined;
  readonly #shapes = new Cesium.PrimitiveCollection();
  readonly #dots = new Cesium.PointPrimitiveCollection();
  readonly #paths = new Cesium.PrimitiveCollection();
  /** The camera and the canvas size for which the shown frame has been laid out. */
  #laidOutFor: string | undefined;

  constructor(private readonly scene: Cesium.Scene) {
    for (const collection of [this.#shapes, this.#dots, this.#paths]) scene.primitives.add(collection);
    // Sizes and labels depend on the camera, which is only known just before Cesium draws.
    scene.preRender.addEventListener(() => {
      // Each new primitive makes Cesium draw once more, so laying out every time would never let it rest.
      const matrix = Matrix4.toArray(scene.camera.viewMatrix).map((number) => Math.round(number * 1e4));
      const view = [matrix, scene.canvas.width, scene.canvas.height].join();
      if (view !== this.#laidOutFor) this.#layOut();
      this.#laidOutFor = view;
    });
  }

  #redraw(): void {
    this.#laidOutFor = undefined;
    this.scene.requestRender();
  }

  clear(): void {
    this.drawn.forEach((drawn) => this.#remove(drawn));
    [this.trails, this.selected, this.other] = [new Trails(), undefined, undefined];
    this.#redraw();
  }

  show({ at, objects }: Frame): void {
    const shown = new Set<number>();
    for (const object of objects) {
      if (!object.transform || !object.isVisible) continue;
      shown.add(object.life);
      const [old, style, point] = [
        this.drawn.get(object.life),
        `${object.kind} ${object.color}`,
        pointOf(at, object.transform),
      ];
      if (old?.style === style) {
        Object.assign(old, { object, point });
        continue;
      }
      if (old) this.#remove(old);
      this.#add(object, style, point);
    }
    for (const [life, drawn] of this.drawn) if (!shown.has(life)) this.#remove(drawn);
    this.#redraw();
  }

  /** The life of the object that is nearest to a click. */
  pick(click: Cesium.Cartesian2): number | undefined {
    const off = ({ onScreen }: Drawn) => (onScreen ? Cartesian2.distance(onScreen, click) : Infinity);
    const near = [...this.drawn.values()].filter((drawn) => off(drawn) < PICK_PIXELS);
    return near.sort((a, b) => off(a) - off(b))[0]?.object.life;
  }

  #add(object: AcmiObject, style: string, point: Point): void {
    const color = Color.fromCssColorString(object.kind === 'decoy' ? '#fff1b8' : cssColor(object));
    const dot = isClutter(object)
      ? { pixelSize: 2.5, color: color.withAlpha(object.kind === 'decoy' ? 1 : 0.45) }
      : isUnit(object)
        ? { pixelSize: 8, color, outlineWidth: 1.5, outlineColor: Color.BLACK }
        : { pixelSize: 7, color: Color.TRANSPARENT, outlineWidth: 1.5, outlineColor: color };
    const body: Drawn['body'] =
      hasShape(object) && this.#shapes.length < MAX_SHAPES
        ? this.#shapes.add(shapeOf(object))
        : this.#dots.add({ disableDepthTestDistance: 1e6, ...dot });
    this.drawn.set(object.life, { object, point, style, color, body });
  }

  #remove({ object, body, label }: Drawn): void {
    if (body instanceof Cesium.Primitive) this.#shapes.remove(body);
    else this.#dots.remove(body);
    label?.remove();
    this.drawn.delete(object.life);
  }

  #layOut(): void {
    const { camera, canvas } = this.scene;
    const [lines, ribbons, seconds] = [new Mesh(), new Mesh(), Number(byId('trail').value)];
    const horizon = new Cesium.Occluder(new BoundingSphere(Cartesian3.ZERO, 6.35e6), camera.positionWC);
    addGrid(lines, this.scene);
    let pathCount = 0;
    for (const drawn of this.drawn.values()) {
      const { object, point, color, body } = drawn;
      const metresPerPixel = camera.getPixelSize(
        new BoundingSphere(point.position),
        canvas.clientWidth,
        canvas.clientHeight,
      );
      const size = Math.max(SHAPE_PIXELS * metresPerPixel, REAL_METRES);
      const trail = [...this.trails.of(object.life).filter(({ at }) => at < point.at), point];
      if (body instanceof Cesium.Primitive)
        Matrix4.multiplyByUniformScale(placement(withCourse(object, trail)), size, body.modelMatrix);
      else body.position = point.position;
      drawn.onScreen = horizon.isPointVisible(point.position)
        ? this.scene.cartesianToCanvasCoordinates(point.position)
        : undefined;
      if (isClutter(object) || pathCount++ >= MAX_SHAPES) continue;

      const fade = ({ at }: Point) => Math.max(0, 1 - (point.at - at) / seconds) ** 0.7;
      addLine(lines, trail, isUnit(object) ? color : Color.WHITE, fade);
      if (flies(object) && point.wing && isPressed('show-ribbons'))
        addRibbon(ribbons, trail, color, fade, size / 5);
      // A line down to the ground shows the height.
      const ground = flies(object) && this.scene.ellipsoid.scaleToGeodeticSurface(point.position);
      if (ground) [point.position, ground].forEach((end, index) => lines.add(end, color, index ? 0.08 : 0.4));
    }
    const pair = [this.selected, this.other].flatMap((life) => this.drawn.get(life ?? -1) ?? []);
    if (pair.length === 2) for (const { point } of pair) lines.add(point.position, Color.AQUAMARINE);
    this.#paths.removeAll();
    const paths = [
      lines.toPrimitive(PrimitiveType.LINES, true),
      ribbons.toPrimitive(PrimitiveType.TRIANGLES, true),
    ];
    for (const path of paths) if (path) this.#paths.add(path);
    this.#placeLabels();
  }

  /** Important objects choose first, and a label that would cover another is left out. */
  #placeLabels(): void {
    const rank = ({ object }: Drawn) =>
      object.life === this.selected ? 0 : flies(object) ? 1 : isUnit(object) ? 2 : 3;
    const wanted = [...this.drawn.values()].filter((drawn) => {
      if (drawn.label) drawn.label.hidden = true;
      return drawn.onScreen && (rank(drawn) === 0 || (isPressed('show-labels') && !isClutter(drawn.object)));
    });
    const { clientWidth, clientHeight } = this.scene.canvas;
    const taken = wanted
      .slice(0, MAX_SHAPES)
      .map(({ onScreen }) => new DOMRect(onScreen!.x - 8, onScreen!.y - 8, 16, 16));
    taken.push(new DOMRect(0, 0, byId('tools').offsetWidth + 14, byId('tools').offsetHeight + 14));
    const isFree = (box: DOMRect) =>
      box.left >= 0 &&
      box.top >= 0 &&
      box.right <= clientWidth &&
      box.bottom <= clientHeight &&
      taken.every(
        (it) => it.right < box.left || it.left > box.right || it.bottom < box.top || it.top > box.bottom,
      );
    for (const drawn of wanted.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_LABELS)) {
      const { object, onScreen } = drawn;
      // A recording that gives no altitude reads as 0.
      const { alt } = object.transform!;
      const [name, below] = [shorten(object.name), flies(object) && alt !== 0 ? altitude(alt) : ''];
      const [width, height] = [Math.max(name.length * 7, below.length * 6.5) + 8, below ? 28 : 15];
      const boxAt = ([across, down]: readonly [number, number]) =>
        new DOMRect(
          onScreen!.x + 12 - across * (width + 24),
          onScreen!.y + 9 - down * (height + 18),
          width,
          height,
        );
      const slot = LABEL_SLOTS.find((slot) => isFree(boxAt(slot)));
      if (!slot) continue;
      const [box, label] = [boxAt(slot), (drawn.label ??= byId('labels').appendChild(element('div')))];
      taken.push(box);
      label.replaceChildren(name, element('small', below));
      label.hidden = false;
      label.className = rank(drawn) === 0 ? 'selected' : '';
      label.style.color = cssColor(object);
      label.style.translate = `calc(${slot[0] ? box.right : box.left}px - ${slot[0] * 100}%) ${box.top}px`;
    }
  }
}

/** An object with no recorded direction points along its trail. */
function withCourse({ transform }: AcmiObject, trail: readonly Point[]) {
  const [from, to] = trail.slice(-2).map(({ position }) => Cesium.Cartographic.fromCartesian(position));
  if ((transform!.yaw ?? transform!.heading) !== null || !from || !to) return transform!;
  const east = Cesium.Math.negativePiToPi(to.longitude - from.longitude) * Math.cos(to.latitude);
  return { ...transform!, yaw: Cesium.Math.toDegrees(Math.atan2(east, to.latitude - from.latitude)) };
}
