// Opens a file or a live source with `motionsync/acmi`, and draws each of its frames on a Cesium globe.

import { Cartesian2 } from 'cesium';
import { Live, Playback, type Frame, type Player } from 'motionsync/acmi';

import { Panel } from './debrief.js';
import { Camera, createScene } from './globe.js';
import { Objects } from './objects.js';
import { byId, isPressed, notify, setText } from './page.js';
import { bindTransport, isShortcut, showTransport } from './timeline.js';

const LIVE_DEBRIEF_MS = 500;
const CONNECTION_TEXTS: Record<string, string> = {
  connecting: 'Waiting for the host. If it has a password, add ?password=… to the address.',
  reconnecting: 'The connection is lost. Reconnecting…',
  ended: 'The stream has ended.',
};

/** For text that is not UTF-8, open the page with `?encoding=windows-1251` or another name. */
const encoding = new URLSearchParams(location.search).get('encoding') ?? 'utf-8';

const scene = createScene(byId('globe'));
export const objects = new Objects(scene);
const camera = new Camera(scene, objects);
/** Aborting it ends whatever is open, or is being opened. */
let session = new AbortController();
let current: Player | undefined;

function close(state: 'empty' | 'loading', title = 'Motion Sync replay'): void {
  session.abort();
  void current?.dispose();
  [session, current] = [new AbortController(), undefined];
  objects.clear();
  camera.mode = 'fit';
  document.body.dataset.state = state;
  byId('notice').hidden = true;
  setText('title', title);
  setText('status', '');
}

async function open(title: string, load: (signal: AbortSignal) => Promise<Player>): Promise<void> {
  close('loading', title);
  const { signal } = session;
  try {
    const player = await load(signal);
    if (signal.aborted) return await player.dispose();
    current = player;
    document.body.dataset.state = 'open';
    if (player instanceof Playback) introduce(player);
    await player.play();
    const panel = new Panel(player, objects);
    await Promise.all([draw(player, panel, signal), keepDebriefing(player, panel)]);
  } catch (error) {
    if (signal.aborted) return;
    close('empty');
    notify(`${(error as Error).message} (${title})`);
  }
}

function introduce({ warnings, frame }: Playback): void {
  const minutes = (frame.timeline.end - frame.timeline.start) / 60;
  const still =
    minutes === 0 ? ['No time passes in this recording, so only its last state can be shown.'] : [];
  notify(...warnings, ...still);
  // A long recording usually covers a wide area, in which a short trail would not be seen.
  byId('trail').value = minutes < 60 ? '30' : minutes < 120 ? '120' : '600';
}

async function draw(player: Player, panel: Panel, signal: AbortSignal): Promise<void> {
  let shown = '';
  for (;;) {
    const now = await new Promise<number>(requestAnimationFrame);
    const frame = await player.advance();
    // While these stay the same, as in a pause, nothing is drawn again.
    const settings = [
      byId('trail').value,
      byId('units').value,
      isPressed('show-labels'),
      isPressed('show-ribbons'),
    ];
    const state = [frame.revision, objects.selected, objects.other, ...settings].join();
    if (state !== shown) {
      await objects.trails.update(player, frame, Number(byId('trail').value));
      signal.throwIfAborted();
      objects.show(frame);
      await panel.showSelection();
      shown = state;
    }
    signal.throwIfAborted();
    camera.update(now);
    panel.show(frame);
    showTransport(player, frame, panel);
    showStatus(player, frame);
  }
}

async function keepDebriefing(player: Player, panel: Panel): Promise<void> {
  do {
    await panel.readDebrief();
    await new Promise((resolve) => setTimeout(resolve, LIVE_DEBRIEF_MS));
  } while (player instanceof Live);
}

function showStatus(player: Player, frame: Frame): void {
  const problem = player instanceof Live ? CONNECTION_TEXTS[player.connection ?? ''] : undefined;
  setText('status', problem ?? (objects.drawn.size > 0 ? '' : 'Nothing has a position at this time.'));
  for (const mode of ['fit', 'follow']) byId(mode).ariaPressed = String(camera.mode === mode);
  byId('follow').disabled = objects.selected === undefined && camera.mode !== 'follow';
  notify(...frame.warnings);
}

function openFile(file: File | undefined): void {
  const onProgress = (share: number) => (byId<HTMLProgressElement>('progress').value = share);
  if (file) void open(file.name, (signal) => Playback.open(file, { signal, onProgress, encoding }));
}

byId('browse').onclick = () => byId('file').click();
byId('file').onchange = () => {
  openFile(byId('file').files?.[0]);
  byId('file').value = '';
};
addEventListener('dragover', (event) => event.preventDefault());
addEventListener('drop', (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files[0]);
});
byId('connect').onsubmit = (event) => {
  event.preventDefault();
  const address = byId('address').value.trim();
  byId('address').blur();
  void open(address.split('?')[0]!, () => Live.connect(address, { encoding }));
};
byId('cancel').onclick = () => close('empty');
byId('dismiss').onclick = () => (byId('notice').hidden = true);

bindTransport((action) => current && action(current));
for (const id of ['show-labels', 'show-ribbons'])
  byId(id).onclick = () => (byId(id).ariaPressed = String(!isPressed(id)));
for (const mode of ['fit', 'follow'] as const)
  byId(mode).onclick = () => (camera.mode = camera.mode === mode ? 'free' : mode);
for (const id of ['selected', 'other'] as const)
  byId(id).onchange = () => (objects[id] = byId(id).value ? Number(byId(id).value) : undefined);
addEventListener('keydown', (event) => {
  const id = { f: 'fit', g: 'follow' }[event.key];
  if (id && isShortcut(event)) byId(id).click();
});
scene.canvas.onclick = ({ offsetX, offsetY, shiftKey }) => {
  const life = objects.pick(new Cartesian2(offsetX, offsetY));
  if (life !== undefined) objects[shiftKey ? 'other' : 'selected'] = life;
};
