// The timeline with its marks, the clock, and the buttons that play.

import { Live, type Frame, type Player } from 'motionsync/acmi';

import { MARK_COLORS, type Panel } from './debrief.js';
import { byId, clock, duration, setText } from './page.js';

const SKIP_SECONDS = 5;
const speedButtons = [...byId('speeds').children] as HTMLButtonElement[];

async function togglePlaying(player: Player): Promise<void> {
  const { state, at, timeline } = player.frame;
  if (state !== 'paused') return void (await player.pause());
  if (at >= timeline.end && !(player instanceof Live)) await player.seek(timeline.start);
  await player.play();
}

/** `act` runs an action on the player that is open. */
export function bindTransport(act: (action: (player: Player) => unknown) => void): void {
  const goLive = (player: Player) => player instanceof Live && player.goLive();
  const keys: Record<string, (player: Player) => unknown> = {
    ' ': togglePlaying,
    ArrowLeft: (player) => player.seek(player.frame.at - SKIP_SECONDS),
    ArrowRight: (player) => player.seek(player.frame.at + SKIP_SECONDS),
    ',': (player) => player.stepBack(),
    '.': (player) => player.stepForward(),
    PageUp: (player) => player.previousEpisode(),
    PageDown: (player) => player.nextEpisode(),
    l: goLive,
  };
  const buttons = { play: ' ', previous: 'PageUp', next: 'PageDown', live: 'l' };
  for (const [id, key] of Object.entries(buttons)) byId(id).onclick = () => act(keys[key]!);
  for (const button of speedButtons)
    button.onclick = () => act((player) => player.setSpeed(Number(button.value)));
  byId('seek').oninput = () => act((player) => player.seek(byId('seek').valueAsNumber));
  addEventListener('keydown', (event) => {
    const action = keys[event.key];
    if (!action || !isShortcut(event)) return;
    event.preventDefault();
    act(action);
  });
}

/** A field keeps its keys, and a button that was reached with Tab keeps the space bar. */
export function isShortcut({ target, key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const owners = key === ' ' ? '#address, select, [type=checkbox], button:not(:hover)' : '#address, select';
  return !ctrlKey && !metaKey && !altKey && !(target as Element).matches(owners);
}

export function showTransport(player: Player, frame: Frame, panel: Panel): void {
  const { at, sourceTime, episode, timeline, state } = frame;
  Object.assign(byId('seek'), { min: timeline.start, max: timeline.end, value: at });
  setText('play', state === 'paused' ? 'Play' : 'Pause');
  const tenths = Math.round(clock(at, episode) * 10);
  setText('clock', `${duration(tenths / 10)}.${tenths % 10}`);
  const date = new Date(Date.parse(episode.referenceTime ?? '') + sourceTime * 1000);
  const timeOfDay = Number.isNaN(date.getTime()) ? '' : ` · ${date.toISOString().slice(-13, -5)} UTC`;
  setText('length', `of ${duration(clock(episode.end, episode))}${timeOfDay}`);
  byId('episodes').hidden = timeline.episodeCount === 1;
  setText('episode', `Episode ${episode.number} of ${timeline.episodeCount}`);
  for (const button of speedButtons) {
    button.ariaPressed = String(Number(button.value) === frame.speed);
    button.disabled = state === 'following';
  }
  byId('live').hidden = byId('lag').hidden = !(player instanceof Live);
  byId('live').ariaPressed = String(state === 'following' && (player as Live).connection === 'connected');
  const lag = timeline.end - at;
  setText('lag', `${lag < 60 ? `${lag.toFixed(1)} s` : duration(lag)} behind`);
  drawMarks(frame, panel);
}

let drawn: unknown[] = [];

function drawMarks(frame: Frame, panel: Panel): void {
  const [canvas, { start, end }, { log }] = [byId<HTMLCanvasElement>('marks'), frame.timeline, panel];
  const inputs = [log, start, end, canvas.clientWidth];
  if (inputs.every((input, index) => input === drawn[index])) return;
  drawn = inputs;
  [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight];
  const [context, x] = [
    canvas.getContext('2d')!,
    (at: number) => ((at - start) / (end - start)) * (canvas.width - 2),
  ];
  Object.entries(MARK_COLORS).forEach(([kind, color], importance) => {
    context.fillStyle = color;
    for (const entry of log)
      if (entry.kind === kind) context.fillRect(Math.round(x(entry.at)), importance < 3 ? 6 : 1, 2, 12);
  });
  canvas.onpointermove = ({ offsetX }) => {
    const entry = log.findLast(({ at }) => Math.abs(x(at) - offsetX) < 4);
    canvas.title = entry ? `${panel.stamp(entry.at)} ${entry.text}` : '';
  };
}
