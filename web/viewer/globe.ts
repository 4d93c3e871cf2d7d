// The globe and its camera. Cesium's own clock stands still: time and interpolation come from the player.

import * as Cesium from 'cesium';

import { flies, isUnit, type Objects } from './objects.js';

const { BoundingSphere, Cartesian3, Color } = Cesium;

export type CameraMode = 'fit' | 'follow' | 'free';

/** From the south, and 40° above the horizon. */
const FIRST_DIRECTION = new Cartesian3(0, -0.77, 0.64);
const MIN_FIT_METRES = 1500;
const FOLLOW_METRES = 4000;
const EASE_MS = 400;

export function createScene(container: HTMLElement): Cesium.Scene {
  const earth = Cesium.TileMapServiceImageryProvider.fromUrl(
    Cesium.buildModuleUrl('Assets/Textures/NaturalEarthII'),
  );
  const { scene } = new Cesium.CesiumWidget(container, {
    // The map is dimmed, so that the colours of the sides stand out on land and on sea.
    baseLayer: Cesium.ImageryLayer.fromProviderAsync(earth, { brightness: 0.25, saturation: 0.6 }),
    requestRenderMode: true,
    maximumRenderTimeChange: Infinity,
    scene3DOnly: true,
    skyBox: false,
    orderIndependentTranslucency: false,
    useBrowserRecommendedResolution: false,
  });
  scene.backgroundColor = scene.globe.baseColor = Color.fromCssColorString('#0a0d13');
  scene.globe.showGroundAtmosphere = scene.fog.enabled = false;
  scene.skyAtmosphere!.brightnessShift = -0.45;
  return scene;
}

/** Keeps the fight, or one object, in the middle. The user can still turn and zoom around it. */
export class Camera {
  #mode: CameraMode = 'fit';
  #aim: { centre: Cesium.Cartesian3; offset: Cesium.Cartesian3; at: number } | undefined;
  /** How much farther than the mode's own range the user has zoomed. */
  #zoom = 1;

  constructor(
    private readonly scene: Cesium.Scene,
    private readonly objects: Objects,
  ) {}

  get mode(): CameraMode {
    return this.#mode;
  }

  set mode(mode: CameraMode) {
    [this.#mode, this.#aim, this.#zoom] = [mode, undefined, 1];
    if (mode === 'free') this.scene.camera.lookAtTransform(Cesium.Matrix4.IDENTITY);
  }

  update(now: number): void {
    const [goal, { camera }, last] = [this.#goal(), this.scene, this.#aim];
    if (!goal) return;
    const [range, lastRange] = [camera.position, last?.offset ?? camera.position].map(
      Cartesian3.magnitude,
    ) as [number, number];
    if (last) this.#zoom *= range / lastRange;
    const wanted = goal.radius * this.#zoom;
    const off = last
      ? Cartesian3.distance(last.centre, goal.center) + Math.abs(lastRange - wanted)
      : Infinity;
    // A seek to a far place is a cut, and a followed object does not drift from the middle.
    const isCut = !last || off > 2 * wanted || this.#mode === 'follow';
    if (last && off < (isCut ? 0.01 : wanted / 1000)) {
      // Cesium shifts an orbiting camera by rounding errors, and would draw again for each. This undoes them.
      const isTurned = Cartesian3.distance(camera.position, last.offset) > range * 1e-9;
      return this.#look(last.centre, isTurned ? camera.position.clone() : last.offset, now);
    }
    const share = isCut ? 1 : 1 - Math.exp((last.at - now) / EASE_MS);
    const centre = Cartesian3.lerp(last?.centre ?? goal.center, goal.center, share, new Cartesian3());
    const offset = Cartesian3.normalize(last ? camera.position : FIRST_DIRECTION, new Cartesian3());
    this.#look(
      centre,
      Cartesian3.multiplyByScalar(offset, Cesium.Math.lerp(range, wanted, share), offset),
      now,
    );
  }

  #look(centre: Cesium.Cartesian3, offset: Cesium.Cartesian3, at: number): void {
    this.scene.camera.lookAt(centre, offset);
    this.#aim = { centre, offset, at };
  }

  /** The point to look at, and how far from it to be. */
  #goal(): Cesium.BoundingSphere | undefined {
    const { drawn, selected, trails } = this.objects;
    if (this.#mode === 'free') return undefined;
    if (this.#mode === 'follow') {
      const followed = drawn.get(selected ?? -1);
      return followed && new BoundingSphere(followed.point.position, FOLLOW_METRES);
    }
    const all = [...drawn.values()];
    const groups = [flies, isUnit, () => true].map((test) => all.filter(({ object }) => test(object)));
    // A lone aircraft is shown together with the units on the ground.
    const group = groups.find((members, index) => members.length > (index === 0 ? 1 : 0));
    if (!group) return undefined;
    const ends = group.flatMap(({ object, point }) => [point, trails.of(object.life)[0] ?? point]);
    const { center, radius } = BoundingSphere.fromPoints(ends.map(({ position }) => position));
    return new BoundingSphere(center, Math.min(Math.max(2.9 * radius, MIN_FIT_METRES), 3e7));
  }
}
