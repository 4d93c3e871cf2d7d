// A panel over the page, with a row for each remote player and the switch for the simulated link.

import { MotionSyncError, wrongType } from '../error.js';
import type { MotionSyncPlugin } from '../phaser/plugin.js';
import type { Player } from '../player.js';
import type { RemotePlayers } from '../players.js';
import { LINKS, type LinkName } from './carrier.js';
import { linkName, simulateLink } from './link.js';
import { drawInScene, drawOnCanvas } from './points.js';

const REFRESH_MS = 250;
const MAX_ROWS = 12;
const COLUMNS = ['player', 'state', 'delay', 'jitter', 'loss', 'buffered', 'snaps'];
const PANEL_STYLE = `position: fixed; top: 8px; right: 8px; z-index: 2147483647; padding: 8px; border-radius: 6px;
  background: #0b0e13d9; color: #dfe7f3; font: 12px/1.4 ui-monospace, monospace; text-align: left`;
const CELL_STYLE =
  'padding: 0 6px; max-width: 16ch; overflow: hidden; text-overflow: ellipsis; white-space: nowrap';

/**
 * Shows each remote player's state, delay, jitter, loss and buffered points, and a switch for the
 * simulated link. With the Phaser plugin it also draws the points in the scene, and ends with the scene.
 */
export class DebugOverlay<Cue = unknown, Data = unknown> {
  /** The panel. It is in the top right corner of the page, and may be moved or restyled. */
  readonly element: HTMLElement = element('div', PANEL_STYLE);
  readonly #players: () => RemotePlayers;
  readonly #table = element('table', 'border-spacing: 0; font: inherit; color: inherit');
  readonly #summary = element('span');
  readonly #switch = element('select', 'font: inherit');
  readonly #cleanUps: (() => unknown)[] = [];

  constructor(motion: MotionSyncPlugin<Cue, Data> | RemotePlayers<Cue, Data>) {
    if (typeof motion?.snapshot !== 'function')
      throw wrongType('motion', 'the Phaser plugin or a RemotePlayers');
    this.#players = () => ('scene' in motion ? motion.players : motion);
    this.#buildSwitch();
    this.#refresh();
    if ('scene' in motion) {
      const [{ events }, stop] = [motion.scene.sys, (): void => this.destroy()];
      events.on('shutdown', stop).on('destroy', stop);
      this.#cleanUps.push(drawInScene(this.#players, motion.scene));
      this.#cleanUps.push(() => events.off('shutdown', stop).off('destroy', stop));
    }
    const label = element('label');
    label.append('Simulated link ', this.#switch);
    this.element.append(label, this.#summary, this.#table);
    document.body.append(this.element);
    const timer = setInterval(() => this.#refreshUnlessDisposed(), REFRESH_MS);
    this.#cleanUps.push(() => clearInterval(timer));
  }

  /** Without Phaser, call this after each frame, while the context has the transform of the game's world. */
  drawPoints(context: CanvasRenderingContext2D): void {
    if (typeof context?.fillRect !== 'function') throw wrongType('context', "a canvas's 2D context");
    drawOnCanvas(this.#players(), context);
  }

  /** Removes the overlay. The simulated link stays as it is. */
  destroy(): void {
    this.element.remove();
    for (const cleanUp of this.#cleanUps.splice(0)) cleanUp();
  }

  #buildSwitch(): void {
    const select = this.#switch;
    select.append(...['off', ...Object.keys(LINKS)].map((name) => new Option(name)));
    select.append(Object.assign(new Option('custom'), { hidden: true, disabled: true }));
    select.onchange = () => {
      simulateLink(select.value === 'off' ? null : (select.value as LinkName));
      // Otherwise the arrow keys that steer the player would also change the link.
      select.blur();
    };
  }

  #refreshUnlessDisposed(): void {
    try {
      this.#refresh();
    } catch (error) {
      this.destroy();
      if (!(error instanceof MotionSyncError && error.code === 'DISPOSED')) throw error;
    }
  }

  #refresh(): void {
    const players = this.#players();
    const [{ all }, { delayMs }] = [players, players.stats()];
    const count = all.length > MAX_ROWS ? `${MAX_ROWS} of ${all.length}` : all.length;
    this.#summary.textContent = ` players: ${count}, mean delay: ${delayMs.toFixed(0)} ms`;
    if (document.activeElement !== this.#switch) this.#switch.value = linkName();
    const rows = all.slice(0, MAX_ROWS).map((player) => row('td', describe(players, player)));
    this.#table.replaceChildren(row('th', COLUMNS), ...rows);
  }
}

function describe(players: RemotePlayers, { id, motionState }: Player): string[] {
  const { delayMs = 0, jitterMs = 0, loss = 0, snaps = 0 } = players.statsFor(id) ?? {};
  const times = [delayMs, jitterMs].map((millis) => `${millis.toFixed(0)} ms`);
  const buffered = players.inspect(id)?.scheduled.length ?? 0;
  return [
    id,
    motionState.padEnd(13, '\u00a0'),
    ...times,
    `${(100 * loss).toFixed(1)}%`,
    `${buffered}`,
    `${snaps}`,
  ];
}

/** Ids come from other players, so cells are filled as text and never as HTML. */
function row(tag: 'th' | 'td', texts: string[]): HTMLElement {
  const cells = element('tr');
  cells.append(...texts.map((textContent) => Object.assign(element(tag, CELL_STYLE), { textContent })));
  return cells;
}

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, style = ''): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.style.cssText = style;
  return made;
}
