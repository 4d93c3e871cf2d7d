// Small helpers for the page. Text from a recording only ever becomes a text node, never HTML.

import { Units, type Episode } from 'motionsync/acmi';

export const byId = <T extends HTMLElement = HTMLInputElement>(id: string) =>
  document.getElementById(id) as T;
export const isPressed = (id: string) => byId(id).ariaPressed === 'true';

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, ...children: (Node | string)[]) {
  const created = document.createElement(tag);
  created.append(...children);
  return created;
}

export function setText(id: string, text: string): void {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function notify(...lines: readonly string[]): void {
  if (lines.length === 0) return;
  setText('notice-text', lines.map((line) => line.charAt(0).toUpperCase() + line.slice(1)).join('\n'));
  byId('notice').hidden = false;
}

export const shorten = (text: string) => (text.length > 28 ? `${text.slice(0, 27)}…` : text);

const { aviation } = Units;
const isMetric = () => byId('units').value === 'metric';
const number = (value: number, digits = 0) =>
  value.toLocaleString('en', {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay: 'negative',
  });
export const altitude = (metres: number) =>
  isMetric() ? `${number(metres)} m` : `${number(aviation.altitude(metres))} ft`;
export const distance = (metres: number) =>
  isMetric() ? `${number(metres / 1000, 2)} km` : `${number(aviation.distance(metres), 2)} nm`;
export const speed = (metresPerSecond: number) =>
  isMetric() ? `${number(metresPerSecond * 3.6)} km/h` : `${number(aviation.speed(metresPerSecond))} kt`;
export const direction = (degrees: number) =>
  `${String(((Math.round(degrees) % 360) + 360) % 360).padStart(3, '0')}°`;

/** As `1:02:03` or `2:03`. */
export function duration(seconds: number): string {
  const whole = Math.floor(Math.max(seconds, 0));
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (part: number) => String(part).padStart(2, '0');
  return hours ? `${hours}:${two(minutes)}:${two(whole % 60)}` : `${minutes}:${two(whole % 60)}`;
}

/**
 * The seconds that the clock shows at a time on the timeline. Each episode has a clock of its own, which
 * counts from 0 if the episode begins within an hour of that, and else from its first frame.
 */
export function clock(at: number, { start, sourceStart }: Episode): number {
  return at - start + (sourceStart >= 0 && sourceStart < 3600 ? sourceStart : 0);
}
