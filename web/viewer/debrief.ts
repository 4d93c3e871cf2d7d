// The side panel: the selected object, the range to another, the log, and clips.

import type { Debrief, Episode, Frame, Player } from 'motionsync/acmi';

import { isUnit, type Objects } from './objects.js';
import {
  altitude,
  byId,
  clock,
  direction,
  distance,
  duration,
  element,
  setText,
  shorten,
  speed,
} from './page.js';

/** In order of increasing importance. */
export const MARK_COLORS: Record<string, string> = {
  lifecycle: '#66728b',
  note: '#6aa8ff',
  shot: '#ffa657',
  episode: '#4fe0b5',
  bookmark: '#f5c451',
  kill: '#ff7d73',
};
const MAX_CHOICES = 500;
/** The log shows this many lines on each side of the shown time. */
const LOG_LINES = 150;

function showPairs(id: string, pairs: Record<string, string | false | null | undefined>): void {
  const given = Object.entries(pairs).filter((pair): pair is [string, string] => Boolean(pair[1]));
  if (byId(id).textContent === given.flat().join('')) return;
  byId(id).replaceChildren(...given.flatMap(([key, value]) => [element('dt', key), element('dd', value)]));
}

export class Panel {
  #debrief: Debrief = { shots: [], log: [] };
  #episodes: Episode[] = [];
  #shownLog: unknown[] = [];
  #clip: { from?: number; to?: number } = {};

  constructor(
    private readonly player: Player,
    private readonly objects: Objects,
  ) {
    byId('clip-from').onclick = () => this.#markClip({ from: player.frame.at });
    byId('clip-to').onclick = () => this.#markClip({ to: player.frame.at });
    byId('clip-save').onclick = () => void this.#saveClip();
  }

  get log(): Debrief['log'] {
    return this.#debrief.log;
  }

  async readDebrief(): Promise<void> {
    const debrief = await this.player.debrief();
    if (this.#episodes.length !== this.player.frame.timeline.episodeCount)
      this.#episodes = await this.player.episodes();
    this.#debrief = debrief;
  }

  /** What the clock shows at a time on the timeline. */
  stamp(at: number): string {
    return duration(
      clock(at, this.#episodes.findLast(({ start }) => start <= at) ?? this.player.frame.episode),
    );
  }

  async showSelection(): Promise<void> {
    const { selected, other, drawn } = this.objects;
    this.#showChoices('selected', selected);
    this.#showChoices('other', other);

    const object = drawn.get(selected ?? -1)?.object;
    const [groundSpeed, separation] = await Promise.all([
      object && this.player.groundSpeed(object.life),
      object && drawn.has(other ?? -1) ? this.player.separation(object.life, other!) : null,
    ]);
    const { alt, yaw, roll, pitch } = object?.transform ?? {};
    showPairs('details', {
      Model: object?.properties.Name,
      Altitude: alt !== undefined && altitude(alt),
      Speed: typeof groundSpeed === 'number' && speed(groundSpeed),
      Heading: typeof yaw === 'number' && direction(yaw),
      'Roll, pitch': typeof roll === 'number' && `${Math.round(roll)}°, ${Math.round(pitch ?? 0)}°`,
    });
    showPairs('separation', {
      Range: separation && distance(separation.range),
      Bearing: separation && direction(separation.bearing),
      Closure: separation && speed(separation.closure),
      'Altitude gap': separation && altitude(separation.altitudeDifference),
    });
  }

  #showChoices(id: string, chosen: number | undefined): void {
    const all = [...this.objects.drawn.values()].map(({ object }) => object);
    const listed = all.filter(isUnit).slice(0, MAX_CHOICES);
    listed.push(...all.filter((object) => object.life === chosen && !listed.includes(object)));
    const [select, key] = [byId<HTMLSelectElement>(id), listed.map(({ life, name }) => life + name).join()];
    if (select.dataset.key !== key) {
      select.dataset.key = key;
      listed.sort((a, b) => a.name.localeCompare(b.name));
      select.replaceChildren(
        new Option('None', ''),
        ...listed.map((it) => new Option(shorten(it.name), String(it.life))),
      );
    }
    const value = this.objects.drawn.has(chosen ?? -1) ? String(chosen) : '';
    if (select.value !== value) select.value = value;
  }

  show(frame: Frame): void {
    const { from = frame.timeline.start, to = frame.timeline.end } = this.#clip;
    setText('clip-span', `${this.stamp(from)} to ${this.stamp(to)}`);
    this.#showLog(frame);
  }

  #showLog(frame: Frame): void {
    const [list, passed] = [byId('log'), this.log.findLastIndex(({ at }) => at <= frame.at) + 1];
    const inputs = [this.#debrief, passed, byId('log-section').clientHeight];
    if (inputs.every((input, index) => input === this.#shownLog[index])) return;
    this.#shownLog = inputs;
    const first = Math.max(passed - LOG_LINES, 0);
    const rows = this.log.slice(first, passed + LOG_LINES).map((entry) => {
      const button = element('button', element('time', this.stamp(entry.at)), element('i'), entry.text);
      button.style.setProperty('--mark', MARK_COLORS[entry.kind] ?? null);
      button.classList.toggle('later', entry.at > frame.at);
      if (entry.isInferred) button.title = 'Inferred';
      button.onclick = () => {
        [this.objects.selected, this.objects.other] = entry.participants.map(({ life }) => life ?? undefined);
        void this.player.seek(entry.at);
      };
      return element('li', button);
    });
    list.replaceChildren(...rows);
    if (!list.matches(':hover'))
      list.scrollTop = (rows[passed - first]?.offsetTop ?? list.scrollHeight) - list.clientHeight * 0.7;
  }

  /** A mark that passes the other one replaces it. */
  #markClip(mark: { from?: number; to?: number }): void {
    const clip = { ...this.#clip, ...mark };
    this.#clip = (clip.from ?? -Infinity) <= (clip.to ?? Infinity) ? clip : mark;
  }

  async #saveClip(): Promise<void> {
    const chosen = [this.objects.selected, this.objects.other].filter((life) => life !== undefined);
    const shots = this.#debrief.shots.filter(({ shooter }) => chosen.includes(shooter?.life ?? -1));
    const lives = [...chosen, ...shots.flatMap(({ weaponLife }) => weaponLife ?? [])];
    const clip = await this.player.clip({
      ...this.#clip,
      ...(byId('clip-chosen').checked && chosen.length > 0 && { lives }),
    });
    const link = Object.assign(element('a'), { href: URL.createObjectURL(clip), download: 'clip.txt.acmi' });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
}
